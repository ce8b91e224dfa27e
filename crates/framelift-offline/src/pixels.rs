use framelift_core::{Format, Size};
use half::f16;

/// An image in the host's memory: rows from the top, with no gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    /// How each pixel is stored.
    pub format: Format,
    /// The width and height.
    pub size: Size,
    /// The pixels.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Number {
    Unorm,
    Snorm,
    Float,
    Uint,
}

/// The kind of number, and each channel's index in RGBA and width, from the lowest bits up.
fn layout(format: Format) -> (Number, impl Iterator<Item = (usize, u32)> + Clone) {
    use Format::*;
    let (number, widths): (_, &[u32]) = match format {
        R8Unorm => (Number::Unorm, &[8]),
        Rg8Unorm => (Number::Unorm, &[8; 2]),
        Rgba8Unorm | Rgba8Srgb | Bgra8Unorm | Bgra8Srgb => (Number::Unorm, &[8; 4]),
        Rgb10a2Unorm | Bgr10a2Unorm => (Number::Unorm, &[10, 10, 10, 2]),
        R16Unorm | Depth16 => (Number::Unorm, &[16]),
        Depth24 | Depth24Stencil8 => (Number::Unorm, &[24]),
        Rgba8Snorm => (Number::Snorm, &[8; 4]),
        Rg16Snorm => (Number::Snorm, &[16; 2]),
        Rg11b10Ufloat => (Number::Float, &[11, 11, 10]),
        R16Float => (Number::Float, &[16]),
        Rg16Float => (Number::Float, &[16; 2]),
        Rgba16Float => (Number::Float, &[16; 4]),
        R32Float | Depth32 | Depth32Stencil8 => (Number::Float, &[32]),
        Rg32Float => (Number::Float, &[32; 2]),
        Rgba32Float => (Number::Float, &[32; 4]),
        Rgba16Uint => (Number::Uint, &[16; 4]),
        R32Uint => (Number::Uint, &[32]),
        Rg32Uint => (Number::Uint, &[32; 2]),
        Rgba32Uint => (Number::Uint, &[32; 4]),
    };
    let order = if matches!(format, Bgra8Unorm | Bgra8Srgb | Bgr10a2Unorm) { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
    (number, order.into_iter().zip(widths.iter().copied()))
}

impl Number {
    fn encode(self, value: f32, width: u32) -> u32 {
        let all_ones = u32::MAX >> (32 - width);
        match (self, width) {
            (Self::Unorm, _) => (f64::from(value.clamp(0.0, 1.0)) * f64::from(all_ones)).round() as u32,
            (Self::Snorm, _) => (value.clamp(-1.0, 1.0) * (all_ones / 2) as f32).round() as i32 as u32 & all_ones,
            (Self::Float, 32) => value.to_bits(),
            (Self::Float, 16) => f16::from_f32(value).to_bits().into(),
            // A half float without its sign and its lowest bits.
            (Self::Float, _) => {
                (u32::from(f16::from_f32(value.max(0.0)).to_bits()) + (1 << (14 - width))) >> (15 - width)
            }
            (Self::Uint, _) => (value as u32).min(all_ones),
        }
    }

    fn decode(self, bits: u32, width: u32) -> f32 {
        let all_ones = u32::MAX >> (32 - width);
        match (self, width) {
            (Self::Unorm, _) => bits as f32 / all_ones as f32,
            (Self::Snorm, _) => {
                (((bits << (32 - width)) as i32 >> (32 - width)) as f32 / (all_ones / 2) as f32).max(-1.0)
            }
            (Self::Float, 32) => f32::from_bits(bits),
            (Self::Float, _) => f16::from_bits((bits << 15u32.saturating_sub(width)) as u16).to_f32(),
            (Self::Uint, _) => bits as f32,
        }
    }
}

impl Pixels {
    /// The bytes in `size` pixels of `format`. Stencil does not travel.
    pub(crate) fn length(format: Format, size: Size) -> usize {
        size.area() as usize * if format == Format::Depth32Stencil8 { 4 } else { format.bytes() as usize }
    }

    /// Stores the RGBA that `color` gives for each (x, y), as it is: an sRGB format applies no transfer.
    pub fn from_fn(format: Format, size: Size, mut color: impl FnMut(u32, u32) -> [f32; 4]) -> Self {
        let ((number, channels), stride) = (layout(format), Self::length(format, Size::new(1, 1)));
        let mut bytes = Vec::with_capacity(Self::length(format, size));
        for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
            let color = color(x, y);
            // Most pictures are of this format, and the general way takes several times as long.
            if format == Format::Rgba16Float {
                bytes.extend_from_slice(color.map(|value| f16::from_f32(value).to_le_bytes()).as_flattened());
                continue;
            }
            let (packed, _) = channels.clone().fold((0u128, 0), |(packed, shift), (channel, width)| {
                (packed | u128::from(number.encode(color[channel], width)) << shift, shift + width)
            });
            bytes.extend(&packed.to_le_bytes()[..stride]);
        }
        Self { format, size, bytes }
    }

    /// Each pixel as RGBA, as it is stored. A missing channel is 0, and a missing alpha 1.
    pub fn to_rgba(&self) -> Vec<[f32; 4]> {
        let ((number, channels), stride) = (layout(self.format), Self::length(self.format, Size::new(1, 1)));
        let decode = |pixel: &[u8]| {
            let (mut bytes, mut color) = ([0; 16], [0.0, 0.0, 0.0, 1.0]);
            bytes[..stride].copy_from_slice(pixel);
            let mut packed = u128::from_le_bytes(bytes);
            for (channel, width) in channels.clone() {
                color[channel] = number.decode(packed as u32 & u32::MAX >> (32 - width), width);
                packed >>= width;
            }
            color
        };
        self.bytes.chunks_exact(stride).map(decode).collect()
    }
}
