//! Checks the images that a HUD mode needs, and describes them for `restore.wgsl`.

use super::{AlphaMode, HudMode, UiPlane};
use crate::flow::Pair;
use crate::generate::{GenerateSettings, RealFrame};
use crate::shaders::hud_protection::Overlay as Constants;
use crate::{Error, Format, FormatSet, HostImage, Image, Imports, Result, View};

/// The colour formats with alpha.
const PLANE_FORMATS: FormatSet = {
    use Format::*;
    FormatSet::of(&[Rgba8Unorm, Rgba8Srgb, Bgra8Unorm, Bgra8Srgb, Rgba16Float, Rgb10a2Unorm, Bgr10a2Unorm])
};

/// The previous frame's entry comes first in each array.
#[derive(Clone, Copy, Debug)]
pub struct Overlay {
    pub constants: Constants,
    /// What to interpolate.
    pub scenes: [View; 2],
    /// The planes, or the finished frames.
    pub images: [Image; 2],
}

fn needed<'a, T>(field: &'static str, value: &'a Option<T>, mode: HudMode) -> Result<&'a T> {
    value
        .as_ref()
        .ok_or_else(|| Error::invalid(field, "missing", format!("give it, or another HUD mode than {mode:?}")))
}

impl Overlay {
    /// `colors` are those of `frames`, checked already.
    pub fn new<I: HostImage>(
        frames: [&RealFrame<I>; 2],
        colors: [View; 2],
        settings: &GenerateSettings,
        from_later: bool,
        imports: &mut Imports<I>,
    ) -> Result<Self> {
        let mode = settings.hud;
        let (mut scenes, mut overlays, mut premultiplied) = (colors, colors, false);
        let mut coding = settings.transfer.coding("transfer", colors[1].format, settings.luminance)?;
        match mode {
            HudMode::None | HudMode::Auto => {}
            HudMode::Hudless => {
                for (index, field) in [(1, "current.hudless"), (0, "previous.hudless")] {
                    scenes[index] =
                        imports.input(field, needed(field, &frames[index].hudless, mode)?, FormatSet::COLOR)?;
                    Pair::ensure_alike(field, &scenes[index], &colors[1])?;
                }
            }
            HudMode::Plane => {
                let current_alpha = needed("current.ui", &frames[1].ui, mode)?.alpha;
                premultiplied = current_alpha == AlphaMode::Premultiplied;
                for (index, field) in [(1, "current.ui"), (0, "previous.ui")] {
                    let UiPlane { image, alpha, transfer } = needed(field, &frames[index].ui, mode)?;
                    if *alpha != current_alpha {
                        let fix =
                            format!("give both planes the same alpha mode; the current one's is {current_alpha:?}");
                        return Err(Error::invalid(field, format_args!("a plane with {alpha:?} alpha"), fix));
                    }
                    let view = imports.input(field, image, PLANE_FORMATS)?;
                    overlays[index] = view.sized(field, &[("the size of the colour", colors[1].rect.size)])?;
                    let own = transfer.coding("ui.transfer", view.format, settings.luminance)?;
                    coding = if (index == 1) == from_later { own } else { coding };
                }
            }
        }
        let ([x0, y0], [x1, y1]) = (overlays[0].rect.origin(), overlays[1].rect.origin());
        let constants = Constants {
            coding,
            origins: [x0, y0, x1, y1],
            mode: mode as u32,
            from_later: from_later.into(),
            premultiplied: premultiplied.into(),
        };
        Ok(Self { constants, scenes, images: overlays.map(|view| view.image) })
    }
}
