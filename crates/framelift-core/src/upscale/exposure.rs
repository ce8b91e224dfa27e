//! Settles, on the GPU, the exposure that the temporal model works in.

use super::picture::Region;
use super::switches::Switches;
use super::{Exposure, UpscaleFrame};
use crate::shaders::upscale_exposure as shader;
use crate::{
    Buffer, FormatSet, HostImage, Imports, Lifetime, PingPong, Pipeline, Plan, Recording, Result, Size, ensure_within,
};

/// The range of an exposure and of a pre-exposure: far past any camera's, and their quotient is still a float.
const FACTORS: std::ops::RangeInclusive<f32> = 1e-12..=1e12;

/// As in `exposure.wgsl`.
#[derive(Clone, Copy)]
enum Source {
    Color,
    Image,
    Value,
}

#[derive(Debug)]
pub struct ExposurePass {
    pipeline: Pipeline<shader::Pass>,
    /// Each is an `ExposureState`.
    states: PingPong<Buffer>,
}

impl ExposurePass {
    pub fn new(switches: Switches, plan: &mut Plan) -> Result<Self> {
        let states = PingPong([(); 2].map(|()| plan.buffer("exposure", 8, Lifetime::History)));
        Ok(Self { pipeline: plan.pipeline_with(&[], switches.bits())?, states })
    }

    /// Returns the state for turn `turn` to use. Unless `reset`, that is the one from the turn before, so that the
    /// temporal pass need not wait for this one.
    pub fn record<I: HostImage>(
        &self,
        frame: &UpscaleFrame<I>,
        color: Region,
        (turn, reset): (u32, bool),
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<Buffer> {
        ensure_within("pre_exposure", frame.pre_exposure, FACTORS)?;
        let (source, region, value) = match &frame.exposure {
            Exposure::Auto => (Source::Color, color, frame.pre_exposure.recip()),
            Exposure::Value(value) => {
                ensure_within("exposure", *value, FACTORS).map(|()| (Source::Value, color, *value))?
            }
            Exposure::Image(image) => {
                let view = imports.input("exposure", image, FormatSet::SCALAR)?;
                (Source::Image, view.sized("exposure", &[("one pixel", Size::new(1, 1))])?.into(), 0.0)
            }
        };
        let mut settle = |turn: u32, reset: bool| {
            let (origin, size) = (region.rect.origin(), region.rect.size.to_i32());
            let constants = shader::Constants { origin, size, source: source as u32, value, reset: reset.into() };
            let (exposure, next_exposure) = (self.states.previous(turn), self.states.current(turn));
            recording.cover(
                self.pipeline,
                Size::new(1, 1),
                shader::Pass { constants, image: region.image, exposure, next_exposure },
            );
        };
        if reset {
            settle(turn ^ 1, true);
        }
        settle(turn, false);
        Ok(self.states.previous(turn))
    }
}
