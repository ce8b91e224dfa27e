// Makes scene light ready to display, and draws a HUD over it. One thread per pixel.

#include "text.wgsl"

struct Constants {
    size: vec2f,
    time_s: f32,
}

var<uniform> constants: Constants;
var light: texture_2d<f32>;
var scene: texture_storage_2d<rgba8unorm, write>;
var ui: texture_storage_2d<rgba8unorm, write>;
var composed: texture_storage_2d<rgba8unorm, write>;

// The HUD's dots are whole pixels, and about this many fill the height.
const DOTS_HIGH = 270.0;

fn encode(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

fn inside(place: vec2f, size: vec2f) -> bool {
    return all(place >= vec2f(0.0)) && all(place < size);
}

// Linear colour and straight alpha: a see-through panel with text, a counter and a bar; a compass; a crosshair.
fn hud(dots: vec2f, screen: vec2f) -> vec4f {
    var color = vec4f(0.0);
    let panel = dots - vec2f(6.0, screen.y - 38.0);
    let compass = dots - vec2f(floor(0.5 * screen.x) - 45.0, 5.0);
    if inside(panel, vec2f(84.0, 32.0)) || inside(compass, vec2f(90.0, 11.0)) {
        color = vec4f(0.0, 0.0, 0.0, 0.6);
    }
    let counter = panel - vec2f(60.0, 19.0);
    let place_value = select(select(1.0, 10.0, counter.x < 12.0), 100.0, counter.x < 6.0);
    let digit = floor(abs(constants.time_s) * 4.0 / place_value) % 10.0;
    let heading = (compass.x + floor(abs(constants.time_s) * 8.0)) % LINE_DOTS;
    let aim = abs(dots - floor(0.5 * screen) - 0.5);
    if is_inked(STATUS_LINE, panel - vec2f(6.0, 6.0))
        || (inside(counter, vec2f(18.0, 7.0)) && is_inked(DIGITS_LINE, vec2f(digit * 6.0 + counter.x % 6.0, counter.y)))
        || (inside(compass, vec2f(90.0, 11.0)) && is_inked(COMPASS_LINE, vec2f(heading, compass.y - 2.0)))
        || (min(aim.x, aim.y) < 0.5 && abs(max(aim.x, aim.y) - 5.0) < 2.5) {
        color = vec4f(1.0);
    }
    if inside(panel - vec2f(6.0, 20.0), vec2f(floor(36.0 + 10.0 * sin(constants.time_s)), 5.0)) {
        color = vec4f(0.0, 1.0, 0.2, 1.0);
    }
    return color;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= constants.size) {
        return;
    }
    let arriving = max(textureLoad(light, id.xy, 0).rgb, vec3f(0.0));
    let displayed = arriving / (1.0 + arriving);
    let dot_px = max(floor(constants.size.y / DOTS_HIGH), 1.0);
    let over = hud((vec2f(id.xy) + 0.5) / dot_px, floor(constants.size / dot_px));
    textureStore(scene, id.xy, vec4f(encode(displayed), 1.0));
    textureStore(ui, id.xy, vec4f(encode(over.rgb), over.a));
    textureStore(composed, id.xy, vec4f(encode(mix(displayed, over.rgb, over.a)), 1.0));
}
