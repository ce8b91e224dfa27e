use super::picture::{Region, picture};
use super::sharpen::SharpenPass;
use super::temporal::{Temporal, UpscaleState};
use super::{Choice, UpscaleFrame, UpscaleModel, UpscaleOptions};
use crate::shaders::upscale_spatial as spatial;
use crate::{
    Capabilities, Effect, Format, HostImage, Image, Imports, Lifetime, Output, Pipeline, Plan, Recording, Result,
};

/// Turns frames rendered at any size up to the display's into anti-aliased frames of the display's size.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::upscale::{Exposure, UpscaleFrame, UpscaleOptions};
/// use framelift::{Format, Size};
///
/// // What a back end's `Context::<Upscaler>::new` takes,
/// let plain = UpscaleOptions::new(Size::new(3840, 2160));
/// let options = UpscaleOptions { output_format: Format::Rg11b10Ufloat, sharpening: true, ..plain };
///
/// // and what its `record` takes, here with motion in UV units from a 1080p frame.
/// # let ([color, depth, motion, output], jitter) = ([(); 4], [0.0; 2]);
/// let plain = UpscaleFrame::new(color, depth, motion, jitter, output);
/// let frame = UpscaleFrame { motion_scale: [1920.0, 1080.0], exposure: Exposure::Value(0.8), sharpness: 0.3, ..plain };
/// ```
#[derive(Debug)]
pub struct Upscaler {
    options: UpscaleOptions,
    choice: Choice,
    checksum: Option<u32>,
    model: Model,
    /// The pass, and the unsharpened picture that it reads.
    sharpening: Option<(SharpenPass, Image)>,
    output: Output,
}

#[derive(Debug)]
enum Model {
    Spatial(Pipeline<spatial::Pass>),
    Temporal(Box<Temporal>),
}

impl Upscaler {
    /// Which model runs, and why.
    pub fn choice(&self) -> Choice {
        self.choice
    }

    /// The [checksum](crate::neural::Weights::checksum) of the weights that run, if the model has any.
    pub fn checksum(&self) -> Option<u32> {
        self.checksum
    }
}

impl Effect for Upscaler {
    type Options = UpscaleOptions;
    type Frame<I: HostImage> = UpscaleFrame<I>;
    type State = UpscaleState;
    type Outcome = ();

    fn new(options: &UpscaleOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let choice = Choice::new(options, capabilities)?;
        let display_size = options.display_size;
        let output = Output::new(options.output_format, display_size, capabilities, plan)?;
        let (mut written, mut sharpening) = (output.storage_format(), None);
        if options.sharpening {
            written = Format::Rgba16Float;
            let unsharpened = plan.image("unsharpened", written, display_size, Lifetime::Scratch);
            sharpening = Some((SharpenPass::new(&output, options.switches(), plan)?, unsharpened));
        }
        let weights = options.weights.clone().or_else(|| choice.model.built_in_weights());
        let model = match choice.model {
            UpscaleModel::Spatial => Model::Spatial(plan.pipeline_with(&[written], options.switches().bits())?),
            model => {
                let learned = weights.as_ref().map(|weights| (model, weights));
                Model::Temporal(Temporal::new(learned, options, written, capabilities, plan)?.into())
            }
        };
        let checksum = weights.map(|weights| weights.checksum()).or_else(|| choice.model.built_in_checksum());
        Ok(Self { options: options.clone(), choice, checksum, model, sharpening, output })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut UpscaleState,
        frame: &UpscaleFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let options = &self.options;
        frame.check_against(options)?;
        let (color, sizes) = frame.import_color(options, imports)?;
        let target = self.output.target("output", &frame.output, imports)?;
        target.host.sized("output", &[("display size", sizes.display)])?;

        let written = self.sharpening.as_ref().map_or(target.into(), |&(_, image)| Region::whole(image, sizes.display));
        match &self.model {
            Model::Temporal(temporal) => temporal.record(state, frame, (color, sizes), written, imports, recording)?,
            Model::Spatial(pipeline) => {
                frame.import_unread(imports)?;
                let (render, display) = (sizes.render.to_f32(), sizes.display.to_f32());
                let pass = spatial::Pass {
                    picture: picture(color.into(), written),
                    constants: spatial::Constants {
                        render_per_display: [0, 1].map(|axis| render[axis] / display[axis]),
                        jitter: frame.jitter,
                    },
                    color: color.image,
                    output: written.image,
                };
                recording.cover(*pipeline, sizes.display, pass);
            }
        }
        if let Some((pass, _)) = &self.sharpening {
            pass.record(written, target.into(), frame.sharpness, recording);
        }
        self.output.finish(&target, recording);
        Ok(())
    }
}
