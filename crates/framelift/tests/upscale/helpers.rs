//! What hosts compute around the upscaler. No GPU.

use framelift::upscale::{self, CameraCut, CameraCutLimits, Presence, PresenceWatch, Preset};
use framelift::{Camera, DepthRange, Size};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};

const UHD: Size = Size::new(3840, 2160);

#[test]
fn presets_give_the_usual_sizes_periods_and_biases() {
    let table = [
        (Preset::Native, [3840, 2160], 8, -1.0),
        (Preset::Quality, [2560, 1440], 18, -1.585),
        (Preset::Balanced, [2259, 1271], 24, -1.765),
        (Preset::Performance, [1920, 1080], 32, -2.0),
        (Preset::UltraPerformance, [1280, 720], 72, -2.585),
    ];
    for (preset, size, period, bias) in table {
        let render = upscale::render_size(UHD, preset.ratio());
        assert_eq!((render, upscale::jitter_period(render, UHD)), (size.into(), period));
        assert!((upscale::mip_bias(render, UHD) - bias).abs() < 0.001);
    }
    assert_eq!(upscale::render_size(Size::new(1, 1), 3.0), Size::new(1, 1));
    assert_eq!(upscale::render_size(UHD, f32::NAN), UHD);
}

#[test]
fn jitter_covers_the_pixel_evenly_and_repeats() {
    let render = Size::new(1920, 1080);
    let cycle = Vec::from_iter((0..32).map(|index| Vec2::from(upscale::jitter(index, render, UHD))));
    assert!(cycle.iter().all(|shift| shift.abs().max_element() < 0.5));
    assert!((cycle.iter().sum::<Vec2>() / 32.0).length() < 0.04);
    assert_eq!(upscale::jitter(32 * 1_000_000_007 + 5, render, UHD), cycle[5].to_array());
}

#[test]
fn a_jittered_projection_shifts_the_picture_by_the_jitter() {
    let (render, jitter) = (Size::new(640, 360), vec2(0.3, -0.2));
    for projection in
        [directx::perspective(1.0, 1.8, 0.1, 100.0), directx::orthographic(-4.0, 4.0, -2.0, 2.0, 0.1, 50.0)]
    {
        let jittered =
            Mat4::from_cols_array(&upscale::jittered_projection(projection.to_cols_array(), jitter.into(), render));
        let [before, after] = [projection, jittered].map(|matrix| matrix.project_point3(vec3(0.7, -0.4, -6.0)));
        assert!(((after - before).truncate() * vec2(320.0, -180.0)).abs_diff_eq(jitter, 1e-3) && after.z == before.z);
    }
}

fn camera(pose: Mat4, projection: Mat4) -> Camera {
    Camera { view: pose.inverse().to_cols_array(), projection: projection.to_cols_array() }
}

#[test]
fn a_projection_tells_its_depth_range_and_field_of_view() {
    let table = [
        (directx::perspective(0.8, 1.8, 0.1, 5000.0), false, false),
        (directx::perspective(0.8, 1.8, 5000.0, 0.1), true, false),
        (directx::perspective_infinite(0.8, 1.8, 0.1), false, true),
        (directx::perspective_infinite_reverse(0.8, 1.8, 0.1), true, true),
        (glam::camera::lh::proj::directx::perspective(0.8, 1.8, 0.1, 5000.0), false, false),
    ];
    for (projection, inverted, infinite) in table {
        let camera = camera(Mat4::IDENTITY, projection);
        assert_eq!(camera.depth_range(), DepthRange { inverted, infinite });
        assert!((camera.fov_y_rad().unwrap() - 0.8).abs() < 1e-5);
    }
}

#[test]
fn jumps_turns_lens_changes_and_broken_cameras_are_cuts() {
    let lens = |fov| directx::perspective_infinite_reverse(fov, 1.8, 0.1);
    let home = Mat4::from_translation(vec3(5000.0, 10.0, -300.0)) * Mat4::from_rotation_x(0.4);
    let classify = |limits: CameraCutLimits, change: Mat4, projection| {
        limits.classify(&camera(home, lens(1.0)), &camera(home * change, projection))
    };
    let (usual, jump) = (CameraCutLimits::default(), |distance| Mat4::from_translation(Vec3::X * distance));
    assert_eq!(classify(usual, jump(255.0) * Mat4::from_rotation_y(1.55), lens(1.34)), None);
    assert_eq!(classify(usual, jump(257.0), lens(1.0)), Some(CameraCut::Jump));
    assert_eq!(classify(usual, Mat4::from_rotation_y(1.59), lens(1.0)), Some(CameraCut::Turn));
    assert_eq!(classify(usual, Mat4::from_rotation_z(3.0), lens(1.0)), Some(CameraCut::Turn));
    assert_eq!(classify(usual, Mat4::IDENTITY, lens(0.64)), Some(CameraCut::Lens));
    assert_eq!(classify(usual, Mat4::IDENTITY, Mat4::IDENTITY), Some(CameraCut::Lens));
    assert_eq!(classify(usual, jump(f32::NAN), lens(1.0)), Some(CameraCut::NotFinite));
    assert_eq!(classify(CameraCutLimits { jump: 2.0, ..usual }, jump(3.0), lens(1.0)), Some(CameraCut::Jump));
}

#[test]
fn losing_or_regaining_presence_asks_for_one_reset() {
    let present = Presence { focused: true, visible: true, presenting: true };
    for absent in [
        Presence { focused: false, ..present },
        Presence { visible: false, ..present },
        Presence { presenting: false, ..present },
    ] {
        let mut watch = PresenceWatch::default();
        let mut frame = |events: &[Presence]| {
            events.iter().for_each(|&presence| watch.observe(presence));
            watch.take_reset()
        };
        let resets = [
            frame(&[present]),
            frame(&[absent]),
            frame(&[absent]),
            frame(&[present]),
            frame(&[absent, present]),
            frame(&[]),
        ];
        assert_eq!(resets, [false, true, false, true, true, false]);
    }
}
