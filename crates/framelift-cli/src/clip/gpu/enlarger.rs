//! Upscales each of a clip's frames by itself.

use anyhow::Result;
use framelift_core::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift_core::{Size, Transfer};
use framelift_offline::{Gpu, Runner, Texture};

use super::converter::{COLOR_FORMAT, Converter};
use crate::clip::time::Timing;
use crate::clip::{Clip, Emit, Frame, Layout, Stage};

/// The spatial upscaler, on a clip.
pub struct Enlarger {
    upscaler: Runner<Upscaler>,
    job: UpscaleFrame<Texture>,
    small: Converter,
    large: Converter,
    timing: Timing,
}

impl Enlarger {
    /// `size` is no smaller than the clip's.
    pub fn new(gpu: &Gpu, clip: &Clip, size: Size, sharpness: f32) -> Result<Self> {
        let (small, large) =
            (Converter::new(gpu, clip.layout, true)?, Converter::new(gpu, clip.layout.resized(size)?, true)?);
        let options = UpscaleOptions {
            model: UpscaleModel::Spatial,
            output_format: COLOR_FORMAT,
            // PQ too: the filter only wants values that are roughly even to the eye, and undoes what it does.
            srgb_encoded: clip.layout.transfer != Transfer::Linear,
            alpha: clip.layout.alpha,
            sharpening: sharpness > 0.0,
            ..UpscaleOptions::new(size)
        };
        let job = UpscaleFrame { sharpness, ..UpscaleFrame::color_only(small.texture()?, large.texture()?) };
        Ok(Self { upscaler: Runner::new(gpu, &options)?, job, small, large, timing: clip.timing })
    }
}

impl Stage for Enlarger {
    fn output(&self) -> (Layout, Timing) {
        (self.large.layout, self.timing)
    }

    fn push(&mut self, frame: Frame, emit: Emit) -> Result<()> {
        self.small.upload(&frame.samples, &self.job.color)?;
        self.upscaler.run(&self.job)?;
        emit(Frame { samples: self.large.download(&self.job.output)?, ..frame })
    }

    fn finish(&mut self, _: Emit) -> Result<()> {
        Ok(())
    }
}
