// Searches widely for each block of the coarsest level, by normalised correlation of gradients, which neither a flash
// nor a fade changes. The vectors start the flow, and the share of blocks with a match tells a cut.
// One workgroup per block.

#include "flow/level.wgsl"
#include "flow/tally_layout.wgsl"

// The host's motion centres the search, so that no pan is too fast.
var hint: texture_2d<f32>;
var<storage, read_write> tally: array<atomic<u32>, TALLY_WORDS>;

const BLOCK = 8;
const STRIDE = 4;
// A quarter to a half of the picture's width.
const REACH = vec2(22, 10);
// Each thread tries four offsets in a row.
const SEARCHERS = vec2(REACH.x / 2, 2 * REACH.y + 1);
const AREA = BLOCK + 2 * REACH;
// Among like matches, as along an edge, the nearest wins. The limit leaves a good match far away ahead of a chance one.
const MOST_PENALTY = 0.3;
const HALF_PENALTY_CELLS = 15.0;
// Unrelated pictures reach this in a tenth of their blocks, and related ones in nine tenths.
const GOOD_MATCH = 0.7;
// The sum of squared gradients of a block that holds only rounding noise.
const FLAT_ENERGY = 1e-4;
const TEXTURED_ENERGY = 1e-3;

var<workgroup> area: array<vec2f, AREA.x * AREA.y>;
var<workgroup> block: array<vec2f, BLOCK * BLOCK>;
var<workgroup> best: atomic<u32>;

fn gradient(image: texture_2d<f32>, cell: vec2i) -> vec2f {
    let texel = textureLoad(image, clamp(cell, vec2(0), vec2i(level.size) - 1), 0);
    return texel.yz * inside(vec2f(cell) + 0.5, level.size);
}

fn mean_luma(image: texture_2d<f32>, corner: vec2i) -> f32 {
    let uv = (vec4f(corner.xyxy) + f32(BLOCK) * vec4(0.25, 0.25, 0.75, 0.75)) / level.size.xyxy;
    return 0.25 * (bilinear(image, uv.xy) + bilinear(image, uv.zy) + bilinear(image, uv.xw) + bilinear(image, uv.zw)).x;
}

fn penalty(cells: f32) -> f32 {
    return MOST_PENALTY * cells / (cells + HALF_PENALTY_CELLS);
}

struct Match {
    offset: vec2i,
    correlation: f32,
    // Of the earlier block, then of the later.
    energies: vec2f,
    // Greater is better, and no two threads have the same.
    key: u32,
}

fn search(lane: i32) -> Match {
    let start = vec2(4 * (lane % SEARCHERS.x), lane / SEARCHERS.x);
    var products = vec4(0.0);
    var earlier_energies = vec4(0.0);
    var later_energy = 0.0;
    for (var y = 0; y < BLOCK; y++) {
        let row = (start.y + y) * AREA.x + start.x;
        var across = vec4(0.0, area[row].x, area[row + 1].x, area[row + 2].x);
        var down = vec4(0.0, area[row].y, area[row + 1].y, area[row + 2].y);
        for (var x = 0; x < BLOCK; x++) {
            let next = area[row + x + 3];
            let later = block[y * BLOCK + x];
            across = vec4(across.yzw, next.x);
            down = vec4(down.yzw, next.y);
            products += across * later.x + down * later.y;
            earlier_energies += across * across + down * down;
            later_energy += dot(later, later);
        }
    }
    let correlations = products * inverseSqrt((earlier_energies + FLAT_ENERGY) * (later_energy + FLAT_ENERGY));
    var found = Match();
    for (var step = 0; step < 4; step++) {
        let offset = start + vec2(step, 0) - REACH;
        let score = correlations[step] - penalty(taxicab(vec2f(offset)));
        let key = (u32((score + 2.0) * 4096.0) << 8u) | u32(lane);
        if key > found.key {
            found = Match(offset, correlations[step], vec2(earlier_energies[step], later_energy), key);
        }
    }
    return found;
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
    if lane < BLOCK * BLOCK {
        block[lane] = gradient(later_level, corner + vec2(lane % BLOCK, lane / BLOCK));
    }
    if lane == 0 {
        atomicStore(&best, 0u);
    }
    workgroupBarrier();
    let found = search(min(lane, SEARCHERS.x * SEARCHERS.y - 1));
    atomicMax(&best, found.key);
    workgroupBarrier();

    if (atomicLoad(&best) & 0xffu) != thread {
        return;
    }
    textureStore(flow_out, group.xy, vec4(vec2f(centre + found.offset) * level.cell_px, 0.0, 0.0));
    if min(found.energies.x, found.energies.y) > TEXTURED_ENERGY {
        atomicAdd(&tally[TEXTURED], 1u);
        if found.correlation > GOOD_MATCH {
            atomicAdd(&tally[MATCHED], 1u);
            add(EARLIER_LUMA, mean_luma(earlier_level, corner + centre + found.offset));
            add(LATER_LUMA, mean_luma(later_level, corner));
            add(EARLIER_CONTRAST, sqrt(found.energies.x));
            add(LATER_CONTRAST, sqrt(found.energies.y));
        }
    }
}
