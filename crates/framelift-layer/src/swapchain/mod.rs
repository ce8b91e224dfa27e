//! The layer's stand-in for a program's swapchain.
//!
//! The program's handle is that of a real swapchain, created as it asked and then retired. So the driver has checked
//! the request, and a command that the layer does not know still gets a handle that the driver does.

mod frame_log;
mod images;
mod minder;
mod overlay;
mod ownership;
mod present;
mod support;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use framelift_core::generate::RealFrame;
use framelift_core::stream::{Frame, Queue as _, Ready, Session};
use framelift_core::{Error, Result, Size, Transfer};
use framelift_layer_base::lock;
use framelift_vulkan::error;
use framelift_vulkan::objects::Owned;
use framelift_vulkan::presenter::{Presentation, Presenter, PresenterOptions, now_ns};
use framelift_vulkan::stream::{Queue, SyncPoint};

pub use present::present;

use crate::device::Device;
use images::Images;
use minder::Minder;

/// A frame that took longer than this, as on a loading screen, is taken to depict a moment this long ago.
const LONGEST_FRAME_NS: u64 = 4_000_000_000;
/// Present ids that can still be waited for one by one; older ones count as the oldest of these.
const KEPT_IDS: usize = 16;
/// Work that is not done after this long waits for a signal that will never come.
const TEARDOWN_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Progress {
    /// Frames presented, which is also the last value signalled on the timeline.
    frames: u64,
    /// The queue that signalled it.
    queue: vk::Queue,
    /// When the last present returned, which is when the program started its next frame.
    started_ns: u64,
    /// The program's last present ids, each with its frame.
    ids: VecDeque<(u64, u64)>,
    /// `None` once the swapchain is retired.
    running: Option<(Arc<Presenter>, Minder)>,
}

pub struct Swapchain {
    pub handle: vk::SwapchainKHR,
    size: Size,
    transfer: Transfer,
    progress: Mutex<Progress>,
    presented: Condvar,
    /// One for each other queue family that the program has presented from.
    transfers: Mutex<Vec<Arc<ownership::Transfer>>>,
    images: Arc<Images>,
    /// Reaches a frame's number when the program has rendered it.
    rendered: Owned<vk::Semaphore>,
    session: Session<Queue>,
}

impl Swapchain {
    /// Takes the place of the new real swapchain `handle`. After an error, that is as it was.
    ///
    /// # Safety
    /// `handle` was just created on `device` from `info`.
    pub unsafe fn take_over(
        device: &Device,
        info: &vk::SwapchainCreateInfoKHR<'_>,
        handle: vk::SwapchainKHR,
    ) -> Result<Self> {
        let granted = device.granted.as_ref().expect("only a device that the layer works on is hooked");
        let (session, settings) = (device.session(granted)?, device.instance.settings.reload());
        // SAFETY: the caller's promise; the device has timeline semaphores and the feedback that `granted` names. The
        // presenter creates no swapchain before its first frame, by when the surface is free.
        unsafe {
            let transfer = support::check(device, &session, info)?;
            // As many as the driver gave: some programs have room for no more.
            let count =
                device.real_swapchains.get_swapchain_images(handle).map_err(error("listing swapchain images"))?.len();
            let images = Arc::new(Images::new(session.queue().device(), info, count, granted.queue.family)?);
            let rendered = Owned::timeline(session.queue().device())?;
            let options = PresenterOptions {
                pacing: settings.pacing,
                feedback: granted.feedback,
                shares_queue: !granted.queue.spare,
                refresh: settings.refresh,
                refresh_hz: settings.refresh_hz.or(*lock(&device.measured_refresh_hz)),
                color_space: info.image_color_space,
                composite_alpha: info.composite_alpha,
                model: settings.model,
                ..PresenterOptions::default()
            };
            let presenter = Arc::new(Presenter::new(&device.instance.entry, &session, info.surface, &options)?);
            let canvas =
                overlay::Canvas { session: session.clone(), format: info.image_format, transfer, size: images.size() };
            let frame_log = frame_log::FrameLog::open(
                device,
                info,
                &PresenterOptions { feedback: presenter.status().feedback, ..options },
                &session.offer(),
            );
            let minder =
                Minder::start(presenter.clone(), device.instance.settings.clone(), settings, canvas, frame_log)?;
            support::free_surface(device, info, handle);
            let progress =
                Progress { running: Some((presenter, minder)), started_ns: now_ns(), ..Progress::default() }.into();
            Ok(Self {
                handle,
                size: images.size(),
                transfer,
                progress,
                presented: Condvar::new(),
                transfers: Mutex::default(),
                images,
                rendered,
                session,
            })
        }
    }

    /// Stops presenting, which frees the surface for another swapchain.
    pub fn retire(&self, device: &Device) {
        let running = lock(&self.progress).running.take();
        self.presented.notify_all();
        if let Some(rate_hz) = running.and_then(|(presenter, _)| presenter.status().measured_refresh_hz) {
            *lock(&device.measured_refresh_hz) = Some(rate_hz);
        }
    }

    pub fn images(&self) -> Vec<vk::Image> {
        self.images.all().iter().map(|image| image.image).collect()
    }

    pub fn release(&self, index: u32) {
        self.images.release(index as usize);
    }

    fn presenter(&self) -> Option<Arc<Presenter>> {
        lock(&self.progress).running.as_ref().map(|(presenter, _)| presenter.clone())
    }

    fn point(&self, frame: u64) -> SyncPoint {
        // SAFETY: the semaphore outlives the presenter, and a frame's point is given out once its signal is submitted.
        unsafe { SyncPoint::new(self.session.queue().device(), *self.rendered, frame) }
    }

