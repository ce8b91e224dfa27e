//! Settles, on the GPU, the exposure that the temporal model works in.

use super::picture::Region;
use super::switches::Switches;
use super::{Exposure, UpscaleFrame};
use crate::shaders::upscale_exposure as shader;
use crate::{Buffer, FormatSet, HostImage, Imports, Lifetime, Pipeline, Plan, Recording, Result, Size, ensure_within};

/// The range of an exposure and of a pre-exposure: far past any camera's, and their quotient is still a float.
const FACTORS: std::ops::RangeInclusive<f32> = 1e-12..=1e12;

/// As in `exposure.wgsl`.
enum Source {
    Color,
    Image,
    Value,
}

#[derive(Debug)]
pub struct ExposurePass {
    pipeline: Pipeline<shader::Pass>,
    /// An `ExposureState`.
    pub state: Buffer,
}

impl ExposurePass {
    pub fn new(switches: Switches, plan: &mut Plan) -> Result<Self> {
        Ok(Self {
            pipeline: plan.pipeline_with(&[], switches.bits())?,
            state: plan.buffer("exposure", 8, Lifetime::History),
        })
    }

    pub fn record<I: HostImage>(
        &self,
        frame: &UpscaleFrame<I>,
        color: Region,
        reset: bool,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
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
        let constants = shader::Constants {
            origin: region.rect.origin(),
            size: region.rect.size.to_i32(),
            source: source as u32,
            value,
            reset: reset.into(),
        };
        recording.cover(
            self.pipeline,
            Size::new(1, 1),
            shader::Pass { constants, image: region.image, exposure: self.state },
        );
        Ok(())
    }
}
