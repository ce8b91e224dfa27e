//! Smooths a signal's history over a pyramid.

use std::array;

use super::DenoiseOptions;
use crate::shaders::denoise_filter_tile::Constants;
use crate::shaders::denoise_surface::Lens;
use crate::shaders::{denoise_filter as filter, denoise_reduce as reduce};
use crate::{Format, Image, Lifetime, Pipeline, Plan, Recording, Result, Size, Target, View};

/// Below the full picture. The coarsest reaches about 40 pixels to each side.
const COARSE_LEVELS: usize = 4;

/// The bit that `kind.wgsl` reads as `finest`.
const FINEST: u32 = 32;

/// The scratch images that signals take turns to use; index 0 is at half size.
#[derive(Debug)]
pub struct Pyramid {
    noisy: [Image; COARSE_LEVELS],
    smooth: [Image; COARSE_LEVELS],
}

impl Pyramid {
    pub fn new(max_size: Size, plan: &mut Plan) -> Self {
        let mut levels = |name, format| {
            array::from_fn(|index| plan.image(name, format, max_size.div_ceil(2 << index), Lifetime::Scratch))
        };
        Self { noisy: levels("noisy level", Format::Rg32Uint), smooth: levels("smooth level", Format::Rgba16Float) }
    }
}

/// One signal's pipelines.
#[derive(Debug)]
pub struct Spatial {
    reduce: Pipeline<reduce::Pass>,
    coarse_filter: Pipeline<filter::Pass>,
    last_filter: Pipeline<filter::Pass>,
    albedo_in_signal: bool,
}

/// What one signal is smoothed from, and into.
pub struct Smoothing {
    pub lens: Lens,
    pub surfaces: Image,
    pub estimates: Image,
    pub gains: Image,
    pub albedo: View,
    pub target: Target,
}

impl Spatial {
    pub fn new(switches: u32, output: Format, options: &DenoiseOptions, plan: &mut Plan) -> Result<Self> {
        Ok(Self {
            reduce: plan.pipeline_with(&[], switches)?,
            coarse_filter: plan.pipeline_with(&[Format::Rgba16Float], switches)?,
            last_filter: plan.pipeline_with(&[output], switches | FINEST)?,
            albedo_in_signal: options.albedo_in_signals,
        })
    }

    pub fn record(&self, pyramid: &Pyramid, smoothing: &Smoothing, recording: &mut Recording) {
        let Smoothing { lens, surfaces, estimates, gains, albedo, target } = *smoothing;
        let (size, [level_1, level_2, level_3, level_4]) = (target.host.rect.size, pyramid.noisy);
        let pass = reduce::Pass { lens, surfaces, estimates, level_1, level_2, level_3, level_4 };
        recording.cover(self.reduce, size.div_ceil(2), pass);

        for level in (0..=COARSE_LEVELS).rev() {
            let (pipeline, estimates, output) = match level.checked_sub(1) {
                Some(index) => (self.coarse_filter, pyramid.noisy[index], pyramid.smooth[index]),
                None => (self.last_filter, estimates, target.image),
            };
            let constants = Constants {
                output_origin: target.origin,
                albedo_origin: albedo.rect.origin(),
                level: level as u32,
                has_coarser: (level < COARSE_LEVELS).into(),
                albedo_in_signal: self.albedo_in_signal.into(),
            };
            let (coarser, albedo) = (pyramid.smooth.get(level).copied().unwrap_or(gains), albedo.image);
            let coarser_estimates = pyramid.noisy.get(level).copied().unwrap_or(estimates);
            let pass = filter::Pass {
                constants,
                lens,
                surfaces,
                estimates,
                coarser,
                coarser_estimates,
                gains,
                albedo,
                output,
            };
            recording.cover(pipeline, size.div_ceil(1 << level), pass);
        }
    }
}
