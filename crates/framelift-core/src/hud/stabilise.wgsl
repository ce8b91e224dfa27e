// Spreads the evidence into a soft mask, which engages at once and releases slowly. One thread per cell.

#include "flow/fields.wgsl"
#include "flow/tally.wgsl"

struct Constants {
    // The share of the last mask that the time since then leaves; 0 without one.
    kept: f32,
}

var<uniform> constants: Constants;
var evidence: texture_2d<f32>;
var last_mask: texture_2d<f32>;
// The mask of this pair alone, and with its history.
var mask: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(mask);
    if any(id.xy >= size) {
        return;
    }
    let raw = saturate(20.0 * bilinear(evidence, (vec2f(id.xy) + 0.5) / vec2f(size)).x - 1.0);
    let last = select(constants.kept * textureLoad(last_mask, id.xy, 0).y, 0.0, is_cut());
    textureStore(mask, id.xy, vec4(raw, max(raw, last), 0.0, 0.0));
}
