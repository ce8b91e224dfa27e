//! Where the room's camera, lamp and ball are at any time.

use framelift_core::{Camera, Result, Size, ensure_finite, ensure_within};
use glam::{Mat4, Vec3, vec3};

use crate::scene::camera;
use crate::shaders::room_view::Pose;
use crate::{FOV_Y_RAD, NEAR};

/// The way that sunlight travels: from the light to what it lights.
pub const SUN_DIRECTION: [f32; 3] = [-0.8, -0.48, -0.36];
/// The sun's angular radius: wide enough for shadows to soften within the room.
pub const SUN_RADIUS_RAD: f32 = 0.03;
/// The most samples a pixel, which keeps a dispatch inside the loop limit of software drivers.
pub const MAX_SAMPLES: u32 = 1024;

const FRAME_S: f32 = 1.0 / 60.0;
const BALL_RADIUS: f32 = 0.3;

/// The room, in metres: x and z run from -4 to 4 and y from 0 to 3. The partition stands at x = -1.87, from the far
/// wall at z = -4 to z = 0.3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    /// The camera's speed; 0 holds it still. At 1, near things move up to a third of the height in a second.
    pub camera_speed: f32,
    /// The speed of the ball; 0 freezes it.
    pub ball_speed: f32,
    /// The camera carries the ball.
    pub ball_is_held: bool,
    /// Where the lamp is at time 0.
    pub lamp_position: [f32; 3],
    /// How fast it swings, by up to 0.8 m along x.
    pub lamp_speed: f32,
    /// Its radiant intensity.
    pub lamp_intensity: f32,
    /// Scales the sun and the window's glow; 0 is night.
    pub daylight: f32,
}

impl Default for Room {
    fn default() -> Self {
        Self { camera_speed: 1.0, ball_speed: 1.0, ..Self::STILL }
    }
}

impl Room {
    /// By day, with nothing moving.
    pub const STILL: Self = Self {
        camera_speed: 0.0,
        ball_speed: 0.0,
        ball_is_held: false,
        lamp_position: [0.2, 2.3, -0.9],
        lamp_speed: 0.0,
        lamp_intensity: 4.0,
        daylight: 1.0,
    };

    /// By night, with the lamp behind the partition, so that nearly all in view is lit indirectly. Nothing moves.
    pub const INDIRECT: Self =
        Self { lamp_position: [-2.9, 1.9, -2.2], lamp_intensity: 30.0, daylight: 0.0, ..Self::STILL };

    /// Where the camera is.
    pub fn eye(&self, time_s: f32) -> [f32; 3] {
        let along = time_s * self.camera_speed;
        [0.2 + 1.3 * (0.7 * along).sin(), 1.5 + 0.1 * (1.3 * along).sin(), 3.4 - 0.4 * (0.9 * along).sin()]
    }

    /// The camera for a picture of `size`.
    pub fn camera(&self, time_s: f32, size: Size) -> Camera {
        camera(self.view(time_s), size)
    }

    fn view(&self, time_s: f32) -> Mat4 {
        let target = vec3(0.3 + 0.8 * (0.5 * time_s * self.camera_speed).sin(), 0.9, -2.0);
        glam::camera::rh::view::look_at_mat4(self.eye(time_s).into(), target, Vec3::Y)
    }

    fn ball(&self, time_s: f32) -> Vec3 {
        if self.ball_is_held {
            return self.view(time_s).inverse().transform_point3(vec3(0.5, -0.3, -1.4));
        }
        vec3(0.3 + 0.8 * (1.6 * time_s * self.ball_speed).sin(), BALL_RADIUS, -0.9)
    }

    fn lamp(&self, time_s: f32) -> Vec3 {
        Vec3::from(self.lamp_position) + Vec3::X * 0.8 * (1.5 * time_s * self.lamp_speed).sin()
    }
}

/// One picture of the room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoomShot {
    /// What is shown.
    pub room: Room,
    /// When.
    pub time_s: f32,
    /// The moment that motion points back to.
    pub previous_time_s: f32,
    /// The size of every plane.
    pub size: Size,
    /// How far the picture is shifted, in pixels.
    pub jitter: [f32; 2],
    /// Samples of each signal in a pixel, up to [`MAX_SAMPLES`]. All start from the same point of the same surface.
    pub samples: u32,
    /// Picks the noise.
    pub seed: u32,
}

impl RoomShot {
    /// Frame number `frame` at 60 Hz, with one sample a pixel, noise of its own and no jitter.
    pub fn new(room: Room, frame: u32, size: Size) -> Self {
        let time_s = frame as f32 * FRAME_S;
        Self { room, time_s, previous_time_s: time_s - FRAME_S, size, jitter: [0.0; 2], samples: 1, seed: frame }
    }

    /// The same picture with `samples` samples a pixel, and unrelated noise.
    pub fn truth(self, samples: u32) -> Self {
        Self { samples, seed: !self.seed, ..self }
    }

    /// This frame's camera.
    pub fn camera(&self) -> Camera {
        self.room.camera(self.time_s, self.size)
    }

    /// The camera's previous position minus its current one.
    pub fn camera_delta(&self) -> [f32; 3] {
        (Vec3::from(self.room.eye(self.previous_time_s)) - Vec3::from(self.room.eye(self.time_s))).into()
    }

    pub(super) fn pose(&self) -> Result<Pose> {
        let Self { room, time_s, previous_time_s, .. } = *self;
        ensure_finite("time_s", &[time_s, previous_time_s])?;
        ensure_finite("jitter", &self.jitter)?;
        ensure_within("samples", self.samples, 1..=MAX_SAMPLES)?;
        Ok(Pose {
            view_to_world: room.view(time_s).inverse().to_cols_array_2d(),
            world_to_previous_view: room.view(previous_time_s).to_cols_array_2d(),
            ball: room.ball(time_s).extend(BALL_RADIUS).into(),
            lamp: room.lamp(time_s).extend(room.lamp_intensity).into(),
            ball_motion: (room.ball(previous_time_s) - room.ball(time_s)).into(),
            lamp_motion: (room.lamp(previous_time_s) - room.lamp(time_s)).into(),
            daylight: room.daylight,
            pixel_rad: 2.0 * (0.5 * FOV_Y_RAD).tan() / self.size.height as f32,
            to_sun: SUN_DIRECTION.map(|part| -part),
            sun_radius_rad: SUN_RADIUS_RAD,
            size: self.size.to_f32(),
            jitter_px: self.jitter,
            near: NEAR,
            samples: self.samples,
            seed: self.seed,
        })
    }
}
