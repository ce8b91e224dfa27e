//! The sum of the room's signals, as an effect.

use framelift_core::{Capabilities, Effect, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Result};

use super::RoomPlanes;
use crate::shaders::room_compose;
use crate::tracer::import_output;

/// Makes a picture in linear light, RGBA16F, of noisy or denoised [`RoomPlanes`].
#[derive(Debug)]
pub struct RoomComposer(Pipeline<room_compose::Pass>);

impl Effect for RoomComposer {
    type Options = ();
    /// The planes, and the picture.
    type Frame<I: HostImage> = (RoomPlanes<I>, I);
    type State = ();
    type Outcome = ();

    fn new((): &(), _: &Capabilities, plan: &mut Plan) -> Result<Self> {
        plan.pipeline(&[]).map(Self)
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        (planes, color): &Self::Frame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let size = color.info().size;
        let color = import_output("color", color, Format::Rgba16Float, size, imports)?;
        let mut input = |name, image| {
            let view = imports.input(name, image, FormatSet::COLOR.union(FormatSet::SCALAR))?;
            view.sized(name, &[("the size of color", size)]).map(|view| view.image)
        };
        let pass = room_compose::Pass {
            direct_diffuse: input("direct_diffuse", &planes.direct_diffuse)?,
            direct_specular: input("direct_specular", &planes.direct_specular)?,
            indirect_diffuse: input("indirect_diffuse", &planes.indirect_diffuse)?,
            indirect_specular: input("indirect_specular", &planes.indirect_specular)?,
            sun_visibility: input("sun_visibility", &planes.sun_visibility)?,
            diffuse_albedo: input("diffuse_albedo", &planes.diffuse_albedo)?,
            specular_albedo: input("specular_albedo", &planes.specular_albedo)?,
            sunlight: input("sunlight", &planes.sunlight)?,
            emission: input("emission", &planes.emission)?,
            color,
        };
        recording.cover(self.0, size, pass);
        Ok(())
    }
}
