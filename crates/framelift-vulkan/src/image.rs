use ash::vk::{self, Handle};
use framelift_core::{Error, Format, HostImage, ImageInfo, Rect, Result, Role, Size, Usage};

/// An image's layout, with the stages and accesses that use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in a Vulkan barrier")]
pub struct ImageState {
    pub layout: vk::ImageLayout,
    pub stage: vk::PipelineStageFlags,
    pub access: vk::AccessFlags,
}

impl ImageState {
    /// The contents may be thrown away. Only for the `before` of an output that is written whole.
    pub const UNDEFINED: Self = Self::any_use(vk::ImageLayout::UNDEFINED);
    /// The general layout, used in any way.
    pub const GENERAL: Self = Self::any_use(vk::ImageLayout::GENERAL);

    /// `layout`, used by any stage in any way: always right, at the price of a full barrier.
    pub const fn any_use(layout: vk::ImageLayout) -> Self {
        let access = vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw();
        Self { layout, stage: vk::PipelineStageFlags::ALL_COMMANDS, access: vk::AccessFlags::from_raw(access) }
    }
}

/// One level and layer of a host's single-sampled, optimally tiled 2D image. Its queue family does not change.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_vulkan as vulkan}; }
/// use framelift::Size;
/// use framelift::vulkan::{Image, ImageState, ash::vk};
///
/// # let (image, view, usage) = Default::default();
/// let rendered = ImageState::any_use(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
/// let color = Image::new(image, view, vk::Format::R16G16B16A16_SFLOAT, Size::new(1920, 1080), usage).states(rendered, rendered);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Image {
    /// The image.
    pub image: vk::Image,
    /// A 2D view of that level and layer with no swizzle; of the depth aspect alone for a depth format.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// The size of that level.
    pub size: Size,
    /// What the view may be used for.
    pub usage: vk::ImageUsageFlags,
    /// The view's mip level.
    pub mip_level: u32,
    /// The view's array layer.
    pub array_layer: u32,
    /// The part to read or write; the default is all of it.
    pub rect: Rect,
    /// How the commands before framelift's left it.
    pub before: ImageState,
    /// How the commands after framelift's need it.
    pub after: ImageState,
}

impl Image {
    /// All of level 0 and layer 0, in the general layout before and after.
    pub fn new(
        image: vk::Image,
        view: vk::ImageView,
        format: vk::Format,
        size: Size,
        usage: vk::ImageUsageFlags,
    ) -> Self {
        let (before, after) = (ImageState::GENERAL, ImageState::GENERAL);
        Self { image, view, format, size, usage, mip_level: 0, array_layer: 0, rect: Rect::default(), before, after }
    }

    /// The same image, coming in state `before` and leaving in state `after`.
    pub fn states(self, before: ImageState, after: ImageState) -> Self {
        Self { before, after, ..self }
    }

    /// Part of the same image.
    pub fn rect(self, rect: Rect) -> Self {
        Self { rect, ..self }
    }

    /// What a barrier on it covers: both aspects of a depth-stencil format, as Vulkan asks.
    pub fn subresource_range(&self) -> vk::ImageSubresourceRange {
        use vk::ImageAspectFlags as Aspect;
        let aspect_mask = match from_vk_format(self.format) {
            Some(Format::Depth16 | Format::Depth24 | Format::Depth32) => Aspect::DEPTH,
            Some(Format::Depth24Stencil8 | Format::Depth32Stencil8) => Aspect::DEPTH | Aspect::STENCIL,
            _ => Aspect::COLOR,
        };
        let (base_mip_level, base_array_layer) = (self.mip_level, self.array_layer);
        vk::ImageSubresourceRange { aspect_mask, base_mip_level, level_count: 1, base_array_layer, layer_count: 1 }
    }

    /// A copy between `rect` of it and the start of a buffer whose rows are `row_pixels` apart.
    pub fn buffer_copy(&self, rect: Rect, row_pixels: u32) -> vk::BufferImageCopy {
        let aspect_mask = self.subresource_range().aspect_mask & !vk::ImageAspectFlags::STENCIL;
        let (mip_level, base_array_layer, [x, y]) = (self.mip_level, self.array_layer, rect.origin());
        vk::BufferImageCopy::default()
            .buffer_row_length(row_pixels)
            .image_subresource(vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count: 1 })
            .image_offset(vk::Offset3D { x, y, z: 0 })
            .image_extent(vk::Extent3D { width: rect.size.width, height: rect.size.height, depth: 1 })
    }

    /// A barrier that takes it from one state to another; the stages go to `vkCmdPipelineBarrier` itself.
    pub fn barrier(&self, from: ImageState, to: ImageState) -> vk::ImageMemoryBarrier<'static> {
        vk::ImageMemoryBarrier::default()
            .image(self.image)
            .subresource_range(self.subresource_range())
            .old_layout(from.layout)
            .new_layout(to.layout)
            .src_access_mask(from.access)
            .dst_access_mask(to.access)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
    }
}

