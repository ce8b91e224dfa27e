//! Tone mapping and the HUD, as an effect.

use framelift_core::{
    Buffer, Capabilities, Effect, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Result,
    ensure_finite,
};

use crate::shaders::finish;
use crate::text;
use crate::tracer::import_output;

/// A frame as a game shows it. Each plane holds sRGB values in [`Finisher::FORMAT`].
#[derive(Clone, Debug)]
pub struct Finished<I> {
    /// The picture alone.
    pub scene: I,
    /// The HUD alone, with straight alpha.
    pub ui: I,
    /// The HUD over the picture, composed in linear light.
    pub composed: I,
}

/// What to finish.
#[derive(Clone, Debug)]
pub struct FinishFrame<I> {
    /// Linear scene light.
    pub light: I,
    /// Moves the HUD's counter, bar and compass.
    pub hud_time_s: f32,
    /// The results.
    pub output: Finished<I>,
}

/// Applies the tone curve of [`score::display`](crate::score::display), and draws the HUD.
#[derive(Debug)]
pub struct Finisher {
    pipeline: Pipeline<finish::Pass>,
    text: Buffer,
}

impl Finisher {
    /// The format of its outputs.
    pub const FORMAT: Format = Format::Rgba8Unorm;
}

impl Effect for Finisher {
    type Options = ();
    type Frame<I: HostImage> = FinishFrame<I>;
    type State = ();
    type Outcome = ();

    fn new((): &(), _: &Capabilities, plan: &mut Plan) -> Result<Self> {
        Ok(Self { pipeline: plan.pipeline(&[])?, text: plan.filled_buffer("text", text::buffer()) })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &FinishFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        ensure_finite("hud_time_s", &[frame.hud_time_s])?;
        let light = imports.input("light", &frame.light, FormatSet::COLOR)?;
        let size = light.image_size;
        let pass = finish::Pass {
            constants: finish::Constants { size: size.to_f32(), time_s: frame.hud_time_s },
            text: self.text,
            light: light.image,
            scene: import_output("scene", &frame.output.scene, Self::FORMAT, size, imports)?,
            ui: import_output("ui", &frame.output.ui, Self::FORMAT, size, imports)?,
            composed: import_output("composed", &frame.output.composed, Self::FORMAT, size, imports)?,
        };
        recording.cover(self.pipeline, size, pass);
        Ok(())
    }
}
