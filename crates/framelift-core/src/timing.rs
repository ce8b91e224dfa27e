use arrayvec::ArrayVec;

use crate::Recording;

/// What a context measures with GPU timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Nothing.
    #[default]
    Off,
    /// Each recording as a whole.
    Total,
    /// Each pass too, which keeps passes from overlapping and so adds a little to the total.
    Passes,
}

/// The GPU time of one recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timings {
    /// The frame that it belongs to.
    pub frame_id: u64,
    /// From before its first barrier to after its last.
    pub total_ms: f64,
    /// Each step's name and milliseconds, with [`Timing::Passes`].
    pub passes: ArrayVec<(&'static str, f64), { Recording::MAX_STEPS }>,
}

impl Timings {
    /// From a back end's timestamps: one at the start, one before the first step, one after each of the steps `timed`,
    /// and one at the end.
    pub fn from_ticks(frame_id: u64, timed: impl Iterator<Item = &'static str>, ticks: &[u64], period_ns: f32) -> Self {
        let ms = |from: u64, to: u64| to.saturating_sub(from) as f64 * f64::from(period_ns) * 1e-6;
        let passes = timed.zip(ticks[1..].windows(2)).map(|(name, pair)| (name, ms(pair[0], pair[1])));
        Self { frame_id, total_ms: ms(ticks[0], ticks[ticks.len() - 1]), passes: passes.collect() }
    }
}
