//! Motion from the previous frame to the current one.

use framelift::Format;
use framelift::generate::GenerateDebugView;
use glam::{Vec2, Vec4, vec4};

use super::rig::{Given, Picture, Real, Rig, assert_at_least, even, within};
use super::world::{SIZE, World};

/// A fast card before a wall that pans the other way.
const CROSSING: World = World { card: Some(|time| 0.6 * time - 0.9), ..World::PAN };

/// Frames with no camera, whose forward motion goes through `spoil`.
fn film(rig: &Rig, spoil: impl Fn(Vec2, Vec4) -> Vec4) -> Vec<Real> {
    let mut frames = rig.film(&CROSSING, &even(0..3), Given::Motion);
    for (time, frame) in even(1..3).into_iter().zip(&mut frames[1..]) {
        let surfaces = Rig::surfaces([&CROSSING.view(time), &CROSSING.view(time - 1.0)], SIZE, Vec2::ZERO);
        let forward =
            surfaces.map(|at, surface| spoil(at, surface * Vec2::from(SIZE.to_f32()).extend(0.0).extend(0.0)));
        frame.geometry.as_mut().unwrap().forward_motion = Some(rig.upload_as(Format::Rg16Float, &forward));
    }
    frames
}

#[test]
fn a_surface_that_is_being_covered_moves_on() {
    let (mut rig, times) = (Rig::new(), even(0..3));
    let without = rig.score(&CROSSING, &times, &rig.film(&CROSSING, &times, Given::Motion));
    let with = rig.score(&CROSSING, &times, &film(&rig, |_, motion| motion));
    println!("{without:.1} dB without forward motion, {with:.1} dB with it");
    assert_at_least!(with, without + 1.0);
    // Nonsense spoils only the holes, which are a hundredth of the picture.
    let broken = film(&rig, |at, _| vec4(f32::NAN, if at.x < 99.0 { f32::INFINITY } else { -6e4 }, 0.0, 0.0));
    assert_at_least!(rig.score(&CROSSING, &times, &broken), 32.0);
}

#[test]
fn the_check_marks_where_the_two_directions_disagree() {
    let mut rig = Rig::new();
    rig.settings.debug_view = Some(GenerateDebugView::Disagreement);
    let marked = |view: &Picture, part: &dyn Fn(Vec2) -> bool| view.mean(part, |_, color| color.x - color.y);
    let right = rig.play(&film(&rig, |_, motion| motion)).remove(1);
    assert_at_least!(0.005, marked(&right, &|_| true));
    let reversed = rig.play(&film(&rig, |at, motion| if at.y < 30.0 { -motion } else { motion })).remove(1);
    assert_at_least!(marked(&reversed, &within([0.0, 0.0], [140.0, 28.0])), 0.95);
    assert_at_least!(0.005, marked(&reversed, &|at| at.y > 32.0));
}
