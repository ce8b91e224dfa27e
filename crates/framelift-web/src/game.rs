//! What a game on wgpu does each frame: it renders small, upscales, draws its HUD, and generates frames.

use framelift_core::generate::{GenerateFrame, GenerateOptions, Generator, Geometry, RealFrame};
use framelift_core::hud::{HudMode, UiPlane};
use framelift_core::upscale::{self, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift_core::{Error, Format, Result, Size};
use framelift_scenes::{Finished, Finisher};
use framelift_wgpu::{Context, Device, Image};
use wgpu::CommandEncoder;

use crate::stage::{Shot, Stage, finished, image};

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
        let (last, now_s) = (self.pair.as_ref().map(|[_, last]| last), time_s as f32);
        let id = last.map_or(0, |last| last.id + 1);
        let jitter = upscale::jitter(id, self.render_size, self.display_size);
        let previous_time_s = last.map_or(now_s, |last| (last.time_ns as f64 * 1e-9) as f32);
        let shot = Shot { jitter_px: jitter, time_s: now_s, previous_time_s, samples_per_side: 1 };
        let [color, depth, motion] = self.stage.trace(encoder, &shot);

        let frame = UpscaleFrame::new(color, depth.clone(), motion.clone(), jitter, self.upscaled.clone());
        self.upscaler.record(encoder, &frame)?;
        let output = self.finished[id as usize % 2].clone();
        self.stage.finish(encoder, self.upscaled.clone(), now_s, output.clone())?;

        let geometry = Geometry { jitter, ..Geometry::new(depth, motion) };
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
