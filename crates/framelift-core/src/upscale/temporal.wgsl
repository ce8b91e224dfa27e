// Blends one frame's samples into history, through fixed filters that a small perceptron steers.
// One thread per quad of 2x2 display pixels, at any ratio. `training/filters/` is its twin.

#fast f16
#include "upscale/temporal/frame.wgsl"
#include "upscale/temporal/tile.wgsl"
#include "upscale/temporal/reproject.wgsl"
#include "upscale/temporal/samples.wgsl"
#include "upscale/temporal/drift.wgsl"
#include "upscale/temporal/cues.wgsl"
#include "upscale/temporal/network.wgsl"
#include "upscale/temporal/spatial.wgsl"
#include "upscale/temporal/blend.wgsl"
#include "upscale/temporal/store.wgsl"

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let quad = load_tile(group.xy, local.xy, thread);
    if (local.y >= constants.group_rows) | !is_shown(quad) {
        return;
    }

    let masks = load_masks(quad);
    let past = reproject(quad);
    let samples = load_tones(quad);
    let seen = gather(quad, past, samples, masks);
    var controls = network(seen.cues, real(constants.one));
    // One gain of the lobes serves all four pixels.
    controls[5] = controls[5].xxxx;
    let reloaded = reload_tones(quad, samples, controls[5].x);
    store_quad(quad, seen, blend(quad, past, reloaded, read_controls(quad, past, seen, masks.x, controls)));
    store_guide(quad, seen);
    store_memory(quad, 0, controls[3]);
}
