//! The layer keeps the specification's rules, and never breaks the program.

use ash::khr;
use ash::vk::{self, ColorSpaceKHR as Space};
use framelift_core::Size;
use framelift_pacing::Display;
use framelift_test_display::eventually;

use crate::game::{DOUBLE, Gpu, LAYER, OUT_OF_DATE, SIZE, Window, take_turn};

#[test]
fn images_may_be_presented_out_of_order_and_acquire_times_out() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    for _ in 0..20 {
        let held = [(); 2].map(|()| window.acquire(u64::MAX).unwrap());
        for index in [held[1], held[0]] {
            let pixels = window.next_stripes();
            let drawn = window.draw(index, &pixels.bytes);
            window.present(index, drawn, std::ptr::null()).unwrap();
        }
    }
    window.reach_factor(2);
    let held = [(); 2].map(|()| window.acquire(u64::MAX).unwrap());
    assert_eq!(
        [0, 1_000_000].map(|timeout_ns| window.acquire(timeout_ns)),
        [Err(vk::Result::NOT_READY), Err(vk::Result::TIMEOUT)]
    );
    held.into_iter().for_each(|index| _ = window.draw(index, &[]));
}

#[test]
fn the_semaphore_of_an_image_that_was_never_used_may_be_destroyed_at_once() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    (0..4).for_each(|_| _ = window.step().unwrap());
    let (gpu, none) = (&window.gpu, vk::Fence::null());
    let semaphore = framelift_vulkan::objects::Owned::binary(&gpu.device).unwrap();
    // SAFETY: the semaphore is new.
    assert!(unsafe { gpu.swapchains.acquire_next_image(window.swapchain, u64::MAX, *semaphore, none) }.is_ok());
    // The validation layer fails the test if its signal is still pending.
    drop(semaphore);
    window.reach_factor(2);
}

#[test]
fn a_program_may_exit_with_frames_in_flight() {
    const IS_THE_PROGRAM: &str = "EXIT_WITH_FRAMES_IN_FLIGHT";
    let _turn = take_turn("factor = 4\nrefresh_hz = 60\nlog = true");
    if std::env::var_os(IS_THE_PROGRAM).is_some() {
        let mut window = Window::new(&Gpu::with(false, &[LAYER], &[], std::ptr::null()));
        (0..7).for_each(|_| _ = window.step().unwrap());
        std::process::exit(42);
    }
    let mut program = std::process::Command::new(std::env::current_exe().unwrap());
    let output = program.arg("exit_with_frames_in_flight").env(IS_THE_PROGRAM, "1").output().unwrap();
    assert_eq!(output.status.code(), Some(42), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("7 frames became"), "the layer stopped in order");
}

#[test]
fn two_images_are_enough() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    window.info.min_image_count = 2;
    window.recreate(SIZE);
    window.reach_factor(2);
}

/// Plays a frame as programs do: with a new swapchain when told that the old one is out of date.
fn step_or_recreate(window: &mut Window, size: Size) {
    if window.step() == Err(OUT_OF_DATE) {
        window.recreate(size);
    }
}

#[test]
fn a_hundred_resizes_a_minimise_and_a_silent_resize_end_with_generation() {
    let _turn = take_turn("factor = 2\nrefresh_hz = 240");
    let mut window = Window::new(&Gpu::new());
    let monitor = window.gpu.monitor.clone();
    monitor.set_display(Display::fixed(240.0));
    for round in 0..100 {
        let size = Size::new(64, 33 + round % 7);
        monitor.settings().window = Some(size);
        window.recreate(size);
        // Most swapchains of a drag last for less than a frame.
        (0..if round % 25 == 0 { 4 } else { 0 }).for_each(|_| _ = window.step().unwrap());
    }
    monitor.settings().window = Some(Size::new(0, 0));
    window.frames = 0;
    eventually(|| window.step() == Err(OUT_OF_DATE));
    for (result, height) in [(OUT_OF_DATE, 20), (vk::Result::SUCCESS, 32)] {
        let size = Size::new(64, height);
        let mut settings = monitor.settings();
        (settings.window, settings.wrong_size_result) = (Some(size), result);
        drop(settings);
        eventually(|| {
            step_or_recreate(&mut window, size);
            window.size() == size
        });
        window.step().unwrap();
        window.drain();
    }
    monitor.settings().next_present_result = Some(OUT_OF_DATE);
    window.reach_factor(2);
}

