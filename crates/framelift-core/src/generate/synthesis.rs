//! The work for each generated frame: scatter, weigh, compose.

use glam::DMat4;

use super::analysis::{Analysis, GenerateState};
use super::inputs::Inputs;
use super::surfaces::Bound;
use super::{GenerateDebugView, GenerateOptions, GenerateSettings, Generated, Paths};
use crate::hud::HudMode;
use crate::shaders::generate_keys::Moment;
use crate::shaders::{
    generate_blend as blend, generate_compose as compose, generate_compose_quads as compose_quads,
    generate_debug_view as debug_view, generate_scatter as scatter, generate_weigh as weigh,
};
use crate::{Buffer, Format, Image, Lifetime, Pipeline, Plan, Recording, Result, Size};

#[derive(Debug)]
pub struct Synthesis {
    keys: Buffer,
    first_flow_key: u32,
    main_field: Image,
    rival_field: Image,
    shares: Image,
    scatter: Pipeline<scatter::Pass>,
    weigh: Pipeline<weigh::Pass>,
    compose: Pipeline<compose::Pass>,
    compose_quads: Pipeline<compose_quads::Pass>,
    debug_view: Pipeline<debug_view::Pass>,
}

fn corners(cells: Size) -> u64 {
    Size::new(cells.width + 1, cells.height + 1).area()
}

impl Synthesis {
    pub fn new(
        options: &GenerateOptions,
        analysis: &Analysis,
        storage_format: Format,
        plan: &mut Plan,
    ) -> Result<Self> {
        let flow_size = analysis.estimator.size();
        let (surface_keys, flow_keys) =
            options.max_render_size.map_or((0, 1), |size| (corners(size), corners(flow_size)));
        // The pyramids are free again once a pair is analysed.
        let [main_field, rival_field] = analysis.estimator.finest_frames();
        Ok(Self {
            keys: plan.buffer("keys", 4 * (surface_keys + flow_keys), Lifetime::Scratch),
            first_flow_key: surface_keys as u32,
            main_field,
            rival_field,
            shares: plan.image("shares", Format::Rgba8Unorm, flow_size, Lifetime::Scratch),
            scatter: plan.pipeline(&[])?,
            weigh: plan.pipeline(&[])?,
            compose: plan.pipeline(&[storage_format])?,
            compose_quads: plan.pipeline(&[storage_format])?,
            debug_view: plan.pipeline(&[storage_format])?,
        })
    }

    /// Empties the keys. It waits for nothing, so it comes before the analysis.
    pub fn begin(&self, inputs: &Inputs, recording: &mut Recording) {
        if inputs.outcome == Generated::Interpolated && inputs.guides[1].is_some() {
            recording.clear(self.keys);
        }
    }

