//! Feeds a [`World`] to a generator, and compares pictures.

use std::env;
use std::ops::Range;

use framelift::flow::Report;
use framelift::generate::{
    GenerateFrame, GenerateModel, GenerateOptions, GenerateSettings, Generator, Geometry, RealFrame,
};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner, Texture};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};

use super::world::{SIZE, View, World};

pub const FRAME_NS: f32 = 16e6;
pub const HALF: Size = SIZE.div_ceil(2);

pub type Frame = GenerateFrame<Texture>;
pub type Real = RealFrame<Texture>;

/// What a host gives beside colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    Color,
    Motion,
    Camera,
}

impl Given {
    pub const ALL: [Self; 3] = [Self::Camera, Self::Motion, Self::Color];
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub size: Size,
    pub pixels: Vec<Vec4>,
}

impl Picture {
    /// `color` takes the position of a pixel's centre.
    pub fn from_fn(size: Size, mut color: impl FnMut(Vec2) -> Vec4) -> Self {
        let centres = (0..size.height).flat_map(|y| (0..size.width).map(move |x| vec2(x as f32, y as f32) + 0.5));
        Self { size, pixels: centres.map(&mut color).collect() }
    }

    /// Anti-aliased, from a colour for each UV.
    pub fn shaded(color: impl Fn(Vec2) -> Vec3) -> Self {
        let samples = [vec2(-0.25, -0.25), vec2(0.25, -0.25), vec2(-0.25, 0.25), vec2(0.25, 0.25)];
        let pixel =
            |at: Vec2| samples.iter().map(|&by| color((at + by) / Vec2::from(SIZE.to_f32()))).sum::<Vec3>() / 4.0;
        Self::from_fn(SIZE, |at| pixel(at).extend(1.0))
    }

    pub fn of(world: &World, time: f32) -> Self {
        let view = world.view(time);
        Self::shaded(|uv| view.color(uv))
    }

    pub fn at(&self, position: Vec2) -> Vec4 {
        self.pixels[position.y as usize * self.size.width as usize + position.x as usize]
    }

    pub fn map(&self, change: impl Fn(Vec2, Vec4) -> Vec4) -> Self {
        Self::from_fn(self.size, |at| change(at, self.at(at)))
    }

    /// The mean of a measure over the pixels that `counts` picks.
    pub fn mean(&self, counts: impl Fn(Vec2) -> bool, measure: impl Fn(Vec2, Vec4) -> f32) -> f32 {
        let terms =
            self.map(|at, color| if counts(at) { Vec4::new(measure(at, color), 1.0, 0.0, 0.0) } else { Vec4::ZERO });
        let sum: Vec4 = terms.pixels.iter().sum();
        assert!(sum.y > 0.0, "no pixel counts");
        sum.x / sum.y
    }

    pub fn psnr_where(&self, truth: &Self, counts: impl Fn(Vec2) -> bool) -> f32 {
        -10.0 * (self.mean(counts, |at, color| color.xyz().distance_squared(truth.at(at).xyz())) / 3.0 + 1e-7).log10()
    }

    pub fn psnr(&self, truth: &Self) -> f32 {
        self.psnr_where(truth, |_| true)
    }

    pub fn stored(&self, format: Format) -> Pixels {
        Pixels::from_fn(format, self.size, |x, y| self.at(vec2(x as f32, y as f32)).to_array())
    }

    pub fn loaded(pixels: &Pixels) -> Self {
        Self { size: pixels.size, pixels: pixels.to_rgba().into_iter().map(Vec4::from).collect() }
    }

    /// As RGBA8 holds it.
    pub fn rounded(&self) -> Self {
        Self::loaded(&self.stored(Format::Rgba8Unorm))
    }
}

pub fn time_ns(time: f32) -> u64 {
    1_000_000_000 + (f64::from(time) * f64::from(FRAME_NS)).round() as u64
}

