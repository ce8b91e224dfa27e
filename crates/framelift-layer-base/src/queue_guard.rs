//! Lets a layer use a queue from its own threads, by putting every use of that queue under one lock.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk::{self, Handle};

use crate::{hooks, lock};

/// The guarded queue of one device.
pub struct QueueGuard {
    /// The queue; null if there is none to guard.
    pub queue: vk::Queue,
    /// Held by the program's calls on the queue and its waits for the device. The layer holds it for its own.
    pub lock: Arc<Mutex<()>>,
    below: ash::Device,
    labels: ash::ext::debug_utils::DeviceFn,
    submit2: Option<vk::PFN_vkQueueSubmit2>,
}

/// A layer's state for a device.
pub trait GuardsQueue {
    /// The guard of the device that a queue or device handle belongs to.
    ///
    /// # Safety
    /// The handle is live, and came through the layer.
    unsafe fn guard_of(handle: impl Handle) -> Arc<QueueGuard>;

    /// The queue below that one of the program's stands for.
    fn queue_below(_: &QueueGuard, queue: vk::Queue) -> vk::Queue {
        queue
    }
}

macro_rules! guarded {
    ($($hook:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? = |$guard:ident| $below:expr;)*) => {$(
        unsafe extern "system" fn $hook<L: GuardsQueue>(queue: vk::Queue, $($argument: $kind),*) $(-> $result)? {
            // SAFETY: the program's call is passed down as it came.
            unsafe {
                let $guard = L::guard_of(queue);
                let queue = L::queue_below(&$guard, queue);
                let _held = $guard.hold(queue);
                ($below)(queue, $($argument),*)
            }
        }
    )*};
}

guarded! {
    submit(count: u32, batches: *const vk::SubmitInfo<'_>, fence: vk::Fence) -> vk::Result =
        |guard| guard.below.fp_v1_0().queue_submit;
    submit2(count: u32, batches: *const vk::SubmitInfo2<'_>, fence: vk::Fence) -> vk::Result =
        |guard| guard.submit2.expect("a hook is given out only if the command exists below");
    bind_sparse(count: u32, binds: *const vk::BindSparseInfo<'_>, fence: vk::Fence) -> vk::Result =
        |guard| guard.below.fp_v1_0().queue_bind_sparse;
    wait_idle() -> vk::Result = |guard| guard.below.fp_v1_0().queue_wait_idle;
    begin_label(label: *const vk::DebugUtilsLabelEXT<'_>) = |guard| guard.labels.queue_begin_debug_utils_label_ext;
    insert_label(label: *const vk::DebugUtilsLabelEXT<'_>) = |guard| guard.labels.queue_insert_debug_utils_label_ext;
    end_label() = |guard| guard.labels.queue_end_debug_utils_label_ext;
}

unsafe extern "system" fn device_wait_idle<L: GuardsQueue>(device: vk::Device) -> vk::Result {
    // SAFETY: the program's call is passed down as it came.
    unsafe {
        let guard = L::guard_of(device);
        let _held = lock(&guard.lock);
        (guard.below.fp_v1_0().device_wait_idle)(device)
    }
}

impl QueueGuard {
    /// Guards `queue` of `device`, where `instance` is [`DeviceLink::instance_below`](crate::DeviceLink::instance_below).
    pub fn new(instance: &ash::Instance, device: &ash::Device, queue: vk::Queue) -> Self {
        // SAFETY: the device is live, and both names are of this one command.
        let submit2 = unsafe {
            let named = |name: &CStr| instance.get_device_proc_addr(device.handle(), name.as_ptr());
            let found = named(c"vkQueueSubmit2").or_else(|| named(c"vkQueueSubmit2KHR"));
            std::mem::transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkQueueSubmit2>>(found)
        };
        let labels = ash::ext::debug_utils::Device::new(instance, device).fp().clone();
        Self { queue, lock: Arc::default(), below: device.clone(), labels, submit2 }
    }

    /// Takes the lock if `queue` is the guarded one.
    pub fn hold(&self, queue: vk::Queue) -> Option<MutexGuard<'_, ()>> {
        (queue == self.queue).then(|| lock(&self.lock))
    }

    /// The hook for a command that uses a queue, other than present.
    pub fn hook<L: GuardsQueue>(name: &CStr) -> vk::PFN_vkVoidFunction {
        hooks! { name;
            b"vkQueueSubmit": PFN_vkQueueSubmit = submit::<L>,
            b"vkQueueSubmit2" | b"vkQueueSubmit2KHR": PFN_vkQueueSubmit2 = submit2::<L>,
            b"vkQueueBindSparse": PFN_vkQueueBindSparse = bind_sparse::<L>,
            b"vkQueueWaitIdle": PFN_vkQueueWaitIdle = wait_idle::<L>,
            b"vkQueueBeginDebugUtilsLabelEXT": PFN_vkQueueBeginDebugUtilsLabelEXT = begin_label::<L>,
            b"vkQueueInsertDebugUtilsLabelEXT": PFN_vkQueueInsertDebugUtilsLabelEXT = insert_label::<L>,
            b"vkQueueEndDebugUtilsLabelEXT": PFN_vkQueueEndDebugUtilsLabelEXT = end_label::<L>,
            b"vkDeviceWaitIdle": PFN_vkDeviceWaitIdle = device_wait_idle::<L>,
        }
    }

    /// Submits a batch with few commands, or none. Each semaphore comes with its value, which is 0 for a binary one; a null
    /// semaphore is left out.
    ///
    /// # Safety
    /// The arguments are valid for `vkQueueSubmit`, and the caller may use `queue` if it is not the guarded one.
    pub unsafe fn relay(
        &self,
        queue: vk::Queue,
        waits: &[(vk::Semaphore, u64)],
        commands: &[vk::CommandBuffer],
        signals: &[(vk::Semaphore, u64)],
        fence: vk::Fence,
    ) -> Result<(), vk::Result> {
        let [(waits, wait_values), (signals, signal_values)]: [(Vec<_>, Vec<_>); 2] =
            [waits, signals].map(|points| points.iter().copied().filter(|point| !point.0.is_null()).unzip());
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&wait_values)
            .signal_semaphore_values(&signal_values);
        let mut batch = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .signal_semaphores(&signals)
            .command_buffers(commands);
        if wait_values.iter().chain(&signal_values).any(|&value| value != 0) {
            batch = batch.push_next(&mut values);
        }
        let _held = self.hold(queue);
        // SAFETY: the caller's promise.
        unsafe { self.below.queue_submit(queue, &[batch], fence) }
    }
}
