use framelift_core::{Capabilities, Error, Result};

/// The GPU API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Vulkan 1.2 or later.
    #[default]
    Vulkan,
    /// wgpu, on the system's Vulkan, Metal or Direct3D 12. At [`FeatureLevel::Baseline`] it has WebGPU's default limits.
    #[cfg(feature = "wgpu")]
    Wgpu,
}

/// Which optional features to enable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// A device's name and abilities.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The API and its version.
    pub api: String,
    /// `discrete`, `integrated`, `cpu` or `other`.
    pub kind: &'static str,
    /// What effects use on it.
    pub capabilities: Capabilities,
}

impl DeviceInfo {
    /// Lower for a more capable kind of device.
    pub(crate) fn rank(&self) -> Option<usize> {
        ["discrete", "integrated", "other", "cpu"].iter().position(|&kind| kind == self.kind)
    }

    /// The place among `devices` of the one that [`GpuOptions::device`] asks for.
    pub(crate) fn choose<'a>(devices: impl Iterator<Item = &'a Self>, wanted: Option<&str>) -> Result<usize> {
        let names: Vec<_> = devices.map(|device| device.name.as_str()).collect();
        if names.is_empty() {
            return Err(Error::Unsupported(
                "no device has Vulkan 1.2; install a GPU driver, or Mesa's lavapipe".into(),
            ));
        }
        let Some(wanted) = wanted else { return Ok(0) };
        let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let found = wanted.parse().ok().filter(|&index| index < names.len()).or_else(by_name);
        found.ok_or_else(|| Error::invalid("device", wanted, format!("give a place in {names:?}, or part of a name")))
    }
}
