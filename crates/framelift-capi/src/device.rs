//! The host's device.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{
    self, Device as VkDevice, DeviceMemory as VkDeviceMemory, Format as VkFormat, Instance as VkInstance,
    MemoryRequirements as VkMemoryRequirements, PhysicalDevice as VkPhysicalDevice, PipelineCache as VkPipelineCache,
    Result as VkResult,
};
use framelift::vulkan::{Allocation, AllocationRequest, Allocator, Device, DeviceOptions, Place, from_vk_format};
use framelift::{Error, FastPaths, Result};

use self::vulkan_names::{PFN_vkGetDeviceProcAddr, PFN_vkGetInstanceProcAddr, VkAllocationCallbacks};
use crate::error::{UserData, fl_result, guard};
use crate::features::{self, fl_features};
use crate::handles::Handles;
use crate::input::{fill, fl_size, given, out, read};

/// cbindgen:ignore
mod vulkan_names {
    pub type PFN_vkGetInstanceProcAddr = Option<ash::vk::PFN_vkGetInstanceProcAddr>;
    pub type PFN_vkGetDeviceProcAddr = Option<ash::vk::PFN_vkGetDeviceProcAddr>;
    pub type VkAllocationCallbacks = ash::vk::AllocationCallbacks<'static>;
}

/// The host's Vulkan device, as framelift knows it.
pub struct fl_device;

pub(crate) struct Host {
    pub device: Device,
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: VkPhysicalDevice,
}

pub(crate) static DEVICES: Handles<fl_device, Host> = Handles::new("device");

/// Memory for one image or buffer.
#[repr(C)]
pub struct fl_allocation {
    pub memory: VkDeviceMemory,
    pub offset: u64,
    /// Its first byte, if it was asked for mapped.
    pub mapped: *mut c_void,
    /// For the allocator's own use.
    pub token: u64,
}

/// The host's allocator of device memory: both functions, or neither. `linear` tells a buffer from an image.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_allocator {
    pub user: *mut c_void,
    pub allocate: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            requirements: *const VkMemoryRequirements,
            linear: u32,
            mapped: u32,
            allocation: *mut fl_allocation,
        ) -> VkResult,
    >,
    pub release: Option<unsafe extern "C" fn(user: *mut c_void, allocation: *const fl_allocation)>,
}

struct HostAllocator {
    user: UserData,
    allocate: unsafe extern "C" fn(*mut c_void, *const VkMemoryRequirements, u32, u32, *mut fl_allocation) -> VkResult,
    release: unsafe extern "C" fn(*mut c_void, *const fl_allocation),
}

impl Allocator for HostAllocator {
    fn allocate(&self, request: &AllocationRequest) -> Result<Allocation, VkResult> {
        let mut made =
            fl_allocation { memory: VkDeviceMemory::null(), offset: 0, mapped: std::ptr::null_mut(), token: 0 };
        let (linear, mapped) = (request.linear.into(), (request.place != Place::Device).into());
        // SAFETY: the host gave the function and its data together.
        unsafe { (self.allocate)(self.user.0, &request.requirements, linear, mapped, &mut made) }.result()?;
        let fl_allocation { memory, offset, mapped, token } = made;
        Ok(Allocation { memory, offset, mapped: NonNull::new(mapped.cast()), token })
    }

    fn free(&self, &Allocation { memory, offset, mapped, token }: &Allocation) {
        let mapped = mapped.map_or(std::ptr::null_mut(), |start| start.as_ptr().cast());
        // SAFETY: as above.
        unsafe { (self.release)(self.user.0, &fl_allocation { memory, offset, mapped, token }) }
    }
}

impl fl_allocator {
    fn to_rust(self) -> Result<Option<Arc<dyn Allocator>>> {
        match (self.allocate, self.release) {
            (Some(allocate), Some(release)) => {
                Ok(Some(Arc::new(HostAllocator { user: UserData(self.user), allocate, release })))
            }
            (None, None) => Ok(None),
            _ => Err(Error::invalid("allocator", "half given", "give both allocate and release, or neither")),
        }
    }
}

