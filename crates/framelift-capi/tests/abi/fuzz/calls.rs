//! The functions that need no GPU.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use ash::vk;
use framelift::catalog::CATALOG;
use framelift_c::{
    catalog::*, cuts::*, features::*, governor::*, input::*, metal::*, pacing::*, pacing_stats::*, swapchain::*,
    upscale::*, weights::*,
};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Shape, edits, offsets, seeded, taken, word};
use crate::rig::Rig;
use crate::{init, ok};

fn size() -> impl Strategy<Value = fl_size> {
    (word(), word()).prop_map(|(width, height)| fl_size { width, height })
}

fn long() -> impl Strategy<Value = u64> {
    let edges = select(&[1 << 62, i64::MAX as u64, 1 << 63, u64::MAX - 1, u64::MAX][..]);
    prop_oneof![word().prop_map(u64::from), edges, any::<u64>()]
}

/// Mostly nothing, and the call is then made as a host would make it.
fn maybe_long() -> impl Strategy<Value = Option<u64>> {
    prop::option::weighted(0.15, long())
}

unsafe extern "C" fn acquire(user: *mut c_void, semaphore: u32, _: u32, image: *mut u32) -> vk::Result {
    // SAFETY: the library gives a place for the image.
    unsafe { *image = semaphore.wrapping_add(user.addr() as u32) };
    vk::Result::SUCCESS
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// These return no code, so a panic in one would end the host.
    #[test]
    fn helpers_answer_for_any_numbers(render in size(), display in size(), index in long(), words in [word(), word(), word()]) {
        let [a, b, c] = words;
        let ratio = f32::from_bits(a);
        let fitted = fl_render_size(display, ratio);
        prop_assert!(fitted.width > 0 && fitted.height > 0);
        let jitter = fl_jitter(index, render, display);
        prop_assert!(jitter.x.abs() <= 0.5 && jitter.y.abs() <= 0.5 && fl_jitter_period(render, display) > 0);
        prop_assert!(fl_mip_bias(render, display).is_finite());
        let camera = fl_camera { view: [1.0; 16], projection: [ratio; 16] };
        prop_assert_eq!(fl_jittered_camera(camera, jitter, render).view, camera.view);
        let count = fl_swapchain_image_count(a, b, c);
        prop_assert!((1..=FL_MAX_PRESENTS as u32).contains(&count.frames));
    }

    #[test]
    fn lone_calls_take_or_refuse_anything(edits in edits(), words in prop::collection::vec(word(), 2..9), longs in prop::collection::vec(long(), 1..40)) {
        let (plain, count) = (Shape::default(), words.len() as u32);
        let camera = fl_camera { view: std::array::from_fn(|at| f32::from(at % 5 == 0)), projection: [0.5; 16] };
        let cameras = plain.mangle(&init!(fl_camera_pair { previous: camera, current: camera }), &edits, true);
        let presents = init!(fl_acquire_desc { acquire: Some(acquire), frames_in_flight: 2, frames: 2, images: 4 });
        let presents = Shape { sound: offsets!(fl_acquire_desc: acquire), ..plain }.mangle(&presents, &edits, true);
        // SAFETY: every pointer is to a live value of its type, or to as many as its count says.
        unsafe {
            taken(fl_classify_cut(&raw const cameras.0, &mut 0));
            taken(fl_plan_presents(&raw const presents.0, &mut init!(fl_present_plan {})));
            taken(fl_choose_present_mode(words.as_ptr().cast(), count, words[0], &mut Default::default()));
            taken(fl_estimate_refresh(longs.as_ptr(), longs.len() as u32, &mut 0));
            taken(fl_enable_extensions(words[0], std::ptr::null(), &mut init!(fl_device_extensions {})));
            taken(fl_metal_format(longs[0], &mut Default::default()));
            prop_assert!(!taken(fl_weights_load(longs.as_ptr().cast(), 8 * longs.len() as u32, &mut null_mut())));
        }
    }

    #[test]
    fn the_governor_stays_within_the_display(edits in edits(), reports in prop::collection::vec((prop::option::of(size()), long()), 0..20)) {
        let sound = init!(fl_governor_desc { display_size: fl_size { width: 1920, height: 1080 }, target_ns: 8_000_000 });
        let (desc, mut governor, mut render) = (Shape::default().mangle(&sound, &edits, true), null_mut(), fl_size::default());
        // SAFETY: every pointer is to a live value of its type.
        unsafe {
            ok(fl_governor_create(&sound, &mut governor));
            let display = if taken(fl_governor_configure(governor, &raw const desc.0)) { desc.0.display_size } else { sound.display_size };
            for (size, gpu_ns) in reports {
                ok(fl_governor_render_size(governor, &mut render));
                prop_assert!((1..=display.width).contains(&render.width) && (1..=display.height).contains(&render.height));
                taken(fl_governor_measured(governor, size.unwrap_or(render), gpu_ns));
            }
            ok(fl_governor_destroy(governor));
        }
    }

    #[test]
    fn the_scheduler_takes_or_refuses_any_calls(
        edits in edits(),
        calls in prop::collection::vec((0..16_u8, 0..12_000_000_u64, maybe_long(), maybe_long()), 0..80),
    ) {
        let sound = init!(fl_scheduler_desc { refresh_hz: 120.0 });
        let (desc, mut scheduler) = (Shape::default().mangle(&sound, &edits, true), null_mut());
        let (mut now_ns, mut id, mut decision) = (1_000_000_000, 0, init!(fl_decision {}));
        // SAFETY: every pointer is to a live value of its type.
        unsafe {
            ok(fl_scheduler_create(&sound, &mut scheduler));
            for (call, step_ns, first, second) in calls {
                now_ns += step_ns;
                id += u64::from(call < 4);
                let [time_ns, other_ns] = [first, second].map(|wild| wild.unwrap_or(now_ns));
                taken(match call {
                    0 => fl_scheduler_submit(scheduler, first.unwrap_or(id), other_ns, step_ns as u32 % 2, other_ns, &mut init!(fl_request {})),
                    1..4 => fl_scheduler_submit(scheduler, id, time_ns, 0, other_ns, &mut init!(fl_request {})),
                    4..6 => fl_scheduler_finish(scheduler, first.unwrap_or(id), u32::from(step_ns % 8 == 0), other_ns),
                    6..9 => fl_scheduler_decide(scheduler, time_ns, &mut decision),
                    9 => fl_scheduler_decide_for_refresh(scheduler, time_ns, other_ns.saturating_add(step_ns), &mut decision),
                    10 | 11 => fl_scheduler_shown(scheduler, first.unwrap_or(decision.present_id), other_ns),
                    12 => fl_scheduler_next_frame_start(scheduler, time_ns, &mut 0),
                    13 => fl_scheduler_configure(scheduler, &raw const desc.0),
                    14 => fl_scheduler_set_display(scheduler, &raw const desc.0),
                    _ if first.is_some() => fl_scheduler_flush(scheduler),
                    _ => fl_scheduler_is_in_use(scheduler, other_ns, &mut 0),
                });
            }
            ok(fl_scheduler_get_stats(scheduler, &mut init!(fl_pacing_stats {})));
            ok(fl_scheduler_destroy(scheduler));
        }
    }
}

