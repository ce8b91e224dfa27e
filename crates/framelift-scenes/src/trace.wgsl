// Ray-traces the harbour. One thread per pixel.

#include "text.wgsl"
#include "harbour/noise.wgsl"
#include "harbour/geometry.wgsl"
#include "harbour/materials.wgsl"
#include "harbour/light.wgsl"
#storage MotionImage Rg16Float Rg32Float
#storage MaskImage R8Unorm Rgba8Unorm

struct Constants {
    view_to_world: mat4x4f,
    world_to_previous_view: mat4x4f,
    // Centre and radius.
    balls: array<vec4f, 3>,
    previous_balls: array<vec4f, 3>,
    // Now, and in the previous frame.
    boat_x: vec2f,
    wheel_turns: vec2f,
    size: vec2f,
    jitter_px: vec2f,
    // The view-space slope of one pixel.
    pixel_rad: f32,
    footprint_rad: f32,
    near: f32,
    time_s: f32,
    previous_time_s: f32,
    samples_per_side: u32,
    seed: u32,
}

var<uniform> constants: Constants;
var color: texture_storage_2d<rgba16float, write>;
var depth: texture_storage_2d<r32float, write>;
var motion: MotionImage;
var reactive: MaskImage;

const FLIP_Y = vec2f(1.0, -1.0);

fn ray_through(pixel: vec2f) -> Ray {
    let slope = (pixel - 0.5 * constants.size) * FLIP_Y * constants.pixel_rad;
    return Ray(constants.view_to_world[3].xyz, normalize((constants.view_to_world * vec4f(slope, -1.0, 0.0)).xyz));
}

fn write_guides(id: vec2u, pixel: vec2f, ray: Ray, hit: Hit) {
    let is_sky = hit.kind == SKY;
    let along_view = -dot(ray.direction, constants.view_to_world[2].xyz) * hit.distance;
    textureStore(depth, id, vec4f(select(constants.near / along_view, 0.0, is_sky)));

    let previous = vec4f(previous_position(hit, ray.origin + ray.direction * hit.distance), 1.0);
    let seen = constants.world_to_previous_view * select(previous, vec4f(ray.direction, 0.0), is_sky);
    let previous_pixel = seen.xy / max(-seen.z, 1e-3) * FLIP_Y / constants.pixel_rad + 0.5 * constants.size;
    textureStore(motion, id, vec4f(previous_pixel - pixel, 0.0, 0.0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= constants.size) {
        return;
    }
    let centre = vec2f(id.xy) + 0.5 - constants.jitter_px;
    let side = constants.samples_per_side;
    let count = side * side;

    // Depth and motion come from the last sample, which is the centre. An even grid lacks it, so there it is extra.
    let extra = 1u - side % 2u;
    var displayed = vec3f(0.0);
    var ray: Ray;
    var sample: Sample;
    for (var index = 0u; index < count + extra; index++) {
        let cell = (index + count / 2u + 1u) % count;
        let offset = (vec2f(vec2u(cell % side, cell / side)) + 0.5) / f32(side) - 0.5;
        ray = ray_through(centre + select(offset, vec2f(0.0), index == count));
        sample = trace(ray);
        displayed += select(sample.light / (1.0 + sample.light), vec3f(0.0), index == count);
    }
    // Samples are averaged as the display shows them, so that the edge of a lamp is smooth too.
    displayed /= f32(count);
    textureStore(color, id.xy, vec4f(displayed / (1.0 - displayed), 1.0));
    textureStore(reactive, id.xy, vec4f(sample.reactive));
    write_guides(id.xy, centre, ray, sample.first_hit);
}