    /// # Safety
    /// The semaphore and the fence are as `vkAcquireNextImageKHR` asks.
    pub unsafe fn acquire(
        &self,
        device: &Device,
        timeout_ns: u64,
        semaphore: vk::Semaphore,
        fence: vk::Fence,
    ) -> Result<u32, vk::Result> {
        let fits = |presenter: Arc<Presenter>| presenter.status().surface_size.is_none_or(|window| window == self.size);
        if device.has_given_up() || !self.presenter().is_some_and(fits) {
            return Err(vk::Result::ERROR_OUT_OF_DATE_KHR);
        }
        let too_soon = if timeout_ns == 0 { vk::Result::NOT_READY } else { vk::Result::TIMEOUT };
        let (index, last_frame) = self.images.acquire(Duration::from_nanos(timeout_ns)).ok_or(too_soon)?;
        device.note_acquire(semaphore);
        // A frame that the presenter never read may still be rendering.
        let waits = [(*self.rendered, last_frame)];
        // SAFETY: the caller's promise.
        let signalled = unsafe {
            device.guard.relay(device.guard.queue, &waits[..usize::from(last_frame > 0)], &[], &[(semaphore, 0)], fence)
        };
        signalled.map(|()| index as u32).inspect_err(|_| self.images.release(index))
    }

    /// How the images get from `queue`, one of the program's, to the layer's; `None` if they need no transfer.
    fn transfer_from(&self, device: &Device, queue: vk::Queue) -> Result<Option<Arc<ownership::Transfer>>> {
        let Some(families) = device.other_family(queue).filter(|_| !self.images.shared) else { return Ok(None) };
        let mut transfers = lock(&self.transfers);
        if !transfers.iter().any(|transfer| transfer.from_family == families[0]) {
            // SAFETY: both are families of the device's queues, and the transfers are dropped before the images.
            let new = unsafe { ownership::Transfer::new(self.session.queue().device(), &self.images.all(), families) };
            transfers.push(new?.into());
        }
        Ok(transfers.iter().find(|transfer| transfer.from_family == families[0]).cloned())
    }

    /// Hands image `index` to the presenter as the next frame, whose signal has been submitted.
    fn hand_over(&self, device: &Device, index: usize, present_id: u64) -> vk::Result {
        let mut progress = lock(&self.progress);
        progress.frames += 1;
        let (frame, now_ns) = (progress.frames, now_ns());
        let time_ns = progress.started_ns.max(now_ns.saturating_sub(LONGEST_FRAME_NS)).max(1);
        progress.started_ns = now_ns.max(time_ns + 1);
        if present_id != 0 {
            let excess = (progress.ids.len() + 1).saturating_sub(KEPT_IDS);
            progress.ids.drain(..excess);
            progress.ids.push_back((present_id, frame));
            self.presented.notify_all();
        }
        drop(progress);

        let color = self.images.lend(self.session.queue().device(), index, frame);
        let Some(presenter) = self.presenter().filter(|_| !device.has_given_up()) else {
            return vk::Result::ERROR_OUT_OF_DATE_KHR;
        };
        let real = Frame::new(RealFrame::new(frame, time_ns, color), Ready::At(self.point(frame)));
        let mut presentation = Presentation::new(Frame { transfer: self.transfer, ..real });
        presentation.settings.hud = device.instance.settings.get().hud;
        match presenter.present(presentation) {
            Ok(()) => vk::Result::SUCCESS,
            Err(Error::DeviceLost) => vk::Result::ERROR_DEVICE_LOST,
            Err(error) => {
                device.give_up(error);
                vk::Result::ERROR_OUT_OF_DATE_KHR
            }
        }
    }

    /// Holds the program until its next frame should start.
    fn pace(&self) {
        if let Some(presenter) = self.presenter() {
            let start_ns = presenter.wait_for_frame_start();
            let mut progress = lock(&self.progress);
            progress.started_ns = progress.started_ns.max(start_ns);
        }
    }

    /// A present counts as done once its frame is rendered. Were it to count when shown, a program that waits for it
    /// would hold back the very frame that generation needs next.
    pub fn wait_for_present(&self, id: u64, timeout_ns: u64) -> vk::Result {
        let (start_ns, timeout) = (now_ns(), Duration::from_nanos(timeout_ns));
        let frame_of = |progress: &Progress| progress.ids.iter().find(|kept| kept.0 >= id).map(|kept| kept.1);
        let is_to_come = |progress: &mut Progress| progress.running.is_some() && frame_of(progress).is_none();
        let woken = self.presented.wait_timeout_while(lock(&self.progress), timeout, is_to_come);
        let (progress, waited) = woken.unwrap_or_else(PoisonError::into_inner);
        let Some(frame) = frame_of(&progress) else {
            return if waited.timed_out() { vk::Result::TIMEOUT } else { vk::Result::ERROR_OUT_OF_DATE_KHR };
        };
        drop(progress);
        match self
            .session
            .queue()
            .wait(&self.point(frame), timeout.saturating_sub(Duration::from_nanos(now_ns() - start_ns)))
        {
            Ok(true) => vk::Result::SUCCESS,
            Ok(false) => vk::Result::TIMEOUT,
            Err(_) => vk::Result::ERROR_DEVICE_LOST,
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        let progress = std::mem::take(&mut *lock(&self.progress));
        drop(progress.running);
        let queue = self.session.queue();
        // The program's presents signal the timeline, and its acquires wait on it. A lost device does neither.
        let _ = queue.wait(&self.point(progress.frames), TEARDOWN_TIMEOUT);
        let _ = queue.flush();
        self.session.collect();
    }
}
