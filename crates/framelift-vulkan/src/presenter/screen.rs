//! Keeps a swapchain that suits the window and the frames, and presents to it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use framelift_core::stream::Queue as _;
use framelift_core::{Error, Result, Size};
use framelift_pacing::{Display, Present, Refresh};

use super::calibration::{Found, calibrate};
use super::copy::Picture;
use super::listener::Listener;
use super::shared::Shared;
use super::surface::Surface;
use super::swapchain::{Attempt, Swapchain};
use super::{PresenterOptions, now_ns};
use crate::error;
use crate::stream::{StreamImage, SyncPoint};

/// How often to ask again for what may change with no error: the window's size, and the refresh rate.
const RECHECK_NS: u64 = 500_000_000;

/// The pictures that copies still read.
struct Reads {
    pictures: VecDeque<(SyncPoint, StreamImage)>,
}

impl Reads {
    fn show(&mut self, swapchain: &mut Swapchain, picture: &Picture<'_>, not_before_ns: u64) -> Result<Attempt> {
        let attempt = swapchain.show(picture, not_before_ns)?;
        for image in picture.overlay.iter().chain([picture.image]) {
            self.pictures.extend(attempt.read.map(|read| (read, image.clone())));
        }
        Ok(attempt)
    }
}

// The swapchain comes first: dropping it waits for the copies.
pub struct Screen {
    swapchain: Option<Swapchain>,
    reads: Reads,
    listener: Listener,
    /// The presenter's options, with the display as the host last described it.
    options: PresenterOptions,
    /// The format and size of the last picture.
    shape: (vk::Format, Size),
    recheck_ns: u64,
    out_of_date: bool,
    minimized: bool,
    /// FIFO was found not to wait, as on software drivers, so it cannot space frames.
    pub fifo_runs_free: bool,
    /// The kind of refresh that the scheduler was given.
    refresh: Refresh,
    /// The rate that the scheduler was given, once it has been found.
    refresh_hz: Option<f64>,
    surface: Surface,
    shared: Arc<Shared>,
}

impl Screen {
    pub fn new(shared: Arc<Shared>, surface: Surface) -> Self {
        Self {
            swapchain: None,
            reads: Reads { pictures: VecDeque::new() },
            listener: Listener::new(shared.clone()),
            options: shared.options.clone(),
            shape: Default::default(),
            recheck_ns: 0,
            out_of_date: false,
            minimized: false,
            fifo_runs_free: false,
            refresh: shared.options.refresh,
            refresh_hz: shared.options.refresh_hz,
            surface,
            shared,
        }
    }

    pub fn is_minimized(&self) -> bool {
        self.minimized
    }

    /// Takes the host's news of the window, and the driver's of past presents.
    pub fn poll(&mut self) -> Result<()> {
        let mut inbox = self.shared.inbox();
        let (resized, new_display) = (std::mem::take(&mut inbox.resized), inbox.new_display.take());
        drop(inbox);
        if resized || new_display.is_some() {
            self.recheck_ns = 0;
        }
        if let Some((refresh, refresh_hz)) = new_display {
            (self.options.refresh, self.options.refresh_hz) = (refresh, refresh_hz);
            (self.refresh, self.refresh_hz) = (refresh, refresh_hz);
            self.shared.scheduler.set_display(self.options.display()).map_err(super::refused)?;
        }
        self.swapchain.iter_mut().for_each(|swapchain| self.listener.poll(swapchain));
        Ok(())
    }

    /// Sleeps until `wake_ns` or until woken, and hears from the display meanwhile.
    pub fn sleep_until(&mut self, wake_ns: u64) {
        while now_ns() < wake_ns
            && self.swapchain.as_ref().and_then(|swapchain| self.listener.wait(swapchain, wake_ns)).is_some()
        {
            if self.shared.sleep(Duration::ZERO) {
                return;
            }
        }
        self.shared.sleep(Duration::from_nanos(wake_ns.saturating_sub(now_ns())));
    }

    /// Lets go of the pictures that have been copied, and returns whether any are left.
    pub fn release(&mut self) -> bool {
        let queue = self.shared.queue();
        let is_read =
            |point: &SyncPoint| matches!(queue.wait(point, Duration::ZERO), Ok(true) | Err(Error::DeviceLost));
        while self.reads.pictures.pop_front_if(|(read, _)| is_read(read)).is_some() {}
        !self.reads.pictures.is_empty()
    }

