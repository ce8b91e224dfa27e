//! How a clip's frames lie in memory: plane after plane, with no gaps, as ffmpeg's raw video has them.

use anyhow::{Result, ensure};
use framelift_core::{Format, MAX_SIZE, Size, Transfer};
use framelift_offline::Pixels;
use glam::{Mat4, Vec4, vec4};

/// Samples travel to the GPU as an image of words, in rows of this many, whatever their planes.
const ROW_WORDS: u32 = 8192;

/// What the planes hold, before any plane of alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// Luma alone.
    Grey,
    /// Green, blue and red.
    Gbr,
    /// Luma, and the blue and red differences, where luma has these shares of red and blue.
    Yuv { red: f32, blue: f32 },
}

/// The shape and the meaning of a frame's samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The picture's size.
    pub size: Size,
    pub(super) channels: Channels,
    /// Straight alpha.
    pub(super) alpha: bool,
    /// Samples of more than 8 take two bytes, the low one first.
    pub(super) bits: u32,
    /// Samples are half floats.
    pub(super) float: bool,
    pub(super) full_range: bool,
    /// Across and down: the second and third planes have a sample for every two pixels.
    pub(super) subsampled: [bool; 2],
    /// Across and down: that sample lies on the first of its two pixels, and not between them.
    pub(super) cosited: [bool; 2],
    pub(super) transfer: Transfer,
}

impl Layout {
    /// Full-range sRGB with no subsampling and no alpha.
    pub(super) fn plain(size: Size, channels: Channels, bits: u32) -> Self {
        let (subsampled, cosited, transfer) = Default::default();
        Self { size, channels, alpha: false, bits, float: false, full_range: true, subsampled, cosited, transfer }
    }

    /// The same at another size.
    pub fn resized(self, size: Size) -> Result<Self> {
        ensure!(
            size.area() > 0 && size.width.max(size.height) <= MAX_SIZE,
            "a picture of {size} is past the limit: each side must be 1 to {MAX_SIZE}"
        );
        Ok(Self { size, ..self })
    }

    /// The size `scale` times as large. Sides with subsampled colour become even, as encoders need.
    pub fn scaled(self, scale: f64) -> Size {
        let side = |side: u32, subsampled| {
            let step = if subsampled { 2.0 } else { 1.0 };
            ((f64::from(side) * scale / step).round() * step) as u32
        };
        Size::new(side(self.size.width, self.subsampled[0]), side(self.size.height, self.subsampled[1]))
    }

    pub(super) fn chroma_size(self) -> Size {
        let side = |side: u32, subsampled| if subsampled { side.div_ceil(2) } else { side };
        match self.channels {
            Channels::Grey => Size::new(0, 0),
            _ => Size::new(side(self.size.width, self.subsampled[0]), side(self.size.height, self.subsampled[1])),
        }
    }

    pub(super) fn frame_bytes(self) -> usize {
        let samples = self.size.area() * (1 + u64::from(self.alpha)) + 2 * self.chroma_size().area();
        samples as usize * self.bits.div_ceil(8) as usize
    }

    pub(super) fn words_size(self) -> Size {
        Size::new(ROW_WORDS, self.frame_bytes().div_ceil(4 * ROW_WORDS as usize) as u32)
    }

    /// Zeros, of which a frame fills the first [`frame_bytes`](Self::frame_bytes).
    pub(super) fn blank(self) -> Pixels {
        let size = self.words_size();
        Pixels { format: Format::R32Uint, size, bytes: vec![0; 4 * size.area() as usize] }
    }

    pub(super) fn largest_code(self) -> f32 {
        if self.float { half::f16::MAX.into() } else { ((1 << self.bits) - 1) as f32 }
    }

    /// RGBA is this matrix times a pixel's codes less this offset. After ITU-T H.273.
    pub(super) fn to_rgba(self) -> (Mat4, Vec4) {
        let (step, one) = ((1 << (self.bits - 8)) as f32, if self.float { 1.0 } else { self.largest_code() });
        let (black, white, swing) =
            if self.full_range { (0.0, one, one) } else { (16.0 * step, 219.0 * step, 224.0 * step) };
        let differences = |red: f32, blue: f32| {
            let (from_red, from_blue, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
            let columns = [
                vec4(1.0, 1.0, 1.0, 0.0) / white,
                vec4(0.0, -blue * from_blue / green, from_blue, 0.0) / swing,
                vec4(from_red, -red * from_red / green, 0.0, 0.0) / swing,
            ];
            (columns, vec4(black, 128.0 * step, 128.0 * step, 0.0))
        };
        let ([first, second, third], offset) = match self.channels {
            Channels::Gbr => ([Vec4::Y, Vec4::Z, Vec4::X].map(|axis| axis / white), vec4(black, black, black, 0.0)),
            Channels::Grey => differences(1.0 / 3.0, 1.0 / 3.0),
            Channels::Yuv { red, blue } => differences(red, blue),
        };
        (Mat4::from_cols(first, second, third, Vec4::W / one), offset)
    }
}
