use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use framelift_core::stream::Session;
use framelift_core::{Error, FastPaths, Result};
use framelift_vulkan::presenter::{Feedback, FeedbackFeatures};
use framelift_vulkan::stream::{Queue, QueueLock, QueueOptions};
use framelift_vulkan::{Device, DeviceOptions, FeatureChain, Features, error};

use super::Instance;
use crate::{DeviceInfo, FeatureLevel, GpuOptions};

/// A device with one queue: a compute-only one where there is such a family, to prove that effects need no more.
pub struct Host {
    /// The device.
    pub raw: ash::Device,
    /// What it was made from.
    pub physical_device: vk::PhysicalDevice,
    /// The family of its one queue.
    pub queue_family: u32,
    /// The optional features that it has enabled.
    pub enabled: Features,
    /// The present feedback that it has enabled.
    pub feedback: Feedback,
    /// Its name and abilities.
    pub info: DeviceInfo,
    /// Its instance.
    pub instance: Instance,
}

impl Host {
    /// Creates an instance, and the device that `options` asks for.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::create(Instance::new(options.validation)?, options, None)
    }

    /// Creates a device for streams and a presenter: with a graphics queue, swapchains, timeline semaphores, and the
    /// best of the `allowed` kinds of feedback that it has.
    pub fn presenting(instance: Instance, options: &GpuOptions, allowed: &[Feedback]) -> Result<Self> {
        Self::create(instance, options, Some(allowed))
    }

    fn create(instance: Instance, options: &GpuOptions, presenting: Option<&[Feedback]>) -> Result<Self> {
        let mut devices = instance.devices()?;
        let chosen = DeviceInfo::choose(devices.iter().map(|(_, info)| info), options.device.as_deref())?;
        let (physical_device, mut info) = devices.swap_remove(chosen);
        // SAFETY: the instance listed the device, with Vulkan 1.2; only features that it reports are enabled.
        unsafe {
            let all = Features::recommended(&instance.entry, &instance.raw, physical_device);
            let shader_float16 = info.capabilities.fast_paths.contains(FastPaths::F16);
            let cooperative_matrix = all.cooperative_matrix.filter(|_| shader_float16);
            let enabled = match options.features {
                FeatureLevel::Baseline => Features::default(),
                FeatureLevel::NoMatrices => Features { shader_float16, cooperative_matrix: None, ..all },
                FeatureLevel::Fastest => Features { shader_float16, cooperative_matrix, ..all },
                FeatureLevel::All => all,
            };
            let enabled = Features { debug_utils: options.validation, ..enabled };
            info.capabilities = Device::query_capabilities(&instance.raw, physical_device, enabled);

            let families = instance.raw.get_physical_device_queue_family_properties(physical_device);
            let with_compute =
                (0..).zip(families).filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let (queue_family, _) = with_compute
                .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS) != presenting.is_some())
                .ok_or_else(|| Error::Unsupported(format!("{} has no compute queue", info.name)))?;
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let create = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let (mut chain, mut extensions) =
                (FeatureChain::default(), Vec::from_iter(enabled.extensions().map(CStr::as_ptr)));
            let (mut feedback, mut room) = (Feedback::None, FeedbackFeatures::default());
            if let Some(allowed) = presenting {
                let available = Feedback::available(&instance.entry, &instance.raw, physical_device);
                let suits = |kind: &_| allowed.contains(kind) && (!options.validation || Instance::can_validate(*kind));
                feedback = available.into_iter().find(suits).unwrap_or_default();
                extensions
                    .extend([ash::khr::swapchain::NAME].iter().chain(feedback.extensions()).map(|name| name.as_ptr()));
                chain.vulkan12.timeline_semaphore = vk::TRUE;
            }
            let create = feedback.enable(create.enabled_extension_names(&extensions), &mut room);
            let raw = instance.raw.create_device(physical_device, &enabled.enable(create, &mut chain), None);
            Ok(Self {
                raw: raw.map_err(error("creating a device"))?,
                physical_device,
                queue_family,
                enabled,
                feedback,
                info,
                instance,
            })
        }
    }

    /// The device as framelift takes it, with the enabled features filled in.
    ///
    /// # Safety
    /// `self` outlives everything made from the result.
    pub unsafe fn wrap(&self, options: DeviceOptions) -> Result<Device> {
        let options = DeviceOptions { enabled: self.enabled, ..options };
        // SAFETY: `new` made the device so; the rest is the caller's promise.
        unsafe { Device::new(&self.instance.raw, self.physical_device, &self.raw, options) }
    }

    /// A session on the one queue.
    ///
    /// # Safety
    /// `self` came from [`presenting`](Self::presenting) and outlives the result. Other uses of the queue hold `lock`.
    pub unsafe fn session(&self, lock: Option<Arc<dyn QueueLock>>) -> Result<Session<Queue>> {
        // SAFETY: the caller's promise.
        unsafe {
            let (family, device) = (self.queue_family, self.wrap(DeviceOptions::default())?);
            let options = QueueOptions { queue: self.raw.get_device_queue(family, 0), family, lock };
            Ok(Session::new(Queue::new(&self.instance.raw, self.physical_device, &device, options)?))
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: `wrap`'s callers have dropped what they made.
        unsafe { self.raw.destroy_device(None) }
    }
}
