//! The scheduler's state machine.

use super::delay::Delay;
use super::health::{Health, Job};
use super::plan::{Pair, Plan, Planner, shortest_spacing_ns};
use super::screen::{Screen, Sent};
use super::tally::Tally;
use super::timeline::{Entry, Next, Role, Timeline};
use super::{signed, unsigned};
use crate::{
    Bypass, Config, Decision, Display, Error, Mode, Outcome, Picture, Policy, Present, Queueing, Request, SECOND_NS,
    Sample, SourceFrame, Stats, Submission, period_ns,
};

/// Frames further apart than this are a pause, not motion, even on a software driver.
const LONGEST_PAIR_NS: i64 = 4 * SECOND_NS;
/// Queueing a pair ahead takes an image for each of its refreshes, and no swapchain has more than about this many.
const MOST_REFRESHES_AHEAD: i64 = 8;
/// Having stepped aside for the source's rate, generation resumes this far inside the limit, so that it does not flap.
const RESUME_MARGIN: f64 = 1.04;
/// Positions stay this far inside the pair, so that they are still inside it as `f32`.
const LEAST_POSITION: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Newest {
    id: u64,
    time_ns: i64,
    arrival_ns: i64,
    visible_ns: i64,
}

pub struct State {
    pub config: Config,
    pub screen: Screen,
    delay: Delay,
    health: Health,
    timeline: Timeline,
    tally: Tally,
    newest: Option<Newest>,
    /// The next frame has nothing to pair with.
    flushed: bool,
    /// Why the source's rate rules generation out, if it does.
    rate_bypass: Option<Bypass>,
    presents: u64,
}

impl State {
    pub fn new(config: Config, display: Display) -> Self {
        Self {
            config,
            screen: Screen::new(display),
            delay: Delay::new(),
            health: Health::default(),
            timeline: Timeline::new(),
            tally: Tally::default(),
            newest: None,
            flushed: false,
            rate_bypass: None,
            presents: 0,
        }
    }

    pub fn configure(&mut self, config: Config) {
        if (config.mode, config.sample_position) != (self.config.mode, self.config.sample_position) {
            self.delay.forget_needs();
        }
        self.config = config;
    }

    pub fn flush(&mut self) {
        self.timeline.clear(&mut self.tally);
        self.flushed = true;
    }

    pub fn submit(&mut self, frame: SourceFrame, arrival_ns: u64) -> Result<Submission, Error> {
        frame.validate(self.newest.map(|newest| SourceFrame::new(newest.id, unsigned(newest.time_ns))), arrival_ns)?;
        let (newer_ns, arrival_ns) = (signed(frame.time_ns), signed(arrival_ns));
        let pair = Pair { older_ns: self.newest.map_or(0, |newest| newest.time_ns), newer_ns, arrival_ns };
        let bypass = self.observe(frame, &pair);
        let plan = self.plan(&pair, bypass);

        let too_long = self.delay.interval.mean_ns > MOST_REFRESHES_AHEAD * self.screen.period_ns;
        let queueing = match self.config.queueing {
            _ if plan.generated.is_empty() => Queueing::JustInTime,
            Queueing::Ahead if !self.screen.is_fixed() || too_long => Queueing::JustInTime,
            queueing => queueing,
        };
        let bypass = bypass.or(plan.generated.is_empty().then_some(Bypass::NoSlot));
        let submission = match bypass {
            Some(reason) => Submission::Bypass(reason),
            None => Submission::Generate(self.start_request(frame.id, &pair, &plan, queueing)),
        };
        let visible_ns = plan.real_visible_ns;
        let role = if plan.real_on_standby { Role::Standby } else { Role::Real };
        let picture = Picture::Real { frame: frame.id };
        self.timeline.push(Entry { picture, role, content_ns: newer_ns, visible_ns, queueing }, &mut self.tally);

        self.newest = Some(Newest { id: frame.id, time_ns: newer_ns, arrival_ns, visible_ns });
        self.flushed = false;
        let stats = &mut self.tally.stats;
        stats.source_frames += 1;
        stats.bypassed += u64::from(bypass.is_some());
        stats.bypass = bypass;
        Ok(submission)
    }

