// Finds or makes each sample's patch, and sets that patch's scale. One thread per sample and level.

#include "radiance/insert.wgsl"
#include "radiance/patch.wgsl"
#include "radiance/tally.wgsl"

var<storage> work: Work;
var<storage> points: array<SurfacePoint>;
var<storage> targets: array<vec4f>;
var<storage, read_write> claims: array<u32>;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= work.samples {
        return;
    }
    let point = points[id.x];
    var slot = NO_SLOT;
    if is_usable(point) && is_within(targets[id.x].rgb, FLOAT_EXPONENT) {
        slot = find_or_insert(PATCHES, patch_hash(point.position, normal_of(point), id.y));
    }
    claims[id.y * work.samples + id.x] = slot;
    if slot != NO_SLOT {
        let light = bounded(targets[id.x].rgb);
        atomicAdd(&tallies[slot].count, 1u);
        // Without its sign, or a negative zero would pass for the largest number.
        atomicMax(&tallies[slot].peak, bitcast<u32>(max(light.r, max(light.g, light.b))) & 0x7fffffffu);
    }
}
