//! The Vulkan side of a [`Gpu`](crate::Gpu).

use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;
use framelift_core::{Format, Rect, Result, Size};
use framelift_vulkan::objects::{OwnedBuffer, OwnedImage, Place};
use framelift_vulkan::{Buffer, BufferState, Device, DeviceOptions, Image, ImageState};

use super::{Host, Queue};
use crate::Pixels;

pub struct Session {
    queue: Mutex<Queue>,
    staging: Mutex<Option<OwnedBuffer>>,
    pub device: Device,
    // Last, so that it outlives the rest.
    pub host: Host,
}

impl Session {
    pub fn new(host: Host) -> Result<Self> {
        // SAFETY: the host is dropped last, whatever is made from the device holds the session, and the queue is ours.
        let (queue, device) = unsafe {
            let device = host.wrap(DeviceOptions::default())?;
            (Queue::new(&device, host.queue_family)?.into(), device)
        };
        Ok(Self { queue, staging: Mutex::default(), device, host })
    }

    pub fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn image(&self, format: Format, size: Size) -> Result<OwnedImage> {
        use vk::ImageUsageFlags as Usage;
        let mut usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if self.device.capabilities().storage_formats.contains(format) {
            usage |= Usage::STORAGE;
        }
        let owned = OwnedImage::new(&self.device, "texture", format, size, usage)?;
        self.transfer(&owned.image, ImageState::UNDEFINED, vk::ImageLayout::GENERAL, |_| ())?;
        Ok(owned)
    }

    /// `pixels` fill `rect`, which lies in the image.
    pub fn upload(&self, image: &Image, rect: Rect, pixels: &Pixels) -> Result<()> {
        let raw = self.device.raw();
        // SAFETY: the staging buffer is idle and large enough, and the rectangle lies in the image.
        self.with_staging(pixels.bytes.len(), |staging| unsafe {
            crate::copying::copy(&mut staging.contents()[..pixels.bytes.len()], &pixels.bytes);
            let (layout, regions) = (vk::ImageLayout::TRANSFER_DST_OPTIMAL, [image.buffer_copy(rect, 0)]);
            self.transfer(image, ImageState::GENERAL, layout, |commands| {
                raw.cmd_copy_buffer_to_image(commands, *staging.buffer, image.image, layout, &regions);
            })
        })
    }

    /// `rect` lies in the image.
    pub fn download(&self, image: &Image, rect: Rect, format: Format, bytes: &mut Vec<u8>) -> Result<()> {
        let (raw, length) = (self.device.raw(), Pixels::length(format, rect.size));
        // SAFETY: the staging buffer is large enough, and idle again after the transfer; the rectangle lies in the image.
        self.with_staging(length, |staging| unsafe {
            let (layout, regions) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, [image.buffer_copy(rect, 0)]);
            self.transfer(image, ImageState::GENERAL, layout, |commands| {
                raw.cmd_copy_image_to_buffer(commands, image.image, layout, *staging.buffer, &regions);
            })?;
            bytes.resize(length, 0);
            crate::copying::copy(bytes, staging.contents());
            Ok(())
        })
    }

    /// A storage buffer of zeros, as effects take it and with its owner.
    pub fn buffer(&self, bytes: u64) -> Result<(Buffer, OwnedBuffer)> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let owned = OwnedBuffer::new(&self.device, "buffer", bytes, usage, Place::Device)?;
        // SAFETY: the buffer is new, and a whole number of words long.
        self.between_barriers(|commands| unsafe {
            self.device.raw().cmd_fill_buffer(commands, *owned.buffer, 0, bytes, 0)
        })?;
        Ok((Buffer::new(*owned.buffer, bytes, usage), owned))
    }

    /// `bytes` fit in the buffer.
    pub fn write(&self, buffer: &Buffer, bytes: &[u8]) -> Result<()> {
        self.with_staging(bytes.len(), |staging| {
            // SAFETY: the staging buffer is idle.
            unsafe { staging.contents()[..bytes.len()].copy_from_slice(bytes) };
            self.copy(*staging.buffer, buffer.buffer, bytes.len() as u64)
        })
    }

    pub fn read(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        self.with_staging(buffer.bytes as usize, |staging| {
            self.copy(buffer.buffer, *staging.buffer, buffer.bytes)?;
            // SAFETY: the staging buffer is idle again.
            Ok(unsafe { staging.contents() }[..buffer.bytes as usize].to_vec())
        })
    }

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, bytes: u64) -> Result<()> {
        let regions = [vk::BufferCopy::default().size(bytes)];
        // SAFETY: both buffers are at least that long.
        self.between_barriers(|commands| unsafe { self.device.raw().cmd_copy_buffer(commands, from, to, &regions) })
    }

    /// Runs `work` between full barriers, and waits.
    fn between_barriers(&self, work: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let (raw, any, mut queue) = (self.device.raw(), BufferState::ANY, self.queue());
        let memory = [vk::MemoryBarrier::default().src_access_mask(any.access).dst_access_mask(any.access)];
        let (flags, or_host) = (vk::DependencyFlags::empty(), any.stage | vk::PipelineStageFlags::HOST);
        // SAFETY: the command buffer is recording.
        queue.submit(|commands, _| unsafe {
            raw.cmd_pipeline_barrier(commands, any.stage, any.stage, flags, &memory, &[], &[]);
            work(commands);
            raw.cmd_pipeline_barrier(commands, any.stage, or_host, flags, &memory, &[], &[]);
            Ok(())
        })?;
        queue.finish()
    }

    fn with_staging<T>(&self, bytes: usize, work: impl FnOnce(&mut OwnedBuffer) -> Result<T>) -> Result<T> {
        let mut kept = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let create = || OwnedBuffer::new(&self.device, "staging", bytes as u64, usage, Place::Host);
        let staging = kept.take().filter(|staging| staging.size() >= bytes).map_or_else(create, Ok)?;
        work(kept.insert(staging))
    }

    /// Runs `copy` between full barriers, with `image` in `layout`, leaves it in the general one, and waits.
    fn transfer(
        &self,
        image: &Image,
        from: ImageState,
        layout: vk::ImageLayout,
        copy: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        let (raw, any, during) = (self.device.raw(), ImageState::GENERAL, ImageState::any_use(layout));
        // SAFETY: the command buffer is recording, and the image is in state `from`.
        let change = |commands, barrier| unsafe {
            raw.cmd_pipeline_barrier(
                commands,
                any.stage,
                any.stage,
                vk::DependencyFlags::empty(),
                &[],
                &[],
                &[barrier],
            );
        };
        self.between_barriers(|commands| {
            change(commands, image.barrier(from, during));
            copy(commands);
            change(commands, image.barrier(during, any));
        })
    }
}
