use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use framelift_core::{Error, Format, HostImage, ImageInfo, Rect, Result, Size, Usage, ensure_within};
use wgpu::{TextureFormat, TextureUsages};

/// One level and layer of a host's single-sampled 2D texture. Keep it from frame to frame: bind groups are cached by
/// its view.
#[derive(Clone, Debug)]
pub struct Image {
    view: wgpu::TextureView,
    mip_level: u32,
    array_layer: u32,
    info: ImageInfo,
}

impl Image {
    /// All of level 0 and layer 0.
    pub fn new(texture: &wgpu::Texture) -> Result<Self> {
        Self::level(texture, 0, 0)
    }

    /// All of one level and layer.
    pub fn level(texture: &wgpu::Texture, mip_level: u32, array_layer: u32) -> Result<Self> {
        let refuse = |value: String, fix: &str| Err(Error::invalid("texture", value, fix));
        let Some(format) = from_wgpu_format(texture.format()) else {
            return refuse(format!("in format {:?}", texture.format()), "give one that `framelift::Format` names");
        };
        if texture.dimension() != wgpu::TextureDimension::D2 || texture.sample_count() != 1 {
            let value = format!("{:?} with {} samples", texture.dimension(), texture.sample_count());
            return refuse(value, "give a 2D texture with one sample; resolve a multisampled one first");
        }
        ensure_within("mip_level", mip_level, 0..=texture.mip_level_count() - 1)?;
        ensure_within("array_layer", array_layer, 0..=texture.depth_or_array_layers() - 1)?;
        let has_depth = texture.format().has_depth_aspect();
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            aspect: if has_depth { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All },
            base_mip_level: mip_level,
            mip_level_count: Some(1),
            base_array_layer: array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let size = texture.size().mip_level_size(mip_level, texture.dimension());
        let mut usage = Usage::empty();
        usage.set(Usage::SAMPLED, texture.usage().contains(TextureUsages::TEXTURE_BINDING));
        usage.set(Usage::STORAGE, texture.usage().contains(TextureUsages::STORAGE_BINDING));
        usage.set(Usage::TRANSFER_DST, texture.usage().contains(TextureUsages::COPY_DST));
        let handle = BuildHasherDefault::<DefaultHasher>::new().hash_one(texture);
        let info = ImageInfo {
            format: Ok(format),
            size: Size::new(size.width, size.height),
            rect: Rect::default(),
            usage,
            identity: [handle, u64::from(mip_level) << 32 | u64::from(array_layer)],
        };
        Ok(Self { view, mip_level, array_layer, info })
    }

    /// Part of the same image.
    pub fn rect(&self, rect: Rect) -> Self {
        Self { info: ImageInfo { rect, ..self.info }, ..self.clone() }
    }

    /// The view that shaders get.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// The two arguments that name `rect` of it in a copy.
    pub fn copy(&self, rect: Rect) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d) {
        let origin = wgpu::Origin3d { x: rect.x, y: rect.y, z: self.array_layer };
        let whole = self.view.texture().as_image_copy();
        (wgpu::TexelCopyTextureInfo { mip_level: self.mip_level, origin, ..whole }, extent(rect.size))
    }
}

/// A 2D texture with one level, one layer and one sample.
pub fn describe_texture(
    label: &str,
    format: TextureFormat,
    size: Size,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    let (label, size, dimension) = (Some(label), extent(size), wgpu::TextureDimension::D2);
    wgpu::TextureDescriptor {
        label,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
        #[cfg(feature = "wgpu-31")]
        texture_binding_view_dimension: None,
    }
}

fn extent(size: Size) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 }
}

impl AsRef<Image> for Image {
    fn as_ref(&self) -> &Image {
        self
    }
}

impl HostImage for Image {
    type Buffer = crate::Buffer;

    fn info(&self) -> ImageInfo {
        self.info
    }
}

macro_rules! formats {
    ($($same:ident)*; $($ours:ident = $theirs:ident,)*) => {
        /// wgpu's name for `format`, if it has one.
        pub const fn to_wgpu_format(format: Format) -> Option<TextureFormat> {
            match format {
                $(Format::$same => Some(TextureFormat::$same),)*
                $(Format::$ours => Some(TextureFormat::$theirs),)*
                Format::Bgr10a2Unorm => None,
            }
        }

        /// framelift's name for `format`, if it has one.
        pub const fn from_wgpu_format(format: TextureFormat) -> Option<Format> {
            match format {
                $(TextureFormat::$same => Some(Format::$same),)*
                $(TextureFormat::$theirs => Some(Format::$ours),)*
                _ => None,
            }
        }
    };
}

formats! {
    R8Unorm Rg8Unorm Rgba8Unorm Rgba8Snorm Bgra8Unorm Rgb10a2Unorm Rg11b10Ufloat R16Unorm R16Float Rg16Snorm Rg16Float
    Rgba16Float Rgba16Uint R32Float Rg32Float Rgba32Float R32Uint Rg32Uint Rgba32Uint;
    Rgba8Srgb = Rgba8UnormSrgb,
    Bgra8Srgb = Bgra8UnormSrgb,
    Depth16 = Depth16Unorm,
    Depth24 = Depth24Plus,
    Depth24Stencil8 = Depth24PlusStencil8,
    Depth32 = Depth32Float,
    Depth32Stencil8 = Depth32FloatStencil8,
}
