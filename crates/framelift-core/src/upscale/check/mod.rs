//! Finds mistakes in an integration from the pixels of a few frames.
//!
//! Each way of misreading motion or jitter is a hypothesis about where a pixel was a frame ago. The GPU measures how
//! well each one lines two frames up; if another does clearly better than what the host declared, that is the mistake.

mod finding;
mod hypotheses;

pub use finding::{Correction, Finding, Unit};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::guides::{BoundGuides, Earlier};
use super::{UpscaleFrame, UpscaleOptions};
use crate::shaders::{upscale_check_compare as compare, upscale_check_soften as soften};
use crate::{
    Buffer, Capabilities, Effect, Error, Format, Groups, HostImage, Image, Imports, PingPong, Pipeline, Plan,
    Recording, Result, Size,
};
use hypotheses::{COUNT, Hypothesis};

/// Fewer pairs of frames than this prove nothing.
const MIN_PAIRS: u32 = 3;
/// A hypothesis must leave at most this share of the declared one's error.
const CLEARLY_BETTER: f32 = 0.95;
/// Among hypotheses this close to the best, the simplest is named.
const AS_GOOD: f32 = 1.004;
/// Under perspective, hardly any of a picture lies within a quarter of the near plane's distance from it.
const MOST_PIXELS: f32 = 0.75;
const FOV_TOLERANCE_RAD: f32 = 0.02;

/// What the GPU hands back, as in `compare.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Report {
    pairs: u32,
    facts: u32,
    render_size: [f32; 2],
    near_share: f32,
    out_of_range_share: f32,
    errors: [f32; COUNT],
    padding: f32,
}

bitflags::bitflags! {
    /// What the CPU saw of the newest frame. It travels in the report, so that one call gives all findings.
    struct Facts: u32 {
        const ORTHOGRAPHIC = 1;
        const INVERTED_CONTRADICTED = 2;
        const INFINITE_CONTRADICTED = 4;
        const FOV_CONTRADICTED = 8;
        const MOTION_HAS_JITTER = 16;
    }
}

/// One frame to check, where `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct CheckFrame<I> {
    /// The frame as the upscaler gets it. Only colour, depth and motion are touched, and change their state.
    pub frame: UpscaleFrame<I>,
    /// The vertical field of view that the host believes its camera has.
    pub fov_y_rad: Option<f32>,
}

/// What an [`InputChecker`] carries from frame to frame on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckState {
    turn: u32,
    earlier: Earlier,
    size: Size,
    jitter: Vec2,
}

/// Run beside an upscaler, with its options and its frames, this names what the host has declared wrongly.
/// Pass its context's report to [`findings`](Self::findings); nothing waits for the GPU.
///
/// ```
/// # use framelift_core as framelift;
/// # fn show(checker: &framelift::upscale::InputChecker, report: &[u8]) {
/// // `checker` and `report` are the context's `effect()` and `report()`.
/// for finding in checker.findings(report).unwrap_or_default() {
///     eprintln!("{finding}"); // motion has y negated; multiply motion_scale by (1, -1)
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct InputChecker {
    options: UpscaleOptions,
    soften: Pipeline<soften::Pass>,
    compare: Pipeline<compare::Pass>,
    softened: PingPong<Image>,
    report: Buffer,
}

impl InputChecker {
    /// The mistakes that a report shows, or `None` until a few frames in a row have been seen.
    /// Of two mistakes in motion and jitter, the larger hides the smaller: mend it, and look again.
    pub fn findings(&self, report: &[u8]) -> Option<Vec<Finding>> {
        let report: Report = bytemuck::try_pod_read_unaligned(report).ok().filter(|r: &Report| r.pairs >= MIN_PAIRS)?;
        let (facts, depth) = (Facts::from_bits_retain(report.facts), self.options.depth);
        let least = report.errors.iter().copied().fold(f32::INFINITY, f32::min);
        let (best, error) = Hypothesis::all().zip(report.errors).find(|&(_, error)| error <= least * AS_GOOD)?;
        let sizes = (Vec2::from(report.render_size), Vec2::from(self.options.display_size.to_f32()));
        let misread = best.finding(sizes, facts.contains(Facts::MOTION_HAS_JITTER));

        let not_device_depth = report.out_of_range_share > 1.0 - MOST_PIXELS;
        let all_near = report.near_share > MOST_PIXELS && !facts.contains(Facts::ORTHOGRAPHIC) && !not_device_depth;
        let findings = [
            (error < CLEARLY_BETTER * report.errors[0], misread),
            (not_device_depth, Finding::NotDeviceDepth),
            (all_near || facts.contains(Facts::INVERTED_CONTRADICTED), Finding::DepthInverted(!depth.inverted)),
            (facts.contains(Facts::INFINITE_CONTRADICTED), Finding::DepthInfinite(!depth.infinite)),
            (facts.contains(Facts::FOV_CONTRADICTED), Finding::FieldOfView),
        ];
        Some(findings.into_iter().filter_map(|(found, finding)| found.then_some(finding)).collect())
    }

