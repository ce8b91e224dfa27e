//! The images that the program renders into, and who has each.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use framelift_core::{Result, Size};
use framelift_layer_base::{find, lock, slice};
use framelift_vulkan::objects::OwnedImage;
use framelift_vulkan::stream::StreamImage;
use framelift_vulkan::{Device, Image};

#[derive(Clone, Copy)]
struct Holder {
    free: bool,
    /// The last frame that was presented in it.
    frame: u64,
}

pub struct Images {
    owned: Vec<OwnedImage>,
    /// Any of their queue families may use them with no change of ownership.
    pub shared: bool,
    holders: Mutex<Vec<Holder>>,
    freed: Condvar,
}

/// The presenter's hold on an image.
struct Lease(Arc<Images>, usize);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.release(self.1);
    }
}

impl Images {
    /// Images as the swapchain's would be, which the presenter can also sample and copy from.
    ///
    /// # Safety
    /// `info` is valid for `device`, and `family` is that of the layer's queue.
    pub unsafe fn new(
        device: &Device,
        info: &vk::SwapchainCreateInfoKHR<'_>,
        count: usize,
        family: u32,
    ) -> Result<Self> {
        use vk::{ImageCreateFlags as Flags, ImageUsageFlags as Usage};
        let mut image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(info.image_format)
            .extent(info.image_extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(info.image_usage | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let (mut families, shared) = (vec![family], info.image_sharing_mode == vk::SharingMode::CONCURRENT);
        if shared {
            // SAFETY: the caller's promise.
            let theirs = unsafe { slice(info.p_queue_family_indices, info.queue_family_index_count) };
            families.extend(theirs.iter().filter(|&&other| other != family));
            image = image.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        // SAFETY: the caller's promise.
        let mut formats =
            unsafe { find::<vk::ImageFormatListCreateInfo<'_>>(info.p_next).map(|list| *list) }.unwrap_or_default();
        formats.p_next = std::ptr::null();
        if info.flags.contains(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT) {
            image = image.flags(Flags::MUTABLE_FORMAT | Flags::EXTENDED_USAGE).push_next(&mut formats);
        }
        // SAFETY: the surface allows the program's usage, and the layer has checked the format for its own.
        let create = |_| unsafe {
            OwnedImage::from_info(device, "swapchain image", &image, Usage::SAMPLED | Usage::TRANSFER_SRC)
        };
        let holders = vec![Holder { free: true, frame: 0 }; count].into();
        Ok(Self { owned: (0..count).map(create).collect::<Result<_>>()?, shared, holders, freed: Condvar::new() })
    }

    pub fn size(&self) -> Size {
        self.owned[0].image.size
    }

    pub fn all(&self) -> Vec<Image> {
        self.owned.iter().map(|owned| owned.image).collect()
    }

    /// Gives the program the image that has been free longest, with the last frame presented in it.
    pub fn acquire(&self, timeout: Duration) -> Option<(usize, u64)> {
        let woken = self
            .freed
            .wait_timeout_while(lock(&self.holders), timeout, |holders| !holders.iter().any(|holder| holder.free));
        let mut holders = woken.unwrap_or_else(PoisonError::into_inner).0;
        let (index, holder) =
            holders.iter_mut().enumerate().filter(|(_, holder)| holder.free).min_by_key(|(_, holder)| holder.frame)?;
        holder.free = false;
        Some((index, holder.frame))
    }

    pub fn release(&self, index: usize) {
        lock(&self.holders)[index].free = true;
        self.freed.notify_one();
    }

    /// Passes an image from the program to the presenter, until that drops the last clone of the result.
    pub fn lend(self: &Arc<Self>, device: &Device, index: usize, frame: u64) -> StreamImage {
        lock(&self.holders)[index].frame = frame;
        let lease = Arc::new(Lease(self.clone(), index));
        // SAFETY: a presented image is in this layout, the lease keeps it, and the program cannot acquire it meanwhile.
        unsafe { StreamImage::new(device, self.owned[index].image, vk::ImageLayout::PRESENT_SRC_KHR, lease) }
    }
}
