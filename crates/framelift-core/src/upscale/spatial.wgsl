// Enlarges one frame with a kernel that is sharp across edges and long along them. One thread per display pixel.
// Steered by the structure tensor, after Takeda et al., "Kernel Regression for Image Processing", 2007.
// It filters the square root of light, which is close to perceptual and the same at any exposure.
// Alpha goes the same way, or it would cover more than the colour does.

#include "upscale/picture.wgsl"

struct Constants {
    render_per_display: vec2f,
    jitter: vec2f,
}

var<uniform> constants: Constants;

// How much longer than wide the kernel gets on a clean edge, as a share of squared distance.
const STRETCH = 0.55;

// Crosses zero at distance 1, dips to -0.09 and ends at 2, like Lanczos 2, but with no sine.
fn kernel(distance_squared: f32) -> f32 {
    let window = max(1.0 - 0.25 * distance_squared, 0.0);
    let window_squared = window * window;
    return (1.0 - distance_squared) * window_squared * window_squared;
}

const GROUP_SIDE = 16;
// At ratio 1, the group's pixels and the kernel's reach.
const TILE_SIDE = GROUP_SIDE + 4;

var<workgroup> tile: array<vec4f, TILE_SIDE * TILE_SIDE>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let first_pixel = vec2i(group.xy) * GROUP_SIDE;
    let first_position = (vec2f(first_pixel) + 0.5) * constants.render_per_display + constants.jitter - 0.5;
    let tile_size = vec2i(ceil((GROUP_SIDE - 1) * constants.render_per_display)) + 4;
    for (var y = i32(local.y); y < tile_size.y; y += GROUP_SIDE) {
        for (var x = i32(local.x); x < tile_size.x; x += GROUP_SIDE) {
            let texel = load_color(vec2i(floor(first_position)) - 1 + vec2(x, y));
            tile[y * TILE_SIDE + x] = sqrt(texel);
        }
    }
    workgroupBarrier();

    let position = fract(first_position) + vec2f(local.xy) * constants.render_per_display;
    let corner = min(vec2i(position), tile_size - 4);
    let offset = position - vec2f(corner) + 1.0;
    var taps: array<vec4f, 16>;
    var luma: array<f32, 16>;
    for (var i = 0; i < 16; i++) {
        taps[i] = tile[(corner.y + i / 4) * TILE_SIDE + corner.x + i % 4];
        luma[i] = taps[i].r + 2.0 * taps[i].g + taps[i].b;
    }

    var tensor = vec3(0.0);
    for (var k = 0; k < 4; k++) {
        let i = 5 + k % 2 + k / 2 * 4;
        let gradient = vec2(luma[i + 1] - luma[i - 1], luma[i + 4] - luma[i - 4]);
        let near = 1.0 - abs(offset - vec2f(vec2(i % 4, i / 4)));
        tensor += near.x * near.y * gradient.xxy * gradient.xyy;
    }
    // Without its isotropic part and turned by 90 degrees, the tensor measures distance along the edge.
    let skew = vec2(tensor.x - tensor.z, 2.0 * tensor.y) / max(tensor.x + tensor.z, 1e-20);
    let coherence = length(skew);
    let along = 0.5 * STRETCH * coherence * vec3(coherence - skew.x, -2.0 * skew.y, coherence + skew.x);
    let metric = vec3(1.0, 0.0, 1.0) - along;

    var sum = vec4(0.0);
    var total = 0.0;
    for (var i = 0; i < 16; i++) {
        // The corners are past the kernel's reach.
        if i != 0 && i != 3 && i != 12 && i != 15 {
            let to_tap = vec2f(vec2(i % 4, i / 4)) - offset;
            let weight = kernel(dot(metric, to_tap.xxy * to_tap.xyy));
            sum += weight * taps[i];
            total += weight;
        }
    }
    // The four nearest samples bound the result, so that no edge rings.
    let low = min(min(taps[5], taps[6]), min(taps[9], taps[10]));
    let high = max(max(taps[5], taps[6]), max(taps[9], taps[10]));
    let result = clamp(sum / total, low, high);
    store_output(first_pixel + vec2i(local.xy), result.rgb * result.rgb, result.a * result.a);
}
