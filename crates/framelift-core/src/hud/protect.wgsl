// Marks, under the mask, the pixels of each frame that are UI. One thread per pixel of the result.

#include "hud/examine.wgsl"
#storage ProtectionImage Rg8Unorm Rgba8Unorm

var mask: texture_2d<f32>;
var protection: ProtectionImage;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(protection);
    if any(id.xy >= size) {
        return;
    }
    let uv = (vec2f(id.xy) + 0.5) / vec2f(size);
    let masked = bilinear(mask, uv).y;
    var ink = vec2(0.0);
    if masked > 0.0 {
        ink = masked * examine(uv * frames.size).ink;
    }
    textureStore(protection, id.xy, vec4(ink, 0.0, 0.0));
}
