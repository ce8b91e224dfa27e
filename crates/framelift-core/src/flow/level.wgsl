// One level of the flow: its constants, both pyramids' texels (luma, two derivatives, chroma), and the result.
// Vectors are in pixels of the picture on every level.

#include "flow/fields.wgsl"
#storage FlowImage Rg16Float Rgba16Float

struct Level {
    size: vec2f,
    cell_px: vec2f,
    uv_per_px: vec2f,
    // How many cells away the two rings of inherited candidates are; 0 for no second ring.
    rings: vec2f,
    // The time whose cells the flow is solved for: 0 is the earlier frame, and 1 the later.
    anchor: f32,
    radius: u32,
    // The cost of a candidate for each cell that it strays from its parent.
    smoothness: f32,
    // Scales of the last pair's flow and of the host's motion, or 0 without them.
    seed_scale: f32,
    hint_scale: f32,
    // Whether the parent is the survey, whose vectors must not be mixed.
    coarsest: u32,
}

var<uniform> level: Level;
var earlier_level: texture_2d<f32>;
var later_level: texture_2d<f32>;
var flow_out: FlowImage;

struct Aligned {
    earlier: vec4f,
    later: vec4f,
    // Whether both lie on the screen.
    seen: f32,
}

const MAX_RADIUS = 3u;

fn window_radius() -> u32 {
    return level.radius;
}

// Both levels' texels at the two ends of `motion`, the earlier relit by a gain and an offset.
fn align(uv: vec2f, motion: vec2f, light: vec2f) -> Aligned {
    let earlier_uv = uv + level.anchor * motion * level.uv_per_px;
    let later_uv = earlier_uv - motion * level.uv_per_px;
    let earlier = bilinear(earlier_level, earlier_uv) * light.x + vec4(light.y, 0.0, 0.0, 0.0);
    let reach = max(abs(earlier_uv - 0.5), abs(later_uv - 0.5));
    let margin = (0.5 - reach) * level.size;
    return Aligned(earlier, bilinear(later_level, later_uv), saturate(min(margin.x, margin.y) + 0.5));
}
