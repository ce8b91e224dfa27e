//! Where the camera and the moving things are at any time.

use std::f32::consts::PI;

use framelift_core::{Camera, Size};
use glam::{Mat4, Vec3};

/// The vertical field of view.
pub const FOV_Y_RAD: f32 = 0.9;
/// The distance to the near plane. Depth is inverted and infinite: this over the distance along the view axis.
pub const NEAR: f32 = 0.1;

pub(crate) fn camera(view: Mat4, size: Size) -> Camera {
    let aspect = size.width as f32 / size.height as f32;
    let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(FOV_Y_RAD, aspect, NEAR);
    Camera { view: view.to_cols_array(), projection: projection.to_cols_array() }
}

/// A harbour fair in the evening.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scene {
    /// Picks the houses, the leaves, the sparks, and where everything starts.
    pub seed: u32,
    /// The camera's speed; 0 holds it still. At 1, near things move about a quarter of the height in a second.
    pub camera_speed: f32,
    /// The speed of all else; 0 freezes it.
    pub world_speed: f32,
}

impl Default for Scene {
    fn default() -> Self {
        Self { seed: 0, camera_speed: 1.0, world_speed: 1.0 }
    }
}

/// The moving things at one moment.
pub(crate) struct Pose {
    pub time_s: f32,
    pub balls: [[f32; 4]; 3],
    pub boat_x: f32,
    pub wheel_turns: f32,
}

impl Scene {
    /// A scene in which nothing moves.
    pub const STILL: Self = Self { seed: 0, camera_speed: 0.0, world_speed: 0.0 };

    fn start_s(&self) -> f32 {
        (self.seed % 97) as f32 * 2.3
    }

    /// The camera for a picture of `size`. It strolls to and fro along the quay for ever.
    pub fn camera(&self, time_s: f32, size: Size) -> Camera {
        camera(self.view(time_s), size)
    }

    pub(crate) fn view(&self, time_s: f32) -> Mat4 {
        let along = self.start_s() + time_s * self.camera_speed;
        let eye = Vec3::new(0.5 + 2.6 * (0.55 * along).sin(), 2.3 + 0.15 * (1.1 * along).sin(), 8.0);
        let target = Vec3::new(12.0 + 3.0 * (0.4 * along).sin(), 3.3, -12.0);
        glam::camera::rh::view::look_at_mat4(eye, target, Vec3::Y)
    }

    pub(crate) fn pose(&self, time_s: f32) -> Pose {
        let time_s = self.start_s() + time_s * self.world_speed;
        let ball = |home_x: f32, z: f32, radius: f32, bounce_height: f32, phase: f32| {
            let x = home_x + 1.5 * (0.9 * time_s + phase * PI).sin();
            let flight = (0.8 * time_s + phase).rem_euclid(1.0);
            [x, radius + 4.0 * bounce_height * flight * (1.0 - flight), z, radius]
        };
        Pose {
            time_s,
            balls: [ball(1.2, 1.4, 0.5, 0.0, 0.0), ball(3.6, 2.5, 0.42, 1.1, 0.8), ball(3.4, 3.4, 0.28, 0.7, 0.3)],
            boat_x: 3.0 + 1.4 * time_s,
            wheel_turns: 0.025 * time_s,
        }
    }
}