    fn facts<I>(&self, CheckFrame { frame, fov_y_rad }: &CheckFrame<I>) -> Facts {
        let mut facts = Facts::empty();
        facts.set(Facts::MOTION_HAS_JITTER, frame.motion_has_jitter);
        if let Some(camera) = frame.camera {
            let (range, fov) = (camera.depth_range(), camera.fov_y_rad());
            facts.set(Facts::ORTHOGRAPHIC, fov.is_none());
            facts.set(Facts::INVERTED_CONTRADICTED, range.inverted != self.options.depth.inverted);
            facts.set(Facts::INFINITE_CONTRADICTED, range.infinite != self.options.depth.infinite);
            facts.set(
                Facts::FOV_CONTRADICTED,
                fov.zip(*fov_y_rad).is_some_and(|(a, b)| (a - b).abs() > FOV_TOLERANCE_RAD),
            );
        }
        facts
    }
}

impl Effect for InputChecker {
    type Options = UpscaleOptions;
    type Frame<I: HostImage> = CheckFrame<I>;
    type State = CheckState;
    type Outcome = ();

    fn new(options: &UpscaleOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        options.validate(capabilities)?;
        if options.checkerboard {
            return Err(Error::invalid("checkerboard", true, "check whole frames: half the pixels do not line up"));
        }
        Ok(Self {
            options: options.clone(),
            soften: plan.pipeline(&[])?,
            compare: plan.pipeline(&[])?,
            softened: plan.ping_pong("softened", Format::Rgba16Float, options.max_render_size),
            report: plan.report_buffer("evidence", size_of::<Report>() as u64),
        })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut CheckState,
        checked: &CheckFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let frame = &checked.frame;
        frame.check_against(&self.options)?;
        let (color, sizes) = frame.import_color(&self.options, imports)?;
        let guides = BoundGuides::new(frame, sizes, self.options.depth, &mut state.earlier, imports)?;
        let (softened, earlier) = (self.softened.current(state.turn), self.softened.previous(state.turn));
        let (size, jitter) = (sizes.render.to_i32(), Vec2::from(frame.jitter));
        let constants = soften::Constants { origin: color.rect.origin(), size, gain: frame.pre_exposure.recip() };
        recording.cover(self.soften, sizes.render, soften::Pass { constants, color: color.image, softened });

        if state.size == sizes.render && !frame.reset {
            let sizes = (Vec2::from(sizes.render.to_f32()), Vec2::from(sizes.display.to_f32()));
            let mut hypotheses = [[[0.0; 4]; 2]; COUNT];
            for (numbers, hypothesis) in hypotheses.iter_mut().zip(Hypothesis::all()) {
                let (matrix, shift) = hypothesis.displacement(sizes, state.jitter - jitter, frame.motion_has_jitter);
                *numbers = [matrix.to_cols_array(), [shift.x, shift.y, 0.0, 0.0]];
            }
            let pass = compare::Pass {
                constants: compare::Constants { hypotheses, size, turn: state.turn, facts: self.facts(checked).bits() },
                guides: guides.constants,
                depth: guides.depth,
                motion: guides.motion,
                softened,
                earlier,
                report: self.report,
            };
            recording.dispatch(self.compare, Groups::Direct([COUNT as u32, 1, 1]), pass);
            recording.report(self.report);
        }
        *state = CheckState { turn: state.turn.wrapping_add(1), size: sizes.render, jitter, ..*state };
        Ok(())
    }
}
