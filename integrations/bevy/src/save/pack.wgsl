// Packs a view's colour, motion and depth into a buffer, since Bevy's prepass textures cannot be copied from.
// One thread per render pixel.

struct Region {
    origin: vec2u,
    size: vec2u,
    motion_scale: vec2f,
}

@group(0) @binding(0) var<uniform> region: Region;
@group(0) @binding(1) var color: texture_2d<f32>;
@group(0) @binding(2) var motion: texture_2d<f32>;
@group(0) @binding(3) var depth: texture_depth_2d;
@group(0) @binding(4) var<storage, read_write> packed: array<vec4u>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= region.size) {
        return;
    }
    let pixel = region.origin + id.xy;
    let light = textureLoad(color, pixel, 0);
    packed[id.y * region.size.x + id.x] = vec4u(
        pack2x16float(light.rg),
        pack2x16float(light.ba),
        pack2x16float(textureLoad(motion, pixel, 0).xy * region.motion_scale),
        bitcast<u32>(textureLoad(depth, pixel, 0)),
    );
}
