//! The layer's entry, and its instance commands. Headless surfaces are its own; others are the driver's.

use std::ffi::{CStr, c_char};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, Handle};
use framelift_layer_base::{InstanceLink, Negotiation, Registry, enumerate, find, hooks};
use framelift_vulkan::presenter::Feedback;

use crate::{Monitor, device, queues};

/// Handles of headless surfaces count up from here, far above any address.
const FIRST_HEADLESS: u64 = 0x7e57 << 48;

pub struct Instance {
    entry: ash::Entry,
    pub below: ash::Instance,
    surfaces: ash::khr::surface::InstanceFn,
    pub monitor: Arc<Monitor>,
}

pub static INSTANCES: Registry<Instance> = Registry::new();

pub fn is_headless(surface: vk::SurfaceKHR) -> bool {
    surface.as_raw() >= FIRST_HEADLESS
}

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
        b"vkCreateHeadlessSurfaceEXT": PFN_vkCreateHeadlessSurfaceEXT = create_surface,
        b"vkDestroySurfaceKHR": PFN_vkDestroySurfaceKHR = destroy_surface,
        b"vkGetPhysicalDeviceSurfaceSupportKHR": PFN_vkGetPhysicalDeviceSurfaceSupportKHR = support,
        b"vkGetPhysicalDeviceSurfaceCapabilitiesKHR": PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR = capabilities,
        b"vkGetPhysicalDeviceSurfaceFormatsKHR": PFN_vkGetPhysicalDeviceSurfaceFormatsKHR = formats,
        b"vkGetPhysicalDeviceSurfacePresentModesKHR": PFN_vkGetPhysicalDeviceSurfacePresentModesKHR = modes,
    };
    // SAFETY: the call is passed down as it came.
    hook.or_else(|| unsafe { known?.entry.get_instance_proc_addr(instance, name) })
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
    let kinds: &[Feedback] = match std::env::var("TEST_DISPLAY_FEEDBACK").as_deref() {
        Ok("timing") => &[Feedback::Timing],
        Ok("wait") => &[Feedback::Wait],
        Ok("none") => &[],
        _ => &[Feedback::Timing, Feedback::Wait],
    };
    let describe = |name| vk::ExtensionProperties::default().spec_version(1).extension_name(name);
    let added = kinds.iter().flat_map(|kind| kind.extensions()).flat_map(|&name| describe(name));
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
        if let Some(id) = find::<vk::PhysicalDevicePresentIdFeaturesKHR<'_>>((*out).p_next) {
            (*id).present_id = vk::TRUE;
        }
        if let Some(wait) = find::<vk::PhysicalDevicePresentWaitFeaturesKHR<'_>>((*out).p_next) {
            (*wait).present_wait = vk::TRUE;
        }
    }
}

unsafe extern "system" fn create_surface(
    _: vk::Instance,
    _: *const vk::HeadlessSurfaceCreateInfoEXT<'_>,
    _: *const vk::AllocationCallbacks<'_>,
    surface: *mut vk::SurfaceKHR,
) -> vk::Result {
    static NEXT: AtomicU64 = AtomicU64::new(FIRST_HEADLESS);
    // SAFETY: the program's arguments are valid.
    unsafe { *surface = vk::SurfaceKHR::from_raw(NEXT.fetch_add(1, Ordering::Relaxed)) };
    vk::Result::SUCCESS
}

unsafe extern "system" fn destroy_surface(
    instance: vk::Instance,
    surface: vk::SurfaceKHR,
    callbacks: *const vk::AllocationCallbacks<'_>,
) {
    if !is_headless(surface) {
        // SAFETY: the call is passed down as it came.
        unsafe { (INSTANCES.of(instance).surfaces.destroy_surface_khr)(instance, surface, callbacks) }
    }
}

unsafe extern "system" fn support(
    _: vk::PhysicalDevice,
    _: u32,
    _: vk::SurfaceKHR,
    out: *mut vk::Bool32,
) -> vk::Result {
    // SAFETY: the program's arguments are valid.
    unsafe { *out = vk::TRUE };
    vk::Result::SUCCESS
}

unsafe extern "system" fn capabilities(
    physical_device: vk::PhysicalDevice,
    surface: vk::SurfaceKHR,
    out: *mut vk::SurfaceCapabilitiesKHR,
) -> vk::Result {
    use vk::ImageUsageFlags as Usage;
    let extent = |width, height| vk::Extent2D { width, height };
    // SAFETY: the program's arguments are valid.
    unsafe {
        let known = INSTANCES.of(physical_device);
        if !is_headless(surface) {
            return (known.surfaces.get_physical_device_surface_capabilities_khr)(physical_device, surface, out);
        }
        let window = known.monitor.settings().window.map(|size| extent(size.width, size.height));
        *out = vk::SurfaceCapabilitiesKHR {
            min_image_count: 2,
            max_image_count: 8,
            current_extent: window.unwrap_or(extent(u32::MAX, u32::MAX)),
            min_image_extent: window.unwrap_or(extent(1, 1)),
            max_image_extent: window.unwrap_or(extent(4096, 4096)),
            max_image_array_layers: 1,
            supported_transforms: vk::SurfaceTransformFlagsKHR::IDENTITY,
            current_transform: vk::SurfaceTransformFlagsKHR::IDENTITY,
            supported_composite_alpha: vk::CompositeAlphaFlagsKHR::OPAQUE,
            supported_usage_flags: Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST | Usage::TRANSFER_SRC | Usage::SAMPLED,
        };
    }
    vk::Result::SUCCESS
}

unsafe extern "system" fn formats(
    physical_device: vk::PhysicalDevice,
    surface: vk::SurfaceKHR,
    count: *mut u32,
    out: *mut vk::SurfaceFormatKHR,
) -> vk::Result {
    use vk::ColorSpaceKHR as Space;
    let in_each_space = |&format| {
        [Space::SRGB_NONLINEAR, Space::HDR10_ST2084_EXT, Space::EXTENDED_SRGB_LINEAR_EXT]
            .map(|color_space| vk::SurfaceFormatKHR { format, color_space })
    };
    // SAFETY: the program's arguments are valid.
    unsafe {
        let known = INSTANCES.of(physical_device);
        if !is_headless(surface) {
            return (known.surfaces.get_physical_device_surface_formats_khr)(physical_device, surface, count, out);
        }
        let offered: Vec<_> = known.monitor.settings().formats.iter().flat_map(in_each_space).collect();
        enumerate(&offered, count, out)
    }
}

unsafe extern "system" fn modes(
    _: vk::PhysicalDevice,
    _: vk::SurfaceKHR,
    count: *mut u32,
    out: *mut vk::PresentModeKHR,
) -> vk::Result {
    use vk::PresentModeKHR as Mode;
    // SAFETY: the program's arguments are valid. Every mode is played as FIFO.
    unsafe { enumerate(&[Mode::IMMEDIATE, Mode::MAILBOX, Mode::FIFO, Mode::FIFO_RELAXED], count, out) }
}
