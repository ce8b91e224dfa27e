//! Weights, the choice of a model, the catalog and the governor.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use framelift_c::{catalog::*, context::*, generate::*, governor::*, input::*, upscale::*, weights::*};

use crate::rig::Rig;
use crate::{init, ok, refused, zeroed};

const SIZE: fl_size = fl_size { width: 96, height: 64 };

fn words(text: &[c_char]) -> String {
    // SAFETY: the interface ends every text with a zero.
    unsafe { CStr::from_ptr(text.as_ptr()) }.to_string_lossy().into_owned()
}

#[test]
fn weights_are_checked_and_the_choice_is_told() {
    let file = include_bytes!("../../../framelift-core/src/upscale/learned/lite.safetensors");
    let (rig, mut weights, mut context, mut choice) = (Rig::new(), null_mut(), null_mut(), init!(fl_upscale_choice {}));
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        refused(fl_weights_load(file.as_ptr().cast(), 1000, &mut weights), "weights is not a whole safetensors file");
        ok(fl_weights_load(file.as_ptr().cast(), file.len() as u32, &mut weights));
        let desc = init!(fl_upscaler_desc { display_size: SIZE, model: FL_UPSCALE_NEURAL, weights: weights });
        refused(fl_upscaler_create(rig.device, &desc, &mut context), "weights is for upscale lite");
        ok(fl_weights_destroy(weights));
        refused(fl_upscaler_create(rig.device, &desc, &mut context), "weights is destroyed");

        let desc = init!(fl_upscaler_desc { display_size: SIZE, time_budget_ms: 0.6, temporal_ms: 1.0 });
        ok(fl_upscaler_create(rig.device, &desc, &mut context));
        ok(fl_upscaler_get_choice(context, &mut choice));
        ok(fl_context_destroy(context));
    }
    assert_eq!(choice.model, FL_UPSCALE_SPATIAL);
    assert!(words(&choice.text).contains("time budget"));
}

#[test]
fn the_generators_weights_pick_its_neural_model() {
    let file = include_bytes!("../../../framelift-core/src/generate/learned/neural.safetensors");
    let (rig, mut weights, mut context) = (Rig::new(), null_mut(), null_mut());
    let mut choice = init!(fl_generate_choice {});
    // SAFETY: as above.
    unsafe {
        ok(fl_weights_load(file.as_ptr().cast(), file.len() as u32, &mut weights));
        let desc = init!(fl_generator_desc { display_size: SIZE, model: FL_GENERATE_ANALYTIC, weights: weights });
        refused(fl_generator_create(rig.device, &desc, &mut context), "weights is for generate neural");
        let desc = init!(fl_generator_desc { display_size: SIZE, weights: weights });
        ok(fl_generator_create(rig.device, &desc, &mut context));
        ok(fl_generator_get_choice(context, &mut choice));
        ok(fl_context_destroy(context));
        ok(fl_weights_destroy(weights));
    }
    let checksum = framelift::neural::Weights::load(file).unwrap().checksum();
    assert_eq!((choice.model, choice.checksum), (FL_GENERATE_NEURAL, checksum));
}

#[test]
fn a_menu_is_built_saved_and_restored() {
    let ([mut first, mut second], desc) = ([null_mut(); 2], init!(fl_settings_desc { display_size: SIZE }));
    let (mut row, mut upscaler, mut frames) =
        (init!(fl_setting {}), init!(fl_upscaler_desc {}), init!(fl_frame_settings {}));
    // SAFETY: as above.
    unsafe {
        ok(fl_settings_create(&desc, &mut first));
        ok(fl_settings_create(&desc, &mut second));
        ok(fl_settings_choose(first, c"upscale.model".as_ptr(), c"lite".as_ptr()));
        ok(fl_settings_set_number(first, c"upscale.sharpness".as_ptr(), 0.25));
        refused(fl_settings_set_number(first, c"upscale.sharpness".as_ptr(), 2.0), "upscale.sharpness is 2");
        refused(fl_settings_get_row(first, fl_setting_count(), &mut row), "index is");
        for index in 0.. {
            let mut saved: fl_saved_setting = zeroed();
            ok(fl_settings_get_saved(first, index, &mut saved));
            if saved.key[0] == 0 {
                break;
            }
            ok(fl_settings_restore(second, saved.key.as_ptr(), saved.value.as_ptr()));
        }
        for (index, setting) in (0..).zip(framelift::catalog::CATALOG) {
            ok(fl_settings_get_row(second, index, &mut row));
            assert_eq!([&row.key[..], &row.label, &row.help].map(words), [setting.key, setting.label, setting.help]);
        }
        ok(fl_settings_get_row(second, 0, &mut row));
        ok(fl_settings_apply(second, &mut upscaler, &mut frames));
        [first, second].into_iter().for_each(|settings| ok(fl_settings_destroy(settings)));
    }
    assert_eq!(words(&row.choices[row.chosen as usize].key), "lite");
    assert_eq!((upscaler.model, upscaler.sharpening, frames.sharpness, frames.ratio), (FL_UPSCALE_LITE, 1, 0.25, 1.5));
}

#[test]
fn the_governor_falls_to_its_limit_under_load() {
    let (mut governor, mut size) = (null_mut(), SIZE);
    // SAFETY: as above.
    unsafe {
        ok(fl_governor_create(&init!(fl_governor_desc { display_size: SIZE, target_ns: 1000 }), &mut governor));
        (0..10).for_each(|_| ok(fl_governor_measured(governor, SIZE, 9000)));
        refused(fl_governor_configure(governor, &init!(fl_governor_desc { display_size: SIZE })), "target_ns is 0");
        ok(fl_governor_render_size(governor, &mut size));
        ok(fl_governor_destroy(governor));
    }
    assert_eq!(size, fl_size { width: 48, height: 32 });
}
