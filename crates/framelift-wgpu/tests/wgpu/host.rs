//! A host of its own, with a default device.

use framelift_core::{HostImage, Rect, Size};
use framelift_wgpu::{Device, Image, describe_texture};
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

pub const RENDER: Size = Size::new(32, 16);
/// A row of 256 bytes, as copies ask.
pub const DISPLAY: Size = Size::new(64, 32);

pub struct Host {
    pub device: Device,
    pub queue: wgpu::Queue,
    adapter: wgpu::Adapter,
}

impl Host {
    pub fn new() -> Self {
        Self::on(pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap())
    }

    pub fn with_another_device(&self) -> Self {
        Self::on(self.adapter.clone())
    }

    /// Another device, which compiles through a pipeline cache. Only wgpu's Vulkan has those.
    pub fn with_pipeline_cache(&self) -> Option<Self> {
        let wanted = wgpu::DeviceDescriptor { required_features: wgpu::Features::PIPELINE_CACHE, ..Default::default() };
        let (device, queue) = pollster::block_on(self.adapter.request_device(&wanted)).ok()?;
        let empty = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: false };
        // SAFETY: it is given no data.
        let cache = unsafe { device.create_pipeline_cache(&empty) };
        let device = Device::new(&self.adapter, &device, &queue).with_pipeline_cache(cache);
        Some(Self { device, queue, adapter: self.adapter.clone() })
    }

    fn on(adapter: wgpu::Adapter) -> Self {
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Self { device: Device::new(&adapter, &device, &queue), queue, adapter }
    }

    /// An RGBA8 image with the grey level that `level` gives for each pixel's index.
    pub fn image(&self, size: Size, level: impl Fn(u64) -> u8) -> Image {
        let pixels = Vec::from_iter((0..size.area()).map(level).map(|level| [level, level, level, 255]));
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let description = describe_texture("color", TextureFormat::Rgba8Unorm, size, usage);
        let (raw, bytes) = (self.device.raw(), pixels.as_flattened());
        Image::new(&raw.create_texture_with_data(&self.queue, &description, Default::default(), bytes)).unwrap()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.raw().create_command_encoder(&Default::default())
    }

    /// The bytes of an image of display size.
    pub fn read(&self, image: &Image) -> Vec<u8> {
        let (raw, mut encoder) = (self.device.raw(), self.encoder());
        let (size, usage) = (4 * DISPLAY.area(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let buffer = raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * DISPLAY.width), ..Default::default() };
        let (source, extent) = image.copy(Rect::new(0, 0, image.info().size));
        encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, extent);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        raw.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }
}
