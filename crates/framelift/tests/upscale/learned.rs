//! The runtime of the learned models. `FRAMELIFT_TEST_MODEL` runs the other tests of pictures on them.

use framelift::Size;
use framelift::upscale::{UpscaleModel, UpscaleOptions};
use framelift_offline::{FeatureLevel, Gpu};
use glam::Vec3;

use crate::loader::File;
use crate::rig::{Rig, gpu, likeness, options, options_at, settled_score};
use crate::world::{Point, crossing};

fn crossing_score(rig: &mut Rig) -> f32 {
    settled_score(crossing, &rig.play(crossing, 20))
}

#[test]
fn lite_beats_the_temporal_model_and_other_weights_give_another_picture() {
    let (gpu, mut file) = (gpu(), File::lite());
    file.data("head.2.weight").fill(0);
    file.seal();
    let blind = UpscaleOptions { weights: Some(file.load().unwrap()), ..options(UpscaleModel::Auto) };
    let mut rigs = [options(UpscaleModel::Temporal), options(UpscaleModel::Lite), blind].map(|it| Rig::new(&gpu, it));
    let [temporal, lite, blind] = rigs.each_mut().map(crossing_score);
    assert!(lite > temporal && lite > blind + 1.0, "{lite} against {temporal}, and {blind} with no last layer");
}

#[test]
fn the_u_net_beats_the_temporal_model_and_its_scratch_memory_carries_nothing_over() {
    let gpu = gpu();
    let mut rigs = [UpscaleModel::Temporal, UpscaleModel::Neural].map(|model| Rig::new(&gpu, options(model)));
    let [temporal, neural] = rigs.each_mut().map(crossing_score);
    assert!(neural > temporal + 0.2, "{neural} against {temporal}");

    // Sides that fill no whole cell leave padding, which the passes also use for other things.
    for display in [Size::new(1, 1), Size::new(37, 21)] {
        let mut rig = Rig::new(&gpu, options_at(UpscaleModel::Neural, display));
        let first = rig.play(crossing, 3);
        rig.play(|at, _| Point::still(Vec3::splat(50.0 * (at.x % 3.0))), 2);
        assert_eq!(rig.play(crossing, 3), first, "at {display}");
    }
}

#[test]
#[ignore = "lavapipe takes minutes to compile them"]
fn every_path_gives_one_picture() {
    for model in [UpscaleModel::Lite, UpscaleModel::Neural, UpscaleModel::Attention] {
        let [plain, fast] = [FeatureLevel::Baseline, FeatureLevel::Fastest]
            .map(|level| Rig::new(&Gpu::for_tests(level), options(model)).play(crossing, 20));
        let gap = settled_score(crossing, &plain) - settled_score(crossing, &fast);
        assert!(gap.abs() < 0.15 && likeness(&plain, &fast) > 45.0, "{model}: {gap} dB");
    }
}
