// What every pass over the room shares: its pose, the camera's rays, and dice.

#include "room/geometry.wgsl"
#include "room/materials.wgsl"

struct Pose {
    view_to_world: mat4x4f,
    world_to_previous_view: mat4x4f,
    // Centre and radius.
    ball: vec4f,
    // Centre and intensity.
    lamp: vec4f,
    // From where each is now to where it was in the previous frame.
    ball_motion: vec3f,
    daylight: f32,
    lamp_motion: vec3f,
    // The view-space slope of one pixel.
    pixel_rad: f32,
    to_sun: vec3f,
    sun_radius_rad: f32,
    size: vec2f,
    jitter_px: vec2f,
    near: f32,
    samples: u32,
    seed: u32,
}

var<uniform> room: Pose;
var<private> dice_state: u32;

const FLIP_Y = vec2f(1.0, -1.0);
// The largest half float.
const MAX_HALF = 65504.0;

fn is_outside(pixel: vec2u) -> bool {
    return any(vec2f(pixel) >= room.size);
}

fn sample_place(pixel: vec2u) -> vec2f {
    return vec2f(pixel) + 0.5 - room.jitter_px;
}

fn camera_ray(place_px: vec2f) -> Ray {
    let slope = (place_px - 0.5 * room.size) * FLIP_Y * room.pixel_rad;
    return Ray(room.view_to_world[3].xyz, normalize((room.view_to_world * vec4f(slope, -1.0, 0.0)).xyz));
}

fn scramble(number: u32) -> u32 {
    var bits = (number ^ (number >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// `salt` tells one pass from another.
fn seed_dice(pixel: vec2u, salt: u32) {
    dice_state = scramble(scramble(pixel.x | pixel.y << 16u) + scramble(room.seed * 4u + salt));
}

// Two numbers between 0 and 1.
fn roll() -> vec2f {
    dice_state += 0x9e3779b9u;
    let bits = scramble(dice_state);
    return (vec2f(vec2i(vec2u(bits & 0xffffu, bits >> 16u))) + 0.5) / 65536.0;
}
