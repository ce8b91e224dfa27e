//! `interpolate` and `upscale` on videos and pictures that ffmpeg makes and judges.

mod keeping;
mod pictures;
#[cfg(unix)]
mod safety;
mod scenes;
mod timing;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::commands::Desk;

const SIZE: [u32; 2] = [96, 64];
const STEP_PX: f32 = 4.0;
/// Ends a command, for a result that is exactly what the program made.
const LOSSLESS: &str = "--validate -- -c:v ffv1";

/// A picture with detail at every scale, and another for each `shot`.
fn landscape(shot: u32, x: f32, y: f32) -> [f32; 3] {
    let noise = |seed: u32, cell_px: f32| {
        let (x, y) = (x / cell_px + 1000.0, y / cell_px);
        let corner = |right: u32, down: u32| {
            let mixed =
                (x as u32 + right).wrapping_mul(0x9e37_79b9) ^ (y as u32 + down + 997 * seed).wrapping_mul(0x85eb_ca6b);
            ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 24) as f32 / 255.0
        };
        let mix = |a: f32, b: f32, share: f32| a + (b - a) * share * share * (3.0 - 2.0 * share);
        mix(mix(corner(0, 0), corner(1, 0), x.fract()), mix(corner(0, 1), corner(1, 1), x.fract()), y.fract())
    };
    let detail = 0.35 * noise(9 * shot, 11.0) + 0.3 * noise(9 * shot + 1, 4.0);
    [2, 3, 4].map(|channel| detail + 0.35 * noise(9 * shot + channel, 23.0))
}

fn pan(frame: f32, x: f32, y: f32) -> [f32; 3] {
    landscape(0, x + STEP_PX * frame, y)
}

fn psnr(a: &[u8], b: &[u8]) -> f64 {
    let pixels = |samples: &[u8]| samples.iter().map(|&sample| [sample; 4]).collect::<Vec<_>>();
    framelift_scenes::score::psnr(&pixels(a), &pixels(b))
}

impl Desk {
    fn tool(&self, program: &str, line: &str) -> Vec<u8> {
        let mut command = Command::new(program);
        let output =
            command.args(["-v", "error"]).args(line.split_whitespace()).current_dir(self.path("")).output().unwrap();
        assert!(output.status.success(), "{program} {line}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Encodes `count` frames at 24000/1001 with ffmpeg's `options`, which may add inputs, and end in the file's name.
    fn film(&self, [width, height]: [u32; 2], count: u32, color: impl Fn(f32, f32, f32) -> [f32; 3], options: &str) {
        let places = (0..count).flat_map(|frame| (0..height).flat_map(move |y| (0..width).map(move |x| [frame, x, y])));
        let samples = places.flat_map(|[frame, x, y]| color(frame as f32, x as f32, y as f32));
        let bytes: Vec<_> = samples.flat_map(|sample| ((sample * 65535.0) as u16).to_le_bytes()).collect();
        fs::write(self.path("raw"), bytes).unwrap();
        self.tool(
            "ffmpeg",
            &format!("-y -f rawvideo -pix_fmt rgb48le -s {width}x{height} -framerate 24000/1001 -i raw {options}"),
        );
        fs::remove_file(self.path("raw")).unwrap();
    }

    /// The samples of each of a video's `count` frames, as they are stored.
    #[track_caller]
    fn frames(&self, name: &str, count: usize) -> Vec<Vec<u8>> {
        let samples = self.tool("ffmpeg", &format!("-i {name} -map 0:v -fps_mode passthrough -f rawvideo -"));
        assert_eq!(self.times(name).len(), count);
        samples.chunks(samples.len() / count).map(Vec::from).collect()
    }

    fn describe(&self, name: &str) -> Value {
        serde_json::from_slice(
            &self.tool("ffprobe", &format!("-of json -show_streams -show_chapters -show_format {name}")),
        )
        .unwrap()
    }

    /// When each frame is shown, in seconds.
    fn times(&self, name: &str) -> Vec<f64> {
        let lines = self
            .tool("ffprobe", &format!("-select_streams v -show_entries packet=pts_time -of default=nw=1:nk=1 {name}"));
        let mut times: Vec<f64> = String::from_utf8(lines).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        times.sort_by(f64::total_cmp);
        times
    }
}
