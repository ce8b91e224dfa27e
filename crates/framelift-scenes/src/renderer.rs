//! The scene's effects on an offline GPU, with new textures for each picture.

use framelift_core::{Error, Format, Result};
use framelift_offline::{Gpu, Runner, Texture};

use crate::score::{self, Pixel};
use crate::{FinishFrame, Finished, Finisher, Planes, Shot, Tracer};

/// Renders shots. Its shader takes a software driver a few seconds to compile, so keep one for many pictures.
pub struct Renderer {
    tracer: Runner<Tracer>,
    finisher: Runner<Finisher>,
    gpu: Gpu,
}

impl Renderer {
    /// Creates the effects.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { tracer: Runner::new(gpu, &())?, finisher: Runner::new(gpu, &())?, gpu: gpu.clone() })
    }

    /// Linear colour, depth, motion and the reactive mask of a shot.
    pub fn render(&mut self, shot: &Shot) -> Result<Planes<Texture>> {
        let formats = Tracer::formats(&self.gpu.info().capabilities);
        let texture = |format| self.gpu.texture(format, shot.size);
        let planes = Planes {
            color: texture(formats.color)?,
            depth: texture(formats.depth)?,
            motion: texture(formats.motion)?,
            reactive: texture(formats.reactive)?,
        };
        self.tracer.run(&(*shot, planes.clone()))?;
        Ok(planes)
    }

    /// Linear colour made ready to display, with and without the HUD as it is at `hud_time_s`.
    pub fn finish(&mut self, light: &Texture, hud_time_s: f32) -> Result<Finished<Texture>> {
        let texture = || self.gpu.texture(Finisher::FORMAT, light.size());
        let output = Finished { scene: texture()?, ui: texture()?, composed: texture()? };
        self.finisher.run(&FinishFrame { light: light.clone(), hud_time_s, output: output.clone() })?;
        Ok(output)
    }

    /// A shot as the display shows it, with no HUD.
    pub fn picture(&mut self, shot: &Shot) -> Result<Vec<Pixel>> {
        let color = self.render(shot)?.color;
        shown(&self.gpu, &color)
    }
}

/// Reads a texture as the display would show it: RGBA16F as scene light through [`score::display`], RGBA8 as it is.
pub fn shown(gpu: &Gpu, texture: &Texture) -> Result<Vec<Pixel>> {
    let bytes = gpu.download(texture)?.bytes;
    match texture.format() {
        Format::Rgba16Float => Ok(score::display(&bytemuck::pod_collect_to_vec(&bytes))),
        Format::Rgba8Unorm | Format::Rgba8Srgb => Ok(bytemuck::pod_collect_to_vec(&bytes)),
        other => Err(Error::invalid("texture", format_args!("in format {other:?}"), "give RGBA16F or RGBA8")),
    }
}
