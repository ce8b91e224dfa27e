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
    // The reciprocal sizes of history and of the host's colour.
    history_texel: vec2f,
    color_texel: vec2f,
    reactive_origin: vec2i,
    transparency_origin: vec2i,
    // What each mask counts for; 0 without one.
    mask_weights: vec2f,
    // Positions within this reach of the display's centre have history; a reset makes it negative.
    display_center: vec2f,
    history_reach: vec2f,
    // The rows of quads that a workgroup makes: fewer at low ratios, whose samples would not fit the tile.
    group_rows: u32,
    // In 65536ths, rounded up.
    inverse_tile_width: i32,
    inverse_pre_exposure: f32,
    turn: u32,
    // With packed images, x + y has this parity where there is a sample.
    checkerboard_parity: i32,
    debug_view: u32,
    // Values that the driver cannot see through.
    one: f32,
    zero: u32,
}

var<uniform> constants: Constants;
var<storage> exposure: ExposureState;
var reactive: texture_2d<f32>;
var transparency: texture_2d<f32>;
var history: texture_2d<f32>;
// Drift, then the nearest surface's depth and motion.
var guide: texture_2d<f32>;
// The learned models have two layers of it, one below the other.
var memory: texture_2d<f32>;
var next_history: HistoryImage;
var next_guide: texture_storage_2d<rgba8unorm, write>;
var next_memory: texture_storage_2d<rgba8snorm, write>;
var linear_clamp: sampler;
var nearest_clamp: sampler;

// Past this, a tone is too close to 1 for a float.
const MAX_LIGHT = 2.5e5;
const CODE_STEPS = 1023.0;

// Takes the host's colour to exposed light.
var<private> gain: f32;
// The root of the working exposure over the next.
var<private> root_exposure_change: f32;

fn read_exposure() {
    gain = exposure.working * constants.inverse_pre_exposure;
    root_exposure_change = sqrt(exposure.working / exposure.next);
}

// Light is blended as its tone, x / (1 + x), because anti-aliasing is judged after a tone curve.
fn tone_of_light(light: vec3f) -> vec3f {
    return light / (1.0 + light);
}

// The square root of the light, for a tone below 1.
fn root_of_tone(tone: vec4f) -> vec4f {
    return tone * inverseSqrt(fma(tone, 1.0 - tone, vec4(1e-30)));
}

// It is stored and compared as its code, sqrt(x) / (1 + sqrt(x)), whose steps are 1% about white and never end.
fn tone_of_code(code: vec4f) -> vec4f {
    let squared = code * code;
    return squared / fma(1.0 - code, 1.0 - code, squared);
}

fn code_of_alpha(alpha: f32) -> f32 {
    return sqrt(alpha) / (1.0 + sqrt(alpha));
}

fn luma(red: vec4<real>, green: vec4<real>, blue: vec4<real>) -> vec4<real> {
    return fma(red + blue, vec4(0.25), 0.5 * green);
}

fn softsign(x: f32) -> f32 {
    return x / (1.0 + abs(x));
}

fn softsign4(x: vec4<real>) -> vec4<real> {
    return x / (1.0 + abs(x));
}

fn has_history(position_px: vec2f) -> bool {
    return all(abs(position_px - constants.display_center) < constants.history_reach);
}

fn fetch_history(uv: vec2f) -> vec4f {
    return textureSampleLevel(history, linear_clamp, uv, 0.0);
}
