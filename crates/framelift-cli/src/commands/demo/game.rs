//! A game's frame loop on the built-in scene: render small, upscale, tone-map, draw the HUD, generate.

use anyhow::Result;
use framelift_core::generate::{GenerateModel, Generator};
use framelift_core::neural::describe_checksum;
use framelift_core::upscale::Upscaler;
use framelift_core::{Effect, Format, Timing};
use framelift_offline::{Gpu, Runner, Texture};
use framelift_scenes::{Renderer, Shot, shown};
use image::RgbaImage;

use super::canvas;
use crate::commands::bench::measure::median;
use crate::commands::interpolate::{self, Hud, Setup};
use crate::commands::upscale::{self, upscale_frame, upscale_options};
use crate::frame::Frame;
use crate::provenance::Provenance;
use crate::staged::Staging;

const SETUP: Setup = Setup { model: GenerateModel::Auto, guided: true, hud: Hud::Plane };

pub struct Game {
    staging: Staging,
    renderer: Renderer,
    upscaler: Runner<Upscaler>,
    generator: Runner<Generator>,
    upscaled: Texture,
    generated: Texture,
    /// The last two finished frames, the older first.
    finished: Vec<Frame<Texture>>,
    gpu: Gpu,
}

impl Game {
    pub fn new(gpu: &Gpu, staging: Staging) -> Result<Self> {
        let manifest = staging.manifest(0);
        Ok(Self {
            staging,
            renderer: Renderer::new(gpu)?,
            upscaler: Runner::timed(gpu, &upscale_options(&manifest), Timing::Total)?,
            generator: Runner::timed(gpu, &SETUP.options(&manifest), Timing::Total)?,
            upscaled: gpu.texture(Format::Rgba16Float, staging.display_size)?,
            generated: gpu.texture(interpolate::FORMAT, staging.display_size)?,
            finished: Vec::new(),
            gpu: gpu.clone(),
        })
    }

    pub fn provenance(&self) -> Provenance {
        Provenance {
            model: format!(
                "{}, then {}",
                self.upscaler.effect().choice().model,
                self.generator.effect().options().model
            ),
            model_checksum: [self.upscaler.effect().checksum(), self.generator.effect().checksum()]
                .map(describe_checksum)
                .join(", then "),
            formats: format!("{}; {:?} colour to interpolate", upscale::FORMATS, interpolate::FORMAT),
            sizes: format!("{} to {}", self.staging.render_size, self.staging.display_size),
            content: "the built-in scene".into(),
            ..Provenance::on(self.gpu.info())
        }
    }

    /// Renders and upscales the next frame.
    pub fn advance(&mut self, index: usize) -> Result<()> {
        let small = self.staging.to_upscale(&mut self.renderer, index)?;
        self.upscaler.run(&upscale_frame(&small, &self.upscaled))?;
        let finished = self.renderer.finish(&self.upscaled, self.staging.shot(index as f32).time_s)?;
        self.finished.drain(..self.finished.len().saturating_sub(1));
        self.finished.push(Frame::finished(small, finished));
        Ok(())
    }

    /// The latest frame.
    pub fn real(&self) -> Result<RgbaImage> {
        self.read(&self.finished[self.finished.len() - 1].color)
    }

    /// The frame half way to the latest, which has the number `index`.
    pub fn generate(&mut self, index: usize) -> Result<RgbaImage> {
        self.generator.run(&SETUP.between([&self.finished[0], &self.finished[1]], index as u64, &self.generated))?;
        self.read(&self.generated)
    }

    /// What the game would show with no upscaler: a stretched small frame under a sharp HUD.
    pub fn stretched(&mut self, index: usize) -> Result<RgbaImage> {
        let Staging { render_size, display_size, .. } = self.staging;
        let small = self.renderer.picture(&self.staging.shot(index as f32).jittered(render_size, [0.0; 2]))?;
        let mut picture = canvas::bilinear(&canvas::image(small, render_size), display_size);
        if let Some(ui) = self.finished.last().and_then(|frame| frame.ui.as_ref()) {
            // Under the HUD it borrows framelift's pixels, so that scores compare the scene alone.
            let (ui, real) = (self.read(ui)?, self.real()?);
            let under_hud = picture.pixels_mut().zip(real.pixels()).zip(ui.pixels()).filter(|(_, ui)| ui[3] > 0);
            under_hud.for_each(|((pixel, real), _)| *pixel = *real);
        }
        Ok(picture)
    }

    /// The true picture at a moment, counted in frames, under the HUD of the next real frame.
    pub fn truth(&mut self, frames: f32) -> Result<RgbaImage> {
        let [shot, hud_shot] = [frames, frames.ceil()].map(|frames| self.staging.shot(frames));
        let light = self.renderer.render(&Shot::truth(shot))?.color;
        let finished = self.renderer.finish(&light, hud_shot.time_s)?;
        self.read(&finished.composed)
    }

    /// The median GPU times of upscaling and of generating a frame.
    pub fn gpu_ms(&mut self) -> Result<[f64; 2]> {
        fn typical<E: Effect>(runner: &mut Runner<E>) -> Result<f64> {
            Ok(median(runner.finish()?.iter().map(|run| run.total_ms)))
        }
        Ok([typical(&mut self.upscaler)?, typical(&mut self.generator)?])
    }

    fn read(&self, texture: &Texture) -> Result<RgbaImage> {
        Ok(canvas::image(shown(&self.gpu, texture)?, texture.size()))
    }
}
