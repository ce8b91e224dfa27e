//! The planes of a ray-traced sequence.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use framelift_core::denoise::{FULLY_LIT, Signal, Signals};
use framelift_core::{Format, Size};
use framelift_offline::Pixels;
use half::f16;

use super::TracedFrame;
use crate::files::exr;
use crate::sequence::{Plane, Sequence};

/// The pictures that only a ray-traced frame has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TracedPlane {
    /// A noisy signal.
    Signal(Signal),
    /// World-space normals.
    Normal,
    /// Roughness, whose square is GGX's width.
    Roughness,
    /// What diffuse radiance is multiplied by.
    DiffuseAlbedo,
    /// What specular radiance is multiplied by.
    SpecularAlbedo,
    /// Light that needs no denoising.
    Emission,
    /// What the dominant light would add if nothing blocked it.
    UnshadowedLight,
}

impl TracedPlane {
    /// Every one.
    pub fn all() -> impl Iterator<Item = Self> {
        use TracedPlane::*;
        let guides = [Normal, Roughness, DiffuseAlbedo, SpecularAlbedo, Emission, UnshadowedLight];
        Signals::all().each().map(Signal).chain(guides)
    }

    /// Its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Signal(signal) => signal.name(),
            Self::Normal => "normal",
            Self::Roughness => "roughness",
            Self::DiffuseAlbedo => "diffuse_albedo",
            Self::SpecularAlbedo => "specular_albedo",
            Self::Emission => "emission",
            Self::UnshadowedLight => "unshadowed_light",
        }
    }
}

/// Saves the first `channels` of `pixels`: one as Y, or three or four as R, G, B and A.
pub fn write_plane(path: &Path, pixels: &Pixels, channels: usize) -> Result<()> {
    let names = if channels == 1 { &["Y"] } else { &["R", "G", "B", "A"][..channels] };
    exr::write_halves(path, pixels.size.to_u32(), names, &pixels.to_rgba())
}

/// Finite values too large for a half float become the largest one.
fn pixels_of<const N: usize>(format: Format, size: Size, values: &[[f32; N]]) -> Pixels {
    let fit = |value: f32| if value.is_finite() { value.clamp(f16::MIN.into(), f16::MAX.into()) } else { value };
    Pixels::from_fn(format, size, |x, y| {
        let value = &values[y as usize * size.width as usize + x as usize];
        std::array::from_fn(|channel| value.get(channel).copied().map_or(0.0, fit))
    })
}

/// Reads the frames of a ray-traced sequence, in the formats that engines use.
pub struct TracedReader<'a> {
    sequence: &'a Sequence,
    present: Vec<TracedPlane>,
}

impl<'a> TracedReader<'a> {
    /// The signals that `sequence` has.
    pub fn signals_of(sequence: &Sequence) -> Result<Signals> {
        let has = |signal| Ok(sequence.has(Plane::Traced(TracedPlane::Signal(signal)))?.then_some(signal));
        Signals::all().each().map(has).filter_map(Result::transpose).collect()
    }

    /// Makes sure that every frame has a camera, a signal, and the guides that its signals need.
    pub fn new(sequence: &'a Sequence) -> Result<Self> {
        let (signals, folder) = (Self::signals_of(sequence)?, sequence.folder.display());
        let lights: Vec<_> = (Signals::RADIANCE | Signals::DOMINANT_LIGHT).each().map(Signal::name).collect();
        ensure!(
            signals.each().any(|signal| lights.contains(&signal.name())),
            "{folder} has no light to denoise; save at least one of {}/",
            lights.join("/, ")
        );
        let blind = sequence.manifest.frames.iter().position(|frame| frame.view.is_none());
        if let Some(index) = blind {
            anyhow::bail!("frames[{index}] of {folder} has no view and projection, which denoising needs");
        }
        [Plane::Depth, Plane::Motion].into_iter().try_for_each(|plane| sequence.require(plane))?;
        let mut present = Vec::new();
        for plane in TracedPlane::all() {
            let needed = match plane {
                TracedPlane::Normal | TracedPlane::Roughness => true,
                TracedPlane::DiffuseAlbedo => signals.intersects(Signals::DIFFUSE),
                TracedPlane::SpecularAlbedo => signals.intersects(Signals::SPECULAR),
                // Without it the picture would lack that light, or be black.
                TracedPlane::UnshadowedLight => signals.has(Signal::DominantLight),
                _ => false,
            };
            if needed {
                sequence.require(Plane::Traced(plane))?;
            }
            present.extend(sequence.has(Plane::Traced(plane))?.then_some(plane));
        }
        sequence.confirm_size(Plane::Depth)?;
        Ok(Self { sequence, present })
    }