    pub fn record(
        &self,
        analysis: &Analysis,
        state: &GenerateState,
        inputs: &Inputs,
        settings: &GenerateSettings,
        recording: &mut Recording,
    ) {
        let Inputs { time, pair, display, target, .. } = *inputs;
        let Self { keys, main_field, rival_field, shares, .. } = *self;
        let Bound { geometry, earlier_nearness, later_nearness, later_path, distortion } =
            analysis.surfaces.bind(&state.kept, inputs);
        let (frames, earlier_color, later_color, overlay) =
            (pair.frames, pair.earlier, pair.later, inputs.overlay.constants);
        let (flow_size, tally, protection) =
            (analysis.estimator.size(), analysis.estimator.tally, analysis.detector.protection);
        let interpolated = inputs.outcome == Generated::Interpolated;

        let lag = if settings.paths == Paths::Curved { time * (1.0 - time) / 2.0 } else { 0.0 };
        let path = state.kept.later.and_then(|later| later.path);
        let [earlier, now, later] = path.map_or([DMat4::IDENTITY; 3], |path| {
            [path.earlier.world_to_clip(), path.world_to_clip(time.into(), lag.into()), path.later.world_to_clip()]
        });
        let change = |from, to| analysis.surfaces.change_of_view(from, to, pair.size);
        let moment = Moment {
            to_earlier: change(now, earlier),
            to_later: change(now, later),
            flow_size: flow_size.to_f32(),
            time,
            lag,
            first_flow_key: self.first_flow_key,
        };

        if let Some(surface) = state.kept.later.filter(|_| interpolated) {
            let before = path.and(state.kept.earlier);
            let earlier_cells = before.map_or(Size::default(), |before| before.size);
            let constants = scatter::Constants {
                from_earlier: change(earlier, now),
                from_later: change(later, now),
                earlier_to_later: change(earlier, later),
                earlier_cells: earlier_cells.to_i32(),
                earlier_flagged: before.is_some_and(|before| before.path.is_some()).into(),
            };
            let widest = |a: Size, b: Size| Size::new(a.width.max(b.width), a.height.max(b.height));
            let claims = analysis.claims;
            let pass = scatter::Pass {
                constants,
                geometry,
                moment,
                earlier_nearness,
                later_nearness,
                later_path,
                claims,
                keys,
            };
            recording.cover(self.scatter, widest(widest(surface.size, earlier_cells), flow_size), pass);
        }
        if interpolated {
            let pass = weigh::Pass {
                frames,
                geometry,
                moment,
                overlay,
                earlier_color,
                later_color,
                earlier_nearness,
                later_nearness,
                later_path,
                distortion,
                protection,
                keys,
                tally,
                flow: if state.kept.later.is_some() { analysis.claims } else { analysis.flow(state) },
                curve: analysis.curve(state),
                main_out: main_field,
                rival_out: rival_field,
                shares_out: shares,
            };
            recording.cover(self.weigh, flow_size, pass);
        }

        let (size, output) = (target.host.rect.size, target.image);
        if let Some(view) = settings.debug_view {
            let detected = settings.hud == HudMode::Auto;
            let (source, valid) = match view {
                GenerateDebugView::RawMask | GenerateDebugView::StableMask => {
                    (analysis.detector.mask(&state.mask), detected)
                }
                GenerateDebugView::Protected => (protection, detected),
                GenerateDebugView::Confidence => (shares, true),
                GenerateDebugView::Flow => (analysis.flow(state), true),
            };
            let constants = debug_view::Constants { view: view as u32, valid: (valid && interpolated).into() };
            let pass = debug_view::Pass { constants, display, frames, later_color, source, output };
            return recording.cover(self.debug_view, size, pass);
        }
        let [earlier_overlay, later_overlay] = inputs.overlay.images;
        let plain = settings.hud == HudMode::None
            && pair.size == size
            && (size.width | size.height) % 2 == 0
            && frames.floats + display.encode_srgb + display.decode_srgb == 0;
        let constants = blend::Constants {
            bypass: (!interpolated).into(),
            detect_cuts: settings.detect_cuts.into(),
            plain: plain.into(),
        };
        // Both shaders have the bindings of `blend.wgsl`.
        macro_rules! blend_pass {
            ($shader:ident) => {
                $shader::Pass {
                    constants,
                    display,
                    frames,
                    geometry,
                    moment,
                    overlay,
                    earlier_color,
                    later_color,
                    earlier_overlay,
                    later_overlay,
                    earlier_nearness,
                    later_nearness,
                    later_path,
                    distortion,
                    protection,
                    keys,
                    tally,
                    main_field,
                    rival_field,
                    shares,
                    output,
                }
            };
        }
        // The flow is smooth, so its cells must be larger than a render pixel before quads lose nothing.
        let (cells, quad_px) = state.kept.later.map_or((flow_size, 2.5), |later| (later.size, 1.75));
        if pair.size.width as f32 >= quad_px * cells.width as f32 {
            recording.cover(self.compose_quads, size.div_ceil(2), blend_pass!(compose_quads));
        } else {
            recording.cover(self.compose, size, blend_pass!(compose));
        }
    }
}
