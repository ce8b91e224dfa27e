//! Figures from what a display showed.

use std::ops::Range;

use super::world::Trace;
use super::{Setup, WARM_UP_FRAMES};
use crate::Stats;

/// A picture that appeared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    /// When it appeared.
    pub shown_ns: u64,
    /// The moment that it depicts.
    pub time_ns: u64,
    /// The host rendered it.
    pub real: bool,
}

impl Shown {
    /// Shown time minus content time. Motion is even when this is constant.
    pub const fn delay_ns(&self) -> i64 {
        self.shown_ns as i64 - self.time_ns as i64
    }
}

/// How evenly some pictures appeared, on a simulated display or a real one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cadence {
    /// Times that a new picture was due and none came.
    pub missed_refreshes: u64,
    /// The spread of shown time minus content time, from the 1st to the 99th percentile.
    pub error_spread_ns: u64,
    /// The mean of shown time minus content time.
    pub mean_delay_ns: i64,
}

impl Cadence {
    /// Measures pictures, in the order of showing, that should have come every `due_interval_ns`.
    pub fn of(shown: &[Shown], due_interval_ns: u64) -> Self {
        let mut delays_ns: Vec<i64> = shown.iter().map(Shown::delay_ns).collect();
        delays_ns.sort_unstable();
        let Some(last) = delays_ns.len().checked_sub(1) else { return Self::default() };
        Self {
            missed_refreshes: shown.windows(2).map(|pair| missed(pair, due_interval_ns)).fold(0, u64::saturating_add),
            error_spread_ns: delays_ns[last - last / 100].abs_diff(delays_ns[last / 100]),
            mean_delay_ns: (delays_ns.iter().copied().map(i128::from).sum::<i128>() / delays_ns.len() as i128) as i64,
        }
    }
}

/// An interval counts as a miss from one and a half times its due length.
fn missed(pair: &[Shown], due_interval_ns: u64) -> u64 {
    let interval_ns = pair[1].shown_ns.saturating_sub(pair[0].shown_ns);
    ((interval_ns + due_interval_ns / 2) / due_interval_ns.max(1)).saturating_sub(1)
}

/// The result of a run, after its warm-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Times that a new picture was due and none came, those during a fault included.
    pub missed_refreshes: u64,
    /// The spread of shown time minus content time, from the 1st to the 99th percentile.
    pub error_spread_ns: u64,
    /// The same for the open-loop pacer.
    pub open_loop_spread_ns: u64,
    /// The mean of shown time minus content time, less what real frames pay anyway: the usual time from content to
    /// arrival, and the present lead.
    pub added_delay_ns: i64,
    /// The most that any picture had added.
    pub max_added_delay_ns: i64,
    /// The longest step of content time between source frames.
    pub longest_source_interval_ns: u64,
    /// Source frames from the fault's end to the last missed refresh.
    pub recovery_frames: usize,
    /// When the fault lasted.
    pub fault_ns: Option<Range<u64>>,
    /// Each source frame's content time and arrival, the warm-up's included.
    pub sources: Vec<(u64, u64)>,
    /// What the display showed.
    pub shown: Vec<Shown>,
    /// What it showed under the open-loop pacer.
    pub open_loop_shown: Vec<Shown>,
    /// The scheduler's own account of the whole run.
    pub stats: Stats,
}

impl Trace {
    /// Leaves out the warm-up, and the last source frame, which has no next pair to hand over to.
    fn trim(mut self) -> Self {
        let kept_ns = self.sources[WARM_UP_FRAMES].0..self.sources[self.sources.len() - 2].0;
        (self.shown, self.refreshes_ns) =
            std::iter::zip(self.shown, self.refreshes_ns).filter(|(shown, _)| kept_ns.contains(&shown.time_ns)).unzip();
        self
    }
}

impl Report {
    pub(super) fn new(setup: &Setup, closed: Trace, open: Trace, stats: Stats) -> Self {
        let (Trace { sources: all_sources, shown, refreshes_ns, fault_ns }, open) = (closed.trim(), open.trim());
        let sources = &all_sources[WARM_UP_FRAMES..];
        let misses: Vec<(u64, u64)> = std::iter::zip(shown.windows(2), refreshes_ns)
            .map(|(pair, refresh_ns)| (pair[1].shown_ns, missed(pair, setup.due_interval_ns(refresh_ns))))
            .filter(|&(_, count)| count > 0)
            .collect();
        let recovery_ns = fault_ns.as_ref().map_or(0, |fault_ns| fault_ns.end)..misses.last().map_or(0, |miss| miss.0);
        let recovering =
            sources.iter().filter(|(_, arrival_ns)| fault_ns.is_some() && recovery_ns.contains(arrival_ns));

        let mut latencies_ns: Vec<i64> = sources.iter().map(|&(time, arrival)| arrival as i64 - time as i64).collect();
        latencies_ns.sort_unstable();
        let base_ns = latencies_ns[latencies_ns.len() / 2] + setup.display.present_lead_ns as i64;
        let cadence = Cadence::of(&shown, u64::from(u32::MAX));
        Self {
            missed_refreshes: misses.iter().map(|miss| miss.1).sum(),
            error_spread_ns: cadence.error_spread_ns,
            open_loop_spread_ns: Cadence::of(&open.shown, u64::from(u32::MAX)).error_spread_ns,
            added_delay_ns: cadence.mean_delay_ns - base_ns,
            max_added_delay_ns: shown.iter().map(Shown::delay_ns).max().unwrap_or(base_ns) - base_ns,
            longest_source_interval_ns: sources.windows(2).map(|pair| pair[1].0 - pair[0].0).max().unwrap_or(0),
            recovery_frames: recovering.count(),
            fault_ns,
            sources: all_sources,
            shown,
            open_loop_shown: open.shown,
            stats,
        }
    }
}
