//! Compiled shaders, as back ends see them.

use crate::Format;

bitflags::bitflags! {
    /// Optional abilities of a device that make shaders faster.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FastPaths: u32 {
        /// Arithmetic on 16-bit floats.
        const F16 = 1;
        /// Subgroup vote, ballot, arithmetic, shuffle and quad operations in compute shaders.
        const SUBGROUPS = 2;
        /// Dot products of four packed signed bytes.
        const DOT_PRODUCTS = 4;
        /// Cooperative 16x16x16 matrices of 16-bit floats, in full subgroups of 32.
        const MATRICES_16 = 8;
        /// Cooperative 8x8x8 matrices of 16-bit floats, in full subgroups of 8.
        const MATRICES_8 = 16;
    }
}

impl FastPaths {
    /// The size of the full subgroups that a pipeline with these paths must ask for, if it must.
    pub const fn subgroup_size(self) -> Option<u32> {
        match (self.contains(Self::MATRICES_16), self.contains(Self::MATRICES_8)) {
            (true, _) => Some(32),
            (_, true) => Some(8),
            _ => None,
        }
    }
}

/// A compute shader whose entry point is `main` and whose bindings are all in group 0.
#[derive(Debug)]
pub struct Shader {
    /// Its file, its GPU label and its row in the timings.
    pub name: &'static str,
    /// Threads in a workgroup.
    pub workgroup_size: [u32; 3],
    /// In the order of a dispatch's arguments.
    pub bindings: &'static [Binding],
    /// The fastest first.
    pub variants: &'static [Variant],
}

/// A shader compiled for some fast paths and storage formats.
#[derive(Debug)]
pub struct Variant {
    /// What the device must have enabled.
    pub fast_paths: FastPaths,
    /// The format for each `#storage` directive.
    pub formats: &'static [Format],
    /// The binding number and format of each storage image.
    pub storage_images: &'static [(u32, Format)],
    #[doc(hidden)]
    pub code: &'static Code,
    #[doc(hidden)]
    pub spirv_edits: &'static [(usize, u32)],
    #[doc(hidden)]
    pub wgsl_preamble: &'static str,
}

/// What the variants with the same fast paths share, deflated.
#[doc(hidden)]
#[derive(Debug)]
pub struct Code {
    pub spirv: &'static [u8],
    pub wgsl: &'static [u8],
}

fn inflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::inflate::decompress_to_vec(bytes).expect("the build deflated it")
}

impl Variant {
    /// The shader as SPIR-V 1.3.
    pub fn spirv(&self) -> Vec<u32> {
        let mut words = Vec::from_iter(inflate(self.code.spirv).as_chunks().0.iter().copied().map(u32::from_le_bytes));
        self.spirv_edits.iter().for_each(|&(at, word)| words[at] = word);
        words
    }

    /// The shader as plain WGSL.
    pub fn wgsl(&self) -> String {
        format!("{}\n{}", self.wgsl_preamble, String::from_utf8_lossy(&inflate(self.code.wgsl)))
    }
}

/// One resource of a shader.
#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    /// Its name in the WGSL.
    pub name: &'static str,
    /// Its binding number.
    pub number: u32,
    /// What it is.
    pub kind: BindingKind,
}

/// The kinds of resource that a shader binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// A uniform buffer, filled from the recording.
    Constants,
    /// A storage buffer.
    Buffer {
        /// Whether the shader may write it.
        written: bool,
    },
    /// An image that is read.
    SampledImage {
        /// Whether it is read through the linear sampler.
        filtered: bool,
        /// Whether it holds unsigned integers.
        integer: bool,
    },
    /// An image that is written.
    StorageImage,
    /// A sampler that clamps to the edge.
    Sampler {
        /// Bilinear, or else nearest.
        linear: bool,
    },
}

/// A value with a layout in a uniform buffer. The build implements it for the structs that shaders declare.
pub trait Uniform {
    /// Its size in the buffer.
    const SIZE: usize;
    /// Writes it at the start of `bytes`.
    fn write(&self, bytes: &mut [u8]);
}

macro_rules! uniform_scalars {
    ($($scalar:ty),*) => {$(
        impl Uniform for $scalar {
            const SIZE: usize = 4;
            fn write(&self, bytes: &mut [u8]) {
                bytes[..4].copy_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}
uniform_scalars!(f32, u32, i32);

impl<T: Uniform, const N: usize> Uniform for [T; N] {
    const SIZE: usize = N * T::SIZE;
    fn write(&self, bytes: &mut [u8]) {
        self.iter().zip(bytes.chunks_exact_mut(T::SIZE)).for_each(|(element, bytes)| element.write(bytes));
    }
}
