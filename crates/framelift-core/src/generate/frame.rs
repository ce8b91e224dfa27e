//! What the host gives a [`Generator`](super::Generator).

use super::GenerateModel;
use crate::hud::{HudMode, UiPlane, UiSource};
use crate::neural::Weights;
use crate::{Camera, DepthRange, Format, Luminance, Rect, Size, Transfer};

/// What is fixed when a [`Generator`](super::Generator) is created.
#[derive(Clone, Debug, PartialEq)]
pub struct GenerateOptions {
    /// The size of the largest frame.
    pub max_display_size: Size,
    /// The size of the largest depth image; `None` if frames come with colour only. The default is
    /// `max_display_size`, and a smaller one saves much memory.
    pub max_render_size: Option<Size>,
    /// The format of the output.
    pub output_format: Format,
    /// How depth is stored.
    pub depth: DepthRange,
    /// The model.
    pub model: GenerateModel,
    /// Retrained weights for the neural model, which [`GenerateModel::Auto`] then picks.
    pub weights: Option<Weights>,
}

impl GenerateOptions {
    /// The defaults, for frames of up to `max_display_size`.
    pub fn new(max_display_size: Size, output_format: Format) -> Self {
        Self {
            max_display_size,
            max_render_size: Some(max_display_size),
            output_format,
            depth: DepthRange::default(),
            model: GenerateModel::Auto,
            weights: None,
        }
    }

    /// The defaults, for frames with no depth or motion.
    pub fn color_only(max_display_size: Size, output_format: Format) -> Self {
        Self { max_render_size: None, ..Self::new(max_display_size, output_format) }
    }
}

/// A frame's depth and motion, which cover the interpolation rectangle. The size of `depth` is the render size, which
/// may change from frame to frame.
#[derive(Clone, Debug)]
pub struct Geometry<I> {
    /// Device depth.
    pub depth: I,
    /// From each pixel to where its surface was a frame ago, at render size or at the size of the rectangle.
    pub motion: I,
    /// From each pixel of the previous frame to where its surface is in this one, at the size of `motion` and stored
    /// likewise. With it, a surface that this frame hides moves on until it is covered.
    pub forward_motion: Option<I>,
    /// Turns `motion` into render pixels. The default is (1, 1).
    pub motion_scale: [f32; 2],
    /// How far `depth` and `motion` are shifted, in render pixels. The colour itself has no jitter.
    pub jitter: [f32; 2],
    /// `motion` is between jittered positions, and so holds the change in jitter.
    pub motion_has_jitter: bool,
    /// The camera. With it, scenery follows its true path, and what the current frame hides comes from the previous.
    pub camera: Option<Camera>,
}

impl<I> Geometry<I> {
    /// Depth and motion with no jitter and no camera.
    pub fn new(depth: I, motion: I) -> Self {
        Self {
            depth,
            motion,
            forward_motion: None,
            motion_scale: [1.0; 2],
            jitter: [0.0; 2],
            motion_has_jitter: false,
            camera: None,
        }
    }
}

/// A rendered frame, where `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct RealFrame<I> {
    /// Rises by one for each rendered frame.
    pub id: u64,
    /// The moment that it shows.
    pub time_ns: u64,
    /// Display-ready colour: the scene alone with [`HudMode::Plane`], and otherwise the finished frame.
    pub color: I,
    /// Its depth and motion. The generator keeps what it needs of the current frame's, and reads the previous frame's
    /// only if it has not seen that frame, so a host may always leave those out.
    pub geometry: Option<Geometry<I>>,
    /// Its UI, for [`HudMode::Plane`].
    pub ui: Option<UiPlane<I>>,
    /// The frame before its UI was drawn, for [`HudMode::Hudless`].
    pub hudless: Option<I>,
}

impl<I> RealFrame<I> {
    /// A frame with colour only.
    pub fn new(id: u64, time_ns: u64, color: I) -> Self {
        Self { id, time_ns, color, geometry: None, ui: None, hudless: None }
    }

    /// The same frame with depth and motion.
    pub fn with_geometry(self, geometry: Geometry<I>) -> Self {
        Self { geometry: Some(geometry), ..self }
    }
}

