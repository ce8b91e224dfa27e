//! What a game on wgpu does each frame: it renders small, upscales, draws its HUD, and generates frames.

use framelift_core::generate::{GenerateFrame, GenerateOptions, Generator, Geometry, RealFrame};
use framelift_core::hud::{HudMode, UiPlane};
use framelift_core::upscale::{self, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift_core::{Error, Format, Result, Size};
use framelift_scenes::{FinishFrame, Finished, Finisher, Planes, Scene, Shot, Tracer};
use framelift_wgpu::{Context, Device, Image, describe_texture, to_wgpu_format};
use wgpu::{CommandEncoder, TextureUsages};

/// The scene's own renderer, at one size.
pub struct Stage {
    tracer: Context<Tracer>,
    finisher: Context<Finisher>,
    pub planes: Planes<Image>,
}

pub fn image(device: &Device, format: Format, size: Size) -> Result<Image> {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let format = to_wgpu_format(format).expect("the scene takes its formats from the device");
    Image::new(&device.raw().create_texture(&describe_texture("demo", format, size, usage)))
}

pub fn finished(device: &Device, size: Size) -> Result<Finished<Image>> {
    let plane = || image(device, Finisher::FORMAT, size);
    Ok(Finished { scene: plane()?, ui: plane()?, composed: plane()? })
}

impl Stage {
    pub fn new(device: &Device, size: Size) -> Result<Self> {
        let (formats, plane) = (Tracer::formats(&device.capabilities()), |format| image(device, format, size));
        let planes = Planes {
            color: plane(formats.color)?,
            depth: plane(formats.depth)?,
            motion: plane(formats.motion)?,
            reactive: plane(formats.reactive)?,
        };
        Ok(Self { tracer: Context::new(device, &())?, finisher: Context::new(device, &())?, planes })
    }

    pub fn trace(&mut self, encoder: &mut CommandEncoder, shot: Shot) -> Result<Planes<Image>> {
        self.tracer.record::<Image>(encoder, &(shot, self.planes.clone()))?;
        Ok(self.planes.clone())
    }

    pub fn finish(
        &mut self,
        encoder: &mut CommandEncoder,
        light: Image,
        hud_time_s: f32,
        output: Finished<Image>,
    ) -> Result<()> {
        self.finisher.record(encoder, &FinishFrame { light, hud_time_s, output })
    }
}

pub struct Game {
    stage: Stage,
    upscaler: Context<Upscaler>,
    generator: Context<Generator>,
    render_size: Size,
    display_size: Size,
    upscaled: Image,
    /// Frames take turns.
    finished: [Finished<Image>; 2],
    generated: Image,
    /// The frame before the last, and the last. The first frame is both.
    pair: Option<[RealFrame<Image>; 2]>,
}

impl Game {
    pub fn new(device: &Device, display_size: Size, model: UpscaleModel, ratio: f32) -> Result<Self> {
        let render_size = upscale::render_size(display_size, ratio);
        let generating = GenerateOptions {
            max_render_size: Some(render_size),
            ..GenerateOptions::new(display_size, Finisher::FORMAT)
        };
        Ok(Self {
            stage: Stage::new(device, render_size)?,
            upscaler: Context::new(device, &UpscaleOptions { model, ..UpscaleOptions::new(display_size) })?,
            generator: Context::new(device, &generating)?,
            render_size,
            display_size,
            upscaled: image(device, Format::Rgba16Float, display_size)?,
            finished: [finished(device, display_size)?, finished(device, display_size)?],
            generated: image(device, Finisher::FORMAT, display_size)?,
            pair: None,
        })
    }

    pub fn render(&mut self, encoder: &mut CommandEncoder, time_s: f64) -> Result<()> {
        let (last, scene) = (self.pair.as_ref().map(|[_, last]| last), Scene::default());
        let id = last.map_or(0, |last| last.id + 1);
        let jitter = upscale::jitter(id, self.render_size, self.display_size);
        let mut shot = Shot::new(scene, time_s as f32, self.display_size).jittered(self.render_size, jitter);
        shot.previous_time_s = last.map_or(shot.time_s, |last| (last.time_ns as f64 * 1e-9) as f32);
        let Planes { color, depth, motion, reactive } = self.stage.trace(encoder, shot)?;

        let plain = UpscaleFrame::new(color, depth.clone(), motion.clone(), jitter, self.upscaled.clone());
        self.upscaler.record(encoder, &UpscaleFrame { reactive: Some(reactive), ..plain })?;
        let output = self.finished[id as usize % 2].clone();
        self.stage.finish(encoder, self.upscaled.clone(), shot.time_s, output.clone())?;

        let camera = Some(scene.camera(shot.time_s, self.display_size));
        let geometry = Geometry { jitter, camera, ..Geometry::new(depth, motion) };
        let plain = RealFrame::new(id, (time_s * 1e9) as u64, output.scene).with_geometry(geometry);
        let current = RealFrame { ui: Some(UiPlane::new(output.ui)), ..plain };
        // The last frame's depth and motion have just been written over.
        self.pair = Some([RealFrame { geometry: None, ..last.unwrap_or(&current).clone() }, current]);
        Ok(())
    }

    /// As [`Demo::show`](crate::Demo::show).
    pub fn picture(&mut self, encoder: &mut CommandEncoder, step: u32, factor: u32) -> Result<Image> {
        let [previous, current] =
            self.pair.clone().ok_or_else(|| Error::invalid("step", step, "render a frame first"))?;
        if step >= factor || previous.id == current.id {
            return Ok(self.finished[current.id as usize % 2].composed.clone());
        }
        let mut frame = GenerateFrame::new(previous, current, self.generated.clone()).at_step(step, factor);
        frame.settings.hud = HudMode::Plane;
        self.generator.record(encoder, &frame)?;
        Ok(self.generated.clone())
    }

    pub fn memory_bytes(&self) -> u64 {
        self.upscaler.memory().total_bytes + self.generator.memory().total_bytes
    }
}
