//! The room's effects on an offline GPU, with new textures for each picture.

use framelift_core::{Format, Result};
use framelift_offline::{Gpu, Runner, Texture};

use super::{RoomComposer, RoomPlanes, RoomShot, RoomTracer};

/// Renders shots of the room. Its shaders take a software driver a moment to compile, so keep one for many pictures.
pub struct RoomRenderer {
    tracer: Runner<RoomTracer>,
    composer: Runner<RoomComposer>,
    gpu: Gpu,
}

impl RoomRenderer {
    /// Creates the effects.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { tracer: Runner::new(gpu, &())?, composer: Runner::new(gpu, &())?, gpu: gpu.clone() })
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
        self.composer.run(&(planes.clone(), color.clone()))?;
        Ok(color)
    }

    /// A shot's picture, in linear light.
    pub fn color(&mut self, shot: &RoomShot) -> Result<Texture> {
        let planes = self.render(shot)?;
        self.compose(&planes)
    }
}
