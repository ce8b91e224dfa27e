// The compact geometry that is kept of a frame, at render size, in two images.
//
// Nearness (R32Float) is 1 at the near plane and falls to 0 with distance. Its lowest five bits hold whether the
// surface is at rest in the world, and the doubt in its acceleration.
// The path (Rgba16Float) is the motion, and the acceleration over the pair, in pixels of the picture.

#include "flow/fields.wgsl"
#include "generate/steadiness.wgsl"

struct RenderGrid {
    // The point that a cell shows lies at (cell + 0.5 - jitter) / cells_per_px.
    cells_per_px: vec2f,
    jitter: vec2f,
    // 0 for a frame without geometry.
    size: vec2f,
    // One over the size of the images, which may be larger.
    texel: vec2f,
}

var nearest_clamp: sampler;

// 2^-30, the least that a scatter key holds. The sky is clamped to it.
const LEAST_NEARNESS_BITS = 0x30800000u;
const LEAST_NEARNESS = 9.313226e-10;
const RESTING_BIT = 16u;
const DOUBT_BITS = 15u;

// How much nearer, as a share, a depth must be to hide a surface. Only the camera tells how a depth changes, so a
// surface that moves itself needs more room.
const RESTING_TOLERANCE = 0.04;
const MOVING_TOLERANCE = 0.15;

fn pack_nearness(nearness: f32, resting: bool, doubt: f32) -> f32 {
    let flags = select(0u, RESTING_BIT, resting) | u32(min(doubt / MOST_DOUBT, 1.0) * f32(DOUBT_BITS) + 0.5);
    return bitcast<f32>((bitcast<u32>(max(nearness, LEAST_NEARNESS)) & ~(RESTING_BIT | DOUBT_BITS)) | flags);
}

fn is_resting(nearness: f32) -> bool {
    return (bitcast<u32>(nearness) & RESTING_BIT) != 0u;
}

fn doubt_of(nearness: f32) -> f32 {
    return f32(bitcast<u32>(nearness) & DOUBT_BITS) * (MOST_DOUBT / f32(DOUBT_BITS));
}

fn cell_position(cell: vec2i, grid: RenderGrid) -> vec2f {
    return (vec2f(cell) + 0.5 - grid.jitter) / grid.cells_per_px;
}

fn cell_at(position: vec2f, grid: RenderGrid) -> vec2i {
    return clamp(vec2i(position * grid.cells_per_px + grid.jitter), vec2(0), max(vec2i(grid.size) - 1, vec2(0)));
}

// Where a point at rest appears, and how near, when `view` changes the camera.
fn reproject(view: mat4x4f, position: vec2f, nearness: f32) -> vec3f {
    let point = view * vec4(position, nearness, 1.0);
    // What passes behind the camera lands far off the screen.
    return point.xyz / max(point.w, 0.05);
}

// How surely a frame shows the surface at `point`, a position and a nearness, and not something before it.
fn unhidden(nearness: texture_2d<f32>, grid: RenderGrid, point: vec3f, tolerance: f32) -> f32 {
    let place = clamp(point.xy * grid.cells_per_px + grid.jitter - 0.5, vec2(0.0), grid.size - 1.0);
    let corner = floor(place);
    let four = textureGather(0, nearness, nearest_clamp, (corner + 1.0) * grid.texel);
    let rows = mix(four.wx, four.zy, place.x - corner.x);
    let excess = mix(rows.x, rows.y, place.y - corner.y) - point.z;
    return saturate(2.0 - excess / (tolerance * abs(point.z) + 1e-6));
}
