//! The Vulkan presenter.

use std::collections::{HashMap, VecDeque};
use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::{
    ColorSpaceKHR as VkColorSpaceKHR, CompositeAlphaFlagsKHR as VkCompositeAlphaFlagsKHR, Image as VkImage,
    SurfaceKHR as VkSurfaceKHR,
};
use framelift::pacing::simulator::Shown;
use framelift::stream::{Frame, Session};
use framelift::vulkan::presenter::{self, Feedback, Presentation, Presenter, PresenterOptions};
use framelift::vulkan::stream::{Queue, StreamImage};
use framelift::{Error, Result};

use crate::device::{Host, fl_device_desc};
use crate::error::{fl_result, guard};
use crate::generate::{fl_frame_pair, fl_generate_model, fl_generator_desc};
use crate::handles::{Handles, lock};
use crate::image::fl_image;
use crate::input::{choice, fill, fl_depth, fl_size, given, out, read, text, truth};
use crate::pacing::fl_scheduler_desc;
use crate::pacing_stats::fl_pacing_stats;
use crate::queue::{HostQueue, QUEUES, fl_queue, fl_sync_point};
use crate::stream::color_range;
use crate::weights::fl_weights;

/// Owns a swapchain, and on a thread of its own shows the host's frames with generated ones between them.
pub struct fl_presenter;

struct Presenting {
    presenter: Presenter,
    session: Session<Queue>,
    /// The presenter has a share of an image's owner for as long as it needs the image.
    owners: Mutex<HashMap<VkImage, Arc<()>>>,
    /// Taken from the presenter, but not yet by the host.
    shown: Mutex<VecDeque<Shown>>,
}

static PRESENTERS: Handles<fl_presenter, Presenting> = Handles::new("presenter");

impl Presenting {
    /// # Safety
    /// The image is as described, and lives while it is held.
    unsafe fn lend(&self, image: &fl_image) -> Option<StreamImage> {
        let mut owners = self.owners.lock().unwrap_or_else(PoisonError::into_inner);
        owners.retain(|_, owner| Arc::strong_count(owner) > 1);
        // SAFETY: the caller's promise.
        unsafe { image.lend(self.session.queue(), || owners.entry(image.image).or_default().clone()) }
    }
}

fn with_presenter(presenter: *mut fl_presenter, work: impl FnOnce(&Presenting) -> Result<()>) -> fl_result {
    guard(|| work(&*PRESENTERS.get(presenter)?))
}

/// The presenter's clock. On Linux and Android it is CLOCK_MONOTONIC.
#[unsafe(no_mangle)]
pub extern "C" fn fl_now_ns() -> u64 {
    presenter::now_ns()
}

/// How the presenter learns when frames appear.
pub type fl_feedback = u32;
pub const FL_FEEDBACK_NONE: fl_feedback = 0;
/// VK_KHR_present_id and VK_KHR_present_wait are enabled, with their features.
pub const FL_FEEDBACK_WAIT: fl_feedback = 1;
/// VK_GOOGLE_display_timing is enabled.
pub const FL_FEEDBACK_DISPLAY_TIMING: fl_feedback = 2;
/// As FL_FEEDBACK_WAIT, which a surface without present timing gets; and so are VK_EXT_present_timing,
/// VK_KHR_present_id2, VK_KHR_calibrated_timestamps and the instance's VK_KHR_get_surface_capabilities2, with the features
/// presentTiming, presentAtAbsoluteTime and presentId2.
pub const FL_FEEDBACK_PRESENT_TIMING: fl_feedback = 3;

const FEEDBACKS: [Feedback; 4] = [Feedback::None, Feedback::Wait, Feedback::DisplayTiming, Feedback::PresentTiming];

fn feedback_to_c(feedback: Feedback) -> fl_feedback {
    FEEDBACKS.iter().position(|&kind| kind == feedback).unwrap_or(0) as u32
}

/// The best kind that `desc->physical_device` has. Call it before vkCreateDevice; `desc->device` is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_recommended_feedback(desc: *const fl_device_desc, feedback: *mut fl_feedback) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let desc = read("desc", desc)?;
        let (entry, instance) = desc.load_instance()?;
        out("feedback", feedback)?
            .write(feedback_to_c(Feedback::available(&entry, &instance, desc.physical_device)[0]));
        Ok(())
    })
}

/// What is fixed when a presenter is created.
#[repr(C)]
pub struct fl_presenter_desc {
    pub struct_size: u32,
    pub version: u32,
    /// It has no other swapchain, and outlives the presenter.
    pub surface: VkSurfaceKHR,
    /// May be null. The presenter chooses `queueing` and `present_lead_ns` itself.
    pub pacing: *const fl_scheduler_desc,
    pub feedback: fl_feedback,
    /// The host renders on another queue, so each present can wait until its picture is ready.
    pub own_queue: u32,
    pub color_space: VkColorSpaceKHR,
    /// The default is opaque.
    pub composite_alpha: VkCompositeAlphaFlagsKHR,
    /// As in fl_generator_desc.
    pub max_render_size: fl_size,
    pub depth: fl_depth,
    pub model: fl_generate_model,
    pub weights: *mut fl_weights,
}

