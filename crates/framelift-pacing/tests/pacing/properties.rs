//! What holds whatever the host does, in whatever order.

use framelift_pacing::{
    Config, Decision, Display, Mode, Outcome, Picture, Policy, Present, Queueing, Request, Scheduler, SourceFrame,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::MS;

#[derive(Clone, Debug)]
enum Call {
    Submit { id_step: u64, latency_ns: u64, reset: bool },
    Finish(Outcome),
    Decide,
    Shown { late_ns: Option<u64> },
    Configure(Config),
    SetDisplay(Display),
    Flush,
}

fn config() -> impl Strategy<Value = Config> {
    let modes = [Mode::Off, Mode::Fixed(2), Mode::Fixed(3), Mode::Fixed(4), Mode::Adaptive, Mode::Adaptive];
    let queueings = [Queueing::JustInTime, Queueing::Ahead, Queueing::Timed];
    let policies = [Policy::Balanced, Policy::Quality];
    (select(modes.to_vec()), select(queueings.to_vec()), select(policies.to_vec()), any::<Option<u8>>(), 1..=16_usize)
        .prop_map(|(mode, queueing, policy, position, max_samples)| {
            let sample_position = position.map(|position| (f32::from(position) + 0.5) / 256.0);
            Config { mode, queueing, policy, sample_position, max_samples, ..Config::default() }
        })
}

fn display() -> impl Strategy<Value = Display> {
    (any::<bool>(), 24.0..500.0, 0..20 * MS).prop_map(|(fixed, rate_hz, present_lead_ns)| Display {
        present_lead_ns,
        ..if fixed { Display::fixed(rate_hz) } else { Display::variable(rate_hz) }
    })
}

fn calls() -> impl Strategy<Value = Vec<(u64, Call)>> {
    let call = prop_oneof![
        20 => (prop_oneof![19 => Just(1), 1 => 2..5_u64], 0..10 * MS, prop::bool::weighted(0.05))
            .prop_map(|(id_step, latency_ns, reset)| Call::Submit { id_step, latency_ns, reset }),
        30 => Just(Call::Finish(Outcome::Ready)),
        2 => Just(Call::Finish(Outcome::Failed)),
        40 => Just(Call::Decide),
        20 => prop::option::weighted(0.9, 0..20 * MS).prop_map(|late_ns| Call::Shown { late_ns }),
        1 => config().prop_map(Call::Configure),
        1 => display().prop_map(Call::SetDisplay),
        1 => Just(Call::Flush),
    ];
    prop::collection::vec((prop_oneof![200 => 1..8 * MS, 1 => 1..2000 * MS], call), 1..400)
}

/// A host that checks every answer against what it did before.
struct Host {
    scheduler: Scheduler,
    now_ns: u64,
    newest: SourceFrame,
    running: Option<Request>,
    failed: Vec<u64>,
    samples: u64,
    /// The frames that the host still has images of.
    kept: Vec<u64>,
    last: Option<Present>,
    unreported: Vec<Present>,
}

impl Host {
    fn submit(&mut self, id_step: u64, latency_ns: u64, reset: bool) {
        let older = self.newest;
        let time_ns = (self.now_ns - latency_ns).max(older.time_ns + 1);
        self.newest = SourceFrame { id: older.id + id_step, time_ns, reset };
        self.kept.push(self.newest.id);
        let Some(request) = self.scheduler.submit(self.newest, self.now_ns).unwrap().request() else { return };
        assert!(self.running.is_none(), "two requests in flight");
        assert!(id_step == 1 && !reset && self.kept.contains(&older.id));
        assert!((1..=self.scheduler.config().max_samples).contains(&request.samples.len()));
        for sample in &request.samples {
            assert!(sample.position > 0.0 && sample.position < 1.0, "extrapolated");
            assert!((older.time_ns..=time_ns).contains(&sample.time_ns));
            assert!(self.now_ns <= sample.deadline_ns && sample.deadline_ns <= sample.visible_ns);
            assert!(sample.visible_ns < sample.expiry_ns);
        }
        assert!(request.samples.is_sorted_by(|a, b| a.position < b.position && a.visible_ns < b.visible_ns));
        self.samples += request.samples.len() as u64;
        self.running = Some(request);
    }

    fn finish(&mut self, outcome: Outcome) {
        if let Some(request) = self.running.take() {
            self.scheduler.finish(request.frame, outcome, self.now_ns);
            self.failed.extend((outcome == Outcome::Failed).then_some(request.frame));
        }
    }

    /// Presents what is due, and returns when to come back.
    fn decide(&mut self) -> Option<u64> {
        for _ in 0..10_000 {
            let present = match self.scheduler.decide(self.now_ns) {
                Decision::Present(present) => present,
                Decision::WaitUntil(wake_ns) => {
                    assert!(wake_ns > self.now_ns, "the host would spin");
                    return Some(wake_ns);
                }
                Decision::Idle => return None,
            };
            assert!(self.kept.contains(&present.picture.frame()), "a released image was asked for");
            assert!(present.picture.is_real() || !self.failed.contains(&present.picture.frame()));
            if let Some(last) = self.last {
                assert!(present.time_ns >= last.time_ns, "content went back");
                assert!(present.visible_ns > last.visible_ns && present.id == last.id + 1);
                assert_eq!(present.repeat, present.picture == last.picture);
            }
            self.last = Some(present);
            self.unreported.push(present);
        }
        panic!("presents never end");
    }

    fn call(&mut self, call: Call) {
        match call {
            Call::Submit { id_step, latency_ns, reset } => self.submit(id_step, latency_ns, reset),
            Call::Finish(outcome) => self.finish(outcome),
            Call::Decide => drop(self.decide()),
            Call::Shown { late_ns } if !self.unreported.is_empty() => {
                let present = self.unreported.remove(0);
                self.scheduler.shown(present.id, late_ns.map_or(0, |late_ns| present.visible_ns + late_ns));
            }
            Call::Shown { .. } => {}
            Call::Configure(config) => self.scheduler.configure(config).unwrap(),
            Call::SetDisplay(display) => self.scheduler.set_display(display).unwrap(),
            Call::Flush => self.scheduler.flush(),
        }
        self.kept.retain(|&frame| self.scheduler.is_in_use(frame));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_order_of_calls_keeps_the_contract(config in config(), display in display(), calls in calls()) {
        let mut host = Host {
            scheduler: Scheduler::new(config, display).unwrap(),
            now_ns: 1000 * MS,
            newest: SourceFrame::new(0, 1),
            running: None,
            failed: Vec::new(),
            samples: 0,
            kept: Vec::new(),
            last: None,
            unreported: Vec::new(),
        };
        for (pause_ns, call) in calls {
            host.now_ns += pause_ns;
            host.call(call);
        }
        host.submit(1, 0, false);
        while let Some(wake_ns) = host.decide() {
            host.now_ns = wake_ns;
        }
        prop_assert_eq!(host.last.unwrap().picture, Picture::Real { frame: host.newest.id });
        let stats = host.scheduler.stats();
        let accounted = stats.presented_real + stats.presented_generated + stats.dropped + stats.skipped_real;
        prop_assert_eq!(accounted, stats.source_frames + host.samples);
    }

    #[test]
    fn absurd_times_never_panic(config in config(), display in display(), times in any::<[(u8, u64, u8); 24]>()) {
        let scheduler = Scheduler::new(config, display).unwrap();
        for (id, (call, time_ns, shift)) in (1..).zip(times) {
            let time_ns = time_ns >> (shift % 64);
            match call % 6 {
                0 | 1 => drop(scheduler.submit(SourceFrame::new(id, time_ns), time_ns)),
                2 => scheduler.finish(id - 1, Outcome::Ready, time_ns),
                3 => drop(scheduler.decide(time_ns)),
                4 => drop(scheduler.decide_for_refresh(time_ns / 2, time_ns)),
                _ => scheduler.shown(u64::from(shift % 4), time_ns),
            }
            prop_assert!(scheduler.next_frame_start_ns(time_ns) >= time_ns);
        }
    }
}
