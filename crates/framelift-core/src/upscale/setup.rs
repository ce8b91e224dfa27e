//! What a host computes before it renders a frame for the upscaler.

use glam::{Mat4, Vec3};

use crate::Size;

/// The usual ratios of display size to render size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Preset {
    /// 1: anti-aliasing only.
    Native,
    /// 1.5.
    Quality,
    /// 1.7.
    Balanced,
    /// 2.
    Performance,
    /// 3.
    UltraPerformance,
}

impl Preset {
    /// Display size over render size.
    pub const fn ratio(self) -> f32 {
        match self {
            Self::Native => 1.0,
            Self::Quality => 1.5,
            Self::Balanced => 1.7,
            Self::Performance => 2.0,
            Self::UltraPerformance => 3.0,
        }
    }
}

/// The size to render at for a display of size `display`. A ratio below 1 counts as 1.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::Size;
/// use framelift::upscale::{self, Preset};
///
/// let display = Size::new(3840, 2160);
/// let render = upscale::render_size(display, Preset::Performance.ratio());
/// assert_eq!(render, Size::new(1920, 1080));
/// assert_eq!((upscale::jitter_period(render, display), upscale::mip_bias(render, display)), (32, -2.0));
/// ```
pub fn render_size(display: Size, ratio: f32) -> Size {
    display.to_f32().map(|side| ((side / ratio.max(1.0)).round() as u32).max(1)).into()
}

fn ratio(render: Size, display: Size) -> f32 {
    display.width.max(1) as f32 / render.width.max(1) as f32
}

/// How many frames pass before the jitter repeats: eight for each display pixel in a render pixel.
pub fn jitter_period(render: Size, display: Size) -> u32 {
    (8.0 * ratio(render, display).powi(2)).ceil() as u32
}

/// The jitter of frame number `index`, in render pixels: the Halton (2, 3) sequence, within half a pixel.
pub fn jitter(index: u64, render: Size, display: Size) -> [f32; 2] {
    fn halton(index: u64, base: u64) -> f32 {
        if index == 0 { 0.0 } else { ((index % base) as f32 + halton(index / base, base)) / base as f32 }
    }
    [2, 3].map(|base| halton(index % u64::from(jitter_period(render, display)) + 1, base) - 0.5)
}

/// A column-major projection, perspective or orthographic, that shifts the picture by `jitter` render pixels.
/// Clip space has y up; where it has y down, negate `jitter[1]` for this call alone.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::{Size, upscale};
///
/// # let (frame_id, projection) = (1, glam::Mat4::IDENTITY.to_cols_array());
/// let (render, display) = (Size::new(1920, 1080), Size::new(3840, 2160));
/// let jitter = upscale::jitter(frame_id, render, display);
/// let jittered = upscale::jittered_projection(projection, jitter, render);
/// # assert_eq!(jittered[12..14], [2.0 * jitter[0] / 1920.0, -2.0 * jitter[1] / 1080.0]);
/// ```
pub fn jittered_projection(projection: [f32; 16], jitter: [f32; 2], render: Size) -> [f32; 16] {
    let [width, height] = render.to_f32();
    let shift = Mat4::from_translation(Vec3::new(2.0 * jitter[0] / width, -2.0 * jitter[1] / height, 0.0));
    (shift * Mat4::from_cols_array(&projection)).to_cols_array()
}

/// The level-of-detail bias that gives textures the detail of the display size.
pub fn mip_bias(render: Size, display: Size) -> f32 {
    -ratio(render, display).log2() - 1.0
}
