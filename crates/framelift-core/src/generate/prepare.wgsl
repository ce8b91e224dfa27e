// Turns the host's depth and motion into the compact geometry of `surface.wgsl`. One thread per render pixel.

#include "generate/surface.wgsl"
#include "shared/color.wgsl"

struct Constants {
    // From this frame's camera to the one before.
    to_last: mat4x4f,
    grid: RenderGrid,
    last_grid: RenderGrid,
    depth_origin: vec2i,
    to_nearness: vec2f,
    motion_origin: vec2i,
    // Pixels of the motion image for each render pixel.
    motion_step: vec2f,
    // The scale and the offset from the host's motion to pixels of the picture.
    to_px: vec4f,
    has_cameras: u32,
    // How many derivatives of the frame before are known: its motion, then its acceleration too.
    last_derivatives: u32,
    stretch: f32,
}

var<uniform> constants: Constants;
var depth: texture_2d<f32>;
var motion: texture_2d<f32>;
var last_nearness: texture_2d<f32>;
var last_path: texture_2d<f32>;
var nearness_out: texture_storage_2d<r32float, write>;
var path_out: texture_storage_2d<rgba16float, write>;

// Longer vectors are the host's marks for "none"; this bound also keeps sums within half floats.
const LONGEST_MOTION = 16384.0;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= constants.grid.size) {
        return;
    }
    let cell = vec2i(id.xy);
    let stored_depth = within(textureLoad(depth, constants.depth_origin + cell, 0).x, 1.0);
    let nearness = stored_depth * constants.to_nearness.x + constants.to_nearness.y;
    let stored = textureLoad(motion, constants.motion_origin + vec2i((vec2f(cell) + 0.5) * constants.motion_step), 0);
    let scaled = finite2(stored.xy * constants.to_px.xy) + constants.to_px.zw;
    let motion_px = clamp(scaled, vec2(-LONGEST_MOTION), vec2(LONGEST_MOTION));

    let position = cell_position(cell, constants.grid);
    let camera_motion = reproject(constants.to_last, position, nearness).xy - position;
    // The host's vectors are rounded, often to half floats.
    let slack = 0.1 / constants.grid.cells_per_px.x + 0.01 * taxicab(motion_px);
    let resting = constants.has_cameras != 0u && taxicab(motion_px - camera_motion) < slack;

    var acceleration = vec2(0.0);
    var doubt = FIRST_DOUBT;
    if !resting && constants.last_derivatives > 0u {
        let last_cell = cell_at(position + motion_px, constants.last_grid);
        let was = textureLoad(last_nearness, last_cell, 0).x;
        let last = textureLoad(last_path, last_cell, 0);
        if abs(was - nearness) <= MOVING_TOLERANCE * nearness + 2.0 * LEAST_NEARNESS && !is_resting(was) {
            let unbounded = acceleration_of(motion_px, last.xy, constants.stretch);
            acceleration = clamp(unbounded, vec2(-LONGEST_MOTION), vec2(LONGEST_MOTION));
            if constants.last_derivatives > 1u {
                doubt = next_doubt(acceleration, last.zw, doubt_of(was), constants.stretch);
            }
        }
    }
    textureStore(nearness_out, cell, vec4(pack_nearness(nearness, resting, doubt)));
    textureStore(path_out, cell, vec4(motion_px, acceleration));
}
