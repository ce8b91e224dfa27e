// Sums up each block's cues, for the context to spread. One thread per block of the picture.

#include "generate/learned/cues.wgsl"

var<storage, read_write> tensors: array<vec4u>;

fn run(group: vec2u, thread: u32) {
    let block = block_of(group, thread);
    let corner = vec2f(block * block_side());
    let shown = corner + 0.5 * f32(block_side());
    let features = clamp_values(network(cue_inputs(guesses_at(shown), shown))[0], -MOST_STEPS);
    if holds(GRID_INPUT, block) {
        tensors[slice_index(GRID_INPUT, 0, block)] = select(vec4(0u), pack_values(features), all(corner < frames.size));
    }
}