impl fl_presenter_desc {
    /// # Safety
    /// `pacing` is null or as its type says.
    unsafe fn to_rust(&self) -> Result<PresenterOptions> {
        let usual = fl_scheduler_desc::default();
        // SAFETY: the caller's promise.
        let pacing = if self.pacing.is_null() { &usual } else { unsafe { read("pacing", self.pacing) }? };
        let (config, display) = pacing.to_rust()?;
        let &Self { model, depth, weights, .. } = self;
        let generator = fl_generator_desc { model, depth, weights, ..Default::default() }.to_rust()?;
        Ok(PresenterOptions {
            pacing: config,
            feedback: choice("feedback", self.feedback, &FEEDBACKS)?,
            shares_queue: !truth("own_queue", self.own_queue)?,
            refresh: display.refresh,
            refresh_hz: given(display.rate_hz),
            color_space: self.color_space,
            composite_alpha: given(self.composite_alpha).unwrap_or(VkCompositeAlphaFlagsKHR::OPAQUE),
            max_render_size: given(self.max_render_size).map(Into::into),
            depth: generator.depth,
            model: generator.model,
            weights: generator.weights,
        })
    }
}

/// A call of a function that the device lacks would end the process.
fn ensure_extensions(host: &Host, feedback: Feedback) -> Result<()> {
    let needs = |function: &CStr, extension: &str| {
        // SAFETY: the device is of that instance.
        let found = unsafe { host.instance.get_device_proc_addr(host.device.raw().handle(), function.as_ptr()) };
        found.map(drop).ok_or_else(|| Error::Unsupported(format!("the device was created without {extension}")))
    };
    needs(c"vkCreateSwapchainKHR", "VK_KHR_swapchain")?;
    match feedback {
        Feedback::DisplayTiming => needs(c"vkGetPastPresentationTimingGOOGLE", "VK_GOOGLE_display_timing"),
        Feedback::PresentTiming => needs(c"vkGetPastPresentationTimingEXT", "VK_EXT_present_timing")
            .and(needs(c"vkGetCalibratedTimestampsKHR", "VK_KHR_calibrated_timestamps"))
            .and(ensure_extensions(host, Feedback::Wait)),
        Feedback::Wait => needs(c"vkWaitForPresentKHR", "VK_KHR_present_wait"),
        Feedback::None => Ok(()),
    }
}

/// Starts presenting from a Vulkan queue. The swapchain is created with the first frame, in that frame's format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_create(
    queue: *mut fl_queue,
    desc: *const fl_presenter_desc,
    presenter: *mut *mut fl_presenter,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        PRESENTERS.create(presenter, || {
            let (lent, desc) = (QUEUES.get(queue)?, read("desc", desc)?);
            let (session, options) = (lent.session::<Queue>()?.clone(), desc.to_rust()?);
            let surface = given(desc.surface).ok_or_else(|| Error::invalid("surface", "null", "give the window's"))?;
            let host = lent.host.as_ref().expect("a Vulkan queue has its device");
            ensure_extensions(host, options.feedback)?;
            let presenter = Presenter::new(&host.entry, &session, surface, &options)?;
            Ok(Presenting { presenter, session, owners: Mutex::default(), shown: Mutex::default() })
        })
    }
}

/// Waits for its GPU work, destroys the swapchain, and lets go of every image. Frames not yet presented are not shown.
#[unsafe(no_mangle)]
pub extern "C" fn fl_presenter_destroy(presenter: *mut fl_presenter) -> fl_result {
    guard(|| PRESENTERS.destroy(presenter))
}

/// Sleeps until the next frame should start, and gives that frame's time. Call it before sampling input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_wait_for_frame_start(
    presenter: *mut fl_presenter,
    time_ns: *mut u64,
) -> fl_result {
    with_presenter(presenter, |it| {
        // SAFETY: the caller's promise.
        Ok(_ = unsafe { out("time_ns", time_ns) }?.write(it.presenter.wait_for_frame_start()))
    })
}

/// What goes with a finished frame.
#[repr(C)]
pub struct fl_presentation {
    pub struct_size: u32,
    pub version: u32,
    /// When the host's writes to the frame's images are done.
    pub ready: fl_sync_point,
    /// With FL_HUD_PLANE, the scene with its UI laid over it, to show as the real frame.
    pub composed: fl_image,
    /// Colour runs from 16 to 235 in 8 bits, as in video.
    pub limited_range: u32,
}

