use std::fmt;

use crate::{Error, Result};

/// The largest width or height of any image.
pub const MAX_SIZE: u32 = 16384;

/// A width and a height, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// The size `width` x `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The height of a 16:9 picture of the same area.
    pub const fn lines(self) -> u32 {
        (self.area() * 9 / 16).isqrt() as u32
    }

    /// How many blocks of `side` x `side` cover this size.
    pub const fn div_ceil(self, side: u32) -> Self {
        Self::new(self.width.div_ceil(side), self.height.div_ceil(side))
    }

    /// Whether this is no wider and no higher than `other`.
    pub const fn fits(self, other: Self) -> bool {
        self.width <= other.width && self.height <= other.height
    }

    /// Width and height, as a shader's `vec2u`.
    pub const fn to_u32(self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Width and height, as a shader's `vec2i`.
    pub const fn to_i32(self) -> [i32; 2] {
        [self.width as i32, self.height as i32]
    }

    /// Width and height, as a shader's `vec2f`.
    pub const fn to_f32(self) -> [f32; 2] {
        [self.width as f32, self.height as f32]
    }

    /// Refuses a side of zero, or one past `limit`.
    pub fn ensure_within(self, field: &'static str, limit: Self) -> Result<()> {
        if self.area() > 0 && self.fits(limit) {
            return Ok(());
        }
        Err(Error::invalid(field, self, format!("give a size from 1x1 to {limit}")))
    }

    /// Refuses any size but one of `sizes`, each given with what it is called.
    pub fn ensure_one_of(self, field: &'static str, sizes: &[(&str, Self)]) -> Result<()> {
        if sizes.iter().any(|&(_, size)| size == self) {
            return Ok(());
        }
        let wanted: Vec<_> = sizes.iter().map(|(name, size)| format!("{name}, {size}")).collect();
        Err(Error::invalid(field, self, format!("give it at {}", wanted.join(", or "))))
    }
}

impl From<[u32; 2]> for Size {
    fn from([width, height]: [u32; 2]) -> Self {
        Self { width, height }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// Part of an image. All zeros, the default, means the whole of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The width and height.
    pub size: Size,
}

impl Rect {
    /// The rectangle of `size` whose top left pixel is (`x`, `y`).
    pub const fn new(x: u32, y: u32, size: Size) -> Self {
        Self { x, y, size }
    }

    /// The top left pixel, as a shader's `vec2i`.
    pub const fn origin(self) -> [i32; 2] {
        [self.x as i32, self.y as i32]
    }

    /// The part of an image of size `whole` that this means. Refuses one that is empty or clipped.
    pub fn within(self, field: &'static str, whole: Size) -> Result<Self> {
        if self == Self::default() {
            return Ok(Self::new(0, 0, whole));
        }
        let end = Size::new(self.x.saturating_add(self.size.width), self.y.saturating_add(self.size.height));
        if self.size.area() > 0 && end.fits(whole) {
            return Ok(self);
        }
        let value = format_args!("a rectangle of {} at ({}, {})", self.size, self.x, self.y);
        Err(Error::invalid(field, value, format!("give a non-empty one inside {whole}, or all zeros for the whole")))
    }
}
