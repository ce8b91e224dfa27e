// Writes where each pixel's surface is, and how it moves. One thread per pixel.

#include "room/view.wgsl"

var depth: texture_storage_2d<r32float, write>;
var linear_depth: texture_storage_2d<r32float, write>;
var normal_roughness: texture_storage_2d<rgba16float, write>;
var motion: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    let place_px = sample_place(id.xy);
    let ray = camera_ray(place_px);
    let hit = nearest(ray);
    let surface = surface_at(ray, hit);
    let along_view = -dot(ray.direction, room.view_to_world[2].xyz) * hit.distance;
    textureStore(depth, id.xy, vec4f(room.near / along_view));
    textureStore(linear_depth, id.xy, vec4f(along_view));
    textureStore(normal_roughness, id.xy, vec4f(surface.normal, surface.roughness));

    let moved = room.ball_motion * f32(hit.kind == MOVING_BALL) + room.lamp_motion * f32(hit.kind == LAMP);
    let seen = room.world_to_previous_view * vec4f(ray.origin + ray.direction * hit.distance + moved, 1.0);
    let previous_px = seen.xy / max(-seen.z, 1e-3) * FLIP_Y / room.pixel_rad + 0.5 * room.size;
    textureStore(motion, id.xy, vec4f(previous_px - place_px, -seen.z - along_view, 0.0));
}
