//! The cost of each scheduler call, at 47 to 120 in adaptive mode with a jittery source.
//! Run with `cargo bench -p framelift-pacing`.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use framelift_pacing::{Config, Decision, Display, Outcome, Scheduler, SourceFrame};

const FRAMES: u64 = 200_000;
const PERIOD_NS: u64 = 21_276_596;
const GENERATION_NS: u64 = 2_000_000;

#[derive(Default)]
struct Timings(BTreeMap<&'static str, Vec<u128>>);

impl Timings {
    fn time<T>(&mut self, name: &'static str, call: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(call());
        let elapsed = start.elapsed();
        self.0.entry(name).or_default().push(elapsed.as_nanos());
        result
    }
}

fn main() {
    let scheduler = Scheduler::new(Config::default(), Display::fixed(120.0)).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut timings = Timings::default();
    for id in 1..=FRAMES {
        let time_ns = id * PERIOD_NS + random.u64(..2_000_000);
        timings.time("(reading the clock)", || ());
        timings.time("submit", || scheduler.submit(SourceFrame::new(id, time_ns), time_ns).unwrap());
        let mut now_ns = time_ns + GENERATION_NS;
        timings.time("finish", || scheduler.finish(id, Outcome::Ready, now_ns));
        timings.time("next_frame_start_ns", || scheduler.next_frame_start_ns(now_ns));
        loop {
            match timings.time("decide", || scheduler.decide(now_ns)) {
                Decision::Present(present) => timings.time("shown", || scheduler.shown(present.id, present.visible_ns)),
                Decision::WaitUntil(wake_ns) if wake_ns < (id + 1) * PERIOD_NS => now_ns = wake_ns,
                _ => break,
            }
        }
    }
    assert!(scheduler.stats().presented_generated > 2 * FRAMES, "the run must exercise generation");
    let (version, processor) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    println!("framelift: {version}; device: one {processor} core; no driver, API, model, formats or sizes");
    println!("sync: simulated vsync at 120 Hz; presenting: not timed; content: seeded, jittery times at 47 Hz\n");
    println!("{:<22}{:>10}{:>10}", "call", "median ns", "99% ns");
    for (name, mut times_ns) in timings.0 {
        times_ns.sort_unstable();
        println!("{name:<22}{:>10}{:>10}", times_ns[times_ns.len() / 2], times_ns[times_ns.len() * 99 / 100]);
    }
}
