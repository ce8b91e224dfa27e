//! Every effect and model, and streams, behind one interface.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use framelift::denoise::{
    Alpha, ComposeFrame, ComposeOptions, Composer, DenoiseFrame, DenoiseOptions, Denoiser, DominantLight, Signal,
    SignalImages, Signals,
};
use framelift::flow::{FlowFrame, FlowOptions, OpticalFlow};
use framelift::generate::{GenerateFrame, GenerateModel, GenerateOptions, Generator, Geometry, RealFrame};
use framelift::hud::{HudMode, UiPlane};
use framelift::radiance::{RadianceCache, RadianceFrame, RadianceOptions};
use framelift::stream::{Frame, Queue, Ready, Sample, Session, Status, Stream, Submission, Ticket, Wants};
use framelift::upscale::{
    self, CheckFrame, InputChecker, ReactiveFrame, ReactiveMask, SharpenFrame, SharpenOptions, Sharpener, UpscaleFrame,
    UpscaleModel, UpscaleOptions, Upscaler,
};
use framelift::vulkan::ash::vk;
use framelift::vulkan::stream::StreamImage;
use framelift::wgpu::StreamQueue;
use framelift::{Camera, Effect, Format, Result, Size, Timing};
use framelift_offline::{Buffer, Runner, Texture};

use crate::stage::{Stage, corner};

const COLOR: Format = Format::Rgba16Float;
/// Shaders cannot write it, so it takes the converting pass and its buffer too.
const PACKED: Format = Format::Rgba8Srgb;
const FRAME_NS: u64 = 16_000_000;
const TICKETS_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Upscale(UpscaleModel),
    Generate(GenerateModel),
    Stream(GenerateModel),
    Denoise,
    Compose,
    Radiance,
    Flow,
    Sharpen,
    Reactive,
    Check,
}

/// What varies from frame to frame.
#[derive(Clone, Copy)]
pub struct Step {
    /// From 1.
    pub id: u64,
    pub reset: bool,
    /// Of the subject's size to the render size.
    pub ratio: f32,
    pub hud: HudMode,
}

impl Step {
    pub fn plain(id: u64) -> Self {
        Self { id, reset: false, ratio: 2.0, hud: HudMode::Auto }
    }
}

pub trait Subject {
    /// Submits a frame.
    fn run(&mut self, stage: &Stage, step: Step) -> Result<()>;
    /// Waits, and returns the last picture, or nothing if it makes none that can be read.
    fn picture(&mut self, stage: &Stage) -> Result<Vec<u8>>;
}

impl Kind {
    /// The upscalers, the generators, and the other effects.
    pub fn all() -> [Vec<Self>; 3] {
        [
            UpscaleModel::ALL.iter().copied().map(Self::Upscale).collect(),
            GenerateModel::ALL.iter().flat_map(|&model| [Self::Generate(model), Self::Stream(model)]).collect(),
            vec![Self::Denoise, Self::Compose, Self::Radiance, Self::Flow, Self::Sharpen, Self::Reactive, Self::Check],
        ]
    }

    /// Some of each group, for quick tests: lavapipe takes most of a minute to compile all.
    pub fn few() -> [Vec<Self>; 3] {
        [
            [UpscaleModel::Auto, UpscaleModel::Spatial, UpscaleModel::Temporal].map(Self::Upscale).into(),
            vec![Self::Generate(GenerateModel::Analytic), Self::Stream(GenerateModel::Analytic)],
            vec![Self::Sharpen, Self::Radiance],
        ]
    }

    /// Whether it leaves the model to framelift, and so repeats another kind.
    pub fn is_auto(self) -> bool {
        use GenerateModel::Auto;
        matches!(self, Self::Upscale(UpscaleModel::Auto) | Self::Generate(Auto) | Self::Stream(Auto))
    }

