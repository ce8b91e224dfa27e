// What a frame's samples add to a patch. Floats have no atomic sum, so they are summed in fixed point, on a scale
// that each patch sets from its own count and brightest sample. Any range of light then keeps its precision.

#include "radiance/grid.wgsl"

struct Tally {
    count: atomic<u32>,
    // A float that is not negative, so its bits order as it does.
    peak: atomic<u32>,
    sums: array<atomic<u32>, 3>,
}

var<storage, read_write> tallies: array<Tally>;

// Half of what a word holds, which leaves room for rounding.
const FULL_SUM = 2147483648.0;
// Keeps the scale a normal number where all is black.
const MIN_PEAK = 1e-24;

fn bounded(light: vec3f) -> vec3f {
    return clamp(light, vec3f(0.0), vec3f(grid.max_radiance));
}

// The light that one step of the sums stands for.
fn unit_of(slot: u32) -> f32 {
    let peak = max(bitcast<f32>(atomicLoad(&tallies[slot].peak)), MIN_PEAK);
    return peak * (f32(atomicLoad(&tallies[slot].count)) / FULL_SUM);
}
