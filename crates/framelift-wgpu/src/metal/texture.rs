//! What an `MTLTexture` is to wgpu, and what its colours mean.

use framelift_core::hud::AlphaMode;
use framelift_core::stream::{Frame, Queue};
use framelift_core::{Error, Format, HostImage, ImageInfo, MAX_SIZE, Rect, Result, Size, Transfer};
use wgpu::TextureUsages;

use crate::{Image, describe_texture, to_wgpu_format};

/// What a texture's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// Nothing: the texture covers what is behind it.
    #[default]
    Opaque,
    /// Coverage, by which the colour is not yet multiplied.
    Straight,
    /// Coverage, by which the colour is already multiplied.
    Premultiplied,
}

/// A texture with its colour space and alpha mode. Keep it from frame to frame, as an [`Image`].
#[derive(Clone, Debug)]
pub struct Texture {
    image: Image,
    transfer: Transfer,
    alpha: Alpha,
}

impl Texture {
    /// `transfer` and `alpha` matter only for colour and UI.
    pub fn new(image: Image, transfer: Transfer, alpha: Alpha) -> Self {
        Self { image, transfer, alpha }
    }

    /// Part of the same texture.
    pub fn rect(&self, rect: Rect) -> Self {
        Self { image: self.image.rect(rect), ..*self }
    }
}

impl AsRef<Image> for Texture {
    fn as_ref(&self) -> &Image {
        &self.image
    }
}

impl HostImage for Texture {
    type Buffer = crate::Buffer;

    fn info(&self) -> ImageInfo {
        self.image.info()
    }
}

/// The frame with its transfer, and its UI plane's transfer and alpha mode, as its textures were wrapped with.
pub fn adopt_colors<Q: Queue<Image = Texture>>(mut frame: Frame<Q>) -> Result<Frame<Q>> {
    frame.transfer = frame.real.color.transfer;
    if let Some(hudless) = frame.real.hudless.as_ref().filter(|hudless| hudless.transfer != frame.transfer) {
        let fix = format!("give it in the colour space of color, {:?}", frame.transfer);
        return Err(Error::invalid("hudless", format_args!("in {:?}", hudless.transfer), fix));
    }
    if let Some(ui) = &mut frame.real.ui {
        ui.transfer = ui.image.transfer;
        ui.alpha = match ui.image.alpha {
            Alpha::Straight => AlphaMode::Straight,
            Alpha::Premultiplied => AlphaMode::Premultiplied,
            Alpha::Opaque => {
                return Err(Error::invalid("ui", "opaque", "wrap it with straight or premultiplied alpha"));
            }
        };
    }
    Ok(frame)
}

/// Declares Metal's numbers for any system. A build for Apple's checks them against the bindings.
macro_rules! numbers {
    ($($name:ident: $type:ident::$theirs:ident = $number:literal;)*) => {$(
        const $name: usize = $number;
        #[cfg(target_vendor = "apple")]
        const _: () = assert!(objc2_metal::$type::$theirs.0 == $number);
    )*};
}

numbers! {
    TYPE_2D: MTLTextureType::Type2D = 2;
    MEMORYLESS: MTLStorageMode::Memoryless = 3;
    ANY_USAGE: MTLTextureUsage::Unknown = 0;
    SHADER_READ: MTLTextureUsage::ShaderRead = 1;
    SHADER_WRITE: MTLTextureUsage::ShaderWrite = 2;
}

macro_rules! formats {
    ($($ours:ident: $theirs:ident = $number:literal,)*) => {
        /// framelift's name for an `MTLPixelFormat`, if it has one that works on Metal.
        ///
        /// ```
        /// # use framelift_core::Format;
        /// assert_eq!(framelift_wgpu::metal::from_pixel_format(80), Some(Format::Bgra8Unorm));
        /// ```
        pub const fn from_pixel_format(pixel_format: usize) -> Option<Format> {
            #[cfg(target_vendor = "apple")]
            const { $(assert!(objc2_metal::MTLPixelFormat::$theirs.0 == $number);)* }
            match pixel_format {
                $($number => Some(Format::$ours),)*
                _ => None,
            }
        }
    };
}

formats! {
    R8Unorm: R8Unorm = 10,
    R16Unorm: R16Unorm = 20,
    R16Float: R16Float = 25,
    Rg8Unorm: RG8Unorm = 30,
    R32Float: R32Float = 55,
    Rg16Snorm: RG16Snorm = 62,
    Rg16Float: RG16Float = 65,
    Rgba8Unorm: RGBA8Unorm = 70,
    Rgba8Srgb: RGBA8Unorm_sRGB = 71,
    Rgba8Snorm: RGBA8Snorm = 72,
    Bgra8Unorm: BGRA8Unorm = 80,
    Bgra8Srgb: BGRA8Unorm_sRGB = 81,
    Rgb10a2Unorm: RGB10A2Unorm = 90,
    Rg11b10Ufloat: RG11B10Float = 92,
    Rg32Float: RG32Float = 105,
    Rgba16Float: RGBA16Float = 115,
    Rgba32Float: RGBA32Float = 125,
    Depth16: Depth16Unorm = 250,
    Depth32: Depth32Float = 252,
    Depth24Stencil8: Depth24Unorm_Stencil8 = 255,
    Depth32Stencil8: Depth32Float_Stencil8 = 260,
}

/// An `MTLTexture`'s properties, with Metal's own names and numbers.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "as in Metal")]
pub struct TextureProperties {
    pub pixel_format: usize,
    pub texture_type: usize,
    pub size: Size,
    pub mipmap_level_count: u32,
    pub usage: usize,
    pub storage_mode: usize,
    pub framebuffer_only: bool,
}

impl TextureProperties {
    /// The same texture in wgpu's terms, or why effects cannot use it.
    pub fn describe(&self) -> Result<wgpu::TextureDescriptor<'static>> {
        let refuse = |value: &str, fix: &str| Err(Error::invalid("texture", value, fix));
        let Some(format) = from_pixel_format(self.pixel_format).and_then(to_wgpu_format) else {
            return refuse(
                &format!("in pixel format {}", self.pixel_format),
                "give one that `framelift::Format` names",
            );
        };
        if self.texture_type != TYPE_2D {
            let fix = "give MTLTextureType2D: make a view of one slice, or resolve a multisampled texture";
            return refuse(&format!("of type {}", self.texture_type), fix);
        }
        if self.framebuffer_only {
            return refuse("framebuffer-only", "set the layer's framebufferOnly to false");
        }
        if self.storage_mode == MEMORYLESS {
            return refuse("memoryless", "give it private or shared storage");
        }
        self.size.ensure_within("texture", Size::new(MAX_SIZE, MAX_SIZE))?;
        let allows = |bit| self.usage == ANY_USAGE || self.usage & bit != 0;
        // Metal asks for no usage to copy.
        let mut usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::TEXTURE_BINDING, allows(SHADER_READ));
        usage.set(
            TextureUsages::STORAGE_BINDING,
            allows(SHADER_WRITE) && format == format.remove_srgb_suffix() && !format.has_depth_aspect(),
        );
        let one_level = describe_texture("the host's texture", format, self.size, usage);
        Ok(wgpu::TextureDescriptor { mip_level_count: self.mipmap_level_count, ..one_level })
    }
}
