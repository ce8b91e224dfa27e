//! The queues of a typical GPU, all played on lavapipe's one. Layers above see them as distinct.

use ash::vk::{self, Handle};
use framelift_layer_base::{enumerate, slice};

use crate::device::DEVICES;

/// Two queues that can do everything, and one for compute alone.
pub const FAMILIES: [(vk::QueueFlags, u32); 2] = {
    let compute = vk::QueueFlags::COMPUTE.as_raw() | vk::QueueFlags::TRANSFER.as_raw();
    [(vk::QueueFlags::from_raw(compute | vk::QueueFlags::GRAPHICS.as_raw()), 2), (vk::QueueFlags::from_raw(compute), 1)]
};

/// What a pretended queue's handle points to. The loader keeps its dispatch table in the first word.
#[repr(C)]
pub struct Queue {
    dispatch: std::sync::atomic::AtomicUsize,
    /// Its family, and its index there.
    pub place: [u32; 2],
}

impl Queue {
    /// The queues that `info` asks for.
    ///
    /// # Safety
    /// `device` was just created from `info`.
    pub unsafe fn all(device: vk::Device, info: &vk::DeviceCreateInfo<'_>) -> Box<[Self]> {
        // SAFETY: the caller's promise.
        let (dispatch, asked) = unsafe {
            (*(device.as_raw() as *const usize), slice(info.p_queue_create_infos, info.queue_create_info_count))
        };
        let places = asked.iter().flat_map(|info| (0..info.queue_count).map(|index| [info.queue_family_index, index]));
        places.map(|place| Self { dispatch: dispatch.into(), place }).collect()
    }

    pub fn handle(&self) -> vk::Queue {
        vk::Queue::from_raw(std::ptr::from_ref(self).expose_provenance() as u64)
    }
}

fn properties() -> [vk::QueueFamilyProperties; 2] {
    FAMILIES.map(|(queue_flags, queue_count)| vk::QueueFamilyProperties {
        queue_flags,
        queue_count,
        timestamp_valid_bits: 64,
        min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
    })
}

pub unsafe extern "system" fn families(_: vk::PhysicalDevice, count: *mut u32, out: *mut vk::QueueFamilyProperties) {
    // SAFETY: the program's arguments are valid.
    let _ = unsafe { enumerate(&properties(), count, out) };
}

pub unsafe extern "system" fn families2(
    _: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::QueueFamilyProperties2<'_>,
) {
    let all = properties().map(|family| vk::QueueFamilyProperties2::default().queue_family_properties(family));
    // SAFETY: the program's arguments are valid.
    let _ = unsafe { enumerate(&all, count, out) };
}

pub unsafe extern "system" fn get(device: vk::Device, family: u32, index: u32, out: *mut vk::Queue) {
    // SAFETY: the program's arguments are valid.
    unsafe {
        let known = DEVICES.of(device);
        *out = known.queues.iter().find(|queue| queue.place == [family, index]).expect("it was asked for").handle();
    }
}

pub unsafe extern "system" fn get2(device: vk::Device, info: *const vk::DeviceQueueInfo2<'_>, out: *mut vk::Queue) {
    // SAFETY: the program's arguments are valid.
    unsafe { get(device, (*info).queue_family_index, (*info).queue_index, out) }
}

pub unsafe extern "system" fn create_pool(
    device: vk::Device,
    info: *const vk::CommandPoolCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::CommandPool,
) -> vk::Result {
    // SAFETY: the program's arguments are valid.
    unsafe {
        (DEVICES.of(device).below.fp_v1_0().create_command_pool)(device, &(*info).queue_family_index(0), callbacks, out)
    }
}
