//! Powers of numbers that are not negative, good to about five digits. Unlike the standard ones, they vectorise.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

const MANTISSA_BITS: u32 = 23;
/// Adding this leaves a small number's nearest integer in the sum's lowest bits.
const ROUNDER: f32 = 1.5 * (1 << MANTISSA_BITS) as f32;

#[inline(always)]
pub fn at_least(value: f32, low: f32) -> f32 {
    if value > low { value } else { low }
}

#[inline(always)]
pub fn at_most(value: f32, high: f32) -> f32 {
    if value < high { value } else { high }
}

/// By the series of the inverse hyperbolic tangent, on a mantissa near 1. Zero gives -127.
#[inline(always)]
fn log2(value: f32) -> f32 {
    let exponent = (value.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa = f32::from_bits((value.to_bits() as i32 - (exponent << MANTISSA_BITS)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent as f32 + (2.0 / LN_2) * ratio * (1.0 + square * (1.0 / 3.0 + square * 0.2))
}

/// By Taylor's series about the nearest integer.
#[inline(always)]
fn exp2(value: f32) -> f32 {
    let value = at_least(value, -120.0);
    let rounded = value + ROUNDER;
    let x = (value - (rounded - ROUNDER)) * LN_2;
    let series = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << MANTISSA_BITS))
}

#[inline(always)]
pub fn power(base: f32, exponent: f32) -> f32 {
    exp2(exponent * log2(base))
}

/// A third of the bits is a first guess, good to 4%, and one step of Halley's method cubes the error.
#[inline(always)]
pub fn cube_root(value: f32) -> f32 {
    const TWO_THIRDS_OF_ONE: u32 = 0x2a51_0000;
    let third = (value.to_bits() >> 16) * ((1 << 16) / 3);
    let guess = f32::from_bits(third + TWO_THIRDS_OF_ONE);
    let cube = guess * guess * guess;
    guess * (cube + 2.0 * value) / (2.0 * cube + value)
}
