//! What runs on a lent queue.

use std::ptr::{null, null_mut};

use framelift::pacing::Display;
use framelift::{Format, Size};
use framelift_c::error::FL_UNSUPPORTED;
use framelift_c::{generate::*, pacing::*, pacing_stats::*, presenter::*, queue::*, stream::*};
use framelift_test_display::{eventually, headless_surface};

use crate::rig::Rig;
use crate::{init, last_error, ok, refused};

const SIZE: Size = Size::new(64, 32);

pub fn lend_queue(rig: &Rig) -> *mut fl_queue {
    let mut queue = null_mut();
    // SAFETY: every pointer is to a live value of its type.
    ok(unsafe { fl_queue_create(rig.device, &rig.queue_desc(), &mut queue) });
    queue
}

#[test]
fn a_queue_says_what_it_offers_and_refuses_a_stream_that_needs_more() {
    let (rig, mut offered, mut stream) = (Rig::new(), 0, null_mut());
    let (queue, options) = (lend_queue(&rig), fl_stream_options { required: FL_STREAM_HDR, max_outputs: 0 });
    let desc = init!(fl_generator_desc { display_size: SIZE.into(), stream: options });
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_queue_offer(queue, ash::vk::Format::R8G8B8A8_UNORM, &mut offered));
        assert_eq!(offered & (FL_STREAM_HDR | FL_STREAM_UI_PLANE), FL_STREAM_UI_PLANE);
        assert!(fl_stream_create(queue, &desc, &mut stream) == FL_UNSUPPORTED && last_error().contains("HDR"));
        ok(fl_queue_destroy(queue));
    }
}

#[test]
fn the_presenter_shows_generated_frames_and_gives_images_back() {
    let mut rig = Rig::new();
    let pool =
        [0.2, 0.22, 0.24, 0.26, 0.28, 0.3, 0.32].map(|level| rig.image(Format::Rgba8Unorm, SIZE, |_, _| [level; 4]));
    let (queue, surface) = (lend_queue(&rig), headless_surface(&rig.host.instance));
    let pacing = init!(fl_scheduler_desc { refresh_hz: 40.0, factor: 2 });
    let mut desc = init!(fl_presenter_desc { surface: surface, pacing: &pacing, feedback: FL_FEEDBACK_WAIT });
    let (mut status, mut stats) = (init!(fl_presenter_status {}), init!(fl_pacing_stats {}));
    let (mut presenter, mut pair, mut shown) = (null_mut(), init!(fl_frame_pair {}), fl_shown::default());
    // SAFETY: every pointer is to a live value of its type, and the images and the surface outlive the presenter.
    unsafe {
        rig.monitor().set_display(Display::fixed(40.0));
        ok(fl_recommended_feedback(&rig.desc, &mut desc.feedback));
        assert_eq!(desc.feedback, FL_FEEDBACK_DISPLAY_TIMING);
        ok(fl_presenter_create(queue, &desc, &mut presenter));
        refused(fl_presenter_present(presenter, &pair, &init!(fl_presentation {})), "current is a null image");
        let is_held = |image| {
            let mut held = 0;
            ok(fl_presenter_holds(presenter, image, &mut held));
            held == 1
        };
        eventually(|| {
            ok(fl_presenter_wait_for_frame_start(presenter, &mut pair.current.time_ns));
            let Some(&free) = pool.iter().find(|image| !is_held(image.image)) else { return false };
            (pair.current.id, pair.current.color) = (pair.current.id + 1, free);
            ok(fl_presenter_present(presenter, &pair, &init!(fl_presentation {})));
            assert!(is_held(free.image));
            ok(fl_presenter_get_status(presenter, &mut status, &mut stats));
            stats.presented_generated >= 3 && pair.current.id > 2 * pool.len() as u64
        });
        assert_eq!((status.surface_size, status.generation_error[0], status.feedback), (SIZE.into(), 0, desc.feedback));
        eventually(|| {
            ok(fl_presenter_take_shown(presenter, &mut shown));
            shown.generated == 1
        });
        assert!(shown.shown_ns > shown.time_ns && shown.time_ns < fl_now_ns());
        refused(fl_presenter_configure(presenter, &init!(fl_scheduler_desc { factor: 9 })), "factor is 9");
        ok(fl_presenter_set_display(presenter, &pacing));
        ok(fl_presenter_set_overlay(presenter, null()));
        ok(fl_presenter_resized(presenter));
        ok(fl_presenter_destroy(presenter));
        ok(fl_queue_destroy(queue));
        let instance = &rig.host.instance;
        ash::khr::surface::Instance::new(&instance.entry, &instance.raw).destroy_surface(surface, None);
    }
}
