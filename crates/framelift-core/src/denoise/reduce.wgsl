// Halves the estimates four times. A texel of any level stands for the surface at its top left pixel, and averages only
// what lies on that; so thin things keep texels of their own. One thread per texel of the first level.

#include "denoise/kinship.wgsl"
#include "denoise/estimate.wgsl"

var<uniform> lens: Lens;
var surfaces: texture_2d<u32>;
var estimates: texture_2d<u32>;
var level_1: texture_storage_2d<rg32uint, write>;
var level_2: texture_storage_2d<rg32uint, write>;
var level_3: texture_storage_2d<rg32uint, write>;
var level_4: texture_storage_2d<rg32uint, write>;

const GROUP_SIDE = 16;

// A packed estimate and its packed surface. Each level overwrites the corner of the one before.
var<workgroup> texels: array<vec4u, GROUP_SIDE * GROUP_SIDE>;

fn load_texel(pixel: vec2i) -> vec4u {
    let nearest = min(pixel, lens.size - 1);
    let texel = vec4(textureLoad(estimates, nearest, 0).xy, textureLoad(surfaces, nearest, 0).xy);
    return select(vec4(0u), texel, all(pixel == nearest));
}

// The first of the four lies at `pixel`, and the others `stride` pixels on.
fn merge(four: array<vec4u, 4>, pixel: vec2i, stride: i32) -> vec4u {
    let own = kinship(lens, vec2f(pixel), f32(stride), unpack_surface(four[0].zw), unpack_estimate(four[0].xy).hit);
    var sum = Estimate();
    for (var index = 0; index < 4; index++) {
        let other = unpack_estimate(four[index].xy);
        let offset = vec2f(vec2(index & 1, index >> 1u));
        let weight = other.samples * exp2(-strangeness(own, offset, unpack_surface(four[index].zw), other.hit));
        sum.light += weight * other.light;
        sum.variance += weight * weight * other.variance;
        sum.hit += weight * other.hit;
        sum.samples += weight;
    }
    let exists = sum.samples > 0.01;
    let share = select(0.0, 1.0 / sum.samples, exists);
    let samples = select(0.0, max(0.25 * sum.samples, SAMPLE_STEP), exists);
    let merged = Estimate(sum.light * share, 0.0, sum.variance * share * share, samples, sum.hit * share);
    return vec4(pack_estimate(merged, 0.5), four[0].zw);
}

fn store_level(level: u32, texel: vec2i, value: vec4u) {
    if any((texel << vec2(level)) >= lens.size) {
        return;
    }
    switch level {
        case 1u: { textureStore(level_1, texel, value); }
        case 2u: { textureStore(level_2, texel, value); }
        case 3u: { textureStore(level_3, texel, value); }
        default: { textureStore(level_4, texel, value); }
    }
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let pixel = 2 * vec2i(id.xy);
    let right = vec2(1, 0);
    let pixels =
        array(load_texel(pixel), load_texel(pixel + right), load_texel(pixel + right.yx), load_texel(pixel + 1));
    let first = merge(pixels, pixel, 1);
    store_level(1u, vec2i(id.xy), first);
    texels[thread] = first;
    for (var level = 2u; level <= 4u; level++) {
        workgroupBarrier();
        // The first threads do the work, so that the other subgroups rest.
        let step = 1u << (level - 2u);
        let side = u32(GROUP_SIDE) >> (level - 1u);
        if thread < side * side {
            let local = vec2(thread & (side - 1u), thread >> (5u - level));
            let at = 2u * step * (local.y * u32(GROUP_SIDE) + local.x);
            let below = at + step * u32(GROUP_SIDE);
            let texel = vec2i(group.xy * side + local);
            let four = array(texels[at], texels[at + step], texels[below], texels[below + step]);
            let merged = merge(four, texel << vec2(level), i32(2u * step));
            texels[at] = merged;
            store_level(level, texel, merged);
        }
    }
}
