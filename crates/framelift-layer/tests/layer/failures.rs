//! Whatever goes wrong in the layer, the program runs on with its own frames.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use framelift_pacing::Display;
use framelift_test_display::{CONTEXT_PARTS, Fault, Live, eventually};

use crate::game::{DOUBLE, Gpu, LAYER, OUT_OF_DATE, SIZE, Window, take_turn};

fn recreate_and_pass_through(mut window: Window) {
    eventually(|| window.step() == Err(OUT_OF_DATE));
    window.recreate(SIZE);
    assert!(!window.is_taken_over());
    window.reach_factor(1);
}

#[test]
fn when_presenting_fails_the_program_recreates_its_swapchain_and_frames_pass_through() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    window.reach_factor(2);
    window.gpu.monitor.settings().next_present_result = Some(vk::Result::ERROR_OUT_OF_HOST_MEMORY);
    recreate_and_pass_through(window);
}

#[test]
fn with_no_memory_for_its_images_the_layer_leaves_the_swapchain_alone() {
    let _turn = take_turn(DOUBLE);
    let gpu = Gpu::new();
    gpu.monitor.settings().next_allocation_fails = true;
    assert!(!Window::new(&gpu).is_taken_over());
}

#[test]
fn with_no_memory_for_generation_real_frames_go_on() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    window.gpu.monitor.settings().next_allocation_fails = true;
    window.reach_factor(1);
    assert!(window.is_taken_over() && !window.gpu.monitor.settings().next_allocation_fails);
}

/// A swapchain with no images is impossible, so the layer indexes that list, and panics.
#[test]
fn a_panic_while_taking_a_swapchain_over_leaves_it_real() {
    let _turn = take_turn(DOUBLE);
    let gpu = Gpu::with(false, &[LAYER], &[], std::ptr::null());
    gpu.monitor.settings().next_image_list_is_empty = true;
    assert!(!Window::new(&gpu).is_taken_over());
}

#[test]
fn a_panic_on_the_presenting_thread_makes_frames_pass_through() {
    let _turn = take_turn(DOUBLE);
    let window = Window::new(&Gpu::with(false, &[LAYER], &[], std::ptr::null()));
    window.gpu.monitor.settings().next_image_list_is_empty = true;
    recreate_and_pass_through(window);
}

#[test]
fn a_panic_in_a_present_does_not_reach_the_program() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    let index = window.acquire(u64::MAX).unwrap();
    let drawn = window.draw(index, &[]);
    assert_eq!(window.present(99, drawn, std::ptr::null()), Err(OUT_OF_DATE));
    recreate_and_pass_through(window);
}

/// Enough for the layer to make its swapchain and its generator, and to generate.
const FRAMES_UNDER_FAULT: usize = 4;

fn fail_each_call(factor: &str, exempt: &'static [&'static CStr]) {
    let _turn = take_turn(&format!("factor = '{factor}'\nrefresh_hz = 240"));
    for fault in Fault::ALL {
        let open = || {
            let gpu = Gpu::with(fault.can_be_validated(), &[LAYER], &[], std::ptr::null());
            gpu.monitor.set_display(Display::fixed(240.0));
            gpu.monitor.faults.exempt(exempt);
            gpu
        };
        let close = |gpu: Arc<Gpu>| {
            let monitor = gpu.monitor.clone();
            drop(gpu);
            assert_eq!(monitor.faults.live(), Live::default(), "{fault:?}");
        };
        let (mut gpu, mut errors) = (open(), 0);
        // The first call that creates anything is the program's own, for its swapchain.
        for passing in usize::from(fault.can_be_validated()).. {
            let faults = &gpu.monitor.faults;
            faults.inject(fault, passing);
            let mut window = Window::new(&gpu);
            let mut error = (0..FRAMES_UNDER_FAULT).find_map(|_| window.step().err());
            if fault == Fault::DeviceLost && faults.struck().is_some() {
                eventually(|| {
                    error = error.or_else(|| window.step().err());
                    error.is_some()
                });
            }
            drop(window);
            let Some(command) = faults.mend() else { break };
            let allowed: &[_] = match fault {
                Fault::DeviceLost => &[vk::Result::ERROR_DEVICE_LOST],
                _ => &[OUT_OF_DATE, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY],
            };
            assert!(
                error.is_none_or(|error| allowed.contains(&error)),
                "{fault:?} in call {passing}, {command}: {error:?}"
            );
            if error.is_some() {
                errors += 1;
                if fault != Fault::DeviceLost {
                    // Its next swapchain shows its frames, with the layer or without.
                    gpu.monitor.take_pictures();
                    let mut window = Window::new(&gpu);
                    window.step().unwrap();
                    assert!(!window.drain().is_empty());
                }
                close(std::mem::replace(&mut gpu, open()));
            }
        }
        close(gpu);
        assert!(errors > 0, "{fault:?}");
    }
}

#[test]
fn whichever_call_fails_the_program_goes_on_or_is_told_and_nothing_leaks() {
    fail_each_call("off", &[]);
}

#[test]
#[ignore = "slow"]
fn the_same_holds_while_it_generates() {
    fail_each_call("2", CONTEXT_PARTS);
}
