//! Places a pair's frames on the display's slots. The slot comes first and the interpolation position follows from
//! it, so motion stays even when the rates do not divide.

use arrayvec::ArrayVec;

use super::delay::Delay;
use super::screen::Screen;
use crate::{Config, MAX_SAMPLES};

/// A slot this close to a real frame shows the real frame. The error is a pixel at 8,000 pixels a second.
pub const SNAP_NS: i64 = 125_000;

/// Two consecutive source frames.
pub struct Pair {
    pub older_ns: i64,
    pub newer_ns: i64,
    /// When the newer one arrived.
    pub arrival_ns: i64,
}

impl Pair {
    pub fn interval_ns(&self) -> i64 {
        self.newer_ns - self.older_ns
    }
}

pub struct Slot {
    pub position: f64,
    pub visible_ns: i64,
}

pub struct Plan {
    pub generated: ArrayVec<Slot, MAX_SAMPLES>,
    pub real_visible_ns: i64,
    /// The real frame falls between slots, and is shown only if the next pair leaves its slot empty.
    pub real_on_standby: bool,
}

impl Plan {
    pub fn real_only(real_visible_ns: i64) -> Self {
        Self { generated: ArrayVec::new(), real_visible_ns, real_on_standby: false }
    }
}

/// Variable refresh is driven 3% under its top rate, so that frames never wait for the display.
pub fn shortest_spacing_ns(screen: &Screen) -> i64 {
    if screen.is_fixed() { screen.period_ns } else { screen.period_ns * 100 / 97 }
}

pub struct Planner<'a> {
    pub config: &'a Config,
    pub screen: &'a Screen,
    pub delay: &'a Delay,
    pub pair: &'a Pair,
    /// When the last picture before this pair's appears.
    pub previous_ns: i64,
}

impl Planner<'_> {
    /// The first slot at least `spacing_ns` after the previous picture that a generated frame can reach.
    fn first_slot_ns(&self, spacing_ns: i64) -> i64 {
        let ready_ns = self.pair.arrival_ns + self.delay.generation_ns() + self.screen.lead_ns;
        self.screen.slot_from(ready_ns).max(self.screen.slot_near(self.previous_ns + spacing_ns))
    }

    pub fn fixed(&self, factor: u8) -> Plan {
        let refresh_ns = self.screen.period_ns;
        let factor = i64::from(factor).min(self.config.max_samples as i64 + 1);
        let (mut real_ns, mut free_ns) = (self.real_slot_ns(factor), self.first_slot_ns(refresh_ns));
        // With refreshes to spare, a late frame keeps its factor, and the next pair makes up the time.
        if self.delay.interval.mean_ns >= 2 * factor * refresh_ns {
            real_ns = real_ns.max(free_ns + (factor - 1) * refresh_ns);
        }
        let mut plan = Plan::real_only(real_ns);
        let count = ((real_ns - free_ns + SNAP_NS) / refresh_ns).min(factor - 1);
        let span_ns = (real_ns - self.previous_ns) as f64;
        let set_position = self.config.sample_position.filter(|_| factor == 2).map(f64::from);
        for index in 1..=count {
            let share = set_position.unwrap_or(index as f64 / (count + 1) as f64);
            let even_ns = self.screen.slot_near(self.previous_ns + (span_ns * share) as i64);
            let visible_ns = even_ns.min(real_ns - (count + 1 - index) * refresh_ns).max(free_ns);
            let position = set_position.unwrap_or((visible_ns - self.previous_ns) as f64 / span_ns);
            plan.generated.push(Slot { position, visible_ns });
            free_ns = visible_ns + refresh_ns;
        }
        plan
    }

    fn real_slot_ns(&self, factor: i64) -> i64 {
        let Self { screen, previous_ns, .. } = *self;
        let wanted_ns = self.pair.newer_ns + self.delay.total_ns;
        if screen.is_fixed() {
            // Keep the beat while the source's own scatter explains the difference.
            let on_beat_ns = screen.slot_near(previous_ns + factor * screen.period_ns);
            on_beat_ns.clamp(screen.slot_from(wanted_ns), screen.slot_from(wanted_ns + self.delay.interval.range_ns))
        } else {
            // A short pair may run half a refresh late rather than lose a frame.
            let frames = ((wanted_ns - previous_ns + screen.period_ns / 2) / screen.period_ns).clamp(0, factor);
            wanted_ns.max(previous_ns + frames * screen.period_ns)
        }
    }

    pub fn adaptive(&self) -> Plan {
        let Self { screen, pair, delay, .. } = *self;
        // With more slots than samples, take every second or third, so that spacing stays even.
        let slot_ns = shortest_spacing_ns(screen);
        let stride = 1 + (delay.interval.peak_ns - SNAP_NS).max(0) / (slot_ns * self.config.max_samples as i64);
        let step_ns = stride * slot_ns;

        let mut plan = Plan::real_only(0);
        let mut visible_ns = self.first_slot_ns(step_ns);
        let too_early_ns = pair.older_ns + SNAP_NS - (visible_ns - delay.total_ns);
        if too_early_ns >= 0 {
            visible_ns += (too_early_ns / step_ns + 1) * step_ns;
        }
        let real_ns = pair.newer_ns + delay.total_ns;
        while visible_ns < real_ns - SNAP_NS && plan.generated.len() < self.config.max_samples {
            let position = (visible_ns - delay.total_ns - pair.older_ns) as f64 / pair.interval_ns() as f64;
            plan.generated.push(Slot { position, visible_ns });
            visible_ns += step_ns;
        }
        plan.real_on_standby = visible_ns > real_ns + SNAP_NS;
        plan.real_visible_ns = if plan.generated.is_empty() && plan.real_on_standby {
            screen.slot_from(real_ns).max(screen.slot_near(self.previous_ns + step_ns))
        } else {
            visible_ns.max(screen.slot_from(real_ns - SNAP_NS))
        };
        plan
    }
}
