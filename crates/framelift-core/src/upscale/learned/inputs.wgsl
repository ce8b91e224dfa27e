// What the encoder and the head share: the temporal model's stages up to its cues, as inputs of an 8-bit network.

#define learned
#include "upscale/temporal/frame.wgsl"
#include "upscale/temporal/tile.wgsl"
#include "upscale/temporal/reproject.wgsl"
#include "upscale/temporal/samples.wgsl"
#include "upscale/temporal/drift.wgsl"
#include "upscale/temporal/cues.wgsl"
#include "neural/grid.wgsl"

// So that the network sees most of the bits of memory.
const MEMORY_GAIN = 3.0;

fn in_steps(a: vec4<real>, b: vec4<real>, c: vec4<real>, d: vec4<real>) -> Values {
    return Values(a, b, c, d) * real(VALUE_STEPS);
}

fn cue_inputs(seen: Seen) -> Inputs {
    var inputs: Inputs;
    inputs[0] = in_steps(seen.cues[0], seen.cues[1], seen.cues[2], seen.cues[3]);
    inputs[1] = in_steps(seen.cues[4], seen.cues[5], seen.cues[6], MEMORY_GAIN * seen.cues[7]);
    inputs[2] = in_steps(seen.cues[8], seen.cues[9], seen.cues[10], seen.further[0]);
    inputs[3] = in_steps(MEMORY_GAIN * seen.further[1], seen.further[2], seen.further[3], seen.further[4]);
    return inputs;
}

// A cell of the context is 2x2 quads. Each of its planes is one feature, with a word for each quad's four pixels.
fn feature_index(tensor: Tensor, feature: i32, quad: Quad) -> i32 {
    return 4 * slice_index(tensor, feature, quad.place >> vec2(1u)) + 2 * (quad.place.y & 1) + (quad.place.x & 1);
}

// Whether an idle thread may go before the cues. With matrices it may not: it must be at `hand_over`'s barrier.
fn may_leave_early(idle: bool) -> bool {
#if matrices_16 matrices_8
    return false;
#else
    return may_leave(idle);
#endif
}

// Ends all reading of the tile's surfaces and residuals. Returns whether an idle thread may now go.
fn hand_over(idle: bool) -> bool {
#if matrices_16 matrices_8
    workgroupBarrier();
    return may_leave(idle);
#else
    return false;
#endif
}
