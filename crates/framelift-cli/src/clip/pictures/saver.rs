//! Saves frames as pictures.

use std::path::{Path, PathBuf};

use anyhow::Result;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageBuffer, ImageEncoder};
use rayon::prelude::*;

use super::{Pictures, batch_length, plane_channels};
use crate::clip::layout::Channels;
use crate::clip::pipeline::Interruption;
use crate::clip::{Frame, Layout, Sink};
use crate::files::{exr, extension, png, write_atomically};

/// Where JPEG's own loss stops showing.
const JPEG_QUALITY: u8 = 95;
/// Numbers have at least this many digits, and so sort by name, for over four hours at 60 frames a second.
const DIGITS: usize = 6;

pub struct Saver {
    source: Pictures,
    layout: Layout,
    /// There is a result for each picture, which takes its name.
    keeps_names: bool,
    /// The one picture, or the folder.
    out: PathBuf,
    batch: Vec<(usize, Frame)>,
    taken: usize,
}

impl Saver {
    pub fn new(source: &Pictures, layout: Layout, keeps_names: bool, out: &Path) -> Self {
        Self { source: source.clone(), layout, keeps_names, out: out.into(), batch: Vec::new(), taken: 0 }
    }

    fn path(&self, index: usize) -> PathBuf {
        let kind = if self.layout.float { "exr" } else { "png" };
        match self.source.files.get(index).and_then(|file| file.file_name()).filter(|_| self.keeps_names) {
            _ if !self.out.is_dir() => self.out.clone(),
            Some(name) => self.out.join(name).with_extension(kind),
            None => self.out.join(format!("{index:0DIGITS$}.{kind}")),
        }
    }

    /// RGBA, where a channel that has no plane is a copy of green; and whether any pixel is less than opaque.
    fn gather<T: bytemuck::Pod + Default + PartialEq>(&self, frame: &Frame, opaque: T) -> (Vec<T>, bool) {
        let (samples, area) =
            (bytemuck::pod_collect_to_vec::<_, T>(&frame.samples.bytes), self.layout.size.area() as usize);
        let mut pixels: Vec<_> = samples[..area].iter().map(|&green| [green, green, green, opaque]).collect();
        for (plane, &channel) in samples.chunks_exact(area).zip(plane_channels(self.layout)).skip(1) {
            pixels.iter_mut().zip(plane).for_each(|(pixel, &sample)| pixel[channel] = sample);
        }
        let has_alpha = pixels.iter().any(|pixel| pixel[3] != opaque);
        (pixels.into_flattened(), has_alpha)
    }

    fn picture(&self, frame: &Frame, is_jpeg: bool) -> DynamicImage {
        let ([width, height], whole) = (self.layout.size.to_u32(), "there is a pixel for each place");
        let (picture, has_alpha) = if self.layout.bits == 8 {
            let (rgba, has_alpha) = self.gather(frame, u8::MAX);
            (DynamicImage::ImageRgba8(ImageBuffer::from_raw(width, height, rgba).expect(whole)), has_alpha)
        } else {
            let (rgba, has_alpha) = self.gather(frame, u16::MAX);
            (DynamicImage::ImageRgba16(ImageBuffer::from_raw(width, height, rgba).expect(whole)), has_alpha)
        };
        match (self.layout.channels == Channels::Grey, self.layout.bits == 8 || is_jpeg) {
            _ if has_alpha => picture,
            (true, true) => picture.into_luma8().into(),
            (true, false) => picture.into_luma16().into(),
            (false, true) => picture.into_rgb8().into(),
            (false, false) => picture.into_rgb16().into(),
        }
    }

    fn encode(&self, picture: &DynamicImage, mut encoder: impl ImageEncoder) -> Result<()> {
        self.source.profile.iter().try_for_each(|profile| encoder.set_icc_profile(profile.clone()))?;
        Ok(picture.write_with_encoder(encoder)?)
    }

    fn save(&self, index: usize, frame: &Frame) -> Result<()> {
        let (path, mut contents) = (self.path(index), Vec::new());
        if self.layout.float {
            return exr::write_color(
                &path,
                self.layout.size.to_u32(),
                self.gather(frame, half::f16::ONE).0.as_chunks().0,
            );
        }
        match &*extension(&path) {
            "png" => self.encode(&self.picture(frame, false), png::encoder(&mut contents))?,
            _ => self.encode(&self.picture(frame, true), JpegEncoder::new_with_quality(&mut contents, JPEG_QUALITY))?,
        }
        write_atomically(&path, &contents)
    }

    fn flush(&mut self) -> Result<()> {
        std::mem::take(&mut self.batch).into_par_iter().try_for_each(|(index, frame)| self.save(index, &frame))
    }
}

impl Sink for Saver {
    fn write(&mut self, frame: Frame) -> Result<()> {
        self.batch.push((self.taken, frame));
        self.taken += 1;
        if self.batch.len() < batch_length() { Ok(()) } else { self.flush() }
    }

    fn finish(mut self: Box<Self>, _: &Interruption) -> Result<()> {
        self.flush()
    }
}