    /// Presents `image` once `ready`, and returns when it has been read; `None` if it was dropped unread.
    pub fn show(
        &mut self,
        present: &Present,
        image: &StreamImage,
        ready: Option<&SyncPoint>,
    ) -> Result<Option<SyncPoint>> {
        let overlay = self.shared.inbox().overlay.clone();
        let picture =
            Picture { image, rect: image.as_ref().rect.within("color", image.as_ref().size)?, ready, overlay };
        let mut read = None;
        // A second try follows a swapchain that was out of date. A window that is being dragged can outdate that too.
        for _ in 0..2 {
            self.suit(&picture)?;
            let not_before_ns = self.not_before_ns(present);
            let Some(swapchain) = &mut self.swapchain else { break };
            let attempt = self.reads.show(swapchain, &picture, not_before_ns)?;
            read = attempt.read.or(read);
            match attempt.result {
                vk::Result::SUCCESS | vk::Result::SUBOPTIMAL_KHR => {
                    if attempt.result == vk::Result::SUBOPTIMAL_KHR {
                        self.recheck_ns = 0;
                    }
                    let expected_ns = if self.fifo_runs_free { 0 } else { present.visible_ns };
                    self.listener.sent(swapchain.presents, present, expected_ns, attempt.freed_by);
                    return Ok(read);
                }
                vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT => {
                    self.out_of_date = true;
                }
                vk::Result::TIMEOUT | vk::Result::NOT_READY => break,
                result => return Err(error("presenting")(result)),
            }
        }
        self.shared.scheduler.shown(present.id, 0);
        Ok(read)
    }

    /// Half a refresh early on a fixed display, so that an error in the time does not cost a whole one.
    fn not_before_ns(&self, present: &Present) -> u64 {
        match self.refresh {
            Refresh::Fixed => {
                present.visible_ns.saturating_sub((0.5e9 / self.shared.scheduler.stats().refresh_hz) as u64)
            }
            Refresh::Variable => present.visible_ns,
        }
    }

    /// Makes sure of a swapchain for `picture`, unless the window is minimised.
    fn suit(&mut self, picture: &Picture<'_>) -> Result<()> {
        let shape = (picture.image.as_ref().format, picture.rect.size);
        if self.swapchain.is_some() && !self.out_of_date && shape == self.shape && now_ns() < self.recheck_ns {
            return Ok(());
        }
        let info = self.surface.design(self.shared.queue(), &self.options, shape.0, shape.1)?;
        let size = Size::new(info.image_extent.width, info.image_extent.height);
        let key = |info: &vk::SwapchainCreateInfoKHR<'_>| (info.image_format, info.image_extent, info.present_mode);
        (self.shape, self.recheck_ns, self.minimized) = (shape, now_ns() + RECHECK_NS, size.area() == 0);
        if self.minimized {
            self.swapchain = None;
        } else if self.out_of_date || self.swapchain.as_ref().is_none_or(|old| key(&old.info) != key(&info)) {
            self.listener.forget();
            self.swapchain = Swapchain::new(&self.shared, &self.surface, info, self.swapchain.as_ref())?;
            self.out_of_date = false;
            self.shared.inbox().status.swapchains += u64::from(self.swapchain.is_some());
        }
        self.shared.inbox().status.surface_size = Some(size);
        self.find_refresh_rate(picture)
    }

    fn find_refresh_rate(&mut self, picture: &Picture<'_>) -> Result<()> {
        let (Some(swapchain), None) = (&mut self.swapchain, self.options.refresh_hz) else { return Ok(()) };
        let found = match self.options.feedback {
            feedback if feedback.is_timing() => swapchain.display(),
            _ if self.refresh_hz.is_some() => return Ok(()),
            feedback => match calibrate(swapchain, feedback, |swapchain| self.reads.show(swapchain, picture, 0))? {
                Found::RateHz(rate_hz) => {
                    self.shared.inbox().status.measured_refresh_hz = Some(rate_hz);
                    Some(Display::fixed(rate_hz))
                }
                Found::Nothing => None,
                Found::NoWaiting => {
                    self.fifo_runs_free = true;
                    None
                }
            },
        };
        let display = match found.filter(|found| found.validate().is_ok()) {
            Some(found) if self.options.refresh == Refresh::Variable => Display::variable(found.rate_hz),
            Some(found) => found,
            // A driver may know nothing until a new swapchain has presented.
            None if self.refresh_hz.is_some() => return Ok(()),
            None => self.options.display(),
        };
        // Drivers refine the rate as they go, and the scheduler does that too: only another mode is news.
        let is_other_rate = (display.rate_hz / self.shared.scheduler.stats().refresh_hz - 1.0).abs() > 0.02;
        if self.refresh_hz.is_none() || is_other_rate || display.refresh != self.refresh {
            (self.refresh, self.refresh_hz) = (display.refresh, Some(display.rate_hz));
            self.shared.scheduler.set_display(display).map_err(super::refused)?;
        }
        Ok(())
    }
}
