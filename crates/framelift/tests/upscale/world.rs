//! Small scenes as functions, rendered on the CPU. Positions and motion are in display pixels.

use framelift::Size;
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

#[derive(Clone, Copy)]
pub struct Point {
    pub color: Vec4,
    pub nearness: f32,
    pub motion: Vec2,
}

impl Point {
    pub fn still(light: Vec3) -> Self {
        Self { color: light.extend(1.0), nearness: 0.01, motion: Vec2::ZERO }
    }

    pub fn lit(self, light: Vec3) -> Self {
        Self { color: light.extend(self.color.w), ..self }
    }
}

/// What is at a position in a frame.
pub trait World: Fn(Vec2, u32) -> Point {}
impl<F: Fn(Vec2, u32) -> Point> World for F {}

pub fn hash(cell: Vec2, seed: u32) -> f32 {
    let [x, y] = cell.floor().to_array().map(|side| side as i32 as u32);
    let mix = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    (mix(mix(x.wrapping_mul(0x9e37_79b9) ^ mix(y.wrapping_add(seed << 20)))) >> 8) as f32 / 16_777_216.0
}

/// Slanted tiles of two sizes under thin wires: detail that one frame cannot resolve.
pub fn paving(at: Vec2) -> Vec3 {
    let turned = Vec2::from_angle(0.3).rotate(at);
    if (turned.x + 0.4 * turned.y).rem_euclid(23.0) < 0.9 {
        return Vec3::splat(0.02);
    }
    let coarse = vec3(hash(turned / 11.0, 1), hash(turned / 11.0, 2), hash(turned / 11.0, 3));
    (0.05 + 0.5 * coarse) * (0.5 + hash(turned / 2.7, 4))
}

/// Paving that moves by `velocity` each frame.
pub fn panning(velocity: Vec2) -> impl World + Copy {
    move |at: Vec2, frame: u32| Point { motion: -velocity, ..Point::still(paving(at - velocity * frame as f32)) }
}

/// A disc that crosses panning paving.
pub fn crossing(at: Vec2, frame: u32) -> Point {
    let velocity = vec2(1.9, -0.7);
    let on_disc = at - vec2(24.0, 40.0) - velocity * frame as f32;
    if on_disc.length() < 13.0 {
        return Point { color: (1.5 * paving(on_disc + 500.0)).extend(1.0), nearness: 0.05, motion: -velocity };
    }
    panning(vec2(-2.3, 1.4))(at, frame)
}

/// Whether a position is on the ink of rows of made-up letters, whose strokes are `stroke` wide.
pub fn lettering(at: Vec2, stroke: f32) -> bool {
    let cell = (at / stroke).floor();
    cell.x.rem_euclid(4.0) < 3.0 && cell.y.rem_euclid(7.0) < 5.0 && hash(cell, 9) < 0.6
}

pub fn pixel_centers(size: Size) -> impl Iterator<Item = Vec2> {
    (0..size.height).flat_map(move |y| (0..size.width).map(move |x| vec2(x as f32 + 0.5, y as f32 + 0.5)))
}

/// The mean of 4x4 values over each pixel.
pub fn supersample(size: Size, value: impl Fn(Vec2) -> Vec3) -> Vec<Vec3> {
    let mean =
        |center: Vec2| pixel_centers(Size::new(4, 4)).map(|at| value(center + at / 4.0 - 0.5)).sum::<Vec3>() / 16.0;
    pixel_centers(size).map(mean).collect()
}

/// A tone curve, from scene light to display light.
pub type Curve = fn(Vec3) -> Vec3;

pub const REINHARD: Curve = |light| light / (1.0 + light);
/// Narkowicz's fit to the ACES curve, which is not among those of the training.
pub const FILMIC: Curve = |light| {
    let x = 0.6 * light;
    (x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)).min(Vec3::ONE)
};

pub fn srgb(light: Vec3) -> Vec3 {
    light.map(|x| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

/// A frame as the display should show it.
pub fn truth(world: impl World, frame: u32, size: Size, curve: Curve) -> Vec<Vec3> {
    supersample(size, |at| curve(world(at, frame).color.truncate())).into_iter().map(srgb).collect()
}

pub fn shown(picture: &[Vec4], curve: Curve) -> Vec<Vec3> {
    picture.iter().map(|pixel| srgb(curve(pixel.truncate()))).collect()
}

pub fn psnr(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    let squares: f32 = a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum();
    -10.0 * (squares / (3 * a.len()) as f32).max(1e-12).log10()
}