impl AsRef<Image> for Image {
    fn as_ref(&self) -> &Image {
        self
    }
}

impl HostImage for Image {
    type Buffer = crate::Buffer;

    fn info(&self) -> ImageInfo {
        let mut usage = Usage::empty();
        usage.set(Usage::SAMPLED, self.usage.contains(vk::ImageUsageFlags::SAMPLED));
        usage.set(Usage::STORAGE, self.usage.contains(vk::ImageUsageFlags::STORAGE));
        usage.set(Usage::TRANSFER_DST, self.usage.contains(vk::ImageUsageFlags::TRANSFER_DST));
        ImageInfo {
            format: from_vk_format(self.format).ok_or(self.format.as_raw()),
            size: self.size,
            rect: self.rect,
            usage,
            identity: [self.image.as_raw(), u64::from(self.mip_level) << 32 | u64::from(self.array_layer)],
        }
    }

    fn check_state(&self, field: &'static str, role: Role) -> Result<()> {
        let (before, after) = (self.before.layout, self.after.layout);
        let (value, fix) = if self.image.is_null() || self.view.is_null() {
            ("a null handle".into(), "give the image and a view of it")
        } else if role == Role::Input && before == vk::ImageLayout::UNDEFINED {
            ("in layout UNDEFINED".into(), "give the layout that it was left in, or its pixels are lost")
        } else if matches!(after, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
            (format!("to leave in layout {after:?}"), "give the layout that its next use needs")
        } else {
            return Ok(());
        };
        Err(Error::invalid(field, value, fix))
    }

    fn check_twin(&self, field: &'static str, twin: &Self) -> Result<()> {
        if (self.before, self.after) == (twin.before, twin.after) {
            return Ok(());
        }
        Err(Error::invalid(field, "an image given twice with different states", "give it the same states both times"))
    }
}

macro_rules! formats {
    ($($ours:ident = $theirs:ident,)*) => {
        /// Vulkan's name for `format`.
        pub const fn to_vk_format(format: Format) -> vk::Format {
            match format { $(Format::$ours => vk::Format::$theirs,)* }
        }

        /// framelift's name for `format`, if it has one.
        pub const fn from_vk_format(format: vk::Format) -> Option<Format> {
            match format { $(vk::Format::$theirs => Some(Format::$ours),)* _ => None }
        }
    };
}

formats! {
    R8Unorm = R8_UNORM,
    Rg8Unorm = R8G8_UNORM,
    Rgba8Unorm = R8G8B8A8_UNORM,
    Rgba8Snorm = R8G8B8A8_SNORM,
    Rgba8Srgb = R8G8B8A8_SRGB,
    Bgra8Unorm = B8G8R8A8_UNORM,
    Bgra8Srgb = B8G8R8A8_SRGB,
    Rgb10a2Unorm = A2B10G10R10_UNORM_PACK32,
    Bgr10a2Unorm = A2R10G10B10_UNORM_PACK32,
    Rg11b10Ufloat = B10G11R11_UFLOAT_PACK32,
    R16Unorm = R16_UNORM,
    R16Float = R16_SFLOAT,
    Rg16Snorm = R16G16_SNORM,
    Rg16Float = R16G16_SFLOAT,
    Rgba16Float = R16G16B16A16_SFLOAT,
    Rgba16Uint = R16G16B16A16_UINT,
    R32Float = R32_SFLOAT,
    Rg32Float = R32G32_SFLOAT,
    Rgba32Float = R32G32B32A32_SFLOAT,
    R32Uint = R32_UINT,
    Rg32Uint = R32G32_UINT,
    Rgba32Uint = R32G32B32A32_UINT,
    Depth16 = D16_UNORM,
    Depth24 = X8_D24_UNORM_PACK32,
    Depth24Stencil8 = D24_UNORM_S8_UINT,
    Depth32 = D32_SFLOAT,
    Depth32Stencil8 = D32_SFLOAT_S8_UINT,
}
