// Answers each query from the finest patch that has learnt enough. One thread per query.

#include "radiance/patch.wgsl"

var<storage> work: Work;
var<storage> queries: array<SurfacePoint>;
var<storage> keys: array<u32>;
var<storage> light: array<Light>;
var<storage, read_write> results: array<vec4f>;

// With fewer, a patch's noise is worse than the blur of the next larger one.
const ENOUGH_SAMPLES = 16.0;

fn key_at(index: u32) -> u32 {
    return keys[index];
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= work.queries {
        return;
    }
    let query = queries[id.x];
    var best = vec4f(0.0);
    if is_usable(query) {
        let normal = normal_of(query);
        for (var level = 0u; level < grid.levels && best.w < ENOUGH_SAMPLES; level++) {
            let slot = find(PATCHES, patch_hash(query.position, normal, level));
            if slot != NO_SLOT {
                let learnt = light[slot].current + grid.previous_weight * light[slot].previous;
                best = select(best, learnt, learnt.w > best.w);
            }
        }
    }
    results[id.x] = vec4f(best.rgb / max(best.w, 1e-12), best.w);
}
