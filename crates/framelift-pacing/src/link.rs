//! For hosts that a display link, such as `CAMetalDisplayLink`, calls once a refresh with times in seconds.

use crate::{Display, Present, RefreshEstimator, SECOND_NS, Scheduler, period_ns};

/// A period that differs by more than this fraction is another display mode's; feedback follows smaller drifts.
const NEW_MODE_DIVISOR: u64 = 50;

/// A time of `CACurrentMediaTime`'s kind, as the scheduler takes it. Zero, which says that a frame was dropped, stays
/// zero, and so does what is no time.
///
/// ```
/// assert_eq!(framelift_pacing::link::nanoseconds(86_400.25), 86_400_250_000_000);
/// assert_eq!(framelift_pacing::link::nanoseconds(f64::NAN), 0);
/// ```
pub fn nanoseconds(seconds: f64) -> u64 {
    (seconds * SECOND_NS as f64).round() as u64
}

/// Passes a display link's times to a scheduler, and tells it when the link changes its rate.
#[derive(Clone, Debug)]
pub struct DisplayLink {
    period_ns: u64,
    estimator: RefreshEstimator,
    last_visible_ns: Option<u64>,
}

impl DisplayLink {
    /// For a scheduler that was created with `display`.
    pub fn new(display: Display) -> Self {
        let period_ns = period_ns(display.rate_hz) as u64;
        Self { period_ns, estimator: RefreshEstimator::default(), last_visible_ns: None }
    }

    /// What to present in this update, given its `targetTimestamp`, by which present must be called, and its
    /// `targetPresentationTimestamp`. With `None`, the last picture stays. Report the drawable's `presentedTime`
    /// through [`nanoseconds`] to [`Scheduler::shown`].
    pub fn update(&mut self, scheduler: &Scheduler, target_s: f64, target_presentation_s: f64) -> Option<Present> {
        let visible_ns = nanoseconds(target_presentation_s);
        if let Some(last_ns) = self.last_visible_ns.replace(visible_ns) {
            self.estimator.observe(visible_ns.saturating_sub(last_ns));
        }
        let is_new = |&found_ns: &u64| found_ns.abs_diff(self.period_ns) > self.period_ns / NEW_MODE_DIVISOR;
        if let Some(found_ns) = self.estimator.period_ns().filter(is_new) {
            self.period_ns = found_ns;
            let display = Display::fixed(SECOND_NS as f64 / found_ns as f64);
            scheduler.set_display(display).expect("the estimator finds only rates that a display could have");
        }
        scheduler.decide_for_refresh(nanoseconds(target_s), visible_ns)
    }
}
