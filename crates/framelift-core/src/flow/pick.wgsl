// Picks, for each cell, the best of eight or twelve inherited vectors, then takes a median. One thread per cell.
// After de Haan et al., "True-Motion Estimation with 3-D Recursive Search Block Matching", 1993.

#include "flow/level.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"

var parent: texture_2d<f32>;
var seed: texture_2d<f32>;

// What leaves the screen meets only the edge's pixels, so its error counts for less, up to a limit. If it counted for
// nothing, a wrong vector that points off the screen would win, and seed itself for ever.
const OFF_SCREEN_WEIGHT = 0.5;
const OFF_SCREEN_ERROR = 0.05;
const CHROMA_WEIGHT = 0.5;
// Past this many cells, a jump is another object, however large.
const LONGEST_STRAY = 4.0;

fn inherited(uv: vec2f) -> vec2f {
    if level.coarsest != 0u {
        let blocks = vec2f(textureDimensions(parent));
        return textureLoad(parent, vec2i(clamp(uv * blocks, vec2(0.0), blocks - 1.0)), 0).xy;
    }
    return bilinear(parent, uv).xy;
}

// Round 0: the parent, no motion, and the last pair's flow, both here and where the parent comes from.
// Rounds 1 and 2: rings of neighbours.
fn candidates(uv: vec2f, round: u32) -> array<vec2f, 4> {
    if round == 0u {
        let own = inherited(uv);
        let seeds = level.seed_scale * vec4(bilinear(seed, uv).xy, bilinear(seed, uv + own * level.uv_per_px).xy);
        return array(own, vec2(0.0), seeds.xy, seeds.zw);
    }
    let step = vec3(select(level.rings.x, level.rings.y, round == 2u) / level.size, 0.0);
    return array(inherited(uv + step.xz), inherited(uv - step.xz), inherited(uv + step.zy), inherited(uv - step.zy));
}

fn error(uv: vec2f, motion: vec2f, light: vec2f) -> f32 {
    let pair = align(uv, motion, light);
    let error = dot(abs(pair.earlier.xw - pair.later.xw), vec2(1.0, CHROMA_WEIGHT));
    return mix(min(OFF_SCREEN_WEIGHT * error, OFF_SCREEN_ERROR), error, pair.seen);
}

// `best` is a vector and its cost.
fn cheaper(best: vec3f, motion: vec2f, error: f32, parent_motion: vec2f) -> vec3f {
    let cost = error + level.smoothness * min(taxicab((motion - parent_motion) / level.cell_px), LONGEST_STRAY);
    return select(best, vec3(motion, cost), cost < best.z);
}

// The median of three along a row or a column. It stops at the tile's edge, which saves a dispatch.
fn median(motion: vec2f, lane: u32, stride: u32) -> vec2f {
    let place = lane / stride % TILE;
    terms[lane] = motion.xyxy;
    workgroupBarrier();
    let before = terms[select(lane - stride, lane, place == 0u)].xy;
    let after = terms[select(lane + stride, lane, place == TILE - 1u)].xy;
    workgroupBarrier();
    return clamp(motion, min(before, after), max(before, after));
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    let own_uv = term_centre(group.xy, own_term(lane), level.size) / level.size;
    let parent_motion = inherited(own_uv);
    var best = vec3(parent_motion, 1e9);
    for (var round = 0u; round < select(3u, 2u, level.rings.y == 0.0); round++) {
        for (var index = lane; index < term_count(); index += THREADS) {
            let uv = term_centre(group.xy, index, level.size) / level.size;
            let tried = candidates(uv, round);
            terms[index] = vec4(
                error(uv, tried[0], light),
                error(uv, tried[1], light),
                error(uv, tried[2], light),
                error(uv, tried[3], light),
            );
        }
        let own = candidates(own_uv, round);
        let errors = pooled(lane);
        best = cheaper(best, own[0], errors.x, parent_motion);
        best = cheaper(best, own[1], errors.y, parent_motion);
        best = cheaper(best, own[2], errors.z, parent_motion);
        best = cheaper(best, own[3], errors.w, parent_motion);
    }
    let motion = median(median(best.xy, lane, 1u), lane, TILE);
    if all(vec2f(id.xy) < level.size) {
        textureStore(flow_out, id.xy, vec4(motion, 0.0, 0.0));
    }
}
