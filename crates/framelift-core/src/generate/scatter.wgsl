// Moves both frames' surfaces, and the flow's claims, to the generated time. One thread per render pixel.

#include "generate/keys.wgsl"

struct Constants {
    // From the cameras of the real frames to that of the generated one.
    from_earlier: mat4x4f,
    from_later: mat4x4f,
    earlier_to_later: mat4x4f,
    // The earlier frame's cells to scatter: none without cameras.
    earlier_cells: vec2i,
    // Whether the earlier frame could tell which of its surfaces are at rest.
    earlier_flagged: u32,
}

var<uniform> constants: Constants;
var claims: texture_2d<f32>;
var<storage, read_write> keys: array<atomic<u32>>;

// Among flow with no advantage, the better match wins.
const TIE_BREAK = 1e-3;

fn corner_at(place: vec2f) -> vec2i {
    return vec2i(floor(clamp(place, vec2(-1.0), vec2(1e6)) + 0.5));
}

fn mark(corner: vec2i, cells: vec2f, first: u32, key: u32) {
    if all(corner >= vec2(0)) && all(corner <= vec2i(cells)) {
        atomicMax(&keys[first + key_index(corner, cells)], key);
    }
}

fn scatter_later(cell: vec2i) {
    let grid = geometry.later;
    let nearness = textureLoad(later_nearness, cell, 0).x;
    let position = cell_position(cell, grid);
    if is_resting(nearness) {
        let point = reproject(constants.from_later, position, nearness);
        mark(corner_at(point.xy * grid.cells_per_px), grid.size, 0u, resting_key(point.z));
    } else {
        let landing = position + moving_offset(textureLoad(later_path, cell, 0), nearness);
        let corner = corner_at(landing * grid.cells_per_px);
        mark(corner, grid.size, 0u, moving_key(nearness, cell - corner));
    }
}

// For a first frame: a surface was at rest if the later frame can only have hidden it, by a nearer one or by its edge.
fn probably_rested(position: vec2f, nearness: f32) -> bool {
    let point = reproject(constants.earlier_to_later, position, nearness);
    let found = textureLoad(later_nearness, cell_at(point.xy, geometry.later), 0).x;
    let here = textureLoad(later_nearness, cell_at(position, geometry.later), 0).x;
    let rides_along = !is_resting(here) && abs(here - nearness) < MOVING_TOLERANCE * nearness;
    return !rides_along && (inside(point.xy, geometry.size_px) < 1.0 || found > (1.0 + MOVING_TOLERANCE) * point.z);
}

// The earlier frame adds what the later one hides. Only its surfaces at rest have a known path.
fn scatter_earlier(cell: vec2i) {
    let nearness = textureLoad(earlier_nearness, cell, 0).x;
    let position = cell_position(cell, geometry.earlier);
    if is_resting(nearness) || (constants.earlier_flagged == 0u && probably_rested(position, nearness)) {
        let point = reproject(constants.from_earlier, position, nearness);
        mark(corner_at(point.xy * geometry.later.cells_per_px), geometry.later.size, 0u, resting_key(point.z));
    }
}

fn scatter_flow(cell: vec2i) {
    let claim = textureLoad(claims, cell, 0);
    let corner = corner_at(vec2f(cell) + 0.5 + (1.0 - moment.time) * claim.xy * moment.flow_size / geometry.size_px);
    let strength = claim.z + TIE_BREAK / (1.0 + 20.0 * claim.w);
    mark(corner, moment.flow_size, moment.first_flow_key, moving_key(strength, cell - corner));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if all(cell < vec2i(geometry.later.size)) {
        scatter_later(cell);
    }
    if all(cell < constants.earlier_cells) {
        scatter_earlier(cell);
    }
    if all(cell < vec2i(moment.flow_size)) {
        scatter_flow(cell);
    }
}
