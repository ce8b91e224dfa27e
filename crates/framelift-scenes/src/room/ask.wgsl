// Follows a diffuse and a specular path from each pixel only until the cache can stand in. One thread per pixel.

#include "room/path.wgsl"
#include "room/cached.wgsl"
#storage ShareImage R8Unorm Rgba8Unorm

var<storage, read_write> counters: Counters;
var<storage, read_write> queries: array<SurfacePoint>;
var<storage, read_write> pending: array<Pending>;
var ambient_occlusion: ShareImage;
var specular_occlusion: ShareImage;

// About a cell. A narrower path would show the cells, in a mirror or a corner.
const END_WIDTH = 0.25;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id.xy) {
        return;
    }
    seed_dice(id.xy, 1u);
    let ray = camera_ray(sample_place(id.xy));
    let surface = surface_at(ray, nearest(ray));
    var open = vec2f(0.0);
    for (var lobe = 0u; lobe < 2u; lobe++) {
        let followed = follow(start_path(surface, ray.direction, lobe == 1u), END_WIDTH);
        var query = NO_QUERY;
        if followed.end_weight.g > 0.0 {
            query = atomicAdd(&counters.queries, 1u);
        }
        if query < arrayLength(&queries) {
            queries[query] = point_of(followed.end);
        }
        let light = to_halves(vec4f(followed.light, followed.first_distance));
        pending[pending_index(id.xy, lobe)] = Pending(light, to_halves(vec4f(followed.end_weight, 0.0)), query);
        open = vec2f(open.y, f32(followed.first_distance > OCCLUSION_RADIUS));
    }
    textureStore(ambient_occlusion, id.xy, open.xxxx);
    textureStore(specular_occlusion, id.xy, open.yyyy);
}
