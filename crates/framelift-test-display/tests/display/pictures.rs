//! What reaches the display, and what is refused.

use ash::vk;
use framelift_core::hud::{HudMode, UiPlane};
use framelift_core::upscale::UpscaleModel;
use framelift_core::{Format, Size, Transfer};
use framelift_offline::Pixels;
use framelift_pacing::{Bypass, Config, Mode};
use framelift_test_display::stripes;
use framelift_vulkan::presenter::{Feedback, Presentation, PresenterOptions, now_ns};

use crate::rig::{FORMAT, Rig, SIZE, eventually};

#[test]
fn generated_frames_of_a_still_picture_match_the_real_ones_in_every_format() {
    use vk::ColorSpaceKHR as Space;
    let mut rig = Rig::new(Feedback::None);
    for (format, transfer, color_space, tolerance) in [
        (Format::Rgba8Unorm, Transfer::Srgb, Space::SRGB_NONLINEAR, 0.004),
        (Format::Bgra8Srgb, Transfer::Srgb, Space::SRGB_NONLINEAR, 0.004),
        (Format::Rgb10a2Unorm, Transfer::Pq, Space::HDR10_ST2084_EXT, 0.002),
        (Format::Bgr10a2Unorm, Transfer::Pq, Space::HDR10_ST2084_EXT, 0.002),
        (Format::Rgba16Float, Transfer::ScRgb, Space::EXTENDED_SRGB_LINEAR_EXT, 0.002),
    ] {
        let presenter = rig.presenter(&PresenterOptions { color_space, ..rig.options(Mode::Fixed(2)) });
        let still = stripes::pixels(format, SIZE, 0.0);
        eventually(|| {
            let mut frame = rig.frame_of(&still, presenter.wait_for_frame_start());
            frame.transfer = transfer;
            presenter.present(Presentation::new(frame)).unwrap();
            presenter.status().pacing.presented_generated >= 2
        });
        drop(presenter);
        for picture in rig.monitor.take_pictures() {
            let difference = stripes::difference(&picture.pixels(), &still);
            assert!(picture.pixels().format == format && difference <= tolerance, "{format:?}: {difference}");
            assert_eq!((picture.mode, picture.usage), (vk::PresentModeKHR::FIFO, vk::ImageUsageFlags::TRANSFER_DST));
        }
    }
}

#[test]
fn a_surface_with_the_other_channel_order_gets_the_same_colours() {
    let mut rig = Rig::new(Feedback::None);
    rig.monitor.settings().formats = vec![vk::Format::B8G8R8A8_SRGB, vk::Format::B8G8R8A8_UNORM];
    rig.format = Format::Rgba8Unorm;
    let presenter = rig.presenter(&rig.options(Mode::Off));
    rig.step(&presenter);
    assert_eq!(rig.drain()[0].pixels(), stripes::pixels(Format::Bgra8Unorm, SIZE, 3.0));
}

#[test]
fn a_format_that_the_surface_cannot_show_ends_presenting_with_the_choices() {
    let mut rig = Rig::new(Feedback::None);
    rig.monitor.settings().formats = vec![vk::Format::B8G8R8A8_SRGB];
    let presenter = rig.presenter(&rig.options(Mode::Off));
    let mut result = Ok(());
    eventually(|| {
        result = presenter.present(Presentation::new(rig.frame(presenter.wait_for_frame_start())));
        result.is_err()
    });
    assert!(result.unwrap_err().to_string().contains("give one of [(B8G8R8A8_SRGB"));
}

#[test]
fn real_frames_go_on_while_generation_is_refused_and_the_host_can_ask_why() {
    let mut rig = Rig::new(Feedback::None);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    for _ in 0..6 {
        let mut presentation = Presentation::new(rig.frame(presenter.wait_for_frame_start()));
        presentation.settings.hud = HudMode::Hudless;
        presenter.present(presentation).unwrap();
    }
    rig.drain();
    let status = presenter.status();
    assert!(status.generation_error.unwrap().to_string().contains("hudless"));
    assert_eq!(status.pacing.presented_generated, 0);
    rig.generate(&presenter, 1);
    assert_eq!(presenter.status().generation_error, None);
}

