// Adds each sample's light to its patch's tally. One thread per sample and level.

#include "radiance/tally.wgsl"

var<storage> work: Work;
var<storage> targets: array<vec4f>;
var<storage> claims: array<u32>;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= work.samples {
        return;
    }
    let slot = claims[id.y * work.samples + id.x];
    if slot == NO_SLOT {
        return;
    }
    let steps = vec3u(round(bounded(targets[id.x].rgb) / unit_of(slot)));
    atomicAdd(&tallies[slot].sums[0], steps.r);
    atomicAdd(&tallies[slot].sums[1], steps.g);
    atomicAdd(&tallies[slot].sums[2], steps.b);
}
