//! Things are where they should be, at any time.

use framelift::generate::GenerateFrame;
use glam::{Vec3, vec3};

use super::rig::{Given, Picture, Rig, assert_at_least, even, mean, within};
use super::world::World;

#[test]
fn layers_move_each_their_own_way() {
    let (mut rig, times) = (Rig::new(), even(0..4));
    for (given, floor) in Given::ALL.into_iter().zip([42.5, 42.0, 38.5]) {
        let frames = rig.film(&World::LAYERS, &times, given);
        assert_at_least!(rig.score(&World::LAYERS, &times, &frames), floor, given);
    }
}

#[test]
fn higher_factors_score_no_worse_and_share_their_middle() {
    let mut rig = Rig::new();
    for given in [Given::Camera, Given::Color] {
        let frames = rig.film(&World::LAYERS, &even(0..3), given);
        let [two, three, four] = [2, 3, 4].map(|factor| {
            rig.play(&frames[..2]);
            let steps = (1..factor).map(|step| (rig.generate(&rig.pair(&frames, 1).at_step(step, factor)), step));
            Vec::from_iter(
                steps.map(|(result, step)| (result, Picture::of(&World::LAYERS, 1.0 + step as f32 / factor as f32))),
            )
        });
        assert!(four[1].0 == two[0].0, "{given:?}");
        let [two, three, four] =
            [two, three, four].map(|all| mean(all.iter().map(|(result, truth)| result.psnr(truth))));
        assert_at_least!(three.min(four), two, given);
    }
}

#[test]
fn the_ends_of_a_pair_are_its_real_frames() {
    let mut rig = Rig::new();
    for given in Given::ALL {
        let frames = rig.film(&World::LAYERS, &even(0..2), given);
        for real in &frames {
            let result = rig.generate(&GenerateFrame { time_ns: real.time_ns, ..rig.pair(&frames, 0) });
            assert_at_least!(result.psnr(&rig.download(&real.color)), 60.0, given);
        }
    }
}

#[test]
fn a_shadow_with_no_motion_vectors_moves() {
    let world = World { shadow: Some(|time| 0.7 * time - 1.0), ..World::STILL };
    let mut rig = Rig::new();
    let result = rig.play(&rig.film(&world, &even(0..3), Given::Camera)).remove(1);
    let [before, truth, after] = [1.0, 1.5, 2.0].map(|time| Picture::of(&world, time));
    let (blend, around) = (before.map(|at, color| color.midpoint(after.at(at))), within([108.0, 60.0], [148.0, 84.0]));
    assert_at_least!(result.psnr_where(&truth, around), blend.psnr_where(&truth, around) + 6.0);
}

#[test]
fn a_repeated_picture_comes_out_unchanged() {
    let world = World { card: Some(|_| 0.0), camera: |_| Vec3::ZERO, ..World::LAYERS };
    let mut rig = Rig::new();
    for given in Given::ALL {
        // Motion comes first, so that its seeds and its acceleration are there to mislead.
        let mut frames =
            rig.film(&World { camera: |time| vec3(0.5 * time - 1.0, 0.0, 0.0), ..world }, &even(0..3), given);
        frames.push(rig.showing(&Picture::of(&world, 0.0), &world, 3, [2.0, 3.0], given));
        assert!(rig.play(&frames)[2] == rig.download(&frames[3].color), "{given:?}");
    }
}
