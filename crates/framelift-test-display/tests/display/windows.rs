//! Resizing, minimising, and losing the surface or the device.

use ash::vk;
use framelift_core::{Error, Size};
use framelift_pacing::{Display, Mode};
use framelift_test_display::Fault;
use framelift_vulkan::presenter::{Feedback, Presentation, PresenterOptions};

use crate::rig::{Rig, SIZE, eventually};

#[test]
fn a_hundred_resizes_with_frames_in_flight_leak_nothing_and_generation_resumes() {
    let mut rig = Rig::new(Feedback::Wait);
    rig.monitor.set_display(Display::fixed(240.0));
    let presenter = rig.presenter(&PresenterOptions { refresh_hz: Some(240.0), ..rig.options(Mode::Fixed(2)) });
    for round in 0..100 {
        let window = Size::new(64 + round % 7, 32 + round % 5);
        rig.monitor.settings().window = Some(window);
        // As in a drag, the frames follow the window only now and then.
        if round % 20 == 0 {
            rig.size = Size::new(64, window.height + round / 20);
        }
        eventually(|| {
            rig.step(&presenter);
            presenter.status().surface_size == Some(window)
        });
    }
    (rig.size, rig.monitor.settings().window) = (SIZE, Some(SIZE));
    rig.generate(&presenter, 4);
    assert_eq!(rig.drain().last().unwrap().size, SIZE);
    eventually(|| rig.held_images() == 1 && rig.session.collect());
    assert_eq!(presenter.status().swapchains, 101);
}

#[test]
fn minimising_stops_presents_and_restoring_resumes_generation() {
    for feedback in Feedback::ALL {
        let mut rig = Rig::new(feedback);
        let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
        rig.generate(&presenter, 1);
        rig.monitor.settings().window = Some(Size::new(0, 0));
        eventually(|| {
            rig.step(&presenter);
            presenter.status().surface_size == Some(Size::new(0, 0))
        });
        rig.monitor.take_pictures();
        (0..6).for_each(|_| rig.step(&presenter));
        assert!(rig.monitor.take_pictures().is_empty());
        eventually(|| rig.held_images() == 1);
        rig.monitor.settings().window = Some(SIZE);
        rig.generate(&presenter, 2);
        assert!(rig.drain().len() >= 3);
    }
}

#[test]
fn a_resize_is_followed_whatever_the_driver_says_of_it() {
    let mut rig = Rig::new(Feedback::DisplayTiming);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    let results = [vk::Result::ERROR_OUT_OF_DATE_KHR, vk::Result::SUBOPTIMAL_KHR, vk::Result::SUCCESS];
    for (result, height) in results.into_iter().zip(40..) {
        rig.generate(&presenter, 1);
        let mut settings = rig.monitor.settings();
        (settings.window, settings.wrong_size_result) = (Some(Size::new(64, height)), result);
        drop(settings);
        eventually(|| {
            rig.step(&presenter);
            rig.drain().last().unwrap().size.height == height
        });
    }
    // As on Wayland, where the window takes the size of the frames.
    (rig.monitor.settings().window, rig.size) = (None, Size::new(96, 20));
    rig.generate(&presenter, 2);
    assert_eq!(rig.drain().last().unwrap().size, rig.size);
}

#[test]
fn an_out_of_date_present_loses_no_frame_and_a_lasting_suboptimal_one_recreates_nothing() {
    let mut rig = Rig::new(Feedback::None);
    let presenter = rig.presenter(&rig.options(Mode::Off));
    for result in [vk::Result::ERROR_OUT_OF_DATE_KHR, vk::Result::SUBOPTIMAL_KHR] {
        rig.monitor.settings().next_present_result = Some(result);
        for _ in 0..3 {
            rig.step(&presenter);
            assert_eq!(rig.drain().len(), 1);
        }
    }
    assert_eq!(presenter.status().swapchains, 2);
}

fn failure(validation: bool, lose: impl FnOnce(&Rig)) -> Error {
    let mut rig = Rig::with_validation(Feedback::Wait, validation);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    rig.generate(&presenter, 1);
    let mut frames: Vec<_> = (0..2).map(|_| rig.frame(1)).collect();
    lose(&rig);
    let mut result = Ok(());
    eventually(|| {
        frames.reverse();
        rig.last_id += 1;
        (frames[0].real.id, frames[0].real.time_ns) = (rig.last_id, presenter.wait_for_frame_start());
        result = presenter.present(Presentation::new(frames[0].clone()));
        result.is_err()
    });
    drop(frames);
    eventually(|| rig.session.collect() && rig.held_images() == 0);
    result.unwrap_err()
}

#[test]
fn a_lost_surface_fails_the_next_present_and_lets_go_of_every_image() {
    let error =
        failure(true, |rig| rig.monitor.settings().next_present_result = Some(vk::Result::ERROR_SURFACE_LOST_KHR));
    assert!(error.to_string().contains("ERROR_SURFACE_LOST_KHR"), "{error}");
}

#[test]
fn a_lost_device_fails_the_next_present_and_lets_go_of_every_image() {
    // The validation layer would not learn that the pretended loss ended all work.
    assert_eq!(failure(false, |rig| rig.monitor.faults.inject(Fault::DeviceLost, 0)), Error::DeviceLost);
}
