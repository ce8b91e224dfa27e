//! Follows the small things that the host's motion does not carry. `speck.wgsl` says what they are.

use glam::Vec2;

use super::analysis::{Analysis, GenerateState};
use crate::shaders::generate_specks_speck::SpeckGrid;
use crate::shaders::{
    generate_specks_pair as pair, generate_specks_peaks as peaks, generate_specks_residue as residue,
    generate_specks_splat as splat,
};
use crate::{Buffer, Format, Groups, Image, Lifetime, PingPong, Pipeline, Plan, Recording, Result, Size};

/// The size of `Speck`.
const SPECK_BYTES: u64 = 40;
/// Specks grow with the picture, so a finer grid would only shorten the search's reach.
const MOST_LINES: u32 = 400;

#[derive(Debug)]
pub struct Specks {
    size: Size,
    buckets: Size,
    residues: PingPong<Image>,
    peak_image: Image,
    lists: PingPong<Buffer>,
    residue: Pipeline<residue::Pass>,
    peaks: Pipeline<peaks::Pass>,
    pair: Pipeline<pair::Pass>,
    splat: Pipeline<splat::Pass>,
}

impl Specks {
    pub fn new(flow_size: Size, plan: &mut Plan) -> Result<Self> {
        let size = flow_size.div_ceil(flow_size.lines().div_ceil(MOST_LINES).max(1));
        let buckets = size.div_ceil(peaks::BUCKET_CELLS);
        Ok(Self {
            size,
            buckets,
            residues: plan.ping_pong("residue", Format::Rgba16Float, size),
            peak_image: plan.image("peaks", Format::Rgba16Float, buckets, Lifetime::Scratch),
            lists: PingPong([(); 2].map(|()| plan.buffer("specks", SPECK_BYTES * buckets.area(), Lifetime::History))),
            residue: plan.pipeline(&[])?,
            peaks: plan.pipeline(&[])?,
            pair: plan.pipeline(&[])?,
            splat: plan.pipeline(&[])?,
        })
    }

    /// How many keys [`splat`](Self::splat) writes.
    pub fn key_count(&self) -> u64 {
        self.size.area()
    }

    pub fn grid(&self, picture: Size, first_key: u32) -> SpeckGrid {
        let cell_px = (Vec2::from(picture.to_f32()) / Vec2::from(self.size.to_f32())).into();
        SpeckGrid { size: self.size.to_f32(), cell_px, buckets: self.buckets.to_i32(), first_key }
    }

    /// Those of the latest pair.
    pub fn list(&self, state: &GenerateState) -> Buffer {
        self.lists.current(state.turn)
    }

    /// Must directly follow the analysis of a pair with geometry, whose scratch images it reads.
    pub fn find(&self, speck_grid: SpeckGrid, analysis: &Analysis, state: &GenerateState, recording: &mut Recording) {
        let ([earlier_level, later_level], tally) = (analysis.estimator.finest_frames(), analysis.estimator.tally);
        let (guide, residue, peaks) = (analysis.guide_image, self.residues.current(state.turn), self.peak_image);
        let pass = residue::Pass { speck_grid, earlier_level, later_level, guide, tally, residue };
        recording.cover(self.residue, self.size, pass);
        recording.cover(self.peaks, self.buckets, peaks::Pass { speck_grid, residue, peaks });
        let constants = pair::Constants { stretch: state.stretch() };
        let (last_specks, specks) = (self.lists.previous(state.turn), self.list(state));
        let last_residue = self.residues.previous(state.turn);
        let pass = pair::Pass { constants, speck_grid, residue, last_residue, peaks, guide, last_specks, specks };
        recording.dispatch(self.pair, Groups::Direct([self.buckets.width, self.buckets.height, 1]), pass);
    }

    /// Leaves each speck's key where it lies at `time`.
    pub fn splat(
        &self,
        speck_grid: SpeckGrid,
        state: &GenerateState,
        time: f32,
        keys: Buffer,
        recording: &mut Recording,
    ) {
        let pass = splat::Pass { constants: splat::Constants { time }, speck_grid, specks: self.list(state), keys };
        recording.cover(self.splat, Size::new(self.buckets.width, self.buckets.height * splat::DISC_ROWS), pass);
    }
}
