// The UI that the automatic mode found in each frame.

#include "flow/frames.wgsl"

struct Overlay {
    // How a UI plane is stored.
    coding: Coding,
    // For the UI planes or the finished frames: the top left pixel of the earlier image, then of the later.
    origins: vec4i,
    mode: u32,
    from_later: u32,
    premultiplied: u32,
}

var<uniform> overlay: Overlay;
// Where the earlier and the later frame hold UI, and where something translucent lies over both; then the mask.
var protection: texture_2d<f32>;

const HUD_NONE = 0u;
const HUD_PLANE = 1u;
const HUD_HUDLESS = 2u;
const HUD_AUTO = 3u;

// 1 for each of a warp's two sources that holds no UI.
fn free_of_ui(sources: vec4f) -> vec2f {
    if overlay.mode != HUD_AUTO {
        return vec2(1.0);
    }
    let uvs = sources / frames.size.xyxy;
    return 1.0 - vec2(bilinear(protection, uvs.xy).x, bilinear(protection, uvs.zw).y);
}

fn protection_at(position: vec2f) -> vec4f {
    if overlay.mode != HUD_AUTO {
        return vec4(0.0);
    }
    return bilinear(protection, position / frames.size);
}
