//! Checks a frame's depth, motion and camera, and describes them as `guides.wgsl` takes them.

use glam::{DMat4, DVec3, IVec2, Vec2};

use super::UpscaleFrame;
use crate::shaders::upscale_guides::Guides;
use crate::{DepthRange, Error, FormatSet, HostImage, Image, Imports, Result, Size, ensure_finite};

/// What the guides of one frame need to know of the frame before.
#[derive(Clone, Copy, Debug, Default)]
pub struct Earlier {
    /// As a share of the render size, which may change.
    jitter_uv: Vec2,
    world_to_clip: Option<DMat4>,
}

/// As in `guides.wgsl`.
enum CameraUse {
    Unused,
    ForUnwritten,
    ForAll,
}

/// The sizes of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Of the colour as given: half the render width for a checkerboard.
    pub packed: Size,
    pub render: Size,
    pub display: Size,
}

pub struct BoundGuides {
    pub constants: Guides,
    pub depth: Image,
    pub motion: Image,
}

impl BoundGuides {
    /// Also moves `earlier` on to this frame.
    pub fn new<I: HostImage>(
        frame: &UpscaleFrame<I>,
        sizes: Sizes,
        range: DepthRange,
        earlier: &mut Earlier,
        imports: &mut Imports<I>,
    ) -> Result<Self> {
        ensure_finite("motion_scale", &frame.motion_scale)?;
        ensure_finite("unwritten_motion", &frame.unwritten_motion.unwrap_or_default())?;
        frame.camera.as_ref().map_or(Ok(()), |camera| camera.validate())?;
        let missing =
            |field, fix: &str| Error::invalid(field, "missing", format!("give {fix}, or use the spatial model"));
        let at_render_size = ("the size of color", sizes.packed);
        let depth = frame.depth.as_ref().ok_or_else(|| missing("depth", "it"))?;
        let depth = imports.input("depth", depth, FormatSet::DEPTH)?.sized("depth", &[at_render_size])?;
        let motion = match (&frame.motion, &frame.camera) {
            (Some(motion), _) => imports
                .input("motion", motion, FormatSet::MOTION)?
                .sized("motion", &[at_render_size, ("display size", sizes.display)])?,
            // The shader must bind something.
            (None, Some(_)) => depth,
            (None, None) => return Err(missing("motion", "it or `camera`")),
        };
        if frame.unwritten_motion.is_some() && frame.camera.is_none() {
            return Err(Error::invalid("camera", "missing", "give it, since it stands in for `unwritten_motion`"));
        }

        let (render, jitter) = (Vec2::from(sizes.render.to_f32()), Vec2::from(frame.jitter));
        let now =
            Earlier { jitter_uv: jitter / render, world_to_clip: frame.camera.map(|camera| camera.world_to_clip()) };
        let before = std::mem::replace(earlier, now);
        let half = (0.5 * render).as_dvec2().extend(0.0);
        let clip_to_pixels = DMat4::from_translation(half) * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0));
        let to_previous = before
            .world_to_clip
            .zip(now.world_to_clip)
            .map_or(DMat4::IDENTITY, |(before, now)| clip_to_pixels * before * (clip_to_pixels * now).inverse());
        let camera_use = match frame {
            UpscaleFrame { camera: None, .. } => CameraUse::Unused,
            UpscaleFrame { motion: None, .. } => CameraUse::ForAll,
            _ => CameraUse::ForUnwritten,
        };
        let constants = Guides {
            to_previous: to_previous.as_mat4().to_cols_array_2d(),
            depth_origin: depth.rect.origin(),
            motion_origin: motion.rect.origin(),
            // Rounded down, so that the last pixel stays inside.
            motion_density: ((IVec2::from(motion.rect.size.to_i32()) << 16i32) / IVec2::from(sizes.render.to_i32()))
                .into(),
            motion_scale: frame.motion_scale,
            motion_offset: if frame.motion_has_jitter { (jitter - before.jitter_uv * render).into() } else { [0.0; 2] },
            unwritten_motion: frame.unwritten_motion.unwrap_or([f32::MAX; 2]),
            to_nearness: range.to_nearness(),
            jitter: frame.jitter,
            camera_use: camera_use as u32,
        };
        Ok(Self { constants, depth: depth.image, motion: motion.image })
    }
}