#[test]
fn a_ui_plane_is_sharp_over_real_and_generated_frames() {
    let mut rig = Rig::new(Feedback::None);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    let ui = Pixels::from_fn(FORMAT, SIZE, |x, _| if x == 9 { [1.0; 4] } else { [0.0; 4] });
    eventually(|| {
        let time_ns = presenter.wait_for_frame_start();
        let scene = stripes::pixels(FORMAT, SIZE, rig.last_id as f32 * 3.0).to_rgba();
        let composed =
            Pixels::from_fn(FORMAT, SIZE, |x, y| if x == 9 { [1.0; 4] } else { scene[(y * SIZE.width + x) as usize] });
        let [ui, composed] = [&ui, &composed].map(|pixels| rig.upload(pixels, &[]).0);
        let mut presentation = Presentation::new(rig.frame(time_ns));
        (presentation.frame.real.ui, presentation.settings.hud) = (Some(UiPlane::new(ui)), HudMode::Plane);
        assert!(presenter.present(presentation.clone()).unwrap_err().to_string().starts_with("composed is None"));
        presenter.present(Presentation { composed: Some(composed), ..presentation }).unwrap();
        presenter.status().pacing.presented_generated >= 2
    });
    drop(presenter);
    for row in rig.monitor.take_pictures().iter().map(|picture| picture.pixels().to_rgba()) {
        assert!(row[9] == [1.0; 4] && row[8][0] < 0.85 && row[10][0] < 0.85);
    }
}

#[test]
fn a_gap_in_ids_and_a_reset_are_reported_and_generation_resumes() {
    let mut rig = Rig::new(Feedback::None);
    let presenter = rig.presenter(&rig.options(Mode::Fixed(2)));
    for (skipped, reset, reason) in [(3, false, Bypass::FrameGap), (0, true, Bypass::Reset)] {
        rig.generate(&presenter, 1);
        rig.drain();
        rig.last_id += skipped;
        presenter.present(Presentation { reset, ..Presentation::new(rig.frame(now_ns())) }).unwrap();
        assert_eq!(rig.drain().len(), 1, "only the real frame");
        assert_eq!(presenter.status().pacing.bypass, Some(reason));
    }
    rig.generate(&presenter, 1);
}

#[test]
fn refused_frames_and_settings_are_named_and_change_nothing() {
    let (mut rig, mut other) = (Rig::new(Feedback::None), Rig::beside(Feedback::None, true));
    let presenter = rig.presenter(&rig.options(Mode::Off));
    let first = rig.frame(now_ns());
    presenter.present(Presentation::new(first.clone())).unwrap();
    for (frame, words) in [
        (first.clone(), "id is 1"),
        (rig.frame(first.real.time_ns), "time_ns is"),
        (rig.frame(0), "time_ns 0"),
        (rig.frame(now_ns() + 1_700_000_000_000_000_000), "presenter::now_ns"),
        (other.frame_of(&stripes::pixels(FORMAT, Size::new(8, 8), 0.0), now_ns()), "another device"),
    ] {
        let error = presenter.present(Presentation::new(frame)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let error = presenter.configure(Config { mode: Mode::Fixed(9), ..Config::default() }).unwrap_err();
    assert_eq!(error.to_string(), "factor is 9; it must be 2, 3 or 4");
    rig.step(&presenter);
    rig.drain();
    assert_eq!(presenter.status().pacing.source_frames, 2);
}

#[test]
fn weights_for_another_effect_are_refused_at_once() {
    let rig = Rig::new(Feedback::None);
    let options = PresenterOptions { weights: UpscaleModel::Lite.built_in_weights(), ..rig.options(Mode::Fixed(2)) };
    let refusal = rig.try_presenter(&options).err().unwrap().to_string();
    assert!(refusal.starts_with("weights is for upscale lite"), "{refusal}");
}

#[test]
fn switching_generation_a_thousand_times_with_work_in_flight_keeps_real_frames_coming() {
    let mut rig = Rig::new(Feedback::Wait);
    rig.monitor.set_display(framelift_pacing::Display::fixed(1000.0));
    let presenter = rig.presenter(&PresenterOptions { refresh_hz: Some(1000.0), ..rig.options(Mode::Fixed(2)) });
    rig.generate(&presenter, 1);
    for round in 0..1000 {
        let mode = if round % 2 == 0 { Mode::Off } else { Mode::Fixed(2) };
        presenter.configure(Config { mode, source_cap_hz: Some(300.0), ..Config::default() }).unwrap();
        rig.step(&presenter);
    }
    rig.drain();
    assert!(presenter.status().pacing.presented_real > 500, "{:?}", presenter.status());
    rig.generate(&presenter, 1);
}
