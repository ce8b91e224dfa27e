//! The layer's state for a device.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use ash::vk::{self, Handle};
use framelift_core::Result;
use framelift_core::stream::Session;
use framelift_layer_base::{DeviceLink, GuardsQueue, QueueGuard, Registry, SetLoaderData, lock, slice};
use framelift_vulkan::DeviceOptions;
use framelift_vulkan::stream::{Queue, QueueOptions};

use crate::instance::{INSTANCES, Instance};
use crate::requirements::{Granted, with_additions};
use crate::swapchain::Swapchain;
use crate::{contain, log};

pub struct Device {
    pub instance: Arc<Instance>,
    /// The instance, for loading this device's commands.
    pub instance_below: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub below: ash::Device,
    pub commands: vk::PFN_vkGetDeviceProcAddr,
    pub real_swapchains: ash::khr::swapchain::Device,
    set_loader_data: Option<SetLoaderData>,
    /// `None` if the layer leaves the device alone.
    pub granted: Option<Granted>,
    pub guard: Arc<QueueGuard>,
    /// The program's queues, each with its family.
    queues: Vec<(vk::Queue, u32)>,
    session: Mutex<Option<Session<Queue>>>,
    swapchains: RwLock<Vec<Arc<Swapchain>>>,
    /// The refresh rate that an earlier swapchain's presenter measured, which spares the next one doing it.
    pub measured_refresh_hz: Mutex<Option<f64>>,
    /// The program's semaphores that an acquire has signalled.
    acquire_semaphores: Mutex<HashSet<vk::Semaphore>>,
    given_up: AtomicBool,
}

pub static DEVICES: Registry<Device> = Registry::new();

impl GuardsQueue for Device {
    unsafe fn guard_of(handle: impl Handle) -> Arc<QueueGuard> {
        // SAFETY: the caller's promise.
        unsafe { DEVICES.of(handle) }.guard.clone()
    }
}

pub unsafe extern "system" fn create(
    physical_device: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let instance = INSTANCES.of(physical_device);
        let Some(link) = DeviceLink::find(&*info) else { return vk::Result::ERROR_INITIALIZATION_FAILED };
        let create =
            |info: &vk::DeviceCreateInfo<'_>| link.create(&instance.below, physical_device, info, callbacks, device);
        let add = || contain(|| Ok(with_additions(&instance, physical_device, *info, create)));
        let added = instance.works_on(physical_device).then(|| add().unwrap_or_else(|error| Err(error.to_string())));
        let added = added.unwrap_or(Ok(None)).inspect_err(|reason| log(format_args!("frames pass through: {reason}")));
        let (below, granted) = match added.unwrap_or(None) {
            Some((below, granted)) => (below, Some(granted)),
            None => match create(&*info) {
                Ok(below) => (below, None),
                Err(result) => return result,
            },
        };
        let queue = granted.as_ref().map(|granted| below.get_device_queue(granted.queue.family, granted.queue.index));
        if let (Some(queue), Some(set_loader_data)) = (queue, link.set_loader_data) {
            let _ = set_loader_data(*device, queue.as_raw() as *mut _);
        }
        let asked = slice((*info).p_queue_create_infos, (*info).queue_create_info_count);
        let places = asked
            .iter()
            .filter(|info| granted.is_some() && info.flags.is_empty())
            .flat_map(|info| (0..info.queue_count).map(|index| (info.queue_family_index, index)));
        let queues = places.map(|(family, index)| (below.get_device_queue(family, index), family)).collect();
        let instance_below = link.instance_below(&instance.below);
        let (session, swapchains, measured_refresh_hz, acquire_semaphores, given_up) = Default::default();
        let known = Device {
            guard: Arc::new(QueueGuard::new(&instance_below, &below, queue.unwrap_or_default())),
            real_swapchains: ash::khr::swapchain::Device::new(&instance_below, &below),
            commands: link.commands,
            set_loader_data: link.set_loader_data,
            instance,
            instance_below,
            physical_device,
            below,
            granted,
            queues,
            session,
            swapchains,
            measured_refresh_hz,
            acquire_semaphores,
            given_up,
        };
        DEVICES.insert(*device, known);
    }
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn destroy(device: vk::Device, callbacks: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: the hook's contract.
    unsafe {
        let Some(known) = DEVICES.get(device) else { return };
        // Some programs leave their swapchains for the device to take with it.
        drop(std::mem::take(&mut *known.swapchains.write().unwrap_or_else(PoisonError::into_inner)));
        lock(&known.session).take();
        DEVICES.remove(device);
        known.below.destroy_device(callbacks.as_ref());
    }
}

