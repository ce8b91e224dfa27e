use std::sync::Arc;

use ash::vk;
use framelift_core::{Memory, Plan, Result};

use crate::objects::{OwnedBuffer, OwnedImage};
use crate::pipelines::Pipeline;
use crate::{Device, Place};

/// A plan, made real.
pub struct Resources {
    pub plan: Plan,
    pub pipelines: Vec<Arc<Pipeline>>,
    pub images: Vec<OwnedImage>,
    pub buffers: Vec<OwnedBuffer>,
}

impl Resources {
    pub fn new(device: &Device, plan: Plan) -> Result<Self> {
        use vk::{BufferUsageFlags as BufferUsage, ImageUsageFlags as ImageUsage};
        plan.validate()?;
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let images =
            plan.images.iter().map(|image| OwnedImage::new(device, image.name, image.format, image.size, usage));
        let usage = BufferUsage::STORAGE_BUFFER
            | BufferUsage::INDIRECT_BUFFER
            | BufferUsage::TRANSFER_SRC
            | BufferUsage::TRANSFER_DST;
        let buffers =
            plan.buffers.iter().map(|buffer| OwnedBuffer::new(device, buffer.name, buffer.bytes, usage, Place::Device));
        Ok(Self {
            images: images.collect::<Result<_>>()?,
            buffers: buffers.collect::<Result<_>>()?,
            pipelines: Pipeline::all(device, &plan)?,
            plan,
        })
    }

    pub fn memory(&self) -> Memory {
        let mut memory = Memory::default();
        self.images.iter().zip(&self.plan.images).for_each(|(image, plan)| memory.add(image.bytes(), plan.lifetime));
        self.buffers
            .iter()
            .zip(&self.plan.buffers)
            .for_each(|(buffer, plan)| memory.add(buffer.bytes(), plan.lifetime));
        memory
    }
}
