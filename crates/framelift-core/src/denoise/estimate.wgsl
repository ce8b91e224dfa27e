// What is known of a signal at a pixel, and its 64 bits:
//   red 9, green 9, blue 9, their exponent 5 | recent 9, deviation 8, samples 7, hit 8

struct Estimate {
    light: vec3f,
    // The brightness of the last few samples alone, which shows that `light` has fallen behind.
    recent: f32,
    // The variance of `light`: of the mean, not of one sample.
    variance: f32,
    // How many samples `light` is worth; 0 where the signal does not exist.
    samples: f32,
    // From 0 to 1. For a reflection, the share of the way to its image that lies behind the surface; for a shadow,
    // the penumbra's width.
    hit: f32,
}

// The most that the seven bits hold; also about half a second, past which small changes of light would show late.
const MAX_SAMPLES = 31.0;
const SAMPLE_STEP = 0.25;
// The width of penumbra at which `hit` is a half.
const MIDDLE_PENUMBRA_PX = 4.0;

fn brightness(light: vec3f) -> f32 {
    return dot(light, vec3(1.0 / 3.0));
}

// `dither`, from 0 to 1, is added before rounding down: a small change to an old mean would otherwise be lost.
fn pack_estimate(estimate: Estimate, dither: f32) -> vec2u {
    let deviation = sqrt(estimate.variance);
    let values = vec4(estimate.light, estimate.recent);
    let largest = max(max(max(values.r, values.g), max(values.b, values.a)), deviation * 0.125);
    // The margin keeps rounding from carrying into a tenth bit.
    let exponent = clamp(bitcast<u32>(largest * 1.002) >> 23u, 111u, 142u) - 111u;
    let per_unit = bitcast<f32>((151u - exponent) << 23u);
    let mantissas = min(vec4u(values * per_unit + dither), vec4(511u));
    let spread = u32(clamp(16.0 * log2(max(deviation * per_unit, 0.125)) + 48.0 + dither, 0.0, 255.0));
    let samples = u32(estimate.samples / SAMPLE_STEP + dither);
    let hit = u32(saturate(estimate.hit) * 255.0 + dither);
    let first = mantissas.r | (mantissas.g << 9u) | (mantissas.b << 18u) | (exponent << 27u);
    return vec2(first, mantissas.a | (spread << 9u) | (samples << 17u) | (min(hit, 255u) << 24u));
}

fn unit_of(first: u32) -> f32 {
    return bitcast<f32>(((first >> 4u) & 0x0f800000u) + (103u << 23u));
}

// Each channel stays where it lies in the word, and a factor undoes that.
fn unpack_light(first: u32) -> vec3f {
    let shifted = vec3f(vec3(first) & vec3(0x1ffu, 0x3fe00u, 0x7fc0000u));
    return shifted * unit_of(first) * vec3(1.0, 1.0 / 512.0, 1.0 / 262144.0);
}

fn unpack_deviation(texel: vec2u) -> f32 {
    return exp2(f32(texel.y & 0x1fe00u) * (1.0 / 8192.0) - 3.0) * unit_of(texel.x);
}

fn unpack_sample_steps(texel: vec2u) -> u32 {
    return (texel.y >> 17u) & 127u;
}

fn unpack_estimate(texel: vec2u) -> Estimate {
    let recent = f32(texel.y & 0x1ffu) * unit_of(texel.x);
    let deviation = unpack_deviation(texel);
    let samples = f32(texel.y & 0xfe0000u) * (SAMPLE_STEP / 131072.0);
    return Estimate(unpack_light(texel.x), recent, deviation * deviation, samples, f32(texel.y >> 24u) * (1.0 / 255.0));
}
