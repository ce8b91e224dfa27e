use framelift_core::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner, Texture};
use framelift_scenes::{GroupSide, Renderer, Scene, Shot, Yardstick, score, shown};
use glam::{Mat4, Vec2, vec2, vec3};

const SIZE: Size = Size::new(160, 90);

fn start() -> (Gpu, Renderer, Shot) {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let renderer = Renderer::new(&gpu).unwrap();
    (gpu, renderer, Shot::new(Scene::default(), 1.0, SIZE))
}

fn read(gpu: &Gpu, texture: &Texture) -> Vec<[f32; 4]> {
    gpu.download(texture).unwrap().to_rgba()
}

fn centre(index: usize) -> Vec2 {
    vec2((index as u32 % SIZE.width) as f32, (index as u32 / SIZE.width) as f32) + 0.5
}

#[test]
fn depth_and_the_cameras_explain_the_motion_of_a_frozen_world() {
    let (gpu, mut renderer, shot) = start();
    let scene = Scene { world_speed: 0.0, ..shot.scene };
    let shot = Shot { scene, previous_time_s: 0.7, jitter: [0.4, -0.3], ..shot };
    let planes = renderer.render(&shot).unwrap();
    let to_clip = |time_s| -> Mat4 { scene.camera(time_s, SIZE).world_to_clip().as_mat4() };
    let reproject = to_clip(shot.previous_time_s) * to_clip(shot.time_s).inverse();
    let half = Vec2::from(SIZE.to_f32()) * 0.5;

    let mut fastest_px = 0.0_f32;
    for (index, (depth, motion)) in read(&gpu, &planes.depth).iter().zip(read(&gpu, &planes.motion)).enumerate() {
        let here = centre(index) - Vec2::from(shot.jitter);
        let clip = (here - half) / half;
        let before = reproject.project_point3(vec3(clip.x, -clip.y, depth[0]));
        let expected = half + vec2(before.x, -before.y) * half - here;
        assert!(expected.distance(vec2(motion[0], motion[1])) < 0.02, "{motion:?} is not {expected} at {here}");
        fastest_px = fastest_px.max(expected.length());
    }
    assert!(fastest_px > 3.0);
}

#[test]
fn motion_leads_moving_things_back_to_their_previous_colour() {
    let (gpu, mut renderer, shot) = start();
    let shot = Shot { scene: Scene { camera_speed: 0.0, ..shot.scene }, previous_time_s: 0.75, ..shot }.truth();
    let planes = renderer.render(&shot).unwrap();
    let (now, motion) = (shown(&gpu, &planes.color).unwrap(), read(&gpu, &planes.motion));
    let before = renderer.picture(&Shot { time_s: shot.previous_time_s, ..shot }).unwrap();
    let moves = |index: usize| motion[index][0].hypot(motion[index][1]) > 1.5;
    let fetch = |index: usize| {
        let from = (centre(index) + vec2(motion[index][0], motion[index][1])).as_uvec2();
        before[(from.y.min(SIZE.height - 1) * SIZE.width + from.x.min(SIZE.width - 1)) as usize]
    };
    let warped: Vec<_> = (0..now.len()).map(fetch).collect();
    assert!((0..now.len()).filter(|&index| moves(index)).count() > 100);
    let (with, without) = (score::psnr_where(&warped, &now, moves), score::psnr_where(&before, &now, moves));
    assert!(with > without + 3.0, "{with} dB with motion, {without} without");
}

#[test]
fn jitter_shifts_the_picture_right_and_down() {
    let (_gpu, mut renderer, shot) = start();
    let plain = renderer.picture(&shot).unwrap();
    let shifted = renderer.picture(&Shot { jitter: [1.0, 1.0], ..shot }).unwrap();
    let width = SIZE.width as usize;
    for (row, shifted_row) in plain.chunks(width).zip(shifted.chunks(width).skip(1)) {
        assert_eq!(row[..width - 1], shifted_row[1..]);
    }
}

#[test]
fn more_samples_come_nearer_to_the_truth_and_keep_the_centres_depth() {
    let (gpu, mut renderer, shot) = start();
    let shot = Shot { size: Size::new(63, 37), ..shot };
    let best = renderer.picture(&Shot { samples_per_side: 8, ..shot }).unwrap();
    let planes = [1, 2, 3, 4].map(|samples_per_side| renderer.render(&Shot { samples_per_side, ..shot }).unwrap());
    let psnr = planes.each_ref().map(|planes| score::psnr(&shown(&gpu, &planes.color).unwrap(), &best));
    assert!(psnr.is_sorted() && psnr[3] > psnr[0] + 10.0, "{psnr:?}");
    assert!(planes.iter().all(|other| read(&gpu, &other.depth) == read(&gpu, &planes[0].depth)));
}

#[test]
fn the_seed_alone_decides_a_still_scene() {
    let (_gpu, mut renderer, _) = start();
    let mut picture =
        |seed, time_s| renderer.picture(&Shot::new(Scene { seed, ..Scene::STILL }, time_s, SIZE)).unwrap();
    assert_eq!(picture(3, 0.0), picture(3, 9.0));
    assert!(score::psnr(&picture(3, 0.0), &picture(4, 0.0)) < 20.0);
}

#[test]
fn the_hud_changes_only_the_pixels_that_its_plane_covers() {
    let (gpu, mut renderer, shot) = start();
    let light = renderer.render(&shot).unwrap().color;
    let finished = renderer.finish(&light, 1.0).unwrap();
    let [scene, ui, composed] = [finished.scene, finished.ui, finished.composed].map(|it| shown(&gpu, &it).unwrap());
    assert!(score::psnr(&scene, &shown(&gpu, &light).unwrap()) > 55.0);
    assert_eq!(score::psnr_where(&composed, &scene, |index| ui[index][3] == 0), score::BEST_PSNR_DB);
    assert_eq!(score::psnr_where(&composed, &ui, |index| ui[index][3] == 255), score::BEST_PSNR_DB);
    assert!([0, 153, 255].iter().all(|&alpha| ui.iter().any(|pixel| pixel[3] == alpha)));
}

#[test]
fn the_yardstick_copies_every_pixel() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let pixels = Pixels::from_fn(Format::Rgba16Float, Size::new(19, 33), |x, y| [x as f32, y as f32, 0.5, 1.0]);
    for side in [GroupSide::Eight, GroupSide::Sixteen] {
        let images = [gpu.texture_from(&pixels).unwrap(), gpu.texture(pixels.format, pixels.size).unwrap()];
        Runner::<Yardstick>::new(&gpu, &side).unwrap().run(&images).unwrap();
        assert_eq!(gpu.download(&images[1]).unwrap(), pixels);
    }
}
