#include "copy/pixel.wgsl"

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    copy_pixel(id.xy);
}
