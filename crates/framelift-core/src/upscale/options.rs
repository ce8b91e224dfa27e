use super::switches::Switches;
use super::{TimeBudget, UpscaleModel};
use crate::neural::Weights;
use crate::{Capabilities, DepthRange, Format, Result, Size};

/// What is fixed when an [`Upscaler`](super::Upscaler) is created.
#[derive(Clone, Debug, PartialEq)]
pub struct UpscaleOptions {
    /// The size of the output.
    pub display_size: Size,
    /// The largest size that a frame is rendered at. The default is `display_size`, and costs nothing.
    pub max_render_size: Size,
    /// The model.
    pub model: UpscaleModel,
    /// With [`UpscaleModel::Auto`], picks the best model within this time. By default the device's class decides.
    pub time_budget: Option<TimeBudget>,
    /// Retrained weights, in place of the built-in ones. With [`UpscaleModel::Auto`], they pick the model.
    pub weights: Option<Weights>,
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
            time_budget: None,
            weights: None,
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

    /// Whether it asks for what the spatial model cannot do.
    pub(super) fn needs_history(&self) -> bool {
        self.checkerboard || self.debug_views
    }

    pub(super) fn switches(&self) -> Switches {
        let Self { srgb_encoded, alpha, checkerboard, debug_views, .. } = *self;
        Switches { srgb_encoded, keeps_alpha: alpha, checkerboard, debug_views }
    }
}
