//! From signals to a picture: the denoiser, the composer, and if asked for, the upscaler.

use anyhow::{Result, ensure};
use framelift_core::denoise::{self, ComposeFrame, ComposeOptions, Composer, Denoiser, PerSignal, Signals};
use framelift_core::neural::describe_checksum;
use framelift_core::upscale::{UpscaleFrame, Upscaler};
use framelift_core::{Format, Timing};
use framelift_offline::{Gpu, Runner, Texture};

use super::TracedFrame;
use crate::commands::upscale::upscale_options;
use crate::provenance::Provenance;
use crate::sequence::Manifest;

/// The effects, and the textures between them.
pub struct Chain {
    manifest: Manifest,
    composer: Runner<Composer>,
    upscaler: Option<(Runner<Upscaler>, Texture)>,
    gpu: Gpu,
    /// The denoiser, for its measurements.
    pub denoiser: Runner<Denoiser>,
    /// The latest frame's denoised signals.
    pub signals: PerSignal<Texture>,
    /// Their sum, at render size.
    pub color: Texture,
}

impl Chain {
    /// For `signals` of the frames that `manifest` describes.
    pub fn new(gpu: &Gpu, manifest: &Manifest, signals: Signals, upscales: bool, timing: Timing) -> Result<Self> {
        let options = super::options(manifest, signals);
        let upscaler = || {
            let output = gpu.texture(Format::Rgba16Float, manifest.display_size.into())?;
            anyhow::Ok((Runner::new(gpu, &upscale_options(manifest))?, output))
        };
        Ok(Self {
            manifest: manifest.clone(),
            denoiser: Runner::timed(gpu, &options, timing)?,
            composer: Runner::new(gpu, &ComposeOptions::new(options.max_size))?,
            upscaler: upscales.then(upscaler).transpose()?,
            gpu: gpu.clone(),
            signals: super::outputs(gpu, &options)?,
            color: gpu.texture(Format::Rgba16Float, options.max_size)?,
        })
    }

    /// The device and the models.
    pub fn provenance(&self) -> Provenance {
        let upscaler = self.upscaler.as_ref().map(|(upscaler, _)| upscaler.effect());
        let then = upscaler.map(|upscaler| format!(", then {}", upscaler.choice().model)).unwrap_or_default();
        let model_checksum = describe_checksum(upscaler.and_then(Upscaler::checksum));
        Provenance { model: format!("the analytic denoiser{then}"), model_checksum, ..Provenance::on(self.gpu.info()) }
    }

    /// Runs a frame through, and returns the last effect's picture. A refusal lists all that is wrong with the frame.
    pub fn run(&mut self, traced: &TracedFrame<Texture>) -> Result<Texture> {
        let (frame, options) = (traced.to_denoise(&self.manifest, &self.signals)?, *self.denoiser.effect().options());
        let mut problems = Vec::new();
        let capabilities = Some(&self.gpu.info().capabilities);
        denoise::explain(&options, &frame, capabilities, |_, error| problems.push(error.to_string()));
        ensure!(problems.is_empty(), "{}", problems.join("\nand "));
        self.denoiser.run(&frame)?;
        self.composer.run(&ComposeFrame {
            emission: traced.emission.clone(),
            unshadowed_light: traced.unshadowed_light.clone(),
            ..ComposeFrame::after(&options, &frame, self.color.clone())
        })?;
        let Some((upscaler, output)) = &mut self.upscaler else { return Ok(self.color.clone()) };
        let small = UpscaleFrame::new(self.color.clone(), frame.depth, frame.motion, frame.jitter, output.clone());
        upscaler.run(&UpscaleFrame { reset: frame.reset, camera: Some(frame.camera), ..small })?;
        Ok(output.clone())
    }
}
