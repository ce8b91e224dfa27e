// Finds where the flow explains the later frame better than the host's motion does: shadows, reflections, particles.
// A pyramid loses small, fast things, so each workgroup also hunts for the source of its worst cell, and offers that
// motion to all of its cells. One thread per flow cell.

#include "flow/fields.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"

struct Constants {
    size: vec2f,
    uv_per_px: vec2f,
}

var<uniform> constants: Constants;
var earlier_level: texture_2d<f32>;
var later_level: texture_2d<f32>;
var flow: texture_2d<f32>;
var guide: texture_2d<f32>;
// The flow, its advantage over the host's motion, and its error.
var claims: texture_storage_2d<rgba16float, write>;

// Flow is fitted to the picture, so it must beat the host's motion by this factor to mean anything.
const FLOW_HANDICAP = 2.0;
const CHROMA_WEIGHT = 0.5;

const MAX_RADIUS = 1u;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

// A hunt tries 16x16 offsets this many cells apart, prefers the near ones, and must beat the flow by a margin.
const HUNT_STEP = 1.4;
const HUNT_PENALTY = 0.001;
const HUNT_HANDICAP = 1.8;
// A smaller error is noise, and not worth a hunt.
const LEAST_QUARRY = 0.02;

// The cell that most needs a hunt, then the best offset for it. Each is a score above a thread's index.
var<workgroup> winners: array<atomic<u32>, 2>;

fn source(centre: vec2f, motion: vec2f) -> vec4f {
    return bilinear(earlier_level, centre / constants.size + motion * constants.uv_per_px);
}

fn mismatch(earlier: vec4f, later: vec4f, light: vec2f) -> f32 {
    return dot(abs(earlier.xw * light.x + vec2(light.y, 0.0) - later.xw), vec2(1.0, CHROMA_WEIGHT));
}

fn error(centre: vec2f, motion: vec2f, light: vec2f) -> f32 {
    return mismatch(source(centre, motion), bilinear(later_level, centre / constants.size), light);
}

fn elect(round: u32, score: f32, lane: u32) -> u32 {
    atomicMax(&winners[round], (bitcast<u32>(score) & 0x7fffff00u) | lane);
    workgroupBarrier();
    return atomicLoad(&winners[round]);
}

fn hunted_offset(lane: u32) -> vec2f {
    return HUNT_STEP * (vec2f(vec2(lane % TILE, lane / TILE)) - f32(TILE / 2u));
}

// The motion that best matches the 3x3 cells around `centre`.
fn hunt(centre: vec2f, lane: u32, light: vec2f) -> vec2f {
    let start = textureLoad(guide, vec2i(centre), 0).xy;
    let cell_px = 1.0 / (constants.size * constants.uv_per_px);
    let tried = start + hunted_offset(lane) * cell_px;
    var cost = HUNT_PENALTY * length(hunted_offset(lane));
    for (var index = 0; index < 9; index++) {
        cost += error(centre + vec2f(vec2(index % 3, index / 3) - 1), tried, light) / 9.0;
    }
    return start + hunted_offset(elect(1u, 1.0 / (cost + 1e-3), lane) & 0xffu) * cell_px;
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    if lane < 2u {
        atomicStore(&winners[lane], 0u);
    }
    for (var index = lane; index < term_count(); index += THREADS) {
        let centre = term_centre(group.xy, index, constants.size);
        let later = textureLoad(later_level, vec2i(centre), 0);
        let guided = source(centre, textureLoad(guide, vec2i(centre), 0).xy);
        let flow_error = mismatch(source(centre, textureLoad(flow, vec2i(centre), 0).xy), later, light);
        terms[index] = vec4(flow_error, mismatch(guided, later, light), taxicab(later.yz), taxicab(guided.yz));
    }
    let means = pooled(lane);
    let own = vec2i(term_centre(group.xy, own_term(lane), constants.size));
    // Occlusion also makes the host's motion fail, and the flow would then match something else.
    let host_error = means.y * textureLoad(guide, own, 0).z;
    // A particle fails it twice: where it is now, and where it was. Only the first has the detail in this frame.
    let is_here = saturate(4.0 * means.z / (means.z + means.w + 1e-4) - 2.0);
    var best = vec3(textureLoad(flow, own, 0).xy, means.x);

    let quarry = elect(0u, min(best.z, host_error) * is_here, lane);
    let found = hunt(term_centre(group.xy, own_term(quarry & 0xffu), constants.size), lane, light);
    for (var index = lane; index < term_count(); index += THREADS) {
        terms[index].x = error(term_centre(group.xy, index, constants.size), found, light);
    }
    let found_error = pooled(lane).x;
    if HUNT_HANDICAP * found_error < best.z && bitcast<f32>(quarry) > LEAST_QUARRY {
        best = vec3(found, found_error);
    }
    if all(vec2f(id.xy) < constants.size) {
        textureStore(claims, id.xy, vec4(best.xy, is_here * max(host_error - FLOW_HANDICAP * best.z, 0.0), best.z));
    }
}
