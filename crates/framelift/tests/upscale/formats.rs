//! Formats, alpha, sharpening, masks and debug views.

use framelift::upscale::{
    ReactiveFrame, ReactiveMask, ReactiveOptions, SharpenFrame, SharpenOptions, Sharpener, UpscaleDebugView,
    UpscaleModel, UpscaleOptions,
};
use framelift::{Format, FormatSet};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use crate::rig::{DISPLAY, Frame, MIDDLE, RENDER, Rig, gpu, options, tested_model};
use crate::world::{Point, crossing, lettering, panning, pixel_centers, psnr, srgb};

#[test]
fn every_colour_format_gives_the_same_picture() {
    for (level, model) in [(FeatureLevel::Baseline, UpscaleModel::Spatial), (FeatureLevel::Fastest, tested_model())] {
        let gpu = Gpu::for_tests(level);
        let as_displayed = |picture: &[Vec4], encoded| {
            Vec::from_iter(picture.iter().map(|pixel| if encoded { pixel.truncate() } else { srgb(pixel.truncate()) }))
        };
        let world = panning(vec2(1.3, 0.4));
        let reference = as_displayed(&Rig::new(&gpu, options(model)).play(world, 6)[5], false);
        for format in FormatSet::COLOR.iter().filter(|&format| gpu.has_format(format)) {
            let srgb_encoded = !matches!(format, Format::Rgba16Float | Format::Rg11b10Ufloat) && !format.is_srgb();
            let encoded = srgb_encoded || format.is_srgb();
            let stored = |point: &Point| if encoded { srgb(point.color.truncate()).extend(1.0) } else { point.color };
            let mut rig = Rig::new(&gpu, UpscaleOptions { output_format: format, srgb_encoded, ..options(model) });
            let pictures = rig.play_with(world, 6, |rig, shot, frame| Frame {
                color: rig.upload(&shot.plane(format, stored)),
                ..frame
            });
            let alike = psnr(&as_displayed(&pictures[5], encoded), &reference);
            assert!(alike > 43.0, "{format:?} with {model:?}: {alike} dB");
        }
    }
}

#[test]
fn alpha_is_kept_with_no_dark_fringe() {
    let gpu = gpu();
    const PAINT: Vec3 = vec3(0.9, 0.8, 0.7);
    let velocity = vec2(0.6, 0.2);
    let center = |frame: u32| MIDDLE - 8.0 + velocity * frame as f32;
    let disc = |at: Vec2, frame| match at.distance(center(frame)) < 15.0 {
        true => Point { color: PAINT.extend(1.0), nearness: 0.1, motion: -velocity },
        false => Point { color: Vec4::ZERO, nearness: 0.0, motion: Vec2::ZERO },
    };
    let ramp = |at: Vec2, frame| Point {
        color: crossing(at, frame).color.truncate().extend(at.x / 96.0),
        ..Point::still(Vec3::ZERO)
    };
    for model in [tested_model(), UpscaleModel::Spatial] {
        let mut rig = Rig::new(&gpu, UpscaleOptions { alpha: true, ..options(model) });
        for (at, pixel) in pixel_centers(DISPLAY).zip(&rig.play(disc, 24)[23]) {
            let outside = at.distance(center(23)) - 15.0;
            assert!(
                outside.abs() < 4.0 || (pixel.w - f32::from(outside < 0.0)).abs() < 0.02,
                "{model:?} at {at}: {pixel}"
            );
            // Over a background of its own colour, it must vanish.
            let composed = pixel.truncate() + (1.0 - pixel.w) * PAINT;
            assert!((composed / PAINT).min_element() > 0.9, "{model:?} has a fringe at {at}: {pixel}");
        }
        for (at, pixel) in pixel_centers(DISPLAY).zip(&rig.play(ramp, 12)[11]) {
            assert!((pixel.w - at.x / 96.0).abs() < 0.025, "{model:?} at {at}: {pixel}");
        }
        assert!(Rig::new(&gpu, options(model)).play(disc, 2)[1].iter().all(|pixel| pixel.w == 1.0));
    }
}

