use framelift_scenes::score::{self, Pixel, Scorer};
use half::f16;

fn grey(level: u8) -> Vec<Pixel> {
    vec![[level, level, level, 255]; 16 * 12]
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn psnr_follows_its_definition_up_to_the_ceiling() {
    assert_near(score::psnr(&grey(100), &grey(110)), 20.0 * 25.5_f64.log10());
    assert_near(score::psnr(&grey(7), &grey(7)), 60.0);
    let mut spotted = grey(0);
    spotted[5] = [255; 4];
    assert_near(score::psnr_where(&spotted, &grey(0), |index| index == 5), 0.0);
}

#[test]
fn ssim_of_flat_pictures_is_their_luminance_term() {
    assert_near(score::ssim(&grey(51), &grey(102), 16), (2.0 * 0.2 * 0.4 + 1e-4) / (0.04 + 0.16 + 1e-4));
}

#[test]
fn ssim_sees_lost_structure_where_the_mean_is_right() {
    let stripes: Vec<_> = (0..16 * 12).map(|index| [if index % 2 == 0 { 77 } else { 179 }; 4]).collect();
    assert_near(score::ssim(&stripes, &stripes, 16), 1.0);
    assert_near(score::ssim(&grey(128), &stripes, 16), 9e-4 / (0.04 + 9e-4));
}

#[test]
fn temporal_psnr_sees_flicker_but_not_a_steady_error() {
    let temporal_psnr = |levels: [u8; 3]| {
        let mut scorer = Scorer::default();
        levels.into_iter().for_each(|level| scorer.add(&grey(level), &grey(100), 16));
        scorer.scores().unwrap().temporal_psnr.unwrap()
    };
    assert_near(temporal_psnr([105, 105, 105]), 60.0);
    assert_near(temporal_psnr([105, 95, 105]), 20.0 * 25.5_f64.log10());
}

#[test]
fn the_display_curve_takes_all_light_into_range() {
    let light = [[-1.0, 1.0, f32::INFINITY, 0.0].map(f16::from_f32)];
    assert_eq!(score::display(&light), [[0, 188, 255, 255]]);
}

/// The expected values are those of the authors' evaluator, version 1.7, and of OpenCV, for the same pictures.
#[test]
fn flip_and_ssim_agree_with_other_implementations() {
    let picture = |shift: u32, gain: u32| -> Vec<Pixel> {
        let pixel = |x: u32, y: u32| {
            [(x * x + 3 * y) % 256, (x / 5 + y / 3) % 2 * gain, x * y % 200, 255].map(|code| code as u8)
        };
        (0..37 * 29).map(|index| pixel(index % 37 + shift, index / 37)).collect()
    };
    let truth = picture(0, 255);
    for (result, flip, ssim) in
        [(picture(1, 255), 0.39735, 0.58814), (picture(0, 240), 0.29193, 0.99724), (picture(0, 255), 0.0, 1.0)]
    {
        let found = [score::flip(&result, &truth, 37), score::ssim(&result, &truth, 37)];
        assert!((found[0] - flip).abs() < 5e-5 && (found[1] - ssim).abs() < 5e-5, "{found:?}");
    }
    assert_near(score::flip(&[[255; 4]], &[[0; 4]], 1), 0.9674);
}