    pub fn create(self, stage: &Stage, size: Size) -> Result<Box<dyn Subject>> {
        match self {
            Self::Upscale(model) => {
                let options = UpscaleOptions { model, ..UpscaleOptions::new(size) };
                effect::<Upscaler>(stage, &options, COLOR, size, upscale_frame)
            }
            Self::Generate(model) => {
                let options = GenerateOptions { model, ..GenerateOptions::new(size, COLOR) };
                effect::<Generator>(stage, &options, COLOR, size, generate_frame)
            }
            Self::Stream(model) => stream(stage, &Wants { model, ..Wants::new(size, COLOR) }),
            Self::Denoise => denoiser(stage, size),
            Self::Compose => effect::<Composer>(stage, &ComposeOptions::new(size), COLOR, size, compose_frame),
            Self::Radiance => radiance_cache(stage, size),
            Self::Flow => {
                effect::<OpticalFlow>(stage, &FlowOptions::new(size), Format::Rg32Float, size, |stage, step, output| {
                    let [previous, current] = [step.id - 1, step.id].map(|id| stage.color(id, output.size()));
                    FlowFrame { reset: step.reset, ..FlowFrame::new(previous, current, output) }
                })
            }
            Self::Sharpen => {
                let options = SharpenOptions { output_format: PACKED, ..SharpenOptions::new(size) };
                effect::<Sharpener>(stage, &options, PACKED, size, |stage, step, output| SharpenFrame {
                    color: stage.color(step.id, output.size()),
                    output,
                    sharpness: 0.5,
                })
            }
            Self::Reactive => {
                effect::<ReactiveMask>(stage, &Default::default(), Format::R8Unorm, size, |stage, step, output| {
                    ReactiveFrame::new(stage.color(0, output.size()), stage.color(step.id, output.size()), output)
                })
            }
            Self::Check => {
                effect::<InputChecker>(stage, &UpscaleOptions::new(size), COLOR, size, |stage, step, output| {
                    CheckFrame { frame: upscale_frame(stage, step, output), fov_y_rad: None }
                })
            }
        }
    }
}

fn upscale_frame(stage: &Stage, step: Step, output: Texture) -> UpscaleFrame<Texture> {
    let size = upscale::render_size(output.size(), step.ratio);
    let (color, jitter) = (stage.color(step.id, size), upscale::jitter(step.id, size, output.size()));
    let plain = UpscaleFrame::new(color, corner(&stage.depth, size), corner(&stage.motion, size), jitter, output);
    UpscaleFrame { reset: step.reset, reactive: Some(corner(&stage.mask, size)), ..plain }
}

fn generate_frame(stage: &Stage, step: Step, output: Texture) -> GenerateFrame<Texture> {
    let (size, render_size) = (output.size(), upscale::render_size(output.size(), step.ratio));
    let [previous, current] = [step.id - 1, step.id].map(|id| RealFrame {
        geometry: Some(Geometry::new(corner(&stage.depth, render_size), corner(&stage.motion, render_size))),
        ui: (step.hud == HudMode::Plane).then(|| UiPlane::new(stage.color(0, size))),
        hudless: (step.hud == HudMode::Hudless).then(|| stage.color(id, size)),
        ..RealFrame::new(id, (id + 1) * FRAME_NS, stage.color(id, size))
    });
    let mut frame = GenerateFrame { reset: step.reset, ..GenerateFrame::new(previous, current, output) };
    frame.settings.hud = step.hud;
    frame
}

fn compose_frame(stage: &Stage, step: Step, output: Texture) -> ComposeFrame<Texture> {
    let light = Some(stage.color(step.id, output.size()));
    ComposeFrame {
        output,
        emission: light.clone(),
        direct_diffuse: None,
        indirect_diffuse: light.clone(),
        diffuse_albedo: light,
        direct_specular: None,
        indirect_specular: None,
        specular_albedo: None,
        unshadowed_light: None,
        light_visibility: None,
    }
}

fn denoiser(stage: &Stage, size: Size) -> Result<Box<dyn Subject>> {
    let options = DenoiseOptions::new(size, Signals::INDIRECT_SPECULAR | Signals::DOMINANT_LIGHT);
    let visibility = stage.gpu.texture(options.visibility_format, size)?;
    let view = std::array::from_fn(|index| f32::from(index % 5 == 0));
    let projection = [1.5, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.1, 0.0];
    effect::<Denoiser>(stage, &options, COLOR, size, move |stage, step, output| {
        let size = upscale::render_size(size, step.ratio);
        let [depth, normals, motion, distance, output, visibility] =
            [&stage.depth, &stage.normals, &stage.motion, &stage.distance, &output, &visibility]
                .map(|it| corner(it, size));
        let light = SignalImages { alpha: Alpha::HitDistance, ..SignalImages::new(stage.color(step.id, size), output) };
        let shadow = SignalImages::new(distance, visibility);
        DenoiseFrame {
            specular_albedo: Some(stage.color(0, size)),
            signals: [(Signal::IndirectSpecular, light), (Signal::DominantLight, shadow)].into_iter().collect(),
            dominant_light: Some(DominantLight { direction: [0.0, 0.0, -1.0], angular_radius_rad: 0.05 }),
            motion_scale: [1.0 / size.width as f32, 1.0 / size.height as f32, 1.0],
            reset: step.reset,
            ..DenoiseFrame::new(depth, normals, motion, Camera { view, projection }, [0.0; 3])
        }
    })
}

