//! The layer's entry, and its instance commands.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use ash::vk;
use framelift_layer_base::{InstanceLink, Negotiation, Registry, enumerate, find, hooks};
use framelift_vulkan::presenter::{Feedback, bindings};

use crate::{Monitor, device, present_timing, queues, surface};

pub struct Instance {
    entry: ash::Entry,
    pub below: ash::Instance,
    pub surfaces: ash::khr::surface::InstanceFn,
    pub monitor: Arc<Monitor>,
}

pub static INSTANCES: Registry<Instance> = Registry::new();

/// The manifest gives this name in place of the usual one, since tests link this crate and the real layer together.
#[unsafe(no_mangle)]
extern "system" fn framelift_test_display_negotiate(negotiation: &mut Negotiation) -> vk::Result {
    negotiation.answer(command, device::command)
}

unsafe extern "system" fn command(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader gives a name, and an instance or null.
    let (text, known) = unsafe { (CStr::from_ptr(name), INSTANCES.get(instance)) };
    let hook = hooks! { text;
        b"vkGetInstanceProcAddr": PFN_vkGetInstanceProcAddr = command,
        b"vkGetDeviceProcAddr": PFN_vkGetDeviceProcAddr = device::command,
        b"vkCreateInstance": PFN_vkCreateInstance = create,
        b"vkDestroyInstance": PFN_vkDestroyInstance = destroy,
        b"vkCreateDevice": PFN_vkCreateDevice = device::create,
        b"vkEnumerateDeviceExtensionProperties": PFN_vkEnumerateDeviceExtensionProperties = extensions,
        b"vkGetPhysicalDeviceFeatures2": PFN_vkGetPhysicalDeviceFeatures2 = features,
        b"vkGetPhysicalDeviceQueueFamilyProperties": PFN_vkGetPhysicalDeviceQueueFamilyProperties = queues::families,
        b"vkGetPhysicalDeviceQueueFamilyProperties2" | b"vkGetPhysicalDeviceQueueFamilyProperties2KHR":
            PFN_vkGetPhysicalDeviceQueueFamilyProperties2 = queues::families2,
    };
    // SAFETY: the call is passed down as it came.
    hook.or(surface::hook(text))
        .or(present_timing::instance_hook(text))
        .or_else(|| unsafe { known?.entry.get_instance_proc_addr(instance, name) })
}

unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader's arguments are valid.
    unsafe {
        let link = InstanceLink::find(&*info).expect("the loader links layers");
        let created = link.create(&*info, callbacks, instance).map(|(entry, below)| {
            let surfaces = ash::khr::surface::Instance::new(&entry, &below).fp().clone();
            INSTANCES.insert(*instance, Instance { entry, below, surfaces, monitor: Arc::new(Monitor::new()) });
        });
        created.err().unwrap_or_default()
    }
}

unsafe extern "system" fn destroy(instance: vk::Instance, callbacks: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: the call is passed down as it came.
    unsafe { INSTANCES.remove(instance).inspect(|known| known.below.destroy_instance(callbacks.as_ref())) };
}

unsafe extern "system" fn extensions(
    physical_device: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let only = std::env::var("TEST_DISPLAY_FEEDBACK").ok();
    let kinds = Feedback::ALL.into_iter().filter(|kind| only.as_ref().is_none_or(|only| *only == kind.to_string()));
    let names = BTreeSet::from_iter(kinds.flat_map(Feedback::extensions).copied());
    let describe = |name| vk::ExtensionProperties::default().spec_version(1).extension_name(name);
    let added = names.into_iter().flat_map(describe);
    // SAFETY: the program's arguments are valid.
    unsafe {
        let below = &INSTANCES.of(physical_device).below;
        if !layer.is_null() {
            return (below.fp_v1_0().enumerate_device_extension_properties)(physical_device, layer, count, out);
        }
        let mut listed = below.enumerate_device_extension_properties(physical_device).unwrap_or_default();
        // The driver's own would not know this layer's swapchains.
        listed.retain(|found| {
            !found.extension_name_as_c_str().is_ok_and(|name| name.to_string_lossy().contains("_present_"))
        });
        listed.extend(added);
        enumerate(&listed, count, out)
    }
}

unsafe extern "system" fn features(physical_device: vk::PhysicalDevice, out: *mut vk::PhysicalDeviceFeatures2<'_>) {
    // SAFETY: the program's arguments are valid.
    unsafe {
        INSTANCES.of(physical_device).below.get_physical_device_features2(physical_device, &mut *out);
        added_features((*out).p_next).for_each(|feature| *feature = vk::TRUE);
    }
}

/// The features in a valid chain that this layer has, whatever the driver has.
pub unsafe fn added_features(next: *const c_void) -> impl Iterator<Item = *mut vk::Bool32> {
    // SAFETY: the caller's promise.
    let features = unsafe {
        let timing = find::<bindings::PhysicalDevicePresentTimingFeatures>(next);
        [
            find::<vk::PhysicalDevicePresentIdFeaturesKHR<'_>>(next).map(|id| &raw mut (*id).present_id),
            find::<vk::PhysicalDevicePresentWaitFeaturesKHR<'_>>(next).map(|wait| &raw mut (*wait).present_wait),
            find::<bindings::PhysicalDevicePresentId2Features>(next).map(|id| &raw mut (*id).present_id2),
            timing.map(|timing| &raw mut (*timing).present_timing),
            timing.map(|timing| &raw mut (*timing).present_at_absolute_time),
        ]
    };
    features.into_iter().flatten()
}
