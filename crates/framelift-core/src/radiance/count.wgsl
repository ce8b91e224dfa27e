// Takes the host's counts, and zeroes them for its next frame. One thread.

#include "radiance/work.wgsl"

struct Limits {
    queries: u32,
    samples: u32,
    levels: u32,
    keep_counters: u32,
}

var<uniform> limits: Limits;
var<storage, read_write> counters: vec2u;
var<storage, read_write> work: Work;

@compute @workgroup_size(1)
fn main() {
    let counts = min(counters, vec2u(limits.queries, limits.samples));
    let groups = (counts + GROUP_THREADS - 1u) / GROUP_THREADS;
    work = Work(vec3u(groups.x, 1u, 1u), counts.x, vec3u(groups.y, limits.levels, 1u), counts.y);
    if limits.keep_counters == 0u {
        counters = vec2u(0u);
    }
}
