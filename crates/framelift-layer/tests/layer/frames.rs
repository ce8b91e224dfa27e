//! What reaches the display.

use std::thread::sleep;
use std::time::Duration;

use ash::vk::{self, ColorSpaceKHR as Space};
use framelift_core::Format;
use framelift_offline::Pixels;
use framelift_test_display::{eventually, stripes};
use framelift_vulkan::to_vk_format;

use crate::game::{FORMAT, Gpu, SIZE, STEP_PX, Window, configure, take_turn};

#[test]
fn each_factor_is_obeyed_and_the_file_changes_it_while_the_program_runs() {
    let _turn = take_turn("factor = 2");
    let mut window = Window::new(&Gpu::new());
    for factor in [2, 3, 4] {
        configure(&format!("factor = {factor}"));
        window.reach_factor(factor);
    }
    configure("factor = \"off\"");
    window.reach_factor(1);
}

#[test]
fn adaptive_mode_generates_under_a_cap_and_steps_aside_when_slow_or_fast() {
    let _turn = take_turn("fps_cap = 25");
    let mut window = Window::new(&Gpu::new());
    window.recreate(framelift_core::Size::new(32, 8));
    eventually(|| {
        (0..10).for_each(|_| _ = window.step().unwrap());
        stripes::steps_px(&window.drain()).iter().any(|step_px| (0.3..2.0).contains(step_px))
    });
    for cap in [12, 0] {
        configure(&format!("fps_cap = {cap}"));
        window.reach_factor(1);
    }
}

#[test]
fn generated_frames_of_a_still_picture_match_the_real_ones_in_every_format() {
    let _turn = take_turn("factor = 2\nrefresh_hz = 60");
    let gpu = Gpu::new();
    for (format, space, tolerance) in [
        (Format::Rgba8Unorm, Space::SRGB_NONLINEAR, 0.004),
        (Format::Bgra8Srgb, Space::SRGB_NONLINEAR, 0.004),
        (Format::Rgb10a2Unorm, Space::HDR10_ST2084_EXT, 0.002),
        (Format::Bgr10a2Unorm, Space::HDR10_ST2084_EXT, 0.002),
        (Format::Rgba16Float, Space::EXTENDED_SRGB_LINEAR_EXT, 0.002),
    ] {
        let (mut window, still) =
            (Window::with(&gpu, to_vk_format(format), space, SIZE), stripes::pixels(format, SIZE, 0.0));
        // Moving frames first, to know that generation has begun.
        eventually(|| {
            window.frames += 1;
            window.show(&stripes::pixels(format, SIZE, window.frames as f32 * STEP_PX).bytes).unwrap();
            stripes::steps_px(&gpu.monitor.take_pictures()).iter().any(|step_px| (step_px - STEP_PX / 2.0).abs() < 0.3)
        });
        let mut shown = Vec::new();
        eventually(|| {
            window.show(&still.bytes).unwrap();
            shown.extend(gpu.monitor.take_pictures());
            shown.len() >= 24
        });
        drop(window);
        for picture in &shown[16..] {
            assert!(stripes::difference(&picture.pixels(), &still) <= tolerance, "{format:?}");
        }
        gpu.monitor.take_pictures();
    }
}

#[test]
fn an_unknown_format_passes_through_to_the_programs_own_swapchain() {
    let _turn = take_turn("factor = 2");
    let gpu = Gpu::new();
    let mut window = Window::with(&gpu, vk::Format::R5G6B5_UNORM_PACK16, Space::SRGB_NONLINEAR, SIZE);
    let frames = [1, 2, 3, 4, 5].map(|value| vec![value; 2 * SIZE.area() as usize]);
    frames.iter().for_each(|bytes| _ = window.show(bytes).unwrap());
    drop(window);
    let shown = gpu.monitor.take_pictures();
    assert!(shown.iter().map(|picture| &picture.bytes).eq(&frames) && shown[0].mode == vk::PresentModeKHR::MAILBOX);
}

#[test]
fn a_fixed_hud_stays_sharp_and_a_cut_is_not_blended() {
    let _turn = take_turn("factor = 2\nrefresh_hz = 60");
    let mut window = Window::new(&Gpu::new());
    let is_hud = |x: u32, y: u32| (20..44).contains(&x) && (12..20).contains(&y) && (x / 2 + y / 2).is_multiple_of(2);
    let mut shown = Vec::new();
    eventually(|| {
        let scene = window.next_stripes().to_rgba();
        let frame =
            Pixels::from_fn(
                FORMAT,
                SIZE,
                |x, y| if is_hud(x, y) { [1.0; 4] } else { scene[(y * SIZE.width + x) as usize] },
            );
        window.show(&frame.bytes).unwrap();
        shown.extend(window.gpu.monitor.take_pictures());
        shown.dedup_by(|later, earlier| later.bytes == earlier.bytes);
        window.frames > 30 && shown.len() > window.frames as usize + 16
    });
    for picture in &shown[shown.len() - 8..] {
        let pixels = picture.pixels().to_rgba().into_iter().zip(0..);
        let hud = pixels.filter(|&(_, index)| is_hud(index % SIZE.width, index / SIZE.width));
        let darkest = hud.flat_map(|(pixel, _)| pixel).fold(1.0, f32::min);
        assert!(darkest > 0.9, "{darkest}");
    }
    let other = Pixels::from_fn(FORMAT, SIZE, |x, y| [0.0, ((x * 7 + y * y * 13) % 5) as f32 / 4.0, 0.0, 1.0]);
    window.show(&other.bytes).unwrap();
    eventually(|| {
        shown.extend(window.gpu.monitor.take_pictures());
        shown.last().unwrap().bytes == other.bytes
    });
    for picture in &shown[shown.len() - 4..] {
        let red = picture.pixels().to_rgba().iter().map(|pixel| pixel[0]).sum::<f32>() / SIZE.area() as f32;
        assert!(!(0.01..0.45).contains(&red), "a blend of the two: {red}");
    }
}

#[test]
fn the_overlay_appears_in_a_corner_and_goes_again() {
    let _turn = take_turn("factor = \"off\"\noverlay = true");
    let (mut window, grey) = (Window::new(&Gpu::new()), Pixels::from_fn(FORMAT, SIZE, |_, _| [0.5, 0.5, 0.5, 1.0]));
    let mut latest = || {
        window.show(&grey.bytes).unwrap();
        sleep(Duration::from_millis(20));
        window.gpu.monitor.take_pictures().pop().map(|picture| picture.pixels().to_rgba())
    };
    eventually(|| {
        latest().is_some_and(|pixels| pixels[0][0] == 0.0 && pixels.contains(&[1.0; 4]) && pixels[2047][0] > 0.4)
    });
    configure("factor = \"off\"");
    eventually(|| latest() == Some(grey.to_rgba()));
}
