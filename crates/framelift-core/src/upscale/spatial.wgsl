// Enlarges one frame with a kernel that is sharp across edges and long along them. One thread per display pixel.
// Steered by the structure tensor, after Takeda et al., "Kernel Regression for Image Processing", 2007.
// It filters the square root of light, which is close to perceptual and the same at any exposure.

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

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let position = (vec2f(id.xy) + 0.5) * constants.render_per_display + constants.jitter - 0.5;
    let corner = vec2i(floor(position)) - 1;
    let offset = fract(position) + 1.0;

    var taps: array<vec4f, 16>;
    var luma: array<f32, 16>;
    for (var i = 0; i < 16; i++) {
        // The corners are past the kernel's reach.
        if i != 0 && i != 3 && i != 12 && i != 15 {
            let texel = load_color(corner + vec2(i % 4, i / 4));
            taps[i] = vec4(sqrt(texel.rgb), texel.a);
            luma[i] = taps[i].r + 2.0 * taps[i].g + taps[i].b;
        }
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
    store_output(vec2i(id.xy), result.rgb * result.rgb, result.a);
}
