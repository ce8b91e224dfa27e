// Smooths one level of the pyramid, then takes the coarser level's result wherever the two agree within their noise.
// It runs from the coarsest level to the full picture. Detail that one level finds makes the next more careful, since
// edges show at every scale and noise does not. One thread per texel.

#include "denoise/filter/tile.wgsl"
#include "denoise/albedo.wgsl"
#include "denoise/ledger.wgsl"

#storage OutputImage Rgba16Float R16Float R8Unorm

var gains: texture_2d<f32>;
var linear_clamp: sampler;
var output: OutputImage;

// These come from a search for the best PSNR and temporal PSNR on path-traced scenes. Those without COARSE in their
// name hold for the full picture.
// A neighbour's weight halves at this squared distance in pixels; the coarse levels' kernel is flat.
const KERNEL_WIDTH = vec4(1.7, 10.0, 3.0, 40.0);
// It also halves at this squared difference of light, in variances.
const LIGHT_TOLERANCE = vec4(30.0, 60.0, 60.0, 10.0);
const COARSE_LIGHT_TOLERANCE = vec4(22.0, 16.0, 22.0, 22.0);
// The coarser result is half accepted at this squared difference, in variances of this level's,
const MERGE_TOLERANCE = vec4(18.0, 36.0, 18.0, 6.0);
const COARSE_MERGE_TOLERANCE = vec4(6.0, 4.0, 2.0, 2.2);
// and less so for each variance of detail that it holds itself.
const INHERITED_DETAIL = vec4(1.2, 0.2, 0.3, 0.3);
const COARSE_INHERITED_DETAIL = 0.5;
// Resampling smooths old history, so that it has less noise than its variance says. Tolerances shrink with each sample.
const SETTLING = vec4(0.08, 0.02, 0.02, 0.012);
const COARSE_SETTLING = 0.08;
const MERGE_SETTLING = vec4(0.02, 0.02, 0.02, 0.005);

// Inherited detail counts this much more where this level differs too.
const AGREEING_DETAIL = 2.0;
// A difference is detail past this many variances; a level passes on this share of what it inherited.
const DETAIL_THRESHOLD = 5.0;
const DETAIL_CARRY = 0.065;
// Half way to busy at this much detail, in variances. There the tolerance of light shrinks by this factor.
const BUSY_DETAIL = 1.0;
const BUSY_LIGHT_SHARPNESS = 4.0;
// A neighbour's variance counts up to this many times a texel's own, so that a highlight does not bleed.
const MAX_VARIANCE_RATIO = vec4(2.0, 12.0, 4.0, 2.0);
// Noise lies mostly along a light's own colour, so a difference across that counts this much more.
const HUE_EMPHASIS = vec4(1.0, 1.0, 3.0, 8.0);
const OWN_HUE_SHARE = 0.5;
// Where samples are rare, a patch may have had none and claim too little variance. This much of the coarser level's is
// added, held to the next many times the texel's own.
const COARSER_VARIANCE_SHARE = 0.1;
const COARSER_VARIANCE_RATIO = 4.0;
// The coarser level is trusted in full once it has 1 / this of a texel's own samples.
const SUPPORT_GAIN = 2.5;
// Where optics blur less than a level does, its tolerances shrink: a shadow's to nothing, and a reflection's to this
// share, since what a mirror shows has noise of its own.
const MIRROR_TOLERANCE_SHARE = 0.5;

// The coarser level at a texel of this one.
struct Coarser {
    light: vec3f,
    detail: f32,
    variance: f32,
    // From 0 to 1.
    support: f32,
}

// How a texel weighs its neighbours.
struct Weighing {
    own: Texel,
    kin: Kinship,
    // The direction of its colour.
    hue: vec3f,
    light_sharpness: f32,
}

struct Sum {
    light: vec3f,
    variance: f32,
    weight: f32,
}

fn by_level(fine: f32, coarse: f32) -> f32 {
    return select(coarse, fine, finest());
}

