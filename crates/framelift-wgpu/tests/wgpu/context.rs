//! A host of its own, with a default device.

use framelift_core::upscale::{Exposure, UpscaleFrame, UpscaleOptions, Upscaler};
use framelift_core::{Format, Rect, Size};
use framelift_wgpu::{Context, Device, Image, describe_texture};
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

const RENDER: Size = Size::new(32, 16);
/// A row of 256 bytes, as copies ask.
const DISPLAY: Size = Size::new(64, 32);

struct Host {
    device: Device,
    queue: wgpu::Queue,
    depth: Image,
    motion: Image,
}

impl Host {
    fn new() -> Self {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let [depth, motion] = [TextureFormat::Depth24PlusStencil8, TextureFormat::Rg16Float].map(|format| {
            Image::new(&device.create_texture(&describe_texture("guide", format, RENDER, usage))).unwrap()
        });
        Self { device: Device::new(&adapter, &device, &queue), queue, depth, motion }
    }

    fn upscaler(&self) -> Context<Upscaler> {
        let options = UpscaleOptions { output_format: Format::Rgba8Unorm, ..UpscaleOptions::new(DISPLAY) };
        Context::new(&self.device, &options).unwrap()
    }

    /// A frame of stripes that differ with `number`, and a new output.
    fn frame(&self, number: u64) -> UpscaleFrame<Image> {
        let pixels = Vec::from_iter((0..RENDER.area()).map(|index| [((index + number) % 5 * 50) as u8; 4]));
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let describe = |size| describe_texture("color", TextureFormat::Rgba8Unorm, size, usage);
        let raw = self.device.raw();
        let color =
            raw.create_texture_with_data(&self.queue, &describe(RENDER), Default::default(), pixels.as_flattened());
        let [color, output] =
            [color, raw.create_texture(&describe(DISPLAY))].map(|texture| Image::new(&texture).unwrap());
        let jitter = framelift_core::upscale::jitter(number, RENDER, DISPLAY);
        let frame = UpscaleFrame::new(color, self.depth.clone(), self.motion.clone(), jitter, output);
        UpscaleFrame { exposure: Exposure::Value(1.0), ..frame }
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.raw().create_command_encoder(&Default::default())
    }

    /// Records the frames of these numbers, submits them at once, and returns the pixels of each.
    fn run(&self, upscaler: &mut Context<Upscaler>, numbers: &[u64]) -> Vec<Vec<u8>> {
        let mut encoder = self.encoder();
        let record = |&number: &u64| {
            let frame = self.frame(number);
            upscaler.record(&mut encoder, &frame).unwrap();
            let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
            let description =
                wgpu::BufferDescriptor { label: None, size: 4 * DISPLAY.area(), usage, mapped_at_creation: false };
            let buffer = self.device.raw().create_buffer(&description);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * DISPLAY.width), ..Default::default() };
            let (source, extent) = frame.output.copy(Rect::new(0, 0, DISPLAY));
            encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, extent);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
            buffer
        };
        let buffers: Vec<_> = numbers.iter().map(record).collect();
        self.queue.submit([encoder.finish()]);
        self.device.raw().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffers.iter().map(|buffer| buffer.get_mapped_range(..).unwrap().to_vec()).collect()
    }
}

#[test]
fn frames_in_one_submission_equal_frames_submitted_apart() {
    let host = Host::new();
    let together = host.run(&mut host.upscaler(), &[0, 1, 2]);
    let mut upscaler = host.upscaler();
    assert_eq!(together, [0, 1, 2].map(|number| host.run(&mut upscaler, &[number])).concat());
    assert_ne!(together[1], together[2]);
}

#[test]
fn refused_and_rewound_frames_leave_history_alone() {
    let host = Host::new();
    let mut upscaler = host.upscaler();
    host.run(&mut upscaler, &[0]);

    let checkpoint = upscaler.checkpoint();
    upscaler.record(&mut host.encoder(), &host.frame(7)).unwrap();
    upscaler.rewind(checkpoint);

    let frame = host.frame(8);
    let aliased = UpscaleFrame { color: frame.output.rect(Rect::new(0, 0, RENDER)), ..frame.clone() };
    let refusal = upscaler.record(&mut host.encoder(), &aliased).unwrap_err().to_string();
    assert!(refusal.contains("the same image as"), "{refusal}");

    assert_eq!(host.run(&mut upscaler, &[1])[0], host.run(&mut host.upscaler(), &[0, 1])[1]);
}

#[test]
fn textures_that_no_effect_takes_are_refused_by_name() {
    let host = Host::new();
    let refusal = |format, sample_count, mip_level| {
        let description = describe_texture("odd", format, RENDER, TextureUsages::RENDER_ATTACHMENT);
        let texture = host.device.raw().create_texture(&wgpu::TextureDescriptor { sample_count, ..description });
        Image::level(&texture, mip_level, 0).unwrap_err().to_string()
    };
    assert!(refusal(TextureFormat::R8Sint, 1, 0).contains("R8Sint"));
    assert!(refusal(TextureFormat::Rgba8Unorm, 4, 0).contains("4 samples"));
    assert!(refusal(TextureFormat::Rgba8Unorm, 1, 1).contains("mip_level is 1"));
}
