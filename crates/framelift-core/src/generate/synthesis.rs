//! The work for each generated frame: scatter, weigh, compose.

use glam::DMat4;

use super::analysis::{Analysis, GenerateState};
use super::inputs::Inputs;
use super::learned::{Learned, encoder, groups, head, lesson};
use super::{GenerateDebugView, GenerateOptions, GenerateSettings, Generated, Paths};
use crate::hud::HudMode;
use crate::shaders::generate_keys::Moment;
use crate::shaders::{
    generate_blend as blend, generate_compose as compose, generate_debug_view as debug_view,
    generate_scatter as scatter, generate_weigh as weigh,
};
use crate::{Buffer, Capabilities, Format, Image, Lifetime, Pipeline, Plan, Recording, Result, Size};

#[derive(Debug)]
pub struct Synthesis {
    keys: Buffer,
    first_flow_key: u32,
    first_speck_key: u32,
    main_field: Image,
    rival_field: Image,
    shares: Image,
    scatter: Pipeline<scatter::Pass>,
    weigh: Pipeline<weigh::Pass>,
    composer: Composer,
    debug_view: Pipeline<debug_view::Pass>,
}

#[derive(Debug)]
enum Composer {
    /// For single pixels, then for blocks of 2x2.
    Rule([Pipeline<compose::Pass>; 2]),
    Learned(Box<Learned>),
}

/// One generated frame, as every stage of its synthesis takes it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub analysis: &'a Analysis,
    pub state: &'a GenerateState,
    pub inputs: &'a Inputs,
    pub settings: &'a GenerateSettings,
}

fn corners(cells: Size) -> u64 {
    Size::new(cells.width + 1, cells.height + 1).area()
}

/// A shader's `Pass` with the bindings of `frames.wgsl` and `geometry.wgsl`, and then the given ones.
macro_rules! with_geometry {
    ($shader:ident, $job:expr, $($fields:tt)*) => {{
        let (pair, bound) = ($job.inputs.pair, $job.analysis.surfaces.bind(&$job.state.kept, $job.inputs));
        $shader::Pass {
            frames: pair.frames,
            earlier_color: pair.earlier,
            later_color: pair.later,
            geometry: bound.geometry,
            earlier_nearness: bound.earlier_nearness,
            later_nearness: bound.later_nearness,
            later_path: bound.later_path,
            distortion: bound.distortion,
            forward_motion: bound.forward_motion,
            $($fields)*
        }
    }};
}

/// The same with those of `layers.wgsl` and `protection.wgsl`, and with the results of `weigh`.
macro_rules! with_guesses {
    ($shader:ident, $synthesis:expr, $job:expr, $($fields:tt)*) => {
        with_geometry!($shader, $job,
            keys: $synthesis.keys,
            main_field: $synthesis.main_field,
            rival_field: $synthesis.rival_field,
            shares: $synthesis.shares,
            tally: $job.analysis.estimator.tally,
            overlay: $job.inputs.overlay.constants,
            protection: $job.analysis.detector.protection,
            $($fields)*
        )
    };
}

/// The same with those of `blend.wgsl`.
macro_rules! with_blend {
    ($shader:ident, $synthesis:expr, $job:expr, $($fields:tt)*) => {
        with_guesses!($shader, $synthesis, $job,
            constants: $job.blend_constants(),
            display: $job.inputs.display,
            earlier_overlay: $job.inputs.overlay.images[0],
            later_overlay: $job.inputs.overlay.images[1],
            output: $job.inputs.target.image,
            $($fields)*
        )
    };
}

impl Job<'_> {
    fn is_interpolated(self) -> bool {
        self.inputs.outcome == Generated::Interpolated
    }

    fn has_geometry(self) -> bool {
        self.is_interpolated() && self.state.kept.later.is_some()
    }

    fn blend_constants(self) -> blend::Constants {
        let Inputs { pair, display, target, .. } = self.inputs;
        let plain = self.settings.hud == HudMode::None
            && pair.size == target.host.rect.size
            && (pair.size.width | pair.size.height) % 2 == 0
            && pair.frames.floats + display.encode_srgb + display.decode_srgb == 0;
        blend::Constants {
            bypass: (!self.is_interpolated()).into(),
            detect_cuts: self.settings.detect_cuts.into(),
            plain: plain.into(),
        }
    }
}

