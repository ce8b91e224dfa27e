// The live demo's view: upscaled light on the left, the small frame stretched on the right, and over that a panel
// of text and a graph. One thread per pixel.

const LINES = 8u;
// Sixteen columns of dots to a vector.
const LINE_VECTORS = 12u;
const BARS = 64u;

struct Constants {
    size: vec2f,
    panel_origin: vec2f,
    small_jitter_uv: vec2f,
    dot_px: f32,
    columns: array<vec4u, 96>,
    // Heights from 0 to 1, negative for a generated frame.
    bars: array<vec4f, 16>,
}

var<uniform> constants: Constants;
var upscaled: texture_2d<f32>;
var small: texture_2d<f32>;
var linear_clamp: sampler;
var output: texture_storage_2d<rgba16float, write>;

const LINE_HEIGHT_DOTS = 10u;
const MARGIN_DOTS = 4.0;
const GRAPH_DOTS = vec2f(192.0, 32.0);
// This is light, which the tone curve has yet to compress.
const WHITE = vec3f(100.0);
const REAL_BAR = vec3f(0.0, 0.5, 4.0);
const GENERATED_BAR = vec3f(8.0, 0.5, 0.0);

fn panel(dots: vec2f, behind: vec3f) -> vec3f {
    let text_height = f32(LINES * LINE_HEIGHT_DOTS);
    let extent = vec2f(GRAPH_DOTS.x, text_height + GRAPH_DOTS.y);
    if any(dots < vec2f(-MARGIN_DOTS)) || any(dots >= extent + MARGIN_DOTS) {
        return behind;
    }
    let shade = 0.03 * behind / (1.0 + behind);
    if any(dots < vec2f(0.0)) || any(dots >= extent) {
        return shade;
    }
    let cell = vec2u(dots);
    if dots.y < text_height {
        let word = constants.columns[cell.y / LINE_HEIGHT_DOTS * LINE_VECTORS + cell.x / 16u][cell.x / 4u % 4u];
        let row = cell.y % LINE_HEIGHT_DOTS;
        return select(shade, WHITE, row < 8u && ((word >> (8u * (cell.x % 4u) + row)) & 1u) != 0u);
    }
    let bar_dots = u32(GRAPH_DOTS.x) / BARS;
    let bar = constants.bars[cell.x / bar_dots / 4u][cell.x / bar_dots % 4u];
    let inside = cell.x % bar_dots != 0u && extent.y - dots.y < abs(bar) * GRAPH_DOTS.y;
    return select(shade, select(REAL_BAR, GENERATED_BAR, bar < 0.0), inside);
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let centre = vec2f(id.xy) + 0.5;
    if any(centre > constants.size) {
        return;
    }
    let past_middle = centre.x - floor(0.5 * constants.size.x);
    var light = vec3f(0.0);
    if past_middle < 0.0 {
        light = textureLoad(upscaled, id.xy, 0).rgb;
    } else if past_middle > constants.dot_px {
        light = textureSampleLevel(small, linear_clamp, centre / constants.size + constants.small_jitter_uv, 0.0).rgb;
        light = panel((centre - constants.panel_origin) / constants.dot_px, light);
    }
    textureStore(output, id.xy, vec4f(light, 1.0));
}
