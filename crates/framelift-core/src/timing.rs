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
