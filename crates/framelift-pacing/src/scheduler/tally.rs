//! Keeps the counts and the measured delay.

use super::screen::Sent;
use crate::{SECOND_NS, Stats};

/// Means follow about this many pictures.
const MEAN_PICTURES: i64 = 16;

/// After this many pictures with no feedback, the means go back to following the plan.
const MOST_UNREPORTED: u32 = 64;

#[derive(Default)]
pub struct Tally {
    pub stats: Stats,
    last_shown_ns: i64,
    shown_interval_ns: i64,
    pictures: i64,
    unreported: u32,
}

impl Tally {
    fn presented_count(&mut self, sent: &Sent) -> &mut u64 {
        if sent.picture.is_real() { &mut self.stats.presented_real } else { &mut self.stats.presented_generated }
    }

    pub fn presented(&mut self, sent: &Sent) {
        if sent.repeat {
            return;
        }
        *self.presented_count(sent) += 1;
        self.unreported = self.unreported.saturating_add(1);
        self.stats.measured &= self.unreported <= MOST_UNREPORTED;
        if !self.stats.measured {
            self.appeared(sent, sent.visible_ns);
        }
    }

    pub fn shown(&mut self, sent: &Sent, shown_ns: i64) {
        if sent.repeat {
            return;
        }
        if shown_ns == 0 {
            *self.presented_count(sent) -= 1;
            self.stats.dropped += 1;
            return;
        }
        if !self.stats.measured {
            *self = Self { stats: Stats { measured: true, ..self.stats }, ..Self::default() };
        }
        self.unreported = 0;
        self.appeared(sent, shown_ns);
    }

    fn appeared(&mut self, sent: &Sent, shown_ns: i64) {
        let follow = |mean: &mut i64, value: i64, count: i64| *mean += (value - *mean) / count.min(MEAN_PICTURES);
        if self.pictures > 0 && shown_ns > self.last_shown_ns {
            follow(&mut self.shown_interval_ns, shown_ns - self.last_shown_ns, self.pictures);
            self.stats.shown_hz = SECOND_NS as f64 / self.shown_interval_ns.max(1) as f64;
        }
        self.pictures += 1;
        self.last_shown_ns = self.last_shown_ns.max(shown_ns);
        let delay_ns = shown_ns - sent.content_ns;
        follow(&mut self.stats.delay_ns, delay_ns, self.pictures);
        follow(&mut self.stats.added_delay_ns, delay_ns - sent.base_delay_ns, self.pictures);
    }
}
