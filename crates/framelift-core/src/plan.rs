//! What an effect needs on the GPU, fixed at its creation.

use std::marker::PhantomData;

use crate::shader::{Shader, Variant};
use crate::{Error, FastPaths, Format, FormatSet, MAX_SIZE, Pass, Result, Size};

/// Roughly how much work a device can afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceClass {
    /// A graphics card.
    Discrete,
    /// A GPU beside the processor, as in handhelds and most laptops, or one of unknown kind.
    Integrated,
    /// A driver that runs on the processor.
    Software,
}

/// What a device offers with the features that its host enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// What kind of device it is.
    pub class: DeviceClass,
    /// The fast paths that shaders may take.
    pub fast_paths: FastPaths,
    /// The formats that shaders may write.
    pub storage_formats: FormatSet,
    /// The largest image, never past [`MAX_SIZE`].
    pub max_size: Size,
    /// The largest storage buffer.
    pub max_buffer_bytes: u64,
}

impl Capabilities {
    /// What every Vulkan 1.2 and WebGPU device stores, with the largest sizes that framelift takes.
    pub const BASELINE: Self = {
        use Format::*;
        let formats = [
            Rgba8Unorm,
            Rgba8Snorm,
            Rgba16Float,
            Rgba16Uint,
            R32Float,
            Rg32Float,
            Rgba32Float,
            R32Uint,
            Rg32Uint,
            Rgba32Uint,
        ];
        Self {
            class: DeviceClass::Integrated,
            fast_paths: FastPaths::empty(),
            storage_formats: FormatSet::of(&formats),
            max_size: Size::new(MAX_SIZE, MAX_SIZE),
            max_buffer_bytes: u32::MAX as u64,
        }
    };

    /// `preferred` where shaders may write it, or else `fallback`.
    pub fn storable(&self, preferred: Format, fallback: Format) -> Format {
        if self.storage_formats.contains(preferred) { preferred } else { fallback }
    }
}

/// An image that a recording names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Image {
    /// An index into [`Plan::images`].
    Own(usize),
    /// An index into the frame's [`Imports`](crate::Imports).
    Host(usize),
}

/// A buffer that a recording names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// An index into [`Plan::buffers`].
    Own(usize),
    /// An index into the frame's [`Imports::buffers`](crate::Imports::buffers). Only shaders may use it.
    Host(usize),
}

/// Two resources that take turns: a frame reads the one that the frame before wrote.
#[derive(Clone, Copy, Debug)]
pub struct PingPong<T>(pub [T; 2]);

impl<T: Copy> PingPong<T> {
    /// The one that turn number `turn` writes.
    pub fn current(&self, turn: u32) -> T {
        self.0[turn as usize % 2]
    }

    /// The one that the turn before wrote.
    pub fn previous(&self, turn: u32) -> T {
        self.current(turn ^ 1)
    }
}

/// A pipeline that runs the pass `P`.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<P> {
    pub(crate) index: usize,
    pub(crate) shader: &'static Shader,
    pass: PhantomData<fn(P)>,
}

/// How long the contents of a resource matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// From one frame to the next.
    History,
    /// Within one frame.
    Scratch,
}

/// An image that shaders read and write. It starts as zeros.
#[derive(Debug)]
#[expect(missing_docs, reason = "as in `Plan::image`")]
pub struct ImagePlan {
    pub name: &'static str,
    pub format: Format,
    pub size: Size,
    pub lifetime: Lifetime,
}

/// A storage buffer, which may also hold indirect dispatches. It starts as `contents`, or as zeros.
#[derive(Debug)]
#[expect(missing_docs, reason = "as in `Plan::buffer`")]
pub struct BufferPlan {
    pub name: &'static str,
    pub bytes: u64,
    pub lifetime: Lifetime,
    pub contents: Option<Vec<u8>>,
}

/// The variant of a shader that suits the device.
#[derive(Clone, Copy, Debug)]
pub struct PipelinePlan {
    /// The shader.
    pub shader: &'static Shader,
    /// Its variant.
    pub variant: &'static Variant,
    /// The value of its `override switches`, if it has that: specialisation constant 0 in the SPIR-V.
    pub switches: u32,
}

/// The device memory of a context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// All that it allocated.
    pub total_bytes: u64,
    /// The part that holds nothing from one frame to the next.
    pub scratch_bytes: u64,
}

impl Memory {
    /// Counts one allocation.
    pub fn add(&mut self, bytes: u64, lifetime: Lifetime) {
        self.total_bytes += bytes;
        self.scratch_bytes += if lifetime == Lifetime::Scratch { bytes } else { 0 };
    }
}

