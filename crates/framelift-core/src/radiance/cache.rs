//! The cache's resources and passes.

use super::contract::MAX_COORDINATE;
use super::{RadianceFrame, RadianceOptions};
use crate::shaders::{
    radiance_age as age, radiance_answer as answer, radiance_claim as claim, radiance_count as count,
    radiance_gather as gather, radiance_grid::Grid, radiance_settle as settle, radiance_survey as survey,
};
use crate::{
    Buffer, Capabilities, Effect, Groups, HostImage, Imports, Lifetime, Pipeline, Plan, Recording, Result, Size,
};

/// Each sample trains cells of three sizes, so that a sparse cell has a larger one to fall back on.
const LEVELS: u32 = 3;
/// A key is sought among this many slots, which share a cache line.
const BUCKET_SLOTS: u32 = 8;
/// Where `Work` in `work.wgsl` keeps its two grids, and its length.
const QUERY_GROUPS_OFFSET: u64 = 0;
const TRAINING_GROUPS_OFFSET: u64 = 16;
const WORK_BYTES: u64 = 32;

/// A world-space hash grid of mean light. See the [module](super).
#[derive(Debug)]
pub struct RadianceCache {
    options: RadianceOptions,
    slots: u32,
    work: Buffer,
    keys: Buffer,
    dividers: Buffer,
    tallies: Buffer,
    light: Buffer,
    claims: Buffer,
    count: Pipeline<count::Pass>,
    age: Pipeline<age::Pass>,
    survey: Pipeline<survey::Pass>,
    claim: Pipeline<claim::Pass>,
    gather: Pipeline<gather::Pass>,
    settle: Pipeline<settle::Pass>,
    answer: Pipeline<answer::Pass>,
}

/// Where the cache stands in time. It sums light over periods of half its memory, and keeps the last two.
#[derive(Clone, Copy, Debug, Default)]
pub struct RadianceState {
    /// How much of the current period has passed, 0 to 1.
    phase: f32,
    frame: u32,
}

impl RadianceState {
    /// Returns whether a period begins.
    fn advance(&mut self, memory_frames: f32) -> bool {
        let phase = self.phase + 2.0 / memory_frames;
        *self = Self { phase: phase.fract(), frame: self.frame.wrapping_add(1) };
        phase >= 1.0
    }
}

impl Effect for RadianceCache {
    type Options = RadianceOptions;
    type Frame<I: HostImage> = RadianceFrame<I::Buffer>;
    type State = RadianceState;
    type Outcome = ();

    fn new(options: &RadianceOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        options.validate(capabilities)?;
        let slots = options.cells.next_multiple_of(BUCKET_SLOTS);
        let mut table = |name, words: u64| plan.buffer(name, 4 * words * u64::from(slots), Lifetime::History);
        Ok(Self {
            options: *options,
            slots,
            keys: table("keys", 2),
            dividers: table("dividers", 6),
            tallies: table("tallies", 5),
            light: table("light", 8),
            work: plan.buffer("work", WORK_BYTES, Lifetime::Scratch),
            claims: plan.buffer("claims", 4 * u64::from(LEVELS * options.max_training_samples), Lifetime::Scratch),
            count: plan.pipeline(&[])?,
            age: plan.pipeline(&[])?,
            survey: plan.pipeline(&[])?,
            claim: plan.pipeline(&[])?,
            gather: plan.pipeline(&[])?,
            settle: plan.pipeline(&[])?,
            answer: plan.pipeline(&[])?,
        })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut RadianceState,
        frame: &Self::Frame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        frame.validate()?;
        let (host, bytes) = (&frame.buffers, self.options.buffer_bytes());
        let queries = imports.buffer("queries", &host.queries, bytes.queries, false)?;
        let results = imports.buffer("results", &host.results, bytes.results, true)?;
        let points = imports.buffer("training_points", &host.training_points, bytes.training_points, false)?;
        let targets = imports.buffer("training_targets", &host.training_targets, bytes.training_targets, false)?;
        let counters = imports.buffer("counters", &host.counters, bytes.counters, true)?;

        let period_begins = state.advance(frame.tuning.memory_frames);
        let grid = Grid {
            camera: frame.camera_position,
            min_cell_size: frame.tuning.min_cell_size,
            cell_angle_rad: frame.tuning.cell_angle_rad,
            max_radiance: frame.tuning.max_radiance,
            max_coordinate: MAX_COORDINATE,
            previous_weight: 1.0 - state.phase,
            slots: self.slots,
            bucket_slots: BUCKET_SLOTS,
            levels: LEVELS,
            frame: state.frame,
        };
        let Self { work, keys, dividers, tallies, light, claims, .. } = *self;
        let each_slot = Size::new(self.slots, 1);
        let [each_query, each_sample] =
            [QUERY_GROUPS_OFFSET, TRAINING_GROUPS_OFFSET].map(|at| Groups::Indirect(work, at));

        let limits = count::Limits {
            queries: self.options.max_queries,
            samples: self.options.max_training_samples,
            levels: LEVELS,
            keep_counters: frame.keep_counters.into(),
        };
        recording.dispatch(self.count, Groups::Direct([1; 3]), count::Pass { limits, counters, work });
        if frame.reset {
            [keys, dividers, light].into_iter().for_each(|table| recording.clear(table));
        } else if period_begins {
            recording.cover(self.age, each_slot, age::Pass { grid, keys, dividers, light });
        }
        recording.dispatch(self.survey, each_sample, survey::Pass { grid, work, points, keys, dividers });
        let pass = claim::Pass { grid, work, points, targets, keys, dividers, tallies, claims };
        recording.dispatch(self.claim, each_sample, pass);
        recording.dispatch(self.gather, each_sample, gather::Pass { grid, work, targets, claims, tallies });
        recording.cover(self.settle, each_slot, settle::Pass { grid, tallies, light });
        recording.dispatch(
            self.answer,
            each_query,
            answer::Pass { grid, work, queries, keys, dividers, light, results },
        );
        Ok(())
    }
}
