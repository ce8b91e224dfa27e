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

/// Uses up the program's binary semaphores on its own queue, and has each of the layer's swapchains' timelines reach
/// its next frame once that belongs to the layer's queue family.
unsafe fn signal_rendered(
    device: &Device,
    queue: vk::Queue,
    parts: &[Part],
    semaphores: &[vk::Semaphore],
) -> Result<(), vk::Result> {
    let mut waits: Vec<_> = semaphores.iter().map(|&wait| (wait, 0)).collect();
    let (mut releases, mut signals, mut arrivals) = (Vec::new(), Vec::new(), Vec::new());
    for (swapchain, index) in parts.iter().filter_map(|part| Some((part.own.as_deref()?, part.index as usize))) {
        let mut progress = lock(&swapchain.progress);
        let next = (*swapchain.rendered, progress.frames + 1);
        // A timeline's signals must come in order, which two queues do not promise.
        if std::mem::replace(&mut progress.queue, queue) != queue && progress.frames > 0 {
            waits.push((next.0, progress.frames));
        }
        match swapchain.transfer_from(device, queue).inspect_err(|error| device.give_up(error)) {
            Ok(Some(transfer)) => {
                let ([release, acquire], released) = (transfer.commands(index), (*transfer.released, next.1));
                releases.push(release);
                signals.push(released);
                arrivals.push((released, acquire, next));
            }
            _ => signals.push(next),
        }
    }
    let (guard, no_fence) = (&device.guard, vk::Fence::null());
    // SAFETY: the caller gives a valid present's queue and semaphores, and each transfer is of that queue's family.
    unsafe {
        guard.relay(queue, &waits, &releases, &signals, no_fence)?;
        arrivals.into_iter().try_for_each(|(released, acquire, rendered)| {
            guard.relay(guard.queue, &[released], &[acquire], &[rendered], no_fence)
        })
    }
}

/// # Safety
/// The arguments are valid for `vkQueuePresentKHR`.
pub unsafe fn present(device: &Device, queue: vk::Queue, info: &vk::PresentInfoKHR<'_>) -> vk::Result {
    // SAFETY: the caller's promise.
    unsafe {
        let parts = parts(device, info);
        let own = || parts.iter().filter_map(|part| part.own.as_deref());
        let first = own().next().expect("the present names one of the layer's");
        let rendered = (first, lock(&first.progress).frames + 1);
        if let Err(result) =
            signal_rendered(device, queue, &parts, slice(info.p_wait_semaphores, info.wait_semaphore_count))
        {
            return result;
        }
        let mut worst = vk::Result::SUCCESS;
        for (place, part) in parts.iter().enumerate() {
            let result = match &part.own {
                Some(swapchain) => {
                    let result = device.survive(|| swapchain.hand_over(device, part.index as usize, part.id));
                    let signal = || device.guard.relay(queue, &[], &[], &[], part.fence).err();
                    (part.fence != vk::Fence::null()).then(signal).flatten().unwrap_or(result)
                }
                None => {
                    // A present cannot wait on a timeline, so in this rare mix the program's thread does.
                    let (first, frame) = rendered;
                    let _ = first.session.queue().wait(&first.point(frame), Duration::MAX);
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
