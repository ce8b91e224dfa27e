//! Lays out the demo's pictures.

use std::path::Path;

use anyhow::Result;
use framelift_core::Size;
use framelift_scenes::score::Pixel;
use framelift_scenes::text;
use image::codecs::gif::{GifEncoder, Repeat};
use image::imageops::{self, FilterType};
use image::{Delay, Frame, Rgba, RgbaImage};

use crate::files::write_atomically;

const INK: Rgba<u8> = Rgba([255; 4]);
const PAPER: Rgba<u8> = Rgba([16, 18, 24, 255]);
/// Of 1 to 30: the quantiser looks at one pixel in this many.
const GIF_SPEED: i32 = 10;
/// Slow motion, which also stays clear of the shortest delay that viewers honour.
const GIF_FRAME_MS: u32 = 50;
/// A close-up shows a third of the width and height at twice the size.
const ZOOM: u32 = 2;

/// A picture and its caption.
pub type Captioned<'a> = (&'a RgbaImage, &'a str);

pub fn image(pixels: Vec<Pixel>, size: Size) -> RgbaImage {
    RgbaImage::from_raw(size.width, size.height, pixels.into_flattened()).expect("a picture has a pixel for each place")
}

/// The picture stretched to `size`, as a game does with no upscaler.
pub fn bilinear(picture: &RgbaImage, size: Size) -> RgbaImage {
    imageops::resize(picture, size.width, size.height, FilterType::Triangle)
}

/// The part of `picture` of this size whose centre is nearest to `centre`, given as shares of the width and height.
fn part(picture: &RgbaImage, centre: [f32; 2], width: u32, height: u32) -> RgbaImage {
    let start =
        |share: f32, whole: u32, side: u32| ((share * whole as f32) as u32).saturating_sub(side / 2).min(whole - side);
    let (x, y) = (start(centre[0], picture.width(), width), start(centre[1], picture.height(), height));
    imageops::crop_imm(picture, x, y, width, height).to_image()
}

/// Puts a picture on the canvas, with a line around it and a caption in its top left corner.
fn place(canvas: &mut RgbaImage, picture: &RgbaImage, [x, y]: [u32; 2], caption: &str) {
    let dot_px = (canvas.width() / 480).max(1);
    let columns: Vec<_> = [0, 0].into_iter().chain(text::columns(caption)).chain([0]).collect();
    for (left, top, &pixel) in picture.enumerate_pixels() {
        let (column, row) = (columns.get((left / dot_px) as usize), top / dot_px);
        let on_edge = left == 0 || top == 0 || left + 1 == picture.width() || top + 1 == picture.height();
        let color = match column.filter(|_| row < text::HEIGHT_DOTS + 4) {
            Some(&dots) if u32::from(dots) << 2 >> row & 1 != 0 => INK,
            Some(_) => PAPER,
            None if on_edge => PAPER,
            None => pixel,
        };
        canvas.put_pixel(x + left, y + top, color);
    }
}

/// One frame, half without framelift and half with it, over rows of three close-ups around a centre each.
pub fn comparison(halves: [Captioned; 2], rows: &[([f32; 2], [Captioned; 3])]) -> RgbaImage {
    let (width, height) = halves[0].0.dimensions();
    let tile = Size::new(width / 3 / ZOOM * ZOOM, height / 3 / ZOOM * ZOOM);
    let mut canvas = RgbaImage::from_pixel(width, height + tile.height * rows.len() as u32, PAPER);
    for (side, (picture, caption)) in (0..).zip(halves) {
        let half = part(picture, [side as f32, 0.0], width / 2, height);
        place(&mut canvas, &half, [side * (width - width / 2), 0], caption);
    }
    for (row, (centre, tiles)) in (0..).zip(rows) {
        for (column, (picture, caption)) in (0..).zip(tiles) {
            let close = part(picture, *centre, tile.width / ZOOM, tile.height / ZOOM);
            let enlarged = imageops::resize(&close, tile.width, tile.height, FilterType::Nearest);
            place(&mut canvas, &enlarged, [column * (width / 3), height + row * tile.height], caption);
        }
    }
    canvas
}

/// The same half of two pictures, side by side.
pub fn pair(pictures: [Captioned; 2], centre: [f32; 2]) -> RgbaImage {
    let (width, height) = pictures[0].0.dimensions();
    let mut canvas = RgbaImage::from_pixel(width, height, PAPER);
    for (side, (picture, caption)) in (0..).zip(pictures) {
        place(&mut canvas, &part(picture, centre, width / 2, height), [side * (width / 2), 0], caption);
    }
    canvas
}

/// Writes a GIF that repeats for ever.
pub fn write_animation(path: &Path, pictures: impl Iterator<Item = RgbaImage>) -> Result<()> {
    let mut contents = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut contents, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    let delay = Delay::from_numer_denom_ms(GIF_FRAME_MS, 1);
    encoder.encode_frames(pictures.map(|picture| Frame::from_parts(picture, 0, 0, delay)))?;
    drop(encoder);
    write_atomically(path, &contents)
}
