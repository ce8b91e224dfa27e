//! Makes the driver fail on cue, and keeps count of the objects that are alive.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::mem::transmute;
use std::sync::Mutex;

use ash::vk;
use framelift_core::Error;
use framelift_layer_base::{erase, lock, slice};

use crate::device::{DEVICES, Device};

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One call that creates, allocates, binds, maps or records finds no memory.
    OutOfMemory,
    /// That call and all such calls after it do.
    OutOfMemoryForGood,
    /// One submission does. The validation layer takes it for made, so leave that off.
    OutOfMemoryToSubmit,
    /// One call that submits, waits or presents finds the device lost, and so do all such calls after it. The validation
    /// layer does not learn that this ended all work.
    DeviceLost,
}

impl Fault {
    /// Every one.
    pub const ALL: [Self; 4] =
        [Self::OutOfMemory, Self::OutOfMemoryForGood, Self::OutOfMemoryToSubmit, Self::DeviceLost];

    /// Whether `error` is the one to report for it.
    pub fn explains(self, error: &Error) -> bool {
        if self == Self::DeviceLost { *error == Error::DeviceLost } else { matches!(error, Error::OutOfMemory(_)) }
    }

    /// Whether the validation layer can follow it.
    pub fn can_be_validated(self) -> bool {
        matches!(self, Self::OutOfMemory | Self::OutOfMemoryForGood)
    }
}

/// The calls that a context makes by the dozen, but for `vkCreateImage`. Whoever creates the context cannot tell their
/// failures from that one's, so quick tests of such code [exempt](Faults::exempt) them.
pub const CONTEXT_PARTS: &[&CStr] = &[
    c"vkAllocateMemory",
    c"vkBindBufferMemory",
    c"vkBindImageMemory",
    c"vkCreateBuffer",
    c"vkCreateComputePipelines",
    c"vkCreateDescriptorPool",
    c"vkCreateDescriptorSetLayout",
    c"vkCreateImageView",
    c"vkCreatePipelineLayout",
    c"vkCreateSampler",
    c"vkCreateShaderModule",
    c"vkMapMemory",
];

/// What has been created through the layer and not destroyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// Objects of every kind, but for those that go with their pool.
    pub objects: usize,
    /// Device memory.
    pub bytes: u64,
}

#[derive(Default)]
struct Cue {
    /// The fault to come, and how many calls that could show it pass first.
    armed: Option<(Fault, usize)>,
    /// The first command that failed.
    struck: Option<&'static CStr>,
    exempt: &'static [&'static CStr],
}

thread_local! {
    static SPARED: Cell<bool> = const { Cell::new(false) };
}

/// The failures of one instance's driver.
pub struct Faults {
    cue: Mutex<Cue>,
    /// The bytes of each handle.
    live: Mutex<HashMap<u64, u64>>,
    /// A test has a copy of this crate, and of `SPARED`, that is not the loaded layer's.
    set_spared: fn(bool) -> bool,
}

impl Faults {
    pub(crate) fn new() -> Self {
        Self { cue: Mutex::default(), live: Mutex::default(), set_spared: |spared| SPARED.replace(spared) }
    }

    /// Has `fault` strike once `passing` calls that could show it have passed.
    pub fn inject(&self, fault: Fault, passing: usize) {
        let mut cue = lock(&self.cue);
        (cue.armed, cue.struck) = (Some((fault, passing)), None);
    }

