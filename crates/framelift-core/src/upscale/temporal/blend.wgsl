// Mixes history and samples as the network asks.

// History may be no brighter than this tone, or than the samples around it: a cubic's overshoot must not bloom.
const UNSEEN_TONE = 0.9;
// Past this, the reactive mask is an order rather than a cue.
const REACTIVE_ORDER = 0.9;

// What the four pixels have in common.
struct SharedControls {
    // Rows of three samples' tones.
    above: mat3x3f,
    beside: mat3x3f,
    below: mat3x3f,
    low: vec3f,
    high: vec3f,
    // The Gaussian's exponent, as factors of xx, xy and yy.
    shape: vec3f,
    lobe_gain: f32,
    clip: f32,
    crisp: f32,
    least_renewal: f32,
    calm: f32,
}

fn sigmoid(x: f32) -> f32 {
    return 1.0 / (1.0 + exp2(-1.442695 * x));
}

fn tone_row(quad: Quad, index: i32) -> mat3x3f {
    return mat3x3(tile_tone(index - quad.steps.x), tile_tone(index), tile_tone(index + quad.steps.x));
}

fn least(row: mat3x3f) -> vec3f {
    return min(min(row[0], row[1]), row[2]);
}

fn greatest(row: mat3x3f) -> vec3f {
    return max(max(row[0], row[1]), row[2]);
}

fn share_controls(quad: Quad, seen: Seen, reactive: f32, controls: array<vec4<real>, 6>) -> SharedControls {
    var quad_wide: SharedControls;
    quad_wide.above = tone_row(quad, quad.index - quad.steps.y);
    quad_wide.beside = tone_row(quad, quad.index);
    quad_wide.below = tone_row(quad, quad.index + quad.steps.y);
    quad_wide.low = min(min(least(quad_wide.above), least(quad_wide.beside)), least(quad_wide.below));
    quad_wide.high = max(max(greatest(quad_wide.above), greatest(quad_wide.beside)), greatest(quad_wide.below));
    let asked = vec4f(controls[4]);
    quad_wide.lobe_gain = 1.0 + softsign(asked.x);
    quad_wide.clip = sigmoid(asked.y - 2.0);
    quad_wide.shape = -9.0 * (sigmoid(asked.z) * vec3(1.0, 0.0, 1.0) + sigmoid(asked.w - 1.0) * vec3f(seen.edge) * vec3(1.0, 2.0, 1.0));
    quad_wide.crisp = 1.5 * sigmoid(f32(controls[5].x) - 1.0);
    quad_wide.least_renewal = (reactive - REACTIVE_ORDER) / (1.0 - REACTIVE_ORDER);
    quad_wide.calm = f32(seen.calm);
    return quad_wide;
}

// The weights of the 3x3 samples, a row in each column: from a Gaussian along the edge to a quadratic, and past it.
fn spatial_weights(offset: vec2f, quad_wide: SharedControls) -> mat3x3f {
    let x = vec3(-1.0, 0.0, 1.0) - offset.x;
    let y = vec3(-1.0, 0.0, 1.0) - offset.y;
    let along = quad_wide.shape.x * x;
    let skew = quad_wide.shape.y * y;
    let down = quad_wide.shape.z * y * y;
    let above = exp2(x * (along + skew.x) + down.x);
    let beside = exp2(x * (along + skew.y) + down.y);
    let below = exp2(x * (along + skew.z) + down.z);
    let share = (1.0 - quad_wide.crisp) / dot(above + beside + below, vec3(1.0));
    let columns = vec3(0.5, -1.0, 0.5) * x.yxx * x.zzy;
    let rows = vec3(0.5, -1.0, 0.5) * y.yxx * y.zzy * quad_wide.crisp;
    return mat3x3(share * above + rows.x * columns, share * beside + rows.y * columns, share * below + rows.z * columns);
}

struct Blended {
    // The square root of exposed light.
    root: vec3f,
    alpha: f32,
    history_weight: f32,
}

// `asked` is how much to renew, to accept the nearest sample, and to correct by the residual.
fn blend(quad: Quad, pixel: i32, past: Past, quad_wide: SharedControls, asked: vec3<real>) -> Blended {
    let offset = to_pixel(quad, pixel);
    let weights = spatial_weights(offset, quad_wide);
    let spatial = clamp(quad_wide.above * weights[0] + quad_wide.beside * weights[1] + quad_wide.below * weights[2], quad_wide.low, quad_wide.high);
    let back = (pixel_side(pixel) < vec2(0.0)) & (offset < vec2(-0.5));
    let nearest_steps = select(vec2(0), quad.steps, back);
    let nearest = tile_tone(quad.index - nearest_steps.x - nearest_steps.y);
    let to_nearest_px = (offset + vec2f(back)) * constants.display_per_render;
    let renew = max(max(sigmoid(f32(asked.x) - 2.0), quad_wide.least_renewal), f32(!past.valid));
    let accept = sigmoid(f32(asked.y) - 1.5 - 2.5 * dot(to_nearest_px, to_nearest_px));

    let code = vec3f(past.center) + quad_wide.lobe_gain * vec3f(past.lobes) + softsign(0.5 * f32(asked.z)) * vec3f(past.residual.rgb);
    var tone = min(tone_of_code(saturate(code)), max(quad_wide.high, vec3(UNSEEN_TONE)));
    tone += quad_wide.clip * (clamp(tone, quad_wide.low, quad_wide.high) - tone);
    tone += renew * (spatial - tone);
    tone += accept * (nearest - tone);

    var alpha = 1.0;
    if keeps_alpha() {
        alpha = blend_alpha(quad, past, quad_wide, weights, back, renew, accept);
    }
    return Blended(root_of_tone(tone), alpha, (1.0 - renew) * (1.0 - accept));
}
