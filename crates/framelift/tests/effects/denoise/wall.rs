//! A wall that faces the camera, lit as each test says.

use framelift::denoise::{Alpha, DenoiseFrame, DenoiseOptions, Denoiser, DominantLight, Signal, SignalImages, Signals};
use framelift::{Camera, Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner, Texture};
use glam::Mat4;

pub const SIZE: Size = Size::new(64, 48);
pub const DISTANCE: f32 = 4.0;
pub const NEAR: f32 = 0.1;

pub type Picture = Vec<[f32; 4]>;

/// Right-handed, with inverted infinite depth. A pixel of [`SIZE`] is a twelfth of a unit wide on the wall.
pub fn camera() -> Camera {
    let projection = [1.5, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, NEAR, 0.0];
    Camera { view: Mat4::IDENTITY.to_cols_array(), projection }
}

/// From 0 to 1, unrelated between pixels and frames.
pub fn random(x: u32, y: u32, frame: u32) -> f32 {
    let mix = |bits: u32, more: u32| (bits ^ (bits >> 15)).wrapping_add(more).wrapping_mul(0x2c1b_3c6d);
    ([x, y, frame, 1, 2].into_iter().fold(7, mix) >> 8) as f32 / (1 << 24) as f32
}

/// Samples of mean `level`, with a deviation as large.
pub fn noisy(level: f32, x: u32, y: u32, frame: u32) -> [f32; 4] {
    let sample = -level * (1.0 - random(x, y, frame)).ln();
    [sample, sample, sample, 1.0]
}

pub fn mean(picture: &[[f32; 4]]) -> f32 {
    picture.iter().map(|pixel| pixel[0]).sum::<f32>() / picture.len() as f32
}

/// How far the first channel is from what `truth` says.
fn errors(picture: &Picture, truth: impl Fn(usize) -> f32) -> impl Iterator<Item = f32> {
    assert!(picture.iter().flatten().all(|value| value.is_finite()));
    picture.iter().enumerate().map(move |(index, pixel)| (pixel[0] - truth(index)).abs())
}

pub fn worst(picture: &Picture, truth: impl Fn(usize) -> f32) -> f32 {
    errors(picture, truth).fold(0.0, f32::max)
}

pub fn mean_error(picture: &Picture, truth: impl Fn(usize) -> f32) -> f32 {
    errors(picture, truth).sum::<f32>() / picture.len() as f32
}

pub fn input_format(signal: Signal) -> Format {
    match signal {
        Signal::DominantLight => Format::R16Float,
        _ if signal.is_radiance() => Format::Rgba16Float,
        _ => Format::R8Unorm,
    }
}

/// A denoiser of one signal, and a frame that a test may change.
pub struct Wall {
    pub frame: DenoiseFrame<Texture>,
    pub runner: Runner<Denoiser>,
    pub signal: Signal,
    pub gpu: Gpu,
}

impl Wall {
    pub fn new(signal: Signal) -> Self {
        Self::with(&Gpu::for_tests(FeatureLevel::Fastest), signal, |_| {})
    }

    pub fn with(gpu: &Gpu, signal: Signal, change: impl FnOnce(&mut DenoiseOptions)) -> Self {
        let mut options = DenoiseOptions::new(SIZE, signal.into());
        change(&mut options);
        let frame = Self::frame(gpu, &options, options.max_size);
        Self { frame, runner: Runner::new(gpu, &options).unwrap(), signal, gpu: gpu.clone() }
    }

    /// Every input starts as zeros.
    pub fn frame(gpu: &Gpu, options: &DenoiseOptions, size: Size) -> DenoiseFrame<Texture> {
        let flat = |format, value| gpu.texture_from(&Pixels::from_fn(format, size, |_, _| value)).unwrap();
        let (depth, motion) = (flat(Format::R32Float, [DISTANCE; 4]), flat(Format::Rgba16Float, [0.0; 4]));
        let (normals, albedo) = (flat(Format::Rgba16Float, [0.0, 0.0, 1.0, 0.6]), flat(Format::Rgba8Unorm, [1.0; 4]));
        let images = |signal: Signal| {
            let (input, output) = (flat(input_format(signal), [0.0; 4]), flat(options.output_format(signal), [0.0; 4]));
            let alpha = if Signals::SPECULAR.has(signal) { Alpha::HitDistance } else { Alpha::Unused };
            (signal, SignalImages { alpha, ..SignalImages::new(input, output) })
        };
        DenoiseFrame {
            diffuse_albedo: Some(albedo.clone()),
            specular_albedo: Some(albedo),
            signals: options.signals.each().map(images).collect(),
            dominant_light: Some(DominantLight { direction: [0.0, 0.0, -1.0], angular_radius_rad: 0.05 }),
            ..DenoiseFrame::new(depth, normals, motion, camera(), [0.0; 3])
        }
    }

    pub fn texture(&self, format: Format, size: Size, pixel: impl FnMut(u32, u32) -> [f32; 4]) -> Texture {
        self.gpu.texture_from(&Pixels::from_fn(format, size, pixel)).unwrap()
    }

    pub fn images(&mut self) -> &mut SignalImages<Texture> {
        self.frame.signals[self.signal].as_mut().unwrap()
    }

    /// Denoises one frame of `samples`.
    pub fn show(&mut self, samples: impl FnMut(u32, u32) -> [f32; 4]) -> Picture {
        let SignalImages { input, output, .. } = self.images().clone();
        let size = framelift::HostImage::info(&input).checked_rect("input").unwrap().size;
        self.gpu.upload(&input, &Pixels::from_fn(input.format(), size, samples)).unwrap();
        self.runner.run(&self.frame).unwrap();
        self.gpu.download(&output).unwrap().to_rgba()
    }

    /// The result of the last of `frames`.
    pub fn play(&mut self, frames: std::ops::Range<u32>, samples: impl Fn(u32, u32, u32) -> [f32; 4]) -> Picture {
        frames.map(|frame| self.show(|x, y| samples(x, y, frame))).last().unwrap()
    }
}
