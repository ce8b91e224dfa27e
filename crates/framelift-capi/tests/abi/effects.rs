//! The effects that the C example leaves out.

use std::ffi::CStr;
use std::ptr::null_mut;

use ash::vk;
use framelift::Format::{R32Float, Rg32Float, Rgba8Unorm, Rgba16Float};
use framelift::Size;
use framelift_c::{check::*, context::*, cuts::*, flow::*, input::*, reactive::*, sharpen::*, upscale::*};

use crate::rig::Rig;
use crate::{init, ok, refused};

const SIZE: Size = Size::new(96, 64);
const MIDDLE: usize = 32 * 96 + 48;

/// A pattern that repeats nowhere in the picture, moved right by `shift_px`.
pub fn marble(shift_px: f32) -> impl Fn(f32, f32) -> [f32; 4] {
    move |x, y| {
        let x = x - shift_px;
        let level = 0.5 + 0.2 * (0.5 * x + 3.0 * (0.21 * y).sin()).sin() + 0.2 * (0.43 * y + 0.004 * x * x).sin();
        [level, level, level, 1.0]
    }
}

#[test]
fn sharpening_raises_contrast() {
    let (mut rig, mut context) = (Rig::new(), null_mut());
    let (color, output) = (rig.image(Rgba16Float, SIZE, marble(0.0)), rig.image(Rgba16Float, SIZE, marble(0.0)));
    let frame = |sharpness| init!(fl_sharpen_frame { color: color, output: output, sharpness: sharpness });
    // SAFETY: every pointer is to a live value of its type, and each run waits.
    unsafe {
        ok(fl_sharpener_create(rig.device, &init!(fl_sharpener_desc { max_size: SIZE.into() }), &mut context));
        rig.run(|commands| refused(fl_sharpen(context, commands, 0, &frame(2.0)), "sharpness is 2"));
        rig.run(|commands| ok(fl_sharpen(context, commands, 0, &frame(1.0))));
        ok(fl_context_destroy(context));
    }
    let [before, after] = [color, output]
        .map(|image| rig.read(&image).windows(2).map(|pair| (pair[0][0] - pair[1][0]).abs()).sum::<f32>());
    assert!(after > 1.02 * before, "{before} became {after}");
}

#[test]
fn the_reactive_mask_marks_what_transparent_passes_changed() {
    let (mut rig, mut context) = (Rig::new(), null_mut());
    let frame = init!(fl_reactive_frame {
        opaque: rig.image(Rgba16Float, SIZE, |_, _| [0.2; 4]),
        color: rig.image(Rgba16Float, SIZE, |x, _| [if x < 10.0 { 0.2 } else { 5.0 }; 4]),
        output: rig.image(Rgba8Unorm, SIZE, |_, _| [0.3; 4]),
        ceiling: 0.6,
    });
    // SAFETY: every pointer is to a live value of its type, and the run waits.
    unsafe {
        ok(fl_reactive_create(
            rig.device,
            &init!(fl_reactive_desc { format: vk::Format::R8G8B8A8_UNORM }),
            &mut context,
        ));
        rig.run(|commands| ok(fl_make_reactive(context, commands, 0, &frame)));
        ok(fl_context_destroy(context));
    }
    let mask = rig.read(&frame.output);
    assert!(mask[0][0] == 0.0 && (mask[MIDDLE][0] - 0.6).abs() < 0.01, "{:?}", [mask[0], mask[MIDDLE]]);
}

#[test]
fn the_flow_finds_a_shift_and_reports_no_cut() {
    let (mut rig, mut context, mut native) = (Rig::new(), null_mut(), fl_size::default());
    let mut report = init!(fl_flow_report {});
    let frame = init!(fl_flow_frame {
        previous: rig.image(Rgba8Unorm, SIZE, marble(0.0)),
        current: rig.image(Rgba8Unorm, SIZE, marble(3.0)),
        output: rig.image(Rg32Float, SIZE, |_, _| [0.0; 4]),
    });
    // SAFETY: every pointer is to a live value of its type, and the run waits.
    unsafe {
        ok(fl_flow_create(rig.device, &init!(fl_flow_desc { max_size: SIZE.into() }), &mut context));
        rig.run(|commands| ok(fl_find_flow(context, commands, 0, &frame)));
        ok(fl_context_retire(context, 0));
        ok(fl_flow_get_report(context, &mut report));
        ok(fl_flow_native_size(context, &mut native));
        refused(fl_checker_get_findings(context, &mut init!(fl_findings {})), "another effect");
        ok(fl_context_destroy(context));
    }
    let [x, y, ..] = rig.read(&frame.output)[MIDDLE];
    assert!((x + 3.0).abs() < 0.5 && y.abs() < 0.5, "({x}, {y})");
    assert!(report.matched_blocks > 0 && report.is_cut == 0 && (1..=SIZE.width).contains(&native.width));
}

#[test]
fn the_checker_names_reversed_motion() {
    let (mut rig, mut context, mut found) = (Rig::new(), null_mut(), init!(fl_findings {}));
    let mut frame = init!(fl_upscale_frame {
        depth: rig.image(R32Float, SIZE, |_, _| [0.1; 4]),
        motion: rig.image(Rg32Float, SIZE, |_, _| [2.0, 0.0, 0.0, 0.0]),
        output: rig.image(Rgba16Float, SIZE, |_, _| [0.0; 4]),
    });
    // SAFETY: every pointer is to a live value of its type, and each run waits.
    let message = unsafe {
        ok(fl_checker_create(rig.device, &init!(fl_upscaler_desc { display_size: SIZE.into() }), &mut context));
        for id in 0..6 {
            frame.color = rig.image(Rgba16Float, SIZE, marble(2.0 * id as f32));
            rig.run(|commands| ok(fl_check(context, commands, id, &frame, 0.0)));
            ok(fl_context_retire(context, id));
            ok(fl_checker_get_findings(context, &mut found));
            assert!(id > 1 || found.decided == 0);
        }
        ok(fl_context_destroy(context));
        CStr::from_ptr(found.findings[0].message.as_ptr()).to_string_lossy()
    };
    let fl_finding { mistake, factor, .. } = found.findings[0];
    assert_eq!((found.decided, found.count, mistake, factor[0]), (1, 1, FL_MISTAKE_MOTION, -1.0), "{message}");
    assert!(message.contains("multiply motion_scale"), "{message}");
}

#[test]
fn a_jump_or_a_lost_focus_asks_for_a_reset() {
    let identity: [f32; 16] = std::array::from_fn(|index| f32::from(index % 5 == 0));
    let still = fl_camera { view: identity, projection: identity };
    let (mut pair, mut cut) = (init!(fl_camera_pair { previous: still, current: still }), FL_CUT_LENS);
    let (mut presence, mut reset) = (null_mut(), 0);
    pair.current.view[12] = 10.0;
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        for (max_jump, expected) in [(0.0, FL_CUT_NONE), (5.0, FL_CUT_JUMP)] {
            ok(fl_classify_cut(&fl_camera_pair { max_jump, ..pair }, &mut cut));
            assert_eq!(cut, expected);
        }
        refused(fl_classify_cut(&fl_camera_pair { max_jump: f32::NAN, ..pair }, &mut cut), "max_jump is NaN");

        ok(fl_presence_create(&mut presence));
        [1, 0, 1].into_iter().for_each(|focused| ok(fl_presence_observe(presence, focused, 1, 1)));
        for expected in [1, 0] {
            ok(fl_presence_take_reset(presence, &mut reset));
            assert_eq!(reset, expected);
        }
        ok(fl_presence_destroy(presence));
    }
}