/// Hands over `pair->current` with the pair's settings, and returns at once; `pair->previous` is not read. Its time is
/// on fl_now_ns's clock, and its colour needs SAMPLED and TRANSFER_SRC. Its images are in the layout of their `before`
/// when ready. Keep a pool of them: the presenter holds up to five frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_present(
    presenter: *mut fl_presenter,
    pair: *const fl_frame_pair,
    presentation: *const fl_presentation,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_presenter(presenter, |it| unsafe {
        let (pair, asked) = (read("pair", pair)?, read("presentation", presentation)?);
        let (reset, settings) = (truth("reset", pair.reset)?, pair.settings()?);
        let real = pair.current.to_rust("current", &|image| Ok(it.lend(image)))?;
        let plain = Frame::new(real, it.session.queue().ready(asked.ready)?);
        let frame = Frame { transfer: settings.transfer, range: color_range(asked.limited_range)?, ..plain };
        let (composed, distortion) = (it.lend(&asked.composed), it.lend(&pair.distortion));
        it.presenter.present(Presentation { frame, composed, reset, distortion, settings })
    })
}

/// Whether the presenter still needs an image that it was given. If not, the host may write or destroy it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_holds(presenter: *mut fl_presenter, image: VkImage, held: *mut u32) -> fl_result {
    with_presenter(presenter, |it| {
        let shared = lock(&it.owners)?.get_mut(&image).is_some_and(|owner| Arc::get_mut(owner).is_none());
        // SAFETY: the caller's promise.
        unsafe { out("held", held) }?.write(shared.into());
        Ok(())
    })
}

/// Sets an image, ready to be read and in the swapchain's format, to copy over the top left corner of every picture.
/// Null removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_set_overlay(presenter: *mut fl_presenter, overlay: *const fl_image) -> fl_result {
    with_presenter(presenter, |it| {
        // SAFETY: the caller's promise.
        it.presenter.set_overlay(unsafe { overlay.as_ref().and_then(|image| it.lend(image)) })
    })
}

/// Changes the settings from the next frame on. The fields about the display are not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_configure(
    presenter: *mut fl_presenter,
    desc: *const fl_scheduler_desc,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_presenter(presenter, |it| it.presenter.configure(unsafe { read("desc", desc) }?.to_rust()?.0))
}

/// Takes `variable_refresh` and `refresh_hz`. With a rate of 0, the presenter finds it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_set_display(
    presenter: *mut fl_presenter,
    desc: *const fl_scheduler_desc,
) -> fl_result {
    with_presenter(presenter, |it| {
        // SAFETY: the caller's promise.
        let (_, display) = unsafe { read("desc", desc) }?.to_rust()?;
        it.presenter.set_display(display.refresh, given(display.rate_hz))
    })
}

/// Says that the window may have changed size.
#[unsafe(no_mangle)]
pub extern "C" fn fl_presenter_resized(presenter: *mut fl_presenter) -> fl_result {
    guard(|| PRESENTERS.get(presenter).map(|it| it.presenter.resized()))
}

/// What a presenter is doing.
#[repr(C)]
pub struct fl_presenter_status {
    pub struct_size: u32,
    pub version: u32,
    /// Frames that a newer one replaced before the presenter took them.
    pub replaced: u64,
    /// Swapchains created so far.
    pub swapchains: u64,
    /// The refresh rate, if the presenter had to measure it. Give it to the next one on this display.
    pub measured_refresh_hz: f64,
    /// 0x0 before the first frame, and while the window is minimised.
    pub surface_size: fl_size,
    /// Why generation was refused or failed, until it next works; else empty. Real frames are shown meanwhile.
    pub generation_error: [c_char; 256],
    /// The feedback in use.
    pub feedback: fl_feedback,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_get_status(
    presenter: *mut fl_presenter,
    status: *mut fl_presenter_status,
    stats: *mut fl_pacing_stats,
) -> fl_result {
    with_presenter(presenter, |it| {
        // SAFETY: the caller's promise.
        let (status, stats, found) = unsafe { (fill("status", status)?, fill("stats", stats)?, it.presenter.status()) };
        stats.set(&found.pacing);
        (status.replaced, status.swapchains) = (found.replaced, found.swapchains);
        status.measured_refresh_hz = found.measured_refresh_hz.unwrap_or(0.0);
        status.feedback = feedback_to_c(found.feedback);
        status.surface_size = found.surface_size.unwrap_or_default().into();
        status.generation_error = text(&found.generation_error.map(|error| error.to_string()).unwrap_or_default());
        Ok(())
    })
}

/// A picture that appeared. With no feedback, times are planned ones.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_shown {
    pub shown_ns: u64,
    /// The moment that it depicts.
    pub time_ns: u64,
    pub generated: u32,
}

/// Takes the oldest picture that has appeared and was not taken yet; all zeros if there is none. 1024 are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presenter_take_shown(presenter: *mut fl_presenter, shown: *mut fl_shown) -> fl_result {
    with_presenter(presenter, |it| {
        // SAFETY: the caller's promise.
        let (shown, mut waiting) = (unsafe { out("shown", shown) }?, lock(&it.shown)?);
        if waiting.is_empty() {
            waiting.extend(it.presenter.take_shown());
        }
        let to_c = |Shown { shown_ns, time_ns, real }| fl_shown { shown_ns, time_ns, generated: (!real).into() };
        shown.write(waiting.pop_front().map(to_c).unwrap_or_default());
        Ok(())
    })
}
