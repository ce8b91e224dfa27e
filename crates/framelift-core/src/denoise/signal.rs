//! The seven signals.

use std::ops::{Index, IndexMut};

use strum::VariantArray;

/// One thing that a ray tracer estimates at each pixel. Each is denoised by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Signal {
    /// Radiance from lights, on the diffuse lobe.
    DirectDiffuse,
    /// Radiance from other surfaces, on the diffuse lobe.
    IndirectDiffuse,
    /// Radiance from lights, on the specular lobe. Its alpha may hold the distance to the light.
    DirectSpecular,
    /// Reflections. Its alpha must hold the hit distance.
    IndirectSpecular,
    /// The distance to what blocks one light, such as the sun, or [`FULLY_LIT`]. Its result is visibility, 0 to 1.
    DominantLight,
    /// How open the diffuse lobe is, 0 to 1.
    AmbientOcclusion,
    /// How open the specular lobe is, 0 to 1.
    SpecularOcclusion,
}

/// The largest half float: what [`Signal::DominantLight`] holds where nothing blocks the light.
pub const FULLY_LIT: f32 = 65504.0;

bitflags::bitflags! {
    /// A set of [`Signal`]s.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Signals: u32 {
        /// [`Signal::DirectDiffuse`].
        const DIRECT_DIFFUSE = 1;
        /// [`Signal::IndirectDiffuse`].
        const INDIRECT_DIFFUSE = 2;
        /// [`Signal::DirectSpecular`].
        const DIRECT_SPECULAR = 4;
        /// [`Signal::IndirectSpecular`].
        const INDIRECT_SPECULAR = 8;
        /// [`Signal::DominantLight`].
        const DOMINANT_LIGHT = 16;
        /// [`Signal::AmbientOcclusion`].
        const AMBIENT_OCCLUSION = 32;
        /// [`Signal::SpecularOcclusion`].
        const SPECULAR_OCCLUSION = 64;
    }
}

impl Signals {
    /// The two diffuse radiance signals.
    pub const DIFFUSE: Self = Self::DIRECT_DIFFUSE.union(Self::INDIRECT_DIFFUSE);
    /// The two specular radiance signals.
    pub const SPECULAR: Self = Self::DIRECT_SPECULAR.union(Self::INDIRECT_SPECULAR);
    /// The four radiance signals.
    pub const RADIANCE: Self = Self::DIFFUSE.union(Self::SPECULAR);

    /// Whether `signal` is in the set.
    pub fn has(self, signal: Signal) -> bool {
        self.contains(signal.into())
    }

    /// The signals in the set, in order.
    pub fn each(self) -> impl Iterator<Item = Signal> {
        Signal::VARIANTS.iter().copied().filter(move |&signal| self.has(signal))
    }
}

impl From<Signal> for Signals {
    fn from(signal: Signal) -> Self {
        Self::from_bits_retain(1 << signal as u32)
    }
}

impl FromIterator<Signal> for Signals {
    fn from_iter<I: IntoIterator<Item = Signal>>(signals: I) -> Self {
        signals.into_iter().map(Self::from).collect()
    }
}

macro_rules! names {
    ($($name:literal)*) => {
        [$([$name, concat!($name, ".input"), concat!($name, ".output")]),*]
    };
}

/// Each signal's name, and those of its images in errors.
const NAMES: [[&str; 3]; Signal::COUNT] = names!(
    "direct_diffuse" "indirect_diffuse" "direct_specular" "indirect_specular"
    "dominant_light" "ambient_occlusion" "specular_occlusion"
);

impl Signal {
    /// How many there are.
    pub const COUNT: usize = Self::VARIANTS.len();

    /// Its name in errors and in files, such as `direct_diffuse`.
    pub const fn name(self) -> &'static str {
        NAMES[self as usize][0]
    }

    /// Whether it is a colour, and not one number.
    pub fn is_radiance(self) -> bool {
        Signals::RADIANCE.has(self)
    }

    pub(super) fn is_glossy(self) -> bool {
        Signals::SPECULAR.has(self) || self == Self::SpecularOcclusion
    }

    pub(super) const fn input_field(self) -> &'static str {
        NAMES[self as usize][1]
    }

    pub(super) const fn output_field(self) -> &'static str {
        NAMES[self as usize][2]
    }
}

/// A `T` for any of the signals, indexed by [`Signal`].
#[derive(Clone, Debug)]
pub struct PerSignal<T>([Option<T>; Signal::COUNT]);

impl<T> Default for PerSignal<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> PerSignal<T> {
    /// Those that are present, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Signal, &T)> {
        Signals::all().each().filter_map(|signal| Some((signal, self[signal].as_ref()?)))
    }

    /// Which are present.
    pub fn signals(&self) -> Signals {
        self.iter().map(|(signal, _)| signal).collect()
    }

    /// Converts each that is present.
    pub fn try_map<U, E>(&self, mut convert: impl FnMut(Signal, &T) -> Result<U, E>) -> Result<PerSignal<U>, E> {
        self.iter().map(|(signal, value)| Ok((signal, convert(signal, value)?))).collect()
    }
}

impl<T> FromIterator<(Signal, T)> for PerSignal<T> {
    fn from_iter<I: IntoIterator<Item = (Signal, T)>>(pairs: I) -> Self {
        let mut all = Self::default();
        pairs.into_iter().for_each(|(signal, value)| all[signal] = Some(value));
        all
    }
}

impl<T> Index<Signal> for PerSignal<T> {
    type Output = Option<T>;

    fn index(&self, signal: Signal) -> &Option<T> {
        &self.0[signal as usize]
    }
}

impl<T> IndexMut<Signal> for PerSignal<T> {
    fn index_mut(&mut self, signal: Signal) -> &mut Option<T> {
        &mut self.0[signal as usize]
    }
}
