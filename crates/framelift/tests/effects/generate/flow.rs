//! The optical flow as an effect of its own.

use framelift::flow::{FlowFrame, FlowOptions, OpticalFlow, Report};
use framelift::{Error, Format};
use framelift_offline::Runner;
use glam::{Vec2, Vec4Swizzles};

use super::rig::{Picture, Rig, assert_at_least};
use super::world::{SIZE, World};

#[test]
fn flow_is_the_motion_of_the_current_frame_to_a_fraction_of_a_pixel() {
    let rig = Rig::new();
    let mut flow = Runner::<OpticalFlow>::new(&rig.gpu, &FlowOptions::new(SIZE)).unwrap();
    for (world, size, floor) in [(World::PAN, SIZE, 0.95), (World::LAYERS, flow.effect().native_size(), 0.78)] {
        let [previous, current] = [0.0, 1.0].map(|time| rig.upload(&Picture::of(&world, time)));
        let output = rig.gpu.texture(Format::Rg32Float, size).unwrap();
        flow.run(&FlowFrame::new(previous, current, output.clone())).unwrap();
        let truth = Rig::surfaces([&world.view(0.0), &world.view(1.0)], size, Vec2::ZERO);
        let error_px = |at, found: glam::Vec4| found.xy().distance(truth.at(at).xy() * Vec2::from(SIZE.to_f32()));
        assert_at_least!(
            rig.download(&output).mean(|_| true, |at, found| f32::from(error_px(at, found) < 0.3)),
            floor,
            size
        );
        flow.finish().unwrap();
        assert!(!Report::from_bytes(flow.report()).unwrap().is_cut());
    }
}

#[test]
fn flow_refuses_a_format_that_cannot_hold_it() {
    let options = FlowOptions { output_format: Format::Rgba8Unorm, ..FlowOptions::new(SIZE) };
    let refusal = Runner::<OpticalFlow>::new(&Rig::new().gpu, &options).err();
    assert!(matches!(refusal, Some(Error::Invalid { field: "output_format", .. })));
}
