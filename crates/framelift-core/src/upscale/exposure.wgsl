// Settles the exposure that the temporal model works in. One workgroup.

#include "shared/color.wgsl"
#include "upscale/exposure_state.wgsl"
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
var<storage, read_write> exposure: ExposureState;

// The geometric mean of exposed light that the network was trained around.
const KEY = 0.16;
// Black bars and night skies count as this share of the typical brightness, lest they pull the mean far down.
const FLOOR = 1.0 / 32.0;
// A steady scene keeps exactly its exposure, though jitter moves the samples.
const SLACK = 1.15;
const LIMIT = 1e12;

const THREADS = 256u;
var<workgroup> partial_sums: array<f32, THREADS>;
var<workgroup> row_sums: array<f32, 16>;

fn mean_of_all(thread: u32, values: vec4f) -> f32 {
    partial_sums[thread] = dot(values, vec4(0.25));
    workgroupBarrier();
    if thread < 16u {
        var sum = 0.0;
        for (var i = 0u; i < 16u; i++) {
            sum += partial_sums[16u * i + thread];
        }
        row_sums[thread] = sum;
    }
    workgroupBarrier();
    var sum = 0.0;
    for (var i = 0u; i < 16u; i++) {
        sum += row_sums[i];
    }
    return sum / f32(THREADS);
}

// Samples follow the R2 sequence, which no stripes or grid line up with.
fn brightness(index: u32) -> f32 {
    let place = vec2i(fract(f32(index) * vec2(0.7548777, 0.5698403)) * vec2f(constants.size));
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
        let root = mean_of_all(thread, sqrt(samples));
        let mean = exp2(mean_of_all(thread, log2(max(samples, vec4(max(FLOOR * root * root, 1.0 / LIMIT))))));
        wanted = select(0.0, KEY / mean, root > 0.0);
        if constants.reset == 0u {
            wanted = clamp(last, wanted / SLACK, wanted * SLACK);
        }
    }
    if thread == 0u {
        // A black frame, or an exposure image that holds nothing yet, says nothing.
        let next = clamp(select(select(1.0, last, last > 0.0), wanted, wanted > 0.0), 1.0 / LIMIT, LIMIT);
        exposure = ExposureState(select(last, next, constants.reset != 0u), next);
    }
}
