// Follows a diffuse and a specular path from each pixel to their ends. One thread per pixel.

#include "room/path.wgsl"
#storage ShareImage R8Unorm Rgba8Unorm

var diffuse: texture_storage_2d<rgba16float, write>;
var specular: texture_storage_2d<rgba16float, write>;
var ambient_occlusion: ShareImage;
var specular_occlusion: ShareImage;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    seed_dice(id.xy, 1u);
    let ray = camera_ray(sample_place(id.xy));
    let surface = surface_at(ray, nearest(ray));
    for (var lobe = 0u; lobe < 2u; lobe++) {
        var sum = vec4f(0.0);
        var open = 0.0;
        for (var index = 0u; index < room.samples; index++) {
            let followed = follow(start_path(surface, ray.direction, lobe == 1u), FAR);
            sum += vec4f(followed.light, followed.first_distance);
            open += f32(followed.first_distance > OCCLUSION_RADIUS);
        }
        let count = f32(room.samples);
        if lobe == 0u {
            textureStore(diffuse, id.xy, sum / count);
            textureStore(ambient_occlusion, id.xy, vec4f(open / count));
        } else {
            textureStore(specular, id.xy, sum / count);
            textureStore(specular_occlusion, id.xy, vec4f(open / count));
        }
    }
}
