//! What the host gives a presenter, and what it can ask of it.

use ash::vk;
use framelift_core::generate::{GenerateModel, GenerateSettings};
use framelift_core::hud::HudMode;
use framelift_core::neural::Weights;
use framelift_core::stream::{Frame, Queue as _};
use framelift_core::{DepthRange, Error, Result, Size};
use framelift_pacing::{Config, Display, Queueing, Refresh, SourceFrame, Stats};

use super::Feedback;
use crate::stream::{Queue, StreamImage};

/// The refresh rate to assume when nothing tells of it.
const USUAL_REFRESH_HZ: f64 = 60.0;

/// What is fixed when a presenter is created.
#[derive(Clone, Debug)]
pub struct PresenterOptions {
    /// The mode, the policy and the cap. The presenter chooses [`Config::queueing`] itself.
    pub pacing: Config,
    /// The feedback whose extensions the host *enabled*.
    pub feedback: Feedback,
    /// The host renders on the session's queue, which is the default. A pair's presents are then queued at once,
    /// because later they would wait behind the next frame's rendering.
    pub shares_queue: bool,
    /// The default is fixed. Only [`Feedback::PresentTiming`] can find it variable, and only with no `refresh_hz`.
    pub refresh: Refresh,
    /// The refresh rate, or the top rate of variable refresh. `None` has the presenter find it.
    pub refresh_hz: Option<f64>,
    /// The swapchain's colour space. The default is sRGB.
    pub color_space: vk::ColorSpaceKHR,
    /// How the window blends with what is behind it, if the surface allows. The default is opaque.
    pub composite_alpha: vk::CompositeAlphaFlagsKHR,
    /// As in [`Wants`](framelift_core::stream::Wants).
    pub max_render_size: Option<Size>,
    /// How depth is stored.
    pub depth: DepthRange,
    /// The generator's model.
    pub model: GenerateModel,
    /// Retrained weights for the neural model.
    pub weights: Option<Weights>,
}

impl Default for PresenterOptions {
    fn default() -> Self {
        Self {
            pacing: Config::default(),
            feedback: Feedback::None,
            shares_queue: true,
            refresh: Refresh::Fixed,
            refresh_hz: None,
            color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR,
            composite_alpha: vk::CompositeAlphaFlagsKHR::OPAQUE,
            max_render_size: None,
            depth: DepthRange::default(),
            model: GenerateModel::Auto,
            weights: None,
        }
    }
}

impl PresenterOptions {
    pub(super) fn config(&self) -> Config {
        let queueing = match (self.shares_queue, self.feedback) {
            (false, _) => Queueing::JustInTime,
            (true, feedback) if feedback.is_timing() => Queueing::Timed,
            (true, _) => Queueing::Ahead,
        };
        Config { queueing, ..self.pacing }
    }

    pub(super) fn display(&self) -> Display {
        Display { refresh: self.refresh, ..Display::fixed(self.refresh_hz.unwrap_or(USUAL_REFRESH_HZ)) }
    }
}

/// A finished frame of the host's.
#[derive(Clone)]
pub struct Presentation {
    /// The frame, with its time from [`now_ns`](super::now_ns). Its colour needs `SAMPLED` and `TRANSFER_SRC` usage.
    pub frame: Frame<Queue>,
    /// With [`HudMode::Plane`], the scene with its UI laid over it, to show as the real frame.
    pub composed: Option<StreamImage>,
    /// It does not continue the last frame, as after a cut.
    pub reset: bool,
    /// As in [`GenerateFrame`](framelift_core::generate::GenerateFrame).
    pub distortion: Option<StreamImage>,
    /// How to generate the frames that lead up to it.
    pub settings: GenerateSettings,
}

impl Presentation {
    /// A frame that continues the last one, with the default settings.
    pub fn new(frame: Frame<Queue>) -> Self {
        Self { frame, composed: None, reset: false, distortion: None, settings: GenerateSettings::default() }
    }

    /// The image that is shown as the real frame.
    pub(super) fn shown(&self) -> &StreamImage {
        self.composed.as_ref().unwrap_or(&self.frame.real.color)
    }

    pub(super) fn source(&self) -> SourceFrame {
        SourceFrame { id: self.frame.real.id, time_ns: self.frame.real.time_ns, reset: self.reset }
    }

    /// Refuses a frame that cannot be shown.
    pub(super) fn validate(&self, queue: &Queue) -> Result<()> {
        self.frame.validate("frame", queue)?;
        if self.settings.hud == HudMode::Plane && self.composed.is_none() {
            return Err(Error::invalid("composed", "None with HudMode::Plane", "give the scene with its UI over it"));
        }
        validate_shown(if self.composed.is_some() { "composed" } else { "color" }, self.shown(), queue)
    }
}

/// Refuses an image that cannot be copied to the swapchain.
pub(super) fn validate_shown(field: &'static str, shown: &StreamImage, queue: &Queue) -> Result<()> {
    let image = shown.as_ref();
    image.size.ensure_within(field, queue.capabilities().max_size)?;
    image.rect.within(field, image.size)?;
    if !queue.owns_image(shown) {
        return Err(Error::invalid(field, "on another device", "give an image of the presenter's device"));
    }
    if !image.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC) {
        let value = format_args!("an image with {:?}", image.usage);
        return Err(Error::invalid(field, value, "create it with TRANSFER_SRC too"));
    }
    if matches!(image.before.layout, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
        let value = format_args!("in layout {:?}", image.before.layout);
        return Err(Error::invalid(field, value, "give the layout that it was left in"));
    }
    Ok(())
}

/// What a presenter is doing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// Counts, rates, delay, and why nothing was generated for the newest frame.
    pub pacing: Stats,
    /// The feedback in use.
    pub feedback: Feedback,
    /// Why generation was refused or failed, until it next works. Real frames are shown meanwhile.
    pub generation_error: Option<Error>,
    /// Frames that a newer one replaced before the presenter took them.
    pub replaced: u64,
    /// The swapchain's size: 0x0 while the window is minimised, and `None` before the first frame is presented.
    pub surface_size: Option<Size>,
    /// The refresh rate, if the presenter had to measure it. Give it to the next one on this display.
    pub measured_refresh_hz: Option<f64>,
    /// Swapchains created so far.
    pub swapchains: u64,
}
