//! The generator's models, and which of them runs.

use super::GenerateOptions;
use super::learned::blocks;
use crate::neural::{Path, Weights, architectures};
use crate::{Capabilities, DeviceClass, Error, Result};

/// With so many blocks, either path takes an H100 about as long as FSR 3.1 takes it at 4K, which players accept.
const MOST_BLOCKS_WITH_MATRICES: u64 = 1920 * 1200;
const MOST_BLOCKS_WITH_DOT_PRODUCTS: u64 = 1280 * 720;

/// How a [`Generator`](super::Generator) makes its picture.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum GenerateModel {
    /// The neural one on a graphics card that affords it, and otherwise the analytic one.
    #[default]
    Auto,
    /// Warps by the host's motion and by optical flow, blended by fixed rules.
    Analytic,
    /// The same warps and more, blended by an 8-bit U-Net. It also follows sparks and rain.
    Neural,
}

impl GenerateModel {
    /// Every one, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The weights that come with the library, for the model that can take others.
    pub fn built_in_weights(self) -> Option<Weights> {
        let load = || Weights::load(include_bytes!("learned/neural.safetensors"));
        (self == Self::Neural).then(|| load().expect("tests load every built-in model"))
    }

    /// Their [checksum](Weights::checksum).
    pub fn built_in_checksum(self) -> Option<u32> {
        self.built_in_weights().map(|weights| weights.checksum())
    }

    /// What a generator with these options would run on such a device; never [`Auto`](Self::Auto).
    ///
    /// ```
    /// # use framelift_core::{Capabilities, Format, Size, generate::{GenerateModel, GenerateOptions}};
    /// let options = GenerateOptions::new(Size::new(1920, 1080), Format::Bgra8Unorm);
    /// assert_eq!(GenerateModel::chosen(&options, &Capabilities::BASELINE)?, GenerateModel::Analytic);
    /// # Ok::<(), framelift_core::Error>(())
    /// ```
    pub fn chosen(options: &GenerateOptions, capabilities: &Capabilities) -> Result<Self> {
        options.model.ensure_takes(options.weights.as_ref())?;
        Ok(match options.model {
            Self::Auto if options.weights.is_some() || affords_neural(options, capabilities) => Self::Neural,
            Self::Auto => Self::Analytic,
            named => named,
        })
    }

    /// Refuses weights that are for another model or effect.
    pub fn ensure_takes(self, weights: Option<&Weights>) -> Result<()> {
        let Some(wrong) = weights.filter(|weights| self == Self::Analytic || weights.effect() != "generate") else {
            return Ok(());
        };
        let found = format!("for {} {}", wrong.effect(), wrong.architecture());
        Err(Error::invalid("weights", found, format!("give weights for generate {self}, or none")))
    }

    /// Whether a device binds the buffer that it needs with these options.
    pub fn fits(self, options: &GenerateOptions, capabilities: &Capabilities) -> bool {
        self != Self::Neural
            || architectures::GENERATE_NEURAL.scratch_bytes(blocks(options)) <= capabilities.max_buffer_bytes
    }
}

fn affords_neural(options: &GenerateOptions, capabilities: &Capabilities) -> bool {
    let most_blocks = match Path::of(capabilities.fast_paths) {
        Path::Matrices => MOST_BLOCKS_WITH_MATRICES,
        Path::DotProducts => MOST_BLOCKS_WITH_DOT_PRODUCTS,
        Path::Floats => 0,
    };
    blocks(options).area() <= most_blocks
        && capabilities.class == DeviceClass::Discrete
        && GenerateModel::Neural.fits(options, capabilities)
}
