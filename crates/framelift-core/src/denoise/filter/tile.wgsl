// A workgroup's texels of one level and of the coarser one, decoded once.

#include "denoise/kinship.wgsl"
#include "denoise/estimate.wgsl"
#include "shared/color.wgsl"

struct Constants {
    output_origin: vec2i,
    albedo_origin: vec2i,
    level: u32,
    has_coarser: u32,
    albedo_in_signal: u32,
}

var<uniform> constants: Constants;
var<uniform> lens: Lens;
var surfaces: texture_2d<u32>;
var estimates: texture_2d<u32>;
var coarser_estimates: texture_2d<u32>;
// The coarser level's result: light, and the size of the detail that was found there.
var coarser: texture_2d<f32>;

const GROUP_SIDE = 16;
const MAX_TILE_SIDE = GROUP_SIDE + 4;
const COARSER_SIDE = GROUP_SIDE / 2 + 2;
// The coarser texels follow this level's.
const FIRST_COARSER = MAX_TILE_SIDE * MAX_TILE_SIDE;
const TEXELS = FIRST_COARSER + COARSER_SIDE * COARSER_SIDE;

// Light and its deviation as half floats, depth with the samples in its lowest byte, and tilt.
var<workgroup> texels: array<vec4u, TEXELS>;
// Roughness and hit, as half floats.
var<workgroup> glosses: array<u32, TEXELS>;
var<workgroup> coarser_details: array<f32, COARSER_SIDE * COARSER_SIDE>;

struct Texel {
    light: vec3f,
    variance: f32,
    // In steps of `SAMPLE_STEP`.
    weight: f32,
    hit: f32,
    surface: Surface,
}

fn level() -> u32 {
    return select(constants.level, 0u, finest());
}

fn level_size(halvings: u32) -> vec2i {
    return (lens.size + (1i << halvings) - 1) >> vec2(halvings);
}

// At full size a wider kernel costs more than it gains.
fn radius() -> i32 {
    return select(2, 1, finest());
}

fn tile_side() -> i32 {
    return GROUP_SIDE + 2 * radius();
}

fn store_texel(index: i32, light: vec3f, estimate: vec2u, surface: vec2u, is_inside: bool) {
    let deviation = min(unpack_deviation(estimate), MAX_HALF);
    let depth = (surface.x & 0xffffff00u) | select(0u, unpack_sample_steps(estimate), is_inside);
    texels[index] = vec4(pack2x16float(light.rg), pack2x16float(vec2(light.b, deviation)), depth, surface.y);
    if glossy() || shadow() {
        glosses[index] = pack2x16float(vec2(unpack_surface(surface).roughness, unpack_estimate(estimate).hit));
    }
}

fn load_fine(group_origin: vec2i, index: u32) {
    let texel = group_origin - radius() + vec2i(vec2(index % u32(tile_side()), index / u32(tile_side())));
    let nearest = clamp(texel, vec2(0), level_size(level()) - 1);
    let estimate = textureLoad(estimates, nearest, 0).xy;
    let surface = textureLoad(surfaces, nearest << vec2(level()), 0).xy;
    store_texel(i32(index), unpack_light(estimate.x), estimate, surface, all(texel == nearest));
}

fn load_coarser(group_origin: vec2i, index: u32) {
    let above = level() + 1u;
    let texel = (group_origin >> vec2(1u)) - 1 + vec2i(vec2(index % u32(COARSER_SIDE), index / u32(COARSER_SIDE)));
    let nearest = clamp(texel, vec2(0), level_size(above) - 1);
    var result = vec4(0.0);
    var estimate = vec2(0u);
    if finest() || constants.has_coarser != 0u {
        result = textureLoad(coarser, nearest, 0);
        estimate = textureLoad(coarser_estimates, nearest, 0).xy;
    }
    let surface = textureLoad(surfaces, nearest << vec2(above), 0).xy;
    store_texel(FIRST_COARSER + i32(index), result.rgb, estimate, surface, all(texel == nearest));
    coarser_details[index] = result.a * result.a;
}

// Every thread calls it, and loads up to two texels.
fn load_tiles(group_origin: vec2i, thread: u32) {
    const THREADS = u32(GROUP_SIDE * GROUP_SIDE);
    const FIRST_COARSER_THREAD = THREADS - u32(COARSER_SIDE * COARSER_SIDE);
    load_fine(group_origin, thread);
    if thread + THREADS < u32(tile_side() * tile_side()) {
        load_fine(group_origin, thread + THREADS);
    } else if thread >= FIRST_COARSER_THREAD {
        load_coarser(group_origin, thread - FIRST_COARSER_THREAD);
    }
    workgroupBarrier();
}

fn texel_at(index: i32) -> Texel {
    let packed = texels[index];
    let light = vec4(unpack2x16float(packed.x), unpack2x16float(packed.y));
    var gloss = vec2(0.0);
    if glossy() || shadow() {
        gloss = unpack2x16float(glosses[index]);
    }
    let surface = Surface(bitcast<f32>(packed.z), unpack2x16float(packed.w), gloss.x);
    return Texel(light.rgb, light.a * light.a, f32(packed.z & 255u), gloss.y, surface);
}
