//! Vulkan objects that destroy themselves, so that a failure half way through creating a context leaks nothing.

use std::ffi::CString;
use std::ops::Deref;

use ash::prelude::VkResult;
use ash::vk;
use framelift_core::{Format, Result, Size};

pub use crate::Place;
use crate::{Allocation, AllocationRequest, Device, Image, error, to_vk_format};

/// A handle that its device destroys.
pub trait Destroy: Copy {
    /// Destroys it.
    ///
    /// # Safety
    /// `device` made it, and nothing uses it any more.
    unsafe fn destroy(self, device: &Device);
}

macro_rules! destroy {
    ($($handle:ident: $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &Device) {
                // SAFETY: the caller's promise.
                unsafe { device.raw().$function(self, device.callbacks()) }
            }
        }
    )*};
}

destroy! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineCache: destroy_pipeline_cache,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}

/// A handle that is destroyed when this is dropped. Its owner sees to it that the GPU is done with it by then.
pub struct Owned<T: Destroy> {
    handle: T,
    device: Device,
}

impl<T: Destroy> Owned<T> {
    /// Takes the result of a `vkCreate*` call on `device`, made with [`Device::callbacks`].
    pub fn new(device: &Device, doing: &'static str, created: VkResult<T>) -> Result<Self> {
        Ok(Self { handle: created.map_err(error(doing))?, device: device.clone() })
    }
}

impl Owned<vk::Semaphore> {
    /// Creates a binary semaphore.
    pub fn binary(device: &Device) -> Result<Self> {
        // SAFETY: the default is valid.
        let created = unsafe { device.raw().create_semaphore(&Default::default(), device.callbacks()) };
        Self::new(device, "creating a semaphore", created)
    }

    /// Creates a timeline semaphore at 0.
    ///
    /// # Safety
    /// The device has `timelineSemaphore` enabled.
    pub unsafe fn timeline(device: &Device) -> Result<Self> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the caller's promise.
        Self::new(device, "creating a semaphore", unsafe { device.raw().create_semaphore(&info, device.callbacks()) })
    }
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the one owner, whose holder has waited for the GPU.
        unsafe { self.handle.destroy(&self.device) }
    }
}

struct OwnedMemory {
    allocation: Allocation,
    bytes: u64,
    device: Device,
}

impl OwnedMemory {
    fn new(device: &Device, request: AllocationRequest) -> Result<Self> {
        let allocation = device.allocate(request).map_err(error("allocating device memory"))?;
        Ok(Self { allocation, bytes: request.requirements.size, device: device.clone() })
    }
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        self.device.free(&self.allocation);
    }
}

fn set_name(device: &Device, handle: impl vk::Handle, name: &str) {
    if let (Some(debug_utils), Ok(name)) = (&device.0.debug_utils, CString::new(format!("framelift {name}"))) {
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: the object is new, so no other thread has it. A missing name is not worth an error.
        let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
    }
}

/// An image with its view and memory.
pub struct OwnedImage {
    /// The image as effects take it.
    pub image: Image,
    _view: Owned<vk::ImageView>,
    _image: Owned<vk::Image>,
    memory: OwnedMemory,
}

impl OwnedImage {
    /// Creates an image in the undefined layout. The device must support `format` for `usage`, and `size`.
    pub fn new(
        device: &Device,
        name: &'static str,
        format: Format,
        size: Size,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        size.ensure_within(name, device.capabilities().max_size)?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(to_vk_format(format))
            .extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the size is checked, and the rest is the caller's to get right.
        unsafe { Self::from_info(device, name, &info, usage) }
    }

    /// Creates an image of one level and layer from a full description, with a view for `usage`, a part of its own.
    ///
    /// # Safety
    /// `info` is valid for the device.
    pub unsafe fn from_info(
        device: &Device,
        name: &'static str,
        info: &vk::ImageCreateInfo<'_>,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let (raw, callbacks, format) = (device.raw(), device.callbacks(), info.format);
        let (size, mut view_usage) =
            (Size::new(info.extent.width, info.extent.height), vk::ImageViewUsageCreateInfo::default().usage(usage));
        // SAFETY: each call takes objects that the calls before it made on this device.
        unsafe {
            let handle = Owned::new(device, "creating an image", raw.create_image(info, callbacks))?;
            let requirements = raw.get_image_memory_requirements(*handle);
            let memory = OwnedMemory::new(
                device,
                AllocationRequest { name, requirements, linear: false, place: Place::Device },
            )?;
            let Allocation { memory: block, offset, .. } = memory.allocation;
            raw.bind_image_memory(*handle, block, offset).map_err(error("binding an image's memory"))?;
            set_name(device, *handle, name);
            let image = Image::new(*handle, vk::ImageView::null(), format, size, usage);
            let mut range = image.subresource_range();
            range.aspect_mask &= !vk::ImageAspectFlags::STENCIL;
            let info = vk::ImageViewCreateInfo::default()
                .image(*handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(range)
                .push_next(&mut view_usage);
            let view = Owned::new(device, "creating an image view", raw.create_image_view(&info, callbacks))?;
            Ok(Self { image: Image { view: *view, ..image }, _view: view, _image: handle, memory })
        }
    }

    /// The device memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.memory.bytes
    }
}

/// A buffer with its memory.
pub struct OwnedBuffer {
    /// The buffer.
    pub buffer: Owned<vk::Buffer>,
    size: usize,
    memory: OwnedMemory,
}

impl OwnedBuffer {
    /// Creates a buffer of `size` bytes.
    pub fn new(
        device: &Device,
        name: &'static str,
        size: u64,
        usage: vk::BufferUsageFlags,
        place: Place,
    ) -> Result<Self> {
        let (raw, info) = (device.raw(), vk::BufferCreateInfo::default().size(size).usage(usage));
        // SAFETY: each call takes objects that the calls before it made on this device.
        unsafe {
            let buffer = Owned::new(device, "creating a buffer", raw.create_buffer(&info, device.callbacks()))?;
            let requirements = raw.get_buffer_memory_requirements(*buffer);
            let memory = OwnedMemory::new(device, AllocationRequest { name, requirements, linear: true, place })?;
            let Allocation { memory: block, offset, .. } = memory.allocation;
            raw.bind_buffer_memory(*buffer, block, offset).map_err(error("binding a buffer's memory"))?;
            set_name(device, *buffer, name);
            Ok(Self { buffer, size: size as usize, memory })
        }
    }

    /// The device memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.memory.bytes
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Its contents; empty unless it is mapped.
    ///
    /// # Safety
    /// The GPU does not use the buffer while the result lives.
    pub unsafe fn contents(&mut self) -> &mut [u8] {
        match self.memory.allocation.mapped {
            // SAFETY: the mapping covers the buffer, and `&mut self` keeps the host from a second use.
            Some(start) => unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), self.size) },
            None => &mut [],
        }
    }
}
