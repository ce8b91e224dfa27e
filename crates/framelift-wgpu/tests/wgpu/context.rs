use framelift_core::upscale::{UpscaleFrame, UpscaleOptions, Upscaler, jitter};
use framelift_core::{Format, Rect};
use framelift_wgpu::{Context, Image, describe_texture};
use wgpu::{TextureFormat, TextureUsages};

use crate::host::{DISPLAY, Host, RENDER};

impl Host {
    fn upscaler(&self) -> Context<Upscaler> {
        let options = UpscaleOptions { output_format: Format::Rgba8Unorm, ..UpscaleOptions::new(DISPLAY) };
        Context::new(&self.device, &options).unwrap()
    }

    /// A frame of stripes that differ with `number`, a real depth buffer, and a new output.
    fn frame(&self, number: u64) -> UpscaleFrame<Image> {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let guide =
            |format| Image::new(&self.device.raw().create_texture(&describe_texture("guide", format, RENDER, usage)));
        let [depth, motion] =
            [TextureFormat::Depth24PlusStencil8, TextureFormat::Rg16Float].map(|it| guide(it).unwrap());
        let color = self.image(RENDER, |index| ((index + number) % 5 * 50) as u8);
        UpscaleFrame::new(color, depth, motion, jitter(number, RENDER, DISPLAY), self.image(DISPLAY, |_| 0))
    }

    /// Records the frames of these numbers, submits them at once, and returns the pixels of each.
    fn run(&self, upscaler: &mut Context<Upscaler>, numbers: &[u64]) -> Vec<Vec<u8>> {
        let (mut encoder, frames) = (self.encoder(), Vec::from_iter(numbers.iter().map(|&number| self.frame(number))));
        frames.iter().for_each(|frame| upscaler.record(&mut encoder, frame).unwrap());
        self.queue.submit([encoder.finish()]);
        frames.iter().map(|frame| self.read(&frame.output)).collect()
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
fn a_pipeline_cache_changes_no_pixel() {
    let host = Host::new();
    let Some(cached) = host.with_pipeline_cache() else { return eprintln!("skipped: the adapter has no such cache") };
    assert_eq!(cached.run(&mut cached.upscaler(), &[0, 1]), host.run(&mut host.upscaler(), &[0, 1]));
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

    let foreign = UpscaleFrame { color: host.with_another_device().frame(8).color, ..frame };
    let refusal = upscaler.record(&mut host.encoder(), &foreign).unwrap_err().to_string();
    assert!(refusal.contains("binding a frame's images"), "{refusal}");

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

#[test]
fn a_context_may_be_shared_between_threads() {
    let upscaler = Host::new().upscaler();
    let bytes = std::thread::scope(|scope| scope.spawn(|| upscaler.memory().total_bytes).join().unwrap());
    assert_eq!(bytes, upscaler.memory().total_bytes);
}
