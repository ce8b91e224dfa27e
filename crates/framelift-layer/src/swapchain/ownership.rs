//! Moves an image to the layer's queue family, for a program that presents from another.

use ash::vk;
use framelift_core::Result;
use framelift_vulkan::objects::Owned;
use framelift_vulkan::{Device, Image, ImageState, error};

/// For each image, one half of the transfer.
struct Half {
    commands: Vec<vk::CommandBuffer>,
    _pool: Owned<vk::CommandPool>,
}

/// The commands that pass a swapchain's exclusive images from one family to the layer's.
pub struct Transfer {
    pub from_family: u32,
    release: Half,
    acquire: Half,
    /// Reaches a frame's number when the program's queue has let go of it.
    pub released: Owned<vk::Semaphore>,
}

impl Transfer {
    /// # Safety
    /// The device has queues of both families, and the images outlive the result.
    pub unsafe fn new(device: &Device, images: &[Image], [from_family, to_family]: [u32; 2]) -> Result<Self> {
        let (raw, doing) = (device.raw(), "recording a change of queue family");
        let presented =
            ImageState { access: vk::AccessFlags::empty(), ..ImageState::any_use(vk::ImageLayout::PRESENT_SRC_KHR) };
        // SAFETY: the caller's promise; each call takes what the calls before it made.
        let half = |family| unsafe {
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = Owned::new(device, doing, raw.create_command_pool(&pool, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool);
            let all = raw.allocate_command_buffers(&info.command_buffer_count(images.len() as u32));
            let all = all.map_err(error(doing))?;
            // An image whose frame was dropped can be presented again while its last transfer is pending.
            let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
            for (&commands, image) in all.iter().zip(images) {
                let barrier = image.barrier(presented, presented);
                let barriers = [barrier.src_queue_family_index(from_family).dst_queue_family_index(to_family)];
                raw.begin_command_buffer(commands, &begin).map_err(error(doing))?;
                raw.cmd_pipeline_barrier(
                    commands,
                    presented.stage,
                    presented.stage,
                    Default::default(),
                    &[],
                    &[],
                    &barriers,
                );
                raw.end_command_buffer(commands).map_err(error(doing))?;
            }
            Result::Ok(Half { commands: all, _pool: pool })
        };
        // SAFETY: the layer enabled timeline semaphores.
        let released = unsafe { Owned::timeline(device) }?;
        Ok(Self { from_family, release: half(from_family)?, acquire: half(to_family)?, released })
    }

    /// What the program's queue runs for image `index`, and what the layer's then does.
    pub fn commands(&self, index: usize) -> [vk::CommandBuffer; 2] {
        [&self.release, &self.acquire].map(|half| half.commands[index])
    }
}
