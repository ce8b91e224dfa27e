// What all stages of the temporal model share: its constants, its images and its forms of colour.

#storage HistoryImage Rgb10a2Unorm Rgba16Float
#include "upscale/picture.wgsl"
#include "upscale/guides.wgsl"
#include "upscale/exposure_state.wgsl"

struct Constants {
    render_size: vec2i,
    tile_size: vec2i,
    render_per_display: vec2f,
    display_per_render: vec2f,
    // The reciprocal sizes of history, of the quads' images (in display pixels), and of the host's colour.
    history_texel: vec2f,
    memory_texel: vec2f,
    color_texel: vec2f,
    reactive_origin: vec2i,
    transparency_origin: vec2i,
    // What each mask counts for; 0 without one.
    mask_weights: vec2f,
    // Positions from 0 up to this have history; a reset makes it 0.
    history_limit: vec2f,
    inverse_tile_width: f32,
    inverse_pre_exposure: f32,
    turn: u32,
    // With packed images, x + y has this parity where there is a sample.
    checkerboard_parity: i32,
    debug_view: u32,
}

var<uniform> constants: Constants;
var<storage> exposure: ExposureState;
var reactive: texture_2d<f32>;
var transparency: texture_2d<f32>;
var history: texture_2d<f32>;
var guide: texture_2d<u32>;
var memory: texture_2d<f32>;
var next_history: HistoryImage;
var next_guide: texture_storage_2d<r32uint, write>;
var next_memory: texture_storage_2d<rgba8snorm, write>;
var linear_clamp: sampler;

// Past this, a tone is too close to 1 for a float.
const MAX_LIGHT = 2.5e5;
const CODE_STEPS = 1023.0;

// Takes the host's colour to exposed light.
fn gain() -> f32 {
    return exposure.working * constants.inverse_pre_exposure;
}

// Light is blended as its tone, x / (1 + x), because anti-aliasing is judged after a tone curve.
fn tone_of_light(light: vec3f) -> vec3f {
    return light / (1.0 + light);
}

// The square root of the light, for a tone below 1.
fn root_of_tone(tone: vec3f) -> vec3f {
    return tone * inverseSqrt(tone * (1.0 - tone) + 1e-30);
}

fn light_of_tone(tone: vec3f) -> vec3f {
    return tone / max(1.0 - tone, vec3(1.0 / MAX_LIGHT));
}

// It is stored and compared as its code, whose steps are 1% about white and never end.
fn code_of_root(root: vec3f) -> vec3f {
    return root / (1.0 + root);
}

fn tone_of_code(code: vec3f) -> vec3f {
    return code * code / (code * code + (1.0 - code) * (1.0 - code));
}

fn luma(color: vec3<real>) -> real {
    return dot(color, vec3(0.25, 0.5, 0.25));
}

fn softsign(x: f32) -> f32 {
    return x / (1.0 + abs(x));
}

fn softsign4(x: vec4<real>) -> vec4<real> {
    return x / (1.0 + abs(x));
}

fn has_history(position_px: vec2f) -> bool {
    return all(position_px > vec2(0.0)) && all(position_px < constants.history_limit);
}

fn fetch_history(uv: vec2f) -> vec4f {
    return textureSampleLevel(history, linear_clamp, uv, 0.0);
}
