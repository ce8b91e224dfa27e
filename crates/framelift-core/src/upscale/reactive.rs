//! Makes a reactive mask for hosts whose transparent passes write none.

use crate::shaders::upscale_reactive as shader;
use crate::{
    Capabilities, Effect, Error, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Result, Role,
    ensure_within,
};

/// What is fixed when a [`ReactiveMask`] is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReactiveOptions {
    /// The mask's format: `R8Unorm`, the default, `R16Float`, or `Rgba8Unorm`, which every device can write.
    pub format: Format,
}

impl Default for ReactiveOptions {
    fn default() -> Self {
        Self { format: Format::R8Unorm }
    }
}

/// One frame's colour before and after its transparent passes, where `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct ReactiveFrame<I> {
    /// The colour of opaque surfaces alone.
    pub opaque: I,
    /// The finished colour, at the same size.
    pub color: I,
    /// Where the mask goes, at the same size.
    pub output: I,
    /// A change of less than this share of a pixel's brightness is not marked. The default is 0.05.
    pub threshold: f32,
    /// How fast the mask rises past the threshold. The default is 1.5.
    pub scale: f32,
    /// The mask's largest value. The default is 0.9, which still lets history smooth edges.
    pub ceiling: f32,
}

impl<I> ReactiveFrame<I> {
    /// A frame with the defaults.
    pub fn new(opaque: I, color: I, output: I) -> Self {
        Self { opaque, color, output, threshold: 0.05, scale: 1.5, ceiling: 0.9 }
    }
}

/// Makes the upscaler's [`reactive`](super::UpscaleFrame::reactive) mask from the opaque-only colour.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::upscale::{ReactiveFrame, UpscaleFrame};
///
/// # let ([opaque, color, depth, motion, mask, output], jitter) = ([(); 6], [0.0; 2]);
/// // Record the first with this effect, and then the second with the upscaler.
/// let marking = ReactiveFrame::new(opaque, color, mask);
/// let upscaling = UpscaleFrame { reactive: Some(mask), ..UpscaleFrame::new(color, depth, motion, jitter, output) };
/// ```
#[derive(Debug)]
pub struct ReactiveMask {
    format: Format,
    pipeline: Pipeline<shader::Pass>,
}

impl Effect for ReactiveMask {
    type Options = ReactiveOptions;
    type Frame<I: HostImage> = ReactiveFrame<I>;
    type State = ();
    type Outcome = ();

    fn new(
        &ReactiveOptions { format }: &ReactiveOptions,
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        let compiled = shader::SHADER.variants.iter().map(|variant| variant.formats[0]);
        let usable: FormatSet = compiled.filter(|&format| capabilities.storage_formats.contains(format)).collect();
        if !usable.contains(format) {
            return Err(Error::invalid(
                "format",
                format_args!("{format:?}"),
                format!("on this device, give one of {usable}"),
            ));
        }
        Ok(Self { format, pipeline: plan.pipeline(&[format])? })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &ReactiveFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let &ReactiveFrame { threshold, scale, ceiling, .. } = frame;
        ensure_within("threshold", threshold, 0.0..=1.0)?;
        ensure_within("scale", scale, 0.0..=f32::MAX)?;
        ensure_within("ceiling", ceiling, 0.0..=1.0)?;
        let color = imports.input("color", &frame.color, FormatSet::COLOR)?;
        let same_size = [("the size of color", color.rect.size)];
        let opaque = imports.input("opaque", &frame.opaque, FormatSet::COLOR)?.sized("opaque", &same_size)?;
        let output = imports.add("output", &frame.output, FormatSet::of(&[self.format]), Role::StorageOutput)?;
        let constants = shader::Constants {
            opaque_origin: opaque.rect.origin(),
            color_origin: color.rect.origin(),
            output_origin: output.sized("output", &same_size)?.rect.origin(),
            size: color.rect.size.to_i32(),
            threshold,
            scale,
            ceiling,
        };
        let pass = shader::Pass { constants, opaque: opaque.image, color: color.image, output: output.image };
        recording.cover(self.pipeline, color.rect.size, pass);
        Ok(())
    }
}
