//! The pictures of one frame, for the page: an error map of the whole, and lossless close-ups of its worst part.

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use framelift_core::Size;
use framelift_scenes::score::{self, Pixel};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use serde::Serialize;

use super::frames::{Item, Judged};
use crate::files::png;

/// Whole frames with no loss would make a page of hundreds of megabytes.
const CLOSE_UP: Size = Size::new(480, 270);
const OVERVIEW_QUALITY: u8 = 80;
/// From no error to the most. Each is lighter than the last, so the map reads in grey too.
const HEAT: [[f32; 3]; 5] = [[0., 0., 0.], [70., 20., 120.], [190., 50., 100.], [250., 150., 50.], [255., 255., 220.]];

#[derive(Serialize)]
pub struct Exhibit {
    name: String,
    /// The close-up's left, top, width and height, as shares of the frame's.
    place: [f64; 4],
    overview: String,
    errors: String,
    before: String,
    result: String,
    truth: String,
}

fn heat(error: f32) -> Rgb<u8> {
    let place = error.clamp(0.0, 0.9999) * (HEAT.len() - 1) as f32;
    let (low, high) = (HEAT[place as usize], HEAT[place as usize + 1]);
    Rgb([0, 1, 2].map(|channel| (low[channel] + (high[channel] - low[channel]) * place.fract()) as u8))
}

/// Where the run of `length` values with the largest sum starts.
fn worst_run(values: impl Iterator<Item = f32>, length: u32) -> u32 {
    let mut sums = vec![0.0];
    values.for_each(|value| sums.push(sums[sums.len() - 1] + f64::from(value)));
    let totals = sums.iter().zip(&sums[length as usize..]).map(|(before, after)| after - before);
    totals.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, start)| start)
}

fn data_url(picture: &RgbImage, lossless: bool) -> Result<String> {
    let mut file = Vec::new();
    match lossless {
        true => picture.write_with_encoder(png::encoder(&mut file))?,
        false => picture.write_with_encoder(JpegEncoder::new_with_quality(&mut file, OVERVIEW_QUALITY))?,
    }
    Ok(format!("data:image/{};base64,{}", if lossless { "png" } else { "jpeg" }, STANDARD.encode(file)))
}

impl Exhibit {
    pub fn new(judged: &Judged, item: &Item) -> Result<Self> {
        let (size, [result, truth], (input_size, input)) = (judged.size(), judged.pair(item)?, judged.input(item)?);
        let mut errors = Vec::new();
        score::flip_rows(&result, &truth, size.width, |row| errors.push(row.to_vec()));
        let (width, height) = (CLOSE_UP.width.min(size.width), CLOSE_UP.height.min(size.height));
        let top = worst_run(errors.iter().map(|row| row.iter().sum()), height);
        let band = &errors[top as usize..][..height as usize];
        let left = worst_run((0..size.width as usize).map(|x| band.iter().map(|row| row[x]).sum()), width);

        let pixel = |pixels: &[Pixel], of: Size, x: u32, y: u32| {
            let [red, green, blue, _] =
                pixels[(y * of.height / size.height * of.width + x * of.width / size.width) as usize];
            Rgb([red, green, blue])
        };
        let close_up =
            |pixels, of| data_url(&RgbImage::from_fn(width, height, |x, y| pixel(pixels, of, left + x, top + y)), true);
        let whole =
            |color: &dyn Fn(u32, u32) -> Rgb<u8>| data_url(&RgbImage::from_fn(size.width, size.height, color), false);
        let [across, down] = size.to_u32().map(f64::from);
        Ok(Self {
            name: item.name.clone(),
            place: [
                f64::from(left) / across,
                f64::from(top) / down,
                f64::from(width) / across,
                f64::from(height) / down,
            ],
            overview: whole(&|x, y| pixel(&result, size, x, y))?,
            errors: whole(&|x, y| heat(errors[y as usize][x as usize]))?,
            before: close_up(&input, input_size)?,
            result: close_up(&result, size)?,
            truth: close_up(&truth, size)?,
        })
    }
}
