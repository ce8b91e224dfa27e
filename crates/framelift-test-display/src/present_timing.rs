//! `VK_EXT_present_timing`, on a clock that is far from the program's. Every `unsafe` block here relies on the program's
//! arguments being valid.

use std::ffi::CStr;

use ash::vk;
use framelift_layer_base::{enumerate, erase, find, hooks, lock, slice};
use framelift_pacing::Refresh;
use framelift_vulkan::presenter::{bindings as ext, now_ns};

use crate::device::{DEVICES, chain};
use crate::instance::INSTANCES;
use crate::surface::capabilities;

/// Each clock is ahead of the program's by its id times this.
const AHEAD_NS: u64 = 1_000_000_000_000;
const STAGE: u32 = ext::PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT;

pub fn instance_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        b"vkGetPhysicalDeviceSurfaceCapabilities2KHR": PFN_vkGetPhysicalDeviceSurfaceCapabilities2KHR = surface,
        b"vkGetPhysicalDeviceCalibrateableTimeDomainsKHR": PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR = kinds,
    }
}

pub fn device_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    erase(match name.to_bytes() {
        b"vkSetSwapchainPresentTimingQueueSizeEXT" => set_room as ext::SetSwapchainPresentTimingQueueSize as usize,
        b"vkGetSwapchainTimingPropertiesEXT" => properties as ext::GetSwapchainTimingProperties as usize,
        b"vkGetSwapchainTimeDomainPropertiesEXT" => domains as ext::GetSwapchainTimeDomainProperties as usize,
        b"vkGetPastPresentationTimingEXT" => past as ext::GetPastPresentationTiming as usize,
        b"vkGetCalibratedTimestampsKHR" => read_clocks as vk::PFN_vkGetCalibratedTimestampsKHR as usize,
        _ => return None,
    })
}

/// What a present asks of its swapchain number `place`, in `VK_GOOGLE_display_timing`'s terms and on the program's clock.
pub unsafe fn request(info: &vk::PresentInfoKHR<'_>, place: usize) -> Option<vk::PresentTimeGOOGLE> {
    // SAFETY: see above.
    unsafe {
        let id = *(*find::<ext::PresentId2>(info.p_next)?).p_present_ids.add(place);
        let asked = *(*find::<ext::PresentTimingsInfo>(info.p_next)?).p_timing_infos.add(place);
        let desired_present_time = asked.target_time.saturating_sub(asked.time_domain_id * AHEAD_NS);
        (asked.present_stage_queries == STAGE)
            .then_some(vk::PresentTimeGOOGLE { present_id: id as u32, desired_present_time })
    }
}

unsafe extern "system" fn surface(
    physical_device: vk::PhysicalDevice,
    info: *const vk::PhysicalDeviceSurfaceInfo2KHR<'_>,
    out: *mut vk::SurfaceCapabilities2KHR<'_>,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let has = INSTANCES.of(physical_device).monitor.settings().surface_has_present_timing.into();
        if let Some(id) = find::<ext::SurfaceCapabilitiesPresentId2>((*out).p_next) {
            (*id).present_id2_supported = has;
        }
        if let Some(timing) = find::<ext::PresentTimingSurfaceCapabilities>((*out).p_next) {
            ((*timing).present_timing_supported, (*timing).present_at_absolute_time_supported) = (has, has);
            (*timing).present_stage_queries = STAGE | ext::PRESENT_STAGE_REQUEST_DEQUEUED;
        }
        capabilities(physical_device, (*info).surface, &raw mut (*out).surface_capabilities)
    }
}

unsafe extern "system" fn kinds(_: vk::PhysicalDevice, count: *mut u32, out: *mut vk::TimeDomainKHR) -> vk::Result {
    // SAFETY: see above.
    unsafe { enumerate(&[vk::TimeDomainKHR::DEVICE, ext::TIME_DOMAIN_PRESENT_STAGE_LOCAL], count, out) }
}

unsafe extern "system" fn set_room(_: vk::Device, handle: vk::SwapchainKHR, size: u32) -> vk::Result {
    // SAFETY: see above.
    *lock(&unsafe { chain(handle) }.room_for_timings) = size;
    vk::Result::SUCCESS
}

unsafe extern "system" fn properties(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    out: *mut ext::SwapchainTimingProperties,
    _: *mut u64,
) -> vk::Result {
    // SAFETY: see above.
    let (known, swapchain, out) = unsafe { (DEVICES.of(device), chain(handle), &mut *out) };
    // As on Wayland, where the display is known only from a present's feedback.
    if !swapchain.has_shown() {
        return vk::Result::NOT_READY;
    }
    let panel = lock(&known.monitor.panel);
    out.refresh_duration = panel.refresh_ns();
    out.refresh_interval = if panel.display().refresh == Refresh::Fixed { out.refresh_duration } else { u64::MAX };
    vk::Result::SUCCESS
}

unsafe extern "system" fn domains(
    device: vk::Device,
    _: vk::SwapchainKHR,
    out: *mut ext::SwapchainTimeDomainProperties,
    _: *mut u64,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let (id, count) = (DEVICES.of(device).monitor.settings().clock_id, &raw mut (*out).time_domain_count);
        let _ = enumerate(&[0, id], count, (*out).p_time_domain_ids);
        enumerate(&[vk::TimeDomainKHR::DEVICE, ext::TIME_DOMAIN_PRESENT_STAGE_LOCAL], count, (*out).p_time_domains)
    }
}

unsafe extern "system" fn past(
    device: vk::Device,
    info: *const ext::PastPresentationTimingInfo,
    out: *mut ext::PastPresentationTimingProperties,
) -> vk::Result {
    // SAFETY: see above; the presenter never asks only for the count.
    unsafe {
        let (swapchain, id) = (chain((*info).swapchain), DEVICES.of(device).monitor.settings().clock_id);
        let timings = swapchain.past_timings();
        let count = timings.len().min((*out).presentation_timing_count as usize);
        for (result, timing) in
            std::slice::from_raw_parts_mut((*out).p_presentation_timings, count).iter_mut().zip(&timings)
        {
            (result.present_id, result.report_complete) = (timing.present_id.into(), vk::TRUE);
            (result.time_domain, result.time_domain_id) = (ext::TIME_DOMAIN_PRESENT_STAGE_LOCAL, id);
            let stage = ext::PresentStageTime { stage: STAGE, time: timing.actual_present_time + id * AHEAD_NS };
            let _ = enumerate(&[stage], &mut result.present_stage_count, result.p_present_stages);
        }
        swapchain.forget_timings(count);
        *lock(&swapchain.room_for_timings) += count as u32;
        (*out).presentation_timing_count = count as u32;
        if count < timings.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    }
}

unsafe extern "system" fn read_clocks(
    _: vk::Device,
    count: u32,
    infos: *const vk::CalibratedTimestampInfoKHR<'_>,
    times_ns: *mut u64,
    deviation_ns: *mut u64,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        for (place, info) in slice(infos, count).iter().enumerate() {
            let local = find::<ext::SwapchainCalibratedTimestampInfo>(info.p_next);
            let local = local.filter(|&local| (*local).present_stage == STAGE);
            *times_ns.add(place) = local.map_or(0, |local| now_ns() + (*local).time_domain_id * AHEAD_NS);
        }
        *deviation_ns = 1;
    }
    vk::Result::SUCCESS
}