/// The way that things take from one real frame to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paths {
    /// Bent by the acceleration, while that has been steady over the last frames.
    #[default]
    Curved,
    /// At constant speed.
    Straight,
}

/// What to show in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenerateDebugView {
    /// White where this pair alone suggests UI, with [`HudMode::Auto`].
    RawMask,
    /// The same mask with its history.
    StableMask,
    /// Magenta where the pixels come from a real frame as UI.
    Protected,
    /// White where the two warped frames agree.
    Confidence,
    /// The optical flow: motion to the right in red and down in green, about mid grey.
    Flow,
    /// Magenta where both frames show a surface, but the [forward motion](Geometry::forward_motion) does not undo the
    /// backward one.
    Disagreement,
    /// For training the neural model: one plane of the numbers that it chooses from, below [`LESSON_PLANES`]. It needs
    /// that model, and an `Rgba16Float` output.
    Lesson(u32),
}

/// How many planes a [lesson](GenerateDebugView::Lesson) has.
pub const LESSON_PLANES: u32 = crate::shaders::generate_learned_lesson::LESSON_PLANES;

/// The choices that may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GenerateSettings {
    /// How the frames and the output store colour.
    pub transfer: Transfer,
    /// Their range, if they are HDR.
    pub luminance: Luminance,
    /// The part of the display to interpolate; the rest is a real frame's. All zeros, the default, is the whole.
    pub rect: Rect,
    /// How the UI is kept sharp.
    pub hud: HudMode,
    /// Which real frame it comes from.
    pub ui_source: UiSource,
    /// Shows the current frame when the two have nothing in common. On by default.
    pub detect_cuts: bool,
    /// The way that things take between the frames.
    pub paths: Paths,
    /// A view for finding mistakes in an integration.
    pub debug_view: Option<GenerateDebugView>,
}

impl Default for GenerateSettings {
    fn default() -> Self {
        Self {
            transfer: Transfer::Srgb,
            luminance: Luminance::default(),
            rect: Rect::default(),
            hud: HudMode::None,
            ui_source: UiSource::Current,
            detect_cuts: true,
            paths: Paths::Curved,
            debug_view: None,
        }
    }
}

/// One frame to generate. Calls in a row with the same ids and times share the work that depends only on the pair.
#[derive(Clone, Debug)]
pub struct GenerateFrame<I> {
    /// The earlier real frame.
    pub previous: RealFrame<I>,
    /// The later real frame.
    pub current: RealFrame<I>,
    /// Where the picture goes, at the size of their colour.
    pub output: I,
    /// The moment to show, from the previous frame's to the current one's.
    pub time_ns: u64,
    /// The current frame does not follow from the previous, as after a cut. The output is then the current frame, the
    /// previous one may be of any size and time, and all history is dropped.
    pub reset: bool,
    /// For a lens effect that moved the colour but not depth and motion: for each place of the interpolation rectangle,
    /// its UV after the effect minus its UV before. Any size, in `Rg16Float` or `Rgba16Float`.
    pub distortion: Option<I>,
    /// The choices.
    pub settings: GenerateSettings,
}

impl<I> GenerateFrame<I> {
    /// The frame half way between two real ones, with the defaults.
    pub fn new(previous: RealFrame<I>, current: RealFrame<I>, output: I) -> Self {
        let time_ns = previous.time_ns.midpoint(current.time_ns);
        Self { previous, current, output, time_ns, reset: false, distortion: None, settings: Default::default() }
    }

    /// The frame `step` of `factor` equal steps after the previous one: 1 and 2 of 3 triple the rate.
    pub fn at_step(self, step: u32, factor: u32) -> Self {
        let span = u128::from(self.current.time_ns.saturating_sub(self.previous.time_ns));
        let offset = u64::try_from(span * u128::from(step) / u128::from(factor.max(1))).unwrap_or(u64::MAX);
        Self { time_ns: self.previous.time_ns.saturating_add(offset), ..self }
    }
}

/// What a call recorded. Only the GPU knows of a cut; [`Report`](crate::flow::Report) tells of it afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generated {
    /// A frame between the two.
    Interpolated,
    /// The current frame, because the host asked for a reset.
    RealAfterReset,
    /// The current frame, because its id is not one more than the previous frame's.
    RealAfterGap,
}
