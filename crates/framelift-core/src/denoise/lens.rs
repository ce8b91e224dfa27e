//! Turns the host's camera into the shaders' camera space, whose z is the distance along the view axis.

use glam::{Mat3, Mat4, Vec2, Vec3, vec2, vec3};

use super::DepthEncoding;
use crate::shaders::denoise_surface::Lens;
use crate::{Camera, Error, Result, Size};

/// Rounding leaves a rotation this far from orthonormal at most.
const ROTATION_TOLERANCE: f32 = 1e-2;

/// Refuses what is not a rigid view with an upright perspective or orthographic projection.
pub fn check_camera(camera: &Camera) -> Result<()> {
    camera.validate()?;
    let view = Mat4::from_cols_array(&camera.view);
    let rotation = Mat3::from_mat4(view);
    let is_rigid = (rotation.transpose() * rotation).abs_diff_eq(Mat3::IDENTITY, ROTATION_TOLERANCE);
    if !is_rigid || !view.row(3).abs_diff_eq(glam::Vec4::W, ROTATION_TOLERANCE) {
        let fix = "give a rotation and a translation, column by column";
        return Err(Error::invalid("camera.view", format_args!("{:?}", camera.view), fix));
    }
    let projection = &camera.projection;
    let is_upright = [1, 3, 4, 7].iter().all(|&index| projection[index] == 0.0);
    if !is_upright || (projection[11] == 0.0) == (projection[15] == 0.0) {
        let fix = "give a perspective or orthographic projection with no roll, column by column";
        return Err(Error::invalid("camera.projection", format_args!("{projection:?}"), fix));
    }
    Ok(())
}

/// One frame's camera, as the shaders take it.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub lens: Lens,
    /// World directions to camera space.
    pub rotation: Mat3,
    size: Vec2,
    jitter: Vec2,
}

/// The sign of the view space's z in front of the camera. An orthographic one is taken to look down -z.
fn forward(camera: &Camera) -> f32 {
    if camera.projection[11] > 0.0 { 1.0 } else { -1.0 }
}

impl Viewpoint {
    pub fn new(camera: &Camera, size: Size, jitter: [f32; 2]) -> Self {
        let projection = Mat4::from_cols_array(&camera.projection);
        let is_perspective = projection.z_axis.w != 0.0;
        // The clip position of the point one unit ahead.
        let ahead = projection * vec3(0.0, 0.0, forward(camera)).extend(1.0);
        let center = if is_perspective { ahead } else { projection.w_axis };
        let (extent, jitter) = (Vec2::from(size.to_f32()), Vec2::from(jitter));
        let zoom = vec2(projection.x_axis.x, projection.y_axis.y);
        let pixel_step = vec2(2.0, -2.0) / extent * center.w / zoom;
        let corner = (vec2(-1.0, 1.0) * center.w - vec2(center.x, center.y)) / zoom;
        let lens = Lens {
            size: size.to_i32(),
            pixel_step: pixel_step.into(),
            first_pixel: (corner + (0.5 - jitter) * pixel_step).into(),
            perspective: is_perspective.into(),
        };
        let view = Mat3::from_mat4(Mat4::from_cols_array(&camera.view));
        Self { lens, rotation: Mat3::from_diagonal(vec3(1.0, 1.0, forward(camera))) * view, size: extent, jitter }
    }

    /// Camera space to that of `previous`, which stood at `camera_delta` from this one.
    pub fn to_previous(self, previous: &Self, camera_delta: [f32; 3]) -> Mat4 {
        let shift = Mat4::from_translation(previous.rotation * -Vec3::from(camera_delta));
        shift * Mat4::from_mat3(previous.rotation * self.rotation.inverse())
    }

    /// The scale and the offset from a pixel to the same direction of view in `previous`.
    pub fn to_previous_pixel(self, previous: &Self) -> [f32; 4] {
        let scale = previous.size / self.size;
        let offset = (0.5 - self.jitter) * scale - (0.5 - previous.jitter);
        [scale.x, scale.y, offset.x, offset.y]
    }
}

/// Linear depth is `(x * stored + y) / (z * stored + w)`, but for its sign.
pub fn to_linear_depth(camera: &Camera, encoding: DepthEncoding) -> [f32; 4] {
    let [slope, divisor, offset, constant] = [10, 11, 14, 15].map(|index| camera.projection[index]);
    match encoding {
        DepthEncoding::Linear => [1.0, 0.0, 0.0, 1.0],
        DepthEncoding::Device => [-constant, offset, divisor, -slope],
    }
}
