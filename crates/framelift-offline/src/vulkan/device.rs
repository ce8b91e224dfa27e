use ash::vk;
use framelift_core::{Error, FastPaths, Result};
use framelift_vulkan::{Device, DeviceOptions, Features, error};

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
    /// Its name and abilities.
    pub info: DeviceInfo,
    /// Its instance.
    pub instance: Instance,
}

impl Host {
    /// Creates an instance, and the device that `options` asks for.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let instance = Instance::new(options.validation)?;
        let mut devices = instance.devices()?;
        let chosen = DeviceInfo::choose(devices.iter().map(|(_, info)| info), options.device.as_deref())?;
        let (physical_device, mut info) = devices.swap_remove(chosen);
        // SAFETY: the instance listed the device, with Vulkan 1.2; only features that it reports are enabled.
        unsafe {
            let all = Features::recommended(&instance.raw, physical_device);
            let enabled = match options.features {
                FeatureLevel::Baseline => Features::default(),
                FeatureLevel::Fastest => {
                    Features { shader_float16: info.capabilities.fast_paths.contains(FastPaths::F16), ..all }
                }
                FeatureLevel::All => all,
            };
            let enabled = Features { debug_utils: options.validation, ..enabled };
            info.capabilities = Device::query_capabilities(&instance.raw, physical_device, enabled);

            let families = instance.raw.get_physical_device_queue_family_properties(physical_device);
            let with_compute =
                (0..).zip(families).filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let (queue_family, _) = with_compute
                .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
                .ok_or_else(|| Error::Unsupported(format!("{} has no compute queue", info.name)))?;
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let (mut core, mut vulkan12) = Default::default();
            enabled.enable(&mut core, &mut vulkan12);
            let create = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
            let raw = instance.raw.create_device(physical_device, &create.push_next(&mut vulkan12), None);
            Ok(Self {
                raw: raw.map_err(error("creating a device"))?,
                physical_device,
                queue_family,
                enabled,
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
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: `wrap`'s callers have dropped what they made.
        unsafe { self.raw.destroy_device(None) }
    }
}