pub struct Rig {
    pub runner: Runner<Generator>,
    pub output: Texture,
    pub settings: GenerateSettings,
    pub gpu: Gpu,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(&Gpu::for_tests(FeatureLevel::Baseline), GenerateOptions::new(SIZE, Format::Rgba8Unorm))
    }

    /// Options that name no model get `analytic`, or the one that `FRAMELIFT_TEST_MODEL` names.
    pub fn with(gpu: &Gpu, mut options: GenerateOptions) -> Self {
        if options.model == GenerateModel::Auto {
            let named = env::var("FRAMELIFT_TEST_MODEL");
            options.model = named.map_or(GenerateModel::Analytic, |name| name.parse().unwrap());
        }
        Self {
            runner: Runner::new(gpu, &options).unwrap(),
            output: gpu.texture(options.output_format, options.max_display_size).unwrap(),
            settings: GenerateSettings::default(),
            gpu: gpu.clone(),
        }
    }

    pub fn upload_as(&self, format: Format, picture: &Picture) -> Texture {
        self.gpu.texture_from(&picture.stored(format)).unwrap()
    }

    pub fn upload(&self, picture: &Picture) -> Texture {
        self.upload_as(Format::Rgba8Unorm, picture)
    }

    pub fn download(&self, texture: &Texture) -> Picture {
        Picture::loaded(&self.gpu.download(texture).unwrap())
    }

    /// Motion in UVs, then depth.
    pub fn surfaces(views: [&View; 2], size: Size, jitter: Vec2) -> Picture {
        Picture::from_fn(size, |at| {
            let uv = (at - jitter) / Vec2::from(size.to_f32());
            let [before, now] = views.map(|view| view.project(views[1].hit(uv)));
            (before.truncate() - uv).extend(now.z).extend(0.0)
        })
    }

    /// The geometry at `times[1]` of a frame that follows one at `times[0]`.
    pub fn geometry(&self, world: &World, times: [f32; 2], size: Size, jitter: Vec2) -> Geometry<Texture> {
        let [before, now] = times.map(|time| world.view(time));
        let surfaces = Self::surfaces([&before, &now], size, jitter);
        let depth = self.upload_as(Format::R32Float, &surfaces.map(|_, surface| surface.zzzz()));
        let in_pixels = surfaces.map(|_, surface| surface * Vec2::from(size.to_f32()).extend(0.0).extend(0.0));
        let motion = self.upload_as(Format::Rg16Float, &in_pixels);
        Geometry { jitter: jitter.into(), camera: Some(now.camera()), ..Geometry::new(depth, motion) }
    }

    /// A frame that shows `picture`, with the geometry of `world`.
    pub fn showing(&self, picture: &Picture, world: &World, id: usize, times: [f32; 2], given: Given) -> Real {
        let geometry = (given != Given::Color).then(|| self.geometry(world, times, SIZE, Vec2::ZERO));
        let geometry = geometry.map(|all| Geometry { camera: all.camera.filter(|_| given == Given::Camera), ..all });
        RealFrame { geometry, ..RealFrame::new(id as u64, time_ns(times[1]), self.upload(picture)) }
    }

    /// Frames at `times`, whose pictures `paint` makes.
    pub fn painted(&self, world: &World, times: &[f32], given: Given, paint: impl Fn(f32) -> Picture) -> Vec<Real> {
        let frame = |id: usize| self.showing(&paint(times[id]), world, id, [times[id.max(1) - 1], times[id]], given);
        (0..times.len()).map(frame).collect()
    }

    pub fn film(&self, world: &World, times: &[f32], given: Given) -> Vec<Real> {
        self.painted(world, times, given, |time| Picture::of(world, time))
    }

    /// The middle of the pair that starts at `index`.
    pub fn pair(&self, frames: &[Real], index: usize) -> Frame {
        let frame = GenerateFrame::new(frames[index].clone(), frames[index + 1].clone(), self.output.clone());
        GenerateFrame { settings: self.settings, ..frame }
    }

    pub fn generate(&mut self, frame: &Frame) -> Picture {
        self.runner.run(frame).unwrap();
        self.download(&frame.output)
    }

    pub fn between(&mut self, frames: &[Real], index: usize) -> Picture {
        self.generate(&self.pair(frames, index))
    }

    /// Forgets everything, then gives the middle of each pair.
    pub fn play(&mut self, frames: &[Real]) -> Vec<Picture> {
        self.reset(frames);
        (0..frames.len() - 1).map(|index| self.between(frames, index)).collect()
    }

    pub fn reset(&mut self, frames: &[Real]) {
        self.runner.run(&GenerateFrame { reset: true, current: frames[0].clone(), ..self.pair(frames, 0) }).unwrap();
    }

    /// The mean PSNR of the middles of all pairs.
    pub fn score(&mut self, world: &World, times: &[f32], frames: &[Real]) -> f32 {
        let truths = times.windows(2).map(|pair| Picture::of(world, pair[0].midpoint(pair[1])));
        mean(self.play(frames).iter().zip(truths).map(|(result, truth)| result.psnr(&truth)))
    }

    pub fn report(&mut self) -> Report {
        self.runner.finish().unwrap();
        Report::from_bytes(self.runner.report()).unwrap()
    }
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<_> = values.into_iter().collect();
    values.iter().sum::<f32>() / values.len() as f32
}

/// The times of evenly spaced frames.
pub fn even(frames: Range<u8>) -> Vec<f32> {
    frames.map(f32::from).collect()
}

/// Whether a position lies between two corners.
pub fn within(from: [f32; 2], to: [f32; 2]) -> impl Fn(Vec2) -> bool + Copy {
    move |at| at.cmpge(from.into()).all() && at.cmplt(to.into()).all()
}

/// Asserts that a number is at least another, and shows both.
macro_rules! assert_at_least {
    ($value:expr, $floor:expr $(, $case:expr)?) => {{
        let (value, floor) = ($value, $floor);
        assert!(value >= floor, "{} is {value}, below {floor}, for {:?}", stringify!($value), ($(&$case,)?));
    }};
}
pub(super) use assert_at_least;
