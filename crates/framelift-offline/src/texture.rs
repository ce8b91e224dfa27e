use std::sync::Arc;

use framelift_core::{Format, HostImage, ImageInfo, Rect, Result, Size};
use framelift_vulkan::objects::OwnedImage;

use crate::Gpu;

/// An image on the GPU, or part of one, for use with the [`Gpu`] that made it. A clone is another handle to the same
/// pixels.
#[derive(Clone)]
pub struct Texture {
    pub(crate) handle: Handle,
    pub(crate) format: Format,
}

#[derive(Clone)]
pub(crate) enum Handle {
    Vulkan(framelift_vulkan::Image, Arc<Storage>),
    #[cfg(feature = "wgpu")]
    Wgpu(framelift_wgpu::Image),
}

pub(crate) struct Storage {
    image: OwnedImage,
    gpu: Gpu,
}

impl Handle {
    pub fn vulkan(image: OwnedImage, gpu: &Gpu) -> Self {
        let storage = Arc::new(Storage { image, gpu: gpu.clone() });
        Self::Vulkan(storage.image.image, storage)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.gpu.finish();
    }
}

impl Texture {
    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size of the whole image.
    pub fn size(&self) -> Size {
        self.info().size
    }

    /// Part of the same image.
    pub fn rect(&self, rect: Rect) -> Self {
        let handle = match &self.handle {
            Handle::Vulkan(image, storage) => Handle::Vulkan(image.rect(rect), storage.clone()),
            #[cfg(feature = "wgpu")]
            Handle::Wgpu(image) => Handle::Wgpu(image.rect(rect)),
        };
        Self { handle, format: self.format }
    }

    pub(crate) fn area(&self) -> Result<Rect> {
        self.info().rect.within("texture", self.size())
    }
}

impl HostImage for Texture {
    type Buffer = crate::Buffer;

    fn info(&self) -> ImageInfo {
        match &self.handle {
            Handle::Vulkan(image, _) => image.info(),
            #[cfg(feature = "wgpu")]
            Handle::Wgpu(image) => image.info(),
        }
    }
}

impl AsRef<framelift_vulkan::Image> for Texture {
    fn as_ref(&self) -> &framelift_vulkan::Image {
        match &self.handle {
            Handle::Vulkan(image, _) => image,
            #[cfg(feature = "wgpu")]
            Handle::Wgpu(_) => panic!("a texture of wgpu was given to Vulkan"),
        }
    }
}

#[cfg(feature = "wgpu")]
impl AsRef<framelift_wgpu::Image> for Texture {
    fn as_ref(&self) -> &framelift_wgpu::Image {
        match &self.handle {
            Handle::Wgpu(image) => image,
            Handle::Vulkan(..) => panic!("a texture of Vulkan was given to wgpu"),
        }
    }
}