fn radiance_cache(stage: &Stage, size: Size) -> Result<Box<dyn Subject>> {
    let count = size.area() as u32;
    let options = RadianceOptions { cells: 256, ..RadianceOptions::new(count, count) };
    let buffers = options.buffer_bytes().map(|bytes| Buffer::new(&stage.gpu, bytes)).transpose()?;
    buffers.counters.write(&[count; 2])?;
    effect::<RadianceCache>(stage, &options, COLOR, Size::new(1, 1), move |_, step, _| RadianceFrame {
        reset: step.reset,
        keep_counters: true,
        ..RadianceFrame::new(buffers.clone(), [step.id as f32, 1.0, 0.0])
    })
}

struct Played<E: Effect, F> {
    runner: Runner<E>,
    output: Texture,
    frame: F,
}

/// `frame` gets an output of `format` and `size`, which starts black.
fn effect<E: Effect + 'static>(
    stage: &Stage,
    options: &E::Options,
    format: Format,
    size: Size,
    frame: impl Fn(&Stage, Step, Texture) -> E::Frame<Texture> + 'static,
) -> Result<Box<dyn Subject>> {
    let runner = Runner::<E>::timed(&stage.gpu, options, Timing::Total)?;
    let output = stage.gpu.texture_from(&framelift_offline::Pixels::from_fn(format, size, |_, _| [0.0; 4]))?;
    Ok(Box::new(Played { runner, output, frame }))
}

impl<E: Effect, F: Fn(&Stage, Step, Texture) -> E::Frame<Texture>> Subject for Played<E, F> {
    fn run(&mut self, stage: &Stage, step: Step) -> Result<()> {
        self.runner.run(&(self.frame)(stage, step, self.output.clone())).map(drop)
    }

    fn picture(&mut self, stage: &Stage) -> Result<Vec<u8>> {
        self.runner.finish()?;
        Ok(stage.gpu.download(&self.output)?.bytes)
    }
}

struct Streamed<Q: Queue, F> {
    stream: Stream<Q>,
    /// The newest, as a host holds them until it has presented them.
    tickets: VecDeque<Ticket<Q>>,
    lend: F,
}

fn stream(stage: &Stage, wants: &Wants) -> Result<Box<dyn Subject>> {
    fn open<Q: Queue>(
        session: &Session<Q>,
        wants: &Wants,
        lend: impl Fn(Texture) -> Q::Image + 'static,
    ) -> Result<Box<dyn Subject>> {
        Ok(Box::new(Streamed { stream: session.open(wants)?, tickets: VecDeque::new(), lend }))
    }
    let Some(session) = &stage.session else {
        let session = Session::new(StreamQueue::new(stage.gpu.wgpu_device().unwrap()));
        return open(&session, wants, |texture| framelift::wgpu::Image::clone(texture.as_ref()));
    };
    let device = session.queue().device().clone();
    // SAFETY: the stage's textures stay in the general layout, and it keeps them until its session has ended.
    open(session, wants, move |texture| unsafe {
        StreamImage::new(&device, *texture.as_ref(), vk::ImageLayout::GENERAL, Arc::new(()))
    })
}

impl<Q: Queue, F: Fn(Texture) -> Q::Image> Subject for Streamed<Q, F> {
    fn run(&mut self, stage: &Stage, step: Step) -> Result<()> {
        let size = self.stream.terms().options.max_display_size;
        let [previous, current] = [step.id - 1, step.id].map(|id| {
            Frame::new(RealFrame::new(id, (id + 1) * FRAME_NS, (self.lend)(stage.color(id, size))), Ready::Now)
        });
        let thirds = [1, 2].map(|third| Sample::at(previous.real.time_ns + third * FRAME_NS / 3));
        let samples = &thirds[..1 + usize::from(step.id.is_multiple_of(4))];
        let submission = Submission { reset: step.reset, ..Submission::new(&previous, &current, samples) };
        self.tickets.extend(self.stream.submit(&submission)?);
        let excess = self.tickets.len().saturating_sub(TICKETS_KEPT);
        self.tickets.drain(..excess).try_for_each(|ticket| wait(&ticket))
    }

    fn picture(&mut self, _: &Stage) -> Result<Vec<u8>> {
        self.tickets.drain(..).try_for_each(|ticket| wait(&ticket)).map(|()| Vec::new())
    }
}

fn wait<Q: Queue>(ticket: &Ticket<Q>) -> Result<()> {
    match ticket.wait(Duration::from_secs(120)) {
        Status::Ready => Ok(()),
        Status::Failed(error) => Err(error),
        Status::Pending => panic!("ticket {} hangs", ticket.id()),
    }
}
