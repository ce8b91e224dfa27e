// The keys that sources leave where they land at the generated time; the greatest wins.
//
// A source marks the nearest corner of a grid, and each cell reads its four corners. That gives the 2x2 footprint
// that closes cracks, for one atomic in place of four.
//
// | Source          | Bits 31-21           | Bit 20 | Bits 19-0                                          |
// | at rest         | nearness, upper bits | 0      | the rest of it: the cameras then give the path     |
// | moving          | nearness, upper bits | 1      | the offset from the corner to the source's cell    |
// | optical flow    | the strength of its claim | 1 | likewise, on the flow's grid                       |

#include "generate/geometry.wgsl"

struct Moment {
    // From the camera of the generated frame to those of the real ones.
    to_earlier: mat4x4f,
    to_later: mat4x4f,
    flow_size: vec2f,
    // From 0 at the earlier frame to 1 at the later.
    time: f32,
    // How much of a trusted acceleration a path lags by at that time; 0 for straight paths.
    lag: f32,
    // The index of the first key of the flow's grid.
    first_flow_key: u32,
}

var<uniform> moment: Moment;

const MOVING_BIT = 0x100000u;
const RANK_SHIFT = 21u;
const FINE_NEARNESS_BITS = 17u;
const OFFSET_BITS = 10u;
const OFFSET_BIAS = 512;

fn key_index(corner: vec2i, cells: vec2f) -> u32 {
    return u32(corner.y * (i32(cells.x) + 1) + corner.x);
}

// Never 0, which marks a hole.
fn resting_key(nearness: f32) -> u32 {
    let bits = bitcast<u32>(clamp(nearness, LEAST_NEARNESS, 3.9)) - LEAST_NEARNESS_BITS;
    return ((bits >> FINE_NEARNESS_BITS) << RANK_SHIFT) | (bits & ((1u << FINE_NEARNESS_BITS) - 1u)) | 1u;
}

fn key_nearness(key: u32) -> f32 {
    let bits = ((key >> RANK_SHIFT) << FINE_NEARNESS_BITS) | (key & ((1u << FINE_NEARNESS_BITS) - 1u));
    return bitcast<f32>(bits + LEAST_NEARNESS_BITS);
}

// 0 for a source too far away to name.
fn moving_key(rank: f32, offset: vec2i) -> u32 {
    let biased = bitcast<vec2u>(offset + OFFSET_BIAS);
    let key = ((resting_key(rank) >> RANK_SHIFT) << RANK_SHIFT) | MOVING_BIT | (biased.y << OFFSET_BITS) | biased.x;
    return select(0u, key, all(biased < vec2(1u << OFFSET_BITS)));
}

fn key_source(key: u32, corner: vec2i, cells: vec2f) -> vec2i {
    let biased = vec2(key, key >> OFFSET_BITS) & vec2((1u << OFFSET_BITS) - 1u);
    return clamp(corner + vec2i(biased) - OFFSET_BIAS, vec2(0), vec2i(cells) - 1);
}

// From a moving surface's place in the later frame to its place at the generated time.
fn moving_offset(path: vec4f, nearness: f32) -> vec2f {
    return (1.0 - moment.time) * path.xy - moment.lag * trust(doubt_of(nearness)) * path.zw;
}
