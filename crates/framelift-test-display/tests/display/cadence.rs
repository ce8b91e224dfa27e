//! The presenter on each feedback path, judged by the display's own times. A busy machine can make any frame late, so
//! these look for a stretch of perfect cadence; how rarely it breaks is a benchmark's question.

use framelift_pacing::{Config, Display, Mode, Refresh};
use framelift_test_display::{Picture, stripes};
use framelift_vulkan::presenter::{Feedback, Presenter, PresenterOptions};

use crate::rig::{REFRESH_HZ, REFRESH_NS, Rig, STEP_PX, eventually};

const STRETCH: usize = 12;

/// Whether some run of pictures came `interval_ns` apart, each `step_px` further on.
fn has_even_stretch(pictures: &[Picture], interval_ns: u64, slack_ns: u64, step_px: f32) -> bool {
    let even: Vec<bool> = pictures
        .windows(2)
        .zip(stripes::steps_px(pictures))
        .map(|(pair, moved_px)| {
            (pair[1].shown_ns - pair[0].shown_ns).abs_diff(interval_ns) <= slack_ns && (moved_px - step_px).abs() < 0.2
        })
        .collect();
    even.windows(STRETCH).any(|run| !run.contains(&false))
}

fn settles(rig: &mut Rig, presenter: &Presenter, period_ns: u64, interval_ns: u64, slack_ns: u64) {
    let step_px = STEP_PX * interval_ns as f32 / period_ns as f32;
    eventually(|| {
        rig.run_free(presenter, period_ns, 16);
        assert!(presenter.take_shown().is_sorted_by_key(|shown| shown.time_ns), "content went back");
        has_even_stretch(&rig.drain(), interval_ns, slack_ns, step_px)
    });
}

#[test]
fn adaptive_mode_fills_every_refresh_with_even_motion_on_each_feedback_path() {
    for feedback in Feedback::ALL {
        for shares_queue in [true, false] {
            let mut rig = Rig::new(feedback);
            let presenter =
                rig.presenter(&PresenterOptions { shares_queue, refresh_hz: None, ..rig.options(Mode::Adaptive) });
            settles(&mut rig, &presenter, REFRESH_NS * 120 / 47, REFRESH_NS, 0);
            let status = presenter.status();
            assert!((status.pacing.refresh_hz - REFRESH_HZ).abs() < 1.3, "{feedback:?}: {status:?}");
            assert!(status.pacing.measured || feedback == Feedback::None, "{feedback:?}: {status:?}");
            assert_eq!((status.feedback, status.generation_error), (feedback, None));
        }
    }
}

#[test]
fn one_queue_spaces_frames_evenly_when_they_do_not_fill_the_display() {
    for feedback in Feedback::ALL {
        let mut rig = Rig::new(feedback);
        let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
        settles(&mut rig, &presenter, 4 * REFRESH_NS, 2 * REFRESH_NS, 0);
    }
}

#[test]
fn a_host_that_waits_for_its_frame_start_gets_each_factor() {
    let mut rig = Rig::new(Feedback::Wait);
    let presenter = rig.presenter(&rig.options(Mode::Off));
    for factor in 2..=4 {
        presenter.configure(Config { mode: Mode::Fixed(factor), ..Config::default() }).unwrap();
        eventually(|| {
            rig.generate(&presenter, 16);
            has_even_stretch(&rig.drain(), REFRESH_NS, 0, STEP_PX / f32::from(factor))
        });
    }
    assert_eq!(presenter.status().swapchains, 1);
}

#[test]
fn variable_refresh_uses_relaxed_fifo_and_spaces_frames_by_their_content() {
    let mut rig = Rig::new(Feedback::DisplayTiming);
    rig.monitor.set_display(Display::variable(144.0));
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    presenter.set_display(Refresh::Variable, None).unwrap();
    settles(&mut rig, &presenter, 38_000_000, 19_000_000, 1_500_000);
    rig.step(&presenter);
    assert_eq!(rig.drain()[0].mode, ash::vk::PresentModeKHR::FIFO_RELAXED);
}

#[test]
fn present_timing_finds_variable_refresh_by_itself() {
    let mut rig = Rig::new(Feedback::PresentTiming);
    rig.monitor.set_display(Display::variable(144.0));
    let presenter = rig.presenter(&PresenterOptions { refresh_hz: None, ..rig.options(Mode::Fixed(2)) });
    // No whole number of refreshes at 144 Hz is this near to 19 ms.
    settles(&mut rig, &presenter, 38_000_000, 19_000_000, 1_500_000);
}

#[test]
fn present_timing_reports_the_displays_times_across_a_change_of_its_clock() {
    let mut rig = Rig::new(Feedback::PresentTiming);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    let mut true_ns = Vec::new();
    for clock_id in [1, 7] {
        rig.monitor.settings().clock_id = clock_id;
        // More presents in all than the driver keeps results for.
        rig.generate(&presenter, 20);
        true_ns.extend(rig.monitor.take_pictures().iter().map(|picture| picture.shown_ns));
        let reported = presenter.take_shown();
        let is_true = |shown_ns: u64| true_ns.iter().any(|true_ns| true_ns.abs_diff(shown_ns) < 200_000);
        assert!(reported.len() > 20 && reported[..20].iter().all(|shown| is_true(shown.shown_ns)), "{reported:?}");
    }
}

#[test]
fn a_surface_without_present_timing_gets_present_wait() {
    let mut rig = Rig::new(Feedback::PresentTiming);
    rig.monitor.settings().surface_has_present_timing = false;
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    settles(&mut rig, &presenter, 2 * REFRESH_NS, REFRESH_NS, 0);
    assert_eq!(presenter.status().feedback, Feedback::Wait);
}

#[test]
fn a_change_of_display_mode_that_nobody_announces_is_found() {
    for feedback in [Feedback::DisplayTiming, Feedback::PresentTiming, Feedback::Wait] {
        let mut rig = Rig::new(feedback);
        let presenter = rig.presenter(&PresenterOptions { refresh_hz: None, ..rig.options(Mode::Adaptive) });
        rig.run_free(&presenter, 3 * REFRESH_NS, 12);
        rig.monitor.set_display(Display::fixed(25.0));
        settles(&mut rig, &presenter, 90_000_000, 40_000_000, 0);
    }
}

#[test]
fn an_uncapped_source_is_never_held_up_and_nothing_piles_up() {
    let mut rig = Rig::new(Feedback::Wait);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    for _ in 0..20 {
        rig.run_free(&presenter, 500_000, 50);
        assert!(rig.held_images() <= 12, "{}", rig.held_images());
    }
    let shown = rig.drain().len() as u64;
    let status = presenter.status();
    assert_eq!(status.pacing.source_frames + status.replaced, 1000);
    assert!(shown < 500 && status.pacing.skipped_real + status.pacing.dropped + status.replaced > 500, "{status:?}");
}
