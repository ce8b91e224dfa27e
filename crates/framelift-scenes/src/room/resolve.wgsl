// Ends the waiting paths with the cache's answers. One thread per pixel.

#include "room/view.wgsl"
#include "room/cached.wgsl"

var<storage> pending: array<Pending>;
var<storage> results: array<vec4f>;
var diffuse: texture_storage_2d<rgba16float, write>;
var specular: texture_storage_2d<rgba16float, write>;

fn ended(path: Pending) -> vec4f {
    var light = from_halves(path.light);
    if path.query < arrayLength(&results) {
        light += from_halves(path.weight) * results[path.query];
    }
    return light;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    textureStore(diffuse, id.xy, ended(pending[pending_index(id.xy, 0u)]));
    textureStore(specular, id.xy, ended(pending[pending_index(id.xy, 1u)]));
}
