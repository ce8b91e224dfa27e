// Searches widely for each block of the coarsest level, by normalised correlation of gradients, which neither a flash
// nor a fade changes. The vectors start the flow, and the share of blocks with a match tells a cut.
// One workgroup per block.

#include "flow/level.wgsl"
#include "flow/tally_layout.wgsl"

var hint: texture_2d<f32>;
var<storage, read_write> tally: array<atomic<u32>, TALLY_WORDS>;

const BLOCK = 8;
const STRIDE = 4;
// A quarter to a half of the picture's width.
const REACH = vec2(20, 10);
const OFFSETS = 2 * REACH + 1;
const AREA = BLOCK + 2 * REACH;
// Among equal matches, as along an edge, the nearest wins.
const PENALTY_PER_CELL = 0.005;
// Unrelated pictures reach this in a tenth of their blocks, and related ones in nine tenths.
const GOOD_MATCH = 0.7;
// The sum of squared gradients of a block that holds only rounding noise.
const FLAT_ENERGY = 1e-4;
const TEXTURED_ENERGY = 1e-3;

var<workgroup> area: array<vec2f, AREA.x * AREA.y>;
var<workgroup> block: array<vec2f, BLOCK * BLOCK>;
var<workgroup> best: atomic<u32>;

fn texel(image: texture_2d<f32>, cell: vec2i) -> vec4f {
    return textureLoad(image, clamp(cell, vec2(0), vec2i(level.size) - 1), 0);
}

fn gradient(image: texture_2d<f32>, cell: vec2i) -> vec2f {
    return texel(image, cell).yz * inside(vec2f(cell) + 0.5, level.size);
}

fn offset_of(index: i32) -> vec2i {
    return vec2(index % OFFSETS.x, index / OFFSETS.x) - REACH;
}

fn penalty(offset: vec2i) -> f32 {
    return PENALTY_PER_CELL * taxicab(vec2f(offset));
}

// The sums of products of the two blocks, of the earlier with itself, and of the later with itself.
fn products(offset: vec2i) -> vec3f {
    let corner = offset + REACH;
    var sums = vec3(0.0);
    for (var y = 0; y < BLOCK; y++) {
        for (var x = 0; x < BLOCK; x++) {
            let earlier = area[(corner.y + y) * AREA.x + corner.x + x];
            let later = block[y * BLOCK + x];
            sums += vec3(dot(earlier, later), dot(earlier, earlier), dot(later, later));
        }
    }
    return sums;
}

fn correlation(sums: vec3f) -> f32 {
    return sums.x * inverseSqrt((sums.y + FLAT_ENERGY) * (sums.z + FLAT_ENERGY));
}

fn add(word: u32, value: f32) {
    atomicAdd(&tally[word], u32(value * TALLY_UNIT));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let lane = i32(thread);
    let corner = vec2i(group.xy) * STRIDE - (BLOCK - STRIDE) / 2;
    let hinted = level.hint_scale * bilinear(hint, vec2f(corner + BLOCK / 2) / level.size).xy;
    let centre = vec2i(round(hinted / level.cell_px));
    for (var index = lane; index < AREA.x * AREA.y; index += 256) {
        area[index] = gradient(earlier_level, corner + centre - REACH + vec2(index % AREA.x, index / AREA.x));
    }
    let own = corner + vec2(lane % BLOCK, lane / BLOCK);
    if lane < BLOCK * BLOCK {
        block[lane] = gradient(later_level, own);
    }
    if lane == 0 {
        atomicStore(&best, 0u);
    }
    workgroupBarrier();

    var key = 0u;
    for (var index = lane; index < OFFSETS.x * OFFSETS.y; index += 256) {
        let score = correlation(products(offset_of(index))) - penalty(offset_of(index));
        key = max(key, (u32((score + 2.0) * 4096.0) << 16u) | u32(index));
    }
    atomicMax(&best, key);
    workgroupBarrier();

    if lane >= BLOCK * BLOCK {
        return;
    }
    let offset = offset_of(i32(atomicLoad(&best) & 0xffffu));
    let sums = products(offset);
    let textured = min(sums.y, sums.z) > TEXTURED_ENERGY;
    let matched = textured && correlation(sums) > GOOD_MATCH;
    // A row of the block stands for its brightness.
    if matched && lane / BLOCK == BLOCK / 2 {
        add(EARLIER_LUMA, texel(earlier_level, own + centre + offset).x / f32(BLOCK));
        add(LATER_LUMA, texel(later_level, own).x / f32(BLOCK));
    }
    if lane == 0 {
        textureStore(flow_out, group.xy, vec4(vec2f(centre + offset) * level.cell_px, 0.0, 0.0));
        atomicAdd(&tally[TEXTURED], u32(textured));
        atomicAdd(&tally[MATCHED], u32(matched));
        add(EARLIER_CONTRAST, select(0.0, sqrt(sums.y), matched));
        add(LATER_CONTRAST, select(0.0, sqrt(sums.z), matched));
    }
}
