// Writes a quad's pixels to the output, and its state for the next frame.

// Past this, at 20,000 times white, a float's steps show in a smooth area.
const EXACT_TONE = 0.99995;
// At 400 times white, nothing dark that history remembers can be in a pixel.
const GLARING_ROOT = 20.0;

const VIEW_MOTION = 1u;
const VIEW_DISOCCLUSION = 2u;

// The quad's centre, straight from the host's image, with all its range and precision.
fn exact_root(quad: Quad) -> vec3f {
    var position = vec2f(2 * quad.place + 1) * constants.render_per_display + guides.jitter;
    position.x *= select(1.0, 0.5, checkerboard());
    position = clamp(position, vec2(0.5), vec2f(picture.color_size) - 0.5) + vec2f(picture.color_origin);
    return sqrt(gain * decode(textureSampleLevel(color, linear_clamp, position * constants.color_texel, 0.0)).rgb);
}

// From -0.5 to 0.5, along the R2 sequence across the screen and the golden ratio in time.
fn dither(place: vec2i) -> f32 {
    let phase = u32(place.x) * 3242174889u + u32(place.y) * 2447445414u + constants.turn * 2654435769u;
    return bitcast<f32>((phase >> 9u) | 0x3f800000u) - 1.5;
}

fn debug_color(seen: Seen, history_weight: f32) -> vec3f {
    if constants.debug_view == VIEW_MOTION {
        // Vectors point back in time.
        return vec3(0.5 - 0.5 * vec2(softsign(0.25 * seen.motion_px.x), softsign(0.25 * seen.motion_px.y)), 0.5);
    }
    return vec3(select(history_weight, f32(seen.disocclusion), constants.debug_view == VIEW_DISOCCLUSION));
}

fn store_pixel(quad: Quad, pixel: i32, seen: Seen, blended: Blended, root: vec3f) {
    let place = 2 * quad.place + (vec2(pixel & 1, pixel >> 1) ^ vec2i(quad.sign < vec2(0)));
    // Without dither, a small update would round away to nothing.
    let code = root / (root + root_exposure_change) + dither(place) * (1.0 / CODE_STEPS);
    textureStore(next_history, place, vec4(saturate(code), code_of_alpha(blended.alpha[pixel])));
    var light = root * root * (1.0 / gain);
    if debug_views() && constants.debug_view != 0u {
        light = debug_color(seen, blended.history_weight[pixel]);
    }
    store_output(place, light, blended.alpha[pixel]);
}

fn store_quad(quad: Quad, seen: Seen, blended: Blended) {
    var roots = transpose(blended.roots);
    var is_glare = (blended.brightest_tone > EXACT_TONE) & (seen.calm > 0.5);
#if learned
    // A network is free with what no tone curve shows, so the inside of a glare need not be calm.
    let least_roots = min(min(roots[0], roots[1]), min(roots[2], roots[3]));
    is_glare |= any((blended.floor_tones > vec3(EXACT_TONE)) & (least_roots > vec3(GLARING_ROOT)));
#endif
    if is_glare {
        let root = exact_root(quad);
        roots = mat4x3(root, root, root, root);
    }
    store_pixel(quad, 0, seen, blended, roots[0]);
    store_pixel(quad, 1, seen, blended, roots[1]);
    store_pixel(quad, 2, seen, blended, roots[2]);
    store_pixel(quad, 3, seen, blended, roots[3]);
}

fn store_guide(quad: Quad, seen: Seen) {
    textureStore(next_guide, quad.place, vec4(saturate(0.5 + seen.drift), fract(seen.guide)));
}

fn store_memory(quad: Quad, layer: i32, controls: vec4<real>) {
    let first_row = layer * ((picture.display_size.y + 1) >> 1u);
    textureStore(next_memory, quad.place + vec2(0, first_row), vec4f(mirror(softsign4(controls), quad)));
}
