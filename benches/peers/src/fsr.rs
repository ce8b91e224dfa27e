//! The `wgpu-ffx` port of FSR 3's upscaler, on a device of its own.

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Context, Result};
use framelift_cli::frame::Frame;
use framelift_cli::sequence::{FrameEntry, Manifest};
use framelift_core::{Format, Size};
use framelift_offline::Pixels;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};
use wgpu_ffx::{FsrContext, FsrContextFlags, FsrContextInfo, FsrDispatchFlags, FsrDispatchInfo, FsrView};

/// The frames whose times are kept; a query set holds two timestamps for each.
pub const TIMED_FRAMES: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;
const FRAMES_IN_FLIGHT: usize = 3;

/// A frame on the port's device.
pub struct Inputs {
    entry: FrameEntry,
    color: wgpu::Texture,
    depth: wgpu::Texture,
    /// For playing forward, and backward.
    motion: [wgpu::Texture; 2],
    reactive: Option<wgpu::Texture>,
}

pub struct Fsr {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: FsrContext,
    view: FsrView,
    manifest: Manifest,
    dilated_depth: wgpu::Texture,
    dilated_motion: wgpu::Texture,
    previous_depth: wgpu::Buffer,
    output: wgpu::Texture,
    timestamps: wgpu::QuerySet,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

fn describe(format: TextureFormat, size: Size, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Fsr {
    /// Opens the Vulkan device called `device_name`, for HDR frames with an exposure of 1.
    pub fn new(device_name: &str, manifest: &Manifest) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
        let adapter = adapters.into_iter().find(|adapter| adapter.get_info().name == device_name);
        let adapter = adapter.with_context(|| format!("wgpu does not offer {device_name}"))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() - wgpu::Features::all_experimental_mask(),
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;

        let mut flags = FsrContextFlags::HIGH_DYNAMIC_RANGE;
        flags.set(FsrContextFlags::DEPTH_INVERTED, manifest.depth_range().inverted);
        flags.set(FsrContextFlags::DEPTH_INFINITE, manifest.depth_range().infinite);
        let context = FsrContext::new(FsrContextInfo { device: device.clone(), flags });
        let (render, display) = (Size::from(manifest.render_size), Size::from(manifest.display_size));
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let storage = |format, size| device.create_texture(&describe(format, size, usage));
        let (ty, count) = (wgpu::QueryType::Timestamp, wgpu::QUERY_SET_MAX_QUERIES);
        Ok(Self {
            view: context.create_view(&queue, manifest.render_size, manifest.display_size),
            manifest: manifest.clone(),
            dilated_depth: storage(TextureFormat::R32Float, render),
            dilated_motion: storage(TextureFormat::Rg16Float, render),
            previous_depth: buffer(&device, 4 * render.area(), BufferUsages::STORAGE | BufferUsages::COPY_DST),
            output: storage(TextureFormat::Rgba16Float, display),
            timestamps: device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count }),
            in_flight: VecDeque::new(),
            context,
            device,
            queue,
        })
    }

    pub fn upload(&self, frame: &Frame<Pixels>) -> Result<Inputs> {
        let upload = |pixels: &Pixels| {
            let format = match pixels.format {
                Format::Rgba16Float => TextureFormat::Rgba16Float,
                Format::R32Float => TextureFormat::R32Float,
                Format::Rg16Float => TextureFormat::Rg16Float,
                Format::R8Unorm => TextureFormat::R8Unorm,
                other => unreachable!("frames are not read as {other:?}"),
            };
            let description = describe(format, pixels.size, TextureUsages::COPY_DST);
            self.device.create_texture_with_data(&self.queue, &description, Default::default(), &pixels.bytes)
        };
        // The port's last pass reads the host's motion where AMD's reads its own dilated copy, and so ignores the scale.
        // Only motion in UV units is right for both passes; in pixels, the port loses all history and about 6 dB.
        let motion = frame.motion.as_ref().context("FSR needs motion")?;
        let (pixels, [width, height]) = (motion.to_rgba(), motion.size.to_f32());
        let in_uv = |sign: f32| {
            upload(&Pixels::from_fn(motion.format, motion.size, |x, y| {
                let [right, down, ..] = pixels[(y * motion.size.width + x) as usize];
                [sign * right / width, sign * down / height, 0.0, 0.0]
            }))
        };
        Ok(Inputs {
            entry: frame.entry.clone(),
            color: upload(&frame.color),
            depth: upload(frame.depth.as_ref().context("FSR needs depth")?),
            motion: [1.0, -1.0].map(in_uv),
            reactive: frame.reactive.as_ref().map(upload),
        })
    }

    /// Upscales a frame, and keeps its time under `number`.
    pub fn run(&mut self, number: usize, inputs: &Inputs, backward: bool, reset: bool) -> Result<()> {
        let depth = self.manifest.depth.context("FSR needs the `depth` field of sequence.json")?;
        let planes = [depth.near, depth.far.filter(|_| !depth.infinite).unwrap_or(f32::MAX)];
        let [camera_near, camera_far] = if depth.inverted { [planes[1], planes[0]] } else { planes };
        let info = FsrDispatchInfo {
            color: inputs.color.clone(),
            depth: inputs.depth.clone(),
            motion_vectors: inputs.motion[usize::from(backward)].clone(),
            exposure: None,
            reactive_mask: inputs.reactive.clone(),
            transparency_and_composition: None,
            dilated_depth: self.dilated_depth.clone(),
            dilated_motion_vectors: self.dilated_motion.clone(),
            reconstructed_previous_depth: self.previous_depth.clone(),
            output: self.output.clone(),
            jitter_offset: inputs.entry.jitter,
            motion_vector_scale: Size::from(self.manifest.render_size).to_f32(),
            render_size: self.manifest.render_size,
            upscale_size: self.manifest.display_size,
            enable_sharpening: false,
            sharpness: 0.0,
            frame_time_delta: 1000.0 / 60.0,
            pre_exposure: 1.0,
            reset_history: reset,
            camera_near,
            camera_far,
            camera_fov_y: inputs.entry.fov_y.context("FSR needs `fov_y` in sequence.json")?,
            view_space_to_meters_factor: 1.0,
            flags: FsrDispatchFlags::empty(),
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let first_query = 2 * (number % TIMED_FRAMES) as u32;
        encoder.write_timestamp(&self.timestamps, first_query);
        self.context.dispatch(&mut self.view, &mut encoder, &info)?;
        encoder.write_timestamp(&self.timestamps, first_query + 1);
        self.in_flight.push_back(self.queue.submit([encoder.finish()]));
        if self.in_flight.len() > FRAMES_IN_FLIGHT {
            self.device.poll(wgpu::PollType::Wait { submission_index: self.in_flight.pop_front(), timeout: None })?;
        }
        Ok(())
    }

    /// The GPU times of the latest frames, given their numbers.
    pub fn times_ms(&self, numbers: Range<usize>) -> Result<Vec<f64>> {
        let queries = 2 * numbers.end.min(TIMED_FRAMES) as u32;
        let bytes = u64::from(queries) * 8;
        let resolved = buffer(&self.device, bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&self.read_back(bytes, |encoder, readable| {
            encoder.resolve_query_set(&self.timestamps, 0..queries, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, readable, 0, bytes);
        })?);
        let tick_ms = f64::from(self.queue.get_timestamp_period()) * 1e-6;
        Ok(numbers.map(|number| ticks[number % TIMED_FRAMES]).map(|[from, to]| (to - from) as f64 * tick_ms).collect())
    }

    /// The latest result, as RGBA16F.
    pub fn download(&self) -> Result<Vec<u8>> {
        let size = self.output.size();
        let row_bytes = (8 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded = self.read_back(u64::from(row_bytes) * u64::from(size.height), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(self.output.as_image_copy(), destination, size);
        })?;
        Ok(padded.chunks(row_bytes as usize).map(|row| &row[..8 * size.width as usize]).collect::<Vec<_>>().concat())
    }

    fn read_back(&self, bytes: u64, fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<Vec<u8>> {
        let readable = buffer(&self.device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        fill(&mut encoder, &readable);
        self.queue.submit([encoder.finish()]);
        readable.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("a new buffer can be mapped"));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(readable.get_mapped_range(..).to_vec())
    }

    /// What the port allocates, with the three images that it asks the host for.
    pub fn memory_mib(&self) -> f64 {
        (self.view.estimated_memory_usage() + 3 * self.previous_depth.size()) as f64 / f64::from(1 << 20)
    }
}
