//! `VK_EXT_present_timing` on one swapchain. Its times are on a clock of the swapchain's own, which may drift or be
//! replaced, so that clock is set against the presenter's again and again.

use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::{khr, vk};
use framelift_pacing::Display;

use super::{bindings as ext, now_ns};
use crate::stream::Queue;

/// Results that the driver keeps; more than any swapchain holds presents.
const MAX_RESULTS: u32 = 64;
/// Results taken at one call.
const BATCH: usize = 8;
const MAX_DOMAINS: usize = 16;
/// Two crystals drift apart by some tens of microseconds in this time.
const RECALIBRATE_NS: u64 = 500_000_000;
/// The quickest of this many readings counts, since the thread may be held up in one.
const READINGS: usize = 3;

/// The extension's commands, for a surface that can both time presents and hold them until a time.
#[derive(Clone)]
pub struct Commands {
    set_queue_size: ext::SetSwapchainPresentTimingQueueSize,
    timing_properties: ext::GetSwapchainTimingProperties,
    time_domains: ext::GetSwapchainTimeDomainProperties,
    past_timings: ext::GetPastPresentationTiming,
    clocks: khr::calibrated_timestamps::Device,
    /// Of the stages that the surface times, the nearest to the eye.
    stage: u32,
}

impl Commands {
    /// # Safety
    /// The instance and the device have what [`Feedback::PresentTiming`](super::Feedback::PresentTiming) needs, and
    /// `surface` is of that instance.
    pub unsafe fn new(entry: &ash::Entry, queue: &Queue, surface: vk::SurfaceKHR) -> Option<Self> {
        let (instance, device) = (&queue.instance, queue.device().raw());
        let (mut timing, mut id) =
            (ext::PresentTimingSurfaceCapabilities::default(), ext::SurfaceCapabilitiesPresentId2::default());
        let mut all = vk::SurfaceCapabilities2KHR::default().push_next(&mut timing).push_next(&mut id);
        let info = vk::PhysicalDeviceSurfaceInfo2KHR::default().surface(surface);
        // SAFETY: the caller's promise, and each command is given its own type.
        unsafe {
            let queries = khr::get_surface_capabilities2::Instance::new(entry, instance);
            queries.get_physical_device_surface_capabilities2(queue.physical_device, &info, &mut all).ok()?;
            let needed =
                [id.present_id2_supported, timing.present_timing_supported, timing.present_at_absolute_time_supported];
            let stages = [
                ext::PRESENT_STAGE_IMAGE_FIRST_PIXEL_VISIBLE,
                ext::PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT,
                ext::PRESENT_STAGE_REQUEST_DEQUEUED,
            ];
            let stage = stages.into_iter().find(|stage| timing.present_stage_queries & stage != 0);
            Some(Self {
                stage: stage.filter(|_| !needed.contains(&vk::FALSE))?,
                set_queue_size: command(queue, c"vkSetSwapchainPresentTimingQueueSizeEXT")?,
                timing_properties: command(queue, c"vkGetSwapchainTimingPropertiesEXT")?,
                time_domains: command(queue, c"vkGetSwapchainTimeDomainPropertiesEXT")?,
                past_timings: command(queue, c"vkGetPastPresentationTimingEXT")?,
                clocks: khr::calibrated_timestamps::Device::new(instance, device),
            })
        }
    }
}

/// # Safety
/// `F` is the type of the command `name`.
unsafe fn command<F>(queue: &Queue, name: &CStr) -> Option<F> {
    // SAFETY: the caller's promise.
    unsafe {
        let found = queue.instance.get_device_proc_addr(queue.device().raw().handle(), name.as_ptr())?;
        Some(std::mem::transmute_copy(&found))
    }
}

#[derive(Clone, Copy)]
struct Clock {
    domain_id: u64,
    /// Its time less the presenter's, wrapped.
    ahead_ns: u64,
    read_ns: u64,
}

pub struct PresentTiming {
    commands: Commands,
    swapchain: vk::SwapchainKHR,
    clock: Option<Clock>,
    /// Presents whose results have not been taken. With `MAX_RESULTS` of them, asking for another fails the present.
    outstanding: u32,
}

impl PresentTiming {
    /// # Safety
    /// `swapchain` was made with both of the extensions' flags, outlives the result, and is used by one thread.
    pub unsafe fn new(commands: Commands, swapchain: vk::SwapchainKHR) -> VkResult<Self> {
        // SAFETY: the caller's promise.
        unsafe { (commands.set_queue_size)(commands.clocks.device(), swapchain, MAX_RESULTS) }.result()?;
        Ok(Self { commands, swapchain, clock: None, outstanding: 0 })
    }

    /// The display, once the driver knows it.
    pub fn display(&self) -> Option<Display> {
        let (mut found, device) = (ext::SwapchainTimingProperties::default(), self.commands.clocks.device());
        // SAFETY: `new`'s promise.
        unsafe { (self.commands.timing_properties)(device, self.swapchain, &mut found, &mut 0) }.result().ok()?;
        let rate_hz = 1e9 / found.refresh_duration as f64;
        Some(if found.refresh_interval == u64::MAX { Display::variable(rate_hz) } else { Display::fixed(rate_hz) })
    }

