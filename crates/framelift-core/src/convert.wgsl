// Packs a picture into the bits of a format that shaders cannot write, for a copy to place. One thread per pixel.

#include "shared/color.wgsl"

struct Constants {
    size: vec2u,
    row_pixels: u32,
    blue_first: u32,
    srgb: u32,
    ten_bits: u32,
    small_floats: u32,
}

var<uniform> constants: Constants;
var staged: texture_2d<f32>;
var<storage, read_write> packed: array<u32>;

// The largest value that both 10- and 11-bit floats hold.
const MAX_SMALL_FLOAT = 64512.0;

// A half float without its sign and its lowest bits, rounded.
fn small_float(value: f32, dropped_bits: u32) -> u32 {
    let half = pack2x16float(vec2(clamp(value, 0.0, MAX_SMALL_FLOAT), 0.0)) & 0x7fffu;
    return (half + (1u << (dropped_bits - 1u))) >> dropped_bits;
}

fn pack(color: vec4f) -> u32 {
    if constants.small_floats != 0u {
        return small_float(color.r, 4u) | (small_float(color.g, 4u) << 11u) | (small_float(color.b, 5u) << 22u);
    }
    if constants.ten_bits != 0u {
        let codes = vec4u(round(saturate(color) * vec4(vec3(1023.0), 3.0)));
        return codes.r | (codes.g << 10u) | (codes.b << 20u) | (codes.a << 30u);
    }
    return pack4x8unorm(vec4(select(color.rgb, linear_to_srgb(color.rgb), constants.srgb != 0u), color.a));
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= constants.size) {
        return;
    }
    let color = textureLoad(staged, id.xy, 0);
    packed[id.y * constants.row_pixels + id.x] = pack(select(color, color.bgra, constants.blue_first != 0u));
}
