//! Plays a world to an upscaler as an engine would.

use std::{env, fs};

use framelift::neural::Weights;
use framelift::upscale::{self, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner, Texture};
use glam::{Vec2, Vec4, vec2};

use crate::world::{Point, REINHARD, World, psnr, shown, truth};

pub const DISPLAY: Size = Size::new(96, 64);
pub const RENDER: Size = Size::new(48, 32);

pub type Frame = UpscaleFrame<Texture>;

pub fn gpu() -> Gpu {
    Gpu::for_tests(FeatureLevel::Fastest)
}

/// The model that the tests of pictures run: `temporal`, or the one that `FRAMELIFT_TEST_MODEL` names.
pub fn tested_model() -> UpscaleModel {
    env::var("FRAMELIFT_TEST_MODEL").map_or(UpscaleModel::Temporal, |name| name.parse().unwrap())
}

/// With the weights in the file `FRAMELIFT_TEST_WEIGHTS`, if that is set.
pub fn options_at(model: UpscaleModel, display: Size) -> UpscaleOptions {
    let file = env::var_os("FRAMELIFT_TEST_WEIGHTS").filter(|_| model == tested_model());
    let weights = file.map(|path| Weights::load(&fs::read(path).unwrap()).unwrap());
    UpscaleOptions { model, weights, ..UpscaleOptions::new(display) }
}

pub fn options(model: UpscaleModel) -> UpscaleOptions {
    options_at(model, DISPLAY)
}

/// One frame's samples of a world.
pub struct Shot {
    pub size: Size,
    pub jitter: [f32; 2],
    /// With motion in render pixels.
    pub points: Vec<Point>,
}

impl Shot {
    pub fn new(world: impl World, frame: u32, size: Size, display: Size) -> Self {
        Self::jittered(world, frame, size, display, upscale::jitter(frame.into(), size, display))
    }

    pub fn jittered(world: impl World, frame: u32, size: Size, display: Size, jitter: [f32; 2]) -> Self {
        let ratio = Vec2::from(display.to_f32()) / Vec2::from(size.to_f32());
        let sample = |center: Vec2| {
            let point = world((center - Vec2::from(jitter)) * ratio, frame);
            Point { motion: point.motion / ratio, ..point }
        };
        Self { size, jitter, points: crate::world::pixel_centers(size).map(sample).collect() }
    }

    pub fn plane(&self, format: Format, value: impl Fn(&Point) -> Vec4) -> Pixels {
        Pixels::from_fn(format, self.size, |x, y| value(&self.points[(y * self.size.width + x) as usize]).into())
    }

    /// Colour, depth and motion in the usual formats.
    pub fn planes(&self) -> [Pixels; 3] {
        [
            self.plane(Format::Rgba16Float, |point| point.color),
            self.plane(Format::R32Float, |point| Vec4::splat(point.nearness)),
            self.plane(Format::Rg16Float, |point| motion(point.motion)),
        ]
    }

    pub fn frame(&self, gpu: &Gpu, output: &Texture) -> Frame {
        let [color, depth, motion] = self.planes().map(|pixels| gpu.texture_from(&pixels).unwrap());
        UpscaleFrame::new(color, depth, motion, self.jitter, output.clone())
    }
}

pub fn motion(vector: Vec2) -> Vec4 {
    vector.extend(0.0).extend(0.0)
}

pub struct Rig {
    pub gpu: Gpu,
    pub upscaler: Runner<Upscaler>,
    pub output: Texture,
    pub render: Size,
}

impl Rig {
    pub fn new(gpu: &Gpu, options: UpscaleOptions) -> Self {
        Self {
            gpu: gpu.clone(),
            upscaler: Runner::new(gpu, &options).unwrap(),
            output: gpu.texture(options.output_format, options.display_size).unwrap(),
            render: upscale::render_size(options.display_size, 2.0),
        }
    }

    pub fn tested(gpu: &Gpu) -> Self {
        Self::new(gpu, options(tested_model()))
    }

    pub fn upload(&self, pixels: &Pixels) -> Texture {
        self.gpu.texture_from(pixels).unwrap()
    }

    pub fn run(&mut self, frame: &Frame) -> Vec<Vec4> {
        self.upscaler.run(frame).unwrap();
        self.gpu.download(&frame.output).unwrap().to_rgba().into_iter().map(Vec4::from).collect()
    }

    /// Upscales frame `index`, which `adjust` may change first. Frame 0 is a reset.
    pub fn step(&mut self, world: impl World, index: u32, adjust: impl Fn(&Self, &Shot, Frame) -> Frame) -> Vec<Vec4> {
        let shot = Shot::new(world, index, self.render, self.output.size());
        let frame = adjust(self, &shot, Frame { reset: index == 0, ..shot.frame(&self.gpu, &self.output) });
        self.run(&frame)
    }

    pub fn play_with(
        &mut self,
        world: impl World,
        frames: u32,
        adjust: impl Fn(&Self, &Shot, Frame) -> Frame,
    ) -> Vec<Vec<Vec4>> {
        (0..frames).map(|index| self.step(&world, index, &adjust)).collect()
    }

    pub fn play(&mut self, world: impl World, frames: u32) -> Vec<Vec<Vec4>> {
        self.play_with(world, frames, as_is)
    }
}

pub fn as_is(_: &Rig, _: &Shot, frame: Frame) -> Frame {
    frame
}

/// The PSNR of frame `index` of a world, at the usual display size.
pub fn score(world: impl World, index: usize, pictures: &[Vec<Vec4>]) -> f32 {
    psnr(&shown(&pictures[index], REINHARD), &truth(world, index as u32, DISPLAY, REINHARD))
}

/// The mean PSNR of the last eight pictures.
pub fn settled_score(world: impl World, pictures: &[Vec<Vec4>]) -> f32 {
    (pictures.len() - 8..pictures.len()).map(|index| score(&world, index, pictures)).sum::<f32>() / 8.0
}

/// How alike the last pictures of two runs are, in dB.
pub fn likeness(a: &[Vec<Vec4>], b: &[Vec<Vec4>]) -> f32 {
    psnr(&shown(a.last().unwrap(), REINHARD), &shown(b.last().unwrap(), REINHARD))
}

pub const MIDDLE: Vec2 = vec2(48.0, 32.0);
