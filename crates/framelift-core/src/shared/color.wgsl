// Transfer functions, and the cleaning of numbers that come from the host's images.

fn srgb_to_linear(color: vec3f) -> vec3f {
    return select(pow((max(color, vec3(0.0)) + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

// These look at bits, because a shader compiler may assume that no float is NaN or infinite.
const INFINITY_BITS = 0x7f800000u;
const MAX_HALF = 65504.0;

// NaN and infinity become 0.
fn finite2(value: vec2f) -> vec2f {
    return select(vec2(0.0), value, (bitcast<vec2u>(value) & vec2(INFINITY_BITS)) != vec2(INFINITY_BITS));
}

fn finite4(value: vec4f) -> vec4f {
    return vec4(finite2(value.xy), finite2(value.zw));
}

// NaN and negative values become 0, and whatever is past `limit` becomes `limit`.
fn within(value: f32, limit: f32) -> f32 {
    let bits = bitcast<u32>(value);
    return select(0.0, bitcast<f32>(min(bits, bitcast<u32>(limit))), bits <= INFINITY_BITS);
}

fn within3(value: vec3f, limit: f32) -> vec3f {
    return vec3(within(value.r, limit), within(value.g, limit), within(value.b, limit));
}
