//! A long run with random resets, sizes, models and frames in flight.

use std::time::Instant;

use fastrand::Rng;
use framelift::Size;
use framelift::hud::HudMode;
use framelift_test_display::Live;

use crate::stage::{LARGEST, SIZE, Stage, take_turn};
use crate::subjects::{Kind, Step, Subject};

/// The run stops this often to be measured, always in the same state.
const LAPS: u64 = 10;
/// Queues and the driver's pools reach their size in the first laps.
const WARM_UP_LAPS: usize = 3;
/// Room for a queue to double once more. A leak of one byte a frame exceeds it in the long run.
const MOST_HEAP_GROWTH: i64 = 32 << 10;
/// Room for the driver's pools, and for what the C library keeps of freed blocks.
const MOST_RESIDENT_GROWTH: u64 = 16 << 20;

/// Few, because lavapipe compiles a shader anew for each mix of sides that are powers of two.
const SIZES: [Size; 4] = [SIZE, Size::new(21, 11), Size::new(27, 19), LARGEST];
const HUD_MODES: [HudMode; 4] = [HudMode::None, HudMode::Plane, HudMode::Hudless, HudMode::Auto];

/// Subjects that do one job, of which one runs at a time. The others stay alive, so that a switch compiles nothing.
struct Troupe {
    members: Vec<(Kind, Box<dyn Subject>)>,
    running: usize,
}

impl Troupe {
    fn new(stage: &Stage, kinds: Vec<Kind>) -> Self {
        let create = |kind: Kind| (kind, kind.create(stage, SIZE).unwrap());
        Self { members: kinds.into_iter().map(create).collect(), running: 0 }
    }

    /// Replaces a member, whose frames may be in flight. An effect on `auto` stays, so that some live through it all.
    fn resize(&mut self, stage: &Stage, member: usize, size: Size) -> bool {
        let (kind, subject) = &mut self.members[member];
        let stays = kind.is_auto() && !matches!(kind, Kind::Stream(_));
        if !stays {
            *subject = kind.create(stage, size).unwrap();
        }
        !stays
    }

    fn run(&mut self, stage: &Stage, step: Step) {
        let (kind, subject) = &mut self.members[self.running];
        subject.run(stage, step).unwrap_or_else(|error| panic!("{kind:?}, frame {}: {error}", step.id));
    }
}

#[derive(Debug, Default)]
struct Events {
    resets: u32,
    switches: u32,
    resizes: u32,
    waits: u32,
    other_effects: u32,
}

struct Soak {
    /// Upscalers, generators, and the other effects.
    troupes: [Troupe; 3],
    sizes: &'static [Size],
    step: Step,
    events: Events,
    random: Rng,
    stage: Stage,
}

impl Soak {
    fn frame(&mut self) {
        let Self { troupes, sizes, step, events, random, stage } = self;
        let mut dice = random.fork();
        let mut once_in = |frames: u32, count: &mut u32| {
            let happens = dice.u32(..frames) == 0;
            *count += u32::from(happens);
            happens
        };
        step.id += 1;
        step.reset = once_in(20, &mut events.resets);
        if random.bool() {
            (step.ratio, step.hud) = (1.0 + 2.0 * random.f32(), random.choice(HUD_MODES).unwrap());
        }
        let running = 2 + usize::from(once_in(8, &mut events.other_effects));
        for troupe in &mut troupes[..running] {
            if once_in(16, &mut events.switches) {
                troupe.running = random.usize(..troupe.members.len());
            }
            if random.u32(..40) == 0 {
                let size = *random.choice(*sizes).unwrap();
                events.resizes += u32::from(troupe.resize(stage, troupe.running, size));
            }
            troupe.run(stage, *step);
        }
        if once_in(12, &mut events.waits) {
            stage.gpu.finish().unwrap();
        }
    }

    /// Brings every subject to one size, and returns what each makes of the same frames after a reset.
    fn rest(&mut self) -> Vec<Vec<u8>> {
        let (stage, mut pictures) = (&self.stage, Vec::new());
        for troupe in &mut self.troupes {
            for member in 0..troupe.members.len() {
                troupe.resize(stage, member, SIZE);
                let (_, subject) = &mut troupe.members[member];
                subject.run(stage, Step { reset: true, ..Step::plain(1) }).unwrap();
                subject.run(stage, Step::plain(2)).unwrap();
                pictures.push(subject.picture(stage).unwrap());
            }
        }
        stage.settle();
        pictures
    }
}

fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() << 10
}

/// What is held at the end of a lap.
#[derive(Clone, Copy, Debug)]
struct Held {
    device: Live,
    /// By Rust code on this thread, beyond what it held at the start.
    heap_bytes: i64,
    resident_bytes: u64,
}

/// Returns what was held when the run had warmed up, and at its end.
fn soak(stage: Stage, kinds: [Vec<Kind>; 3], sizes: &'static [Size], frames: u64) -> [Held; 2] {
    let troupes = kinds.map(|kinds| Troupe::new(&stage, kinds));
    let mut soak =
        Soak { troupes, sizes, step: Step::plain(2), events: Events::default(), random: Rng::with_seed(1), stage };
    let (first_pictures, start, mut heap_bytes, mut laps) = (soak.rest(), Instant::now(), 0, Vec::new());
    println!("\nframes  seconds  objects  device bytes  heap growth  resident KiB");
    for lap in 1..=LAPS {
        let counted = allocation_counter::measure(|| {
            (0..frames / LAPS).for_each(|_| soak.frame());
            assert!(soak.rest() == first_pictures, "a picture after a reset depends on what came before");
        });
        heap_bytes += counted.bytes_current;
        let (device @ Live { objects, bytes }, resident_bytes) = (soak.stage.monitor.faults.live(), resident_bytes());
        let (done, seconds) = (lap * frames / LAPS, start.elapsed().as_secs());
        println!("{done:6} {seconds:8} {objects:8} {bytes:13} {heap_bytes:12} {:13}", resident_bytes >> 10);
        laps.push(Held { device, heap_bytes, resident_bytes });
    }
    println!("{:?}", soak.events);
    [laps[WARM_UP_LAPS - 1], laps[laps.len() - 1]]
}

/// Of every kind, for as long as `./dev soak` says.
fn long_soak(stage: Stage) -> [Held; 2] {
    let frames = std::env::var("FRAMELIFT_SOAK_FRAMES").map_or(3000, |text| text.parse().expect("a number of frames"));
    soak(stage, Kind::all(), &SIZES, frames)
}

/// The validation layer itself keeps some 8 KiB a frame, so the whole process is measured without it.
fn assert_flat_and_silent(run: impl FnOnce(Stage) -> [Held; 2]) {
    let _turn = take_turn();
    let stage = Stage::vulkan(true);
    let (monitor, [warm, last]) = (stage.monitor.clone(), run(stage));
    assert!(last.device == warm.device && last.heap_bytes <= warm.heap_bytes + MOST_HEAP_GROWTH, "{warm:?} {last:?}");
    assert_eq!(monitor.faults.live(), Live::default());
}

#[test]
fn a_short_run_leaks_nothing() {
    assert_flat_and_silent(|stage| soak(stage, Kind::few(), &SIZES[..2], 300));
}

#[test]
#[ignore = "slow"]
fn memory_is_flat_and_validation_is_silent() {
    assert_flat_and_silent(long_soak);
}

#[test]
#[ignore = "slow"]
fn the_process_does_not_grow_on_vulkan() {
    let _turn = take_turn();
    let [warm, last] = long_soak(Stage::vulkan(false));
    assert!(last.resident_bytes <= warm.resident_bytes + MOST_RESIDENT_GROWTH, "{warm:?} {last:?}");
}

#[test]
#[ignore = "slow"]
fn the_process_does_not_grow_on_wgpu() {
    let _turn = take_turn();
    let stage = Stage::wgpu();
    // It keeps a MiB of shaders a frame. The Vulkan back end stops that with commands that wgpu cannot record.
    if stage.gpu.info().driver.contains("llvmpipe Mesa 22.") {
        return println!("skipped: Mesa 22's lavapipe leaks under wgpu; run this on another driver");
    }
    let [warm, last] = long_soak(stage);
    assert!(last.resident_bytes <= warm.resident_bytes + MOST_RESIDENT_GROWTH, "{warm:?} {last:?}");
    // wgpu keeps pools, and bind groups keep a few textures for a while.
    assert!(last.device.bytes <= warm.device.bytes && last.device.objects <= warm.device.objects * 11 / 10);
}
