use super::picture::{Encoding, Region};
use super::sharpen::SharpenPass;
use super::{UpscaleFrame, UpscaleModel, UpscaleOptions};
use crate::shaders::upscale_spatial as spatial;
use crate::{
    Capabilities, Effect, Error, Format, FormatSet, HostImage, Image, Imports, Lifetime, Output, Pipeline, Plan,
    Recording, Result, ensure_within,
};

/// Turns frames rendered at any size up to the display's into anti-aliased frames of the display's size.
#[derive(Debug)]
pub struct Upscaler {
    options: UpscaleOptions,
    output: Output,
    spatial: Pipeline<spatial::Pass>,
    /// The pass, and the unsharpened picture that it reads.
    sharpening: Option<(SharpenPass, Image)>,
}

impl Upscaler {
    /// The model that runs; never [`UpscaleModel::Auto`].
    pub fn model(&self) -> UpscaleModel {
        UpscaleModel::Spatial
    }
}

impl Effect for Upscaler {
    type Options = UpscaleOptions;
    type Frame<I> = UpscaleFrame<I>;
    type State = ();
    type Outcome = ();

    fn new(options: &UpscaleOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let display_size = options.display_size;
        display_size.ensure_within("display_size", capabilities.max_size)?;
        options.max_render_size.ensure_within("max_render_size", display_size)?;
        if options.model == UpscaleModel::Temporal {
            return Err(Error::Unsupported("the temporal model is not built yet".into()));
        }
        let output = Output::new(options.output_format, display_size, capabilities, plan)?;
        let mut written_format = output.storage_format();
        let mut sharpening = None;
        if options.sharpening {
            written_format = Format::Rgba16Float;
            let unsharpened = plan.image("unsharpened", written_format, display_size, Lifetime::Scratch);
            sharpening = Some((SharpenPass::new(&output, plan)?, unsharpened));
        }
        Ok(Self { options: *options, spatial: plan.pipeline(&[written_format])?, output, sharpening })
    }

    fn record<I: HostImage>(
        &self,
        _: &mut Self::State,
        frame: &UpscaleFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let options = &self.options;
        ensure_within("sharpness", frame.sharpness, 0.0..=1.0)?;
        if frame.sharpness > 0.0 && !options.sharpening {
            return Err(Error::invalid(
                "sharpness",
                frame.sharpness,
                "create the upscaler with `sharpening`, or give 0",
            ));
        }
        let color = Region::from(imports.input("color", &frame.color, FormatSet::COLOR)?);
        color.rect.size.ensure_within("color", options.max_render_size)?;
        let target = self.output.target("output", &frame.output, imports)?;
        target.host.sized("output", &[("display size", options.display_size)])?;

        let encoding = Encoding { srgb: options.srgb_encoded, alpha: options.alpha };
        let written =
            self.sharpening.as_ref().map_or(target.into(), |&(_, image)| Region::whole(image, options.display_size));
        let (render, display) = (color.rect.size.to_f32(), options.display_size.to_f32());
        let constants =
            spatial::Constants { render_per_display: [0, 1].map(|i| render[i] / display[i]), jitter: frame.jitter };
        let picture = encoding.picture(color, written);
        recording.cover(
            self.spatial,
            options.display_size,
            spatial::Pass { picture, constants, color: color.image, output: written.image },
        );
        if let Some((pass, _)) = &self.sharpening {
            pass.record(encoding, written, target.into(), frame.sharpness, recording);
        }
        self.output.finish(&target, recording);
        Ok(())
    }
}