#[test]
fn one_present_may_name_several_swapchains_of_the_layers_and_a_real_one() {
    let _turn = take_turn(DOUBLE);
    let gpu = Gpu::new();
    let kinds =
        [(vk::Format::B8G8R8A8_UNORM, 32), (vk::Format::R5G6B5_UNORM_PACK16, 33), (vk::Format::B8G8R8A8_UNORM, 34)];
    let mut windows =
        kinds.map(|(format, height)| Window::with(&gpu, format, Space::SRGB_NONLINEAR, Size::new(64, height)));
    let (mut frames, mut shown) = (0, Vec::new());
    eventually(|| {
        let indices = windows.each_mut().map(|window| window.acquire(u64::MAX).unwrap());
        let waits = [0, 1, 2].map(|place| {
            let pixels = windows[place].next_stripes();
            windows[place].draw(indices[place], &pixels.bytes)
        });
        let (handles, mut results) = (windows.each_ref().map(|window| window.swapchain), [vk::Result::INCOMPLETE; 3]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&handles).image_indices(&indices);
        // SAFETY: each image is acquired and drawn.
        unsafe { gpu.swapchains.queue_present(gpu.queue, &info.results(&mut results)) }.unwrap();
        assert_eq!(results, [vk::Result::SUCCESS; 3]);
        frames += 1;
        shown.extend(gpu.monitor.take_pictures());
        let is_generated = |height| {
            let own = shown.iter().filter(|picture| picture.size.height == height).cloned().collect::<Vec<_>>();
            framelift_test_display::stripes::steps_px(&own).iter().any(|step_px| (0.3..2.7).contains(step_px))
        };
        is_generated(32) && is_generated(34)
    });
    drop(windows);
    shown.extend(gpu.monitor.take_pictures());
    assert_eq!(shown.iter().filter(|picture| picture.size.height == 33).count(), frames);
}

#[test]
fn two_devices_each_get_their_frames() {
    let _turn = take_turn(DOUBLE);
    let mut windows = [Window::new(&Gpu::new()), Window::new(&Gpu::new())];
    windows.iter_mut().for_each(|window| window.reach_factor(2));
    let [first, mut second] = windows;
    drop(first);
    second.reach_factor(2);
}

#[test]
fn the_program_can_wait_for_its_present_ids() {
    let _turn = take_turn(DOUBLE);
    let mut wait = vk::PhysicalDevicePresentWaitFeaturesKHR::default().present_wait(true);
    let id = vk::PhysicalDevicePresentIdFeaturesKHR { p_next: (&raw mut wait).cast(), ..Default::default() };
    let mut id = id.present_id(true);
    let gpu = Gpu::with(true, &[LAYER], &[khr::present_id::NAME, khr::present_wait::NAME], (&raw mut id).cast());
    let (mut window, waits) = (Window::new(&gpu), khr::present_wait::Device::new(&gpu.instance.raw, &gpu.raw));
    for id in [5, 6, 40] {
        let (index, pixels, ids) = (window.acquire(u64::MAX).unwrap(), window.next_stripes(), [id]);
        let (drawn, ids) = (window.draw(index, &pixels.bytes), vk::PresentIdKHR::default().present_ids(&ids));
        // SAFETY: the extension is enabled.
        let wait_for = |id, timeout_ns| unsafe { waits.wait_for_present(window.swapchain, id, timeout_ns) };
        assert_eq!(wait_for(id, 1_000_000), Err(vk::Result::TIMEOUT));
        window.present(index, drawn, (&raw const ids).cast()).unwrap();
        assert_eq!((wait_for(id, u64::MAX), wait_for(id - 1, 0)), (Ok(()), Ok(())));
    }
    window.reach_factor(2);
}