    /// Keeps `commands` from ever failing.
    pub fn exempt(&self, commands: &'static [&'static CStr]) {
        lock(&self.cue).exempt = commands;
    }

    /// The command that the fault struck, if it has.
    pub fn struck(&self) -> Option<String> {
        lock(&self.cue).struck.map(|name| name.to_string_lossy().into_owned())
    }

    /// Makes the driver sound again, and returns what [`struck`](Self::struck) would have.
    pub fn mend(&self) -> Option<String> {
        lock(&self.cue).armed = None;
        self.struck()
    }

    /// Runs the test's own Vulkan calls, which neither fail nor count.
    pub fn spare<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = (self.set_spared)(true);
        let result = work();
        (self.set_spared)(before);
        result
    }

    /// What is alive now.
    pub fn live(&self) -> Live {
        let live = lock(&self.live);
        Live { objects: live.len(), bytes: live.values().sum() }
    }

    /// What `name`, which is open to `faults`, returns in place of its work, if it fails now.
    fn strike(&self, name: &'static CStr, faults: &[Fault]) -> Option<vk::Result> {
        let mut cue = lock(&self.cue);
        let (fault, passing) =
            cue.armed.filter(|(fault, _)| faults.contains(fault) && !cue.exempt.contains(&name) && !SPARED.get())?;
        let lasts = matches!(fault, Fault::OutOfMemoryForGood | Fault::DeviceLost);
        cue.armed = (passing > 0 || lasts).then_some((fault, passing.saturating_sub(1)));
        (passing == 0).then(|| {
            cue.struck.get_or_insert(name);
            if fault == Fault::DeviceLost {
                vk::Result::ERROR_DEVICE_LOST
            } else {
                vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            }
        })
    }
}

const NO_MEMORY: &[Fault] = &[Fault::OutOfMemory, Fault::OutOfMemoryForGood];
const LOST: &[Fault] = &[Fault::DeviceLost];

/// One call on its way down.
struct Call<'a, R> {
    device: &'a Device,
    name: &'static CStr,
    proceed: &'a dyn Fn() -> R,
}

impl Call<'_, vk::Result> {
    fn may_fail(&self, faults: &[Fault]) -> vk::Result {
        let error = self.device.monitor.faults.strike(self.name, faults);
        if error == Some(vk::Result::ERROR_DEVICE_LOST) {
            // A device that is really lost runs nothing more, and the program counts on that.
            let _held = lock(&self.device.guard.lock);
            // SAFETY: the one real queue is held.
            unsafe { self.device.below.device_wait_idle() }.expect("the real device is sound");
        }
        error.unwrap_or_else(self.proceed)
    }

    /// # Safety
    /// `out` is where the call puts its `count` handles.
    unsafe fn creates(&self, out: *mut u64, count: u32, bytes: u64) -> vk::Result {
        let result = self.may_fail(NO_MEMORY);
        if result == vk::Result::SUCCESS {
            // SAFETY: the caller's promise.
            let handles = unsafe { slice(out, count) };
            lock(&self.device.monitor.faults.live).extend(handles.iter().map(|&handle| (handle, bytes)));
        } else {
            // SAFETY: the caller's promise. Vulkan asks this of a failed call that makes several.
            unsafe { out.write_bytes(0, count as usize) };
        }
        result
    }
}

impl Call<'_, ()> {
    fn destroys(&self, handle: u64) {
        lock(&self.device.monitor.faults.live).remove(&handle);
        (self.proceed)();
    }
}

macro_rules! hook {
    ($name:literal, ($first:ident: $owner:ty $(, $argument:ident: $kind:ty)*) -> $result:ty, |$call:ident| $body:expr) => {{
        unsafe extern "system" fn hook($first: $owner $(, $argument: $kind)*) -> $result {
            type Command = unsafe extern "system" fn($owner $(, $kind)*) -> $result;
            // SAFETY: the program's arguments are valid, and a hook is given out only for a command that exists.
            unsafe {
                let device = &*DEVICES.of($first);
                let inner = transmute::<vk::PFN_vkVoidFunction, Command>(device.faultless($name));
                let $call = Call { device, name: $name, proceed: &|| inner($first $(, $argument)*) };
                $body
            }
        }
        erase(hook as *const () as usize)
    }};
}

/// Each entry is some commands, the signature that they share, and what to do about a call.
macro_rules! find_hook {
    ($wanted:expr; $([$($name:literal)*] $arguments:tt -> $result:ty = |$call:ident| $body:expr;)*) => {
        match $wanted {
            $($(wanted if wanted == $name => hook!($name, $arguments -> $result, |$call| $body),)*)*
            _ => None,
        }
    };
}

