use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// The GPU API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Backend {
    /// Vulkan 1.2 or later.
    #[default]
    Vulkan,
    /// wgpu, on the system's Vulkan, Metal or Direct3D 12. With no optional feature, it has WebGPU's default limits.
    #[cfg(feature = "wgpu")]
    Wgpu,
}

/// Which optional features to enable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FeatureLevel {
    /// None.
    Baseline,
    /// Those that make this device faster, but for cooperative matrices.
    NoMatrices,
    /// Those that make this device faster.
    #[default]
    Fastest,
    /// Every one that framelift can use, so that a software driver tests the fast paths too.
    All,
}

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct GpuOptions {
    /// The API.
    pub backend: Backend,
    /// Its place in [`Gpu::list`](crate::Gpu::list), or part of its name. The default is the first.
    pub device: Option<String>,
    /// Which optional features to enable.
    pub features: FeatureLevel,
    /// Runs the validation layer. Any message from it panics when the last handle to the GPU is dropped.
    /// wgpu always validates, and what it finds is an error.
    pub validation: bool,
}
