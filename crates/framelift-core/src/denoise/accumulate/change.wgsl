// Measures noise, and tells a change of light from it. Recent samples stray from history at each pixel; noise cancels
// over a window, and a change does not. The windows are a quad of 2x2 pixels, 3x3 quads, and the workgroup. A quarter
// of the threads do the work, one for each quad.

#include "denoise/accumulate/constants.wgsl"

const QUADS_ACROSS = GROUP_SIDE / 2;
const QUADS = QUADS_ACROSS * QUADS_ACROSS;

// The variance of a lag, for each unit of variance in this frame's sample.
const LAG_OF_NEW_NOISE = 0.22;
// Noise bends the picture along every line, and an edge or a ramp does not. It is at most this many times the least
// bend, in a window and in a quad.
const NOISE_OF_BENDS = 2.3;
const QUAD_NOISE_OF_BENDS = 3.0;
// A window's squared lag, in its own variances, up to which nothing is taken to have changed.
const QUAD_THRESHOLD = vec4(20.0, 4.0, 0.6, 2.0);
const WINDOW_THRESHOLD = vec4(7.0, 8.0, 3.0, 4.5);
const GROUP_THRESHOLD = 1.5;
const HUE_THRESHOLD = 16.0;
// The same for lags of either sign, as where a pattern slides.
const PATTERN_THRESHOLD = vec4(3.0, 4.0, 4.0, 6.0);
// Staleness for each variance past the threshold.
const QUAD_RESPONSE = vec4(0.1, 0.1, 0.15, 0.05);
const WINDOW_RESPONSE = vec4(0.09, 0.05, 0.09, 0.08);
const GROUP_RESPONSE = 0.036;
const PATTERN_RESPONSE = 1.0;

// What one pixel shows.
struct Evidence {
    brightness: f32,
    // Recent brightness less that of history, and the part of its variance that history accounts for.
    lag: f32,
    lag_variance: f32,
    // The sample's squared difference from history, or negative where there is none.
    surprise: f32,
    // The sample less history, which shows a change of hue alone.
    shift: vec3f,
}

// What the pixels around it show.
struct Verdict {
    // The squared error of history, in variances of one sample.
    staleness: f32,
    // The mean variance of a sample, and the most that a sample of this quad can have.
    noise: f32,
    max_noise: f32,
    // The mean brightness of 4x4 pixels, without this one.
    around: f32,
    // The variance of the window's lag that history accounts for.
    old_variance: f32,
    group_lag: f32,
    group_hue_lag: vec2f,
    group_variance: f32,
    group_brightness: f32,
}

var<workgroup> brightness_tile: array<f32, GROUP_SIDE * GROUP_SIDE>;
// Each pixel's lag, its variance, surprise and packed hue; later, each quad's verdict.
var<workgroup> evidence_tile: array<vec4u, GROUP_SIDE * GROUP_SIDE>;
// Two sums for each quad: lag, its variance, surprise and squared lag; then brightness, hue and the 4x4 brightness.
var<workgroup> quad_sums: array<vec4f, 2 * QUADS>;
var<workgroup> quad_bends: array<vec4f, QUADS>;
var<workgroup> window_variances: array<f32, QUADS>;
var<workgroup> group_sums: array<f32, 8>;

fn past(threshold: f32, lag_squared: f32, variance: f32) -> f32 {
    return clamp(lag_squared / (variance + 1e-20) - threshold, 0.0, 1e6);
}

fn brightness_row(columns: vec4i, row: i32) -> vec4f {
    let at = row * GROUP_SIDE + columns;
    return vec4(brightness_tile[at.x], brightness_tile[at.y], brightness_tile[at.z], brightness_tile[at.w]);
}

// For the middle two pixels of a row: the squared difference from the mean of two neighbours, along four lines.
fn row_bends(above: vec4f, row: vec4f, below: vec4f) -> vec4f {
    let left = row.y - 0.5 * vec4(row.x + row.z, above.y + below.y, above.x + below.z, above.z + below.x);
    let right = row.z - 0.5 * vec4(row.y + row.w, above.z + below.z, above.y + below.w, above.w + below.y);
    return left * left + right * right;
}

