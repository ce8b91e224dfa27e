//! Where the camera was between two frames.

use glam::{DMat3, DMat4, DQuat, DVec3};

use crate::Camera;

/// How much of the recent accelerations and of their changes is remembered from one pair to the next.
const MEMORY: f64 = 0.7;
/// The change of acceleration, over the acceleration, up to which a path is fully bent, and from which it is straight.
const STEADY: f64 = 0.5;
const UNSTEADY: f64 = 0.9;

/// The turn or the travel of the camera over one pair, with its history. Time is counted in lengths of that pair.
#[derive(Clone, Copy, Debug, Default)]
struct Movement {
    step: DVec3,
    /// From the middle of the pair before to the middle of this one.
    acceleration: Option<DVec3>,
    /// The part of the acceleration that may bend the path.
    bend: DVec3,
    recent_acceleration: f64,
    recent_change: f64,
}

impl Movement {
    /// `stretch` is this pair's duration over the last one's.
    fn new(step: DVec3, last: Option<Self>, stretch: f64) -> Self {
        let Some(last) = last else { return Self { step, ..Self::default() } };
        let acceleration = (step - last.step * stretch) * 2.0 * stretch / (1.0 + stretch);
        let mut movement = Self { step, acceleration: Some(acceleration), ..Self::default() };
        let Some(before) = last.acceleration else { return movement };
        // Smooth motion changes its acceleration slowly. A mouse changes it at once, and the path is then straight.
        let (rescale, change) = (stretch * stretch, acceleration - before * stretch * stretch);
        movement.recent_acceleration = acceleration.length().max(MEMORY * rescale * last.recent_acceleration);
        movement.recent_change = change.length().max(MEMORY * rescale * last.recent_change);
        let doubt = movement.recent_change / movement.recent_acceleration.max(f64::MIN_POSITIVE);
        let trust = ((UNSTEADY - doubt) / (UNSTEADY - STEADY)).clamp(0.0, 1.0);
        // The acceleration is half a pair old, so it is carried on by half of its change.
        movement.bend = trust * (acceleration + change * 0.5 * stretch.min(1.0));
        movement
    }

    fn at(&self, time: f64, lag: f64) -> DVec3 {
        self.step * time - self.bend * lag
    }
}

/// The camera over one pair.
#[derive(Clone, Copy, Debug)]
pub struct CameraPath {
    pub earlier: Camera,
    pub later: Camera,
    /// The turn, as an axis times an angle, and the travel; `None` if the views differ by more than those.
    movements: Option<[Movement; 2]>,
}

fn double(matrix: [f32; 16]) -> DMat4 {
    DMat4::from_cols_array(&matrix.map(f64::from))
}

impl CameraPath {
    pub fn new(earlier: Camera, later: Camera, last: Option<Self>, stretch: f64) -> Self {
        let [from, to] = [earlier, later].map(|camera| double(camera.view).inverse());
        let turn = DMat3::from_mat4(to) * DMat3::from_mat4(from).inverse();
        let affine = [from, to].iter().all(|pose| pose.row(3).abs_diff_eq(DMat4::IDENTITY.w_axis, 1e-6));
        let rigid = (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-4) && turn.determinant() > 0.0;
        let movements = (affine && rigid).then(|| {
            let turn = DQuat::from_mat3(&turn).normalize();
            let shortest = if turn.w < 0.0 { -turn } else { turn };
            let steps = [shortest.to_scaled_axis(), (to.w_axis - from.w_axis).truncate()];
            [0, 1].map(|part| Movement::new(steps[part], last.and_then(|last| Some(last.movements?[part])), stretch))
        });
        Self { earlier, later, movements }
    }

    /// World space to clip space at `time`, from 0 to 1, on a path that lags by `lag` times its acceleration.
    pub fn world_to_clip(&self, time: f64, lag: f64) -> DMat4 {
        let between = |from: DMat4, to: DMat4| from * (1.0 - time) + to * time;
        let Some([turn, travel]) = self.movements else {
            return between(self.earlier.world_to_clip(), self.later.world_to_clip());
        };
        let from = double(self.earlier.view).inverse();
        let mut pose = DMat4::from_quat(DQuat::from_scaled_axis(turn.at(time, lag))) * from;
        pose.w_axis = from.w_axis + travel.at(time, lag).extend(0.0);
        between(double(self.earlier.projection), double(self.later.projection)) * pose.inverse()
    }
}
