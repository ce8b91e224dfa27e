// Measures how well each hypothesis lines this frame up with the one before. One workgroup per hypothesis.

#include "upscale/guides.wgsl"
#include "upscale/group_mean.wgsl"

const HYPOTHESES = 81;
const SAMPLES_PER_THREAD = 32u;
// An occluded or newly lit pixel says nothing, however much it differs.
const LARGEST_ERROR = 0.1;
// Older frames fade from the report, so that a mended mistake goes away.
const KEPT_SHARE = 0.9;

struct Constants {
    // Each is a 2x2 matrix for the motion, and a shift.
    hypotheses: array<mat2x4f, HYPOTHESES>,
    size: vec2i,
    turn: u32,
    facts: u32,
}

struct Report {
    pairs: u32,
    facts: u32,
    render_size: vec2f,
    near_share: f32,
    out_of_range_share: f32,
    errors: array<f32, HYPOTHESES>,
    padding: f32,
}

var<uniform> constants: Constants;
var softened: texture_2d<f32>;
var earlier: texture_2d<f32>;
var linear_clamp: sampler;
var<storage, read_write> report: Report;

fn brightness(image: texture_2d<f32>, position: vec2f) -> f32 {
    let inside = clamp(position, vec2(0.5), vec2f(constants.size) - 0.5);
    return textureSampleLevel(image, linear_clamp, inside / vec2f(textureDimensions(image)), 0.0).r;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let hypothesis = constants.hypotheses[group.x];
    var sums = vec3(0.0);
    for (var i = 0u; i < SAMPLES_PER_THREAD; i++) {
        // Anywhere between pixels, so that the filter's blur favours no hypothesis.
        let position = scattered((constants.turn * SAMPLES_PER_THREAD + i) * THREADS + thread) * vec2f(constants.size);
        let pixel = min(vec2i(position), constants.size - 1);
        let stored = load_guides(pixel);
        let surface = decode_guides(pixel, stored);
        let declared = surface.motion_render_px - guides.motion_offset;
        let was = position + mat2x2(hypothesis[0].xy, hypothesis[0].zw) * declared + hypothesis[1].xy;
        let now = brightness(softened, position);
        let before = brightness(earlier, was);
        let error = min(abs(now - before) / max(now + before, 1e-6), LARGEST_ERROR);
        sums += vec3(error, f32(surface.nearness > 0.8), f32(abs(stored.z - 0.5) > 0.501));
    }
    sums /= f32(SAMPLES_PER_THREAD);
    let means = vec3(group_mean(thread, sums.x), group_mean(thread, sums.y), group_mean(thread, sums.z));
    if thread == 0u {
        report.errors[group.x] = KEPT_SHARE * report.errors[group.x] + means.x;
        if group.x == 0u {
            report.pairs = min(report.pairs + 1u, 1000u);
            report.facts = constants.facts;
            report.render_size = vec2f(constants.size);
            report.near_share = means.y;
            report.out_of_range_share = means.z;
        }
    }
}
