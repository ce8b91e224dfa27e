//! Finds the refresh rate where the driver does not say it, by showing one picture until FIFO has to wait.

use std::time::Duration;

use framelift_core::Result;
use framelift_pacing::RefreshEstimator;

use super::swapchain::{Attempt, Swapchain};
use super::{Feedback, now_ns};

/// Timing this many refreshes gives the rate to about a thousandth.
const REFRESHES: usize = 20;
const PRESENT_TIMEOUT_NS: u64 = 250_000_000;

/// What calibration found.
pub enum Found {
    RateHz(f64),
    /// FIFO took more presents than it has images, and never waited.
    NoWaiting,
    Nothing,
}

/// Calls `show` back to back, for about half a second at 60 Hz.
pub fn calibrate(
    swapchain: &mut Swapchain,
    feedback: Feedback,
    mut show: impl FnMut(&mut Swapchain) -> Result<Attempt>,
) -> Result<Found> {
    let (mut estimator, mut period_ns) = (RefreshEstimator::default(), None);
    let mut refreshes_ns: Vec<u64> = Vec::new();
    let patience = swapchain.image_count() + 2;
    for presents in 1..=patience + 2 * REFRESHES {
        let attempt = show(swapchain)?;
        let refresh_ns = match feedback {
            // Two presents stay queued, so that a late wake-up leaves no refresh empty.
            Feedback::Wait if presents > 2 => {
                (swapchain.wait_for_present(swapchain.presents - 2, PRESENT_TIMEOUT_NS) == Ok(true)).then(now_ns)
            }
            _ => attempt.freed_by.map(|(_, freed_ns)| freed_ns),
        };
        if let (Some(refresh_ns), Some(last_ns)) = (refresh_ns, refreshes_ns.last()) {
            estimator.observe(refresh_ns - last_ns);
            period_ns = estimator.period_ns().or(period_ns);
        }
        refreshes_ns.extend(refresh_ns);
        if attempt.read.is_some() && presents >= patience && refreshes_ns.is_empty() && feedback == Feedback::None {
            return Ok(Found::NoWaiting);
        }
        let hopeless = attempt.read.is_none() || (presents >= patience && refreshes_ns.is_empty());
        if hopeless || (period_ns.is_some() && refreshes_ns.len() > REFRESHES) {
            break;
        }
    }
    let Some(period_ns) = period_ns else { return Ok(Found::Nothing) };
    let queued = if feedback == Feedback::Wait { 2 } else { swapchain.image_count() as u64 };
    std::thread::sleep(Duration::from_nanos(queued * period_ns));

    // Long spans give precision, and their median is proof against a late wake-up at either end.
    let spans_ns =
        refreshes_ns.iter().zip(&refreshes_ns[refreshes_ns.len() / 2..]).map(|(from, to)| (to - from) as f64);
    let mut rates_hz: Vec<_> = spans_ns.map(|span_ns| 1e9 * (span_ns / period_ns as f64).round() / span_ns).collect();
    rates_hz.sort_by(f64::total_cmp);
    let rate_hz = rates_hz[rates_hz.len() / 2];
    // Displays run at a whole rate or a thousandth under it. With no feedback, guessing low repeats a rare refresh,
    // where guessing high would fill the queue.
    Ok(Found::RateHz(rate_hz.round() / 1.001))
}
