// Blends one frame's samples into history, through fixed filters that a small perceptron steers.
// One thread per quad of 2x2 display pixels, at any ratio. `training/filters.py` is its twin.

#fast f16
#include "upscale/temporal/frame.wgsl"
#include "upscale/temporal/tile.wgsl"
#include "upscale/temporal/reproject.wgsl"
#include "upscale/temporal/cues.wgsl"
#include "upscale/temporal/network.wgsl"
#include "upscale/temporal/blend.wgsl"
#include "upscale/temporal/alpha.wgsl"
#include "upscale/temporal/store.wgsl"

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let tile = place_tile(group.xy);
    let quad = place_quad(tile, group.xy, local.xy);
    let masks = load_masks(quad);
    fill_tile(tile, thread);
    workgroupBarrier();

    let pasts = array(reproject(quad, 0), reproject(quad, 1), reproject(quad, 2), reproject(quad, 3));
    let seen = gather(quad, pasts, masks);
    let controls = network(seen.cues);

    let quad_wide = share_controls(quad, seen, masks.x, controls);
    store_quad(quad, seen, array(
        blend(quad, 0, pasts[0], quad_wide, vec3(controls[0].x, controls[1].x, controls[2].x)),
        blend(quad, 1, pasts[1], quad_wide, vec3(controls[0].y, controls[1].y, controls[2].y)),
        blend(quad, 2, pasts[2], quad_wide, vec3(controls[0].z, controls[1].z, controls[2].z)),
        blend(quad, 3, pasts[3], quad_wide, vec3(controls[0].w, controls[1].w, controls[2].w)),
    ));
    if all(2 * quad.place < picture.display_size) {
        textureStore(next_guide, quad.place, vec4(seen.guide));
        textureStore(next_memory, quad.place, vec4f(mirror(softsign4(2.0 * controls[3]), quad)));
    }
}