/// The hook for a command that may fail, or that ends an object.
pub(crate) fn hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    type Pointer = *const c_void;
    find_hook! { name;
        [c"vkCreateBuffer" c"vkCreateCommandPool" c"vkCreateDescriptorPool" c"vkCreateDescriptorSetLayout"
            c"vkCreateFence" c"vkCreateImage" c"vkCreateImageView" c"vkCreatePipelineCache" c"vkCreatePipelineLayout"
            c"vkCreateQueryPool" c"vkCreateSampler" c"vkCreateSemaphore" c"vkCreateShaderModule" c"vkCreateSwapchainKHR"]
        (device: vk::Device, info: Pointer, callbacks: Pointer, out: *mut u64) -> vk::Result =
            |call| call.creates(out, 1, 0);
        [c"vkAllocateMemory"]
        (device: vk::Device, info: *const vk::MemoryAllocateInfo<'_>, callbacks: Pointer, out: *mut u64) -> vk::Result =
            |call| call.creates(out, 1, (*info).allocation_size);
        [c"vkCreateComputePipelines"]
        (device: vk::Device, cache: u64, count: u32, infos: Pointer, callbacks: Pointer, out: *mut u64) -> vk::Result =
            |call| call.creates(out, count, 0);
        [c"vkDestroyBuffer" c"vkDestroyCommandPool" c"vkDestroyDescriptorPool" c"vkDestroyDescriptorSetLayout"
            c"vkDestroyFence" c"vkDestroyImage" c"vkDestroyImageView" c"vkDestroyPipelineCache" c"vkDestroyPipelineLayout"
            c"vkDestroyQueryPool" c"vkDestroySampler" c"vkDestroySemaphore" c"vkDestroyShaderModule"
            c"vkDestroySwapchainKHR" c"vkFreeMemory" c"vkDestroyPipeline"]
        (device: vk::Device, handle: u64, callbacks: Pointer) -> () = |call| call.destroys(handle);
        [c"vkAllocateCommandBuffers" c"vkAllocateDescriptorSets"]
        (device: vk::Device, info: Pointer, out: Pointer) -> vk::Result = |call| call.may_fail(NO_MEMORY);
        [c"vkBindBufferMemory" c"vkBindImageMemory"]
        (device: vk::Device, handle: u64, memory: u64, offset: u64) -> vk::Result = |call| call.may_fail(NO_MEMORY);
        [c"vkMapMemory"]
        (device: vk::Device, memory: u64, offset: u64, bytes: u64, flags: u32, out: Pointer) -> vk::Result =
            |call| call.may_fail(NO_MEMORY);
        [c"vkBeginCommandBuffer"] (commands: vk::CommandBuffer, info: Pointer) -> vk::Result =
            |call| call.may_fail(NO_MEMORY);
        [c"vkEndCommandBuffer"] (commands: vk::CommandBuffer) -> vk::Result = |call| call.may_fail(NO_MEMORY);
        [c"vkQueueSubmit"] (queue: vk::Queue, count: u32, batches: Pointer, fence: u64) -> vk::Result =
            |call| call.may_fail(&[Fault::OutOfMemoryToSubmit, Fault::DeviceLost]);
        [c"vkQueuePresentKHR"] (queue: vk::Queue, info: Pointer) -> vk::Result = |call| call.may_fail(LOST);
        [c"vkAcquireNextImageKHR"]
        (device: vk::Device, swapchain: u64, timeout: u64, semaphore: u64, fence: u64, out: Pointer) -> vk::Result =
            |call| call.may_fail(&[Fault::OutOfMemory, Fault::OutOfMemoryForGood, Fault::DeviceLost]);
        [c"vkWaitForPresentKHR"] (device: vk::Device, swapchain: u64, id: u64, timeout: u64) -> vk::Result =
            |call| call.may_fail(LOST);
        [c"vkWaitForFences"] (device: vk::Device, count: u32, fences: Pointer, all: u32, timeout: u64) -> vk::Result =
            |call| call.may_fail(LOST);
        [c"vkWaitSemaphores" c"vkWaitSemaphoresKHR"] (device: vk::Device, info: Pointer, timeout: u64) -> vk::Result =
            |call| call.may_fail(LOST);
        [c"vkGetSemaphoreCounterValue" c"vkGetSemaphoreCounterValueKHR"]
        (device: vk::Device, semaphore: u64, out: Pointer) -> vk::Result = |call| call.may_fail(LOST);
        [c"vkQueueWaitIdle"] (queue: vk::Queue) -> vk::Result = |call| call.may_fail(LOST);
    }
}
