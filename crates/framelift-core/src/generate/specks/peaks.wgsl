// Finds each bucket's strongest residue, for both frames. One thread per bucket.

#include "flow/fields.wgsl"
#include "generate/specks/speck.wgsl"

var residue: texture_2d<f32>;
// For the later frame, then for the earlier: the strength, and the cell within the bucket.
var peaks: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2i(id.xy) >= speck_grid.buckets) {
        return;
    }
    var best = vec4(0.0);
    for (var index = 0u; index < BUCKET_CELLS * BUCKET_CELLS; index++) {
        let centre = vec2f(id.xy * BUCKET_CELLS + vec2(index % BUCKET_CELLS, index / BUCKET_CELLS)) + 0.5;
        var near = vec4(0.0);
        for (var corner = 0u; corner < 4u; corner++) {
            near += 0.25 * bilinear(residue, (centre + vec2f(vec2(corner & 1u, corner >> 1u)) - 0.5) / speck_grid.size);
        }
        let found = vec4(length(near.xy), f32(index), length(near.zw), f32(index));
        best = select(best, found, (found.xxzz > best.xxzz) & vec4(all(centre < speck_grid.size)));
    }
    textureStore(peaks, id.xy, best);
}
