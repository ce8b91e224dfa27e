//! Two checked frames, as `frames.wgsl` takes them.

use glam::Vec2;

use crate::shaders::flow_frames::Frames;
use crate::{Error, Format, FormatSet, Image, Luminance, Rect, Result, Size, Transfer, View};

const FLOAT_FORMATS: FormatSet = FormatSet::of(&[Format::Rgba16Float, Format::Rg11b10Ufloat]);

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub frames: Frames,
    pub earlier: Image,
    pub later: Image,
    /// The size of the picture.
    pub size: Size,
}

/// The scale and offset from a position in `picture`, a part of `view`, to a texture coordinate.
fn placement(view: &View, picture: Rect) -> [f32; 4] {
    let texel = Vec2::from(view.image_size.to_f32()).recip();
    let offset = Vec2::new((view.rect.x + picture.x) as f32, (view.rect.y + picture.y) as f32) * texel;
    [texel.x, texel.y, offset.x, offset.y]
}

impl Pair {
    /// The part `picture` of two views of one size. `field` names the earlier one in a refusal.
    pub fn new(
        field: &'static str,
        [earlier, later]: [View; 2],
        picture: Rect,
        transfer: Transfer,
        luminance: Luminance,
    ) -> Result<Self> {
        Self::ensure_alike(field, &earlier, &later)?;
        let ([x0, y0], [x1, y1]) = (earlier.rect.origin(), later.rect.origin());
        let frames = Frames {
            coding: transfer.coding("transfer", later.format, luminance)?,
            earlier: placement(&earlier, picture),
            later: placement(&later, picture),
            origins: [x0, y0, x1, y1],
            size: picture.size.to_f32(),
            floats: (FLOAT_FORMATS.contains(earlier.format) || FLOAT_FORMATS.contains(later.format)).into(),
        };
        Ok(Self { frames, earlier: earlier.image, later: later.image, size: picture.size })
    }

    /// Refuses a `view` whose size differs from the current colour's, or that shaders would read with another curve.
    pub fn ensure_alike(field: &'static str, view: &View, current: &View) -> Result<()> {
        view.sized(field, &[("the size of the current colour", current.rect.size)])?;
        if view.format.is_srgb() != current.format.is_srgb() {
            let fix = format!("give it in the format of the current colour, {:?}", current.format);
            return Err(Error::invalid(field, format_args!("in format {:?}", view.format), fix));
        }
        Ok(())
    }

    /// Two whole images of `size` that the effect owns.
    pub fn of_own(self, [earlier, later]: [Image; 2], size: Size) -> Self {
        let [x, y] = size.to_f32();
        let whole = [1.0 / x, 1.0 / y, 0.0, 0.0];
        Self { frames: Frames { earlier: whole, later: whole, size: [x, y], ..self.frames }, earlier, later, size }
    }

    /// From pixels of the picture to texture coordinates of an image that is stretched over it.
    pub fn uv_per_px(&self) -> [f32; 2] {
        self.frames.size.map(f32::recip)
    }
}