    /// Learns from a frame, and says why nothing may be generated for it.
    fn observe(&mut self, frame: SourceFrame, pair: &Pair) -> Option<Bypass> {
        let unhealthy = self.health.next_frame(pair.arrival_ns, self.config.cooldown_frames);
        let consecutive = self.newest.is_some_and(|newest| frame.id - newest.id == 1);
        let is_pause = pair.interval_ns() > LONGEST_PAIR_NS;
        if consecutive && !is_pause {
            self.delay.observe_source(pair);
            self.delay.update(pair, &self.config, &self.screen);
            self.rate_bypass = self.judge_rate();
        }
        if self.config.mode == Mode::Off {
            Some(Bypass::Off)
        } else if frame.reset || self.flushed || self.newest.is_none() {
            Some(Bypass::Reset)
        } else if !consecutive {
            Some(Bypass::FrameGap)
        } else if is_pause {
            Some(Bypass::SourceTooSlow)
        } else {
            self.rate_bypass.or(unhealthy)
        }
    }

    fn judge_rate(&self) -> Option<Bypass> {
        let (least_hz, share) = match self.config.mode {
            Mode::Adaptive => (self.config.min_source_hz, self.config.max_source_share),
            Mode::Off | Mode::Fixed(_) => (0.0, 1.0),
        };
        let margin = |reason| if self.rate_bypass == Some(reason) { RESUME_MARGIN } else { 1.0 };
        let interval_ns = self.delay.interval.mean_ns as f64;
        // Rounding must not make a source that matches the display look slower than it.
        let fastest_ns = (shortest_spacing_ns(&self.screen) + 1) as f64 / share;
        if interval_ns <= fastest_ns * margin(Bypass::SourceFastEnough) {
            Some(Bypass::SourceFastEnough)
        } else if interval_ns * least_hz * margin(Bypass::SourceTooSlow) > SECOND_NS as f64 {
            Some(Bypass::SourceTooSlow)
        } else {
            None
        }
    }

    fn plan(&mut self, pair: &Pair, bypass: Option<Bypass>) -> Plan {
        let previous_ns = self.timeline.end_ns(&self.screen);
        let planner = Planner { config: &self.config, screen: &self.screen, delay: &self.delay, pair, previous_ns };
        let soonest_ns = self.screen.slot_from(pair.arrival_ns + self.screen.lead_ns);
        let was_generating = self.tally.stats.source_frames > 0 && self.tally.stats.bypass.is_none();
        let mut plan = match (bypass, self.config.mode) {
            (None, Mode::Fixed(factor)) => planner.fixed(factor),
            (None, _) => planner.adaptive(),
            // A break of one frame keeps the beat. A longer one sheds the delay, which buys nothing.
            (Some(Bypass::Reset | Bypass::FrameGap | Bypass::Busy), _) if was_generating && !self.flushed => {
                Plan::real_only(self.screen.slot_from(pair.newer_ns + self.delay.total_ns))
            }
            (Some(_), _) => Plan::real_only(soonest_ns),
        };
        if plan.generated.is_empty() && !plan.real_on_standby {
            if bypass.is_some() {
                self.timeline.confirm_standby();
            }
            let wanted_ns = plan.real_visible_ns.max(soonest_ns);
            let outruns_display = pair.interval_ns() < self.screen.period_ns;
            // Frames that come faster than refreshes replace each other, and none may wait two refreshes behind
            // another, or a queue would form.
            let crowded_ns = if outruns_display { -1 } else { 3 } * self.screen.period_ns / 2;
            self.timeline.withdraw_real(wanted_ns + crowded_ns, &mut self.tally);
            plan.real_visible_ns = wanted_ns.max(self.screen.slot_after(self.timeline.end_ns(&self.screen)));
        }
        plan
    }

    fn start_request(&mut self, frame: u64, pair: &Pair, plan: &Plan, queueing: Queueing) -> Request {
        let mut request = Request { frame, samples: Default::default(), probe: self.health.is_probing() };
        let generation_ns = self.delay.generation.map_or(self.delay.generation_ns(), |generation| generation.mean_ns);
        let expected_ns = pair.arrival_ns + generation_ns;
        for (index, slot) in plan.generated.iter().enumerate() {
            let position = slot.position.clamp(LEAST_POSITION, 1.0 - LEAST_POSITION);
            let content_ns = pair.older_ns + (position * pair.interval_ns() as f64).round() as i64;
            let visible_ns = slot.visible_ns;
            // Past halfway to the next picture, showing this one late is worse than leaving it out.
            let next_ns = plan.generated.get(index + 1).map_or(plan.real_visible_ns, |next| next.visible_ns);
            let expiry_ns = visible_ns + (next_ns - visible_ns) / 2;
            let deadline_ns = visible_ns - self.screen.lead_ns;
            let ready_by_ns = match self.config.policy {
                Policy::Balanced => deadline_ns,
                Policy::Quality => expiry_ns - self.screen.lead_ns,
            };
            let (picture, role) = (
                Picture::Generated { frame, index },
                Role::Generated { expected_ns, ready_by_ns, expiry_ns, ready: false },
            );
            self.timeline.push(Entry { picture, role, content_ns, visible_ns, queueing }, &mut self.tally);
            request.samples.push(Sample {
                position: position as f32,
                time_ns: unsigned(content_ns),
                ready_by_ns: unsigned(ready_by_ns),
                deadline_ns: unsigned(deadline_ns),
                visible_ns: unsigned(visible_ns),
                expiry_ns: unsigned(expiry_ns),
            });
        }
        let ready_by_ns = signed(request.samples[0].ready_by_ns);
        self.health.job =
            Some(Job { frame, arrival_ns: pair.arrival_ns, ready_by_ns, missed: false, blocked_next: false });
        request
    }

