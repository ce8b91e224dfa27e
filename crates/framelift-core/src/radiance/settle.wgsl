// Moves the frame's tallies into the current period, and leaves them zero. One thread per slot.

#include "radiance/tally.wgsl"

var<storage, read_write> light: array<Light>;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= grid.slots || atomicLoad(&tallies[slot].count) == 0u {
        return;
    }
    let unit = unit_of(slot);
    let sums = &tallies[slot].sums;
    let steps = vec3u(atomicExchange(&sums[0], 0u), atomicExchange(&sums[1], 0u), atomicExchange(&sums[2], 0u));
    light[slot].current += vec4f(vec3f(steps) * unit, f32(atomicExchange(&tallies[slot].count, 0u)));
    atomicStore(&tallies[slot].peak, 0u);
}
