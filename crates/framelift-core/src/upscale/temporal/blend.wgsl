// Mixes history and samples as the network asks. A vector holds the four pixels.

// History may be no brighter than this code, 9 times white, or than the samples around it: a cubic's overshoot must not bloom.
const UNSEEN_CODE = 0.75;
// Past this, the reactive mask is an order rather than a cue.
const REACTIVE_ORDER = 0.9;

struct Mix {
    weights: Weights,
    // Of the cubic's lobes, and of the residual.
    lobe_gain: vec4<real>,
    correct: vec4<real>,
    // How far history moves into the samples' range, towards the spatial estimate, and towards the nearest sample.
    clip: vec4<real>,
    renew: vec4f,
    accept: vec4f,
    least_renewal: f32,
    // Whether the first column's and the first row's nearest sample is the one before the centre.
    nearest_is_back: vec2<bool>,
#if learned
    refinement: Refinement,
#endif
}

struct Blended {
    // The square root of exposed light, a channel in each column.
    roots: mat3x4f,
    alpha: vec4f,
    history_weight: vec4f,
    brightest_tone: f32,
    // The darkest sample of each channel.
    floor_tones: vec3f,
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
    asked.lobe_gain = 1.0 + clamp(controls[5], vec4(-1.0), vec4(1.0));
    asked.correct = softsign4(controls[2]);
    asked.clip = vec4(real(shared_gates.x));
    asked.renew = max(sigmoid(controls[0]), vec4f(max(1.0 - past.valid, vec4(real(least_renewal)))));
    asked.accept = sigmoid(controls[1] - 3.6 * (squares.xzxz + squares.yyww)) * (1.0 - calm);
    asked.least_renewal = least_renewal;
    asked.nearest_is_back = back;
    return asked;
}

fn remembered_code(channel: i32, past: Past, residual: vec4<real>, samples: Channel, asked: Mix) -> vec4f {
    let code = fma(residual, asked.correct, fma(past.lobes[channel], asked.lobe_gain, past.center[channel]));
    let clipped = saturate(fma(way_inside(code, samples), asked.clip, code));
    return vec4f(min(clipped, vec4(max(samples.high_code, UNSEEN_CODE))));
}

fn blend_tones(remembered: vec4f, plane: Plane, samples: Channel, asked: Mix) -> vec4f {
    let rows = samples.rows;
    let back = asked.nearest_is_back;
    let first_row = select(rows[1].xy, rows[0].xy, back.y);
    let nearest = vec4(select(first_row.y, first_row.x, back.x), first_row.y, select(rows[1].y, rows[1].x, back.x), rows[1].y);
    var tone = remembered + asked.renew * (estimate(samples, asked.weights) - remembered);
    tone += asked.accept * (nearest - tone);
#if learned
    tone = refine(tone, plane, samples, asked.refinement);
#endif
    return tone;
}

fn blend_channel(channel: i32, past: Past, samples: Channel, asked: Mix) -> vec4f {
    let code = remembered_code(channel, past, past.residual[channel], samples, asked);
    return root_of_tone(blend_tones(tone_of_code(code), Plane(channel, 1.0), samples, asked));
}

fn alpha_row(quad: Quad, plane: Plane, index: i32) -> vec3f {
    return vec3(plane_tone(plane, index - quad.steps.x), plane_tone(plane, index), plane_tone(plane, index + quad.steps.x));
}

fn alpha_channel(quad: Quad, plane: Plane) -> Channel {
    return channel(alpha_row(quad, plane, quad.index - quad.steps.y), alpha_row(quad, plane, quad.index), alpha_row(quad, plane, quad.index + quad.steps.y));
}

fn brightest_of(samples: array<Channel, 3>) -> f32 {
    return max(max(samples[0].high, samples[1].high), samples[2].high);
}

// Alpha goes the colour's way, under the curve that the brightest sample sees. Blended straight, it would cover more
// than the colour does, and leave a dark fringe.
fn alpha_plane(samples: array<Channel, 3>) -> Plane {
    let tone = brightest_of(samples);
    return Plane(3, clamp(tone / (1.0 - tone), 0.01, 100.0));
}

fn blend_alpha(quad: Quad, past: Past, plane: Plane, asked: Mix) -> vec4f {
    let code = min(remembered_code(3, past, past.alpha_residual, alpha_channel(quad, Plane(3, 1.0)), asked), vec4(0.5));
    let remembered = plane.brightness * code * code / ((1.0 - code) * (1.0 - code));
    let tone = blend_tones(remembered / (1.0 + remembered), plane, alpha_channel(quad, plane), asked);
    return saturate(tone / (1.0 - tone) / plane.brightness);
}

fn blend(quad: Quad, past: Past, samples: array<Channel, 3>, asked: Mix) -> Blended {
    var alpha = vec4(1.0);
    if keeps_alpha() {
        alpha = blend_alpha(quad, past, alpha_plane(samples), asked);
    }
    let red = blend_channel(0, past, samples[0], asked);
    let green = blend_channel(1, past, samples[1], asked);
    let blue = blend_channel(2, past, samples[2], asked);
    var history_weight = (1.0 - asked.renew) * (1.0 - asked.accept);
#if learned
    // These networks renew as much by adding the residual, which takes history away.
    history_weight = saturate(history_weight * (1.0 - vec4f(asked.correct)));
#endif
    return Blended(mat3x4(red, green, blue), alpha, history_weight, brightest_of(samples), vec3(samples[0].low, samples[1].low, samples[2].low));
}
