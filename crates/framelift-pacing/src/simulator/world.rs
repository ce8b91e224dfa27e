//! The event loop: a source, a GPU and a display around one pacer.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Panel, Scenario, Setup, Shown};
use crate::{Decision, Display, Outcome, Queueing, Scheduler, SourceFrame, Submission};

const MS: u64 = 1_000_000;
const START_NS: u64 = 1000 * MS;
const JITTER_NS: u64 = 2 * MS;
/// From a frame's content time to its arrival. Jitter in both can then never put the arrival first.
const RENDER_LATENCY_NS: u64 = 2 * JITTER_NS;
const LONG_FRAME_NS: u64 = 100 * MS;
const SLOW_FRAMES: usize = 30;
const DARK_NS: u64 = 50 * MS;
const NEW_MODE_SPEED: f64 = 1.2;

pub trait Pacer {
    /// Returns whether to generate.
    fn submit(&mut self, frame: SourceFrame, arrival_ns: u64) -> bool;
    fn finish(&mut self, frame: u64, now_ns: u64);
    fn decide(&mut self, now_ns: u64) -> Decision;
    fn shown(&mut self, present_id: u64, shown_ns: u64);
    fn set_display(&mut self, display: Display);
    fn next_frame_start_ns(&self, now_ns: u64) -> u64;
}

impl Pacer for Scheduler {
    fn submit(&mut self, frame: SourceFrame, arrival_ns: u64) -> bool {
        matches!(Scheduler::submit(self, frame, arrival_ns), Ok(Submission::Generate(_)))
    }

    fn finish(&mut self, frame: u64, now_ns: u64) {
        Scheduler::finish(self, frame, Outcome::Ready, now_ns);
    }

    fn decide(&mut self, now_ns: u64) -> Decision {
        Scheduler::decide(self, now_ns)
    }

    fn shown(&mut self, present_id: u64, shown_ns: u64) {
        Scheduler::shown(self, present_id, shown_ns);
    }

    fn set_display(&mut self, display: Display) {
        // A mode past the scheduler's range leaves it with the old one, which feedback then corrects.
        Scheduler::set_display(self, display).ok();
    }

    fn next_frame_start_ns(&self, now_ns: u64) -> u64 {
        Scheduler::next_frame_start_ns(self, now_ns)
    }
}

/// What happened in a run.
#[derive(Default)]
pub struct Trace {
    /// Each source frame's content time and arrival.
    pub sources: Vec<(u64, u64)>,
    pub shown: Vec<Shown>,
    /// The refresh period at each of `shown`.
    pub refreshes_ns: Vec<u64>,
    pub fault_ns: Option<Range<u64>>,
}

struct World<'a> {
    setup: &'a Setup,
    random: fastrand::Rng,
    panel: Panel,
    source_period_ns: f64,
    /// The time that the source's first frame would have had, were all frames as late as the newest.
    source_origin_ns: u64,
    /// The content time and arrival of the frame being rendered.
    rendering: Option<(u64, u64)>,
    /// The request in flight, and when it ends.
    job: Option<(u64, u64)>,
    gpu_idle_ns: u64,
    feedback: VecDeque<(u64, u64)>,
    stall_ns: Range<u64>,
    trace: Trace,
}

pub fn run(setup: &Setup, pacer: &mut impl Pacer) -> Trace {
    let mut random = fastrand::Rng::with_seed(setup.seed);
    let panel = Panel::new(setup.display, START_NS / 2);
    let mut world = World {
        setup,
        // Counted in refreshes, so that rates that divide do so to the nanosecond.
        source_period_ns: panel.refresh_ns() as f64 * setup.display.rate_hz / setup.source_hz,
        source_origin_ns: START_NS + random.u64(..panel.refresh_ns()),
        random,
        panel,
        rendering: None,
        job: None,
        gpu_idle_ns: 0,
        feedback: VecDeque::new(),
        stall_ns: 0..0,
        trace: Trace::default(),
    };
    world.start_frame(0);
    let mut wake_ns = None;
    while let Some(now_ns) = world.next_event_ns(wake_ns) {
        world.deliver(now_ns, pacer);
        wake_ns = world.present(now_ns, pacer);
    }
    world.trace
}

