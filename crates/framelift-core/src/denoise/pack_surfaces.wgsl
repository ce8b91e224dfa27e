// Packs the host's depth, normals and roughness, for this frame's filters and the next frame's reprojection. One thread
// per pixel.

#include "denoise/host_surface.wgsl"

struct Constants {
    geometry: Geometry,
    size: vec2i,
}

var<uniform> constants: Constants;
var surfaces: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if inside(pixel, constants.size) {
        textureStore(surfaces, pixel, pack_surface(host_surface(constants.geometry, pixel)).xyxy);
    }
}
