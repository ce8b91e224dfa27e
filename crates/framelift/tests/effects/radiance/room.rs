use framelift::radiance::RadianceOptions;
use framelift::{Size, Timing};
use framelift_offline::{FeatureLevel, Gpu};
use framelift_scenes::room::{CachedOptions, CachedRoom, Room, RoomPlanes, RoomRenderer, RoomShot};

const SIZE: Size = Size::new(96, 54);
const SCORED_FRAMES: u32 = 12;

/// The frames' bias as a share of `truth`, and their mean squared error.
fn score(frames: &[Vec<f32>], truth: &[f32]) -> (f32, f32) {
    let errors = || frames.iter().flat_map(|frame| frame.iter().zip(truth).map(|(value, truth)| value - truth));
    let total: f32 = truth.iter().sum::<f32>() * frames.len() as f32;
    (errors().sum::<f32>() / total, errors().map(|error| error * error).sum::<f32>() / errors().count() as f32)
}

#[test]
fn paths_that_end_in_the_cache_follow_a_moved_lamp_with_little_bias_and_less_noise() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let cache = RadianceOptions { max_training_samples: 8192, cells: 1 << 15, ..CachedOptions::new(SIZE).cache };
    let mut cached = CachedRoom::new(&gpu, &CachedOptions { max_size: SIZE, cache }, Timing::Off).unwrap();
    let (mut renderer, planes) = (RoomRenderer::new(&gpu).unwrap(), RoomPlanes::new(&gpu, SIZE).unwrap());
    // The right three quarters of the picture are across the partition from the lamp.
    let far_side = |planes: &RoomPlanes<_>| -> Vec<f32> {
        let pixels = gpu.download(&planes.indirect_diffuse).unwrap().to_rgba();
        pixels.chunks(SIZE.width as usize).flat_map(|row| &row[row.len() / 4..]).map(|pixel| pixel[1]).collect()
    };
    let mut play = |room, frames: std::ops::Range<u32>| -> Vec<_> {
        let frame = |frame| {
            cached.render(&RoomShot::new(room, frame, SIZE), &planes).unwrap();
            far_side(&planes)
        };
        frames.map(frame).collect()
    };

    play(Room { lamp_position: Room::STILL.lamp_position, ..Room::INDIRECT }, 0..15);
    play(Room::INDIRECT, 15..45);
    let with = play(Room::INDIRECT, 45..45 + SCORED_FRAMES);
    let shot = |frame| RoomShot::new(Room::INDIRECT, frame, SIZE);
    let truth = far_side(&renderer.render(&shot(0).truth(128)).unwrap());
    let without = Vec::from_iter((0..SCORED_FRAMES).map(|frame| far_side(&renderer.render(&shot(frame)).unwrap())));

    let ((bias, error), (_, plain_error)) = (score(&with, &truth), score(&without, &truth));
    assert!(bias.abs() < 0.03, "the bias is {bias}");
    assert!(error < 0.5 * plain_error, "the error is {error}, and {plain_error} without the cache");
}
