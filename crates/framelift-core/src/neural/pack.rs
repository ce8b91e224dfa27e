//! Lays weights out as each path's shaders read them: in blocks of 16x16, each row of blocks after one for its bias.

use half::f16;

use super::{Path, SLICE_CHANNELS, Weights};
use crate::shaders::upscale_learned_lite_head::VALUE_STEPS;

const BLOCK_WEIGHTS: usize = SLICE_CHANNELS * SLICE_CHANNELS;

/// Which of four channels each byte of a word holds, as in `kernel.wgsl`.
const WORD_ORDER: [usize; 4] = [0, 2, 1, 3];

pub fn pack(weights: &Weights, path: Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let weight_bytes = match path {
        Path::DotProducts => 1,
        Path::Matrices => 2,
        Path::Floats => 4,
    };
    for (layer, matrix) in weights.layers() {
        let (width, unit) = (layer.columns * SLICE_CHANNELS, (1 << layer.shift) as f32);
        for (rows, biases) in matrix.weights.chunks(width * SLICE_CHANNELS).zip(matrix.biases.chunks(SLICE_CHANNELS)) {
            for steps in biases.iter().map(|bias| bias * VALUE_STEPS as f32) {
                match path {
                    Path::DotProducts => bytes.extend((((steps + 0.5) * unit).round() as i32).to_ne_bytes()),
                    Path::Matrices => bytes.extend(f16::from_f32(steps).to_ne_bytes()),
                    Path::Floats => bytes.extend(steps.to_ne_bytes()),
                }
            }
            bytes.resize(bytes.len().next_multiple_of(BLOCK_WEIGHTS * weight_bytes), 0);
            for first in (0..width).step_by(SLICE_CHANNELS) {
                let weight = |output: usize, input: usize| rows[output * width + first + input];
                for (outer, inner) in (0..BLOCK_WEIGHTS).map(|at| (at / SLICE_CHANNELS, at % SLICE_CHANNELS)) {
                    match path {
                        Path::DotProducts => bytes.push(
                            weight(outer % 2 * 8 + outer / 2, inner / 4 * 4 + WORD_ORDER[inner % 4]).cast_unsigned(),
                        ),
                        Path::Matrices => {
                            bytes.extend(f16::from_f32(f32::from(weight(outer, inner)) / unit).to_ne_bytes())
                        }
                        Path::Floats => bytes.extend((f32::from(weight(inner, outer)) / unit).to_ne_bytes()),
                    }
                }
            }
        }
    }
    bytes
}
