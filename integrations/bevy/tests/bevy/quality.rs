use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::prelude::*;
use framelift_bevy::{Preset, Upscale};
use framelift_scenes::score::{Scorer, Scores};

use crate::studio::{Picture, Studio, reduced};

const SIZE: UVec2 = uvec2(384, 216);
/// The truth has this many samples squared in a pixel.
const TRUTH_SIDE: u32 = 4;
const SETTLING_FRAMES: usize = 32;
const SCORED_FRAMES: usize = 8;

fn score(name: &str, film: &[Picture], truth: &[Picture]) -> Scores {
    let mut scorer = Scorer::default();
    film.iter().zip(truth).for_each(|(picture, truth)| scorer.add(picture, truth, SIZE.x));
    let scores = scorer.scores().unwrap();
    println!(
        "{name:<24} PSNR {:.2}, SSIM {:.4}, temporal PSNR {:.2}",
        scores.psnr,
        scores.ssim,
        scores.temporal_psnr.unwrap()
    );
    scores
}

#[test]
fn at_ratio_1_a_moving_scene_scores_a_decibel_more_than_under_bevys_taa() {
    let mut studio = Studio::new();
    let cameras = [
        studio.camera(SIZE * TRUTH_SIDE, Msaa::Off),
        studio.camera(SIZE, Msaa::Off),
        studio.camera(SIZE, (Msaa::Off, TemporalAntiAliasing::default())),
        studio.camera(SIZE, Upscale::from(Preset::Native)),
        studio.camera(SIZE, Upscale::from(Preset::Quality)),
        studio.camera(SIZE, Upscale::from(Preset::Performance)),
    ];
    let show_truth =
        |studio: &mut Studio, shown| studio.entity(cameras[0]).get_mut::<Camera>().unwrap().is_active = shown;
    show_truth(&mut studio, false);
    studio.load();
    (0..SETTLING_FRAMES).for_each(|_| studio.step());
    show_truth(&mut studio, true);
    (0..2).for_each(|_| studio.step());

    let [large, plain, taa, native, quality, performance] = studio.film(cameras, SCORED_FRAMES);
    let truth = Vec::from_iter(large.iter().map(|picture| reduced(picture, SIZE.x * TRUTH_SIDE, TRUTH_SIDE)));
    let (plain, taa) = (score("no anti-aliasing", &plain, &truth), score("Bevy's TAA", &taa, &truth));
    let native = score("framelift, ratio 1", &native, &truth);
    let quality = score("framelift, ratio 1.5", &quality, &truth);
    let performance = score("framelift, ratio 2", &performance, &truth);
    assert!(taa.temporal_psnr > plain.temporal_psnr, "the TAA that we compare with does not work");
    assert!(native.psnr > taa.psnr + 1.0 && native.temporal_psnr > taa.temporal_psnr);
    assert!(quality.psnr > plain.psnr && performance.psnr > plain.psnr - 1.0);
}
