//! Surfaces. Headless ones are the layer's own; others are the driver's.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, Handle};
use framelift_layer_base::{enumerate, hooks};

use crate::instance::INSTANCES;

/// Handles of headless surfaces count up from here, far above any address.
const FIRST_HEADLESS: u64 = 0x7e57 << 48;

pub fn is_headless(surface: vk::SurfaceKHR) -> bool {
    surface.as_raw() >= FIRST_HEADLESS
}

pub fn hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    hooks! { name;
        b"vkCreateHeadlessSurfaceEXT": PFN_vkCreateHeadlessSurfaceEXT = create_surface,
        b"vkDestroySurfaceKHR": PFN_vkDestroySurfaceKHR = destroy_surface,
        b"vkGetPhysicalDeviceSurfaceSupportKHR": PFN_vkGetPhysicalDeviceSurfaceSupportKHR = support,
        b"vkGetPhysicalDeviceSurfaceCapabilitiesKHR": PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR = capabilities,
        b"vkGetPhysicalDeviceSurfaceFormatsKHR": PFN_vkGetPhysicalDeviceSurfaceFormatsKHR = formats,
        b"vkGetPhysicalDeviceSurfacePresentModesKHR": PFN_vkGetPhysicalDeviceSurfacePresentModesKHR = modes,
        b"vkGetPhysicalDeviceSurfaceFormats2KHR": PFN_vkGetPhysicalDeviceSurfaceFormats2KHR = formats2,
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

pub unsafe extern "system" fn capabilities(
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

unsafe extern "system" fn formats2(
    physical_device: vk::PhysicalDevice,
    info: *const vk::PhysicalDeviceSurfaceInfo2KHR<'_>,
    count: *mut u32,
    out: *mut vk::SurfaceFormat2KHR<'_>,
) -> vk::Result {
    // SAFETY: the program's arguments are valid.
    unsafe {
        if out.is_null() {
            return formats(physical_device, (*info).surface, count, std::ptr::null_mut());
        }
        let mut plain = vec![vk::SurfaceFormatKHR::default(); *count as usize];
        let result = formats(physical_device, (*info).surface, count, plain.as_mut_ptr());
        (0..*count as usize).for_each(|place| (*out.add(place)).surface_format = plain[place]);
        result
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
