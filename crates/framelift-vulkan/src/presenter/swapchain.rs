//! One swapchain with its semaphores: acquire, copy, present.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;
use framelift_core::stream::Queue as _;
use framelift_core::{Result, Size};
use framelift_pacing::Display;

use super::copy::Picture;
use super::present_timing::PresentTiming;
use super::shared::Shared;
use super::surface::Surface;
use super::{Feedback, bindings, copy, now_ns};
use crate::objects::Owned;
use crate::stream::{Batch, SyncPoint};
use crate::{Image, error};

/// A hidden window may hold its images for ever; after this long the picture is dropped.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(250);

/// How a present went.
pub struct Attempt {
    /// When the picture's copy is done, if an image came.
    pub read: Option<SyncPoint>,
    /// `SUCCESS`, `SUBOPTIMAL_KHR`, `TIMEOUT` or an error.
    pub result: vk::Result,
    /// If the swapchain was full: the present whose appearance freed an image, and when.
    pub freed_by: Option<(u64, u64)>,
}

pub struct Swapchain {
    raw: vk::SwapchainKHR,
    pub info: vk::SwapchainCreateInfoKHR<'static>,
    images: Vec<Target>,
    /// Used in turn, each with the end of the copy that last waited on it.
    acquire_semaphores: VecDeque<(Owned<vk::Semaphore>, Option<SyncPoint>)>,
    /// The id of the last present.
    pub presents: u64,
    present_timing: Option<PresentTiming>,
    surface: Surface,
    shared: Arc<Shared>,
}

struct Target {
    image: Image,
    /// Its own, because only acquiring the image again proves that its present has waited.
    copied: Owned<vk::Semaphore>,
    last_present: u64,
}

impl Swapchain {
    /// Gives `None` if the window changed again meanwhile. Either way, `old` can only be dropped afterwards.
    pub fn new(
        shared: &Arc<Shared>,
        surface: &Surface,
        info: vk::SwapchainCreateInfoKHR<'static>,
        old: Option<&Self>,
    ) -> Result<Option<Self>> {
        let (device, failed) = (shared.queue().device(), error("creating a swapchain"));
        let replacing = info.old_swapchain(old.map_or(vk::SwapchainKHR::null(), |old| old.raw));
        // SAFETY: `Surface::design` made `info` from what the surface allows, and `old` is its only swapchain.
        let raw = match unsafe { surface.swapchains.create_swapchain(&replacing, device.callbacks()) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
            created => created.map_err(&failed)?,
        };
        let (images, acquire_semaphores) = Default::default();
        let mut new = Self {
            raw,
            info,
            images,
            acquire_semaphores,
            presents: 0,
            present_timing: None,
            surface: surface.clone(),
            shared: shared.clone(),
        };
        // SAFETY: `Surface::design` set the flags for it, and only this thread uses the swapchain.
        let timing = surface.present_timing.clone().map(|commands| unsafe { PresentTiming::new(commands, raw) });
        new.present_timing = timing.transpose().map_err(&failed)?;
        let size = Size::new(info.image_extent.width, info.image_extent.height);
        // SAFETY: the swapchain is new.
        for image in unsafe { surface.swapchains.get_swapchain_images(raw) }.map_err(failed)? {
            let image = Image::new(image, vk::ImageView::null(), info.image_format, size, info.image_usage);
            new.images.push(Target { image, copied: Owned::binary(device)?, last_present: 0 });
        }
        for _ in 0..=new.images.len() {
            new.acquire_semaphores.push_back((Owned::binary(device)?, None));
        }
        Ok(Some(new))
    }

    /// Whether present `id` appeared within `timeout_ns`.
    pub fn wait_for_present(&self, id: u64, timeout_ns: u64) -> VkResult<bool> {
        // SAFETY: the host enabled present wait, and only this thread uses the swapchain.
        match unsafe { self.surface.waits.wait_for_present(self.raw, id, timeout_ns) } {
            Ok(()) | Err(vk::Result::SUBOPTIMAL_KHR) => Ok(true),
            Err(vk::Result::TIMEOUT) => Ok(false),
            Err(result) => Err(result),
        }
    }

    pub fn image_count(&self) -> usize {
        self.images.len()
    }

    /// What either kind of timing says of the display.
    pub fn display(&self) -> Option<Display> {
        if let Some(timing) = &self.present_timing {
            return timing.display();
        }
        // SAFETY: the host enabled display timing, and only this thread uses the swapchain.
        let cycle = unsafe { self.surface.display_timing.get_refresh_cycle_duration(self.raw) };
        cycle.ok().map(|cycle| Display::fixed(1e9 / cycle.refresh_duration as f64))
    }

