// What the host's motion leaves unexplained, split by which frame holds it. Without their background, specks are far
// easier to match. One thread per cell of the specks' grid.

#include "flow/fields.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"
#include "generate/specks/speck.wgsl"

var earlier_level: texture_2d<f32>;
var later_level: texture_2d<f32>;
var guide: texture_2d<f32>;
// Luma and chroma of what only the later frame shows, then of what only the earlier one does, moved to the later.
var residue: texture_storage_2d<rgba16float, write>;

const MAX_RADIUS = 1u;
const CHROMA_WEIGHT = 0.5;
// An edge that both frames have leaves this share of its slope, by aliasing.
const ALIASING = 0.2;
// Above this a residue grows by its root, so that a bright speck does not drown a faint one beside it.
const KNEE = 0.05;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

fn luma_and_chroma(texel: vec4f) -> vec2f {
    return texel.xw * vec2(1.0, CHROMA_WEIGHT);
}

// The residue's agreement with the two frames' detail, its square, and itself.
fn examine(centre: vec2f, light: vec2f) -> vec4f {
    let uv = centre / speck_grid.size;
    let guided = textureLoad(guide, vec2i(uv * vec2f(textureDimensions(guide))), 0);
    let source = uv + guided.xy / (speck_grid.size * speck_grid.cell_px);
    let earlier = bilinear(earlier_level, source);
    let later = bilinear(later_level, uv);
    var detail = earlier + later;
    for (var index = 0u; index < 4u; index++) {
        let way = cross_step(index);
        let step = (2.5 * way + 1.5 * vec2(-way.y, way.x)) / speck_grid.size;
        detail -= 0.25 * (bilinear(earlier_level, source + step) + bilinear(later_level, uv + step));
    }
    let change = luma_and_chroma(later - earlier * light.x - vec4(light.y, 0.0, 0.0, 0.0)) * guided.z;
    let allowed = ALIASING * min(taxicab(earlier.yz), taxicab(later.yz));
    let left = change - clamp(change, vec2(-allowed), vec2(allowed));
    return vec4(dot(left, luma_and_chroma(detail)), dot(left, left), left);
}

fn compressed(left: vec2f) -> vec2f {
    return left * sqrt(KNEE / (length(left) + KNEE));
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    for (var index = lane; index < term_count(); index += THREADS) {
        terms[index] = examine(term_centre(group.xy, index, speck_grid.size), light);
    }
    let means = pooled(lane);
    // A bright speck that has come and a dark one that has gone leave the same residue, but opposite detail.
    let in_later = saturate(0.5 + means.x / (means.y + 1e-6));
    let left = terms[own_term(lane)].zw;
    if all(vec2f(id.xy) < speck_grid.size) {
        textureStore(residue, id.xy, vec4(compressed(left * in_later), compressed(left * (in_later - 1.0))));
    }
}
