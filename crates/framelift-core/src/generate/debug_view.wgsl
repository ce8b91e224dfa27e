// Shows one of the generator's own images in place of the picture. One thread per display pixel.

#include "flow/frames.wgsl"
#include "generate/display.wgsl"

struct Constants {
    view: u32,
    // Whether `source` holds anything for this pair.
    valid: u32,
}

var<uniform> constants: Constants;
var source: texture_2d<f32>;

const RAW_MASK = 0u;
const STABLE_MASK = 1u;
const PROTECTED = 2u;
const CONFIDENCE = 3u;

// Motion of this share of the picture's width gives half of full colour.
const HALF_MOTION = 0.01;

fn view(position: vec2f) -> vec3f {
    let uv = position / frames.size;
    let value = select(vec4(0.0), bilinear(source, uv), constants.valid != 0u);
    switch constants.view {
        case RAW_MASK: { return value.xxx; }
        case STABLE_MASK: { return value.yyy; }
        case CONFIDENCE: { return value.zzz; }
        case PROTECTED: {
            let grey = vec3(0.5 * luma(as_seen(later_at(position))));
            return mix(grey, vec3(1.0, 0.0, 1.0), max(value.x, value.y));
        }
        default: { return vec3(0.5 + 0.5 * value.xy / (abs(value.xy) + HALF_MOTION * frames.size.x), 0.5); }
    }
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if all(pixel < display.size) {
        let position = picture_position(pixel);
        let light = srgb_to_linear(view(position) * inside(position, frames.size));
        show(pixel, vec4(from_light(light, frames.coding), 1.0));
    }
}
