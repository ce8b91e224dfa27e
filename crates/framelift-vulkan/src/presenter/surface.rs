//! What a surface allows, and the swapchain that best suits a frame.

use ash::{google, khr, vk};
use framelift_core::{Error, Result, Size};
use framelift_pacing::Refresh;
use framelift_pacing::present::{self, PresentMode};

use super::{Feedback, PresenterOptions, bindings, present_timing};
use crate::error;
use crate::stream::Queue;

/// The swapchain has room for this factor's images at once, so changing the factor never recreates it. Adaptive mode
/// may need more, and then its later acquires wait.
const MOST_FACTOR: u32 = 4;

#[derive(Clone)]
pub struct Surface {
    pub raw: vk::SurfaceKHR,
    queries: khr::surface::Instance,
    pub swapchains: khr::swapchain::Device,
    pub waits: khr::present_wait::Device,
    pub display_timing: google::display_timing::Device,
    /// If the host enabled it, and the surface has it.
    pub present_timing: Option<present_timing::Commands>,
}

/// The formats that a blit turns `format` into with no change to what its codes mean.
fn stand_ins(format: vk::Format) -> &'static [vk::Format] {
    use vk::Format as F;
    const UNORM: [F; 4] =
        [F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32, F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM];
    match format {
        F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB => &[F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB],
        F::R8G8B8A8_UNORM | F::B8G8R8A8_UNORM => &UNORM[2..],
        F::A2B10G10R10_UNORM_PACK32 | F::A2R10G10B10_UNORM_PACK32 => &UNORM,
        F::B10G11R11_UFLOAT_PACK32 => &[F::R16G16B16A16_SFLOAT],
        _ => &[],
    }
}

impl Surface {
    /// # Safety
    /// As [`Presenter::new`](super::Presenter::new) asks.
    pub unsafe fn new(entry: &ash::Entry, queue: &Queue, raw: vk::SurfaceKHR, feedback: Feedback) -> Result<Self> {
        let (instance, device) = (&queue.instance, queue.device().raw());
        let queries = khr::surface::Instance::new(entry, instance);
        // SAFETY: the caller's promise.
        let presents = unsafe { queries.get_physical_device_surface_support(queue.physical_device, queue.family, raw) };
        if !presents.map_err(error("querying the surface"))? {
            return Err(Error::invalid(
                "family",
                queue.family,
                "give a queue of a family that can present to the surface",
            ));
        }
        let (swapchains, waits) =
            (khr::swapchain::Device::new(instance, device), khr::present_wait::Device::new(instance, device));
        let display_timing = google::display_timing::Device::new(instance, device);
        let present_timing = match feedback {
            // SAFETY: the caller's promise.
            Feedback::PresentTiming => unsafe { present_timing::Commands::new(entry, queue, raw) },
            _ => None,
        };
        Ok(Self { raw, queries, swapchains, waits, display_timing, present_timing })
    }

    /// The swapchain for frames of `format` and `size`. Its extent is zero while the window is minimised.
    pub fn design(
        &self,
        queue: &Queue,
        options: &PresenterOptions,
        format: vk::Format,
        size: Size,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        let (queries, physical_device, failed) = (&self.queries, queue.physical_device, error("querying the surface"));
        // SAFETY: `new`'s caller promised that the surface lives.
        let (limits, formats, modes) = unsafe {
            (
                queries.get_physical_device_surface_capabilities(physical_device, self.raw).map_err(&failed)?,
                queries.get_physical_device_surface_formats(physical_device, self.raw).map_err(&failed)?,
                queries.get_physical_device_surface_present_modes(physical_device, self.raw).map_err(failed)?,
            )
        };
        if !limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(Error::Unsupported("the surface's images cannot be copied to".into()));
        }
        let color_space = options.color_space;
        let blittable = stand_ins(format).iter().copied().filter(|&other| super::copy::can_blit(queue, format, other));
        let mut candidates = std::iter::once(format).chain(blittable);
        let chosen = candidates.find(|&format| formats.contains(&vk::SurfaceFormatKHR { format, color_space }));
        let image_format = chosen.ok_or_else(|| {
            let offered: Vec<_> = formats.iter().map(|offered| (offered.format, offered.color_space)).collect();
            Error::invalid("color", format_args!("{format:?} in {color_space:?}"), format!("give one of {offered:?}"))
        })?;
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let extent = match limits.current_extent {
            // The window takes the swapchain's size.
            vk::Extent2D { width: u32::MAX, .. } => vk::Extent2D {
                width: size.width.max(least.width).min(most.width),
                height: size.height.max(least.height).min(most.height),
            },
            extent => extent,
        };
        let (alphas, identity) = (limits.supported_composite_alpha, vk::SurfaceTransformFlagsKHR::IDENTITY);
        let first_alpha = vk::CompositeAlphaFlagsKHR::from_raw(alphas.as_raw() & alphas.as_raw().wrapping_neg());
        let timed = bindings::SWAPCHAIN_CREATE_PRESENT_ID_2 | bindings::SWAPCHAIN_CREATE_PRESENT_TIMING;
        Ok(vk::SwapchainCreateInfoKHR::default()
            .flags(if self.present_timing.is_some() { timed } else { Default::default() })
            .surface(self.raw)
            .min_image_count(present::image_count(limits.min_image_count, limits.max_image_count, MOST_FACTOR).images)
            .image_format(image_format)
            .image_color_space(color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(if limits.supported_transforms.contains(identity) {
                identity
            } else {
                limits.current_transform
            })
            .composite_alpha(if alphas.contains(options.composite_alpha) {
                options.composite_alpha
            } else {
                first_alpha
            })
            .present_mode(present_mode(&modes, options.refresh))
            .clipped(true))
    }
}

fn present_mode(offered: &[vk::PresentModeKHR], refresh: Refresh) -> vk::PresentModeKHR {
    let relaxed = offered.contains(&vk::PresentModeKHR::FIFO_RELAXED).then_some(PresentMode::FifoRelaxed);
    match present::choose_mode(relaxed.as_slice(), refresh) {
        PresentMode::FifoRelaxed => vk::PresentModeKHR::FIFO_RELAXED,
        _ => vk::PresentModeKHR::FIFO,
    }
}
