//! The denoiser's passes, in order.

use arrayvec::ArrayVec;

use super::contract::{check_options, explain, first_error};
use super::destination::Destination;
use super::inputs::{Guides, import_signal};
use super::lens::Viewpoint;
use super::spatial::{Pyramid, Smoothing, Spatial};
use super::temporal::{Temporal, Turn, plan_gains};
use super::{DenoiseFrame, DenoiseOptions, Signal};
use crate::shaders::denoise_pack_surfaces as pack_surfaces;
use crate::{Capabilities, Effect, Format, HostImage, Image, Imports, Lifetime, Pipeline, Plan, Recording, Result};

/// Turns ray-traced signals of one sample a pixel into smooth ones.
#[derive(Debug)]
pub struct Denoiser {
    options: DenoiseOptions,
    capabilities: Capabilities,
    lanes: Vec<Lane>,
    /// One more than there are signals: each writes its history where the signal before it has just read.
    histories: Vec<Image>,
    surfaces: Image,
    gains: Image,
    pyramid: Pyramid,
    pack_surfaces: Pipeline<pack_surfaces::Pass>,
}

#[derive(Debug)]
struct Lane {
    temporal: Temporal,
    spatial: Spatial,
    destination: Destination,
}

/// What a [`Denoiser`] keeps from frame to frame on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct DenoiseState {
    previous: Option<Viewpoint>,
    /// Frames since the last reset.
    turn: u32,
    /// Which of the histories holds nothing; the first signal's comes after it.
    free_history: usize,
}

/// The bits that `kind.wgsl` reads.
fn switches(signal: Signal, checkerboard: bool) -> u32 {
    let direct = matches!(signal, Signal::DirectDiffuse | Signal::DirectSpecular | Signal::DominantLight);
    let bits = [direct, checkerboard, signal == Signal::DominantLight, !signal.is_radiance(), signal.is_glossy()];
    bits.into_iter().fold(0, |bits, on| bits << 1 | u32::from(on))
}

impl Denoiser {
    /// What it was created with.
    pub fn options(&self) -> &DenoiseOptions {
        &self.options
    }
}

impl Effect for Denoiser {
    type Options = DenoiseOptions;
    type Frame<I: HostImage> = DenoiseFrame<I>;
    type State = DenoiseState;
    type Outcome = ();

    fn new(options: &DenoiseOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        check_options(options, capabilities)?;
        let (size, mut detour) = (options.max_size, None);
        let lane = |signal| {
            let destination = Destination::new(options.output_format(signal), size, &mut detour, capabilities, plan)?;
            let temporal = Temporal::new(signal, switches(signal, options.checkerboard.has(signal)), options, plan)?;
            let spatial = Spatial::new(switches(signal, false), destination.storage_format(), options, plan)?;
            Ok(Lane { temporal, spatial, destination })
        };
        let lanes = options.signals.each().map(lane).collect::<Result<Vec<_>>>()?;
        let mut history = |name| plan.image(name, Format::Rg32Uint, size, Lifetime::History);
        Ok(Self {
            options: *options,
            capabilities: *capabilities,
            histories: (0..=lanes.len()).map(|_| history("history")).collect(),
            lanes,
            surfaces: history("surfaces"),
            gains: plan_gains(size, plan),
            pyramid: Pyramid::new(size, plan),
            pack_surfaces: plan.pipeline(&[])?,
        })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut DenoiseState,
        frame: &DenoiseFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        first_error(|report| explain(&self.options, frame, Some(&self.capabilities), report))?;
        let guides = &Guides::import(&self.options, frame, imports)?;
        let (size, lens, surfaces, gains) = (guides.depth.rect.size, guides.viewpoint.lens, self.surfaces, self.gains);
        let (previous, number) = if frame.reset { (None, 0) } else { (state.previous, state.turn) };
        let turn = Turn { frame, guides, previous, previous_surfaces: surfaces, number };
        let history = |index: usize| self.histories[(state.free_history + index) % self.histories.len()];

        let mut smoothings = ArrayVec::<_, { Signal::COUNT }>::new();
        for (index, (lane, (signal, given))) in self.lanes.iter().zip(frame.signals.iter()).enumerate() {
            let (input, target) = import_signal(signal, given, &lane.destination, imports)?;
            let (estimates, albedo) = (history(index), guides.albedo(signal));
            lane.temporal.accumulate(&turn, (given, input), [history(index + 1), estimates], recording);
            smoothings.push(Smoothing { lens, surfaces, estimates, gains, albedo, target });
        }

        let constants = pack_surfaces::Constants { geometry: guides.geometry, size: size.to_i32() };
        let (depth, normal_roughness) = (guides.depth.image, guides.normal_roughness.image);
        recording.cover(self.pack_surfaces, size, pack_surfaces::Pass { constants, depth, normal_roughness, surfaces });

        for (lane, smoothing) in self.lanes.iter().zip(&smoothings) {
            lane.temporal.repay(size, gains, recording);
            lane.spatial.record(&self.pyramid, smoothing, recording);
            lane.destination.finish(&smoothing.target, recording);
        }
        let free_history = (state.free_history + self.lanes.len()) % self.histories.len();
        *state = DenoiseState { previous: Some(guides.viewpoint), turn: number.wrapping_add(1), free_history };
        Ok(())
    }
}
