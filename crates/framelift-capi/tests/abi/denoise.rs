//! The denoiser, its contract and the composer.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use ash::vk;
use framelift::Format::{R32Float, Rgba16Float};
use framelift::Size;
use framelift::denoise::{FULLY_LIT, Problems, Signals};
use framelift_c::{compose::*, context::*, denoise::*, input::*};

use crate::rig::Rig;
use crate::{init, ok, refused};

const SIZE: Size = Size::new(48, 32);

pub fn desc() -> fl_denoiser_desc {
    init!(fl_denoiser_desc { max_size: SIZE.into(), signals: FL_SIGNAL_INDIRECT_DIFFUSE })
}

/// A wall whose samples lie between 0 and 2, to be denoised in place.
pub fn wall(rig: &mut Rig) -> fl_denoise_frame {
    let light =
        rig.image(Rgba16Float, SIZE, |x, y| [2.0 * ((x * 12.99 + y * 78.23).sin() * 43758.5).rem_euclid(1.0); 4]);
    let mut camera = fl_camera::default();
    [0, 5, 10, 15].into_iter().for_each(|index| camera.view[index] = 1.0);
    [(0, 1.0), (5, 1.5), (11, -1.0), (14, 0.1)].into_iter().for_each(|(index, value)| camera.projection[index] = value);
    init!(fl_denoise_frame {
        depth: rig.image(R32Float, SIZE, |_, _| [3.0; 4]),
        normal_roughness: rig.image(Rgba16Float, SIZE, |_, _| [0.0, 0.0, 1.0, 1.0]),
        motion: rig.image(Rgba16Float, SIZE, |_, _| [0.0; 4]),
        diffuse_albedo: rig.image(Rgba16Float, SIZE, |_, _| [0.5; 4]),
        indirect_diffuse: fl_signal { input: light, output: light, ..Default::default() },
        camera: camera,
    })
}

#[test]
fn a_signal_is_denoised_in_place_and_composed() {
    let (mut rig, mut denoiser, mut composer) = (Rig::new(), null_mut(), null_mut());
    let (frame, output) = (wall(&mut rig), rig.image(Rgba16Float, SIZE, |_, _| [0.0; 4]));
    let (light, albedo) = (frame.indirect_diffuse.output, frame.diffuse_albedo);
    let terms = init!(fl_compose_frame { output: output, indirect_diffuse: light, diffuse_albedo: albedo });
    // SAFETY: every pointer is to a live value of its type, and each run waits.
    unsafe {
        refused(fl_denoiser_create(rig.device, &fl_denoiser_desc { signals: 129, ..desc() }, &mut denoiser), "signals");
        ok(fl_denoiser_create(rig.device, &desc(), &mut denoiser));
        ok(fl_composer_create(rig.device, &init!(fl_composer_desc { max_size: SIZE.into() }), &mut composer));
        rig.run(|commands| {
            let flat = fl_denoise_frame { motion_scale: [1.0, 1.0, 0.0], ..frame };
            refused(fl_denoise(denoiser, commands, 0, &flat), "motion_scale");
            ok(fl_denoise(denoiser, commands, 0, &frame));
            ok(fl_compose(composer, commands, 0, &terms));
        });
        ok(fl_context_destroy(denoiser));
        ok(fl_context_destroy(composer));
    }
    let errors: Vec<_> = rig.read(&output).iter().map(|pixel| (pixel[0] - 0.5).abs()).collect();
    let mean_error = errors.iter().sum::<f32>() / errors.len() as f32;
    assert!(mean_error < 0.06, "{mean_error}, where each sample is off by 0.25 on average");
}

#[test]
fn the_contract_reports_every_problem_with_no_device() {
    let (mut frame, mut report) = (wall(&mut Rig::new()), init!(fl_denoise_report {}));
    // SAFETY: every pointer is null or to a live value of its type; no handle is used.
    unsafe {
        ok(fl_denoise_validate(null_mut(), &desc(), &frame, &mut report));
        assert_eq!((report.problems, report.text[0]), (0, 0));

        frame.depth.before.layout = vk::ImageLayout::UNDEFINED;
        frame.motion.usage = vk::ImageUsageFlags::STORAGE;
        frame.jitter[0] = f32::NAN;
        ok(fl_denoise_validate(null_mut(), &desc(), &frame, &mut report));
        assert_eq!(report.problems, FL_PROBLEM_STATE | FL_PROBLEM_USAGE | FL_PROBLEM_JITTER);
        let text = CStr::from_ptr(report.text.as_ptr()).to_string_lossy();
        assert!(text.lines().count() == 3 && text.contains("depth is in layout UNDEFINED"), "{text}");

        frame.indirect_diffuse.output.after.layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        frame.depth.before.layout = vk::ImageLayout::GENERAL;
        ok(fl_denoise_validate(null_mut(), &desc(), &frame, &mut report));
        assert_ne!(report.problems & FL_PROBLEM_STATE, 0, "one image cannot leave in two layouts");
        refused(fl_denoise_validate(null_mut(), &desc(), null(), &mut report), "frame is null");
    }
}

#[test]
fn the_denoisers_constants_have_the_values_of_the_rust_api() {
    let header = std::fs::read_to_string("include/framelift.h").unwrap();
    let signals = Signals::all().iter_names().map(|(name, bit)| format!("SIGNAL_{name} {}", bit.bits()));
    for line in signals.chain(Problems::all().iter_names().map(|(name, bit)| format!("PROBLEM_{name} {}", bit.bits())))
    {
        assert!(header.contains(&format!("#define FL_{line}\n")), "{line}");
    }
    assert_eq!(FL_FULLY_LIT, FULLY_LIT);
}
