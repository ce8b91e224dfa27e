//! The scheduler's contract, call by call: a 50 Hz source on a 100 Hz display.

use framelift_pacing::{
    Bypass, Config, Decision, Display, Mode, Outcome, Picture, Policy, Present, RefreshEstimator, Request, Scheduler,
    SourceFrame, Submission,
};

use crate::MS;

const DOUBLE: Mode = Mode::Fixed(2);

fn time_ns(frame: u64) -> u64 {
    1000 * MS + frame * 20 * MS
}

fn scheduler(mode: Mode) -> Scheduler {
    Scheduler::new(Config { mode, ..Config::default() }, Display::fixed(100.0)).unwrap()
}

fn submit(scheduler: &Scheduler, frame: u64) -> Submission {
    scheduler.submit(SourceFrame::new(frame, time_ns(frame)), time_ns(frame)).unwrap()
}

/// Presents all that falls due from `now_ns` until before `end_ns`.
fn present(scheduler: &Scheduler, mut now_ns: u64, end_ns: u64, mut each: impl FnMut(Present)) {
    loop {
        match scheduler.decide(now_ns) {
            Decision::Present(present) => each(present),
            Decision::WaitUntil(wake_ns) if wake_ns < end_ns => now_ns = wake_ns,
            _ => return,
        }
    }
}

/// Plays one source period, in which the request ends after 2 ms or not at all.
fn play(scheduler: &Scheduler, frame: u64, outcome: Option<Outcome>) -> (Submission, Vec<Picture>) {
    let submission = submit(scheduler, frame);
    let mut pictures = Vec::new();
    present(scheduler, time_ns(frame), time_ns(frame) + 2 * MS, |present| pictures.push(present.picture));
    if let Some(outcome) = outcome {
        scheduler.finish(frame, outcome, time_ns(frame) + 2 * MS);
    }
    present(scheduler, time_ns(frame) + 2 * MS, time_ns(frame + 1), |present| pictures.push(present.picture));
    (submission, pictures)
}

fn warm_request(config: Config, display: Display) -> (Scheduler, Request) {
    let scheduler = Scheduler::new(config, display).unwrap();
    for frame in 1..40 {
        play(&scheduler, frame, Some(Outcome::Ready));
    }
    let request = submit(&scheduler, 40).request().unwrap();
    (scheduler, request)
}

#[test]
fn one_request_holds_all_samples_of_the_pair() {
    let (_, request) = warm_request(Config { mode: Mode::Fixed(4), ..Config::default() }, Display::fixed(200.0));
    let samples: Vec<_> =
        request.samples.iter().map(|sample| (sample.position, sample.time_ns - time_ns(39))).collect();
    assert_eq!(samples, [(0.25, 5 * MS), (0.5, 10 * MS), (0.75, 15 * MS)]);
}

#[test]
fn sample_time_deadline_visible_time_and_expiry_are_distinct() {
    let (_, request) = warm_request(Config { mode: DOUBLE, ..Config::default() }, Display::fixed(100.0));
    let sample = request.samples[0];
    assert!(sample.time_ns < sample.deadline_ns);
    assert!(sample.deadline_ns < sample.visible_ns && sample.visible_ns < sample.expiry_ns);
}

#[test]
fn the_sample_position_at_2x_is_settable() {
    for position in [0.3, 0.7] {
        for display in [Display::fixed(100.0), Display::variable(240.0)] {
            let config = Config { mode: DOUBLE, sample_position: Some(position), ..Config::default() };
            assert_eq!(warm_request(config, display).1.samples[0].position, position);
        }
    }
}

#[test]
fn quality_shows_a_slightly_late_result_that_balanced_gives_up() {
    for (policy, is_real) in [(Policy::Balanced, true), (Policy::Quality, false)] {
        let (scheduler, request) =
            warm_request(Config { mode: DOUBLE, policy, ..Config::default() }, Display::variable(240.0));
        let late_ns = request.samples[0].deadline_ns + MS;
        present(&scheduler, time_ns(40), late_ns, |_| ());
        scheduler.finish(40, Outcome::Ready, late_ns);
        let mut pictures = Vec::new();
        present(&scheduler, late_ns, u64::MAX, |present| pictures.push(present.picture));
        assert_eq!((pictures[0].frame(), pictures[0].is_real()), (40, is_real), "{policy:?}");
    }
}

#[test]
fn late_and_failed_results_give_way_to_every_real_frame() {
    for mode in [DOUBLE, Mode::Adaptive] {
        for outcome in [None, Some(Outcome::Failed)] {
            let scheduler = scheduler(mode);
            let pictures: Vec<_> = (1..=12).flat_map(|frame| play(&scheduler, frame, outcome).1).collect();
            let real: Vec<_> = (1..=10).map(|frame| Picture::Real { frame }).collect();
            assert_eq!(pictures[..10], real, "{mode:?}, {outcome:?}");
            assert!(scheduler.stats().dropped > 0);
        }
    }
}

