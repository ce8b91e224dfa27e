//! Keeps the UI sharp in generated frames.

mod detector;
mod overlay;

pub(crate) use detector::{Detector, MaskHistory, SceneMotion};
pub(crate) use overlay::Overlay;

use crate::Transfer;

/// What the host tells of its UI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HudMode {
    /// Nothing: UI is interpolated as the scene is.
    #[default]
    None,
    /// Each frame has its UI in a [plane](crate::generate::RealFrame::ui), to lay over the scene. The best picture.
    Plane,
    /// Each frame comes with its UI and [without](crate::generate::RealFrame::hudless).
    Hudless,
    /// Only finished frames are given, and the UI is found in them.
    Auto,
}

/// The real frame whose UI a generated frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UiSource {
    /// The earlier one.
    Previous,
    /// The later one.
    #[default]
    Current,
    /// The one nearer in time; half way, the later.
    Nearest,
}

/// How a UI plane's alpha relates to its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphaMode {
    /// The colour is that of the UI itself.
    #[default]
    Straight,
    /// The colour, in linear light, is already multiplied by alpha.
    Premultiplied,
}

/// A frame's UI on a transparent background, at display size.
#[derive(Clone, Debug)]
pub struct UiPlane<I> {
    /// Colour and alpha.
    pub image: I,
    /// How they relate.
    pub alpha: AlphaMode,
    /// How the colour is stored, which may differ from the scene's.
    pub transfer: Transfer,
}

impl<I> UiPlane<I> {
    /// An sRGB plane with straight alpha.
    pub fn new(image: I) -> Self {
        Self { image, alpha: AlphaMode::Straight, transfer: Transfer::Srgb }
    }
}
