//! The ray tracer, as an effect.

use framelift_core::{
    Buffer, Capabilities, Effect, Format, FormatSet, HostImage, Image, Imports, Pipeline, Plan, Recording, Result,
    Role, Size, ensure_finite, ensure_within,
};

use crate::shaders::trace;
use crate::{FOV_Y_RAD, NEAR, Scene, text};

/// The grid of samples in a pixel of the truth.
pub const TRUTH_SAMPLES_PER_SIDE: u32 = 4;
/// Keeps a dispatch well inside the loop limit of software drivers.
const MAX_SAMPLES_PER_SIDE: u32 = 8;

/// One picture of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// What is shown.
    pub scene: Scene,
    /// When.
    pub time_s: f32,
    /// The moment that motion points back to.
    pub previous_time_s: f32,
    /// The size of every plane.
    pub size: Size,
    /// Textures are filtered for a picture this high, so that a small frame and its truth show the same detail.
    pub detail_height: u32,
    /// How far the picture is shifted, in pixels.
    pub jitter: [f32; 2],
    /// Each pixel averages a grid of this many samples squared, 1 to 8. Depth and motion are those of its centre.
    pub samples_per_side: u32,
}

impl Shot {
    /// One sample a pixel, with no jitter, 1/60 s after the previous frame.
    pub fn new(scene: Scene, time_s: f32, size: Size) -> Self {
        let (previous_time_s, detail_height) = (time_s - 1.0 / 60.0, size.height);
        Self { scene, time_s, previous_time_s, size, detail_height, jitter: [0.0; 2], samples_per_side: 1 }
    }

    /// What an engine would render of this for an upscaler: fewer pixels, jittered, with the same texture detail.
    pub fn jittered(self, render_size: Size, jitter: [f32; 2]) -> Self {
        Self { size: render_size, jitter, samples_per_side: 1, ..self }
    }

    /// The same picture with 16 samples a pixel.
    pub fn truth(self) -> Self {
        Self { samples_per_side: TRUTH_SAMPLES_PER_SIDE, ..self }
    }
}

/// What the tracer writes.
#[derive(Clone, Debug)]
pub struct Planes<I> {
    /// Linear scene light.
    pub color: I,
    /// Inverted, infinite depth.
    pub depth: I,
    /// To the previous frame, in pixels. Sparks, shadows, reflections and the ticker write none.
    pub motion: I,
    /// Marks the sparks.
    pub reactive: I,
}

/// Ray-traces a [`Shot`] into [`Planes`].
#[derive(Debug)]
pub struct Tracer {
    pipeline: Pipeline<trace::Pass>,
    text: Buffer,
    formats: Planes<Format>,
}

impl Tracer {
    /// The formats that it writes on a device: those that engines use, where shaders may write them.
    pub fn formats(capabilities: &Capabilities) -> Planes<Format> {
        Planes {
            color: Format::Rgba16Float,
            depth: Format::R32Float,
            motion: capabilities.storable(Format::Rg16Float, Format::Rg32Float),
            reactive: capabilities.storable(Format::R8Unorm, Format::Rgba8Unorm),
        }
    }
}

impl Effect for Tracer {
    type Options = ();
    type Frame<I: HostImage> = (Shot, Planes<I>);
    type State = ();
    type Outcome = ();

    fn new((): &(), capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let formats = Self::formats(capabilities);
        let pipeline = plan.pipeline(&[formats.motion, formats.reactive])?;
        Ok(Self { pipeline, text: plan.filled_buffer("text", text::buffer()), formats })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        (shot, planes): &Self::Frame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        ensure_finite("time_s", &[shot.time_s, shot.previous_time_s])?;
        ensure_finite("jitter", &shot.jitter)?;
        ensure_within("samples_per_side", shot.samples_per_side, 1..=MAX_SAMPLES_PER_SIDE)?;
        ensure_within("detail_height", shot.detail_height, 1..=u32::MAX)?;
        let pass = trace::Pass {
            constants: constants(shot),
            text: self.text,
            color: import_output("color", &planes.color, self.formats.color, shot.size, imports)?,
            depth: import_output("depth", &planes.depth, self.formats.depth, shot.size, imports)?,
            motion: import_output("motion", &planes.motion, self.formats.motion, shot.size, imports)?,
            reactive: import_output("reactive", &planes.reactive, self.formats.reactive, shot.size, imports)?,
        };
        recording.cover(self.pipeline, shot.size, pass);
        Ok(())
    }
}

/// Checks an image that a pass writes from its top left corner.
pub(crate) fn import_output<I: HostImage>(
    field: &'static str,
    image: &I,
    format: Format,
    size: Size,
    imports: &mut Imports<I>,
) -> Result<Image> {
    let view = imports.add(field, image, FormatSet::of(&[format]), Role::StorageOutput)?;
    size.ensure_within("size", view.image_size)?;
    Ok(view.image)
}

fn constants(shot: &Shot) -> trace::Constants {
    let (now, before) = (shot.scene.pose(shot.time_s), shot.scene.pose(shot.previous_time_s));
    let height_rad = 2.0 * (0.5 * FOV_Y_RAD).tan();
    trace::Constants {
        view_to_world: shot.scene.view(shot.time_s).inverse().to_cols_array_2d(),
        world_to_previous_view: shot.scene.view(shot.previous_time_s).to_cols_array_2d(),
        balls: now.balls,
        previous_balls: before.balls,
        boat_x: [now.boat_x, before.boat_x],
        wheel_turns: [now.wheel_turns, before.wheel_turns],
        size: shot.size.to_f32(),
        jitter_px: shot.jitter,
        pixel_rad: height_rad / shot.size.height as f32,
        // Half a pixel, as the usual mip bias of upscaled games gives.
        footprint_rad: 0.5 * height_rad / shot.detail_height as f32,
        near: NEAR,
        time_s: now.time_s,
        previous_time_s: before.time_s,
        samples_per_side: shot.samples_per_side,
        seed: shot.scene.seed,
    }
}