#[test]
fn a_slow_job_blocks_new_ones_and_builds_no_backlog() {
    let scheduler = scheduler(DOUBLE);
    let requests = (1..=100).filter_map(|frame| play(&scheduler, frame, None).0.request()).count();
    assert_eq!(requests, 1);
    assert_eq!(scheduler.stats().bypass, Some(Bypass::Busy));
    scheduler.finish(2, Outcome::Ready, time_ns(101));
    assert_eq!(play(&scheduler, 101, None).0.request().map(|request| request.frame), Some(101));
}

#[test]
fn repeated_misses_start_a_bounded_cooldown_and_then_one_probe() {
    let scheduler = scheduler(DOUBLE);
    let history: String = (1..=20)
        .map(|frame| match play(&scheduler, frame, Some(if frame < 16 { Outcome::Failed } else { Outcome::Ready })).0 {
            Submission::Generate(request) if request.probe => 'P',
            Submission::Generate(_) => 'G',
            Submission::Bypass(Bypass::Cooldown) => 'c',
            Submission::Bypass(_) => '-',
        })
        .collect();
    assert_eq!(history, "-GGGcccccPcccccPGGGG");
    assert_eq!(scheduler.stats().cooldowns, 2);
}

#[test]
fn with_no_cooldown_a_slow_source_gets_its_whole_factor_however_late_its_frames_come() {
    let config = Config { mode: Mode::Fixed(3), cooldown_frames: 0, ..Config::default() };
    let scheduler = Scheduler::new(config, Display::fixed(500.0)).unwrap();
    submit(&scheduler, 1);
    for frame in 2..40 {
        let arrival_ns = time_ns(frame) + if frame % 7 == 0 { 18 * MS } else { 0 };
        let request = scheduler.submit(SourceFrame::new(frame, time_ns(frame)), arrival_ns).unwrap().request();
        assert_eq!(request.map(|request| request.samples.len()), Some(2), "frame {frame}");
        scheduler.finish(frame, Outcome::Failed, arrival_ns);
    }
}

#[test]
fn nothing_is_generated_across_a_gap_in_frame_ids_and_the_next_frame_resumes() {
    let scheduler = scheduler(DOUBLE);
    let reasons = [10, 11, 15, 16].map(|frame| {
        play(&scheduler, frame, Some(Outcome::Ready));
        scheduler.stats().bypass
    });
    assert_eq!(reasons, [Some(Bypass::Reset), None, Some(Bypass::FrameGap), None]);
}

#[test]
fn a_reset_or_a_flush_shows_only_the_real_frame() {
    let (scheduler, _) = warm_request(Config { mode: DOUBLE, ..Config::default() }, Display::fixed(100.0));
    scheduler.finish(40, Outcome::Ready, time_ns(40) + MS);
    let cut = SourceFrame { reset: true, ..SourceFrame::new(41, time_ns(41)) };
    assert_eq!(scheduler.submit(cut, time_ns(41)), Ok(Submission::Bypass(Bypass::Reset)));
    scheduler.flush();
    assert_eq!(scheduler.decide(time_ns(41)), Decision::Idle);
    assert_eq!(submit(&scheduler, 42), Submission::Bypass(Bypass::Reset));
}

#[test]
fn switching_on_and_off_a_thousand_times_keeps_real_frames_coming() {
    let scheduler = scheduler(DOUBLE);
    let mut real_frames = 0;
    for frame in 1..=2000 {
        submit(&scheduler, frame);
        let mode = if frame % 2 == 0 { Mode::Off } else { DOUBLE };
        scheduler.configure(Config { mode, ..Config::default() }).unwrap();
        scheduler.finish(frame, Outcome::Ready, time_ns(frame) + MS);
        present(&scheduler, time_ns(frame) + MS, time_ns(frame + 1), |present| {
            real_frames += u64::from(present.picture.is_real());
        });
    }
    assert!(real_frames >= 1999, "{real_frames}");
    assert!(scheduler.stats().presented_generated > 900);
}

#[test]
fn the_last_real_frame_appears_when_an_adaptive_source_stops() {
    let (scheduler, _) = warm_request(Config::default(), Display::fixed(120.0));
    scheduler.finish(40, Outcome::Ready, time_ns(40) + MS);
    let mut last = None;
    present(&scheduler, time_ns(40) + MS, u64::MAX, |present| last = Some(present.picture));
    assert_eq!(last, Some(Picture::Real { frame: 40 }));
}

#[test]
fn a_zero_time_means_dropped() {
    let scheduler = scheduler(DOUBLE);
    play(&scheduler, 1, None);
    assert_eq!(scheduler.stats().presented_real, 1);
    scheduler.shown(1, 0);
    scheduler.shown(1, 0);
    let stats = scheduler.stats();
    assert_eq!((stats.presented_real, stats.dropped, stats.measured), (0, 1, false));
}

