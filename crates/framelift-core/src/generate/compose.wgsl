// Composes the generated frame, with a motion for each pixel. One thread per display pixel.

#include "generate/blend.wgsl"

const BLOCK = 1;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    compose(id.xy);
}
