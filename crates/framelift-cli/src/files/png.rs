//! PNG files of any bit depth and colour type, read as eight bits a channel.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::{DynamicImage, ImageDecoder, ImageEncoder};
use png::ColorType;

use super::{ensure_size, write_atomically};

const DAMAGED: &str = "it is cut short, damaged or not a PNG";
const NOTE_KEYWORD: &str = "Comment";

/// Reads sRGB colour with straight alpha.
pub fn read_rgba(path: &Path, size: [u32; 2]) -> Result<Vec<[u8; 4]>> {
    Ok(bytemuck::pod_collect_to_vec(&read(path, size)?.into_rgba8()))
}

/// Reads a mask.
pub fn read_grey(path: &Path, size: [u32; 2]) -> Result<Vec<u8>> {
    Ok(read(path, size)?.into_luma8().into_raw())
}

/// Reads the picture's size, from the header alone.
pub fn read_size(path: &Path) -> Result<[u32; 2]> {
    Ok(open(path)?.dimensions().into())
}

/// Refuses a PNG whose palette ends within a colour, at which the decoder would panic. Any other file passes.
pub fn ensure_whole_palette(path: &Path) -> Result<()> {
    let header = png::Decoder::new(BufReader::new(File::open(path)?)).read_info();
    let bytes = header.ok().and_then(|header| Some(header.info().palette.as_ref()?.len())).unwrap_or(0);
    ensure!(bytes.is_multiple_of(3), "it is damaged: its palette has {bytes} bytes, and a colour takes 3");
    Ok(())
}

fn open(path: &Path) -> Result<PngDecoder<BufReader<File>>> {
    ensure_whole_palette(path)?;
    PngDecoder::new(BufReader::new(File::open(path)?)).context(DAMAGED)
}

fn read(path: &Path, size: [u32; 2]) -> Result<DynamicImage> {
    let decode = || -> Result<_> {
        let decoder = open(path)?;
        let (width, height) = decoder.dimensions();
        ensure_size([width as usize, height as usize], size)?;
        DynamicImage::from_decoder(decoder).context(DAMAGED)
    };
    decode().with_context(|| format!("cannot read {}", path.display()))
}

/// Writes colour, with its alpha unless every pixel is opaque.
pub fn write_rgba(path: &Path, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    write_result(path, size, pixels, "")
}

/// Writes a result as [`write_rgba`] does, with a note of how it was made.
pub fn write_result(path: &Path, size: [u32; 2], pixels: &[[u8; 4]], note: &str) -> Result<()> {
    let is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    if !is_opaque {
        return write(path, size, pixels.as_flattened(), ColorType::Rgba, note);
    }
    let opaque: Vec<_> = pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    write(path, size, opaque.as_flattened(), ColorType::Rgb, note)
}

/// The note of a result, if it has one.
pub fn read_note(path: &Path) -> Option<String> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    reader
        .info()
        .uncompressed_latin1_text
        .iter()
        .find(|text| text.keyword == NOTE_KEYWORD)
        .map(|text| text.text.clone())
}

/// Writes a mask.
pub fn write_grey(path: &Path, size: [u32; 2], pixels: &[u8]) -> Result<()> {
    write(path, size, pixels, ColorType::Grayscale, "")
}

/// One that is quick, since frames come in thousands.
pub fn encoder(contents: &mut Vec<u8>) -> impl ImageEncoder {
    PngEncoder::new_with_quality(contents, CompressionType::Fast, FilterType::Adaptive)
}

fn write(path: &Path, [width, height]: [u32; 2], samples: &[u8], color: ColorType, note: &str) -> Result<()> {
    let mut contents = Vec::new();
    let mut encoder = png::Encoder::new(&mut contents, width, height);
    encoder.set_color(color);
    encoder.set_compression(png::Compression::Fast);
    if !note.is_empty() {
        encoder.add_text_chunk(NOTE_KEYWORD.into(), note.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(samples).and_then(|()| writer.finish())?;
    write_atomically(path, &contents)
}
