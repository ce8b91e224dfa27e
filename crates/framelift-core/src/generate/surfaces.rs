//! Keeps the geometry of the last two frames, and describes it for `geometry.wgsl`.

use glam::{DMat4, DVec3, Vec2};

use super::camera_path::CameraPath;
use super::inputs::{Guides, Inputs, Stamp};
use super::stretch;
use crate::shaders::generate_geometry::Geometry;
use crate::shaders::generate_prepare as prepare;
use crate::shaders::generate_surface::RenderGrid;
use crate::{Camera, DepthRange, Format, Image, PingPong, Pipeline, Plan, Recording, Result, Size};

const NO_GRID: RenderGrid = RenderGrid { cells_per_px: [1.0; 2], jitter: [0.0; 2], size: [0.0; 2], texel: [0.0; 2] };

/// What the images hold of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    stamp: Stamp,
    picture: Size,
    pub size: Size,
    grid: RenderGrid,
    camera: Option<Camera>,
    /// The camera's way from the frame before. Only with it are the surfaces at rest flagged.
    pub path: Option<CameraPath>,
    /// How many of motion and acceleration are known.
    derivatives: u32,
    /// Since the frame before.
    duration_ns: u64,
    /// The scale and the offset from the host's motion to pixels of the picture.
    to_px: [f32; 4],
}

/// Which frames the images hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kept {
    turn: u32,
    pub earlier: Option<Surface>,
    pub later: Option<Surface>,
}

/// The bindings of `geometry.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub geometry: Geometry,
    pub earlier_nearness: Image,
    pub later_nearness: Image,
    pub later_path: Image,
    pub distortion: Image,
    pub forward_motion: Image,
}

#[derive(Debug)]
pub struct Surfaces {
    max_size: Size,
    depth: DepthRange,
    nearness: PingPong<Image>,
    paths: PingPong<Image>,
    prepare: Pipeline<prepare::Pass>,
}

impl Surfaces {
    pub fn new(max_size: Size, depth: DepthRange, plan: &mut Plan) -> Result<Self> {
        Ok(Self {
            max_size,
            depth,
            nearness: plan.ping_pong("nearness", Format::R32Float, max_size),
            paths: plan.ping_pong("paths", Format::Rgba16Float, max_size),
            prepare: plan.pipeline(&[])?,
        })
    }

    /// The matrix that takes a position in `picture` and a nearness from one world-to-clip matrix to another.
    pub fn change_of_view(&self, from: DMat4, to: DMat4, picture: Size) -> [[f32; 4]; 4] {
        let ([x, y], [scale, offset]) = (picture.to_f32().map(f64::from), self.depth.to_nearness().map(f64::from));
        let to_picture = DMat4::from_translation(DVec3::new(x / 2.0, y / 2.0, offset))
            * DMat4::from_scale(DVec3::new(x / 2.0, -y / 2.0, scale));
        let change = (to_picture * to * from.inverse() * to_picture.inverse()).as_mat4();
        // A camera on its way between two valid ones can still be singular, as when a mirror flips it.
        if change.is_finite() { change } else { glam::Mat4::IDENTITY }.to_cols_array_2d()
    }

    /// Makes the images hold the pair of `inputs`, as far as it has geometry.
    pub fn update(&self, kept: &mut Kept, inputs: &Inputs, recording: &mut Recording) {
        let ([previous, current], picture) = (inputs.stamps, inputs.picture.size);
        let is = |surface: Option<Surface>, stamp| surface.is_some_and(|s| (s.stamp, s.picture) == (stamp, picture));
        let Some(guides) = inputs.guides[1] else { return *kept = Kept::default() };
        let paired = previous != current;
        if paired && is(kept.later, current) && is(kept.earlier, previous) {
            return;
        }
        if !paired || !is(kept.later, previous) {
            kept.later = None;
            if let Some(guides) = inputs.guides[0].filter(|_| paired) {
                self.push(kept, &guides, [previous; 2], picture, recording);
            }
        }
        self.push(kept, &guides, inputs.stamps, picture, recording);
    }