/// A device of Vulkan 1.2 or later. All that this names must outlive everything made from the fl_device.
#[repr(C)]
pub struct fl_device_desc {
    pub struct_size: u32,
    pub version: u32,
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// The default is the one that `get_instance_proc_addr` returns.
    pub get_device_proc_addr: PFN_vkGetDeviceProcAddr,
    pub instance: VkInstance,
    pub physical_device: VkPhysicalDevice,
    pub device: VkDevice,
    pub pipeline_cache: VkPipelineCache,
    /// Given to every vkCreate and vkDestroy; may be null.
    pub allocation_callbacks: *const VkAllocationCallbacks,
    /// By default each image and buffer gets a vkAllocateMemory of its own.
    pub allocator: fl_allocator,
    pub enabled_features: fl_features,
}

impl fl_device_desc {
    /// # Safety
    /// What is not null is as its type says.
    pub(crate) unsafe fn load_instance(&self) -> Result<(ash::Entry, ash::Instance)> {
        let missing = |field| Error::invalid(field, "null", "give the host's own");
        let find = self.get_instance_proc_addr.ok_or_else(|| missing("get_instance_proc_addr"))?;
        let instance = given(self.instance).ok_or_else(|| missing("instance"))?;
        given(self.physical_device).ok_or_else(|| missing("physical_device"))?;
        let load = |name: &CStr| match self.get_device_proc_addr {
            Some(hosts) if name == c"vkGetDeviceProcAddr" => hosts as *const c_void,
            // SAFETY: the caller's promise.
            _ => unsafe { find(instance, name.as_ptr()) }.map_or(std::ptr::null(), |found| found as *const c_void),
        };
        if load(c"vkGetPhysicalDeviceFeatures2").is_null() {
            return Err(Error::Unsupported("the instance has Vulkan 1.0; set its apiVersion to 1.2 or later".into()));
        }
        // SAFETY: the functions are that instance's.
        Ok(unsafe {
            (
                ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: find }),
                ash::Instance::load_with(load, instance),
            )
        })
    }
}

/// Wraps the host's device. It creates no Vulkan object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_device_create(desc: *const fl_device_desc, device: *mut *mut fl_device) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        DEVICES.create(device, || {
            let desc = read("desc", desc)?;
            let ((entry, instance), physical_device) = (desc.load_instance()?, desc.physical_device);
            let handle: vk::Device =
                given(desc.device).ok_or_else(|| Error::invalid("device", "null", "give the host's own"))?;
            let options = DeviceOptions {
                enabled: features::to_rust(desc.enabled_features)?,
                pipeline_cache: desc.pipeline_cache,
                allocator: desc.allocator.to_rust()?,
                allocation_callbacks: desc.allocation_callbacks.as_ref().copied(),
            };
            let device =
                Device::new(&instance, physical_device, &ash::Device::load(instance.fp_v1_0(), handle), options)?;
            Ok(Host { device, entry, instance, physical_device })
        })
    }
}

/// What was made from the device may outlive this handle. Null is ignored, as by every destroy function.
#[unsafe(no_mangle)]
pub extern "C" fn fl_device_destroy(device: *mut fl_device) -> fl_result {
    guard(|| DEVICES.destroy(device))
}

/// What effects may use on a device.
#[repr(C)]
#[derive(Default)]
pub struct fl_capabilities {
    pub struct_size: u32,
    pub version: u32,
    pub max_size: fl_size,
    pub uses_float16: u32,
    pub uses_subgroups: u32,
    pub uses_dot_products: u32,
    pub uses_matrices: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_device_capabilities(
    device: *mut fl_device,
    capabilities: *mut fl_capabilities,
) -> fl_result {
    guard(|| {
        let found = DEVICES.get(device)?.device.capabilities();
        // SAFETY: the caller's promise.
        let filled = unsafe { fill("capabilities", capabilities) }?;
        filled.max_size = found.max_size.into();
        filled.uses_float16 = found.fast_paths.contains(FastPaths::F16).into();
        filled.uses_subgroups = found.fast_paths.contains(FastPaths::SUBGROUPS).into();
        filled.uses_dot_products = found.fast_paths.contains(FastPaths::DOT_PRODUCTS).into();
        filled.uses_matrices = found.fast_paths.subgroup_size().is_some().into();
        Ok(())
    })
}

/// Whether shaders write an output of `format` directly. If not, it takes one more pass and a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_device_writes_directly(
    device: *mut fl_device,
    format: VkFormat,
    directly: *mut u32,
) -> fl_result {
    guard(|| {
        let formats = DEVICES.get(device)?.device.capabilities().storage_formats;
        // SAFETY: the caller's promise.
        unsafe { out("directly", directly) }?
            .write(from_vk_format(format).is_some_and(|it| formats.contains(it)).into());
        Ok(())
    })
}