#[test]
fn sharpening_adds_detail_without_ringing_and_works_alone() {
    let gpu = gpu();
    let plain = Rig::tested(&gpu).play(crossing, 8).remove(7);
    let sharpened = [0.0, 0.5, 1.0].map(|sharpness| {
        let mut rig = Rig::new(&gpu, UpscaleOptions { sharpening: true, ..options(tested_model()) });
        rig.play_with(crossing, 8, |_, _, frame| Frame { sharpness, ..frame }).remove(7)
    });
    let detail =
        sharpened.each_ref().map(|picture| picture.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>());
    assert!(detail[1] > 1.03 * detail[0] && detail[2] > 1.02 * detail[1], "{detail:?}");
    assert!(plain.iter().zip(&sharpened[0]).all(|(a, b)| a.abs_diff_eq(*b, 2e-3)));
    for (index, pixel) in sharpened[2].iter().enumerate().take(plain.len() - 96).skip(96) {
        let around = [index - 96, index - 1, index, index + 1, index + 96].map(|index| plain[index]);
        let (low, high) =
            (around.into_iter().reduce(Vec4::min).unwrap(), around.into_iter().reduce(Vec4::max).unwrap());
        assert!(pixel.cmpge(low - 2e-3).all() && pixel.cmple(high + 2e-3).all());
    }

    let color = Pixels::from_fn(Format::Rgba16Float, DISPLAY, |x, y| plain[(y * 96 + x) as usize].into());
    let (color, output) = (gpu.texture_from(&color).unwrap(), gpu.texture(Format::Rgba16Float, DISPLAY).unwrap());
    let mut sharpener = Runner::<Sharpener>::new(&gpu, &SharpenOptions::new(DISPLAY)).unwrap();
    sharpener.run(&SharpenFrame { color, output: output.clone(), sharpness: 1.0 }).unwrap();
    assert_eq!(Vec::from_iter(gpu.download(&output).unwrap().to_rgba().into_iter().map(Vec4::from)), sharpened[2]);
}

#[test]
fn a_reactive_mask_is_made_from_the_opaque_colour_at_any_brightness() {
    let gpu = gpu();
    let mut maker = Runner::<ReactiveMask>::new(&gpu, &ReactiveOptions { format: Format::Rgba8Unorm }).unwrap();
    let output = gpu.texture(Format::Rgba8Unorm, RENDER).unwrap();
    for gain in [0.01, 1.0, 500.0] {
        let plane = |smoke: [f32; 3]| {
            let light = |x: u32| gain * (0.2 + smoke[x as usize / 16]);
            gpu.texture_from(&Pixels::from_fn(Format::Rgba16Float, RENDER, |x, _| [light(x); 4])).unwrap()
        };
        maker.run(&ReactiveFrame::new(plane([0.0; 3]), plane([0.0, 0.06, 5.0]), output.clone())).unwrap();
        let mask = gpu.download(&output).unwrap().to_rgba();
        let [clear, thin, thick] = [3, 20, 40].map(|x| mask[x][0]);
        assert!(clear == 0.0 && (0.1..0.6).contains(&thin) && (0.85..0.91).contains(&thick), "{clear} {thin} {thick}");
    }
}

#[test]
fn masks_shorten_history() {
    // A faint reflection slides over still paving.
    let glass = |at: Vec2, frame| {
        let point = panning(Vec2::ZERO)(at, frame);
        point.lit(point.color.truncate() + 0.6 * f32::from(lettering(at + vec2(2.9 * frame as f32, 0.0), 5.0)))
    };
    let mut rig = Rig::new(&gpu(), UpscaleOptions { debug_views: true, ..options(tested_model()) });
    let mut history_weight = |reactive: f32, transparency: f32| {
        let pictures = rig.play_with(glass, 12, |rig, shot, frame| {
            let mask = |value| (value > 0.0).then(|| rig.upload(&shot.plane(Format::R8Unorm, |_| Vec4::splat(value))));
            let debug_view = Some(UpscaleDebugView::HistoryWeight);
            Frame { reactive: mask(reactive), transparency: mask(transparency), debug_view, ..frame }
        });
        pictures[11].iter().map(|pixel| pixel.x).sum::<f32>() / DISPLAY.area() as f32
    };
    let weights =
        [history_weight(0.0, 0.0), history_weight(0.0, 0.8), history_weight(0.8, 0.0), history_weight(1.0, 0.0)];
    println!("{weights:.3?}");
    assert!(weights.is_sorted_by(|more, less| *more > less + 0.01) && weights[3] < 0.001, "{weights:?}");
}

#[test]
fn debug_views_show_motion_disocclusion_and_history_weight() {
    let mut rig = Rig::new(&gpu(), UpscaleOptions { debug_views: true, ..options(tested_model()) });
    // A near bar sweeps to the right over still paving; in frame 11 it spans x from 54 to 70.
    let bar = |at: Vec2, frame| match (at.x - 18.0 - 4.0 * frame as f32).abs() < 8.0 {
        true => Point { color: Vec4::ONE, nearness: 0.2, motion: vec2(-4.0, 0.0) },
        false => panning(Vec2::ZERO)(at, frame),
    };
    let mut column_means = |view| {
        let picture = rig.play_with(bar, 12, |_, _, frame| Frame { debug_view: Some(view), ..frame }).remove(11);
        move |x: usize| picture.iter().skip(x).step_by(96).sum::<Vec4>() / 64.0
    };
    let motion = column_means(UpscaleDebugView::Motion);
    assert!(motion(62).x > 0.7 && motion(62).y == 0.5 && motion(90).x == 0.5);
    let disocclusion = column_means(UpscaleDebugView::Disocclusion);
    assert!(disocclusion(50).x > 0.7 && disocclusion(62).x < 0.05 && disocclusion(90).x < 0.05);
    let weight = column_means(UpscaleDebugView::HistoryWeight);
    assert!(weight(50).x < 0.4 && weight(90).x > 0.6, "{} {}", weight(50), weight(90));
}
