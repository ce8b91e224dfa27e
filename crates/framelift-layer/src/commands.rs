//! The device commands that the layer hooks. Each passes down whatever is not about one of its own swapchains.

use std::ffi::{CStr, c_char};
use std::mem::transmute;

use ash::vk;
use framelift_layer_base::{QueueGuard, enumerate, find, hooks, slice};

use crate::device::{self, DEVICES, Device};
use crate::swapchain::{self, Swapchain};
use crate::{contain, log};

pub unsafe extern "system" fn command(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the hook's contract.
    let (text, known) = unsafe { (CStr::from_ptr(name), DEVICES.get(device)?) };
    // SAFETY: the hook's contract.
    let below = unsafe { (known.commands)(device, name) }?;
    let always = hooks! { text;
        b"vkGetDeviceProcAddr": PFN_vkGetDeviceProcAddr = command,
        b"vkDestroyDevice": PFN_vkDestroyDevice = device::destroy,
    };
    let at_work = hooks! { text;
        b"vkCreateSwapchainKHR": PFN_vkCreateSwapchainKHR = create_swapchain,
        b"vkDestroySwapchainKHR": PFN_vkDestroySwapchainKHR = destroy_swapchain,
        b"vkGetSwapchainImagesKHR": PFN_vkGetSwapchainImagesKHR = images,
        b"vkAcquireNextImageKHR": PFN_vkAcquireNextImageKHR = acquire,
        b"vkAcquireNextImage2KHR": PFN_vkAcquireNextImage2KHR = acquire2,
        b"vkQueuePresentKHR": PFN_vkQueuePresentKHR = present,
        b"vkWaitForPresentKHR": PFN_vkWaitForPresentKHR = wait_for_present,
        b"vkReleaseSwapchainImagesEXT" | b"vkReleaseSwapchainImagesKHR": PFN_vkReleaseSwapchainImagesEXT = release,
        b"vkDestroySemaphore": PFN_vkDestroySemaphore = destroy_semaphore,
        b"vkCreateImage": PFN_vkCreateImage = create_image,
    };
    let at_work = at_work.or_else(|| QueueGuard::hook::<Device>(text)).filter(|_| known.granted.is_some());
    always.or(at_work).or(Some(below))
}

unsafe extern "system" fn create_swapchain(
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::SwapchainKHR,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let (known, mut info) = (DEVICES.of(device), *info);
        if let Some(old) = known.swapchain(info.old_swapchain) {
            known.shield(|| old.retire(&known));
            info.old_swapchain = vk::SwapchainKHR::null();
        }
        let result = (known.real_swapchains.fp().create_swapchain_khr)(device, &info, callbacks, out);
        if result == vk::Result::SUCCESS && !known.has_given_up() {
            match contain(|| Swapchain::take_over(&known, &info, *out)) {
                Ok(swapchain) => known.add_swapchain(swapchain),
                Err(reason) => log(format_args!("frames pass through: {reason}")),
            }
        }
        result
    }
}

unsafe extern "system" fn destroy_swapchain(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    callbacks: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        known.shield(|| known.remove_swapchain(handle).inspect(|swapchain| swapchain.retire(&known)).is_some());
        known.real_swapchains.destroy_swapchain(handle, callbacks.as_ref());
    }
}

unsafe extern "system" fn images(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    count: *mut u32,
    out: *mut vk::Image,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        match known.swapchain(handle) {
            Some(swapchain) => enumerate(&swapchain.images(), count, out),
            None => (known.real_swapchains.fp().get_swapchain_images_khr)(device, handle, count, out),
        }
    }
}

unsafe extern "system" fn acquire(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    timeout_ns: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        match known.swapchain(handle) {
            Some(own) => known.survive(|| {
                own.acquire(&known, timeout_ns, semaphore, fence).map(|image| *index = image).err().unwrap_or_default()
            }),
            None => {
                (known.real_swapchains.fp().acquire_next_image_khr)(device, handle, timeout_ns, semaphore, fence, index)
            }
        }
    }
}

unsafe extern "system" fn acquire2(
    device: vk::Device,
    info: *const vk::AcquireNextImageInfoKHR<'_>,
    index: *mut u32,
) -> vk::Result {
    // SAFETY: the hook's contract. The layer leaves groups of devices alone, so the mask has one bit.
    unsafe {
        let known = DEVICES.of(device);
        match known.swapchain((*info).swapchain) {
            Some(_) => acquire(device, (*info).swapchain, (*info).timeout, (*info).semaphore, (*info).fence, index),
            None => (known.real_swapchains.fp().acquire_next_image2_khr)(device, info, index),
        }
    }
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR<'_>) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(queue);
        if slice((*info).p_swapchains, (*info).swapchain_count).iter().any(|&handle| known.swapchain(handle).is_some())
        {
            return known.survive(|| swapchain::present(&known, queue, &*info));
        }
        let _held = known.guard.hold(queue);
        (known.real_swapchains.fp().queue_present_khr)(queue, info)
    }
}

unsafe extern "system" fn wait_for_present(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    id: u64,
    timeout_ns: u64,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        match known.swapchain(handle) {
            Some(swapchain) => known.survive(|| swapchain.wait_for_present(id, timeout_ns)),
            None => {
                let below = ash::khr::present_wait::Device::new(&known.instance_below, &known.below);
                (below.fp().wait_for_present_khr)(device, handle, id, timeout_ns)
            }
        }
    }
}

unsafe extern "system" fn release(
    device: vk::Device,
    info: *const vk::ReleaseSwapchainImagesInfoEXT<'_>,
) -> vk::Result {
    // SAFETY: the hook's contract; both names are of this one command, and the hook was given out for one of them.
    unsafe {
        let known = DEVICES.of(device);
        if let Some(swapchain) = known.swapchain((*info).swapchain) {
            slice((*info).p_image_indices, (*info).image_index_count)
                .iter()
                .for_each(|&index| swapchain.release(index));
            return vk::Result::SUCCESS;
        }
        let names = [c"vkReleaseSwapchainImagesKHR", c"vkReleaseSwapchainImagesEXT"];
        let below = names.into_iter().find_map(|name| (known.commands)(device, name.as_ptr()));
        let below = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkReleaseSwapchainImagesEXT>>(below);
        below.map_or(vk::Result::ERROR_SURFACE_LOST_KHR, |release| release(device, info))
    }
}

unsafe extern "system" fn destroy_semaphore(
    device: vk::Device,
    semaphore: vk::Semaphore,
    callbacks: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        known.settle_acquire(semaphore);
        known.below.destroy_semaphore(semaphore, callbacks.as_ref());
    }
}

unsafe extern "system" fn create_image(
    device: vk::Device,
    info: *const vk::ImageCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Image,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = DEVICES.of(device);
        let alias = find::<vk::ImageSwapchainCreateInfoKHR<'_>>((*info).p_next);
        if alias.is_some_and(|alias| known.swapchain((*alias).swapchain).is_some()) {
            known.give_up("the program binds images of its own to the swapchain's memory");
        }
        (known.below.fp_v1_0().create_image)(device, info, callbacks, out)
    }
}
