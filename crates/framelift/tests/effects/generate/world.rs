//! A small world whose picture, depth and motion are known at any time: a wall, a pillar and a sliding card.
//! Time is counted in frames.

use framelift::{Camera, DepthRange, Size};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

pub const SIZE: Size = Size::new(256, 144);
const ASPECT: f32 = 16.0 / 9.0;
const NEAR: f32 = 0.1;
const FAR: f32 = 100.0;
const WALL_Z: f32 = -10.0;
/// Half the height that the camera sees at distance 1. At the wall, a pixel is then 1/16 wide.
const HALF_HEIGHT: f32 = 0.45;

#[derive(Clone, Copy)]
pub struct World {
    /// The camera's place, across and up, and its turn to the left in radians.
    pub camera: fn(f32) -> Vec3,
    /// The card's place across, if there is a card and a pillar.
    pub card: Option<fn(f32) -> f32>,
    /// The place of a shadow on the wall, which has no motion vectors.
    pub shadow: Option<fn(f32) -> f32>,
    pub seed: u32,
    pub orthographic: bool,
    pub depth: DepthRange,
}

impl World {
    /// The wall alone, sliding by 9.6 pixels a frame.
    pub const PAN: Self = Self {
        camera: |time| vec3(0.6 * time, 0.0, 0.0),
        card: None,
        shadow: None,
        seed: 1,
        orthographic: false,
        depth: DepthRange { inverted: true, infinite: true },
    };
    /// Three depths, each with its own motion.
    pub const LAYERS: Self = Self {
        camera: |time| vec3(0.25 * time, 0.05 * time, 0.01 * time),
        card: Some(|time| 0.33 * time - 0.6),
        ..Self::PAN
    };
    pub const STILL: Self = Self { camera: |_| Vec3::ZERO, ..Self::PAN };

    pub fn view(&self, time: f32) -> View {
        let place = (self.camera)(time);
        let pose = Mat4::from_translation(place.xy().extend(0.0)) * Mat4::from_rotation_y(place.z);
        // Depth before any inversion is `scale * z + offset`, over w.
        let (zoom, scale, offset, w) = match (self.orthographic, self.depth.infinite) {
            (true, _) => (-1.0 / WALL_Z, -1.0 / 12.0, 0.0, vec2(0.0, 1.0)),
            (false, true) => (1.0, -1.0, -NEAR, vec2(-1.0, 0.0)),
            (false, false) => (1.0, FAR / (NEAR - FAR), NEAR * FAR / (NEAR - FAR), vec2(-1.0, 0.0)),
        };
        let z = if self.depth.inverted { w - vec2(scale, offset) } else { vec2(scale, offset) };
        let zoom = zoom / HALF_HEIGHT;
        let projection = Mat4::from_cols_array_2d(&[
            [zoom / ASPECT, 0.0, 0.0, 0.0],
            [0.0, zoom, 0.0, 0.0],
            [0.0, 0.0, z.x, w.x],
            [0.0, 0.0, z.y, w.y],
        ]);
        View { world: *self, time, pose, projection, to_clip: projection * pose.inverse() }
    }
}

/// The world at one time. Positions on the screen are UVs.
pub struct View {
    world: World,
    time: f32,
    pose: Mat4,
    projection: Mat4,
    to_clip: Mat4,
}

/// A point of a surface.
#[derive(Clone, Copy)]
pub struct Hit {
    /// In the space of its own object.
    local: Vec3,
    object: u32,
}

const WALL: u32 = 0;
const CARD: u32 = 2;

fn noise(at: Vec2, seed: u32) -> Vec3 {
    let corner = |dx: i32, dy: i32| {
        let [x, y] = [at.x.floor() as i32 + dx, at.y.floor() as i32 + dy].map(i32::cast_unsigned);
        let mixed =
            (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77)).wrapping_add(seed.wrapping_mul(0xc2b2_ae3d));
        let [r, g, b, grey] = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d).to_le_bytes().map(f32::from);
        (vec3(r, g, b) + 3.0 * grey) / 1020.0
    };
    let f = (at - at.floor()).map(|f| f * f * (3.0 - 2.0 * f));
    corner(0, 0).lerp(corner(1, 0), f.x).lerp(corner(0, 1).lerp(corner(1, 1), f.x), f.y)
}

impl View {
    pub fn camera(&self) -> Camera {
        Camera { view: self.pose.inverse().to_cols_array(), projection: self.projection.to_cols_array() }
    }

    fn shift(&self, object: u32) -> Vec3 {
        Vec3::X * self.world.card.filter(|_| object == CARD).map_or(0.0, |card| card(self.time))
    }

    pub fn hit(&self, uv: Vec2) -> Hit {
        let across = (uv * 2.0 - 1.0) * vec2(ASPECT, -1.0) * HALF_HEIGHT;
        let (from, way) = if self.world.orthographic { (across * -WALL_Z, Vec2::ZERO) } else { (Vec2::ZERO, across) };
        let (from, way) = (self.pose.transform_point3(from.extend(0.0)), self.pose.transform_vector3(way.extend(-1.0)));
        let on = |object, z: f32| Hit { local: from + way * (z - from.z) / way.z - self.shift(object), object };
        let (pillar, card) = (on(1, -5.0), on(CARD, -3.5));
        match self.world.card {
            Some(_) if card.local.xy().abs().cmplt(vec2(0.5, 0.4)).all() => card,
            Some(_) if (pillar.local.x - 1.8).abs() < 0.4 => pillar,
            _ => on(WALL, WALL_Z),
        }
    }

    /// Where this view has a point, and its depth.
    pub fn project(&self, hit: Hit) -> Vec3 {
        self.to_clip.project_point3(hit.local + self.shift(hit.object)) * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, 0.0)
    }

    /// In sRGB values.
    pub fn color(&self, uv: Vec2) -> Vec3 {
        let Hit { local, object } = self.hit(uv);
        let (at, seed) = (local.xy() / local.z, self.world.seed * 8 + object);
        let color = 0.45 * noise(at * 7.0, seed) + 0.3 * noise(at * 19.0, seed + 3) + 0.25 * noise(at * 47.0, seed + 5);
        let shadow = self.world.shadow.filter(|_| object == WALL);
        let light =
            shadow.map_or(1.0, |x| (8.0 * (local.xy().distance(vec2(x(self.time), 0.0)) - 0.5)).clamp(0.1, 1.0));
        color * light * [Vec3::ONE, vec3(0.6, 1.0, 0.6), vec3(1.0, 0.6, 0.5)][object as usize]
    }
}
