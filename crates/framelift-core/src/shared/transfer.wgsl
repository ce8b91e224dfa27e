// Display-ready colour: to and from linear light, and as the eye weighs it.

#include "shared/color.wgsl"

const TRANSFER_SRGB = 0u;
const TRANSFER_PQ = 1u;
const TRANSFER_LINEAR = 2u;

// What the values that a shader reads from an image mean. Light is in BT.709 primaries, where 1 is SDR white.
struct Coding {
    transfer: u32,
    // Light for a linear value of 1, or for PQ's 10,000 nits.
    unit: f32,
    // The brightest light.
    peak: f32,
    // A scale and an offset that bring black to 0, and for PQ the peak to 1.
    range: vec2f,
}

// SMPTE ST 2084.
const PQ_M1 = 2610.0 / 16384.0;
const PQ_M2 = 2523.0 / 32.0;
const PQ_C1 = 3424.0 / 4096.0;
const PQ_C2 = 2413.0 / 128.0;
const PQ_C3 = 2392.0 / 128.0;

// ITU-R BT.2087, and its inverse, by rows.
const BT709_TO_BT2020 = mat3x3(
    0.627404, 0.329283, 0.043313,
    0.069097, 0.919541, 0.011362,
    0.016391, 0.088013, 0.895596,
);
const BT2020_TO_BT709 = mat3x3(
    1.660491, -0.587641, -0.07285,
    -0.12455, 1.1329, -0.00835,
    -0.018151, -0.100579, 1.11873,
);

// `pow` is undefined at 0.
const TINY = vec3(1e-20);

fn to_light(color: vec3f, coding: Coding) -> vec3f {
    if coding.transfer == TRANSFER_SRGB {
        return srgb_to_linear(color);
    }
    if coding.transfer == TRANSFER_PQ {
        let root = pow(clamp(color, TINY, vec3(1.0)), vec3(1.0 / PQ_M2));
        let share = pow(max((root - PQ_C1) / (PQ_C2 - PQ_C3 * root), TINY), vec3(1.0 / PQ_M1));
        return coding.unit * share * BT2020_TO_BT709;
    }
    return coding.unit * color;
}

fn from_light(light: vec3f, coding: Coding) -> vec3f {
    if coding.transfer == TRANSFER_SRGB {
        return linear_to_srgb(light);
    }
    if coding.transfer == TRANSFER_PQ {
        let root = pow(clamp(light * BT709_TO_BT2020 / coding.unit, TINY, vec3(1.0)), vec3(PQ_M1));
        return pow((PQ_C1 + PQ_C2 * root) / (1.0 + PQ_C3 * root), vec3(PQ_M2));
    }
    return light / coding.unit;
}

// From 0 to 1 in roughly even steps to the eye, whatever the image holds. For comparing colours, never for output.
fn perceptual(color: vec3f, coding: Coding) -> vec3f {
    let scaled = max(within3(color, MAX_HALF) * coding.range.x + coding.range.y, vec3(0.0));
    if coding.transfer == TRANSFER_LINEAR {
        return saturate(sqrt(scaled / (1.0 + scaled * (1.0 - 1.0 / coding.peak))));
    }
    return saturate(scaled);
}
