// Follows a few paths to their ends, and makes training samples of their first matte vertices. One thread per path.

#include "room/path.wgsl"
#include "room/cached.wgsl"

var<storage, read_write> counters: Counters;
var<storage, read_write> points: array<SurfacePoint>;
var<storage, read_write> targets: array<vec4f>;

// There are only as many paths as can never overflow: those that finish last are the longest, and the brightest.
const PATH_SAMPLES = 4u;

struct Vertex {
    point: SurfacePoint,
    // The path's light before this vertex, and its weight just after.
    light: vec3f,
    weight: vec3f,
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&points) / PATH_SAMPLES {
        return;
    }
    seed_dice(vec2u(id.x, 0u), 2u);
    let ray = camera_ray(roll() * room.size);
    let first = surface_at(ray, nearest(ray));
    var path = start_path(first, ray.direction, !is_matte(first));
    var vertices: array<Vertex, PATH_SAMPLES>;
    var count = 0u;
    for (var step = 0u; step < MAX_VERTICES + PATH_SAMPLES; step++) {
        let surface = arrive(&path, nearest(path.ray));
        if is_matte(surface) && count < PATH_SAMPLES && path.weight.g > 0.0 {
            vertices[count] = Vertex(point_of(surface), path.light, path.weight * surface.albedo);
            count++;
        }
        scatter(&path, surface);
        // Roulette waits for the last sample, and then plays as if the path began there.
        if !survives(&path, select(1e-6, vertices[PATH_SAMPLES - 1u].weight.g, count == PATH_SAMPLES)) {
            break;
        }
    }
    let start = atomicAdd(&counters.samples, count);
    for (var index = 0u; index < count && start + index < arrayLength(&points); index++) {
        points[start + index] = vertices[index].point;
        targets[start + index] = vec4f((path.light - vertices[index].light) / vertices[index].weight, 0.0);
    }
}
