//! The wgpu side of a [`Gpu`](crate::Gpu).

use framelift_core::{Error, Format, Rect, Result, Size};
use framelift_wgpu::{Buffer, Device, Image, to_wgpu_format};
use wgpu::{BufferUsages, DeviceType, Features, TextureUsages};

use crate::{DeviceInfo, FeatureLevel, GpuOptions, Pixels};

pub struct Session {
    pub device: Device,
    pub info: DeviceInfo,
    queue: wgpu::Queue,
    /// The buffer of the last download; a new one would cost more than the copy.
    readable: std::sync::Mutex<Option<wgpu::Buffer>>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Backend(format!("wgpu failed: {error}"))
}

fn features(adapter: &wgpu::Adapter, level: FeatureLevel) -> Features {
    let useful = Device::USEFUL_FEATURES | Features::TEXTURE_FORMAT_16BIT_NORM;
    let wanted = match level {
        FeatureLevel::Baseline => Features::empty(),
        // A processor only pretends to have 16-bit arithmetic, at several times the cost.
        FeatureLevel::NoMatrices | FeatureLevel::Fastest if adapter.get_info().device_type == DeviceType::Cpu => {
            useful - Features::SHADER_F16
        }
        _ => useful,
    };
    (wanted | Device::TIMING_FEATURES) & adapter.features()
}

/// The adapters, the most capable kind first.
pub fn adapters() -> Vec<(wgpu::Adapter, DeviceInfo)> {
    // The default flags check each indirect dispatch with another, which framelift's own grids do not need.
    let flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let describe = |adapter: wgpu::Adapter| {
        let about = adapter.get_info();
        let info = DeviceInfo {
            name: about.name,
            driver: format!("{} {}", about.driver, about.driver_info),
            api: format!("wgpu on {:?}", about.backend),
            kind: match about.device_type {
                DeviceType::DiscreteGpu => "discrete",
                DeviceType::IntegratedGpu => "integrated",
                DeviceType::Cpu => "cpu",
                DeviceType::VirtualGpu | DeviceType::Other => "other",
            },
            capabilities: Device::query_capabilities(
                &adapter,
                features(&adapter, FeatureLevel::Fastest),
                &adapter.limits(),
            ),
        };
        (adapter, info)
    };
    let mut found = Vec::from_iter(
        pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY)).into_iter().map(describe),
    );
    found.sort_by_key(|(_, info)| info.rank());
    found
}

impl Session {
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let mut adapters = adapters();
        let chosen = DeviceInfo::choose(adapters.iter().map(|(_, info)| info), options.device.as_deref())?;
        let (adapter, info) = adapters.swap_remove(chosen);
        let required_limits =
            if options.features == FeatureLevel::Baseline { wgpu::Limits::default() } else { adapter.limits() };
        let required_features = features(&adapter, options.features);
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        });
        let (raw, queue) = pollster::block_on(request).map_err(failed)?;
        let device = Device::new(&adapter, &raw, &queue);
        Ok(Self {
            info: DeviceInfo { capabilities: device.capabilities(), ..info },
            device,
            queue,
            readable: None.into(),
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.raw().create_command_encoder(&Default::default())
    }

    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Result<Option<wgpu::SubmissionIndex>> {
        self.device.catching("submitting commands", || self.queue.submit([commands]))
    }

    /// Waits for one submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    /// wgpu's name for a format that this device has, and that pixels can be copied into.
    pub fn format(&self, format: Format) -> Result<wgpu::TextureFormat> {
        let found = to_wgpu_format(format).filter(|found| {
            self.device.raw().features().contains(found.required_features())
                && (!found.has_depth_aspect() || format == Format::Depth16)
        });
        found.ok_or_else(|| Error::Unsupported(format!("wgpu cannot upload {format:?} on this device")))
    }

    pub fn image(&self, format: Format, size: Size) -> Result<Image> {
        size.ensure_within("texture", self.info.capabilities.max_size)?;
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, self.info.capabilities.storage_formats.contains(format));
        let description = framelift_wgpu::describe_texture("texture", self.format(format)?, size, usage);
        self.device.catching("creating a texture", || Image::new(&self.device.raw().create_texture(&description)))?
    }

    pub fn upload(&self, image: &Image, rect: Rect, pixels: &Pixels) -> Result<()> {
        let (destination, extent) = image.copy(rect);
        let bytes_per_row = Some(rect.size.width * pixels.format.bytes());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.device.catching("uploading", || self.queue.write_texture(destination, &pixels.bytes, layout, extent))
    }

    pub fn download(&self, image: &Image, rect: Rect, format: Format, bytes: &mut Vec<u8>) -> Result<()> {
        let row_bytes = rect.size.width * format.bytes();
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            let (source, extent) = image.copy(rect);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, extent);
        };
        bytes.resize(row_bytes as usize * rect.size.height as usize, 0);
        let unpad = |padded: &[u8]| crate::copying::copy_rows(bytes, row_bytes as usize, padded, stride as usize);
        self.fetch(u64::from(stride) * u64::from(rect.size.height), copy, unpad)
    }

    pub fn buffer(&self, size: u64) -> Result<Buffer> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.device.catching("creating a buffer", || Buffer(self.create_buffer(size, usage)))
    }

    pub fn write(&self, Buffer(buffer): &Buffer, bytes: &[u8]) -> Result<()> {
        self.device.catching("uploading", || self.queue.write_buffer(buffer, 0, bytes))
    }

    pub fn read(&self, Buffer(source): &Buffer) -> Result<Vec<u8>> {
        self.fetch(
            source.size(),
            |encoder, buffer| encoder.copy_buffer_to_buffer(source, 0, buffer, 0, None),
            <[u8]>::to_vec,
        )
    }

    fn create_buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.raw().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Waits for the `size` bytes that `copy` puts into a buffer, and has them `read`.
    fn fetch<T>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let mut kept = self.readable.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let (buffer, commands) = self.device.catching("downloading", || {
            let create = || self.create_buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let buffer = kept.take().filter(|buffer| buffer.size() >= size).unwrap_or_else(create);
            let mut encoder = self.encoder();
            copy(&mut encoder, &buffer);
            // A failure shows when the range is asked for.
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..size, drop);
            (buffer, encoder.finish())
        })?;
        self.wait(self.submit(commands)?)?;
        self.device.ensure_not_lost()?;
        let result = read(&buffer.get_mapped_range(..size).map_err(failed)?);
        kept.insert(buffer).unmap();
        Ok(result)
    }
}
