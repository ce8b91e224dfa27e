//! The ways in which hosts misstate motion and jitter.

use glam::{Mat2, Vec2};

use super::{Correction, Finding, Unit};

const UNITS: [Unit; 5] = [Unit::RenderPixels, Unit::Uv, Unit::Clip, Unit::DisplayPixels, Unit::ScaledTwice];
const SIGNS: [[f32; 2]; 4] = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];

/// As in `compare.wgsl`.
pub const COUNT: usize = 2 * 2 * UNITS.len() * SIGNS.len() + 1;

/// Render size and display size.
type Sizes = (Vec2, Vec2);

#[derive(Clone, Copy)]
pub struct Misreading {
    unit: Unit,
    swapped: bool,
    signs: [f32; 2],
}

#[derive(Clone, Copy)]
pub enum Hypothesis {
    Motion(Misreading),
    Jitter(Misreading),
    JitterInMotion,
}

impl Misreading {
    fn correction(self, (render, display): Sizes) -> Correction {
        let scale = match self.unit {
            Unit::RenderPixels => Vec2::ONE,
            Unit::Uv => render,
            Unit::Clip => 0.5 * render,
            Unit::DisplayPixels => render / display,
            Unit::ScaledTwice => render.recip(),
        };
        Correction { unit: self.unit, swapped: self.swapped, factor: (scale * Vec2::from(self.signs)).into() }
    }

    fn matrix(self, sizes: Sizes) -> Mat2 {
        let order = if self.swapped { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
        Mat2::from_diagonal(self.correction(sizes).factor.into()) * order
    }
}

impl Hypothesis {
    /// The simplest first, beginning with no mistake at all.
    pub fn all() -> impl Iterator<Item = Self> {
        let misreadings =
            |swapped| UNITS.into_iter().flat_map(move |unit| SIGNS.map(|signs| Misreading { unit, swapped, signs }));
        let both = move |swapped| {
            misreadings(swapped).flat_map(|misreading| [Self::Motion(misreading), Self::Jitter(misreading)])
        };
        both(false).take(1).chain([Self::JitterInMotion]).chain(both(false).skip(1)).chain(both(true))
    }

    /// From a pixel to its place in the previous image: a matrix for its declared motion, and a shift.
    /// `jitter_change` is the previous frame's declared jitter minus this frame's.
    pub fn displacement(self, sizes: Sizes, jitter_change: Vec2, motion_has_jitter: bool) -> (Mat2, Vec2) {
        let (matrix, shift, in_motion) = match self {
            Self::Motion(misreading) => (misreading.matrix(sizes), jitter_change, motion_has_jitter),
            Self::Jitter(misreading) => (Mat2::IDENTITY, misreading.matrix(sizes) * jitter_change, motion_has_jitter),
            Self::JitterInMotion => (Mat2::IDENTITY, jitter_change, !motion_has_jitter),
        };
        (matrix, if in_motion { Vec2::ZERO } else { shift })
    }

    pub fn finding(self, sizes: Sizes, motion_has_jitter: bool) -> Finding {
        match self {
            Self::Motion(misreading) => Finding::Motion(misreading.correction(sizes)),
            Self::Jitter(misreading) => Finding::Jitter(misreading.correction(sizes)),
            Self::JitterInMotion => Finding::MotionHasJitter(!motion_has_jitter),
        }
    }
}
