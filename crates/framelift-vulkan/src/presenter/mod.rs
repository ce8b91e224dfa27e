//! Generates, paces and presents for a host that hands over its finished frames.
//!
//! The [`Presenter`] owns the swapchain and runs the scheduler and a stream on a thread of its own. It is built only on
//! the public API of those two. The device needs `VK_KHR_swapchain` and `timelineSemaphore`.

#[doc(hidden)]
pub mod bindings;
mod calibration;
mod clock;
mod copy;
mod feedback;
mod generation;
mod listener;
mod options;
mod present_timing;
mod screen;
mod shared;
mod surface;
mod swapchain;
mod watcher;
mod worker;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ash::vk;
use framelift_core::stream::Session;
use framelift_core::{Error, Result};
use framelift_pacing::simulator::Shown;
use framelift_pacing::{Config, Refresh, Scheduler};

pub use clock::now_ns;
pub use feedback::{Feedback, FeedbackFeatures};
pub use options::{Presentation, PresenterOptions, Status};

use crate::stream::{Queue, StreamImage};
use shared::Shared;
use surface::Surface;
use worker::Worker;

/// The longest that [`Presenter::wait_for_frame_start`] holds the host for each of its two waits, and that a frame
/// is held for the last pair's request.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// A thread that wakes later than this was held up, and its frame really starts late.
const MOST_OVERSLEEP_NS: u64 = 2_000_000;

fn refused(error: framelift_pacing::Error) -> Error {
    use framelift_pacing::Error::*;
    match error {
        OutOfRange { field, value, allowed } => Error::invalid(field, value, format!("it must be {allowed}")),
        InvalidTime { field, value } => Error::invalid(field, value, "take it from `presenter::now_ns`"),
        NotIncreasing { field, value, last } => {
            Error::invalid(field, value, format!("give more than the last, {last}"))
        }
        DifferentClocks { time_ns, .. } => Error::invalid("time_ns", time_ns, "take it from `presenter::now_ns`"),
    }
}

/// Shows a host's frames on a surface, with generated frames between them.
///
/// Dropping it waits for its GPU work and destroys the swapchain; frames not yet presented are not shown.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_vulkan as vulkan}; }
/// use framelift::generate::RealFrame;
/// use framelift::stream::{Frame, Ready, Session};
/// use framelift::vulkan::presenter::{Presentation, Presenter, PresenterOptions};
/// # use framelift::vulkan::{ash::{self, vk}, stream::{Queue, StreamImage, SyncPoint}};
///
/// # unsafe fn game(entry: &ash::Entry, session: &Session<Queue>, surface: vk::SurfaceKHR, render: fn(u64) -> (StreamImage, SyncPoint)) -> framelift::Result<()> {
/// let presenter = unsafe { Presenter::new(entry, session, surface, &PresenterOptions::default()) }?;
/// for id in 1.. {
///     let time_ns = presenter.wait_for_frame_start();
///     let (color, rendered) = render(time_ns);
///     presenter.present(Presentation::new(Frame::new(RealFrame::new(id, time_ns, color), Ready::At(rendered))))?;
/// }
/// # Ok(())
/// # }
/// ```
pub struct Presenter {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Presenter {
    /// Starts presenting to `surface`. The swapchain is created with the first frame, in that frame's format.
    ///
    /// # Safety
    /// `entry` loaded the instance of the session's queue. `surface` is of that instance, has no other swapchain and
    /// outlives the presenter. The device has `VK_KHR_swapchain` enabled, and what `options.feedback` needs.
    pub unsafe fn new(
        entry: &ash::Entry,
        session: &Session<Queue>,
        surface: vk::SurfaceKHR,
        options: &PresenterOptions,
    ) -> Result<Self> {
        options.model.ensure_takes(options.weights.as_ref())?;
        // SAFETY: the caller's promise.
        let surface = unsafe { Surface::new(entry, session.queue(), surface, options.feedback) }?;
        let feedback = match (options.feedback, &surface.present_timing) {
            (Feedback::PresentTiming, None) => Feedback::Wait,
            (enabled, _) => enabled,
        };
        let options = PresenterOptions { feedback, ..options.clone() };
        let scheduler = Scheduler::new(options.config(), options.display()).map_err(refused)?;
        let shared = Arc::new(Shared::new(session.clone(), scheduler, options));
        let worker = Worker::new(shared.clone(), surface)?;
        Ok(Self { thread: Some(watcher::spawn("framelift presenter", move || worker.run())?), shared })
    }

