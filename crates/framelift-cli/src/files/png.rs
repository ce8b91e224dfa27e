//! PNG files of any bit depth and colour type, read as eight bits a channel.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder};

use super::{ensure_size, write_atomically};

const DAMAGED: &str = "it is cut short, damaged or not a PNG";

/// Reads sRGB colour with straight alpha.
pub fn read_rgba(path: &Path, size: [u32; 2]) -> Result<Vec<[u8; 4]>> {
    Ok(bytemuck::pod_collect_to_vec(&read(path, size)?.into_rgba8()))
}

/// Reads a mask.
pub fn read_grey(path: &Path, size: [u32; 2]) -> Result<Vec<u8>> {
    Ok(read(path, size)?.into_luma8().into_raw())
}

fn read(path: &Path, size: [u32; 2]) -> Result<DynamicImage> {
    let decode = || -> Result<_> {
        let decoder = PngDecoder::new(BufReader::new(File::open(path)?)).context(DAMAGED)?;
        let (width, height) = decoder.dimensions();
        ensure_size([width as usize, height as usize], size)?;
        DynamicImage::from_decoder(decoder).context(DAMAGED)
    };
    decode().with_context(|| format!("cannot read {}", path.display()))
}

/// Writes colour, with its alpha unless every pixel is opaque.
pub fn write_rgba(path: &Path, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    if pixels.iter().any(|pixel| pixel[3] != u8::MAX) {
        return write(path, size, pixels.as_flattened(), ExtendedColorType::Rgba8);
    }
    let opaque: Vec<_> = pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    write(path, size, opaque.as_flattened(), ExtendedColorType::Rgb8)
}

/// Writes a mask.
pub fn write_grey(path: &Path, size: [u32; 2], pixels: &[u8]) -> Result<()> {
    write(path, size, pixels, ExtendedColorType::L8)
}

/// One that is quick, since frames come in thousands.
pub fn encoder(contents: &mut Vec<u8>) -> impl ImageEncoder {
    PngEncoder::new_with_quality(contents, CompressionType::Fast, FilterType::Adaptive)
}

fn write(path: &Path, [width, height]: [u32; 2], samples: &[u8], color: ExtendedColorType) -> Result<()> {
    let mut contents = Vec::new();
    encoder(&mut contents).write_image(samples, width, height, color)?;
    write_atomically(path, &contents)
}
