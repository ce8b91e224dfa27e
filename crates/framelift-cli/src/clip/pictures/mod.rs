//! Picture files as a clip. They are decoded and encoded several at a time.

mod numbering;
mod saver;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use framelift_core::{Size, Transfer};
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader};
use rayon::prelude::*;

pub use self::saver::Saver;
use super::layout::Channels;
use super::time::Timing;
use super::{Frame, Frames, Layout};
use crate::files::{exr, extension, png};

const EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "bmp", "tga", "exr"];
const DAMAGED: &str = "it is cut short, damaged or not a picture";

pub fn is_picture(path: &Path) -> bool {
    EXTENSIONS.contains(&&*extension(path))
}

/// How many pictures are in hand at once: one for each core, within a bound on memory.
fn batch_length() -> usize {
    rayon::current_num_threads().min(crate::overlap::MAX_LANES)
}

/// The place in an RGBA pixel of each plane.
fn plane_channels(layout: Layout) -> &'static [usize] {
    match (layout.channels, layout.alpha) {
        (Channels::Grey, _) => &[1],
        (_, false) => &[1, 2, 0],
        (_, true) => &[1, 2, 0, 3],
    }
}

/// Pictures of one size.
#[derive(Clone)]
pub struct Pictures {
    pub files: Vec<PathBuf>,
    /// One that can hold every one of them.
    pub layout: Layout,
    /// The first one's ICC profile.
    profile: Option<Vec<u8>>,
}

/// By its contents, since many a `.png` is a JPEG.
fn decoder(path: &Path) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    // The size is checked before any pixel is read.
    reader.no_limits();
    reader.into_decoder().context(DAMAGED)
}

/// The size of the upright picture, and its colour type.
fn header(path: &Path) -> Result<(Size, ColorType)> {
    use Orientation::*;
    if extension(path) == "exr" {
        return Ok((exr::read_size(path)?.into(), ColorType::Rgb32F));
    }
    png::ensure_whole_palette(path)?;
    let mut decoder = decoder(path)?;
    let (width, height) = decoder.dimensions();
    let is_sideways = matches!(decoder.orientation()?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok((if is_sideways { Size::new(height, width) } else { Size::new(width, height) }, decoder.color_type()))
}

fn upright(path: &Path) -> Result<DynamicImage> {
    let mut decoder = decoder(path)?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder).context(DAMAGED)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn reading(path: &Path) -> impl Fn() -> String {
    move || format!("cannot read {}", path.display())
}

impl Pictures {
    /// Checks the header of the picture at `path`, or of each numbered picture in that folder.
    pub fn open(path: &Path) -> Result<Self> {
        let files = if path.is_dir() { numbering::list(path)? } else { vec![path.into()] };
        let headers: Vec<_> = files.par_iter().map(|file| header(file).with_context(reading(file))).collect();
        let headers = headers.into_iter().collect::<Result<Vec<_>>>()?;
        let (first, (size, first_color)) = (&files[0], headers[0]);
        for (file, (other, _)) in files.iter().zip(&headers) {
            ensure!(*other == size, "{} is {other}, but {} is {size}", file.display(), first.display());
        }
        let any = |has: fn(ColorType) -> bool| headers.iter().any(|&(_, color)| has(color));
        let (alpha, float) = (any(ColorType::has_alpha), first_color == ColorType::Rgb32F);
        let channels = if alpha || any(ColorType::has_color) { Channels::Gbr } else { Channels::Grey };
        let bits = if any(|color| color.bytes_per_pixel() > color.channel_count()) { 16 } else { 8 };
        let transfer = if float { Transfer::Linear } else { Transfer::Srgb };
        let layout = Layout { alpha, float, transfer, ..Layout::plain(size, channels, bits) };
        let keeps_profile = !float && first_color.has_color() == (channels == Channels::Gbr);
        let profile = if keeps_profile { decoder(first)?.icc_profile()? } else { None };
        Ok(Self { layout: layout.resized(size).with_context(reading(first))?, profile, files })
    }

    /// Fails unless a result can be saved under this name.
    pub fn ensure_fits(&self, out: &Path) -> Result<()> {
        let allowed: &[_] = match self.layout {
            Layout { float: true, .. } => &["exr"],
            Layout { alpha: true, .. } => &["png"],
            _ => &["png", "jpg", "jpeg"],
        };
        let fits = allowed.contains(&&*extension(out));
        ensure!(fits, "{} cannot hold this picture; end the name in .{}", out.display(), allowed.join(" or ."));
        Ok(())
    }

    pub fn frames(self, timing: Timing) -> Frames {
        let (count, batch_length) = (self.files.len(), batch_length());
        let read_batch = move |first: usize| {
            let frame = |index: usize| {
                let samples = self.read(&self.files[index])?.into();
                Ok(Frame { time_s: timing.period_s() * index as i128, samples })
            };
            (first..count.min(first + batch_length)).into_par_iter().map(frame).collect::<Vec<_>>()
        };
        Box::new((0..count).step_by(batch_length).flat_map(read_batch))
    }

    fn read(&self, path: &Path) -> Result<framelift_offline::Pixels> {
        fn spread<const BYTES: usize>(rgba: &[u8], layout: Layout, samples: &mut [u8]) {
            let planes = samples.as_chunks_mut::<BYTES>().0.chunks_exact_mut(layout.size.area() as usize);
            for (plane, &channel) in planes.zip(plane_channels(layout)) {
                let pixels = rgba.as_chunks::<BYTES>().0.as_chunks::<4>().0;
                plane.iter_mut().zip(pixels).for_each(|(sample, pixel)| *sample = pixel[channel]);
            }
        }
        let (layout, mut samples) = (self.layout, self.layout.blank());
        if layout.float {
            spread::<2>(
                bytemuck::cast_slice(&exr::read_color(path, layout.size.to_u32())?),
                layout,
                &mut samples.bytes,
            );
            return Ok(samples);
        }
        let picture = upright(path).with_context(reading(path))?;
        match layout.bits {
            8 => spread::<1>(&picture.into_rgba8(), layout, &mut samples.bytes),
            _ => spread::<2>(bytemuck::cast_slice(&picture.into_rgba16()), layout, &mut samples.bytes),
        }
        Ok(samples)
    }
}
