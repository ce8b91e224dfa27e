use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use framelift_core::{Error, Format, HostImage, ImageInfo, Rect, Result, Size};
use framelift_vulkan::objects::{OwnedBuffer, OwnedImage};
use framelift_vulkan::{Device, DeviceOptions, Image, ImageState};

use crate::vulkan::{Host, Instance, Queue};
use crate::{DeviceInfo, FeatureLevel, GpuOptions, Pixels};

/// An open device. A clone is another handle to it.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    staging: Mutex<Option<OwnedBuffer>>,
    device: Device,
    // Last, so that it outlives the rest.
    host: Host,
}

/// An image on the GPU, or part of one. A clone is another handle to the same pixels.
#[derive(Clone)]
pub struct Texture {
    image: Image,
    format: Format,
    _storage: Arc<Storage>,
}

struct Storage {
    _image: OwnedImage,
    gpu: Gpu,
}

impl Gpu {
    /// The devices that can be opened, the most capable kind first.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        Ok(Instance::new(false)?.devices()?.into_iter().map(|(_, info)| info).collect())
    }

    /// Opens a device.
    pub fn open(options: &GpuOptions) -> Result<Self> {
        let host = Host::new(options)?;
        // SAFETY: `Shared` drops the host last, whatever is made from the device holds a `Gpu`, and the queue is ours.
        let (queue, device) = unsafe {
            let device = host.wrap(DeviceOptions::default())?;
            (Queue::new(&device, host.queue_family)?.into(), device)
        };
        Ok(Self(Arc::new(Shared { queue, staging: Mutex::default(), device, host })))
    }

    /// Opens the first device under the validation layer, or panics.
    pub fn for_tests(features: FeatureLevel) -> Self {
        Self::open(&GpuOptions { device: None, features, validation: true }).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The device's name and abilities.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.host.info
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for all work so far.
    pub fn finish(&self) -> Result<()> {
        self.queue().finish()
    }

    /// Creates an image with unknown contents, for any use that its format allows.
    pub fn texture(&self, format: Format, size: Size) -> Result<Texture> {
        use vk::ImageUsageFlags as Usage;
        let mut usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if self.info().capabilities.storage_formats.contains(format) {
            usage |= Usage::STORAGE;
        }
        let owned = OwnedImage::new(self.device(), "texture", format, size, usage)?;
        let image = owned.image;
        self.transfer(&image, ImageState::UNDEFINED, vk::ImageLayout::GENERAL, |_| ())?;
        Ok(Texture { image, format, _storage: Arc::new(Storage { _image: owned, gpu: self.clone() }) })
    }

    /// Creates an image that holds `pixels`.
    pub fn texture_from(&self, pixels: &Pixels) -> Result<Texture> {
        let texture = self.texture(pixels.format, pixels.size)?;
        self.upload(&texture, pixels)?;
        Ok(texture)
    }

    /// Replaces a texture's pixels, after all work so far.
    pub fn upload(&self, texture: &Texture, pixels: &Pixels) -> Result<()> {
        let (format, rect) = (texture.format, texture.area()?);
        if (pixels.format, pixels.size, pixels.bytes.len()) != (format, rect.size, Pixels::length(format, rect.size)) {
            let value = format_args!("{} in {:?}, {} bytes", pixels.size, pixels.format, pixels.bytes.len());
            return Err(Error::invalid(
                "pixels",
                value,
                format!("give {} in {format:?}, as the texture is", rect.size),
            ));
        }
        let (raw, image) = (self.device().raw(), &texture.image);
        // SAFETY: the staging buffer is idle and large enough, and the rectangle lies in the image.
        self.with_staging(pixels.bytes.len(), |staging| unsafe {
            staging.contents()[..pixels.bytes.len()].copy_from_slice(&pixels.bytes);
            let (layout, regions) = (vk::ImageLayout::TRANSFER_DST_OPTIMAL, [image.buffer_copy(rect, 0)]);
            self.transfer(image, ImageState::GENERAL, layout, |commands| {
                raw.cmd_copy_buffer_to_image(commands, *staging.buffer, image.image, layout, &regions);
            })
        })
    }

    /// Waits for all work so far, and reads a texture.
    pub fn download(&self, texture: &Texture) -> Result<Pixels> {
        let (format, rect, raw, image) = (texture.format, texture.area()?, self.device().raw(), &texture.image);
        let length = Pixels::length(format, rect.size);
        // SAFETY: the staging buffer is large enough, and idle again after the transfer; the rectangle lies in the image.
        self.with_staging(length, |staging| unsafe {
            let (layout, regions) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, [image.buffer_copy(rect, 0)]);
            self.transfer(image, ImageState::GENERAL, layout, |commands| {
                raw.cmd_copy_image_to_buffer(commands, image.image, layout, *staging.buffer, &regions);
            })?;
            Ok(Pixels { format, size: rect.size, bytes: staging.contents()[..length].to_vec() })
        })
    }

    fn with_staging<T>(&self, bytes: usize, work: impl FnOnce(&mut OwnedBuffer) -> Result<T>) -> Result<T> {
        let mut kept = self.0.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let create = || OwnedBuffer::new(self.device(), "staging", bytes as u64, usage, true);
        let staging = kept.take().filter(|staging| staging.size() >= bytes).map_or_else(create, Ok)?;
        work(kept.insert(staging))
    }

    /// Runs `copy` between full barriers, with `image` in `layout`, leaves it in the general one, and waits.
    fn transfer(
        &self,
        image: &Image,
        from: ImageState,
        layout: vk::ImageLayout,
        copy: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        let (raw, any, mut queue) = (self.device().raw(), ImageState::GENERAL, self.queue());
        let during = ImageState::any_use(layout);
        let memory = [vk::MemoryBarrier::default().src_access_mask(any.access).dst_access_mask(any.access)];
        let (flags, or_host) = (vk::DependencyFlags::empty(), any.stage | vk::PipelineStageFlags::HOST);
        // SAFETY: the command buffer is recording, and the image is in state `from`.
        queue.submit(|commands, _| unsafe {
            raw.cmd_pipeline_barrier(
                commands,
                any.stage,
                any.stage,
                flags,
                &memory,
                &[],
                &[image.barrier(from, during)],
            );
            copy(commands);
            raw.cmd_pipeline_barrier(commands, any.stage, or_host, flags, &memory, &[], &[image.barrier(during, any)]);
            Ok(())
        })?;
        queue.finish()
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
        self.image.size
    }

    /// Part of the same image.
    pub fn rect(&self, rect: Rect) -> Self {
        Self { image: self.image.rect(rect), ..self.clone() }
    }

    fn area(&self) -> Result<Rect> {
        self.image.rect.within("texture", self.image.size)
    }
}

impl HostImage for Texture {
    fn info(&self) -> ImageInfo {
        self.image.info()
    }
}

impl AsRef<Image> for Texture {
    fn as_ref(&self) -> &Image {
        &self.image
    }
}
