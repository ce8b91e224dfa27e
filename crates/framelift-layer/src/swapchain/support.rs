//! Which swapchains the layer can stand in for, and how it takes their place.

use ash::vk;
use framelift_core::stream::Session;
use framelift_core::{Error, Result, Transfer};
use framelift_vulkan::stream::Queue;
use framelift_vulkan::{error, from_vk_format};

use crate::device::Device;

/// How the swapchain's colour is stored, or why the layer must leave it alone.
///
/// # Safety
/// `info` is valid for `device`.
pub unsafe fn check(
    device: &Device,
    session: &Session<Queue>,
    info: &vk::SwapchainCreateInfoKHR<'_>,
) -> Result<Transfer> {
    use vk::{ColorSpaceKHR as Space, SwapchainCreateFlagsKHR as Flags};
    let require =
        |holds: bool, what: String| holds.then_some(()).ok_or(Error::Unsupported(format!("the swapchain has {what}")));
    let format = from_vk_format(info.image_format).filter(|&format| session.offer().formats.contains(format));
    require(format.is_some(), format!("format {:?}", info.image_format))?;
    require(info.image_array_layers == 1, "several layers".into())?;
    require(
        (Flags::MUTABLE_FORMAT | Flags::DEFERRED_MEMORY_ALLOCATION_EXT).contains(info.flags),
        format!("flags {:?}", info.flags),
    )?;
    require(
        info.pre_transform == vk::SurfaceTransformFlagsKHR::IDENTITY,
        format!("transform {:?}", info.pre_transform),
    )?;
    let surfaces = ash::khr::surface::Instance::new(&device.instance.entry, &device.instance.below);
    // SAFETY: the caller's promise.
    let limits = unsafe { surfaces.get_physical_device_surface_capabilities(device.physical_device, info.surface) };
    let usage = limits.map_err(error("querying the surface"))?.supported_usage_flags;
    require(usage.contains(vk::ImageUsageFlags::TRANSFER_DST), "images that cannot be copied to".into())?;
    match info.image_color_space {
        Space::SRGB_NONLINEAR | Space::DISPLAY_P3_NONLINEAR_EXT | Space::BT709_NONLINEAR_EXT => Ok(Transfer::Srgb),
        Space::HDR10_ST2084_EXT => Ok(Transfer::Pq),
        Space::EXTENDED_SRGB_LINEAR_EXT => Ok(Transfer::ScRgb),
        other => Err(Error::Unsupported(format!("the swapchain has colour space {other:?}"))),
    }
}

/// Retires the real swapchain `handle`, so that the presenter can create its own on the surface.
///
/// # Safety
/// `handle` was just created on `device` from `info`.
pub unsafe fn free_surface(device: &Device, info: &vk::SwapchainCreateInfoKHR<'_>, handle: vk::SwapchainKHR) {
    // SAFETY: the caller's promise. Naming a swapchain as the old one retires it, even if the call fails.
    unsafe {
        if let Ok(successor) = device.real_swapchains.create_swapchain(&info.old_swapchain(handle), None) {
            device.real_swapchains.destroy_swapchain(successor, None);
        }
    }
}