#[test]
fn a_display_link_gets_a_picture_for_every_refresh() {
    let scheduler = scheduler(DOUBLE);
    let mut pictures = Vec::new();
    for frame in 1..=40 {
        submit(&scheduler, frame);
        scheduler.finish(frame, Outcome::Ready, time_ns(frame) + 2 * MS);
        for visible_ns in [7, 17].map(|offset| time_ns(frame) + offset * MS) {
            let present = scheduler.decide_for_refresh(visible_ns - 3 * MS, visible_ns);
            pictures.push(present.map(|present| (present.picture, present.visible_ns - visible_ns)));
        }
    }
    let expected = [Picture::Generated { frame: 40, index: 0 }, Picture::Real { frame: 40 }];
    assert_eq!(pictures[78..], expected.map(|picture| Some((picture, 0))));
    assert!(pictures[20..].iter().all(Option::is_some));
}

#[test]
fn a_refused_frame_names_the_field_and_changes_nothing() {
    let scheduler = scheduler(DOUBLE);
    play(&scheduler, 5, None);
    let before = scheduler.stats();
    for (id, time_ns, arrival_ns, message) in [
        (6, 0, time_ns(6), "time_ns is 0"),
        (6, time_ns(6), 0, "arrival_ns is 0"),
        (6, u64::MAX, u64::MAX, "below 2^62"),
        (5, time_ns(6), time_ns(6), "id is 5"),
        (6, time_ns(5), time_ns(6), "must rise"),
        (6, time_ns(6), 1_700_000_000_000 * MS, "one clock"),
    ] {
        let error = scheduler.submit(SourceFrame::new(id, time_ns), arrival_ns).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(scheduler.stats(), before);
    assert!(submit(&scheduler, 6).request().is_some());
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (scheduler, good) = (scheduler(Mode::Adaptive), Config::default());
    for (config, field) in [
        (Config { mode: Mode::Fixed(5), ..good }, "factor is 5"),
        (Config { sample_position: Some(1.0), ..good }, "sample_position is 1"),
        (Config { sample_position: Some(f32::NAN), ..good }, "sample_position is NaN"),
        (Config { max_samples: 0, ..good }, "max_samples is 0"),
        (Config { min_source_hz: -1.0, ..good }, "min_source_hz"),
        (Config { max_source_share: 0.0, ..good }, "max_source_share"),
        (Config { source_cap_hz: Some(0.0), ..good }, "source_cap_hz"),
        (Config { cooldown_frames: 1001, ..good }, "cooldown_frames"),
    ] {
        assert!(scheduler.configure(config).unwrap_err().to_string().contains(field), "{field}");
    }
    assert!(scheduler.set_display(Display::fixed(f64::NAN)).unwrap_err().to_string().contains("rate_hz"));
    assert_eq!(scheduler.config(), good);
}

#[test]
fn modes_parse_as_people_type_them() {
    assert_eq!(
        [" Adaptive", "2x", "4", "off"].map(str::parse),
        [Mode::Adaptive, DOUBLE, Mode::Fixed(4), Mode::Off].map(Ok)
    );
    assert!("5".parse::<Mode>().unwrap_err().contains("adaptive, 2, 3, 4 or off"));
}

#[test]
fn the_refresh_estimate_ignores_late_wake_ups_and_a_queue_that_never_waits() {
    let estimate = |intervals_us: [u64; 9]| {
        let mut estimator = RefreshEstimator::default();
        intervals_us.into_iter().for_each(|interval_us| estimator.observe(interval_us * 1000));
        estimator.period_ns()
    };
    assert_eq!(estimate([10_000, 13_000, 7_000, 10_000, 20_000, 10_000, 10_000, 10_000, 10_000]), Some(10 * MS));
    assert_eq!(estimate([150; 9]), None);
    assert_eq!(estimate([3_000, 9_000, 4_000, 12_000, 5_000, 7_000, 2_000, 8_000, 6_000]), None);
}

#[test]
fn deciding_allocates_nothing_even_when_the_host_stops_presenting() {
    let scheduler = Scheduler::new(Config::default(), Display::fixed(240.0)).unwrap();
    let allocations = allocation_counter::measure(|| {
        for frame in 1..=600 {
            submit(&scheduler, frame);
            scheduler.finish(frame, Outcome::Ready, time_ns(frame) + MS);
            if frame < 400 {
                present(&scheduler, time_ns(frame) + MS, time_ns(frame + 1), |present| {
                    if frame < 200 {
                        scheduler.shown(present.id, present.visible_ns);
                    }
                });
            }
            scheduler.next_frame_start_ns(time_ns(frame));
        }
        scheduler.set_display(Display::fixed(60.0)).unwrap();
    });
    assert_eq!(allocations.count_total, 0);
    assert!(scheduler.stats().presented_generated > 1000);
}
