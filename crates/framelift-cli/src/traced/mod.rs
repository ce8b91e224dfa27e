//! A ray-traced frame, whether it comes from files or from the built-in room.

mod chain;
mod files;
mod room;

use anyhow::{Context, Result};
use framelift_core::denoise::{
    Alpha, DenoiseFrame, DenoiseOptions, DepthEncoding, PerSignal, Signal, SignalImages, Signals,
};
use framelift_core::{Camera, Size};
use framelift_offline::{Gpu, Pixels, Texture};

pub use self::chain::Chain;
pub use self::files::{TracedPlane, TracedReader, write_plane};
pub use self::room::TracedRoom;
use crate::sequence::{FrameEntry, Manifest};

/// A frame's planes, each an `I`: [`Pixels`] once decoded, a [`Texture`] once uploaded.
#[derive(Clone)]
#[expect(missing_docs, reason = "the planes are those of `TracedPlane`")]
pub struct TracedFrame<I> {
    /// Its time and camera, with [`FrameEntry::camera_delta`] filled in.
    pub entry: FrameEntry,
    pub depth: I,
    pub motion: I,
    pub normal_roughness: I,
    pub diffuse_albedo: Option<I>,
    pub specular_albedo: Option<I>,
    pub emission: Option<I>,
    pub unshadowed_light: Option<I>,
    pub signals: PerSignal<I>,
}

/// The denoiser's options for `signals` of the frames that `manifest` describes.
pub fn options(manifest: &Manifest, signals: Signals) -> DenoiseOptions {
    DenoiseOptions {
        checkerboard: signals.each().filter(|&signal| manifest.frames[0].parity(signal).is_some()).collect(),
        depth: DepthEncoding::Device,
        albedo_in_signals: manifest.albedo_in_signals,
        ..DenoiseOptions::new(manifest.render_size.into(), signals)
    }
}

/// A texture for each of the denoiser's results.
pub fn outputs(gpu: &Gpu, options: &DenoiseOptions) -> Result<PerSignal<Texture>> {
    let output = |signal| Ok((signal, gpu.texture(options.output_format(signal), options.max_size)?));
    options.signals.each().map(output).collect()
}

impl<I> TracedFrame<I> {
    /// The same frame with each plane converted.
    fn try_map<J>(&self, convert: impl Fn(&I) -> framelift_core::Result<J>) -> Result<TracedFrame<J>> {
        let optional = |plane: &Option<I>| plane.as_ref().map(&convert).transpose();
        Ok(TracedFrame {
            entry: self.entry.clone(),
            depth: convert(&self.depth)?,
            motion: convert(&self.motion)?,
            normal_roughness: convert(&self.normal_roughness)?,
            diffuse_albedo: optional(&self.diffuse_albedo)?,
            specular_albedo: optional(&self.specular_albedo)?,
            emission: optional(&self.emission)?,
            unshadowed_light: optional(&self.unshadowed_light)?,
            signals: self.signals.try_map(|_, plane| convert(plane))?,
        })
    }
}

impl TracedFrame<Pixels> {
    /// Copies the planes to new textures.
    pub fn upload(&self, gpu: &Gpu) -> Result<TracedFrame<Texture>> {
        self.try_map(|pixels| gpu.texture_from(pixels))
    }
}

impl TracedFrame<Texture> {
    /// The picture's size.
    pub fn size(&self) -> Size {
        self.depth.size()
    }

    /// The frame as the denoiser takes it, with those signals that `outputs` has.
    pub fn to_denoise(&self, manifest: &Manifest, outputs: &PerSignal<Texture>) -> Result<DenoiseFrame<Texture>> {
        let (entry, Self { depth, motion, normal_roughness, .. }) = (&self.entry, self.clone());
        let (view, projection) = entry.view.zip(entry.projection).context("the frame has no camera")?;
        let images = |signal: Signal, output: &Texture| {
            let input = self.signals[signal].clone().with_context(|| format!("the frame has no {}", signal.name()))?;
            let alpha = if manifest.has_hit_distance(signal) { Alpha::HitDistance } else { Alpha::Unused };
            anyhow::Ok(SignalImages { input, output: output.clone(), alpha, checkerboard: entry.parity(signal) })
        };
        let camera_delta = entry.camera_delta.unwrap_or_default();
        Ok(DenoiseFrame {
            diffuse_albedo: self.diffuse_albedo.clone(),
            specular_albedo: self.specular_albedo.clone(),
            signals: outputs.try_map(images)?,
            jitter: entry.jitter,
            dominant_light: entry.dominant_light.map(Into::into),
            reset: entry.reset,
            ..DenoiseFrame::new(depth, normal_roughness, motion, Camera { view, projection }, camera_delta)
        })
    }
}
