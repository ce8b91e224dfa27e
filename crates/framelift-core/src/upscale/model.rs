use crate::neural::Weights;

/// How an [`Upscaler`](super::Upscaler) makes its picture. After the first, each is better and slower than the last.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum UpscaleModel {
    /// The one that suits the device, or the best within a time budget.
    #[default]
    Auto,
    /// From the colour of one frame. It removes jitter, but not aliasing.
    Spatial,
    /// From colour, depth, motion and jitter, over many frames, as are all that follow.
    Temporal,
    /// A small 8-bit network, for handhelds and integrated GPUs.
    Lite,
    /// A recurrent 8-bit U-Net.
    Neural,
    /// A U-Net with windowed attention and a 5x5 filter: the best picture.
    Attention,
}

impl UpscaleModel {
    /// Every one, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The weights that come with the library, for the models that can take others.
    pub fn built_in_weights(self) -> Option<Weights> {
        let file: &[u8] = match self {
            Self::Auto | Self::Spatial | Self::Temporal => return None,
            Self::Lite => include_bytes!("learned/lite.safetensors"),
            Self::Neural => include_bytes!("learned/neural.safetensors"),
            Self::Attention => include_bytes!("learned/attention.safetensors"),
        };
        Some(Weights::load(file).expect("tests load every built-in model"))
    }

    /// The [checksum](Weights::checksum) of the weights that come with the library, for the models that have any.
    pub fn built_in_checksum(self) -> Option<u32> {
        if self != Self::Temporal {
            return self.built_in_weights().map(|weights| weights.checksum());
        }
        let tensors = safetensors::SafeTensors::deserialize(include_bytes!("temporal/weights.safetensors"));
        Some(crate::neural::checksum(&tensors.expect("the build has read it")))
    }
}