// How freely a filter of `radius_px` may smooth, from 0 to 1, given how much a lobe or a penumbra blurs.
fn freedom(own: Texel, radius_px: f32) -> f32 {
    if shadow() {
        return saturate(MIDDLE_PENUMBRA_PX * own.hit / (max(1.0 - own.hit, 1e-3) * radius_px));
    }
    if glossy() {
        let blur = lobe_rad(own.surface.roughness) * own.hit * own.surface.depth;
        let radius = pixel_width(lens, own.surface.depth) * radius_px;
        return mix(MIRROR_TOLERANCE_SHARE, 1.0, saturate(blur / (radius + 1e-20)));
    }
    return 1.0;
}

// Three times the mean squared difference of the channels, with hue emphasised.
fn distance_of(difference: vec3f, hue: vec3f) -> f32 {
    if scalar() {
        return 3.0 * difference.r * difference.r;
    }
    let along = dot(difference, hue);
    return abs((1.0 + by_kind(HUE_EMPHASIS)) * squared(difference) - by_kind(HUE_EMPHASIS) * along * along);
}

fn coarser_at(local: vec2i, own: Texel, kin: Kinship) -> Coarser {
    let odd = local & vec2(1);
    let nearest = (local >> vec2(1u)) + 1;
    var sum = Coarser();
    for (var tap = 0; tap < 4; tap++) {
        let side = vec2(tap & 1, tap >> 1u);
        let step = side * (2 * odd - 1);
        let index = (nearest.y + step.y) * COARSER_SIDE + nearest.x + step.x;
        let other = texel_at(FIRST_COARSER + index);
        let bilinear = 0.75 - 0.5 * vec2f(side);
        let strange = strangeness(kin, vec2f(2 * step - odd), other.surface, other.hit);
        let weight = bilinear.x * bilinear.y * other.weight * exp2(-strange);
        sum.light += weight * other.light;
        sum.detail += weight * coarser_details[index];
        sum.variance += weight * other.variance;
        sum.support += weight;
    }
    let share = 1.0 / (sum.support + 1e-9);
    let support = saturate(SUPPORT_GAIN * sum.support / own.weight);
    return Coarser(sum.light * share, sum.detail * share * support, sum.variance * share, support);
}

fn add_neighbour(sum: ptr<function, Sum>, center: i32, offset: vec2i, weighing: Weighing) {
    let own = weighing.own;
    let other = texel_at(center + offset.y * tile_side() + offset.x);
    let variance = own.variance + min(other.variance, by_kind(MAX_VARIANCE_RATIO) * own.variance) + 1e-15;
    let contrast = distance_of(other.light - own.light, weighing.hue) / variance;
    let strange = strangeness(weighing.kin, vec2f(offset), other.surface, other.hit)
        + contrast * weighing.light_sharpness + f32(dot(offset, offset)) * by_level(1.0 / by_kind(KERNEL_WIDTH), 0.0);
    let weight = other.weight * exp2(-strange);
    (*sum).light += weight * other.light;
    (*sum).variance += weight * weight * other.variance;
    (*sum).weight += weight;
}

// Four neighbours, a quarter turn apart.
fn add_ring(sum: ptr<function, Sum>, center: i32, offset: vec2i, weighing: Weighing) {
    add_neighbour(sum, center, offset, weighing);
    add_neighbour(sum, center, vec2(-offset.y, offset.x), weighing);
    add_neighbour(sum, center, -offset, weighing);
    add_neighbour(sum, center, vec2(offset.y, -offset.x), weighing);
}