impl Synthesis {
    /// Options with weights get the neural model. `written` is the format that the last pass writes.
    pub fn new(
        options: &GenerateOptions,
        analysis: &Analysis,
        written: Format,
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        let flow_size = analysis.estimator.size();
        let (surface_keys, flow_keys) =
            options.max_render_size.map_or((0, 1), |size| (corners(size), corners(flow_size)));
        let learned = options
            .weights
            .as_ref()
            .map(|weights| Learned::new(weights, options, (flow_size, written), capabilities, plan));
        let (speck_keys, composer) = match learned.transpose()? {
            Some(learned) => (learned.specks.key_count(), Composer::Learned(learned.into())),
            None => (0, Composer::Rule([plan.pipeline_with(&[written], 0)?, plan.pipeline_with(&[written], 1)?])),
        };
        // The pyramids are free again once a pair is analysed.
        let [main_field, rival_field] = analysis.estimator.finest_frames();
        Ok(Self {
            keys: plan.buffer("keys", 4 * (surface_keys + flow_keys + speck_keys), Lifetime::Scratch),
            first_flow_key: surface_keys as u32,
            first_speck_key: (surface_keys + flow_keys) as u32,
            main_field,
            rival_field,
            shares: plan.image("shares", Format::Rgba8Unorm, flow_size, Lifetime::Scratch),
            scatter: plan.pipeline(&[])?,
            weigh: plan.pipeline(&[])?,
            composer,
            debug_view: plan.pipeline(&[written])?,
        })
    }

    /// Empties the keys, and readies the weights once. It waits for nothing, so it comes before the analysis.
    pub fn begin(&self, state: &mut GenerateState, inputs: &Inputs, recording: &mut Recording) {
        if inputs.outcome == Generated::Interpolated && inputs.guides[1].is_some() {
            recording.clear(self.keys);
        }
        if let (Composer::Learned(learned), false) = (&self.composer, std::mem::replace(&mut state.begun, true)) {
            learned.runtime.prepare(recording);
        }
    }

    /// `analysed` tells whether this recording has just analysed the pair.
    pub fn record(&self, job: Job<'_>, analysed: bool, recording: &mut Recording) {
        let Job { analysis, state, inputs, settings } = job;
        if let (Composer::Learned(learned), true) = (&self.composer, job.has_geometry()) {
            let speck_grid = learned.specks.grid(inputs.pair.size, self.first_speck_key);
            if analysed {
                learned.specks.find(speck_grid, analysis, state, recording);
            }
            learned.specks.splat(speck_grid, state, inputs.time, self.keys, recording);
        }
        let moment = self.scatter(job, recording);
        if job.is_interpolated() {
            let pass = with_geometry!(weigh, job,
                moment,
                overlay: inputs.overlay.constants,
                protection: analysis.detector.protection,
                keys: self.keys,
                tally: analysis.estimator.tally,
                flow: if job.has_geometry() { analysis.claims } else { analysis.flow(state) },
                curve: analysis.curve(state),
                main_out: self.main_field,
                rival_out: self.rival_field,
                shares_out: self.shares,
            );
            recording.cover(self.weigh, analysis.estimator.size(), pass);
        }
        match (&self.composer, settings.debug_view) {
            (Composer::Learned(learned), None | Some(GenerateDebugView::Lesson(_))) => {
                self.compose_by_network(learned, job, moment, recording);
            }
            (Composer::Rule(pipelines), None) => self.compose_by_rule(pipelines, job, moment, recording),
            (_, Some(view)) => self.show(view, job, recording),
        }
    }