    /// Hands over a frame and returns at once. If the last one has not been taken yet, this one replaces it.
    ///
    /// It fails if the frame is refused, which changes nothing, or if presenting has ended for good, as on a lost
    /// device or surface. Trouble with generation alone does not fail it: real frames go on, and
    /// [`Status::generation_error`] says why.
    pub fn present(&self, presentation: Presentation) -> Result<()> {
        let arrival_ns = now_ns();
        presentation.validate(self.shared.queue())?;
        let mut inbox = self.shared.inbox();
        inbox.failure.clone().map_or(Ok(()), Err)?;
        let frame = presentation.source();
        frame.validate(inbox.newest, arrival_ns).map_err(refused)?;
        inbox.newest = Some(frame);
        inbox.unplanned = true;
        let replaced = inbox.waiting.replace((presentation, arrival_ns));
        if let (Some((replaced, _)), Some((waiting, _))) = (&replaced, &mut inbox.waiting) {
            waiting.reset |= replaced.reset;
            inbox.status.replaced += 1;
        }
        self.shared.wake(inbox);
        Ok(())
    }

    /// Sleeps until the next frame should start, so that it will wait in no queue, and returns that frame's time.
    /// Call it before sampling input. It also applies [`Config::source_cap_hz`].
    pub fn wait_for_frame_start(&self) -> u64 {
        self.shared.wait_until_planned(LONGEST_WAIT);
        let asked_ns = now_ns();
        let start_ns =
            self.shared.scheduler.next_frame_start_ns(asked_ns).min(asked_ns + LONGEST_WAIT.as_nanos() as u64);
        thread::sleep(Duration::from_nanos(start_ns - asked_ns));
        // The planned time, so that late wake-ups do not add up and lower the rate.
        start_ns.max(now_ns().saturating_sub(MOST_OVERSLEEP_NS))
    }

    /// Changes the mode, the policy or the cap from the next frame on. [`Config::queueing`] is ignored.
    pub fn configure(&self, pacing: Config) -> Result<()> {
        self.shared.configure(|old| Config { queueing: old.queueing, ..pacing })
    }

    /// Reports a change of display. With no `refresh_hz`, the presenter finds the rate again.
    pub fn set_display(&self, refresh: Refresh, refresh_hz: Option<f64>) -> Result<()> {
        PresenterOptions { refresh, refresh_hz, ..self.shared.options.clone() }
            .display()
            .validate()
            .map_err(refused)?;
        self.shared.update(|inbox| inbox.new_display = Some((refresh, refresh_hz)));
        Ok(())
    }

    /// Sets an image, ready to be read and in the swapchain's format, to copy over the top left corner of every
    /// picture. Generation never sees it.
    pub fn set_overlay(&self, overlay: Option<StreamImage>) -> Result<()> {
        overlay.iter().try_for_each(|image| options::validate_shown("overlay", image, self.shared.queue()))?;
        // The old one's owner is dropped after the lock is released.
        let _old = std::mem::replace(&mut self.shared.inbox().overlay, overlay);
        Ok(())
    }

    /// Says that the window may have changed size. A frame of another size, or an out-of-date swapchain, says so too.
    pub fn resized(&self) {
        self.shared.update(|inbox| inbox.resized = true);
    }

    /// What ran, why, and with what delay.
    pub fn status(&self) -> Status {
        let pacing = self.shared.scheduler.stats();
        Status { pacing, feedback: self.shared.options.feedback, ..self.shared.inbox().status.clone() }
    }

    /// The pictures that appeared since the last call, at most the last 1024. With no feedback, times are planned ones.
    pub fn take_shown(&self) -> Vec<Shown> {
        self.shared.inbox().shown.drain(..).collect()
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        self.shared.stop();
        // A panic there has been printed, and reported through `present`.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
