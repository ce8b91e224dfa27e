// Writes what is known of each pixel's colour without noise. One thread per pixel.

#include "room/lights.wgsl"

var diffuse_albedo: texture_storage_2d<rgba16float, write>;
var specular_albedo: texture_storage_2d<rgba16float, write>;
var sunlight: texture_storage_2d<rgba16float, write>;
var emission: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    let ray = camera_ray(sample_place(id.xy));
    let surface = surface_at(ray, nearest(ray));
    let sun = LightSample(room.to_sun, SUN_LIGHT * room.daylight, MAX_HALF);
    let unshadowed = surface.albedo * matte_response(surface, sun) + gloss_response(surface, ray.direction, sun);
    textureStore(diffuse_albedo, id.xy, vec4f(surface.albedo, 1.0));
    textureStore(specular_albedo, id.xy, vec4f(specular_albedo_of(surface, ray.direction), 1.0));
    textureStore(sunlight, id.xy, vec4f(unshadowed, 1.0));
    textureStore(emission, id.xy, vec4f(surface.emission, 1.0));
}
