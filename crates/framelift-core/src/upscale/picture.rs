//! The colour that a pass reads and the image that it writes, as `picture.wgsl` takes them.

use crate::shaders::upscale_picture::Picture;
use crate::{Image, Rect, Size};

/// Part of an image, the host's or the effect's own.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub image: Image,
    pub rect: Rect,
}

impl Region {
    pub fn whole(image: Image, size: Size) -> Self {
        Self { image, rect: Rect::new(0, 0, size) }
    }
}

impl From<crate::View> for Region {
    fn from(view: crate::View) -> Self {
        Self { image: view.image, rect: view.rect }
    }
}

impl From<crate::Target> for Region {
    fn from(target: crate::Target) -> Self {
        let [x, y] = target.origin.map(i32::cast_unsigned);
        Self { image: target.image, rect: Rect::new(x, y, target.host.rect.size) }
    }
}

pub fn picture(color: Region, output: Region) -> Picture {
    Picture {
        color_origin: color.rect.origin(),
        color_size: color.rect.size.to_i32(),
        output_origin: output.rect.origin(),
        display_size: output.rect.size.to_i32(),
    }
}
