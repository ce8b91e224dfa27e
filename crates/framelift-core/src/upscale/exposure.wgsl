// Settles the exposure for the temporal model's next frame. One workgroup.

#include "shared/color.wgsl"
#include "upscale/exposure_state.wgsl"
#include "upscale/group_mean.wgsl"
#include "upscale/switches.wgsl"

struct Constants {
    origin: vec2i,
    size: vec2i,
    source: u32,
    // The exposure itself, or the factor that takes pre-exposure out of the colour.
    value: f32,
    reset: u32,
}

const FROM_COLOR = 0u;
const FROM_IMAGE = 1u;

var<uniform> constants: Constants;
// The colour, or the host's 1x1 exposure.
var image: texture_2d<f32>;
var<storage> exposure: ExposureState;
var<storage, read_write> next_exposure: ExposureState;

// The typical exposed light that the network was trained around.
const KEY = 0.32;
// A steady scene keeps exactly its exposure, though jitter moves the samples.
const SLACK = 1.15;
const LIMIT = 1e12;

fn brightness(index: u32) -> f32 {
    let place = vec2i(scattered(index) * vec2f(constants.size));
    var light = within3(textureLoad(image, constants.origin + min(place, constants.size - 1), 0).rgb, MAX_HALF);
    if srgb_encoded() {
        light = srgb_to_linear(light);
    }
    return dot(light, vec3(0.25, 0.5, 0.25)) * constants.value;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let last = exposure.next;
    var wanted = constants.value;
    if constants.source == FROM_IMAGE {
        wanted = within(textureLoad(image, constants.origin, 0).r, LIMIT);
    } else if constants.source == FROM_COLOR {
        let first = 4u * thread;
        let samples = vec4(brightness(first), brightness(first + 1u), brightness(first + 2u), brightness(first + 3u));
        let root = group_mean(thread, dot(sqrt(samples), vec4(0.25)));
        // A geometric mean in which black bars and night skies hardly count, and the sun no more than the rest.
        let weights = samples / max(samples + root * root, vec4(1.0 / LIMIT));
        let logs = group_mean(thread, dot(weights, log2(max(samples, vec4(1.0 / LIMIT)))));
        let total = group_mean(thread, dot(weights, vec4(1.0)));
        wanted = select(0.0, KEY / exp2(logs / total), total > 0.0);
        if constants.reset == 0u {
            wanted = clamp(last, wanted / SLACK, wanted * SLACK);
        }
    }
    if thread == 0u {
        // A black frame, or an exposure image that holds nothing yet, says nothing.
        let next = clamp(select(select(1.0, last, last > 0.0), wanted, wanted > 0.0), 1.0 / LIMIT, LIMIT);
        next_exposure = ExposureState(select(last, next, constants.reset != 0u), next);
    }
}