    /// Moves the surfaces to the generated time, if there are any, and describes that moment.
    fn scatter(&self, job: Job<'_>, recording: &mut Recording) -> Moment {
        let Job { analysis, state, inputs, settings } = job;
        let (time, flow_size) = (inputs.time, analysis.estimator.size());
        let lag = if settings.paths == Paths::Curved { time * (1.0 - time) / 2.0 } else { 0.0 };
        let path = state.kept.later.and_then(|later| later.path);
        let [earlier, now, later] = path.map_or([DMat4::IDENTITY; 3], |path| {
            [path.earlier.world_to_clip(), path.world_to_clip(time.into(), lag.into()), path.later.world_to_clip()]
        });
        let change = |from, to| analysis.surfaces.change_of_view(from, to, inputs.pair.size);
        let moment = Moment {
            to_earlier: change(now, earlier),
            to_later: change(now, later),
            flow_size: flow_size.to_f32(),
            time,
            lag,
            first_flow_key: self.first_flow_key,
        };
        let Some(surface) = state.kept.later.filter(|_| job.is_interpolated()) else { return moment };
        let before = path.and(state.kept.earlier);
        let earlier_cells = before.map_or(Size::default(), |before| before.size);
        let bound = analysis.surfaces.bind(&state.kept, inputs);
        let pass = scatter::Pass {
            constants: scatter::Constants {
                from_earlier: change(earlier, now),
                from_later: change(later, now),
                earlier_to_later: change(earlier, later),
                earlier_cells: earlier_cells.to_i32(),
                earlier_flagged: before.is_some_and(|before| before.path.is_some()).into(),
            },
            geometry: bound.geometry,
            moment,
            earlier_nearness: bound.earlier_nearness,
            later_nearness: bound.later_nearness,
            later_path: bound.later_path,
            claims: analysis.claims,
            keys: self.keys,
        };
        let widest = |a: Size, b: Size| Size::new(a.width.max(b.width), a.height.max(b.height));
        recording.cover(self.scatter, widest(widest(surface.size, earlier_cells), flow_size), pass);
        moment
    }

    fn compose_by_rule(
        &self,
        pipelines: &[Pipeline<compose::Pass>; 2],
        job: Job<'_>,
        moment: Moment,
        recording: &mut Recording,
    ) {
        // The flow is smooth, so its cells must be larger than a render pixel before quads lose nothing.
        let (cells, quad_px) =
            job.state.kept.later.map_or((job.analysis.estimator.size(), 2.5), |later| (later.size, 1.75));
        let by_quads = job.inputs.pair.size.width as f32 >= quad_px * cells.width as f32;
        let blocks = job.inputs.target.host.rect.size.div_ceil(1 + u32::from(by_quads));
        recording.cover(pipelines[usize::from(by_quads)], blocks, with_blend!(compose, self, job, moment));
    }

    fn compose_by_network(&self, learned: &Learned, job: Job<'_>, moment: Moment, recording: &mut Recording) {
        let Inputs { pair, display, target, .. } = *job.inputs;
        let (speck_grid, specks) =
            (learned.specks.grid(pair.size, self.first_speck_key), learned.specks.list(job.state));
        if let (Some(GenerateDebugView::Lesson(plane)), Some(pipeline)) = (job.settings.debug_view, learned.lesson) {
            let (constants, output) = (lesson::Constants { plane }, target.image);
            let pass = with_guesses!(lesson, self, job, moment, speck_grid, specks, constants, display, output);
            return recording.cover(pipeline, target.host.rect.size, pass);
        }
        let runtime = learned.runtime.resized(pair.size.div_ceil(learned.block_px));
        let (grid, tensors, weights) = (runtime.grid, runtime.tensors, runtime.weights);
        if job.is_interpolated() {
            let pass = with_guesses!(encoder, self, job, moment, speck_grid, specks, grid, tensors, weights);
            recording.dispatch(learned.encoder, groups(runtime.input_cells), pass);
            runtime.record(recording);
        }
        let pass = with_blend!(head, self, job, moment, speck_grid, specks, grid, tensors, weights);
        recording.dispatch(learned.head, groups(target.host.rect.size.div_ceil(learned.block_px)), pass);
    }

    fn show(&self, view: GenerateDebugView, job: Job<'_>, recording: &mut Recording) {
        let Job { analysis, state, inputs, settings } = job;
        let (detected, mask) = (settings.hud == HudMode::Auto, analysis.detector.mask(&state.mask));
        let (view, source, valid) = match view {
            GenerateDebugView::RawMask => (debug_view::RAW_MASK, mask, detected),
            GenerateDebugView::StableMask => (debug_view::STABLE_MASK, mask, detected),
            GenerateDebugView::Protected => (debug_view::PROTECTED, analysis.detector.protection, detected),
            GenerateDebugView::Confidence => (debug_view::CONFIDENCE, self.shares, true),
            GenerateDebugView::Disagreement => (debug_view::DISAGREEMENT, mask, true),
            GenerateDebugView::Flow | GenerateDebugView::Lesson(_) => (debug_view::FLOW, analysis.flow(state), true),
        };
        let constants = debug_view::Constants { view, valid: (valid && job.is_interpolated()).into() };
        let (display, output) = (inputs.display, inputs.target.image);
        let pass = with_geometry!(debug_view, job, constants, display, source, output);
        recording.cover(self.debug_view, inputs.target.host.rect.size, pass);
    }
}