/// The loader prepares only the command buffers that the program allocates, so the layer prepares its own.
unsafe extern "system" fn allocate_command_buffers(
    device: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    out: *mut vk::CommandBuffer,
) -> vk::Result {
    // SAFETY: framelift's own call is valid.
    unsafe {
        let known = DEVICES.of(device);
        let result = (known.below.fp_v1_0().allocate_command_buffers)(device, info, out);
        if let (vk::Result::SUCCESS, Some(set_loader_data)) = (result, known.set_loader_data) {
            for commands in slice(out, (*info).command_buffer_count) {
                let _ = set_loader_data(device, commands.as_raw() as *mut _);
            }
        }
        result
    }
}

impl Device {
    /// The session, which the first swapchain creates.
    pub fn session(&self, granted: &Granted) -> Result<Session<Queue>> {
        let (mut kept, below) = (lock(&self.session), &self.below);
        if let Some(session) = &*kept {
            return Ok(session.clone());
        }
        let first = ash::DeviceFnV1_0 { allocate_command_buffers, ..below.fp_v1_0().clone() };
        let raw = ash::Device::from_parts_1_3(
            below.handle(),
            first,
            below.fp_v1_1().clone(),
            below.fp_v1_2().clone(),
            below.fp_v1_3().clone(),
        );
        let options = DeviceOptions { enabled: granted.features, ..DeviceOptions::default() };
        let queue =
            QueueOptions { queue: self.guard.queue, family: granted.queue.family, lock: Some(self.guard.lock.clone()) };
        // SAFETY: the device was created with what `granted` says, the guard covers the program's use of the queue, and
        // `destroy` drops the session first.
        let queue = unsafe {
            let device = framelift_vulkan::Device::new(&self.instance_below, self.physical_device, &raw, options)?;
            Queue::new(&self.instance_below, self.physical_device, &device, queue)
        };
        Ok(kept.insert(Session::new(queue?)).clone())
    }

    /// The family of one of the program's queues and then the layer's, if they differ.
    pub fn other_family(&self, queue: vk::Queue) -> Option<[u32; 2]> {
        let families = [self.queues.iter().find(|known| known.0 == queue)?.1, self.granted.as_ref()?.queue.family];
        (families[0] != families[1]).then_some(families)
    }

    /// Does some of the layer's own work, and gives up if that panics.
    pub fn shield<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        contain(|| Ok(work())).inspect_err(|error| self.give_up(error)).ok()
    }

    /// The same for a command on one of the layer's swapchains, which after a panic is out of date.
    pub fn survive(&self, work: impl FnOnce() -> vk::Result) -> vk::Result {
        self.shield(work).unwrap_or(vk::Result::ERROR_OUT_OF_DATE_KHR)
    }

    /// The layer's stand-in for `handle`, if it has one.
    pub fn swapchain(&self, handle: vk::SwapchainKHR) -> Option<Arc<Swapchain>> {
        self.swapchains.read().unwrap_or_else(PoisonError::into_inner).iter().find(|own| own.handle == handle).cloned()
    }

    pub fn retire_swapchains(&self) {
        let swapchains = self.swapchains.read().unwrap_or_else(PoisonError::into_inner).clone();
        swapchains.iter().for_each(|swapchain| swapchain.retire(self));
    }

    pub fn add_swapchain(&self, swapchain: Swapchain) {
        crate::exit::watch();
        self.swapchains.write().unwrap_or_else(PoisonError::into_inner).push(Arc::new(swapchain));
    }

    pub fn remove_swapchain(&self, handle: vk::SwapchainKHR) -> Option<Arc<Swapchain>> {
        let mut swapchains = self.swapchains.write().unwrap_or_else(PoisonError::into_inner);
        let index = swapchains.iter().position(|own| own.handle == handle)?;
        Some(swapchains.swap_remove(index))
    }

    pub fn note_acquire(&self, semaphore: vk::Semaphore) {
        lock(&self.acquire_semaphores).insert(semaphore);
    }

    /// Waits for any acquire that signals `semaphore`. Programs such as DXVK destroy the semaphore of an image that they
    /// never used, which drivers allow; but here its signal is a submission, and may be pending.
    pub fn settle_acquire(&self, semaphore: vk::Semaphore) {
        if lock(&self.acquire_semaphores).remove(&semaphore) {
            let session = lock(&self.session).clone();
            // A lost device has nothing left to wait for.
            let _ = session.map(|session| session.queue().flush());
        }
    }

    /// From now on, the layer's swapchains are out of date, and those that replace them are real.
    pub fn give_up(&self, reason: impl std::fmt::Display) {
        if !self.given_up.swap(true, Ordering::Relaxed) {
            log(format_args!("frames pass through: {reason}"));
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.given_up.load(Ordering::Relaxed)
    }
}
