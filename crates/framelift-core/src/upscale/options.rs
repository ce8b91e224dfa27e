use super::switches::Switches;
use crate::{Capabilities, DepthRange, Format, Result, Size};

/// How an [`Upscaler`](super::Upscaler) makes its picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpscaleModel {
    /// The best that there is: [`Temporal`](Self::Temporal).
    #[default]
    Auto,
    /// From the colour of one frame. It removes jitter, but not aliasing.
    Spatial,
    /// From colour, depth, motion and jitter, over many frames.
    Temporal,
}

/// What is fixed when an [`Upscaler`](super::Upscaler) is created.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpscaleOptions {
    /// The size of the output.
    pub display_size: Size,
    /// The largest size that a frame is rendered at. The default is `display_size`, and costs nothing.
    pub max_render_size: Size,
    /// The model.
    pub model: UpscaleModel,
    /// The format of the output. The default is [`Format::Rgba16Float`].
    pub output_format: Format,
    /// How depth is stored.
    pub depth: DepthRange,
    /// Colour is sRGB-encoded although its format does not say so, and the output is to be so too. The default is
    /// linear light.
    pub srgb_encoded: bool,
    /// Upscales alpha too. By default the output is opaque.
    pub alpha: bool,
    /// Lets frames ask for [`sharpness`](super::UpscaleFrame::sharpness), at the price of one display-size image.
    pub sharpening: bool,
    /// Every frame comes as a [`checkerboard`](super::UpscaleFrame::checkerboard).
    pub checkerboard: bool,
    /// Lets frames ask for a [`debug_view`](super::UpscaleFrame::debug_view), at a small cost in time.
    pub debug_views: bool,
}

impl UpscaleOptions {
    /// The defaults, for an output of `display_size`.
    pub fn new(display_size: Size) -> Self {
        Self {
            display_size,
            max_render_size: display_size,
            model: UpscaleModel::Auto,
            output_format: Format::Rgba16Float,
            depth: DepthRange::default(),
            srgb_encoded: false,
            alpha: false,
            sharpening: false,
            checkerboard: false,
            debug_views: false,
        }
    }

    pub(super) fn validate(&self, capabilities: &Capabilities) -> Result<()> {
        self.display_size.ensure_within("display_size", capabilities.max_size)?;
        self.max_render_size.ensure_within("max_render_size", self.display_size)
    }

    pub(super) fn switches(&self) -> Switches {
        let Self { srgb_encoded, alpha, checkerboard, debug_views, .. } = *self;
        Switches { srgb_encoded, keeps_alpha: alpha, checkerboard, debug_views }
    }
}
