// Spreads the evidence into a soft mask, which engages at once and releases slowly. One thread per cell.

#include "flow/tally.wgsl"
#include "flow/window.wgsl"
#include "hud/examine.wgsl"

struct Constants {
    // The share of the last mask that the time since then leaves; 0 without one.
    kept: f32,
}

var<uniform> constants: Constants;
var evidence: texture_2d<f32>;
var last_mask: texture_2d<f32>;
// The mask of this pair alone, the same with its history, and its core, where UI is certain.
var mask: texture_storage_2d<rgba16float, write>;

// Digits that change lie within this many cells of something that does not.
const MAX_RADIUS = 3u;
// Scenery gives about this much of each clue by chance, as a share of a cell.
const CHANCE = vec3(0.03, 0.04, 0.03);
const IN_LINE_HELD = 0.04;
// The evidence in the window, in cells, that makes the mask and its core complete.
const MASK_EVIDENCE = 0.15;
const CORE_EVIDENCE = 0.8;
// A ticker is long: this many of every second cell within reach slide alike.
const LINE_VOTES = 7;
const LINE_REACH = 16;
// A frame or a ring up to twice this many cells wide makes its inside UI too, as a minimap's does.
const ENCLOSURE_REACH = 14.0;
const ENCLOSURE_CHANCE = 0.01;
const ENCLOSURE_WEIGHT = 25.0;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

// Coarse flow spreads from a moving thing over the still scenery around it, so it counts only if the camera moves.
fn camera_moves() -> bool {
    var moving = 0;
    for (var index = 0; index < 16; index++) {
        let uv = (vec2f(vec2(index % 4, index / 4)) + 1.0) / 5.0;
        moving += i32(length(bilinear(guide, uv).xy) > 0.5 * scene.unit_px);
    }
    return moving >= 8;
}

fn in_ticker(cell: vec2i, slide: f32) -> bool {
    var votes = 0;
    for (var x = cell.x - LINE_REACH; x <= cell.x + LINE_REACH; x += 2) {
        if x >= 0 && x < i32(textureDimensions(evidence).x) {
            let other = textureLoad(evidence, vec2(x, cell.y), 0);
            votes += i32(other.y > CHANCE.y && abs(other.z - slide) < 1.5);
        }
    }
    return votes >= LINE_VOTES;
}

// The most that is held in any cell within reach, in one of four directions.
fn held_towards(side: u32, centre: vec2f, size: vec2f) -> f32 {
    let way = cross_step(side);
    var most = 0.0;
    for (var reach = 1.5; reach < ENCLOSURE_REACH; reach += 2.0) {
        most = max(most, bilinear(evidence, (centre + reach * way + 0.5 * way.yx) / size).x);
    }
    return most;
}

fn held_around(centre: vec2f, size: vec2f) -> vec4f {
    var held: vec4f;
    for (var side = 0u; side < 4u; side++) {
        held[side] = held_towards(side, centre, size);
    }
    return held;
}

// The evidence of one cell.
fn weight(centre: vec2f, size: vec2f) -> f32 {
    let found = textureLoad(evidence, vec2i(centre), 0);
    let clues = max(found.xyw - CHANCE, vec3(0.0));
    var total = clues.x;
    if clues.y > 0.0 && in_ticker(vec2i(centre), found.z) {
        total += clues.y;
    }
    // Large digits that all change hold nothing themselves, but stand in line with something that does.
    if clues.z > 0.0 && any(held_around(centre, size) > vec4(IN_LINE_HELD)) {
        total += clues.z;
    }
    return total;
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let size = vec2f(textureDimensions(mask));
    for (var index = lane; index < term_count(); index += THREADS) {
        terms[index] = vec4(weight(term_centre(group.xy, index, size), size));
    }
    let window_cells = f32((2u * MAX_RADIUS + 1u) * (2u * MAX_RADIUS + 1u));
    let nearby = window_cells * pooled(lane).x;
    if all(vec2f(id.xy) < size) {
        let held = held_around(vec2f(id.xy) + 0.5, size);
        let enclosed = ENCLOSURE_WEIGHT * max(min(min(held.x, held.y), min(held.z, held.w)) - ENCLOSURE_CHANCE, 0.0);
        let total = select(0.0, nearby + enclosed, scene.has_geometry != 0u || camera_moves());
        let now = saturate(total / vec2(MASK_EVIDENCE, CORE_EVIDENCE));
        let lasting = max(now, constants.kept * textureLoad(last_mask, id.xy, 0).yz);
        // Across a cut nothing follows the scene, and the UI may be gone.
        textureStore(mask, id.xy, select(vec4(now.x, lasting, 0.0), vec4(0.0), is_cut()));
    }
}