impl World<'_> {
    fn next_event_ns(&self, wake_ns: Option<u64>) -> Option<u64> {
        let times_ns = [self.rendering, self.job, self.feedback.front().copied()].map(|event| Some(event?.1));
        let next_ns = times_ns.into_iter().chain([wake_ns]).flatten().min()?;
        Some(if self.stall_ns.contains(&next_ns) { self.stall_ns.end } else { next_ns })
    }

    fn fault_frames(&self, scenario: Scenario, count: usize) -> bool {
        let first = self.setup.frames / 2;
        self.setup.scenario == scenario && (first..first + count).contains(&self.trace.sources.len())
    }

    fn note_fault(&mut self, span_ns: Range<u64>) {
        self.trace.fault_ns.get_or_insert(span_ns.clone()).end = span_ns.end;
    }

    fn start_frame(&mut self, not_before_ns: u64) {
        let index = self.trace.sources.len();
        if index == self.setup.frames {
            return;
        }
        let due_ns = self.source_origin_ns + (index as f64 * self.source_period_ns).round() as u64;
        self.source_origin_ns += not_before_ns.saturating_sub(due_ns);
        let mut time_ns = due_ns.max(not_before_ns);
        let mut arrival_ns = time_ns + RENDER_LATENCY_NS;
        if self.setup.scenario == Scenario::Jitter {
            let [content_ns, late_ns] = [(); 2].map(|()| self.random.u64(..=2 * JITTER_NS));
            time_ns = if self.setup.steady_content { time_ns } else { time_ns + content_ns - JITTER_NS };
            arrival_ns = arrival_ns + late_ns - JITTER_NS;
        }
        if self.fault_frames(Scenario::LongFrame, 1) {
            self.note_fault(arrival_ns..arrival_ns + LONG_FRAME_NS);
            arrival_ns += LONG_FRAME_NS;
            self.source_origin_ns += LONG_FRAME_NS;
        }
        let (last_time_ns, last_arrival_ns) = self.trace.sources.last().copied().unwrap_or_default();
        self.rendering = Some((time_ns.max(last_time_ns + 1), arrival_ns.max(last_arrival_ns + 1)));
    }

    fn deliver(&mut self, now_ns: u64, pacer: &mut impl Pacer) {
        while let Some((present_id, shown_ns)) = self.feedback.pop_front_if(|(_, shown_ns)| *shown_ns <= now_ns) {
            pacer.shown(present_id, shown_ns);
        }
        if let Some((frame, _)) = self.job.take_if(|(_, end_ns)| *end_ns <= now_ns) {
            pacer.finish(frame, now_ns);
        }
        while let Some((time_ns, arrival_ns)) = self.rendering.take_if(|(_, arrival_ns)| *arrival_ns <= now_ns) {
            self.arrive(time_ns, now_ns, pacer);
            self.trace.sources.push((time_ns, arrival_ns));
            self.start_frame(if self.setup.follows_frame_start { pacer.next_frame_start_ns(now_ns) } else { 0 });
        }
    }

    fn arrive(&mut self, time_ns: u64, now_ns: u64, pacer: &mut impl Pacer) {
        let mut generation_ns = self.setup.generation_ns;
        if self.fault_frames(Scenario::SlowBackEnd, SLOW_FRAMES) {
            generation_ns = (2.5 * self.source_period_ns) as u64;
            self.note_fault(now_ns..now_ns + self.source_period_ns as u64);
        }
        if self.fault_frames(Scenario::ModeChange, 1) {
            let display = Display { rate_hz: self.setup.display.rate_hz * NEW_MODE_SPEED, ..self.setup.display };
            self.panel.change_mode(display, now_ns + DARK_NS);
            pacer.set_display(display);
            self.note_fault(now_ns..now_ns + DARK_NS);
        }
        if self.fault_frames(Scenario::LateCallback, 1) {
            self.stall_ns = now_ns + 1..now_ns + self.panel.refresh_ns() * 5 / 2;
            self.note_fault(self.stall_ns.clone());
        }
        let frame = self.trace.sources.len() as u64 + 1;
        self.gpu_idle_ns = self.gpu_idle_ns.max(now_ns) + self.setup.shared_queue_render_ns.unwrap_or(0);
        if pacer.submit(SourceFrame::new(frame, time_ns), now_ns) {
            self.gpu_idle_ns += generation_ns;
            self.job = Some((frame, self.gpu_idle_ns));
        }
    }

    /// Presents all that is due, and returns when the pacer wants to be asked again.
    fn present(&mut self, now_ns: u64, pacer: &mut impl Pacer) -> Option<u64> {
        loop {
            let present = match pacer.decide(now_ns) {
                Decision::Present(present) => present,
                Decision::WaitUntil(wake_ns) => return Some(wake_ns),
                Decision::Idle => return None,
            };
            let awaits_job = !present.picture.is_real() && self.job.is_some_and(|job| job.0 == present.picture.frame());
            let one_queue =
                self.setup.shared_queue_render_ns.is_some() || self.setup.config.queueing == Queueing::Ahead;
            let waits_for_gpu = awaits_job || one_queue;
            let ready_ns = if waits_for_gpu { self.gpu_idle_ns.max(now_ns) } else { now_ns };
            let not_before_ns = match self.setup.config.queueing {
                Queueing::Timed => present.deadline_ns,
                Queueing::JustInTime | Queueing::Ahead => 0,
            };
            let shown_ns = self.panel.present(ready_ns, not_before_ns);
            if self.setup.feedback {
                self.feedback.push_back((present.id, shown_ns));
            }
            if !present.repeat {
                self.trace.shown.push(Shown { shown_ns, time_ns: present.time_ns, real: present.picture.is_real() });
                self.trace.refreshes_ns.push(self.panel.refresh_ns());
            }
        }
    }
}
