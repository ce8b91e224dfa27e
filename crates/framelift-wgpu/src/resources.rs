use framelift_core::{BufferPlan, ImagePlan, Lifetime, Memory, Plan, Recording, Result};
use wgpu::{BufferUsages, FilterMode, TextureUsages};

use crate::pipelines::{Pipeline, Pipelines};
use crate::staging::{fill, mapped_buffer};
use crate::{Device, Image, describe_texture, to_wgpu_format};

/// A plan, made real. wgpu starts every resource as zeros, as a plan expects.
pub struct Resources {
    pub plan: Plan,
    pub pipelines: Vec<Pipeline>,
    pub images: Vec<Image>,
    pub buffers: Vec<wgpu::Buffer>,
    pub constants: wgpu::Buffer,
    /// Nearest, then linear.
    pub samplers: [wgpu::Sampler; 2],
}

pub fn buffer(device: &wgpu::Device, name: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(name), size, usage, mapped_at_creation: false })
}

impl Resources {
    pub fn new(lent: &Device, plan: Plan) -> Result<Self> {
        #[cfg(not(target_family = "wasm"))]
        Pipelines::prepare(lent, &plan)?;
        let device = lent.raw();
        let image = |plan: &ImagePlan| {
            let format = to_wgpu_format(plan.format).expect("a plan takes its formats from the capabilities");
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_DST;
            Image::new(&device.create_texture(&describe_texture(plan.name, format, plan.size, usage)))
        };
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let storage = |plan: &BufferPlan| match &plan.contents {
            Some(contents) => {
                let buffer = mapped_buffer(lent, plan.name, plan.bytes, usage)?;
                fill(&buffer, contents).map(|()| buffer)
            }
            None => Ok(buffer(device, plan.name, plan.bytes, usage)),
        };
        let sampler = |filter| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            })
        };
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Ok(Self {
            pipelines: plan.pipelines.iter().map(|plan| Pipelines::get(lent, plan)).collect::<Result<_>>()?,
            images: plan.images.iter().map(image).collect::<Result<_>>()?,
            buffers: plan.buffers.iter().map(storage).collect::<Result<_>>()?,
            constants: buffer(device, "constants", Recording::MAX_CONSTANT_BYTES as u64, usage),
            samplers: [FilterMode::Nearest, FilterMode::Linear].map(sampler),
            plan,
        })
    }

    pub fn memory(&self) -> Memory {
        let mut memory = Memory::default();
        for image in &self.plan.images {
            memory.add(image.size.area() * u64::from(image.format.bytes()), image.lifetime);
        }
        self.plan.buffers.iter().for_each(|buffer| memory.add(buffer.bytes, buffer.lifetime));
        memory.add(self.constants.size(), Lifetime::Scratch);
        memory
    }

    /// One of the context's buffers.
    pub fn buffer(&self, buffer: framelift_core::Buffer) -> &wgpu::Buffer {
        match buffer {
            framelift_core::Buffer::Own(index) => &self.buffers[index],
            framelift_core::Buffer::Host(_) => unreachable!("only shaders use the host's buffers"),
        }
    }

    /// One of the context's images, or of the host's.
    pub fn image<'a>(&'a self, image: framelift_core::Image, hosts: &[&'a Image]) -> &'a Image {
        match image {
            framelift_core::Image::Own(index) => &self.images[index],
            framelift_core::Image::Host(index) => hosts[index],
        }
    }
}
