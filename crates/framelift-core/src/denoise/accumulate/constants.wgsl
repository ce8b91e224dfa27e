// What the parts of the accumulating pass share.

#include "denoise/kinship.wgsl"
#include "denoise/estimate.wgsl"
#include "denoise/host_surface.wgsl"

struct Constants {
    geometry: Geometry,
    // Camera space to that of the previous frame.
    to_previous: mat4x4f,
    // Towards the dominant light in camera space, and the tangent of its angular radius.
    light: vec4f,
    motion_scale: vec3f,
    has_history: u32,
    // From this frame's pixel, moved by its motion, to the previous frame's: times xy, plus zw.
    to_previous_pixel: vec4f,
    signal_origin: vec2i,
    albedo_origin: vec2i,
    motion_origin: vec2i,
    // Where the first workgroup starts. It moves, so that no seam between workgroups stays in place.
    grid_origin: vec2i,
    // A checkerboard holds the pixels whose x + y has this parity.
    parity: i32,
    albedo_in_signal: u32,
    // `Estimate.hit` for a reflection whose alpha holds no distance, or else negative.
    assumed_hit: f32,
    tiles_per_row: u32,
    seed: u32,
}

var<uniform> constants: Constants;
var<uniform> lens: Lens;

const GROUP_SIDE = 16;

fn least(values: vec4f) -> f32 {
    return min(min(values.x, values.y), min(values.z, values.w));
}

// How many samples a history of `samples` is worth, with its error counted as noise.
fn discounted(samples: f32, staleness: f32) -> f32 {
    return samples / (1.0 + samples * staleness);
}
