// The temporal model's pass with an 8-bit network, which also refines the result. One thread per quad.

#include "upscale/learned/inputs.wgsl"
#include "upscale/learned/refine.wgsl"
#include "upscale/temporal/spatial.wgsl"
#include "upscale/temporal/blend.wgsl"
#include "upscale/temporal/store.wgsl"

var<storage> tensors: array<u32>;

#if context
#include "upscale/learned/other_layer.wgsl"

// So that an untrained network leaves the other layer out.
const OTHER_LAYER_BIAS = -3.0;

fn load_context(quad: Quad) -> vec3u {
    var inside = quad;
    inside.place = min(quad.place, (picture.display_size - 1) >> vec2(1u));
    return vec3(tensors[feature_index(GRID_OUTPUT, 0, inside)], tensors[feature_index(GRID_OUTPUT, 1, inside)], tensors[feature_index(GRID_OUTPUT, 2, inside)]);
}
#endif

#if ring
fn ring_lumas(quad: Quad, first: i32) -> vec4<real> {
    let at = ring_indices(quad, first);
    return vec4(tile_residual(at.x).w, tile_residual(at.y).w, tile_residual(at.z).w, tile_residual(at.w).w) - tile_residual(quad.index).w;
}
#endif

fn in_units(steps: Values) -> Values {
    return steps * (1.0 / real(VALUE_STEPS));
}

fn run(group: vec2u, thread: u32) {
    let local = vec2(thread % GROUP.x, thread / GROUP.x);
    let quad = load_tile(group, local, thread);
    let idle = (local.y >= constants.group_rows) | !is_shown(quad);
    if may_leave_early(idle) {
        return;
    }

#if context
    let context = load_context(quad);
#else
    // Every head binds the same things.
    _ = tensors[grid.cells.x];
#endif
    let masks = load_masks(quad);
    var past = reproject(quad);
    let samples = load_tones(quad);
    let seen = gather(quad, past, samples, masks);
    var inputs = cue_inputs(seen);
#if context
    let other = find_other_layer(quad, past, seen.contrast);
    inputs[4] = in_steps(seen.further[5], other.cues[0], other.cues[1], other.cues[2]);
    inputs[5] = Values(other.cues[3] * real(VALUE_STEPS), mirror(unpack_word(context.x), quad), mirror(unpack_word(context.y), quad), mirror(unpack_word(context.z), quad));
#endif
#if ring
    inputs[6] = in_steps(ring_lumas(quad, 0), ring_lumas(quad, 4), ring_lumas(quad, 8), ring_lumas(quad, 12)) * (0.5 / seen.contrast);
#endif
    if !idle {
        store_guide(quad, seen);
    }
    if hand_over(idle) {
        return;
    }
    let outputs = network(inputs);
    if idle {
        return;
    }

    let first = in_units(outputs[0]);
    let second = in_units(outputs[1]);
    var asked = read_controls(quad, past, seen, masks.x, array(first[0], first[1], first[2], first[3], second[0], second[1]));
#if context
    let last = in_units(outputs[OUTPUT_SLICES - 1]);
    take_other_layer(&past, other, vec4<real>(sigmoid(last[0] + OTHER_LAYER_BIAS)) * other.present);
    asked.clip = vec4<real>(sigmoid(second[0].x + last[1]));
#endif
    let reloaded = reload_tones(quad, samples, second[1].x);
    asked.refinement = read_refinement(outputs, quad, reloaded, seen.contrast, 1.0 - asked.least_renewal);
    store_quad(quad, seen, blend(quad, past, reloaded, asked));
    store_memory(quad, 0, first[3]);
    store_memory(quad, 1, second[2]);
}
