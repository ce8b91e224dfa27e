// Brings the host's motion to the flow's grid, with whether the earlier frame shows the same surface.
// One thread per flow cell.

#include "generate/geometry.wgsl"

var guide: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(guide);
    if any(id.xy >= size) {
        return;
    }
    let shown = (vec2f(id.xy) + 0.5) / vec2f(size) * geometry.size_px;
    let position = before_lens(shown);
    let cell = cell_at(position, geometry.later);
    let nearness = textureLoad(later_nearness, cell, 0).x;
    var point = vec3(position + textureLoad(later_path, cell, 0).xy, nearness);
    var tolerance = MOVING_TOLERANCE;
    if is_resting(nearness) {
        point = reproject(geometry.to_earlier, position, nearness);
        tolerance = RESTING_TOLERANCE;
    }
    let source = clamp(after_lens(point.xy, shown - position), -geometry.size_px, 2.0 * geometry.size_px);
    let seen = earlier_shows(point, tolerance) * inside(source, geometry.size_px);
    textureStore(guide, id.xy, vec4(source - shown, seen, 0.0));
}
