//! The calls into Metal and into wgpu's layer over it.

use std::time::Duration;

use framelift_core::{Error, Result, Size, Transfer};
use objc2::rc::Retained;
use objc2::{Message, runtime::ProtocolObject};
use objc2_metal::{MTLCommandQueue, MTLDevice, MTLResource, MTLSharedEvent, MTLTexture, MTLTextureType};
use wgpu::Features;
use wgpu::hal::{self, api::Metal};
pub use {objc2, objc2_metal};

use super::{Alpha, Event, EventQueue, Texture, TextureProperties};
use crate::{Device, Image};

/// An `MTLSharedEvent`.
pub type SharedEvent = Retained<ProtocolObject<dyn MTLSharedEvent>>;
/// The host's `MTLCommandQueue`.
pub type Queue = EventQueue<SharedEvent>;

/// Formats that a host's textures may have, and that wgpu takes only if asked.
const FORMAT_FEATURES: Features = Features::TEXTURE_FORMAT_16BIT_NORM.union(Features::DEPTH32FLOAT_STENCIL8);

fn with_hal(queue: &wgpu::Queue, work: impl FnOnce(&hal::metal::Queue)) {
    // SAFETY: nothing is destroyed through the handle.
    work(&unsafe { queue.as_hal::<Metal>() }.expect("a queue that takes Metal's events is Metal's"));
}

impl Event for SharedEvent {
    fn stage_wait(&self, queue: &wgpu::Queue, value: u64) {
        with_hal(queue, |queue| queue.add_wait_event(self.clone(), value));
    }

    fn stage_signal(&self, queue: &wgpu::Queue, value: u64) {
        with_hal(queue, |queue| queue.add_signal_event(self.clone(), value));
    }

    fn unstage(&self, queue: &wgpu::Queue) {
        with_hal(queue, |queue| _ = (queue.remove_wait_event(self), queue.remove_signal_event(self)));
    }

    fn wait(&self, value: u64, timeout: Duration) -> bool {
        let timeout_ms = u64::try_from(timeout.as_micros().div_ceil(1000)).unwrap_or(u64::MAX);
        self.signaledValue() >= value || (timeout_ms > 0 && self.waitUntilSignaledValue_timeoutMS(value, timeout_ms))
    }
}

impl Queue {
    /// The `maxCommandBufferCount` that a queue needs. wgpu opens several command buffers for each generated frame
    /// before it commits any, and at Metal's default of 64 it could wait for itself. This is its own figure.
    pub const COMMAND_BUFFERS: usize = 4096;

    /// Borrows the host's queue, which has [`COMMAND_BUFFERS`](Self::COMMAND_BUFFERS), and that queue's device.
    pub fn from_metal(queue: &ProtocolObject<dyn MTLCommandQueue>) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| Error::Backend(format!("wgpu failed to take the device: {error}"));
        let (raw, plain) = (queue.device(), wgpu::InstanceDescriptor::new_without_display_handle());
        let (backends, flags) = (wgpu::Backends::METAL, wgpu::InstanceFlags::empty());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..plain });
        let is_the_hosts = |adapter: &wgpu::Adapter| {
            // SAFETY: nothing is destroyed through the handle.
            unsafe { adapter.as_hal::<Metal>() }.is_some_and(|it| it.raw_device().registryID() == raw.registryID())
        };
        let adapter = pollster::block_on(instance.enumerate_adapters(backends)).into_iter().find(is_the_hosts);
        let adapter = adapter.ok_or_else(|| Error::Unsupported(format!("wgpu does not list {}", raw.name())))?;
        let done = raw.newSharedEvent().ok_or(Error::OutOfMemory("creating an event"))?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: (Device::USEFUL_FEATURES | FORMAT_FEATURES) & adapter.features(),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        // SAFETY: the device is the adapter's and the queue the device's, and the features and limits are the
        // adapter's. No timestamps are enabled, so their period is not used.
        let (device, queue) = unsafe {
            let queue = hal::metal::Queue::queue_from_raw(queue.retain(), 1.0);
            // Without this, Metal may start the work before the waits are over.
            queue.enable_strict_event_sync().map_err(|error| failed(&error))?;
            let device = hal::metal::Device::device_from_raw(raw, wanted.required_features, &wanted.required_limits);
            adapter.create_device_from_hal::<Metal>(hal::OpenDevice { device, queue }, &wanted)
        }
        .map_err(|error| failed(&error))?;
        Ok(Self::new(&Device::new(&adapter, &device, &queue), done))
    }

    /// Wraps level 0 of a texture, and retains it. This orders nothing: give each frame the point of its last write.
    pub fn wrap(&self, texture: &ProtocolObject<dyn MTLTexture>, transfer: Transfer, alpha: Alpha) -> Result<Texture> {
        let device = self.device().raw();
        // SAFETY: nothing is destroyed through the handle.
        let ours = unsafe { device.as_hal::<Metal>() }.map(|it| it.raw_device().registryID());
        if ours != Some(texture.device().registryID()) {
            return Err(Error::invalid("texture", "on another device", "give one of the queue's device"));
        }
        let (size, levels) =
            (Size::new(texture.width() as u32, texture.height() as u32), texture.mipmapLevelCount() as u32);
        let properties = TextureProperties {
            pixel_format: texture.pixelFormat().0,
            texture_type: texture.textureType().0,
            size,
            mipmap_level_count: levels,
            usage: texture.usage().0,
            storage_mode: texture.storageMode().0,
            framebuffer_only: texture.isFramebufferOnly(),
        };
        let (described, extent) =
            (properties.describe()?, hal::CopyExtent { width: size.width, height: size.height, depth: 1 });
        // SAFETY: the texture is of this device, and described from its own properties. Metal has no image states. Its
        // contents are the host's, and must not be cleared.
        let import = || unsafe {
            let (format, kind) = (described.format, MTLTextureType::Type2D);
            let raw = hal::metal::Device::texture_from_raw(texture.retain(), format, kind, 1, levels, extent, None);
            Image::new(&device.create_texture_from_hal::<Metal>(raw, &described, wgpu::TextureUses::RESOURCE, true))
        };
        Ok(Texture::new(self.device().catching("wrapping a texture", import)??, transfer, alpha))
    }
}

impl Texture {
    /// The `MTLTexture`, as of a ticket's output.
    pub fn to_metal(&self) -> Retained<ProtocolObject<dyn MTLTexture>> {
        // SAFETY: nothing is destroyed through the handle.
        let raw = unsafe { self.as_ref().view().texture().as_hal::<Metal>() };
        raw.expect("a texture of a Metal queue is Metal's").raw_handle().retain()
    }
}
