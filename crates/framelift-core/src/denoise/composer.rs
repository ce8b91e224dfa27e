//! Adds denoised signals up to the picture that the upscaler takes.

use super::{DenoiseFrame, DenoiseOptions, Signal};
use crate::shaders::denoise_compose as shader;
use crate::{
    Capabilities, Effect, Error, Format, FormatSet, HostImage, Imports, Output, Pipeline, Plan, Recording, Result, Size,
};

/// What is fixed when a [`Composer`] is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComposeOptions {
    /// The largest picture.
    pub max_size: Size,
    /// The format of the output. The default is [`Format::Rgba16Float`].
    pub output_format: Format,
}

impl ComposeOptions {
    /// The defaults, for pictures of up to `max_size`.
    pub fn new(max_size: Size) -> Self {
        Self { max_size, output_format: Format::Rgba16Float }
    }
}

/// The terms of one picture, all at the size of `output`. Missing light counts as 0, and a missing factor as 1.
#[derive(Clone, Debug)]
pub struct ComposeFrame<I> {
    /// Where the sum goes, in linear light.
    pub output: I,
    /// Light that needs no denoising: emission, the sky, and whatever the host has lit by other means.
    pub emission: Option<I>,
    /// Multiplied by `diffuse_albedo`.
    pub direct_diffuse: Option<I>,
    /// Multiplied by `diffuse_albedo`.
    pub indirect_diffuse: Option<I>,
    /// The factor of the diffuse signals.
    pub diffuse_albedo: Option<I>,
    /// Multiplied by `specular_albedo`.
    pub direct_specular: Option<I>,
    /// Multiplied by `specular_albedo`.
    pub indirect_specular: Option<I>,
    /// The factor of the specular signals.
    pub specular_albedo: Option<I>,
    /// What the dominant light would add to the picture if nothing blocked it.
    pub unshadowed_light: Option<I>,
    /// The factor of `unshadowed_light`.
    pub light_visibility: Option<I>,
}

impl<I: Clone> ComposeFrame<I> {
    /// The sum of what a denoiser made with `options` writes for `frame`. The host adds `emission` and
    /// `unshadowed_light`.
    pub fn after(options: &DenoiseOptions, frame: &DenoiseFrame<I>, output: I) -> Self {
        let result = |signal| frame.signals[signal].as_ref().map(|images| images.output.clone());
        let factor = |albedo: &Option<I>| albedo.clone().filter(|_| !options.albedo_in_signals);
        Self {
            output,
            emission: None,
            direct_diffuse: result(Signal::DirectDiffuse),
            indirect_diffuse: result(Signal::IndirectDiffuse),
            diffuse_albedo: factor(&frame.diffuse_albedo),
            direct_specular: result(Signal::DirectSpecular),
            indirect_specular: result(Signal::IndirectSpecular),
            specular_albedo: factor(&frame.specular_albedo),
            unshadowed_light: None,
            light_visibility: result(Signal::DominantLight),
        }
    }
}

/// The step from the denoiser to the upscaler, for a host that has no such pass of its own.
#[derive(Debug)]
pub struct Composer {
    max_size: Size,
    output: Output,
    pipeline: Pipeline<shader::Pass>,
}

impl Effect for Composer {
    type Options = ComposeOptions;
    type Frame<I: HostImage> = ComposeFrame<I>;
    type State = ();
    type Outcome = ();

    fn new(options: &ComposeOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let ComposeOptions { max_size, output_format } = *options;
        max_size.ensure_within("max_size", capabilities.max_size)?;
        let output = Output::new(output_format, max_size, capabilities, plan)?;
        Ok(Self { max_size, pipeline: plan.pipeline(&[output.storage_format()])?, output })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &ComposeFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let target = self.output.target("output", &frame.output, imports)?;
        let size = target.host.rect.size;
        size.ensure_within("output", self.max_size)?;
        // In the order of the shader's `sources`.
        let terms = [
            ("emission", &frame.emission, FormatSet::COLOR),
            ("direct_diffuse", &frame.direct_diffuse, FormatSet::COLOR),
            ("indirect_diffuse", &frame.indirect_diffuse, FormatSet::COLOR),
            ("diffuse_albedo", &frame.diffuse_albedo, FormatSet::COLOR),
            ("direct_specular", &frame.direct_specular, FormatSet::COLOR),
            ("indirect_specular", &frame.indirect_specular, FormatSet::COLOR),
            ("specular_albedo", &frame.specular_albedo, FormatSet::COLOR),
            ("unshadowed_light", &frame.unshadowed_light, FormatSet::COLOR),
            ("light_visibility", &frame.light_visibility, FormatSet::SCALAR),
        ];
        let mut views = terms.map(|_| None);
        for (view, (field, image, formats)) in views.iter_mut().zip(terms) {
            if let Some(image) = image {
                *view = Some(imports.input(field, image, formats)?.sized(field, &[("the size of output", size)])?);
            }
        }
        let Some(stand_in) = views.into_iter().flatten().next() else {
            return Err(Error::invalid("emission", "missing, as all other terms are", "give at least one"));
        };
        let sources = views.map(|view| view.map_or([0; 4], |view| [view.rect.x as i32, view.rect.y as i32, 1, 0]));
        let image = |index: usize| views[index].unwrap_or(stand_in).image;
        let pass = shader::Pass {
            constants: shader::Constants { sources, size: size.to_i32(), output_origin: target.origin },
            emission: image(0),
            direct_diffuse: image(1),
            indirect_diffuse: image(2),
            diffuse_albedo: image(3),
            direct_specular: image(4),
            indirect_specular: image(5),
            specular_albedo: image(6),
            unshadowed_light: image(7),
            light_visibility: image(8),
            output: target.image,
        };
        recording.cover(self.pipeline, size, pass);
        self.output.finish(&target, recording);
        Ok(())
    }
}
