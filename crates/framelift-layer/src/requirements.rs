//! What the layer adds to the program's device: a queue if one is spare, extensions and features.

use std::ffi::{CStr, c_char};

use ash::{khr, vk};
use framelift_layer_base::{find, slice};
use framelift_vulkan::Features;
use framelift_vulkan::presenter::{Feedback, bindings};

use crate::instance::Instance;
use crate::queue_choice::{QueueChoice, choose_queue};
use crate::switched::{Switched, enable};

/// Extensions that would steer or time the real swapchain, which is not the program's any more.
pub fn is_hidden(name: &CStr) -> bool {
    [
        c"VK_EXT_display_control",
        bindings::PRESENT_TIMING_NAME,
        c"VK_GOOGLE_display_timing",
        bindings::PRESENT_ID_2_NAME,
        c"VK_KHR_present_wait2",
        c"VK_KHR_shared_presentable_image",
        c"VK_NV_low_latency2",
    ]
    .contains(&name)
}

/// What the device has for the layer.
#[derive(Clone, Debug)]
pub struct Granted {
    pub queue: QueueChoice,
    pub features: Features,
    pub feedback: Feedback,
}

/// Calls `create` with the program's description and the layer's additions, or says why the layer cannot work.
/// `Ok(None)` is a device that presents nothing.
///
/// # Safety
/// `info` is valid for `vkCreateDevice` on `physical_device`, which has Vulkan 1.2, as has `instance`.
pub unsafe fn with_additions<T>(
    Instance { entry, below: instance, queries_surfaces, .. }: &Instance,
    physical_device: vk::PhysicalDevice,
    mut info: vk::DeviceCreateInfo<'_>,
    create: impl FnOnce(&vk::DeviceCreateInfo<'_>) -> Result<T, vk::Result>,
) -> Result<Option<(T, Granted)>, String> {
    // SAFETY: the caller's promise; all that `info` is made to point to lives until `create` returns.
    unsafe {
        let mut names: Vec<_> = slice(info.pp_enabled_extension_names, info.enabled_extension_count)
            .iter()
            .map(|&name| CStr::from_ptr(name))
            .collect();
        if !names.contains(&khr::swapchain::NAME) {
            return Ok(None);
        }
        if let Some(name) = names.iter().find(|name| is_hidden(name)) {
            return Err(format!("the program uses {}", name.to_string_lossy()));
        }
        if find::<vk::DeviceGroupDeviceCreateInfo<'_>>(info.p_next)
            .is_some_and(|group| (*group).physical_device_count > 1)
        {
            return Err("the program uses a group of devices".into());
        }
        let properties = instance.get_physical_device_queue_family_properties(physical_device);
        let mut queues = slice(info.p_queue_create_infos, info.queue_create_info_count).to_vec();
        let queue = choose_queue(&queues, &properties).ok_or("the program has no queue with compute")?;
        let mut priorities = Vec::new();
        if let Some(grown) = queues
            .iter_mut()
            .find(|info| queue.spare && info.queue_family_index == queue.family && info.flags.is_empty())
        {
            priorities.extend(slice(grown.p_queue_priorities, grown.queue_count).iter().chain(&[1.0]));
            (grown.queue_count, grown.p_queue_priorities) = (grown.queue_count + 1, priorities.as_ptr());
        }
        info.p_queue_create_infos = queues.as_ptr();

        let (mut switched, mut features) =
            (Switched::default(), Features::without_extensions(instance, physical_device));
        // A processor only pretends to have 16-bit arithmetic, at several times the cost.
        features.shader_float16 &=
            instance.get_physical_device_properties(physical_device).device_type != vk::PhysicalDeviceType::CPU;
        let mut core = info.p_enabled_features.as_ref().copied().unwrap_or_default();
        features.storage_write_without_format = features.storage_write_without_format
            && match find::<vk::PhysicalDeviceFeatures2<'_>>(info.p_next) {
                Some(theirs) => switched.on(&raw mut (*theirs).features.shader_storage_image_write_without_format),
                None => {
                    core.shader_storage_image_write_without_format = vk::TRUE;
                    info.p_enabled_features = &raw const core;
                    true
                }
            };
        let (mut timeline, mut half, mut id, mut wait, mut id2, mut timing);
        let has_timeline = match find::<vk::PhysicalDeviceVulkan12Features<'_>>(info.p_next) {
            Some(theirs) => {
                features.shader_float16 = features.shader_float16 && switched.on(&raw mut (*theirs).shader_float16);
                switched.on(&raw mut (*theirs).timeline_semaphore)
            }
            None => {
                features.shader_float16 = features.shader_float16
                    && enable!(info, switched, half: vk::PhysicalDeviceShaderFloat16Int8Features { shader_float16 });
                enable!(info, switched, timeline: vk::PhysicalDeviceTimelineSemaphoreFeatures { timeline_semaphore })
            }
        };
        if !has_timeline {
            return Err("timeline semaphores cannot be switched on in the program's constant features".into());
        }
        // Under the Vulkan memory model, atomics of device scope, which the shaders have, need a feature of their own.
        let newer = find::<vk::PhysicalDeviceVulkan12Features<'_>>(info.p_next)
            .map(|theirs| ((*theirs).vulkan_memory_model, &raw mut (*theirs).vulkan_memory_model_device_scope));
        let older = find::<vk::PhysicalDeviceVulkanMemoryModelFeatures<'_>>(info.p_next)
            .map(|theirs| ((*theirs).vulkan_memory_model, &raw mut (*theirs).vulkan_memory_model_device_scope));
        if newer.or(older).is_some_and(|(model, device_scope)| model != vk::FALSE && !switched.on(device_scope)) {
            return Err("device scope cannot be switched on in the program's constant features".into());
        }
        // Below the loader, an extension's commands can be found whether it is enabled or not.
        let mut kinds = Feedback::available(entry, instance, physical_device).into_iter();
        let best = kinds.find(|&kind| kind != Feedback::PresentTiming || *queries_surfaces).unwrap_or_default();
        let missing: Vec<_> = best.extensions().iter().filter(|name| !names.contains(name)).collect();
        names.extend(missing);
        let has_wait = !best.extensions().contains(&khr::present_wait::NAME)
            || enable!(info, switched, id: vk::PhysicalDevicePresentIdFeaturesKHR { present_id })
                && enable!(info, switched, wait: vk::PhysicalDevicePresentWaitFeaturesKHR { present_wait });
        let has_timing = best != Feedback::PresentTiming
            || enable!(info, switched, id2: bindings::PhysicalDevicePresentId2Features { present_id2 })
                && enable!(info, switched, timing: bindings::PhysicalDevicePresentTimingFeatures {
                    present_timing, present_at_absolute_time
                });
        let feedback = if has_wait && has_timing { best } else { Feedback::None };
        let names: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();

        let created = create(&info.enabled_extension_names(&names))
            .map_err(|result| format!("the driver returned {result:?}"))?;
        Ok(Some((created, Granted { queue, features, feedback })))
    }
}
