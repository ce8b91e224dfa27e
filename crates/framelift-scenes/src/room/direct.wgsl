// Samples the lamp's light and the sun's shadow. One thread per pixel.

#include "room/lights.wgsl"
#storage DistanceImage R16Float Rgba16Float
#storage ShareImage R8Unorm Rgba8Unorm

var diffuse: texture_storage_2d<rgba16float, write>;
var specular: texture_storage_2d<rgba16float, write>;
var blocker_distance: DistanceImage;
var visibility: ShareImage;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    seed_dice(id.xy, 0u);
    let ray = camera_ray(sample_place(id.xy));
    let surface = surface_at(ray, nearest(ray));
    var matte = vec4f(0.0);
    var glossy = vec4f(0.0);
    var lit = 0.0;
    var nearest_blocker = MAX_HALF;
    for (var index = 0u; index < room.samples; index++) {
        let lamp = sample_lamp(surface);
        matte += vec4f(matte_response(surface, lamp), lamp.distance);
        glossy += vec4f(gloss_response(surface, ray.direction, lamp), lamp.distance);
        let free = sample_sun(surface).distance;
        lit += f32(free == MAX_HALF);
        nearest_blocker = min(nearest_blocker, free);
    }
    let count = f32(room.samples);
    textureStore(diffuse, id.xy, matte / count);
    textureStore(specular, id.xy, glossy / vec4f(specular_albedo_of(surface, ray.direction), 1.0) / count);
    textureStore(blocker_distance, id.xy, vec4f(nearest_blocker));
    textureStore(visibility, id.xy, vec4f(lit / count));
}
