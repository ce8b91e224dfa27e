//! The layer's device commands. Every `unsafe` block here relies on the program's arguments being valid.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use ash::vk::{self, Handle};
use framelift_layer_base::{DeviceLink, GuardsQueue, QueueGuard, Registry, enumerate, erase, find, hooks, lock, slice};
use framelift_vulkan::presenter::bindings;

use crate::instance::{INSTANCES, added_features};
use crate::monitor::{GetMonitor, MONITOR_COMMAND};
use crate::queues::{self, Queue};
use crate::swapchain::{Request, Swapchain};
use crate::{Monitor, present_timing};

pub struct Device {
    pub below: ash::Device,
    commands: vk::PFN_vkGetDeviceProcAddr,
    pub queues: Box<[Queue]>,
    /// The one real queue.
    pub guard: Arc<QueueGuard>,
    pub monitor: Arc<Monitor>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
}

impl Device {
    /// Whether all memory is the host's, as on lavapipe.
    pub fn shows_pixels(&self) -> bool {
        let types = self.memory.memory_types_as_slice();
        types.iter().all(|kind| kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_VISIBLE))
    }
}

pub static DEVICES: Registry<Device> = Registry::new();

impl GuardsQueue for Device {
    unsafe fn guard_of(handle: impl Handle) -> Arc<QueueGuard> {
        // SAFETY: the caller's promise.
        unsafe { DEVICES.of(handle) }.guard.clone()
    }

    fn queue_below(guard: &QueueGuard, _: vk::Queue) -> vk::Queue {
        guard.queue
    }
}

pub unsafe extern "system" fn command(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader gives a name and a device.
    let (text, known) = unsafe { (CStr::from_ptr(name), DEVICES.of(device)) };
    if text == MONITOR_COMMAND {
        return erase(monitor as GetMonitor as usize);
    }
    known.faultless(text).map(|inner| crate::faults::hook(text).unwrap_or(inner))
}

impl Device {
    /// The command as it is when nothing fails: this layer's, or the driver's.
    pub fn faultless(&self, text: &CStr) -> vk::PFN_vkVoidFunction {
        // SAFETY: the device is live.
        let below = unsafe { (self.commands)(self.below.handle(), text.as_ptr()) };
        let hook = hooks! { text;
            b"vkGetDeviceProcAddr": PFN_vkGetDeviceProcAddr = command,
            b"vkDestroyDevice": PFN_vkDestroyDevice = destroy,
            b"vkCreateSwapchainKHR": PFN_vkCreateSwapchainKHR = create_swapchain,
            b"vkDestroySwapchainKHR": PFN_vkDestroySwapchainKHR = destroy_swapchain,
            b"vkGetSwapchainImagesKHR": PFN_vkGetSwapchainImagesKHR = images,
            b"vkAcquireNextImageKHR": PFN_vkAcquireNextImageKHR = acquire,
            b"vkAcquireNextImage2KHR": PFN_vkAcquireNextImage2KHR = acquire2,
            b"vkQueuePresentKHR": PFN_vkQueuePresentKHR = present,
            b"vkWaitForPresentKHR": PFN_vkWaitForPresentKHR = wait_for_present,
            b"vkGetRefreshCycleDurationGOOGLE": PFN_vkGetRefreshCycleDurationGOOGLE = refresh_cycle,
            b"vkGetPastPresentationTimingGOOGLE": PFN_vkGetPastPresentationTimingGOOGLE = past_timings,
            b"vkGetDeviceQueue": PFN_vkGetDeviceQueue = queues::get,
            b"vkGetDeviceQueue2": PFN_vkGetDeviceQueue2 = queues::get2,
            b"vkCreateCommandPool": PFN_vkCreateCommandPool = queues::create_pool,
            b"vkCreateImage": PFN_vkCreateImage = create_image,
            b"vkAllocateMemory": PFN_vkAllocateMemory = allocate,
            b"vkCreateComputePipelines": PFN_vkCreateComputePipelines = create_pipelines,
        };
        hook.or(present_timing::device_hook(text)).or(below.and_then(|_| QueueGuard::hook::<Device>(text))).or(below)
    }
}

pub unsafe extern "system" fn create(
    physical_device: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let (instance, link) =
            (INSTANCES.of(physical_device), DeviceLink::find(&*info).expect("the loader links layers"));
        // The driver would refuse features that only this layer has.
        let asked: Vec<_> = added_features((*info).p_next).map(|switch| (switch, switch.replace(vk::FALSE))).collect();
        let one_queue = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let real = (*info).queue_create_infos(&one_queue);
        let created = link.create(&instance.below, physical_device, &real, callbacks, device).map(|below| {
            let guard = QueueGuard::new(&link.instance_below(&instance.below), &below, below.get_device_queue(0, 0));
            let (queues, monitor) = (Queue::all(*device, &*info), instance.monitor.clone());
            let (commands, memory) =
                (link.commands, instance.below.get_physical_device_memory_properties(physical_device));
            DEVICES.insert(*device, Device { below, commands, queues, guard: guard.into(), monitor, memory });
        });
        asked.into_iter().for_each(|(switch, value)| *switch = value);
        created.err().unwrap_or_default()
    }
}

unsafe extern "system" fn destroy(device: vk::Device, callbacks: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: see above.
    unsafe { DEVICES.remove(device).inspect(|known| known.below.destroy_device(callbacks.as_ref())) };
}

