use arrayvec::ArrayVec;

/// Enough intervals for a median that shrugs off a few late wake-ups.
const INTERVALS: usize = 9;
/// The middle intervals agree to this fraction of a period, or they are not a display's.
const AGREEMENT_DIVISOR: u64 = 16;
/// No display is faster than 1000 Hz; a FIFO queue that drains faster is not waiting for one.
const SHORTEST_PERIOD_NS: u64 = 1_000_000;
/// Nor is one slower than 10 Hz; compositors throttle hidden windows to less.
const LONGEST_PERIOD_NS: u64 = 100_000_000;

/// Finds a display's refresh period from the intervals between frames that were queued back to back.
///
/// ```
/// let mut estimator = framelift_pacing::RefreshEstimator::default();
/// for interval_ms in [10, 10, 20, 10, 10, 10, 3, 10, 10] {
///     estimator.observe(interval_ms * 1_000_000);
/// }
/// assert_eq!(estimator.period_ns(), Some(10_000_000));
/// ```
#[derive(Clone, Debug, Default)]
pub struct RefreshEstimator {
    intervals_ns: ArrayVec<u64, INTERVALS>,
}

impl RefreshEstimator {
    /// Notes the time between two consecutive frames' appearances.
    pub fn observe(&mut self, interval_ns: u64) {
        if self.intervals_ns.is_full() {
            self.intervals_ns.remove(0);
        }
        self.intervals_ns.push(interval_ns);
    }

    /// The period, once the last nine intervals mostly agree on one that a display could have.
    pub fn period_ns(&self) -> Option<u64> {
        let mut sorted_ns = self.intervals_ns.clone().into_inner().ok()?;
        sorted_ns.sort_unstable();
        let [_, _, low_ns, .., high_ns, _, _] = sorted_ns;
        let middle_ns = &sorted_ns[2..INTERVALS - 2];
        (low_ns >= SHORTEST_PERIOD_NS && high_ns <= LONGEST_PERIOD_NS && high_ns - low_ns <= low_ns / AGREEMENT_DIVISOR)
            .then(|| middle_ns.iter().sum::<u64>() / middle_ns.len() as u64)
    }
}
