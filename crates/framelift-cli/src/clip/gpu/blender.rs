//! Generates frames between a clip's own. Wherever a real frame is the answer, its samples pass on untouched.

use std::sync::Arc;

use anyhow::Result;
use framelift_core::flow::Report;
use framelift_core::generate::{GenerateFrame, GenerateModel, GenerateOptions, Generator, RealFrame};
use framelift_core::hud::{HudMode, UiSource};
use framelift_core::neural::Weights;
use framelift_offline::{Gpu, Pixels, Runner, Texture};

use super::converter::{COLOR_FORMAT, Converter};
use crate::clip::time::{Exact, Retiming, Timing, to_f64};
use crate::clip::{Clip, Emit, Frame, Layout, Stage};

/// Within this share of the way from a real frame, that frame is the one to show.
const NEAR_REAL: f64 = 0.001;
/// A frame that lasts longer than both of these, as in a screen recording, is a pause: nothing moves until it ends.
const PAUSE_S: f64 = 0.5;
const PAUSE_PERIODS: f64 = 4.0;
/// The brightest that HDR video is commonly graded to. Motion is not looked for in light above it.
const PEAK_NITS: f32 = 4000.0;

/// The frame generator, on a clip.
pub struct Blender {
    generator: Runner<Generator>,
    /// Its current frame holds the colour of `latest`.
    job: GenerateFrame<Texture>,
    converter: Converter,
    timing: Timing,
    retiming: Retiming,
    /// The first frame's time, and the latest frame.
    latest: Option<(Exact, Frame)>,
    /// How many cuts it has found.
    pub cuts: u64,
}

/// A clip's clock may start at zero, and the library's may not.
fn to_ns(time_s: Exact) -> u64 {
    (time_s * 1_000_000_000).to_integer() as u64 + 1
}

impl Blender {
    /// `hud` is a mode that needs only colour.
    pub fn new(
        gpu: &Gpu,
        clip: &Clip,
        retiming: Retiming,
        (model, weights): (GenerateModel, Option<Weights>),
        hud: HudMode,
    ) -> Result<Self> {
        let converter = Converter::new(gpu, clip.layout, false)?;
        let options = GenerateOptions { model, weights, ..GenerateOptions::color_only(clip.layout.size, COLOR_FORMAT) };
        let real = || converter.texture().map(|color| RealFrame::new(0, 0, color));
        let mut job = GenerateFrame::new(real()?, real()?, converter.texture()?);
        (job.settings.hud, job.settings.ui_source) = (hud, UiSource::Nearest);
        (job.settings.transfer, job.settings.luminance.max_nits) = (clip.layout.transfer, PEAK_NITS);
        let generator = Runner::new(gpu, &options)?;
        Ok(Self { generator, job, converter, timing: clip.timing, retiming, latest: None, cuts: 0 })
    }

    /// The frame at `time_s` in the current pair; `None` if that is a cut.
    fn generate(&mut self, time_s: Exact) -> Result<Option<Arc<Pixels>>> {
        self.job.time_ns = to_ns(time_s);
        self.generator.run(&self.job)?;
        let samples = self.converter.download(&self.job.output)?;
        self.generator.finish()?;
        let is_cut = Report::from_bytes(self.generator.report()).is_some_and(Report::is_cut);
        self.cuts += u64::from(is_cut);
        Ok((!is_cut).then_some(samples))
    }
}

impl Stage for Blender {
    fn output(&self) -> (Layout, Timing) {
        (self.converter.layout, self.retiming.apply(self.timing))
    }

    fn push(&mut self, current: Frame, emit: Emit) -> Result<()> {
        let is_repeat = self.latest.as_ref().is_some_and(|(_, latest)| latest.samples == current.samples);
        if !is_repeat {
            std::mem::swap(&mut self.job.previous, &mut self.job.current);
            self.converter.upload(&current.samples, &self.job.current.color)?;
            self.job.current.id = self.job.previous.id + 1;
        }
        self.job.current.time_ns = to_ns(current.time_s);
        let origin_s = self.latest.as_ref().map_or(current.time_s, |(origin_s, _)| *origin_s);
        let Some((_, previous)) = self.latest.replace((origin_s, current.clone())) else { return Ok(()) };

        let span_s = to_f64(current.time_s - previous.time_s);
        let mut holds = is_repeat || span_s > PAUSE_S.max(PAUSE_PERIODS / to_f64(self.timing.rate));
        for time_s in self.retiming.times(origin_s, [previous.time_s, current.time_s]) {
            let phase = to_f64(time_s - previous.time_s) / span_s;
            let samples = if holds || phase < NEAR_REAL {
                None
            } else if phase > 1.0 - NEAR_REAL {
                Some(current.samples.clone())
            } else {
                // Across a cut the earlier shot stays, so that the cut keeps its time.
                let generated = self.generate(time_s)?;
                holds = generated.is_none();
                generated
            };
            emit(Frame { time_s, samples: samples.unwrap_or_else(|| previous.samples.clone()) })?;
        }
        Ok(())
    }

    /// The last frame is repeated for as long as it lasted, so that the duration is kept.
    fn finish(&mut self, emit: Emit) -> Result<()> {
        let Some((origin_s, last)) = self.latest.take() else { return Ok(()) };
        let mut times = self.retiming.times(origin_s, [last.time_s, last.time_s + self.timing.period_s()]);
        times.try_for_each(|time_s| emit(Frame { time_s, ..last.clone() }))
    }
}
