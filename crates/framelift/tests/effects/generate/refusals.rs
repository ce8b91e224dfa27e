//! Bad frames are refused by name, and change nothing.

use framelift::generate::{GenerateDebugView, GenerateOptions, Generator, Geometry};
use framelift::hud::{AlphaMode, HudMode};
use framelift::{Error, Format, Rect, Size, Transfer};
use framelift_offline::{Runner, Texture};

use super::hud::{FAST_PAN, film};
use super::rig::{Frame, Given, HALF, Rig, even};
use super::world::SIZE;

fn field_of<T>(result: framelift::Result<T>) -> &'static str {
    match result.err() {
        Some(Error::Invalid { field, .. }) => field,
        other => panic!("not refused as invalid: {other:?}"),
    }
}

fn geometry(frame: &mut Frame) -> &mut Geometry<Texture> {
    frame.current.geometry.as_mut().unwrap()
}

#[test]
fn a_refused_frame_names_its_field_and_leaves_history_alone() {
    let mut rig = Rig::new();
    rig.settings.hud = HudMode::Auto;
    let frames = film(&rig, &FAST_PAN, &even(0..4), Given::Camera, HudMode::Auto);
    let expected = rig.play(&frames).remove(2);
    rig.play(&frames[..3]);

    let gpu = rig.gpu.clone();
    let image = |format, size| gpu.texture(format, size).unwrap();
    let (large, rgba) = (Size::new(300, 144), Format::Rgba8Unorm);
    let plane = |frame: &mut Frame| frame.settings.hud = HudMode::Plane;
    type Spoil<'a> = &'a dyn Fn(&mut Frame);
    let cases: &[(&str, Spoil)] = &[
        ("current.color", &|f| f.current.color = image(rgba, large)),
        ("current.color", &|f| f.current.color = image(Format::R32Float, SIZE)),
        ("previous.color", &|f| f.previous.color = image(rgba, HALF)),
        ("previous.color", &|f| f.previous.color = image(Format::Rgba8Srgb, SIZE)),
        ("output", &|f| f.output = image(rgba, HALF)),
        ("output", &|f| f.output = image(Format::Rgba16Float, SIZE)),
        ("output", &|f| f.output = f.previous.color.clone()),
        ("time_ns", &|f| f.time_ns = f.current.time_ns + 1),
        ("time_ns", &|f| f.time_ns = f.previous.time_ns - 1),
        ("current.time_ns", &|f| f.current.time_ns = f.previous.time_ns),
        ("rect", &|f| f.settings.rect = Rect::new(4, 4, Size::new(0, 9))),
        ("rect", &|f| f.settings.rect = Rect::new(1, 0, SIZE)),
        ("rect", &|f| f.settings.rect = Rect::new(u32::MAX, 0, HALF)),
        ("luminance.max_nits", &|f| f.settings.luminance.max_nits = f32::NAN),
        ("luminance.min_nits", &|f| f.settings.luminance.min_nits = 2000.0),
        ("luminance.white_nits", &|f| f.settings.luminance.white_nits = 0.0),
        ("transfer", &|f| {
            [f.previous.color, f.current.color] = [(); 2].map(|()| image(Format::Rgba8Srgb, SIZE));
            f.settings.transfer = Transfer::Pq;
        }),
        ("current.geometry.depth", &|f| geometry(f).depth = image(Format::R32Float, large)),
        ("current.geometry.depth", &|f| geometry(f).depth = image(rgba, SIZE)),
        ("current.geometry.motion", &|f| geometry(f).motion = image(Format::Rg16Float, HALF)),
        ("current.geometry.forward_motion", &|f| geometry(f).forward_motion = Some(image(Format::Rg16Float, HALF))),
        ("current.geometry.forward_motion", &|f| geometry(f).forward_motion = Some(image(rgba, SIZE))),
        ("debug_view", &|f| f.settings.debug_view = Some(GenerateDebugView::Disagreement)),
        ("debug_view", &|f| f.settings.debug_view = Some(GenerateDebugView::Lesson(0))),
        ("jitter", &|f| geometry(f).jitter[1] = f32::NAN),
        ("motion_scale", &|f| geometry(f).motion_scale[0] = f32::INFINITY),
        ("camera.view", &|f| geometry(f).camera.as_mut().unwrap().view[3] = f32::NAN),
        ("camera", &|f| geometry(f).camera.as_mut().unwrap().projection = [0.0; 16]),
        ("distortion", &|f| f.distortion = Some(image(rgba, SIZE))),
        ("previous.hudless", &|f| (f.settings.hud, f.previous.hudless) = (HudMode::Hudless, None)),
        ("current.hudless", &|f| (f.settings.hud, f.current.hudless) = (HudMode::Hudless, Some(image(rgba, HALF)))),
        ("current.ui", &|f| (f.settings.hud, f.current.ui) = (HudMode::Plane, None)),
        ("previous.ui", &|f| {
            plane(f);
            f.previous.ui.as_mut().unwrap().image = image(rgba, HALF);
        }),
        ("previous.ui", &|f| {
            plane(f);
            f.previous.ui.as_mut().unwrap().alpha = AlphaMode::Premultiplied;
        }),
    ];
    for (field, spoil) in cases {
        let mut frame = rig.pair(&frames, 2);
        spoil(&mut frame);
        assert_eq!(field_of(rig.runner.run(&frame)), *field);
    }
    assert!(rig.between(&frames, 2) == expected);
}

#[test]
fn options_past_the_limits_are_refused() {
    let rig = Rig::new();
    let usual = GenerateOptions::new(SIZE, Format::Rgba8Unorm);
    let cases = [
        ("max_display_size", GenerateOptions { max_display_size: Size::new(0, 8), ..usual.clone() }),
        ("max_display_size", GenerateOptions { max_display_size: Size::new(16385, 8), ..usual.clone() }),
        ("max_render_size", GenerateOptions { max_render_size: Some(Size::default()), ..usual.clone() }),
        ("output_format", GenerateOptions { output_format: Format::R32Float, ..usual.clone() }),
    ];
    for (field, options) in cases {
        assert_eq!(field_of(Runner::<Generator>::new(&rig.gpu, &options)), field);
    }
    let mut color_only = Rig::with(&rig.gpu, GenerateOptions::color_only(SIZE, Format::Rgba8Unorm));
    let frame = rig.pair(&rig.film(&FAST_PAN, &even(0..2), Given::Motion), 0);
    assert_eq!(field_of(color_only.runner.run(&frame)), "current.geometry.depth");
}