    /// Makes a frame the later one. Its motion is void if `from` is its own stamp.
    fn push(
        &self,
        kept: &mut Kept,
        guides: &Guides,
        [from, stamp]: [Stamp; 2],
        picture: Size,
        recording: &mut Recording,
    ) {
        let (last, size, duration_ns) = (kept.later, guides.depth.rect.size, stamp.time_ns - from.time_ns);
        let cells_per_px = Vec2::from(size.to_f32()) / Vec2::from(picture.to_f32());
        let grid = RenderGrid {
            cells_per_px: cells_per_px.into(),
            jitter: guides.jitter.into(),
            size: size.to_f32(),
            texel: self.max_size.to_f32().map(f32::recip),
        };
        let stretch = last.and_then(|last| stretch(duration_ns, last.duration_ns));
        let last_derivatives = stretch.and(last).map_or(0, |last| last.derivatives);
        let path = last.and_then(|last| {
            Some(CameraPath::new(last.camera?, guides.camera?, stretch.and(last.path), stretch.unwrap_or(1.0).into()))
        });
        let jitter_px = |grid: RenderGrid| Vec2::from(grid.jitter) / Vec2::from(grid.cells_per_px);
        let last_grid = last.map_or(grid, |last| last.grid);
        let unjitter = if guides.motion_has_jitter { jitter_px(grid) - jitter_px(last_grid) } else { Vec2::ZERO };
        let scale = guides.motion_scale / cells_per_px;
        let to_px = [scale.x, scale.y, unjitter.x, unjitter.y];
        let constants = prepare::Constants {
            to_last: self.later_to_earlier(path, picture),
            grid,
            last_grid,
            depth_origin: guides.depth.rect.origin(),
            to_nearness: self.depth.to_nearness(),
            motion_origin: guides.motion.rect.origin(),
            motion_step: (Vec2::from(guides.motion.rect.size.to_f32()) / Vec2::from(grid.size)).into(),
            to_px,
            has_cameras: path.is_some().into(),
            last_derivatives,
            stretch: stretch.unwrap_or(1.0),
        };
        let turn = kept.turn ^ 1;
        let pass = prepare::Pass {
            constants,
            depth: guides.depth.image,
            motion: guides.motion.image,
            last_nearness: self.nearness.previous(turn),
            last_path: self.paths.previous(turn),
            nearness_out: self.nearness.current(turn),
            path_out: self.paths.current(turn),
        };
        recording.cover(self.prepare, size, pass);
        let derivatives = if duration_ns == 0 { 0 } else { (last_derivatives + 1).min(2) };
        let later =
            Surface { stamp, picture, size, grid, camera: guides.camera, path, derivatives, duration_ns, to_px };
        *kept = Kept { turn, earlier: last, later: Some(later) };
    }

    fn later_to_earlier(&self, path: Option<CameraPath>, picture: Size) -> [[f32; 4]; 4] {
        let [from, to] =
            path.map_or([DMat4::IDENTITY; 2], |path| [path.later, path.earlier].map(|c| c.world_to_clip()));
        self.change_of_view(from, to, picture)
    }

    pub fn bind(&self, kept: &Kept, inputs: &Inputs) -> Bound {
        let size = inputs.picture.size;
        let (lens, lens_bounds) = inputs.distortion.map_or(([0.0; 4], [0.0; 4]), |field| {
            let texel = Vec2::from(field.image_size.to_f32()).recip();
            let start = Vec2::new(field.rect.x as f32, field.rect.y as f32) * texel;
            let span = Vec2::from(field.rect.size.to_f32()) * texel;
            let (scale, least, most) =
                (span / Vec2::from(size.to_f32()), start + texel / 2.0, start + span - texel / 2.0);
            ([scale.x, scale.y, start.x, start.y], [least.x, least.y, most.x, most.y])
        });
        let [earlier, later] =
            [kept.earlier, kept.later].map(|surface| surface.map_or(NO_GRID, |surface| surface.grid));
        let to_earlier = self.later_to_earlier(kept.later.and_then(|later| later.path), size);
        let forward = inputs.guides[1].and_then(|guides| guides.forward_motion);
        let [[x, y], [width, height]] = forward.map_or([[0; 2]; 2], |it| [it.rect.origin(), it.rect.size.to_i32()]);
        let [scale_x, scale_y, shift_x, shift_y] = kept.later.map_or([0.0; 4], |later| later.to_px);
        let (forward_rect, forward_to_px) = ([x, y, width, height], [scale_x, scale_y, -shift_x, -shift_y]);
        let size_px = size.to_f32();
        Bound {
            geometry: Geometry { earlier, later, to_earlier, lens, lens_bounds, size_px, forward_to_px, forward_rect },
            forward_motion: forward.map_or(inputs.pair.later, |field| field.image),
            earlier_nearness: self.nearness.previous(kept.turn),
            later_nearness: self.nearness.current(kept.turn),
            later_path: self.paths.current(kept.turn),
            distortion: inputs.distortion.map_or(inputs.pair.later, |field| field.image),
        }
    }
}
