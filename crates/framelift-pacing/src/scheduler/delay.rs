//! Chooses the delay from content time to shown time. Motion is even while it stands still, so it moves only when
//! it must: up at once, down gently.

use super::plan::{Pair, SNAP_NS};
use super::recent::{Recent, Summary};
use super::screen::Screen;
use crate::{Config, Mode, Policy};

/// The delay glides by at most this fraction of a source period a frame, which changes speed by 3%.
const GLIDE_DIVISOR: i64 = 32;
/// Until a request has been timed, it is taken to need this fraction of a source period.
const FIRST_GUESS_DIVISOR: i64 = 4;

pub struct Delay {
    intervals: Recent,
    latencies: Recent,
    needs: Recent,
    generations: Recent,
    /// From one frame's content time to the next.
    pub interval: Summary,
    /// From content time to arrival.
    pub latency: Summary,
    /// From arrival to the end of the request.
    pub generation: Option<Summary>,
    pub total_ns: i64,
    /// Frames left in which to glide up from an aligned delay to the floor.
    grace_frames: i64,
}

impl Delay {
    pub fn new() -> Self {
        Self {
            intervals: Recent::EMPTY,
            latencies: Recent::EMPTY,
            needs: Recent::EMPTY,
            generations: Recent::EMPTY,
            interval: Summary::default(),
            latency: Summary::default(),
            generation: None,
            total_ns: 0,
            grace_frames: 0,
        }
    }

    /// What frames needed under other settings says nothing of the new ones.
    pub fn forget_needs(&mut self) {
        self.needs = Recent::EMPTY;
    }

    fn tolerance_ns(&self) -> i64 {
        self.interval.peak_ns / 2
    }

    pub fn observe_source(&mut self, pair: &Pair) {
        self.interval = self.intervals.push(pair.interval_ns(), |level_ns| level_ns / 2);
        let tolerance_ns = self.tolerance_ns();
        self.latency = self.latencies.push(pair.arrival_ns - pair.newer_ns, |_| tolerance_ns);
    }

    pub fn observe_generation(&mut self, duration_ns: i64) {
        let tolerance_ns = self.tolerance_ns();
        self.generation = Some(self.generations.push(duration_ns, |_| tolerance_ns));
    }

    /// How long a request should be allowed.
    pub fn generation_ns(&self) -> i64 {
        self.generation.map_or(self.interval.mean_ns / FIRST_GUESS_DIVISOR, |generation| generation.peak_ns)
    }

    /// Brings `total_ns` up to date with a pair that [`Self::observe_source`] has seen.
    pub fn update(&mut self, pair: &Pair, config: &Config, screen: &Screen) {
        let tolerance_ns = self.tolerance_ns();
        let need_ns = pair.arrival_ns - pair.newer_ns + self.first_sample_age_ns(pair, config, screen);
        let need = self.needs.push(need_ns, |_| tolerance_ns);
        let scatter_ns = need.range_ns + self.generation.map_or(0, |generation| generation.range_ns);

        // `room_ns` is how far above the floor the delay may rest without breaking the documented bound.
        let refresh_ns = screen.period_ns;
        let (headroom_ns, room_ns) = match (config.policy, config.mode) {
            (Policy::Balanced, _) => (0, refresh_ns),
            (Policy::Quality, Mode::Adaptive) => (refresh_ns / 2, refresh_ns / 2),
            (Policy::Quality, _) => (refresh_ns, refresh_ns),
        };
        let floor_ns = need.peak_ns + self.generation_ns() + screen.lead_ns + headroom_ns;
        // The worst frame so far is rarely the worst to come, so step past it: once settled, only by as much again.
        let reserve_ns = (scatter_ns / 2).min(room_ns / 2);
        let aligned_ns = self.aligned_ns(pair, floor_ns, config, screen);
        self.grace_frames = if aligned_ns.is_some() { GLIDE_DIVISOR } else { (self.grace_frames - 1).max(0) };
        let mut target_ns = floor_ns + reserve_ns;
        if self.grace_frames > 0 {
            // The floor allows for any phase between source and display; this pair's own phase may need less.
            self.total_ns = self.total_ns.max(screen.slot_from(pair.older_ns + floor_ns) - refresh_ns - pair.older_ns);
        } else {
            // Where a fixed factor picks its own refreshes, a result that is a little late takes a later one and depicts a
            // later moment. That costs no evenness, as a step in the delay would.
            let is_pliant = !screen.is_fixed() && matches!(config.mode, Mode::Fixed(_));
            let give_ns = if is_pliant { reserve_ns / 2 } else { 0 };
            if self.needs.is_settling() {
                self.total_ns = self.total_ns.max(target_ns);
            } else if self.total_ns + give_ns < floor_ns {
                self.total_ns = floor_ns + reserve_ns.min(floor_ns - self.total_ns);
            }
            target_ns = self.total_ns.min(floor_ns + 2 * scatter_ns);
        }
        self.total_ns = self.total_ns.min(floor_ns + room_ns);

        let target_ns = aligned_ns.unwrap_or(target_ns).min(floor_ns + room_ns);
        let glide_ns = self.interval.mean_ns / GLIDE_DIVISOR;
        self.total_ns += (target_ns - self.total_ns).clamp(-glide_ns, glide_ns);
    }

    /// How much older than the pair's newer frame its first generated frame can be.
    fn first_sample_age_ns(&self, pair: &Pair, config: &Config, screen: &Screen) -> i64 {
        let Mode::Fixed(factor) = config.mode else { return pair.interval_ns() };
        // On a fixed display the frames sit on refreshes, so their spacing does not follow this pair's jitter.
        let span_ns = if screen.is_fixed() { self.interval.mean_ns } else { pair.interval_ns() };
        let even_ns = span_ns - span_ns / i64::from(factor);
        match config.sample_position {
            Some(position) if factor == 2 => even_ns.max((span_ns as f64 * f64::from(1.0 - position)) as i64),
            _ => even_ns,
        }
    }

    /// When the rates divide, the least delay that puts real frames on refreshes. They then need no generating, and the
    /// first generated frame is a whole refresh into its pair, so this is below the floor.
    fn aligned_ns(&self, pair: &Pair, floor_ns: i64, config: &Config, screen: &Screen) -> Option<i64> {
        let past_multiple_ns = self.interval.mean_ns % screen.period_ns;
        let drift_ns = past_multiple_ns.min(screen.period_ns - past_multiple_ns);
        let steady = drift_ns <= SNAP_NS / 2 && self.interval.range_ns <= 2 * SNAP_NS;
        // Leave time to glide to the next refresh before drift takes this one out of reach.
        let least_ns = floor_ns - screen.period_ns + drift_ns * GLIDE_DIVISOR;
        (config.mode == Mode::Adaptive && screen.is_fixed() && steady)
            .then(|| screen.slot_from(pair.newer_ns + least_ns) - pair.newer_ns)
    }
}
