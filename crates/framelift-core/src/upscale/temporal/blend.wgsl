// Mixes history and samples as the network asks. A vector holds the four pixels.

// History may be no brighter than this tone, or than the samples around it: a cubic's overshoot must not bloom.
const UNSEEN_TONE = 0.9;
// Past this, the reactive mask is an order rather than a cue.
const REACTIVE_ORDER = 0.9;

struct Mix {
    weights: Weights,
    // Of the cubic's lobes, and of the residual.
    lobe_gain: real,
    correct: vec4<real>,
    // How far history moves into the samples' range, towards the spatial estimate, and towards the nearest sample.
    clip: f32,
    renew: vec4f,
    accept: vec4f,
    // Whether the first column's and the first row's nearest sample is the one before the centre.
    nearest_is_back: vec2<bool>,
}

struct Blended {
    // The square root of exposed light, a channel in each column.
    roots: mat3x4f,
    alpha: vec4f,
    history_weight: vec4f,
    brightest_tone: f32,
}

fn sigmoid(x: vec4<real>) -> vec4f {
    return 1.0 / (1.0 + exp2(-vec4f(x)));
}

fn read_controls(quad: Quad, past: Past, seen: Seen, reactive: f32, controls: array<vec4<real>, 6>) -> Mix {
    // Ten bits of history would band a smooth area, which needs no history.
    let calm = f32(seen.calm);
    let shared_gates = sigmoid(controls[4]);
    let crisp = mix(1.5 * shared_gates.w, 1.0, calm);
    let least_renewal = max((reactive - REACTIVE_ORDER) / (1.0 - REACTIVE_ORDER), calm);
    let back = to_pixel(quad, 0) < vec2(-0.5);
    let first = (to_pixel(quad, 0) + vec2f(back)) * constants.display_per_render;
    let last = to_pixel(quad, 3) * constants.display_per_render;
    let squares = vec4<real>(vec4(first * first, last * last));

    var asked: Mix;
    asked.weights = spatial_weights(quad, seen.edge, real(shared_gates.y), real(shared_gates.z), real(crisp));
    asked.lobe_gain = 1.0 + clamp(controls[5].x, -1.0, 1.0);
    asked.correct = softsign4(controls[2]);
    asked.clip = shared_gates.x;
    asked.renew = max(sigmoid(controls[0]), vec4f(max(1.0 - past.valid, vec4(real(least_renewal)))));
    asked.accept = sigmoid(controls[1] - 3.6 * (squares.xzxz + squares.yyww)) * (1.0 - calm);
    asked.nearest_is_back = back;
    return asked;
}

// `samples` holds rows of three, as tones.
fn blend_tones(remembered: vec4f, samples: mat3x3f, asked: Mix) -> Estimate {
    let spatial = estimate(samples[0], samples[1], samples[2], asked.weights);
    let back = asked.nearest_is_back;
    let first_row = select(samples[1].xy, samples[0].xy, back.y);
    let nearest = vec4(select(first_row.y, first_row.x, back.x), first_row.y, select(samples[1].y, samples[1].x, back.x), samples[1].y);
    var tone = min(remembered, vec4(max(spatial.high, UNSEEN_TONE)));
    tone += asked.clip * (clamp(tone, vec4(spatial.low), vec4(spatial.high)) - tone);
    tone += asked.renew * (spatial.pixels - tone);
    tone += asked.accept * (nearest - tone);
    return Estimate(spatial.low, spatial.high, tone);
}

fn blend_channel(channel: i32, past: Past, samples: array<mat3x3f, 3>, asked: Mix) -> Estimate {
    let sharpened = fma(past.lobes[channel], vec4(asked.lobe_gain), past.center[channel]);
    let code = vec4f(saturate(fma(past.residual[channel], asked.correct, sharpened)));
    return blend_tones(tone_of_code(code), mat3x3(samples[0][channel], samples[1][channel], samples[2][channel]), asked);
}

// Three samples' tones, a channel in each column.
fn tone_row(quad: Quad, index: i32) -> mat3x3f {
    return transpose(mat3x3(tile_tone(index - quad.steps.x), tile_tone(index), tile_tone(index + quad.steps.x)));
}

fn alpha_row(quad: Quad, row: i32, brightness: f32) -> vec3f {
    let middle = quad.center_sample + vec2(0, row * quad.sign.y);
    let step = vec2(quad.sign.x, 0);
    let alphas = vec3(load_color(packed(middle - step)).a, load_color(packed(middle)).a, load_color(packed(middle + step)).a);
    return tone_of_light(brightness * alphas);
}

// Alpha takes the colour's weights, under the curve that the brightest sample sees. Blended straight, it would cover
// more than the colour does, and leave a dark fringe.
fn blend_alpha(quad: Quad, past: Past, brightest_tone: f32, asked: Mix) -> vec4f {
    let brightness = clamp(brightest_tone / (1.0 - brightest_tone), 0.01, 8.0);
    let samples = mat3x3(alpha_row(quad, -1, brightness), alpha_row(quad, 0, brightness), alpha_row(quad, 1, brightness));
    let remembered = brightness * saturate(past.alpha);
    let tone = blend_tones(remembered / (1.0 + remembered), samples, asked).pixels;
    return saturate(tone / (1.0 - tone) / brightness);
}

fn blend(quad: Quad, past: Past, asked: Mix) -> Blended {
    let samples = array(
        tone_row(quad, quad.index - quad.steps.y),
        tone_row(quad, quad.index),
        tone_row(quad, quad.index + quad.steps.y),
    );
    let red = blend_channel(0, past, samples, asked);
    let green = blend_channel(1, past, samples, asked);
    let blue = blend_channel(2, past, samples, asked);
    let brightest_tone = max(max(red.high, green.high), blue.high);
    var alpha = vec4(1.0);
    if keeps_alpha() {
        alpha = blend_alpha(quad, past, brightest_tone, asked);
    }
    let roots = mat3x4(root_of_tone(red.pixels), root_of_tone(green.pixels), root_of_tone(blue.pixels));
    return Blended(roots, alpha, (1.0 - asked.renew) * (1.0 - asked.accept), brightest_tone);
}