#[test]
fn a_present_fence_is_signalled() {
    let _turn = take_turn(DOUBLE);
    // The struct never reaches the driver, so it does not matter that this one lacks the extension.
    let mut window = Window::new(&Gpu::new());
    let (index, pixels, gpu) = (window.acquire(u64::MAX).unwrap(), window.next_stripes(), window.gpu.clone());
    let drawn = window.draw(index, &pixels.bytes);
    // SAFETY: the fence is destroyed after it has signalled.
    unsafe {
        let fences = [gpu.raw.create_fence(&Default::default(), None).unwrap()];
        let chain = vk::SwapchainPresentFenceInfoEXT::default().fences(&fences);
        window.present(index, drawn, (&raw const chain).cast()).unwrap();
        assert_eq!(gpu.raw.wait_for_fences(&fences, true, 60_000_000_000), Ok(()));
        gpu.raw.destroy_fence(fences[0], None);
    }
}

#[test]
fn features_are_added_to_the_programs_own_structs_and_taken_out_again() {
    let _turn = take_turn(DOUBLE);
    let mut newer = vk::PhysicalDeviceVulkan12Features::default().vulkan_memory_model(true);
    let mut all = vk::PhysicalDeviceFeatures2 { p_next: (&raw mut newer).cast(), ..Default::default() };
    let gpu = Gpu::with(true, &[LAYER], &[], (&raw mut all).cast());
    assert_eq!(
        (newer.timeline_semaphore, all.features.shader_storage_image_write_without_format),
        (vk::FALSE, vk::FALSE)
    );
    Window::new(&gpu).reach_factor(2);
}

#[test]
fn features_in_read_only_memory_make_frames_pass_through() {
    const WORDS: usize = size_of::<vk::PhysicalDeviceVulkan12Features<'_>>() / 8;
    static CONSTANT: [u64; WORDS] = {
        let mut words = [0; WORDS];
        words[0] = vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES.as_raw() as u64;
        words
    };
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::with(true, &[LAYER], &[], CONSTANT.as_ptr().cast()));
    assert!(!window.is_taken_over());
    window.reach_factor(1);
}

#[test]
fn timing_extensions_are_hidden_and_a_program_that_insists_passes_through() {
    let _turn = take_turn(DOUBLE);
    let gpu = Gpu::with(true, &[LAYER], &[ash::google::display_timing::NAME], std::ptr::null());
    // SAFETY: the instance listed the device.
    let listed = unsafe { gpu.instance.raw.enumerate_device_extension_properties(gpu.physical_device) }.unwrap();
    let has = |name| listed.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
    assert!(has(khr::present_wait::NAME) && !has(ash::google::display_timing::NAME));
    assert!(!Window::new(&gpu).is_taken_over());
}

#[test]
fn a_profile_can_disable_the_layer() {
    let program = std::env::current_exe().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
    let _turn = take_turn(&format!("factor = 2\n[programs.{program:?}]\nenabled = false"));
    assert!(!Window::new(&Gpu::new()).is_taken_over());
}

#[test]
fn a_resize_compiles_no_pipeline_again() {
    let _turn = take_turn(DOUBLE);
    let mut window = Window::new(&Gpu::new());
    window.reach_factor(2);
    let compiled = window.gpu.monitor.created().pipelines;
    window.recreate(Size::new(64, 40));
    window.reach_factor(2);
    assert!(compiled > 0 && window.gpu.monitor.created().pipelines == compiled);
}

#[test]
fn a_group_of_devices_passes_through() {
    let _turn = take_turn(DOUBLE);
    let mut group = vk::DeviceGroupDeviceCreateInfo::default();
    assert!(!Window::new(&Gpu::with(false, &[LAYER], &[], (&raw mut group).cast())).is_taken_over());
}
