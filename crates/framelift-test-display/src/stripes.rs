//! A sliding pattern whose position can be read back from any picture of it.

use std::f32::consts::TAU;

use framelift_core::{Format, Size};
use framelift_offline::Pixels;
use framelift_vulkan::from_vk_format;

use crate::{Monitor, Picture, eventually};

/// The pattern repeats after this many pixels, so widths are multiples of it.
pub const PERIOD_PX: f32 = 32.0;

/// The pattern moved right by `shift_px`. Float formats get values below 0 and above 1.
pub fn pixels(format: Format, size: Size, shift_px: f32) -> Pixels {
    let amplitude = if format == Format::Rgba16Float { 0.9 } else { 0.3 };
    Pixels::from_fn(format, size, |x, y| {
        let (across, down) = (TAU * (x as f32 - shift_px) / PERIOD_PX, y as f32 * 0.5);
        let waves = [across.cos(), (across + down).sin(), (2.0 * across - down).cos()];
        let [red, green, blue] = waves.map(|wave| 0.5 + amplitude * wave);
        [red, green, blue, 1.0]
    })
}

impl Picture {
    /// Its pixels, in a format that framelift knows.
    pub fn pixels(&self) -> Pixels {
        Pixels {
            format: from_vk_format(self.format).expect("a known format"),
            size: self.size,
            bytes: self.bytes.clone(),
        }
    }
}

/// How far the pattern in `pixels` is past `shift_px`, within half a period either way.
pub fn lead_px(pixels: &Pixels, shift_px: f32) -> f32 {
    let (mut sine, mut cosine) = (0.0, 0.0);
    for (index, [red, ..]) in pixels.to_rgba().into_iter().enumerate() {
        let across = TAU * ((index as u32 % pixels.size.width) as f32 - shift_px) / PERIOD_PX;
        (sine, cosine) = (sine + red * across.sin(), cosine + red * across.cos());
    }
    f32::atan2(sine, cosine) * PERIOD_PX / TAU
}

/// How far the pattern moved from each picture to the next.
pub fn steps_px(pictures: &[Picture]) -> Vec<f32> {
    pictures.windows(2).map(|pair| lead_px(&pair[1].pixels(), lead_px(&pair[0].pixels(), 0.0))).collect()
}

/// Waits for the pattern at `last_px`, and returns what the display got up to it, with repeats left out.
pub fn drain(monitor: &Monitor, last_px: f32) -> Vec<Picture> {
    let mut pictures = Vec::<Picture>::new();
    eventually(|| {
        pictures.extend(monitor.take_pictures());
        pictures.last().is_some_and(|last| lead_px(&last.pixels(), last_px).abs() < 0.02)
    });
    pictures.dedup_by(|later, earlier| later.bytes == earlier.bytes);
    pictures
}

/// The largest difference of any channel between two pictures of one size.
pub fn difference(first: &Pixels, second: &Pixels) -> f32 {
    let channels = |pixels: &Pixels| pixels.to_rgba().into_iter().flatten();
    channels(first).zip(channels(second)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