    pub fn finish(&mut self, frame: u64, outcome: Outcome, now_ns: i64) {
        let succeeded = outcome == Outcome::Ready;
        let Some(job) = self.health.finish(frame, succeeded, now_ns, self.config.cooldown_frames) else { return };
        if succeeded && !job.blocked_next {
            self.delay.observe_generation((now_ns - job.arrival_ns).clamp(0, LONGEST_PAIR_NS));
        }
        self.timeline.request_finished(succeeded, now_ns, &mut self.tally);
        self.screen.request_finished(now_ns);
    }

    pub fn decide(&mut self, now_ns: i64) -> Decision {
        let (entry, repeat) = match self.timeline.next(now_ns, &self.screen, &mut self.tally) {
            Next::Present { entry, repeat } => (entry, repeat),
            Next::WaitUntil(time_ns) => return Decision::WaitUntil(unsigned(time_ns)),
            Next::Idle => return Decision::Idle,
        };
        self.presents += 1;
        let Entry { picture, content_ns, visible_ns, .. } = entry;
        let sent = Sent {
            id: self.presents,
            picture,
            repeat,
            content_ns,
            base_delay_ns: self.delay.latency.mean_ns + self.screen.lead_ns,
            visible_ns,
            handed_ns: (!entry.is_pending()).then_some(now_ns),
        };
        self.screen.send(sent);
        self.tally.presented(&sent);
        Decision::Present(Present {
            id: sent.id,
            picture,
            repeat,
            time_ns: unsigned(content_ns),
            deadline_ns: unsigned(visible_ns - self.screen.lead_ns),
            visible_ns: unsigned(visible_ns),
        })
    }

    pub fn shown(&mut self, present_id: u64, shown_ns: i64) {
        if let Some(sent) = self.screen.feedback(present_id, shown_ns) {
            self.tally.shown(&sent, shown_ns);
        }
    }

    pub fn next_frame_start_ns(&self) -> Option<i64> {
        let newest = self.newest?;
        let refresh_ns = shortest_spacing_ns(&self.screen);
        let generating = self.tally.stats.bypass.is_none();
        let display_ns = match self.config.mode {
            // Aim a quarter of a refresh early, so that a late wake-up does not cost a whole one.
            Mode::Fixed(factor) if generating && self.screen.is_fixed() => {
                newest.visible_ns + i64::from(factor) * refresh_ns - self.delay.total_ns - refresh_ns / 4
            }
            Mode::Fixed(factor) => newest.time_ns + i64::from(factor) * refresh_ns,
            Mode::Off | Mode::Adaptive => newest.time_ns + refresh_ns,
        };
        let cap_ns = newest.time_ns + self.config.source_cap_hz.map_or(0, period_ns);
        // A frame that arrives before the last request ends would only wait for the GPU. The shortest latency is the
        // one with no waiting in it.
        let generation_ns = self.delay.generation.filter(|_| generating).map_or(0, |generation| generation.mean_ns);
        let gpu_ns = newest.arrival_ns + generation_ns - (self.delay.latency.peak_ns - self.delay.latency.range_ns);
        Some(display_ns.max(cap_ns).max(gpu_ns))
    }

    pub fn is_in_use(&self, frame: u64) -> bool {
        // The newest frame is half of the next pair, and a running request reads both halves of its own.
        self.newest.is_some_and(|newest| newest.id == frame)
            || self.health.job.is_some_and(|job| job.frame == frame || job.frame - 1 == frame)
            || self.timeline.holds(frame)
    }

    pub fn stats(&self) -> Stats {
        let rate_hz = |period_ns: i64| if period_ns > 0 { SECOND_NS as f64 / period_ns as f64 } else { 0.0 };
        Stats {
            cooldowns: self.health.cooldowns,
            source_hz: rate_hz(self.delay.interval.mean_ns),
            refresh_hz: rate_hz(self.screen.period_ns),
            generation_ns: self.delay.generation.map_or(0, |generation| generation.mean_ns as u64),
            ..self.tally.stats
        }
    }
}
