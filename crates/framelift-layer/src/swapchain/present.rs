//! A present that names at least one of the layer's swapchains.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use framelift_core::stream::Queue as _;
use framelift_layer_base::{find, lock, slice};

use super::Swapchain;
use crate::device::Device;

/// One swapchain's part of a present.
struct Part {
    handle: vk::SwapchainKHR,
    own: Option<Arc<Swapchain>>,
    index: u32,
    id: u64,
    fence: vk::Fence,
}

unsafe fn parts(device: &Device, info: &vk::PresentInfoKHR<'_>) -> Vec<Part> {
    // SAFETY: the caller gives a valid present, whose arrays have an entry for each swapchain.
    unsafe {
        let count = info.swapchain_count;
        let ids = find::<vk::PresentIdKHR<'_>>(info.p_next).map_or(&[][..], |ids| slice((*ids).p_present_ids, count));
        let fences = find::<vk::SwapchainPresentFenceInfoEXT<'_>>(info.p_next)
            .map_or(&[][..], |fences| slice((*fences).p_fences, count));
        let named = slice(info.p_swapchains, count).iter().zip(slice(info.p_image_indices, count)).enumerate();
        let part = |(place, (&handle, &index))| Part {
            handle,
            own: device.swapchain(handle),
            index,
            id: ids.get::<usize>(place).copied().unwrap_or_default(),
            fence: fences.get(place).copied().unwrap_or_default(),
        };
        named.map(part).collect()
    }
}

/// Presents a real swapchain's part by itself, once its image is known to be ready.
unsafe fn present_real(device: &Device, queue: vk::Queue, part: &Part) -> vk::Result {
    let (handles, indices, ids, fences) = ([part.handle], [part.index], [part.id], [part.fence]);
    let mut info = vk::PresentInfoKHR::default().swapchains(&handles).image_indices(&indices);
    let (mut id, mut fence) =
        (vk::PresentIdKHR::default().present_ids(&ids), vk::SwapchainPresentFenceInfoEXT::default().fences(&fences));
    if part.id != 0 {
        info = info.push_next(&mut id);
    }
    if part.fence != vk::Fence::null() {
        info = info.push_next(&mut fence);
    }
    let _held = device.guard.hold(queue);
    // SAFETY: this is part of the program's valid present.
    unsafe { (device.real_swapchains.fp().queue_present_khr)(queue, &info) }
}

/// # Safety
/// The arguments are valid for `vkQueuePresentKHR`.
pub unsafe fn present(device: &Device, queue: vk::Queue, info: &vk::PresentInfoKHR<'_>) -> vk::Result {
    // SAFETY: the caller's promise.
    unsafe {
        let parts = parts(device, info);
        let own = || parts.iter().filter_map(|part| part.own.as_deref());
        let waits: Vec<_> =
            slice(info.p_wait_semaphores, info.wait_semaphore_count).iter().map(|&wait| (wait, 0)).collect();
        let signals: Vec<_> =
            own().map(|swapchain| (*swapchain.rendered, lock(&swapchain.progress).frames + 1)).collect();
        // The program's binary semaphores are used up here, on its own queue, and become points on the layer's timelines.
        if let Err(result) = device.guard.relay(queue, &waits, &signals, vk::Fence::null()) {
            return result;
        }
        let mut worst = vk::Result::SUCCESS;
        for (place, part) in parts.iter().enumerate() {
            let result = match &part.own {
                Some(swapchain) if part.fence == vk::Fence::null() => {
                    swapchain.hand_over(device, part.index as usize, part.id)
                }
                Some(swapchain) => {
                    let result = swapchain.hand_over(device, part.index as usize, part.id);
                    device.guard.relay(queue, &[], &[], part.fence).err().unwrap_or(result)
                }
                None => {
                    // A present cannot wait on a timeline, so in this rare mix the program's thread does.
                    let _ =
                        own().next().map(|first| first.session.queue().wait(&first.point(signals[0].1), Duration::MAX));
                    present_real(device, queue, part)
                }
            };
            if !info.p_results.is_null() {
                *info.p_results.add(place) = result;
            }
            worst = framelift_layer_base::worse(worst, result);
        }
        own().for_each(Swapchain::pace);
        worst
    }
}
