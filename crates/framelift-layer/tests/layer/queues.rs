//! Which queues the layer and the program use.

use std::collections::HashSet;
use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage, SharingMode};
use framelift_core::Size;
use framelift_test_display::{eventually, stripes};
use framelift_vulkan::objects::Owned;

use crate::game::{DOUBLE, Gpu, LAYER, SIZE, STEP_PX, Window, hand_over, take_turn};

const COMPUTE: u32 = 1;

fn gpu(counts: &[u32]) -> Arc<Gpu> {
    Gpu::with_queues(counts, true, &[LAYER], &[], std::ptr::null())
}

fn presenting_queues(window: &mut Window) -> HashSet<[u32; 2]> {
    window.reach_factor(2);
    (0..4).for_each(|_| _ = window.step().unwrap());
    window.drain().iter().map(|picture| picture.queue).collect()
}

#[test]
fn the_layer_presents_on_a_spare_queue_if_there_is_one_and_else_on_the_programs() {
    let _turn = take_turn(DOUBLE);
    for (taken, used) in [(1, [0, 1]), (2, [0, 0])] {
        let mut window = Window::new(&gpu(&[taken]));
        assert_eq!(presenting_queues(&mut window), [used].into());
        window.recreate(Size::new(64, 40));
        assert_eq!(presenting_queues(&mut window), [used].into());
    }
}

/// A window that presents from the compute queue. No other image is a colour attachment.
fn compute_window(gpu: &Arc<Gpu>, sharing: SharingMode) -> Window {
    let mut window = Window::new(gpu);
    // SAFETY: the device has that queue.
    window.queue = unsafe { gpu.raw.get_device_queue(COMPUTE, 0) };
    window.info = window.info.image_sharing_mode(sharing).queue_family_indices(&[0, COMPUTE]);
    window.info.image_usage |= Usage::COLOR_ATTACHMENT;
    window.recreate(SIZE);
    let needed = window.info.image_usage | Usage::SAMPLED | Usage::TRANSFER_SRC;
    let mut kinds = gpu.monitor.created().images.clone();
    kinds.retain(|(usage, _)| usage.contains(Usage::COLOR_ATTACHMENT));
    assert_eq!(kinds, [(needed, sharing)].into(), "the images gain only what generation and the copy need");
    window
}

#[test]
fn a_program_may_present_shared_images_from_a_compute_queue_or_from_each_queue_in_turn() {
    let _turn = take_turn(DOUBLE);
    let gpu = gpu(&[1, 1]);
    let mut window = compute_window(&gpu, SharingMode::CONCURRENT);
    window.reach_factor(2);
    for queue in [gpu.queue, window.queue].repeat(4) {
        window.queue = queue;
        window.step().unwrap();
    }
    window.reach_factor(2);
}

#[test]
fn a_program_may_hand_its_images_to_a_compute_queue_and_present_from_there() {
    let _turn = take_turn(DOUBLE);
    let gpu = gpu(&[1, 1]);
    let (raw, mut window) = (&gpu.raw, compute_window(&gpu, SharingMode::EXCLUSIVE));
    window.released_to = Some(COMPUTE);
    // SAFETY: each call takes what the calls before it made, and the queue is idle before they are used again.
    unsafe {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(COMPUTE);
        let pool = Owned::new(&gpu.device, "testing", raw.create_command_pool(&pool, None)).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        let (commands, taken) = (raw.allocate_command_buffers(&info).unwrap(), Owned::binary(&gpu.device).unwrap());
        let mut shown = Vec::new();
        eventually(|| {
            let (index, pixels) = (window.acquire(u64::MAX).unwrap(), window.next_stripes());
            let (waits, signals) = ([window.draw(index, &pixels.bytes)], [*taken]);
            raw.reset_command_pool(*pool, Default::default()).unwrap();
            raw.begin_command_buffer(commands[0], &Default::default()).unwrap();
            hand_over(raw, commands[0], window.image(index), COMPUTE);
            raw.end_command_buffer(commands[0]).unwrap();
            let batch = vk::SubmitInfo::default().wait_semaphores(&waits).signal_semaphores(&signals);
            let batch = batch.wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS]).command_buffers(&commands);
            raw.queue_submit(window.queue, &[batch], vk::Fence::null()).unwrap();
            window.present(index, *taken, std::ptr::null()).unwrap();
            raw.queue_wait_idle(window.queue).unwrap();
            shown.extend(gpu.monitor.take_pictures());
            stripes::steps_px(&shown).iter().filter(|&step_px| (step_px - STEP_PX / 2.0).abs() < 0.2).count() > 12
        });
    }
}