fn sum_quad(index: i32, quad: vec2i, group_origin: vec2i) {
    // What lies outside the workgroup or the picture is taken to be like its edge.
    let low = max(-group_origin, vec2(0));
    let high = clamp(lens.size - 1 - group_origin, low, vec2(GROUP_SIDE - 1));
    let columns = clamp(2 * quad.x + vec4(-1, 0, 1, 2), vec4(low.x), vec4(high.x));
    let rows = clamp(2 * quad.y + vec4(-1, 0, 1, 2), vec4(low.y), vec4(high.y));
    let first = brightness_row(columns, rows[0]);
    let second = brightness_row(columns, rows[1]);
    let third = brightness_row(columns, rows[2]);
    let fourth = brightness_row(columns, rows[3]);
    let block = dot(first + second + third + fourth, vec4(1.0));
    let own = vec4(second.yz, third.yz);
    let off_block = own - block / 16.0;
    var sums = vec4(0.0);
    var hue = vec2(0.0);
    var hue_noise = 0.0;
    var total = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let at = (2 * quad.y + (corner >> 1u)) * GROUP_SIDE + 2 * quad.x + (corner & 1);
        let packed = evidence_tile[at];
        total += brightness_tile[at];
        let pixel = bitcast<vec3f>(packed.xyz);
        let surprise = select(pixel.z, off_block[corner] * off_block[corner], pixel.z < 0.0);
        let shift = unpack2x16float(packed.w);
        sums += vec4(pixel.xy, surprise, pixel.x * pixel.x);
        hue += shift;
        hue_noise += dot(shift, shift);
    }
    // Brightness shows no noise of hue, so the part of that which the quad does not share is added. Borrowed samples
    // are means, and bend less than traced ones.
    let bends = (row_bends(first, second, third) + row_bends(second, third, fourth)) * select(1.0, 2.0, checkerboard());
    quad_bends[index] = bends + max(hue_noise - 0.25 * dot(hue, hue), 0.0);
    quad_sums[2 * index] = sums;
    quad_sums[2 * index + 1] = vec4(total, hue, block);
}

fn judge_quad(index: i32, quad: vec2i) -> vec4f {
    var window = vec4(0.0);
    var bends = vec4(0.0);
    var pixels = 0.0;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            if inside(quad + vec2(x, y), vec2(QUADS_ACROSS)) {
                let other = index + y * QUADS_ACROSS + x;
                window += quad_sums[2 * other];
                bends += quad_bends[other];
                pixels += 4.0;
            }
        }
    }
    window_variances[index] = window.y;
    let own = quad_sums[2 * index];
    let noise = min(window.z, NOISE_OF_BENDS * least(bends));
    let max_noise = QUAD_NOISE_OF_BENDS * least(quad_bends[index]);
    let quad_variance = own.y + LAG_OF_NEW_NOISE * max(min(own.z, max_noise), 4.0 * noise / pixels);
    let variance = window.y + LAG_OF_NEW_NOISE * noise;
    let staleness = by_kind(QUAD_RESPONSE) * past(by_kind(QUAD_THRESHOLD), own.x * own.x, quad_variance)
        + by_kind(WINDOW_RESPONSE) * past(by_kind(WINDOW_THRESHOLD), window.x * window.x, variance)
        + PATTERN_RESPONSE * past(by_kind(PATTERN_THRESHOLD), window.w, variance);
    return vec4(staleness, noise / pixels, max_noise, quad_sums[2 * index + 1].w);
}

// Every thread calls it.
fn weigh_evidence(group_origin: vec2i, local: vec2i, own: Evidence) -> Verdict {
    let thread = local.y * GROUP_SIDE + local.x;
    let quad = vec2(thread & (QUADS_ACROSS - 1), thread >> 3u);
    let hue = vec2(own.shift.r - own.shift.b, own.shift.g - 0.5 * (own.shift.r + own.shift.b)) * (1.0 / 3.0);
    brightness_tile[thread] = own.brightness;
    evidence_tile[thread] = vec4(bitcast<vec3u>(vec3(own.lag, own.lag_variance, own.surprise)), pack2x16float(hue));
    workgroupBarrier();
    if thread < QUADS {
        sum_quad(thread, quad, group_origin);
    }
    workgroupBarrier();
    if thread < QUADS {
        evidence_tile[thread] = bitcast<vec4u>(judge_quad(thread, quad));
    } else if thread < QUADS + 8 {
        let part = thread - QUADS;
        var sum = 0.0;
        for (var index = 0; index < QUADS; index++) {
            sum += quad_sums[2 * index + (part >> 2u)][part & 3];
        }
        group_sums[part] = sum;
    }
    workgroupBarrier();

    let own_quad = (local.y >> 1u) * QUADS_ACROSS + (local.x >> 1u);
    let near = bitcast<vec4f>(evidence_tile[own_quad]);
    return Verdict(
        near.x,
        near.y,
        near.z,
        max(near.w - own.brightness, 0.0) * (1.0 / 15.0),
        window_variances[own_quad],
        group_sums[0],
        vec2(group_sums[5], group_sums[6]),
        group_sums[1] + LAG_OF_NEW_NOISE * group_sums[2],
        group_sums[4],
    );
}

// History lacks the light that is usually `withheld` from fireflies, so that much lag is no sign of change.
fn group_staleness(verdict: Verdict, withheld: f32) -> f32 {
    let lag = verdict.group_lag - clamp(verdict.group_lag, 0.0, withheld);
    let hue_lag = dot(verdict.group_hue_lag, verdict.group_hue_lag);
    let variance = verdict.group_variance;
    return GROUP_RESPONSE * (past(GROUP_THRESHOLD, lag * lag, variance) + past(HUE_THRESHOLD, hue_lag, variance));
}
