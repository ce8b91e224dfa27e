// Shows one of the generator's own images in place of the picture. One thread per display pixel.

#include "flow/frames.wgsl"
#include "generate/display.wgsl"
#include "generate/geometry.wgsl"

struct Constants {
    view: u32,
    // Whether `source` holds anything for this pair.
    valid: u32,
}

var<uniform> constants: Constants;
var source: texture_2d<f32>;

const RAW_MASK: u32 = 0;
const STABLE_MASK: u32 = 1;
const PROTECTED: u32 = 2;
const CONFIDENCE: u32 = 3;
const FLOW: u32 = 4;
const DISAGREEMENT: u32 = 5;

// Motion of this share of the picture's width gives half of full colour.
const HALF_MOTION = 0.01;

// The two motions may differ by this many render pixels, and by this share of their length.
const MOTION_SLACK = vec2(1.0, 0.1);

// 1 where the forward motion does not lead back to a surface that both frames show.
fn disagreement(shown: vec2f) -> f32 {
    let position = before_lens(shown);
    let cell = cell_at(position, geometry.later);
    let backward = textureLoad(later_path, cell, 0).xy;
    let start = position + backward;
    let nearness = textureLoad(later_nearness, cell, 0).x;
    let seen = inside(start, geometry.size_px) * earlier_shows(vec3(start, nearness), MOVING_TOLERANCE);
    // At an edge, the nearest vector may be the other surface's.
    var miss = taxicab(backward + forward_motion_at(start));
    for (var index = 0u; index < 4u; index++) {
        miss = min(miss, taxicab(backward + forward_motion_at(start + cross_step(index) / geometry.later.cells_per_px)));
    }
    return seen * f32(miss > MOTION_SLACK.x / geometry.later.cells_per_px.x + MOTION_SLACK.y * taxicab(backward));
}

fn marked(position: vec2f, share: f32) -> vec3f {
    return mix(vec3(0.5 * luma(as_seen(later_at(position)))), vec3(1.0, 0.0, 1.0), share);
}

fn view(position: vec2f) -> vec3f {
    let uv = position / frames.size;
    let value = select(vec4(0.0), bilinear(source, uv), constants.valid != 0u);
    switch constants.view {
        case RAW_MASK: { return value.xxx; }
        case STABLE_MASK: { return value.yyy; }
        case CONFIDENCE: { return value.zzz; }
        case PROTECTED: { return marked(position, max(value.x, value.y)); }
        case DISAGREEMENT: { return marked(position, select(0.0, disagreement(position), constants.valid != 0u)); }
        default: { return vec3(0.5 + 0.5 * value.xy / (abs(value.xy) + HALF_MOTION * frames.size.x), 0.5); }
    }
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Every pass over the geometry binds the same things.
    _ = textureDimensions(earlier_color);
    let pixel = vec2i(id.xy);
    if all(pixel < display.size) {
        let position = picture_position(pixel);
        let light = srgb_to_linear(view(position) * inside(position, frames.size));
        show(pixel, vec4(from_light(light, frames.coding), 1.0));
    }
}
