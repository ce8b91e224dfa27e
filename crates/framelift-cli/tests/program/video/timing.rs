//! When frames are shown.

use framelift_cli::clip::nut;
use framelift_cli::clip::time::{Exact, Restorer, Retiming, Timing, parse_rate};
use proptest::prelude::*;

use super::{SIZE, pan};
use crate::commands::Desk;
use crate::seeded;

const FRAME_S: f64 = 1001.0 / 24000.0;

#[track_caller]
fn assert_times(found: &[f64], expected: impl IntoIterator<Item = f64>, tolerance_s: f64) {
    let expected: Vec<_> = expected.into_iter().collect();
    let worst_s = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(
        found.len() == expected.len() && worst_s <= tolerance_s,
        "{worst_s} s off: {:?}",
        &found[..found.len().min(40)]
    );
}

#[test]
fn a_long_film_with_sound_is_doubled_exactly_even_from_rounded_times() {
    let (desk, count) = (Desk::empty(), 2400);
    // Few frames differ, which spares a software driver.
    let slow = |frame: f32, x, y| pan((frame / 400.0).floor(), x, y);
    desk.film([16, 16], count, slow, "-f lavfi -i sine=d=100.1:r=48000 -c:a mp2 -pix_fmt yuv420p -c:v ffv1 in.mkv");
    desk.run(0, "interpolate in.mkv -o out.mp4 -- -preset ultrafast");
    let streams = &desk.describe("out.mp4")["streams"];
    assert_eq!([&streams[0]["r_frame_rate"], &streams[0]["avg_frame_rate"]], ["48000/1001"; 2]);
    let first_s = desk.times("in.mkv")[0];
    assert_times(&desk.times("out.mp4"), (0..2 * count).map(|frame| first_s + f64::from(frame) * FRAME_S / 2.0), 2e-6);
    let [video_s, sound_s] = [0, 1].map(|index| streams[index]["duration"].as_str().unwrap().parse::<f64>().unwrap());
    assert!((video_s - 100.1).abs() < 1e-3 && (sound_s - 100.1).abs() < FRAME_S, "{video_s} and {sound_s}");
}

#[test]
fn a_varying_rate_and_a_late_start_are_followed_and_a_pause_is_not_blended() {
    let desk = Desk::empty();
    let times =
        "settb=1/1000,setpts=500+40*N+14*gte(N\\,2)+2000*gte(N\\,3) -fps_mode passthrough -enc_time_base 1:1000";
    desk.film(SIZE, 4, pan, &format!("-f lavfi -i sine=d=3 -c:a flac -vf {times} -pix_fmt yuv420p -c:v ffv1 in.mkv"));
    desk.run(0, "interpolate in.mkv -o out.mkv -- -c:v ffv1");
    assert_times(&desk.times("out.mkv")[..7], [0.5, 0.52, 0.54, 0.567, 0.594, 1.614, 2.634], 1e-6);
    let frames = desk.frames("out.mkv", 8);
    assert!(frames[3] != frames[2] && frames[5] == frames[4]);
}

#[test]
fn a_broadcast_that_starts_late_keeps_its_sound_in_step_at_a_given_rate() {
    let desk = Desk::empty();
    desk.film(
        SIZE,
        6,
        pan,
        "-itsoffset -0.2 -f lavfi -i sine=d=1 -copyts -output_ts_offset 900 -pix_fmt yuv420p -c:v libx264 in.ts",
    );
    desk.run(0, "interpolate in.ts -o out.mkv --fps 59.94");
    let lead_s = |name| {
        let start_s = |index: usize| {
            desk.describe(name)["streams"][index]["start_time"].as_str().unwrap().parse::<f64>().unwrap()
        };
        (start_s(0) - start_s(1), start_s(1))
    };
    let ((before_s, _), (after_s, start_s), times) = (lead_s("in.ts"), lead_s("out.mkv"), desk.times("out.mkv"));
    assert!(
        before_s > 0.1 && (before_s - after_s).abs() < 0.002 && start_s.abs() < 0.002,
        "{before_s} {after_s} {start_s}"
    );
    assert_times(&times, (0..15).map(|tick| times[0] + f64::from(tick) * 1001.0 / 60000.0), 0.001);
}

