//! What breaks for users of other frame generators, on the simulated display.

use framelift_pacing::simulator::{Report, Scenario, Setup};
use framelift_pacing::{Bypass, Display, Mode, Queueing};

use crate::{MS, period_ns};

fn setup(source_hz: f64, display_hz: f64, mode: Mode) -> Setup {
    let mut setup = Setup::new(source_hz, display_hz, Scenario::Stable);
    setup.config.mode = mode;
    setup
}

fn interval_range_ns(report: &Report) -> (u64, u64) {
    let intervals_ns = report.shown.windows(2).map(|pair| pair[1].shown_ns - pair[0].shown_ns);
    (intervals_ns.clone().min().unwrap(), intervals_ns.max().unwrap())
}

#[test]
fn an_uncapped_source_keeps_the_queue_and_the_delay_bounded() {
    for mode in [Mode::Off, Mode::Fixed(2), Mode::Fixed(4), Mode::Adaptive] {
        for display in [Display::fixed(60.0), Display::variable(60.0)] {
            for (source_hz, queueing) in
                [(1000.0, Queueing::JustInTime), (1000.0, Queueing::Ahead), (63.0, Queueing::Timed)]
            {
                let mut setup = Setup { frames: 20_000, display, ..setup(source_hz, 60.0, mode) };
                setup.config.queueing = queueing;
                let report = setup.run().unwrap();
                assert!(report.max_added_delay_ns < 2 * period_ns(60.0) as i64, "{setup:?}");
                assert_eq!(report.missed_refreshes, 0, "{setup:?}");
                let reason = if mode == Mode::Off { Bypass::Off } else { Bypass::SourceFastEnough };
                assert_eq!(report.stats.bypass, Some(reason));
            }
        }
    }
}

#[test]
fn a_source_too_fast_for_its_factor_loses_generated_frames_and_keeps_real_ones() {
    let setup = setup(50.0, 120.0, Mode::Fixed(4));
    let report = setup.run().unwrap();
    assert_eq!(report.stats.presented_real, setup.frames as u64);
    assert_eq!(report.missed_refreshes, 0);
    assert!(report.max_added_delay_ns < 26 * MS as i64, "{}", report.max_added_delay_ns);
}

#[test]
fn one_loaded_queue_shows_frames_evenly_and_not_in_pairs() {
    for (source_hz, factor) in [(60.0, 2), (30.0, 2), (30.0, 4)] {
        for seed in 0..10 {
            let render_ns = period_ns(source_hz) * 8 / 10;
            let mut setup =
                Setup { seed, shared_queue_render_ns: Some(render_ns), ..setup(source_hz, 120.0, Mode::Fixed(factor)) };
            let even_ns = period_ns(120.0) * (120.0 / source_hz) as u64 / u64::from(factor);
            for queueing in [Queueing::Ahead, Queueing::Timed] {
                setup.config.queueing = queueing;
                assert_eq!(interval_range_ns(&setup.run().unwrap()), (even_ns, even_ns), "{setup:?}");
            }
        }
    }
}

#[test]
fn presenting_just_in_time_on_one_loaded_queue_is_what_makes_pairs() {
    let setup = Setup { shared_queue_render_ns: Some(26 * MS), ..setup(30.0, 120.0, Mode::Fixed(2)) };
    let (shortest_ns, longest_ns) = interval_range_ns(&setup.run().unwrap());
    assert!(longest_ns >= 3 * shortest_ns, "the load must be able to show the fault");
}

#[test]
fn fifty_noisy_frames_doubled_on_variable_refresh_appear_ten_milliseconds_apart() {
    let setup =
        Setup { scenario: Scenario::Jitter, display: Display::variable(144.0), ..setup(50.0, 144.0, Mode::Fixed(2)) };
    let (shortest_ns, longest_ns) = interval_range_ns(&Setup { steady_content: true, ..setup }.run().unwrap());
    assert!(shortest_ns > 9_900_000 && longest_ns < 10_100_000, "{shortest_ns} to {longest_ns}");

    // When the content itself is uneven, the intervals follow it, which is what keeps motion even.
    let report = setup.run().unwrap();
    let (shortest_ns, longest_ns) = interval_range_ns(&report);
    assert!(shortest_ns >= 8 * MS && longest_ns <= 12 * MS, "{shortest_ns} to {longest_ns}");
    assert!(report.error_spread_ns < MS / 2);
}

