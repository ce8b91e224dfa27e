use std::fmt;

use strum::VariantArray;

/// A pixel format. Channels are named from the lowest bits up, as WebGPU names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum Format {
    R8Unorm,
    Rg8Unorm,
    Rgba8Unorm,
    Rgba8Snorm,
    Rgba8Srgb,
    Bgra8Unorm,
    Bgra8Srgb,
    /// Vulkan's `A2B10G10R10_UNORM_PACK32`.
    Rgb10a2Unorm,
    /// Vulkan's `A2R10G10B10_UNORM_PACK32`.
    Bgr10a2Unorm,
    Rg11b10Ufloat,
    R16Unorm,
    R16Float,
    Rg16Snorm,
    Rg16Float,
    Rgba16Float,
    Rgba16Uint,
    R32Float,
    Rg32Float,
    Rgba32Float,
    R32Uint,
    Rg32Uint,
    Rgba32Uint,
    Depth16,
    Depth24,
    Depth24Stencil8,
    Depth32,
    Depth32Stencil8,
}

use Format::*;

impl Format {
    /// The size of one pixel.
    pub const fn bytes(self) -> u32 {
        match self {
            R8Unorm => 1,
            Rg8Unorm | R16Unorm | R16Float | Depth16 => 2,
            Rgba16Float | Rgba16Uint | Rg32Float | Rg32Uint | Depth32Stencil8 => 8,
            Rgba32Float | Rgba32Uint => 16,
            _ => 4,
        }
    }

    /// Whether reading decodes the sRGB transfer.
    pub const fn is_srgb(self) -> bool {
        matches!(self, Rgba8Srgb | Bgra8Srgb)
    }
}

/// A set of formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSet(u32);

impl FormatSet {
    /// What effects take and give as colour. Every device filters these.
    pub const COLOR: Self = Self::of(&[
        Rgba16Float,
        Rg11b10Ufloat,
        Rgb10a2Unorm,
        Bgr10a2Unorm,
        Rgba8Unorm,
        Rgba8Srgb,
        Bgra8Unorm,
        Bgra8Srgb,
    ]);
    /// What effects take as depth. Not every device filters these.
    pub const DEPTH: Self =
        Self::of(&[Depth16, Depth24, Depth24Stencil8, Depth32, Depth32Stencil8, R32Float, R16Float, R16Unorm]);
    /// What effects take as motion, from the first two channels. Not every device filters these.
    pub const MOTION: Self = Self::of(&[Rg16Float, Rg16Snorm, Rg32Float, Rgba16Float, Rgba32Float]);
    /// What effects take as a mask or a single number, from the first channel. Not every device filters these.
    pub const SCALAR: Self =
        Self::of(&[R8Unorm, Rg8Unorm, Rgba8Unorm, R16Unorm, R16Float, R32Float]).union(Self::MOTION);

    /// The set of `formats`.
    pub const fn of(formats: &[Format]) -> Self {
        match formats {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    /// The formats of either set.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `format` is in the set.
    pub const fn contains(self, format: Format) -> bool {
        self.0 >> format as u32 & 1 != 0
    }

    /// The formats in the set.
    pub fn iter(self) -> impl Iterator<Item = Format> {
        Format::VARIANTS.iter().copied().filter(move |&format| self.contains(format))
    }
}

impl FromIterator<Format> for FormatSet {
    fn from_iter<I: IntoIterator<Item = Format>>(formats: I) -> Self {
        formats.into_iter().fold(Self(0), |set, format| set.union(Self::of(&[format])))
    }
}

impl fmt::Display for FormatSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
