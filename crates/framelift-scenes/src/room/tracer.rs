//! The path tracer, as an effect.

use framelift_core::{
    Capabilities, Effect, Format, HostImage, Image, Imports, Pipeline, Plan, Recording, Result, Size,
};

use super::{RoomPlanes, RoomShot};
use crate::shaders::room_view::Pose;
use crate::shaders::{room_colors, room_direct, room_guides, room_indirect};
use crate::tracer::import_output;

/// The passes that need no bounce. Each finds the first surface again and writes four planes, which is all that
/// WebGPU promises.
#[derive(Debug)]
pub(super) struct FirstSurface {
    guides: Pipeline<room_guides::Pass>,
    colors: Pipeline<room_colors::Pass>,
    direct: Pipeline<room_direct::Pass>,
    pub formats: RoomPlanes<Format>,
}

impl FirstSurface {
    pub fn new(capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let formats = RoomPlanes::formats(capabilities);
        let direct = plan.pipeline(&[formats.sun_blocker_distance, formats.sun_visibility])?;
        Ok(Self { guides: plan.pipeline(&[])?, colors: plan.pipeline(&[])?, direct, formats })
    }

    pub fn import<I: HostImage>(
        &self,
        planes: &RoomPlanes<I>,
        size: Size,
        imports: &mut Imports<I>,
    ) -> Result<RoomPlanes<Image>> {
        planes.zip(&self.formats).try_map(|name, &(image, &format)| import_output(name, image, format, size, imports))
    }

    pub fn record(&self, room: Pose, size: Size, planes: &RoomPlanes<Image>, recording: &mut Recording) {
        let RoomPlanes { depth, linear_depth, normal_roughness, motion, .. } = *planes;
        recording.cover(self.guides, size, room_guides::Pass { room, depth, linear_depth, normal_roughness, motion });
        let RoomPlanes { diffuse_albedo, specular_albedo, sunlight, emission, .. } = *planes;
        let colors = room_colors::Pass { room, diffuse_albedo, specular_albedo, sunlight, emission };
        recording.cover(self.colors, size, colors);
        let direct = room_direct::Pass {
            room,
            diffuse: planes.direct_diffuse,
            specular: planes.direct_specular,
            blocker_distance: planes.sun_blocker_distance,
            visibility: planes.sun_visibility,
        };
        recording.cover(self.direct, size, direct);
    }
}

/// Path-traces a [`RoomShot`] into [`RoomPlanes`].
#[derive(Debug)]
pub struct RoomTracer {
    first: FirstSurface,
    indirect: Pipeline<room_indirect::Pass>,
}

impl Effect for RoomTracer {
    type Options = ();
    type Frame<I: HostImage> = (RoomShot, RoomPlanes<I>);
    type State = ();
    type Outcome = ();

    fn new((): &(), capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let first = FirstSurface::new(capabilities, plan)?;
        Ok(Self { indirect: plan.pipeline(&[first.formats.ambient_occlusion])?, first })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        (shot, planes): &Self::Frame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let (room, planes) = (shot.pose()?, self.first.import(planes, shot.size, imports)?);
        self.first.record(room, shot.size, &planes, recording);
        let indirect = room_indirect::Pass {
            room,
            diffuse: planes.indirect_diffuse,
            specular: planes.indirect_specular,
            ambient_occlusion: planes.ambient_occlusion,
            specular_occlusion: planes.specular_occlusion,
        };
        recording.cover(self.indirect, shot.size, indirect);
        Ok(())
    }
}
