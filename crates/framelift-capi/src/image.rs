//! The host's images.

use ash::vk::{
    self, AccessFlags as VkAccessFlags, Format as VkFormat, Image as VkImage, ImageLayout as VkImageLayout,
    ImageUsageFlags as VkImageUsageFlags, ImageView as VkImageView, PipelineStageFlags as VkPipelineStageFlags,
};
use framelift::vulkan::{Image, ImageState, from_vk_format};
use framelift::{Error, Format, Result};

use crate::input::{fl_rect, fl_size, given};
use crate::metal::fl_metal_texture;

/// An image's layout, with the stages and accesses that use it. With no stage, any use is assumed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct fl_image_state {
    pub layout: VkImageLayout,
    pub stage: VkPipelineStageFlags,
    pub access: VkAccessFlags,
}

/// One level and layer of a single-sampled, optimally tiled 2D image. An optional image is absent if `image` is null.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct fl_image {
    pub image: VkImage,
    /// A 2D view of that level and layer; of the depth aspect alone for a depth format.
    pub view: VkImageView,
    pub format: VkFormat,
    /// Inputs need SAMPLED. Outputs need STORAGE, or TRANSFER_DST where fl_device_writes_directly says no.
    pub usage: VkImageUsageFlags,
    pub size: fl_size,
    pub mip_level: u32,
    pub array_layer: u32,
    pub rect: fl_rect,
    /// How the commands before framelift's left it. UNDEFINED is only for an output that is written whole.
    pub before: fl_image_state,
    /// How the commands after framelift's need it. The default layout is that of `before`, or GENERAL for UNDEFINED.
    pub after: fl_image_state,
    /// For a stream on Metal, give this in place of all the above but `rect`.
    pub metal: *mut fl_metal_texture,
}

impl fl_image_state {
    fn to_rust(self, default_layout: VkImageLayout) -> ImageState {
        let layout = given(self.layout).unwrap_or(default_layout);
        given(self.stage).map_or(ImageState::any_use(layout), |stage| ImageState { layout, stage, access: self.access })
    }
}

impl fl_image {
    pub(crate) fn optional(&self) -> Option<Image> {
        given(self.image).map(|_| self.to_rust())
    }

    /// The image as it is described, even if it is null.
    pub(crate) fn to_rust(self) -> Image {
        let before = self.before.to_rust(vk::ImageLayout::UNDEFINED);
        let after = self.after.to_rust(given(before.layout).unwrap_or(vk::ImageLayout::GENERAL));
        let whole = Image::new(self.image, self.view, self.format, self.size.into(), self.usage);
        let Self { mip_level, array_layer, rect, .. } = self;
        Image { mip_level, array_layer, ..whole.rect(rect.into()).states(before, after) }
    }

    pub(crate) fn required(&self, field: &'static str) -> Result<Image> {
        self.optional().ok_or_else(|| absent(field))
    }

    /// A whole image that stays in the general layout.
    pub(crate) fn general(image: &Image) -> Self {
        let Image { image, view, format, usage, size, .. } = *image;
        let state = fl_image_state { layout: vk::ImageLayout::GENERAL, ..Default::default() };
        Self { image, view, format, usage, size: size.into(), before: state, after: state, ..Self::default() }
    }
}

pub(crate) fn absent(field: &'static str) -> Error {
    Error::invalid(field, "a null image", "give an image and a view of it, or on Metal a texture")
}

/// `default` stands in for VK_FORMAT_UNDEFINED.
pub(crate) fn format(field: &'static str, format: VkFormat, default: Format) -> Result<Format> {
    let unknown = || Error::invalid(field, format_args!("format number {}", format.as_raw()), "give a colour format");
    given(format).map_or(Ok(default), |format| from_vk_format(format).ok_or_else(unknown))
}
