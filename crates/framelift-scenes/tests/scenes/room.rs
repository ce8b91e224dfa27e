use framelift_core::Size;
use framelift_offline::{FeatureLevel, Gpu, Texture};
use framelift_scenes::room::{Room, RoomRenderer, RoomShot};
use glam::{Mat4, Vec2, Vec3, vec2};

const SIZE: Size = Size::new(96, 54);

#[test]
fn the_rooms_signals_and_guides_keep_their_conventions() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let mut renderer = RoomRenderer::new(&gpu).unwrap();
    let read = |texture: &Texture| gpu.download(texture).unwrap().to_rgba();
    let room = Room { ball_speed: 0.0, ..Room::default() };
    let shot = RoomShot { previous_time_s: 0.3, jitter: [0.4, -0.3], ..RoomShot::new(room, 30, SIZE) };
    let planes = renderer.render(&shot).unwrap();

    let (now, before) = (shot.camera(), room.camera(shot.previous_time_s, SIZE));
    let to_previous_view = Mat4::from_cols_array(&before.view) * Mat4::from_cols_array(&now.view).inverse();
    let half = Vec2::from(SIZE.to_f32()) * 0.5;
    let focal_px = vec2(now.projection[0], -now.projection[5]) * half;
    for (index, (depth, motion)) in (0..).zip(read(&planes.linear_depth).iter().zip(read(&planes.motion))) {
        let here = vec2((index % SIZE.width) as f32, (index / SIZE.width) as f32) + 0.5 - Vec2::from(shot.jitter);
        let seen = to_previous_view.transform_point3(((here - half) / focal_px).extend(-1.0) * depth[0]);
        let expected = (half + seen.truncate() / -seen.z * focal_px - here).extend(-seen.z - depth[0]);
        assert!(expected.distance(Vec3::from_slice(&motion)) < 0.01, "{motion:?} is not {expected} at {here}");
    }

    let (blockers, visibility) = (read(&planes.sun_blocker_distance), read(&planes.sun_visibility));
    assert!(blockers.iter().zip(&visibility).all(|(blocker, share)| (blocker[0] == 65504.0) == (share[0] == 1.0)));
    assert!(visibility.iter().any(|share| share[0] == 1.0), "no sun falls in view");

    let mut total = |shot| read(&renderer.color(&shot).unwrap()).iter().map(|pixel| pixel[1].min(50.0)).sum::<f32>();
    let (noisy, truth) = (total(shot), total(shot.truth(32)));
    assert!((noisy / truth - 1.0).abs() < 0.05, "one sample gives {noisy}, and many {truth}");
}