    /// The low bits of the id, and the time, of presents that either kind of timing has newly reported.
    pub fn take_past_timings(&mut self) -> Vec<(u32, u64)> {
        if let Some(timing) = &mut self.present_timing {
            return timing.take_past();
        }
        // SAFETY: as above. What makes this fail makes the next present fail too, which deals with it.
        let past = unsafe { self.surface.display_timing.get_past_presentation_timing(self.raw) }.unwrap_or_default();
        past.iter().map(|timing| (timing.present_id, timing.actual_present_time)).collect()
    }

    /// Copies a picture into the next image, and presents it: where the driver can, not before `not_before_ns`. The
    /// caller keeps the picture's images alive until [`Attempt::read`].
    pub fn show(&mut self, picture: &Picture<'_>, not_before_ns: u64) -> Result<Attempt> {
        let (raw, surface, shared) = (&self.raw, &self.surface, &self.shared);
        let (queue, (acquired, last_wait)) = (shared.queue(), &mut self.acquire_semaphores[0]);
        let failed = |result| Ok(Attempt { read: None, result, freed_by: None });
        if !last_wait.map_or(Ok(true), |point| queue.wait(&point, ACQUIRE_TIMEOUT))? {
            return failed(vk::Result::TIMEOUT);
        }
        // SAFETY: the semaphore's last wait is done, and only this thread acquires.
        let acquire = |timeout_ns| unsafe {
            surface.swapchains.acquire_next_image(*raw, timeout_ns, **acquired, vk::Fence::null())
        };
        let (image, was_full) = match acquire(0) {
            Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => (acquire(ACQUIRE_TIMEOUT.as_nanos() as u64), true),
            image => (image, false),
        };
        let (index, suboptimal) = match image {
            Ok(image) => image,
            Err(result) => return failed(result),
        };
        let Target { image: target, copied, last_present } = &mut self.images[index as usize];
        let copied = **copied;
        let freed_by = was_full.then(|| (*last_present + 1, now_ns()));

        let waits = picture.ready.map_or(&[][..], std::slice::from_ref);
        let batch = Batch { waits, binary_wait: Some(**acquired), binary_signal: Some(copied) };
        // SAFETY: the image is acquired, `Surface::design` chose its format for the source's, and the caller keeps that.
        let (read, ()) = unsafe {
            queue.run(batch, |commands, _| {
                copy::record(queue, commands, picture, target);
                Ok(())
            })
        }?;
        self.presents += 1;
        (*last_wait, *last_present) = (Some(read), self.presents);
        self.acquire_semaphores.rotate_left(1);
        let result = match self.present(index, copied, not_before_ns) {
            Ok(also_suboptimal) if suboptimal || also_suboptimal => vk::Result::SUBOPTIMAL_KHR,
            Ok(_) => vk::Result::SUCCESS,
            Err(result) => result,
        };
        Ok(Attempt { read: Some(read), result, freed_by })
    }

    fn present(&mut self, index: u32, copied: vk::Semaphore, not_before_ns: u64) -> VkResult<bool> {
        let request = self.present_timing.as_mut().and_then(|timing| timing.request(not_before_ns));
        let Self { raw, surface, shared, .. } = &*self;
        let (waits, swapchains, indices, ids) = ([copied], [*raw], [index], [self.presents]);
        let times = [vk::PresentTimeGOOGLE { present_id: self.presents as u32, desired_present_time: not_before_ns }];
        let mut ids2 = bindings::PresentId2 { swapchain_count: 1, p_present_ids: ids.as_ptr(), ..Default::default() };
        let p_timing_infos = request.as_slice().as_ptr();
        let mut requests = bindings::PresentTimingsInfo { swapchain_count: 1, p_timing_infos, ..Default::default() };
        let (mut times, mut ids) =
            (vk::PresentTimesInfoGOOGLE::default().times(&times), vk::PresentIdKHR::default().present_ids(&ids));
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        let info = match shared.options.feedback {
            Feedback::DisplayTiming => info.push_next(&mut times),
            Feedback::PresentTiming if request.is_some() => info.push_next(&mut ids2).push_next(&mut requests),
            Feedback::Wait => info.push_next(&mut ids),
            Feedback::PresentTiming | Feedback::None => info,
        };
        // SAFETY: the queue is held, and the copy that signals the semaphore was submitted.
        shared.queue().with_raw(|queue| unsafe { surface.swapchains.queue_present(queue, &info) })
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        let queue = self.shared.queue();
        // A lost device has nothing left to wait for.
        let _ = queue.flush();
        // SAFETY: the GPU is done with it.
        unsafe { self.surface.swapchains.destroy_swapchain(self.raw, queue.device().callbacks()) }
    }
}
