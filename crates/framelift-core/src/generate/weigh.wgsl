// The rule that shares each place of the generated frame among three guesses: the main one, a rival, and no motion.
// With geometry those are the host's motion and the flow; without it, the flow and the least like it nearby.
// One thread per flow cell. The neural model takes its result as advice.

#include "flow/frames.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"
#include "generate/layers.wgsl"
#include "hud/protection.wgsl"

// The claims with geometry, or else the flow half way between the frames.
var flow: texture_2d<f32>;
var curve: texture_2d<f32>;
// From each cell to its sources in both frames.
var main_out: texture_storage_2d<rgba16float, write>;
var rival_out: texture_storage_2d<rgba16float, write>;
// The rival's share, the share of no motion, the confidence, and the flow's claim.
var shares_out: texture_storage_2d<rgba8unorm, write>;

// A guess weighs its prior over a power of its error; errors below the floor are noise.
const ERROR_FLOOR = 0.02;
// A surface that one frame hides cannot be checked, so only a better match than this takes its place.
const HIDDEN_ERROR = 0.035;
const FLOW_PRIOR = 0.2;
const STILL_PRIOR = 0.02;
const COLOR_RIVAL_PRIOR = 1.0;
const COLOR_STILL_PRIOR = 0.3;
// The advantage over the host's motion at which the flow takes half, whatever the errors.
const HALF_CLAIM = 0.05;
// Guesses closer than this, in flow cells, differ only by the noise of the flow.
const SAME_GUESS = 0.08;
// How far the rival is sought without geometry, in flow cells.
const RIVAL_REACH = 4.0;
// Flow is noisy, so only this share of its acceleration bends a path.
const FLOW_BEND = 0.9;

struct Guesses {
    main: Warp,
    rival: Warp,
    // The share that the rival has before any error is counted.
    claim: f32,
}

// How distinct the rival is, and its claim.
var<workgroup> cues: array<u32, MAX_SIDE * MAX_SIDE>;

const MAX_RADIUS = 1u;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

fn with_geometry(centre: vec2f, shown: vec2f) -> Guesses {
    let position = before_lens(shown);
    let layers = layers_at(position);
    let main = surface_warp(layers.near, layers.near_corner, position, shown);

    let corners = corners_at(centre, moment.flow_size, moment.first_flow_key);
    let key = greatest(corners.keys);
    let source = select(key_source(key, corner_of(corners, key), moment.flow_size), vec2i(centre), key == 0u);
    let claim = textureLoad(flow, source, 0);
    let advantage = select(claim.z, 0.0, key == 0u);
    return Guesses(main, along(shown, claim.xy, shared_bend(main.sources, shown, claim.xy)), advantage / (advantage + HALF_CLAIM));
}

// The flow of what passes through `uv` at the generated time.
fn flow_through(uv: vec2f) -> vec2f {
    let uv_per_motion = (moment.time - 0.5) / geometry.size_px;
    let first = bilinear(flow, uv).xy;
    return bilinear(flow, uv + first * uv_per_motion).xy;
}

fn from_color(centre: vec2f, shown: vec2f) -> Guesses {
    let uv = centre / moment.flow_size;
    let motion = flow_through(uv);
    var rival = motion;
    for (var index = 0u; index < 4u; index++) {
        let near = bilinear(flow, uv + RIVAL_REACH * cross_step(index) / moment.flow_size).xy;
        rival = select(rival, near, taxicab(near - motion) > taxicab(rival - motion));
    }
    let bent = bilinear(curve, uv);
    let acceleration = bent.xy * min(2.0 * taxicab(motion) / (taxicab(bent.xy) + 1e-6), 1.0);
    let bend = FLOW_BEND * moment.lag * bent.w * acceleration;
    return Guesses(along(shown, motion, bend), along(shown, rival, bend), 0.0);
}

fn mismatch(sources: vec4f, light: vec2f) -> f32 {
    return difference(as_seen(earlier_at(sources.xy)) * light.x + light.y, as_seen(later_at(sources.zw)));
}

// Fills one term with the three errors, and writes the cell's warps if it is the workgroup's own.
fn judge(group: vec2u, index: u32, light: vec2f) {
    let centre = term_centre(group, index, moment.flow_size);
    let shown = centre / moment.flow_size * geometry.size_px;
    var guesses: Guesses;
    if has_geometry() {
        guesses = with_geometry(centre, shown);
    } else {
        guesses = from_color(centre, shown);
    }
    if all(vec2u(centre) / TILE == group) {
        let bound = geometry.size_px.xyxy;
        textureStore(rival_out, vec2i(centre), clamp(guesses.rival.sources - shown.xyxy, -bound, bound));
        if !has_geometry() {
            textureStore(main_out, vec2i(centre), clamp(guesses.main.sources - shown.xyxy, -bound, bound));
        }
    }
    // Occlusion excuses the main guess.
    let seen = guesses.main.seen * free_of_ui(guesses.main.sources);
    let main_error = mix(HIDDEN_ERROR, mismatch(guesses.main.sources, light), seen.x * seen.y);
    terms[index] = vec4(main_error, mismatch(guesses.rival.sources, light), mismatch(shown.xyxy, light), 0.0);
    let apart = abs(guesses.main.sources - guesses.rival.sources) * (moment.flow_size / geometry.size_px).xyxy;
    cues[index] = pack2x16unorm(vec2(dot(apart, vec4(0.5 / SAME_GUESS)) - 1.0, guesses.claim));
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    for (var index = lane; index < term_count(); index += THREADS) {
        judge(group.xy, index, light);
    }
    let errors = pooled(lane).xyz + ERROR_FLOOR;
    let cue = unpack2x16unorm(cues[own_term(lane)]);
    var weights = vec3(1.0, COLOR_RIVAL_PRIOR, COLOR_STILL_PRIOR) / (errors * errors);
    if has_geometry() {
        weights = vec3(1.0, FLOW_PRIOR, STILL_PRIOR) / (errors * errors * errors);
    }
    let shares = mix(weights / (weights.x + weights.y + weights.z), vec3(0.0, 1.0, 0.0), cue.y);
    let confidence = ERROR_FLOOR * 4.0 / (dot(shares, errors) + 3.0 * ERROR_FLOOR);
    if all(vec2f(id.xy) < moment.flow_size) {
        textureStore(shares_out, id.xy, vec4(cue.x * shares.y / max(1.0 - shares.z, 1e-3), shares.z, confidence, cue.y));
    }
}
