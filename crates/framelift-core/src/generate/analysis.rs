//! The work that depends only on the pair: geometry, flow, where the two disagree, and the UI.

use super::inputs::{Inputs, Stamp};
use super::surfaces::{Bound, Kept, Surfaces};
use super::{GenerateModel, GenerateOptions, GenerateSettings, stretch};
use crate::flow::{Estimator, Search};
use crate::hud::{Detector, HudMode, MaskHistory, SceneMotion};
use crate::shaders::{generate_claim as claim, generate_curve as curve, generate_guide as guide};
use crate::{
    Capabilities, Format, Image, Lifetime, Luminance, PingPong, Pipeline, Plan, Recording, Rect, Result, Size, Transfer,
};

/// Flow cells across a cell of the acceleration, which is too noisy to keep any finer.
const CURVE_CELL: u32 = 4;
/// Pairs up to the first length may be steered by a mouse; from the second, under 17 a second, they are film.
const GAME_PAIR_NS: f32 = 40e6;
const FILM_PAIR_NS: f32 = 60e6;

/// All that the analysis of a pair depends on, but for the stamps.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Setup {
    picture: Rect,
    hud: HudMode,
    transfer: Transfer,
    luminance: Luminance,
    geometry: bool,
    distortion: bool,
}

#[derive(Clone, Copy, Debug)]
struct Analysed {
    stamps: [Stamp; 2],
    setup: Setup,
    /// How many of flow and acceleration are known.
    derivatives: u32,
    /// Its length over that of the pair before, or 0 if that says nothing of it.
    stretch: f32,
}

/// What a [`Generator`](super::Generator) keeps on the CPU between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct GenerateState {
    pub(super) begun: bool,
    pub(super) turn: u32,
    pair: Option<Analysed>,
    pub(super) kept: Kept,
    pub(super) mask: MaskHistory,
}

impl GenerateState {
    pub(super) fn stretch(&self) -> f32 {
        self.pair.map_or(0.0, |pair| pair.stretch)
    }
}

#[derive(Debug)]
pub struct Analysis {
    pub surfaces: Surfaces,
    pub estimator: Estimator,
    pub detector: Detector,
    pub guide_image: Image,
    pub claims: Image,
    color_search: Search,
    curves: PingPong<Image>,
    guide: Pipeline<guide::Pass>,
    claim: Pipeline<claim::Pass>,
    curve: Pipeline<curve::Pass>,
}

impl Analysis {
    pub fn new(options: &GenerateOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let estimator = Estimator::new(options.max_display_size, capabilities, plan)?;
        // Without geometry these are bound but never read.
        let render = options.max_render_size.unwrap_or(Size::new(1, 1));
        let claimed = options.max_render_size.map_or(Size::new(1, 1), |_| estimator.size());
        Ok(Self {
            surfaces: Surfaces::new(render, options.depth, plan)?,
            detector: Detector::new(options.max_display_size, plan)?,
            guide_image: plan.image("guide", Format::Rgba16Float, claimed, Lifetime::Scratch),
            claims: plan.image("claims", Format::Rgba16Float, claimed, Lifetime::History),
            color_search: if options.model == GenerateModel::Neural { Search::THOROUGH } else { Search::HALF_WAY },
            curves: plan.ping_pong("curve", Format::Rgba16Float, estimator.size().div_ceil(CURVE_CELL)),
            guide: plan.pipeline(&[])?,
            claim: plan.pipeline(&[])?,
            curve: plan.pipeline(&[])?,
            estimator,
        })
    }

    pub fn flow(&self, state: &GenerateState) -> Image {
        self.estimator.flows.current(state.turn)
    }

    pub fn curve(&self, state: &GenerateState) -> Image {
        self.curves.current(state.turn)
    }

    /// Drops the history of motion, and keeps the current frame's geometry for the next pair.
    pub fn restart(&self, state: &mut GenerateState, inputs: &Inputs, recording: &mut Recording) {
        state.pair = None;
        self.surfaces.update(&mut state.kept, inputs, recording);
    }

    /// Analyses the pair of `inputs`, unless the last call did. Returns whether it had to.
    pub fn update(
        &self,
        state: &mut GenerateState,
        inputs: &Inputs,
        settings: &GenerateSettings,
        recording: &mut Recording,
    ) -> bool {
        let GenerateSettings { hud, transfer, luminance, .. } = *settings;
        let (geometry, distortion) = (inputs.guides[1].is_some(), inputs.distortion.is_some());
        let setup = Setup { picture: inputs.picture, hud, transfer, luminance, geometry, distortion };
        let last = state.pair.filter(|last| last.setup == setup);
        if last.is_some_and(|last| last.stamps == inputs.stamps) {
            return false;
        }
        let last = last.filter(|last| last.stamps[1] == inputs.stamps[0]);
        let stretch =
            last.and_then(|last| stretch(inputs.duration_ns(), last.stamps[1].time_ns - last.stamps[0].time_ns));
        let last_derivatives = stretch.and(last).map_or(0, |last| last.derivatives);
        state.turn ^= 1;
        let derivatives = (last_derivatives + 1).min(2);
        state.pair = Some(Analysed { stamps: inputs.stamps, setup, derivatives, stretch: stretch.unwrap_or(0.0) });

        let (pair, estimator, seed_scale) = (&inputs.pair, &self.estimator, state.stretch());
        self.surfaces.update(&mut state.kept, inputs, recording);
        estimator.reduce(pair, recording);
        let (flow, tally, size, uv_per_px) = (self.flow(state), estimator.tally, estimator.size(), pair.uv_per_px());
        if geometry {
            let Bound { geometry, earlier_nearness, later_nearness, later_path, distortion, .. } =
                self.surfaces.bind(&state.kept, inputs);
            let guide = self.guide_image;
            recording.cover(
                self.guide,
                size,
                guide::Pass { geometry, earlier_nearness, later_nearness, later_path, distortion, guide },
            );
            estimator.solve(pair, Search::DETAIL, state.turn, seed_scale, Some(guide), recording);
            let ([earlier_level, later_level], claims) = (estimator.finest_frames(), self.claims);
            let constants = claim::Constants { size: size.to_f32(), uv_per_px };
            recording.cover(
                self.claim,
                size,
                claim::Pass { constants, earlier_level, later_level, flow, guide, tally, claims },
            );
        } else {
            estimator.solve(pair, self.color_search, state.turn, seed_scale, None, recording);
            let (size, stretch) = (size.div_ceil(CURVE_CELL), stretch.unwrap_or(1.0));
            let filmed = ((inputs.duration_ns() as f32 - GAME_PAIR_NS) / (FILM_PAIR_NS - GAME_PAIR_NS)).clamp(0.0, 1.0);
            let pass = curve::Pass {
                constants: curve::Constants { size: size.to_f32(), uv_per_px, last_derivatives, stretch, filmed },
                flow,
                tally,
                last_flow: estimator.flows.previous(state.turn),
                last_curve: self.curves.previous(state.turn),
                curve: self.curve(state),
            };
            recording.cover(self.curve, size, pass);
        }
        if hud == HudMode::Auto {
            let guide = if geometry { self.guide_image } else { estimator.coarsest_flow() };
            let motion = SceneMotion { flow, guide, has_geometry: geometry, tally };
            self.detector.update(&mut state.mask, pair, inputs.picture, inputs.stamps[1].time_ns, motion, recording);
        }
        true
    }
}