#[test]
fn a_bare_stream_and_joined_recordings_get_steady_times() {
    let desk = Desk::empty();
    desk.film([16, 16], 5, pan, "-pix_fmt yuv420p -bf 0 bare.h264 -pix_fmt yuv420p -c:v libx264 part.ts");
    std::fs::write(desk.path("joined.ts"), std::fs::read(desk.path("part.ts")).unwrap().repeat(2)).unwrap();
    for (name, count) in [("bare.h264", 5), ("joined.ts", 10)] {
        desk.run(0, &format!("upscale {name} -o out.mp4 --overwrite"));
        assert_times(&desk.times("out.mp4"), (0..count).map(|frame| f64::from(frame) * FRAME_S), 1e-4);
    }
}

#[test]
fn a_last_frame_that_lasts_long_keeps_its_length() {
    let desk = Desk::empty();
    desk.film([16, 16], 4, pan, "-pix_fmt yuv420p -bf 0 short.mp4");
    desk.tool("ffmpeg", "-i short.mp4 -c copy -bsf:v setts=duration=if(eq(N\\,3)\\,48000\\,DURATION) in.mp4");
    desk.run(0, "upscale in.mp4 -o out.mp4");
    let [before_s, after_s] = ["in.mp4", "out.mp4"]
        .map(|name| desk.describe(name)["format"]["duration"].as_str().unwrap().parse::<f64>().unwrap());
    assert!(before_s > 2.0 && (before_s - after_s).abs() < FRAME_S, "{before_s} and {after_s}");
}

#[test]
fn rates_are_read_as_people_mean_them() {
    for (text, frames, seconds) in [
        ("23.976", 24000, 1001),
        ("23.98", 24000, 1001),
        (" 60000/1001", 60000, 1001),
        ("60", 60, 1),
        ("6", 6, 1),
        ("12.5", 25, 2),
    ] {
        assert_eq!(parse_rate(text), Ok(Exact::new(frames, seconds)), "{text}");
    }
    assert!(["0", "60/0", "nan", "-5", "1e9", "fast", ""].iter().all(|text| parse_rate(text).is_err()));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn times_rise_whatever_the_stream_says(stored_ms in prop::collection::vec(0..5000_i128, 2..40), factor in 2..5_u32) {
        let mut restorer = Restorer::new(Timing { rate: 25.into(), tick_s: Exact::new(1, 1000) });
        let real: Vec<_> = stored_ms.iter().map(|&ms| restorer.restore(Exact::new(ms, 1000))).collect();
        for retiming in [Retiming::Factor(factor), Retiming::Rate(Exact::new(7, 3))] {
            let times: Vec<_> = real.array_windows().flat_map(|&pair| retiming.times(real[0], pair)).collect();
            prop_assert!(times[0] == real[0] && times.is_sorted_by(|a, b| a < b));
        }
        prop_assert!(real.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn frames_cross_the_pipe_with_their_times(steps in prop::collection::vec(1..1_i128 << 40, 1..9), length in 1..9000_usize) {
        let header = nut::Header { fourcc: b"I420".into(), size: [7, 300], pixel_aspect: [4, 3], tick_s: Exact::new(1, 90000) };
        let frames: Vec<_> = (1..=steps.len()).map(|count| (header.tick_s * steps[..count].iter().sum::<i128>(), vec![count as u8; length])).collect();
        let mut pipe = Vec::new();
        let mut writer = nut::Writer::new(&mut pipe, &header, 25.into()).unwrap();
        frames.iter().for_each(|(time_s, samples)| writer.write(*time_s, samples).unwrap());
        let (mut reader, mut found) = (nut::Reader::new(&pipe[..]).unwrap(), vec![0; length]);
        for (time_s, samples) in frames {
            prop_assert_eq!((reader.read(&mut found).unwrap(), &found), (Some(time_s), &samples));
        }
        prop_assert_eq!((reader.read(&mut found).unwrap(), reader.header), (None, header));
    }
}
