use std::ffi::c_void;
use std::ptr::null_mut;

use ash::vk;
use framelift_c::{pacing::*, pacing_stats::*, swapchain::*};

use crate::{init, ok, refused};

const MS: u64 = 1_000_000;

#[test]
fn a_steady_source_is_doubled_onto_every_refresh() {
    let desc = init!(fl_scheduler_desc { refresh_hz: 100.0, factor: 2 });
    let (mut request, mut decision, mut stats) =
        (init!(fl_request {}), init!(fl_decision {}), init!(fl_pacing_stats {}));
    let (mut scheduler, mut shown, mut in_use) = (null_mut(), Vec::new(), 1);
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_scheduler_create(&desc, &mut scheduler));
        for quarter in 4000..8000 {
            let (now_ns, id) = (quarter * MS / 4, quarter / 80);
            match quarter % 80 {
                0 => ok(fl_scheduler_submit(scheduler, id, now_ns, 0, now_ns, &mut request)),
                8 if request.count > 0 => ok(fl_scheduler_finish(scheduler, id, 0, now_ns)),
                _ => {}
            }
            ok(fl_scheduler_decide(scheduler, now_ns, &mut decision));
            if decision.present_id != 0 {
                ok(fl_scheduler_shown(scheduler, decision.present_id, decision.visible_ns));
                shown.push((decision.visible_ns, decision.generated));
            }
        }
        ok(fl_scheduler_get_stats(scheduler, &mut stats));
        ok(fl_scheduler_is_in_use(scheduler, 60, &mut in_use));
        refused(fl_scheduler_submit(scheduler, 3, 2100 * MS, 0, 2100 * MS, &mut request), "id is 3");
        refused(fl_scheduler_set_display(scheduler, &init!(fl_scheduler_desc {})), "rate_hz is 0");

        ok(fl_scheduler_configure(scheduler, &init!(fl_scheduler_desc { factor: 1 })));
        ok(fl_scheduler_submit(scheduler, 100, 2000 * MS, 0, 2000 * MS, &mut request));
        assert_eq!((request.count, request.bypass), (0, FL_BYPASS_OFF));
        ok(fl_scheduler_destroy(scheduler));
    }
    assert!(stats.source_frames == 50 && stats.presented_generated >= 45 && in_use == 0);
    for pair in shown[20..].windows(2) {
        assert!((pair[1].0 - pair[0].0).abs_diff(10 * MS) < MS / 100 && pair[0].1 != pair[1].1, "{pair:?}");
    }
}

#[test]
fn a_display_link_is_given_a_frame_for_its_refresh() {
    let (mut scheduler, mut request, mut decision) = (null_mut(), init!(fl_request {}), init!(fl_decision {}));
    let mut period_ns = 0;
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_scheduler_create(&init!(fl_scheduler_desc { refresh_hz: 100.0 }), &mut scheduler));
        ok(fl_scheduler_submit(scheduler, 7, 1000 * MS, 0, 1000 * MS, &mut request));
        ok(fl_scheduler_decide_for_refresh(scheduler, 1008 * MS, 1010 * MS, &mut decision));
        ok(fl_scheduler_destroy(scheduler));
        ok(fl_estimate_refresh([10 * MS; 9].as_ptr(), 9, &mut period_ns));
        refused(fl_estimate_refresh(null_mut(), 9, &mut period_ns), "intervals_ns is null");
    }
    assert_eq!((decision.present_id, decision.frame_id, decision.time_ns, period_ns), (1, 7, 1000 * MS, 10 * MS));
}

#[test]
fn images_that_were_acquired_are_planned_when_a_later_one_is_not() {
    unsafe extern "C" fn acquire(left: *mut c_void, _: u32, _: u32, image: *mut u32) -> vk::Result {
        // SAFETY: the test gives its list, and the library a place.
        let next = unsafe { (*left.cast::<Vec<u32>>()).pop().map(|next| image.write(next)) };
        next.map_or(vk::Result::TIMEOUT, |()| vk::Result::SUBOPTIMAL_KHR)
    }
    let (mut left, mut plan, mut mode) = (vec![4_u32, 2], init!(fl_present_plan {}), vk::PresentModeKHR::MAILBOX);
    let fl_image_count { images, frames } = fl_swapchain_image_count(2, 0, 3);
    let user = (&raw mut left).cast();
    let desc = init!(fl_acquire_desc { source_frame: 1, acquire: Some(acquire), user: user, frames_in_flight: 2 });
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        refused(fl_plan_presents(&desc, &mut plan), "frames is 0");
        ok(fl_plan_presents(&fl_acquire_desc { images, frames, ..desc }, &mut plan));
        ok(fl_choose_present_mode([mode, vk::PresentModeKHR::FIFO_RELAXED].as_ptr(), 2, 1, &mut mode));
    }
    let step =
        |position, image, wait_semaphore| fl_present_step { position, image, wait_semaphore, present_semaphore: image };
    assert_eq!(plan.steps[..plan.count as usize], [step(0.5, 2, 3), step(1.0, 4, 4)]);
    assert_eq!((plan.shortfall, mode), (vk::Result::TIMEOUT, vk::PresentModeKHR::FIFO_RELAXED));
}
