//! Contrast-adaptive sharpening.

use super::picture::{Region, picture};
use super::switches::Switches;
use crate::shaders::upscale_sharpen as shader;
use crate::{
    Capabilities, Effect, Format, FormatSet, HostImage, Imports, Output, Pipeline, Plan, Recording, Result, Size,
    ensure_within,
};

/// What is fixed when a [`Sharpener`] is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharpenOptions {
    /// The largest picture.
    pub max_size: Size,
    /// The format of the output. The default is [`Format::Rgba16Float`].
    pub output_format: Format,
    /// Colour is sRGB-encoded although its format does not say so, and the output is to be so too.
    pub srgb_encoded: bool,
}

impl SharpenOptions {
    /// The defaults, for pictures of up to `max_size`.
    pub fn new(max_size: Size) -> Self {
        Self { max_size, output_format: Format::Rgba16Float, srgb_encoded: false }
    }
}

/// One picture to sharpen, where `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct SharpenFrame<I> {
    /// The picture. Its alpha is kept.
    pub color: I,
    /// Where the result goes, at the same size.
    pub output: I,
    /// From 0 to 1.
    pub sharpness: f32,
}

/// The upscaler's sharpening, as an effect of its own.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::Size;
/// use framelift::upscale::{SharpenFrame, SharpenOptions};
///
/// # let [color, output] = [(); 2];
/// let options = SharpenOptions::new(Size::new(3840, 2160));
/// let frame = SharpenFrame { color, output, sharpness: 0.5 };
/// ```
#[derive(Debug)]
pub struct Sharpener {
    options: SharpenOptions,
    output: Output,
    pass: SharpenPass,
}

#[derive(Debug)]
pub(super) struct SharpenPass(Pipeline<shader::Pass>);

impl SharpenPass {
    pub fn new(output: &Output, switches: Switches, plan: &mut Plan) -> Result<Self> {
        plan.pipeline_with(&[output.storage_format()], switches.bits()).map(Self)
    }

    pub fn record(&self, color: Region, output: Region, strength: f32, recording: &mut Recording) {
        let (picture, constants) = (picture(color, output), shader::Constants { strength });
        let pass = shader::Pass { picture, constants, color: color.image, output: output.image };
        recording.cover(self.0, output.rect.size, pass);
    }
}

impl Effect for Sharpener {
    type Options = SharpenOptions;
    type Frame<I: HostImage> = SharpenFrame<I>;
    type State = ();
    type Outcome = ();

    fn new(options: &SharpenOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        options.max_size.ensure_within("max_size", capabilities.max_size)?;
        let output = Output::new(options.output_format, options.max_size, capabilities, plan)?;
        let switches = Switches { srgb_encoded: options.srgb_encoded, keeps_alpha: true, ..Default::default() };
        Ok(Self { options: *options, pass: SharpenPass::new(&output, switches, plan)?, output })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &SharpenFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        ensure_within("sharpness", frame.sharpness, 0.0..=1.0)?;
        let color = imports.input("color", &frame.color, FormatSet::COLOR)?;
        color.rect.size.ensure_within("color", self.options.max_size)?;
        let target = self.output.target("output", &frame.output, imports)?;
        target.host.sized("output", &[("the size of color", color.rect.size)])?;
        self.pass.record(color.into(), target.into(), frame.sharpness, recording);
        self.output.finish(&target, recording);
        Ok(())
    }
}
