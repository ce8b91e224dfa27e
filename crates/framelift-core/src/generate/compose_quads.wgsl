// Composes the generated frame where motion is known no finer than 2x2 pixels, which then share most of their work.
// One thread per 2x2 display pixels.

#include "generate/blend.wgsl"

const BLOCK = 2;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    compose(id.xy);
}
