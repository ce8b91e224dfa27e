// This frame's samples, and what the rays around a pixel say about it.

#include "denoise/accumulate/constants.wgsl"
#include "denoise/albedo.wgsl"

var signal: texture_2d<f32>;

// From this roughness up, one ray's length is too random to use alone.
const SCATTERING_ROUGHNESS = 0.15;
// A shadow on a slope is longer, by up to the inverse of this.
const MIN_LIGHT_COSINE = 0.25;

// Each pixel's packed tilt, and its ray's `hit` as a float's bits.
var<workgroup> ray_tile: array<vec2u, GROUP_SIDE * GROUP_SIDE>;

struct Sample {
    light: vec3f,
    // The ray's length, or 0.
    distance: f32,
    // In samples: 0 for one that is not a number.
    worth: f32,
}

// What a sample borrowed across a checkerboard is worth.
const BORROWED_WORTH = 0.25;

// A surface whose lobe reflects nothing has no samples of it, and must not darken its neighbours.
fn has_lobe(pixel: vec2i) -> bool {
    return scalar() || brightness(textureLoad(albedo, pixel + constants.albedo_origin, 0).rgb) != 0.0;
}

fn host_sample(pixel: vec2i) -> Sample {
    let column = pixel.x >> u32(checkerboard());
    let texel = textureLoad(signal, vec2(column, pixel.y) + constants.signal_origin, 0);
    if shadow() {
        let distance = within(texel.r, MAX_HALF);
        let is_lit = distance == MAX_HALF;
        return Sample(vec3(f32(is_lit)), select(max(distance, 1e-4), 0.0, is_lit), 1.0);
    }
    if scalar() {
        return Sample(texel.rrr, 0.0, 1.0);
    }
    // Infinite light is a mistake, and not a bright sample; an infinite distance is the sky.
    let is_number = is_finite(brightness(texel.rgb));
    var light = select(vec3(0.0), max(texel.rgb, vec3(0.0)), is_number);
    if constants.albedo_in_signal != 0u {
        light = min(light / modulation(pixel + constants.albedo_origin), vec3(MAX_HALF));
    }
    return Sample(light, within(texel.a, MAX_HALF), f32(is_number));
}

// For a pixel that a checkerboard left out: the mean of those beside it that lie on its surface.
fn borrowed_sample(pixel: vec2i, surface: Surface) -> Sample {
    let own = kinship(lens, vec2f(pixel), 1.0, surface, -1.0);
    var sum = vec4(0.0);
    var weights = 1e-20;
    for (var side = 0; side < 4; side++) {
        let offset = select(vec2(0, 1), vec2(1, 0), side < 2) * (2 * (side & 1) - 1);
        let beside = clamp(pixel + offset, vec2(0), lens.size - 1);
        let sample = host_sample(beside);
        let likeness = exp2(-strangeness(own, vec2f(offset), host_surface(constants.geometry, beside), 0.0)) + 1e-6;
        let weight = f32(any(beside != pixel) && has_lobe(beside)) * sample.worth * likeness;
        sum += weight * vec4(sample.light, sample.distance);
        weights += weight;
    }
    return Sample(sum.rgb / weights, sum.a / weights, BORROWED_WORTH);
}

fn sample_at(pixel: vec2i, surface: Surface) -> Sample {
    if checkerboard() && ((pixel.x + pixel.y) & 1) != constants.parity {
        return borrowed_sample(pixel, surface);
    }
    return host_sample(pixel);
}

// A ray's length as `Estimate.hit`.
fn hit_of(distance: f32, surface: Surface) -> f32 {
    if shadow() {
        let slant = max(abs(dot(normal_of(surface.tilt), constants.light.xyz)), MIN_LIGHT_COSINE);
        let width = distance * constants.light.w;
        return width / (width + MIDDLE_PENUMBRA_PX * slant * pixel_width(lens, surface.depth) + 1e-20);
    }
    return distance / (distance + surface.depth + 1e-20);
}

struct Rays {
    // As `Estimate.hit`, or negative where no ray nearby tells.
    hit: f32,
    // How far the normal turns from one pixel to the next.
    turn_rad: f32,
}

// Every thread calls it.
fn rays_around(local: vec2i, distance: f32, surface: Surface) -> Rays {
    let own_hit = select(-1.0, hit_of(distance, surface), distance > 0.0);
    let own_tilt = pack2x16float(surface.tilt);
    ray_tile[local.y * GROUP_SIDE + local.x] = vec2(own_tilt, bitcast<u32>(own_hit));
    workgroupBarrier();

    // At the edge of the workgroup, the inner neighbour counts twice.
    let before = abs(local - 1);
    let after = GROUP_SIDE - 1 - abs(GROUP_SIDE - 2 - local);
    let row = local.y * GROUP_SIDE;
    let left = ray_tile[row + before.x];
    let right = ray_tile[row + after.x];
    let up = ray_tile[before.y * GROUP_SIDE + local.x];
    let down = ray_tile[after.y * GROUP_SIDE + local.x];
    let hits = bitcast<vec4f>(vec4(left.y, right.y, up.y, down.y));
    let count = dot(vec4f(hits >= vec4(0.0)), vec4(1.0)) + f32(own_hit >= 0.0);
    var hit = select(-1.0, (dot(saturate(hits), vec4(1.0)) + saturate(own_hit)) / max(count, 1.0), count > 0.0);
    if glossy() {
        hit = select(hit, mix(own_hit, hit, saturate(surface.roughness / SCATTERING_ROUGHNESS)), own_hit >= 0.0);
        hit = select(hit, constants.assumed_hit, constants.assumed_hit >= 0.0);
    }
    // The smoother side counts, so that an edge is not taken for a curve.
    let turn = min(tilt_gap(own_tilt, left.x), tilt_gap(own_tilt, right.x))
        + min(tilt_gap(own_tilt, up.x), tilt_gap(own_tilt, down.x));
    return Rays(hit, sqrt(0.5 * turn) * (1.0 - normal_of(surface.tilt).z));
}

fn tilt_gap(a: u32, b: u32) -> f32 {
    let gap = unpack2x16float(a) - unpack2x16float(b);
    return dot(gap, gap);
}