// Returns light and its variance.
fn smoothed(center: i32, own: Texel, kin: Kinship, hue: vec3f, coarse: Coarser) -> vec4f {
    let busy = coarse.detail / (coarse.detail + BUSY_DETAIL * coarse.variance + 1e-20);
    let tolerance = by_level(by_kind(LIGHT_TOLERANCE), by_kind(COARSE_LIGHT_TOLERANCE));
    let settled = 1.0 + own.weight * by_level(by_kind(SETTLING), COARSE_SETTLING);
    let allowed = 3.0 * tolerance * freedom(own, f32(1u << level()));
    let weighing = Weighing(own, kin, hue, mix(1.0, BUSY_LIGHT_SHARPNESS, busy) * settled / (allowed + 1e-6));
    var sum = Sum(own.weight * own.light, own.weight * own.weight * own.variance, own.weight);
    add_ring(&sum, center, vec2(1, 0), weighing);
    add_ring(&sum, center, vec2(1, 1), weighing);
    if radius() > 1 {
        add_ring(&sum, center, vec2(2, 0), weighing);
    }
    let share = 1.0 / sum.weight;
    return vec4(sum.light, sum.variance * share) * share;
}

// Returns light, and the energy of the detail that the coarser level lacks.
fn merged(fine: vec4f, coarse: Coarser, own: Texel, hue: vec3f) -> vec4f {
    let variance = fine.a + COARSER_VARIANCE_SHARE * min(coarse.variance, COARSER_VARIANCE_RATIO * own.variance);
    let per_noise = 1.0 / (variance * freedom(own, f32(2u << level())) + 1e-20);
    let difference = distance_of(fine.rgb - coarse.light, hue) * (1.0 / 3.0);
    let settled = 1.0 + own.weight * by_kind(MERGE_SETTLING);
    let per_tolerance = by_level(settled / by_kind(MERGE_TOLERANCE), 1.0 / by_kind(COARSE_MERGE_TOLERANCE));
    let contrast = min(difference * per_noise * per_tolerance, 1e4);
    let inherited = min(coarse.detail * per_noise, 1e4) * by_level(by_kind(INHERITED_DETAIL), COARSE_INHERITED_DETAIL);
    let accepted = coarse.support / (1.0 + contrast * contrast + inherited * (1.0 + AGREEING_DETAIL * contrast));
    let detail = coarse.support * max(difference - DETAIL_THRESHOLD * variance, 0.0) + DETAIL_CARRY * coarse.detail;
    return vec4(mix(fine.rgb, coarse.light, accepted), detail);
}

fn finished(pixel: vec2i, light: vec3f, exists: bool) -> vec4f {
    if scalar() {
        return vec4(vec3(saturate(light.r)), 1.0);
    }
    // The ledger's grid moves about, and lies half a tile to the top left on average.
    let tile = (vec2f(pixel) + 0.5) / LEDGER_TILE_PX + 0.5;
    let gain = textureSampleLevel(gains, linear_clamp, tile / vec2f(textureDimensions(gains)), 0.0).r;
    var result = light * select(1.0, gain, exists);
    if constants.albedo_in_signal != 0u {
        result *= modulation(pixel + constants.albedo_origin);
    }
    return vec4(min(result, vec3(MAX_HALF)), 1.0);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let texel = vec2i(id.xy);
    let local = vec2i(local_id.xy);
    load_tiles(texel - local, thread);
    if !inside(texel, level_size(level())) {
        return;
    }
    let center = (local.y + radius()) * tile_side() + local.x + radius();
    let own = texel_at(center);
    var result = vec4(own.light, 0.0);
    if own.weight > 0.0 {
        let kin = kinship(lens, vec2f(texel << vec2(level())), f32(1u << level()), own.surface, own.hit);
        let coarse = coarser_at(local, own, kin);
        let hue = normalize(coarse.light * coarse.support + OWN_HUE_SHARE * own.light + 1e-12);
        result = merged(smoothed(center, own, kin, hue, coarse), coarse, own, hue);
    }
    if finest() {
        textureStore(output, texel + constants.output_origin, finished(texel, result.rgb, own.weight > 0.0));
    } else {
        textureStore(output, texel, vec4(result.rgb, min(sqrt(result.a), MAX_HALF)));
    }
}