    /// The signals that each frame has.
    pub fn signals(&self) -> Signals {
        Signals::all().each().filter(|&signal| self.present.contains(&TracedPlane::Signal(signal))).collect()
    }

    /// Decodes one frame.
    pub fn read(&self, index: usize) -> Result<TracedFrame<Pixels>> {
        let (sequence, size) = (self.sequence, self.sequence.manifest.render_size);
        let path = |plane| sequence.path(Plane::Traced(plane), index);
        let color = |plane: TracedPlane| {
            let read = || anyhow::Ok(pixels_of(Format::Rgba16Float, size.into(), &exr::read_rgb(&path(plane), size)?));
            self.present.contains(&plane).then(read).transpose()
        };
        let depth = exr::read_depth(&sequence.path(Plane::Depth, index), size)?;
        let motion = exr::read_motion_with_depth(&sequence.path(Plane::Motion, index), size)
            .context("denoising needs a third channel of motion: previous minus current linear depth")?;
        let normals = exr::read_normals(&path(TracedPlane::Normal), size)?;
        let roughness = exr::read_scalar(&path(TracedPlane::Roughness), size)?;
        let surfaces: Vec<_> = normals.iter().zip(roughness).map(|(&[x, y, z], [rough])| [x, y, z, rough]).collect();
        let signal = |signal| Ok((signal, self.read_signal(signal, index)?));
        Ok(TracedFrame {
            entry: sequence.manifest.entry_with_delta(index),
            depth: Pixels { format: Format::R32Float, size: size.into(), bytes: bytemuck::pod_collect_to_vec(&depth) },
            motion: pixels_of(Format::Rgba16Float, size.into(), &motion),
            normal_roughness: pixels_of(Format::Rgba16Float, size.into(), &surfaces),
            diffuse_albedo: color(TracedPlane::DiffuseAlbedo)?,
            specular_albedo: color(TracedPlane::SpecularAlbedo)?,
            emission: color(TracedPlane::Emission)?,
            unshadowed_light: color(TracedPlane::UnshadowedLight)?,
            signals: self.signals().each().map(signal).collect::<Result<_>>()?,
        })
    }

    fn read_signal(&self, signal: Signal, index: usize) -> Result<Pixels> {
        let (manifest, path) =
            (&self.sequence.manifest, &self.sequence.path(Plane::Traced(TracedPlane::Signal(signal)), index));
        let [width, height] = manifest.render_size;
        let size = [width.div_ceil(if manifest.frames[index].parity(signal).is_some() { 2 } else { 1 }), height];
        Ok(match signal {
            Signal::DominantLight => {
                // A float file may say "nothing there" with infinity.
                let distances = exr::read_scalar(path, size)?.into_iter().map(|[far]| [far.min(FULLY_LIT)]);
                pixels_of(Format::R16Float, size.into(), &distances.collect::<Vec<_>>())
            }
            _ if !signal.is_radiance() => pixels_of(Format::R8Unorm, size.into(), &exr::read_scalar(path, size)?),
            _ if manifest.has_hit_distance(signal) => {
                let values = exr::read_rgba(path, size).context("this signal needs its hit distance in A")?;
                pixels_of(Format::Rgba16Float, size.into(), &values)
            }
            _ => pixels_of(Format::Rgba16Float, size.into(), &exr::read_rgb(path, size)?),
        })
    }
}