/// The images, buffers and pipelines that a back end creates for an effect.
#[derive(Debug)]
pub struct Plan {
    capabilities: Capabilities,
    /// Indexed by [`Image::Own`].
    pub images: Vec<ImagePlan>,
    /// Indexed by [`Buffer::Own`].
    pub buffers: Vec<BufferPlan>,
    /// Indexed by [`Command::Dispatch`](crate::Command::Dispatch).
    pub pipelines: Vec<PipelinePlan>,
    /// The size of the buffer that [`Recording::report`](crate::Recording::report) hands to the host, or 0.
    pub report_bytes: u64,
}

impl Plan {
    /// An empty plan for a device.
    pub fn new(capabilities: Capabilities) -> Self {
        Self { capabilities, images: Vec::new(), buffers: Vec::new(), pipelines: Vec::new(), report_bytes: 0 }
    }

    /// Adds an image.
    pub fn image(&mut self, name: &'static str, format: Format, size: Size, lifetime: Lifetime) -> Image {
        self.images.push(ImagePlan { name, format, size, lifetime });
        Image::Own(self.images.len() - 1)
    }

    /// Adds two images that take turns as history.
    pub fn ping_pong(&mut self, name: &'static str, format: Format, size: Size) -> PingPong<Image> {
        PingPong([(); 2].map(|()| self.image(name, format, size, Lifetime::History)))
    }

    /// Adds a buffer; `bytes` is a multiple of 4.
    pub fn buffer(&mut self, name: &'static str, bytes: u64, lifetime: Lifetime) -> Buffer {
        self.buffers.push(BufferPlan { name, bytes, lifetime, contents: None });
        Buffer::Own(self.buffers.len() - 1)
    }

    /// Adds a buffer that holds `contents`, such as a table or weights.
    pub fn filled_buffer(&mut self, name: &'static str, contents: Vec<u8>) -> Buffer {
        let (bytes, lifetime) = (contents.len() as u64, Lifetime::History);
        self.buffers.push(BufferPlan { name, bytes, lifetime, contents: Some(contents) });
        Buffer::Own(self.buffers.len() - 1)
    }

    /// Adds a small buffer whose contents a recording may hand to the host. A plan has at most one.
    pub fn report_buffer(&mut self, name: &'static str, bytes: u64) -> Buffer {
        self.report_bytes = bytes;
        self.buffer(name, bytes, Lifetime::History)
    }

    /// Adds the fastest variant of `P`'s shader that writes `formats`, one for each `#storage` directive.
    pub fn pipeline<P: Pass>(&mut self, formats: &[Format]) -> Result<Pipeline<P>> {
        self.pipeline_with(formats, 0)
    }

    /// As [`pipeline`](Self::pipeline), with a value for the shader's `override switches`.
    pub fn pipeline_with<P: Pass>(&mut self, formats: &[Format], switches: u32) -> Result<Pipeline<P>> {
        self.pipeline_of(P::shader(), formats, switches)
    }

    /// As [`pipeline_with`](Self::pipeline_with), for any shader with the bindings of `P`'s.
    pub(crate) fn pipeline_of<P: Pass>(
        &mut self,
        shader: &'static Shader,
        formats: &[Format],
        switches: u32,
    ) -> Result<Pipeline<P>> {
        assert_eq!(shader.bindings, P::shader().bindings);
        // SPIR-V has a name for neither BGR order, so the variant that writes one writes the other.
        let compiled_as = |&format| if format == Format::Bgr10a2Unorm { Format::Bgra8Unorm } else { format };
        let suits = |variant: &&Variant| {
            self.capabilities.fast_paths.contains(variant.fast_paths)
                && variant.formats.iter().copied().eq(formats.iter().map(compiled_as))
        };
        let variant = shader.variants.iter().find(suits);
        let variant = variant.ok_or_else(|| Error::Unsupported(format!("{} cannot write {formats:?}", shader.name)))?;
        let is_same = |known: &PipelinePlan| std::ptr::eq(known.variant, variant) && known.switches == switches;
        let index = self.pipelines.iter().position(is_same).unwrap_or(self.pipelines.len());
        if index == self.pipelines.len() {
            self.pipelines.push(PipelinePlan { shader, variant, switches });
        }
        Ok(Pipeline { index, shader, pass: PhantomData })
    }

    /// Refuses a plan whose resources are past the device's limits.
    pub fn validate(&self) -> Result<()> {
        let Capabilities { max_size, max_buffer_bytes, .. } = self.capabilities;
        self.images.iter().try_for_each(|image| image.size.ensure_within(image.name, max_size))?;
        match self.buffers.iter().find(|buffer| buffer.bytes > max_buffer_bytes) {
            Some(BufferPlan { name, bytes, .. }) => Err(Error::Unsupported(format!(
                "{name} needs {bytes} bytes, but the device binds at most {max_buffer_bytes}; use a smaller size"
            ))),
            None => Ok(()),
        }
    }
}
