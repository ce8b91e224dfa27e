//! Whatever goes wrong in the layer, the program runs on with its own frames.

use ash::vk;
use framelift_test_display::eventually;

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
