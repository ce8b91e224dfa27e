//! The room's effects on an offline GPU, with new textures for each picture.

use framelift_core::denoise::{ComposeFrame, ComposeOptions, Composer};
use framelift_core::{Format, Result};
use framelift_offline::{Gpu, Runner, Texture};

use super::{RoomPlanes, RoomShot, RoomTracer};

/// Renders shots of the room. Its shaders take a software driver a moment to compile, so keep one for many pictures.
pub struct RoomRenderer {
    tracer: Runner<RoomTracer>,
    composer: Runner<Composer>,
    gpu: Gpu,
}

impl RoomRenderer {
    /// Creates the effects.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let composer = Runner::new(gpu, &ComposeOptions::new(gpu.info().capabilities.max_size))?;
        Ok(Self { tracer: Runner::new(gpu, &())?, composer, gpu: gpu.clone() })
    }

    /// The signals and guides of a shot.
    pub fn render(&mut self, shot: &RoomShot) -> Result<RoomPlanes<Texture>> {
        let planes = RoomPlanes::new(&self.gpu, shot.size)?;
        self.tracer.run(&(*shot, planes.clone()))?;
        Ok(planes)
    }

    /// The picture that `planes` add up to, in linear light.
    pub fn compose(&mut self, planes: &RoomPlanes<Texture>) -> Result<Texture> {
        let color = self.gpu.texture(Format::Rgba16Float, planes.depth.size())?;
        let planes = planes.clone();
        self.composer.run(&ComposeFrame {
            output: color.clone(),
            emission: Some(planes.emission),
            direct_diffuse: Some(planes.direct_diffuse),
            indirect_diffuse: Some(planes.indirect_diffuse),
            diffuse_albedo: Some(planes.diffuse_albedo),
            direct_specular: Some(planes.direct_specular),
            indirect_specular: Some(planes.indirect_specular),
            specular_albedo: Some(planes.specular_albedo),
            unshadowed_light: Some(planes.sunlight),
            light_visibility: Some(planes.sun_visibility),
        })?;
        Ok(color)
    }

    /// A shot's picture, in linear light.
    pub fn color(&mut self, shot: &RoomShot) -> Result<Texture> {
        let planes = self.render(shot)?;
        self.compose(&planes)
    }
}