#[test]
fn a_menu_for_a_display_that_no_device_has_is_refused() {
    let desc = init!(fl_settings_desc { display_size: fl_size { width: u32::MAX, height: u32::MAX } });
    // SAFETY: every pointer is to a live value of its type.
    crate::refused(unsafe { fl_settings_create(&desc, &mut null_mut()) }, "display_size is 4294967295x4294967295");
}

#[test]
fn a_menu_takes_or_refuses_any_text_and_still_applies() {
    let rig = Rig::new();
    let sound = init!(fl_settings_desc { device: rig.device, display_size: fl_size { width: 1920, height: 1080 } });
    let bytes = || prop::collection::vec(1..=255_u8, 0..70);
    let known = select(Vec::from_iter(CATALOG.iter().map(|setting| setting.key)));
    let key = prop_oneof![1 => bytes(), 3 => (known, select(&[".", ".auto.", ".lite."][..])).prop_map(|(key, model)| key.replace('.', model).into_bytes())];
    let text =
        prop_oneof![bytes(), "lite|auto|dynamic|custom|-?[0-9]{1,3}([.,e]-?[0-9]{1,70})?".prop_map(String::into_bytes)];
    proptest!(seeded(300), |(edits in edits(), calls in prop::collection::vec((key, text, word()), 0..12))| {
        let (desc, mut settings) = (Shape::default().mangle(&sound, &edits[1..], true), null_mut());
        // SAFETY: every pointer is to a live value of its type, or to text that ends with a zero.
        unsafe {
            let is_made = taken(fl_settings_create(&raw const desc.0, &mut settings));
            for (key, text, word) in calls {
                let [key, text] = [key, text].map(|bytes| CString::new(bytes).unwrap());
                taken(fl_settings_restore(settings, key.as_ptr(), text.as_ptr()));
                taken(fl_settings_choose(settings, key.as_ptr(), text.as_ptr()));
                taken(fl_settings_set_number(settings, key.as_ptr(), f32::from_bits(word)));
                taken(fl_settings_get_row(settings, word, &mut init!(fl_setting {})));
                let mut saved: fl_saved_setting = crate::zeroed();
                if taken(fl_settings_get_saved(settings, word, &mut saved)) && saved.key[0] != 0 {
                    ok(fl_settings_restore(settings, saved.key.as_ptr(), saved.value.as_ptr()));
                }
            }
            let applied = fl_settings_apply(settings, &mut init!(fl_upscaler_desc {}), &mut init!(fl_frame_settings {}));
            prop_assert_eq!(taken(applied), is_made);
            ok(fl_settings_destroy(settings));
        }
    });
}