unsafe extern "system" fn monitor(device: vk::Device) -> *const Monitor {
    // SAFETY: see above.
    Arc::into_raw(unsafe { DEVICES.of(device) }.monitor.clone())
}

unsafe extern "system" fn create_image(
    device: vk::Device,
    info: *const vk::ImageCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Image,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let known = DEVICES.of(device);
        known.monitor.created().images.insert(((*info).usage, (*info).sharing_mode));
        (known.below.fp_v1_0().create_image)(device, info, callbacks, out)
    }
}

unsafe extern "system" fn create_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let known = DEVICES.of(device);
        known.monitor.created().pipelines += count;
        (known.below.fp_v1_0().create_compute_pipelines)(device, cache, count, infos, callbacks, out)
    }
}

unsafe extern "system" fn allocate(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let known = DEVICES.of(device);
        if std::mem::take(&mut known.monitor.settings().next_allocation_fails) {
            return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
        }
        (known.below.fp_v1_0().allocate_memory)(device, info, callbacks, out)
    }
}

pub unsafe fn chain<'a>(handle: vk::SwapchainKHR) -> &'a Swapchain {
    // SAFETY: the handle came from `create_swapchain`, and is not destroyed.
    unsafe { &*(handle.as_raw() as *const Swapchain) }
}

unsafe extern "system" fn create_swapchain(
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    _: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::SwapchainKHR,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        *out = vk::SwapchainKHR::from_raw(Box::into_raw(Box::new(Swapchain::new(DEVICES.of(device), &*info))) as u64)
    };
    vk::Result::SUCCESS
}

unsafe extern "system" fn destroy_swapchain(
    _: vk::Device,
    handle: vk::SwapchainKHR,
    _: *const vk::AllocationCallbacks<'_>,
) {
    if !handle.is_null() {
        // SAFETY: see above.
        drop(unsafe { Box::from_raw(handle.as_raw() as *mut Swapchain) });
    }
}

unsafe extern "system" fn images(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    count: *mut u32,
    out: *mut vk::Image,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let known = DEVICES.of(device);
        let mut settings = known.monitor.settings();
        let lists_none = settings.next_image_list_is_empty;
        // A list is asked for twice: first its length.
        settings.next_image_list_is_empty &= out.is_null();
        enumerate(&if lists_none { Vec::new() } else { chain(handle).images() }, count, out)
    }
}

unsafe extern "system" fn acquire(
    _: vk::Device,
    handle: vk::SwapchainKHR,
    timeout_ns: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    // SAFETY: see above.
    unsafe { chain(handle).acquire(timeout_ns, semaphore, fence, &mut *index) }
}

unsafe extern "system" fn acquire2(
    device: vk::Device,
    info: *const vk::AcquireNextImageInfoKHR<'_>,
    index: *mut u32,
) -> vk::Result {
    // SAFETY: see above.
    unsafe { acquire(device, (*info).swapchain, (*info).timeout, (*info).semaphore, (*info).fence, index) }
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR<'_>) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let (info, mut worst) = (&*info, vk::Result::SUCCESS);
        let count = info.swapchain_count;
        let ids = find::<vk::PresentIdKHR<'_>>(info.p_next).map_or(&[][..], |ids| slice((*ids).p_present_ids, count));
        let times =
            find::<vk::PresentTimesInfoGOOGLE<'_>>(info.p_next).map_or(&[][..], |times| slice((*times).p_times, count));
        let mut waits = slice(info.p_wait_semaphores, info.wait_semaphore_count);
        for (place, &handle) in slice(info.p_swapchains, count).iter().enumerate() {
            let image = *info.p_image_indices.add(place) as usize;
            let timed = present_timing::request(info, place);
            let mut room = lock(&chain(handle).room_for_timings);
            let Some(left) = room.checked_sub(timed.is_some().into()) else {
                return bindings::ERROR_PRESENT_TIMING_QUEUE_FULL;
            };
            *room = left;
            let (id, time) = (ids.get(place).copied().unwrap_or(0), times.get(place).copied().or(timed));
            let request = Request { image, id, time, queue: (*(queue.as_raw() as *const Queue)).place };
            let result = chain(handle).present(std::mem::take(&mut waits), request);
            if !info.p_results.is_null() {
                *info.p_results.add(place) = result;
            }
            worst = framelift_layer_base::worse(worst, result);
        }
        worst
    }
}

unsafe extern "system" fn wait_for_present(
    _: vk::Device,
    handle: vk::SwapchainKHR,
    id: u64,
    timeout_ns: u64,
) -> vk::Result {
    // SAFETY: see above.
    unsafe { chain(handle) }.wait_for_present(id, timeout_ns)
}

unsafe extern "system" fn refresh_cycle(
    device: vk::Device,
    _: vk::SwapchainKHR,
    out: *mut vk::RefreshCycleDurationGOOGLE,
) -> vk::Result {
    // SAFETY: see above.
    unsafe { (*out).refresh_duration = lock(&DEVICES.of(device).monitor.panel).refresh_ns() };
    vk::Result::SUCCESS
}

unsafe extern "system" fn past_timings(
    _: vk::Device,
    handle: vk::SwapchainKHR,
    count: *mut u32,
    out: *mut vk::PastPresentationTimingGOOGLE,
) -> vk::Result {
    // SAFETY: see above.
    unsafe {
        let result = enumerate(&chain(handle).past_timings(), count, out);
        if !out.is_null() {
            chain(handle).forget_timings(*count as usize);
        }
        result
    }
}
