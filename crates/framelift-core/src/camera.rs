use glam::DMat4;

use crate::{Error, Result, ensure_finite};

/// How the host's depth buffer stores distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepthRange {
    /// Near is 1 and far is 0 ("reversed Z"). The default.
    pub inverted: bool,
    /// The far plane is at infinity. The default.
    pub infinite: bool,
}

impl Default for DepthRange {
    fn default() -> Self {
        Self { inverted: true, infinite: true }
    }
}

impl DepthRange {
    /// The scale and offset that turn stored depth into nearness: 1 at the near plane, 0 at the far one.
    pub const fn to_nearness(self) -> [f32; 2] {
        if self.inverted { [1.0, 0.0] } else { [-1.0, 1.0] }
    }
}

/// A frame's camera. Matrices are column-major and hold no jitter; clip space has y up and depth from 0 to 1.
///
/// ```
/// # use framelift_core::{Camera, DepthRange};
/// let view = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.7, 0.0, 1.0];
/// // A right angle of view down -z, with the near plane at 0.1 and no far one.
/// let projection = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.1, 0.0];
/// let camera = Camera { view, projection };
/// assert_eq!(camera.depth_range(), DepthRange { inverted: true, infinite: true });
/// assert_eq!(camera.fov_y_rad().map(|angle| angle.to_degrees().round()), Some(90.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// World space to view space.
    pub view: [f32; 16],
    /// View space to clip space.
    pub projection: [f32; 16],
}

impl Camera {
    /// World space to clip space, in doubles: far from the origin, two frames' matrices differ in their last bits.
    pub fn world_to_clip(&self) -> DMat4 {
        let double = |matrix: [f32; 16]| DMat4::from_cols_array(&matrix.map(f64::from));
        double(self.projection) * double(self.view)
    }

    /// The vertical field of view, or `None` for an orthographic projection.
    pub fn fov_y_rad(&self) -> Option<f32> {
        let (scale, off_center) = (self.projection[5].abs(), self.projection[9]);
        (self.projection[11] != 0.0).then(|| ((1.0 + off_center) / scale).atan() + ((1.0 - off_center) / scale).atan())
    }

    /// How the projection stores depth. An orthographic one is taken to look down -z.
    pub fn depth_range(&self) -> DepthRange {
        let [slope, divisor, offset] = [10, 11, 14].map(|index| self.projection[index]);
        if divisor == 0.0 {
            return DepthRange { inverted: slope > 0.0, infinite: false };
        }
        // Depth is slope / divisor + offset / distance.
        let inverted = offset > 0.0;
        DepthRange { inverted, infinite: (slope / divisor - f32::from(!inverted)).abs() < 3e-7 }
    }

    /// Refuses matrices that are not finite or have no inverse.
    pub fn validate(&self) -> Result<()> {
        ensure_finite("camera.view", &self.view)?;
        ensure_finite("camera.projection", &self.projection)?;
        if self.world_to_clip().determinant() == 0.0 {
            return Err(Error::invalid("camera", format_args!("{self:?}"), "give matrices that have an inverse"));
        }
        Ok(())
    }
}