    /// What to give the next present, which is then awaited. With no clock to be had, it goes untimed.
    pub fn request(&mut self, not_before_ns: u64) -> Option<ext::PresentTimingInfo> {
        if self.clock.is_none_or(|clock| now_ns() > clock.read_ns + RECALIBRATE_NS) {
            self.clock = self.calibrate(self.clock.map(|clock| clock.domain_id));
        }
        let (clock, stage, has_room) = (self.clock?, self.commands.stage, self.outstanding < MAX_RESULTS);
        self.outstanding += u32::from(has_room);
        Some(ext::PresentTimingInfo {
            target_time: if not_before_ns > clock.read_ns { not_before_ns.wrapping_add(clock.ahead_ns) } else { 0 },
            time_domain_id: clock.domain_id,
            present_stage_queries: if has_room { stage } else { 0 },
            target_time_domain_present_stage: stage,
            ..Default::default()
        })
    }

    /// The low bits of the id, and the time, of presents that are newly settled. The time is 0 for a dropped one.
    pub fn take_past(&mut self) -> Vec<(u32, u64)> {
        let mut stages = [ext::PresentStageTime::default(); BATCH];
        let mut results = stages.each_mut().map(|stage| ext::PastPresentationTiming {
            present_stage_count: 1,
            p_present_stages: stage,
            ..Default::default()
        });
        let info = ext::PastPresentationTimingInfo { swapchain: self.swapchain, ..Default::default() };
        let mut found = ext::PastPresentationTimingProperties {
            presentation_timing_count: BATCH as u32,
            p_presentation_timings: results.as_mut_ptr(),
            ..Default::default()
        };
        // SAFETY: `new`'s promise, and each result has room for the one stage that was asked for.
        let result = unsafe { (self.commands.past_timings)(self.commands.clocks.device(), &info, &mut found) };
        // What makes this fail makes the next present fail too, which deals with it.
        let count = if result.as_raw() < 0 { 0 } else { found.presentation_timing_count };
        self.outstanding = self.outstanding.saturating_sub(count);
        let taken = results.iter().zip(stages).take(count as usize);
        taken.filter_map(|(result, stage)| Some((result.present_id as u32, self.our_ns(result, stage.time)?))).collect()
    }

    /// A reported time on the presenter's clock. The driver may have changed clocks, as when the window moved.
    fn our_ns(&mut self, result: &ext::PastPresentationTiming, time_ns: u64) -> Option<u64> {
        if time_ns == 0 {
            return Some(0);
        }
        let is_its = |clock: &Clock| clock.domain_id == result.time_domain_id;
        if !self.clock.as_ref().is_some_and(is_its) {
            self.clock = self.calibrate(Some(result.time_domain_id));
        }
        self.clock.filter(is_its).map(|clock| time_ns.wrapping_sub(clock.ahead_ns))
    }

    /// Reads the clock `wanted_id` if the swapchain still has it, and else the kind that every swapchain has.
    fn calibrate(&self, wanted_id: Option<u64>) -> Option<Clock> {
        let Commands { time_domains, clocks, stage, .. } = &self.commands;
        let (mut domains, mut ids) = ([vk::TimeDomainKHR::DEVICE; MAX_DOMAINS], [0; MAX_DOMAINS]);
        let mut listed = ext::SwapchainTimeDomainProperties {
            time_domain_count: MAX_DOMAINS as u32,
            p_time_domains: domains.as_mut_ptr(),
            p_time_domain_ids: ids.as_mut_ptr(),
            ..Default::default()
        };
        // SAFETY: `new`'s promise, and both arrays have that room. After a failure they list nothing usable.
        let _ = unsafe { time_domains(clocks.device(), self.swapchain, &mut listed, &mut 0) };
        let counts_ticks = [vk::TimeDomainKHR::DEVICE, vk::TimeDomainKHR::QUERY_PERFORMANCE_COUNTER];
        let usable = domains.into_iter().zip(ids).filter(|(domain, _)| !counts_ticks.contains(domain));
        let (domain, domain_id) = usable
            .min_by_key(|&(domain, id)| (Some(id) != wanted_id, domain != ext::TIME_DOMAIN_PRESENT_STAGE_LOCAL))?;

        let local = ext::SwapchainCalibratedTimestampInfo {
            swapchain: self.swapchain,
            present_stage: *stage,
            time_domain_id: domain_id,
            ..Default::default()
        };
        let mut info = vk::CalibratedTimestampInfoKHR::default().time_domain(domain);
        if [ext::TIME_DOMAIN_PRESENT_STAGE_LOCAL, ext::TIME_DOMAIN_SWAPCHAIN_LOCAL].contains(&domain) {
            info.p_next = (&raw const local).cast();
        }
        let read = |_| {
            let before_ns = now_ns();
            // SAFETY: `new`'s promise, and the swapchain has just listed the domain.
            let (times_ns, _) = unsafe { clocks.get_calibrated_timestamps(&[info]) }.ok()?;
            let after_ns = now_ns();
            let read_ns = before_ns.midpoint(after_ns);
            let clock = Clock { domain_id, ahead_ns: times_ns[0].wrapping_sub(read_ns), read_ns };
            (times_ns[0] != 0).then_some((after_ns - before_ns, clock))
        };
        (0..READINGS).filter_map(read).min_by_key(|&(took_ns, _)| took_ns).map(|(_, clock)| clock)
    }
}