#[test]
fn a_host_that_starts_frames_when_told_fills_the_display_with_little_delay() {
    for factor in 2..=4 {
        for seed in 0..10 {
            let setup = Setup { seed, follows_frame_start: true, ..setup(240.0, 120.0, Mode::Fixed(factor)) };
            let report = setup.run().unwrap();
            let refresh_ns = period_ns(120.0);
            assert_eq!(interval_range_ns(&report), (refresh_ns, refresh_ns), "{setup:?}");
            assert!((report.stats.source_hz - 120.0 / f64::from(factor)).abs() < 0.01);
            let least_ns = refresh_ns * u64::from(factor - 1) + setup.generation_ns;
            assert!(report.added_delay_ns as u64 <= least_ns + refresh_ns / 3, "{}", report.added_delay_ns);
        }
    }
}

#[test]
fn a_frame_cap_holds_the_source_and_adaptive_mode_fills_the_rest() {
    let mut setup = Setup { follows_frame_start: true, ..setup(240.0, 120.0, Mode::Adaptive) };
    setup.config.source_cap_hz = Some(47.0);
    let report = setup.run().unwrap();
    assert!((report.stats.source_hz - 47.0).abs() < 0.01);
    assert_eq!(report.missed_refreshes, 0);
}

#[test]
fn feedback_corrects_a_wrong_refresh_rate() {
    for queueing in [Queueing::JustInTime, Queueing::Ahead] {
        for (believed_hz, true_hz) in [(120.0, 119.88), (120.0, 121.0), (120.0, 60.0), (120.0, 144.0), (120.0, 100.0)] {
            let mut setup =
                Setup { believed_display: Some(Display::fixed(believed_hz)), ..setup(47.0, true_hz, Mode::Adaptive) };
            setup.config.queueing = queueing;
            let report = setup.run().unwrap();
            assert!((report.stats.refresh_hz - true_hz).abs() < 0.05, "{setup:?}: {:?}", report.stats);
            assert_eq!(report.missed_refreshes, 0, "{setup:?}");
            assert!(report.max_added_delay_ns < 45 * MS as i64, "{setup:?}");
        }
    }
}

#[test]
fn without_feedback_a_slightly_slow_display_piles_up_delay() {
    let setup = Setup { believed_display: Some(Display::fixed(121.0)), ..setup(47.0, 120.0, Mode::Adaptive) };
    let [with, without] = [true, false].map(|feedback| Setup { feedback, ..setup }.run().unwrap());
    assert!(without.max_added_delay_ns > 2 * with.max_added_delay_ns);
    assert!(with.stats.measured && !without.stats.measured);
}

#[test]
fn feedback_finds_the_lead_that_a_compositor_needs() {
    for seed in 0..10 {
        let display = Display { present_lead_ns: 20 * MS, ..Display::fixed(120.0) };
        let believed_display = Some(Display::fixed(120.0));
        let report = Setup { seed, display, believed_display, ..setup(47.0, 120.0, Mode::Adaptive) }.run().unwrap();
        assert!(report.missed_refreshes <= 6, "seed {seed}: {}", report.missed_refreshes);
    }
}

#[test]
fn adaptive_mode_steps_aside_outside_its_range() {
    for (source_hz, reason) in
        [(19.0, Some(Bypass::SourceTooSlow)), (21.0, None), (110.0, Some(Bypass::SourceFastEnough))]
    {
        let mut setup = setup(source_hz, 120.0, Mode::Adaptive);
        (setup.config.min_source_hz, setup.config.max_source_share) = (20.0, 0.9);
        assert_eq!(setup.run().unwrap().stats.bypass, reason);
    }
}

#[test]
fn adaptive_mode_fills_the_display_from_any_source_rate() {
    for source_hz in [8.0, 13.7, 24.0, 29.97, 59.94, 60.05, 75.0, 100.0, 115.0] {
        let report = setup(source_hz, 120.0, Mode::Adaptive).run().unwrap();
        assert_eq!(report.missed_refreshes, 0, "{source_hz}");
    }
}

#[test]
fn too_few_samples_take_every_second_refresh_evenly() {
    let mut setup = setup(23.0, 120.0, Mode::Adaptive);
    setup.config.max_samples = 3;
    assert_eq!(interval_range_ns(&setup.run().unwrap()), (2 * period_ns(120.0), 2 * period_ns(120.0)));
}
