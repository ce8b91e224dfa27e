//! The Vulkan that any host has already: a device, images, and a command buffer and a fence for each frame in flight.
//!
//! Every `unsafe fn` here asks that the instance outlives the host, and that each frame is begun, filled and submitted
//! in turn.

use anyhow::{Context, Result};
use framelift::vulkan::ash::{self, vk};
use framelift::vulkan::{Image, ImageState};
use framelift::{Rect, Size};

pub const FRAMES_IN_FLIGHT: u64 = 2;
/// A frame's uploads go in the first half of its buffer, and its download in the second.
const HALF_BUFFER_BYTES: usize = 1 << 20;

struct Frame {
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    buffer: vk::Buffer,
    mapped: *mut u8,
}

pub struct Host {
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    memory_types: vk::PhysicalDeviceMemoryProperties,
    frames: Vec<Frame>,
    images: Vec<Image>,
    memory: Vec<vk::DeviceMemory>,
}

impl Host {
    pub unsafe fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: vk::DeviceCreateInfo<'_>,
    ) -> Result<Self> {
        // SAFETY: each call takes what the calls before it made.
        unsafe {
            let families = instance.get_physical_device_queue_family_properties(physical_device);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.context("the device has no compute queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let device = instance.create_device(physical_device, &info.queue_create_infos(&queues), None)?;
            let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(flags);
            let mut host = Self {
                queue: device.get_device_queue(family, 0),
                pool: device.create_command_pool(&info, None)?,
                memory_types: instance.get_physical_device_memory_properties(physical_device),
                frames: Vec::new(),
                images: Vec::new(),
                memory: Vec::new(),
                device: device.clone(),
            };
            let info = vk::CommandBufferAllocateInfo::default().command_pool(host.pool);
            for commands in device.allocate_command_buffers(&info.command_buffer_count(FRAMES_IN_FLIGHT as u32))? {
                let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
                let info = vk::BufferCreateInfo::default().size(2 * HALF_BUFFER_BYTES as u64).usage(usage);
                let buffer = device.create_buffer(&info, None)?;
                let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
                let memory = host.allocate(device.get_buffer_memory_requirements(buffer), visible)?;
                device.bind_buffer_memory(buffer, memory, 0)?;
                let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast();
                let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
                host.frames.push(Frame { commands, fence: device.create_fence(&info, None)?, buffer, mapped });
            }
            Ok(host)
        }
    }

    unsafe fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let mut types = (0..).zip(self.memory_types.memory_types_as_slice());
        let found =
            types.find(|(index, kind)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(flags));
        let (index, _) = found.context("the device has no suitable memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the device lists that type.
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        self.memory.push(memory);
        Ok(memory)
    }

    /// framelift's inputs need `SAMPLED`. Its outputs need `STORAGE`, or `TRANSFER_DST` if shaders cannot write the format.
    pub unsafe fn image(&mut self, format: vk::Format, size: Size) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::ImageCreateInfo {
            image_type: vk::ImageType::TYPE_2D,
            format,
            extent: vk::Extent3D { width: size.width, height: size.height, depth: 1 },
            mip_levels: 1,
            array_layers: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            usage,
            ..Default::default()
        };
        // SAFETY: each call takes what the calls before it made.
        unsafe {
            let mut image =
                Image::new(self.device.create_image(&info, None)?, vk::ImageView::null(), format, size, usage);
            let needs = self.device.get_image_memory_requirements(image.image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(image.image, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default().image(image.image).view_type(vk::ImageViewType::TYPE_2D);
            image.view = self
                .device
                .create_image_view(&info.format(format).subresource_range(image.subresource_range()), None)?;
            self.images.push(image);
            Ok(image)
        }
    }

    fn frame(&self, id: u64) -> &Frame {
        &self.frames[(id % FRAMES_IN_FLIGHT) as usize]
    }

    /// Waits for frame `id - FRAMES_IN_FLIGHT`, and begins its command buffer anew.
    pub unsafe fn begin(&self, id: u64) -> Result<vk::CommandBuffer> {
        let frame = self.frame(id);
        // SAFETY: once the fence has signalled, the command buffer is idle.
        unsafe {
            self.device.wait_for_fences(&[frame.fence], true, u64::MAX)?;
            self.device.reset_fences(&[frame.fence])?;
            self.device.begin_command_buffer(frame.commands, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok(frame.commands)
    }

    /// Fills images, and leaves them in the layout `TRANSFER_DST_OPTIMAL`.
    pub unsafe fn upload<'a>(&self, id: u64, images: impl Iterator<Item = (&'a Image, Vec<u8>)>) {
        let (frame, filled, mut offset) =
            (self.frame(id), ImageState::any_use(vk::ImageLayout::TRANSFER_DST_OPTIMAL), 0);
        for (image, bytes) in images {
            assert!(offset + bytes.len() <= HALF_BUFFER_BYTES);
            let region = image.buffer_copy(Rect::new(0, 0, image.size), 0).buffer_offset(offset as u64);
            let (barrier, flags) = (image.barrier(ImageState::UNDEFINED, filled), vk::DependencyFlags::empty());
            // SAFETY: the buffer is idle and has room.
            unsafe {
                frame.mapped.add(offset).copy_from(bytes.as_ptr(), bytes.len());
                self.device.cmd_pipeline_barrier(
                    frame.commands,
                    filled.stage,
                    filled.stage,
                    flags,
                    &[],
                    &[],
                    &[barrier],
                );
                self.device.cmd_copy_buffer_to_image(
                    frame.commands,
                    frame.buffer,
                    image.image,
                    filled.layout,
                    &[region],
                );
            }
            offset += bytes.len();
        }
    }

    /// Copies an RGBA8 image in the layout `TRANSFER_SRC_OPTIMAL` to where [`Self::downloaded`] finds it.
    pub unsafe fn download(&self, id: u64, image: &Image) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        assert!(4 * image.size.area() as usize <= HALF_BUFFER_BYTES);
        let (frame, layout, flags) =
            (self.frame(id), vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::DependencyFlags::empty());
        let region = image.buffer_copy(Rect::new(0, 0, image.size), 0).buffer_offset(HALF_BUFFER_BYTES as u64);
        let visible =
            vk::MemoryBarrier::default().src_access_mask(Access::TRANSFER_WRITE).dst_access_mask(Access::HOST_READ);
        // SAFETY: the buffer has room.
        unsafe {
            self.device.cmd_copy_image_to_buffer(frame.commands, image.image, layout, frame.buffer, &[region]);
            self.device.cmd_pipeline_barrier(frame.commands, Stage::TRANSFER, Stage::HOST, flags, &[visible], &[], &[]);
        }
    }

    /// What a finished frame downloaded.
    pub unsafe fn downloaded(&self, id: u64, size: Size) -> &[[u8; 4]] {
        // SAFETY: `download` put that many pixels there.
        unsafe { std::slice::from_raw_parts(self.frame(id).mapped.add(HALF_BUFFER_BYTES).cast(), size.area() as usize) }
    }

    pub unsafe fn submit(&self, id: u64) -> Result<()> {
        let (commands, fence) = ([self.frame(id).commands], self.frame(id).fence);
        // SAFETY: the command buffer is recording, and the fence is reset.
        unsafe {
            self.device.end_command_buffer(commands[0])?;
            Ok(self.device.queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&commands)], fence)?)
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and all of this was made from it.
        unsafe {
            self.device.device_wait_idle().ok();
            for frame in &self.frames {
                self.device.destroy_fence(frame.fence, None);
                self.device.destroy_buffer(frame.buffer, None);
            }
            for image in &self.images {
                self.device.destroy_image_view(image.view, None);
                self.device.destroy_image(image.image, None);
            }
            self.memory.iter().for_each(|&memory| self.device.free_memory(memory, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
        }
    }
}
