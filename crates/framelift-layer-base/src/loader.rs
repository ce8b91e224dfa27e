//! How the loader introduces a layer to the next one down.

use std::ffi::{CStr, c_void};
use std::ptr;

use ash::vk;

use crate::chain;

/// The version with negotiation, which every loader since 2017 has.
const INTERFACE_VERSION: u32 = 2;
const LAYER_LINK_INFO: i32 = 0;
const LOADER_DATA_CALLBACK: i32 = 1;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub struct Negotiation {
    kind: i32,
    next: *mut c_void,
    version: u32,
    instance_commands: Option<vk::PFN_vkGetInstanceProcAddr>,
    device_commands: Option<vk::PFN_vkGetDeviceProcAddr>,
    physical_device_commands: vk::PFN_vkVoidFunction,
}

impl Negotiation {
    /// Answers `vkNegotiateLoaderLayerInterfaceVersion`.
    pub fn answer(
        &mut self,
        instance: vk::PFN_vkGetInstanceProcAddr,
        device: vk::PFN_vkGetDeviceProcAddr,
    ) -> vk::Result {
        if self.version < INTERFACE_VERSION {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        }
        (self.version, self.physical_device_commands) = (INTERFACE_VERSION, None);
        (self.instance_commands, self.device_commands) = (Some(instance), Some(device));
        vk::Result::SUCCESS
    }
}

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, as far as they agree.
#[repr(C)]
struct CreateInfo {
    kind: vk::StructureType,
    next: *const c_void,
    function: i32,
    payload: *mut c_void,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`. In the first, the last field is another function, and is not used.
#[repr(C)]
struct Link {
    next: *mut Link,
    instance_commands: vk::PFN_vkGetInstanceProcAddr,
    device_commands: Option<vk::PFN_vkGetDeviceProcAddr>,
}

unsafe fn loader_info(next: *const c_void, kind: vk::StructureType, function: i32) -> Option<*mut CreateInfo> {
    // SAFETY: the caller gives the chain that the loader made.
    unsafe {
        let mut infos = chain(next).filter(|link| link.0 == kind).map(|link| link.1.cast::<CreateInfo>());
        infos.find(|&info| (*info).function == function)
    }
}

/// The loader's link to the next layer, which each layer moves on by one before it calls down.
struct Cursor {
    info: *mut CreateInfo,
    link: *mut Link,
}

impl Cursor {
    unsafe fn find(next: *const c_void, kind: vk::StructureType) -> Option<Self> {
        // SAFETY: the caller gives the chain that the loader made.
        unsafe { loader_info(next, kind, LAYER_LINK_INFO).map(|info| Self { info, link: (*info).payload.cast() }) }
    }

    /// The layers below move it on too, so it is set afresh for each call down.
    unsafe fn advance(&self) {
        // SAFETY: the loader's chain lives until the create call returns.
        unsafe { (*self.info).payload = (*self.link).next.cast() }
    }
}

fn address(command: vk::PFN_vkVoidFunction) -> *const c_void {
    command.map_or(ptr::null(), |command| command as *const c_void)
}

/// The way down the chain from a layer's `vkCreateInstance`. It is valid until that returns.
pub struct InstanceLink(Cursor);

impl InstanceLink {
    /// Finds the link.
    ///
    /// # Safety
    /// `info` is what the loader passed.
    pub unsafe fn find(info: &vk::InstanceCreateInfo<'_>) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Cursor::find(info.p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO) }.map(Self)
    }

    /// Creates the instance below, and returns entry points that call only the layers below.
    ///
    /// # Safety
    /// The arguments are valid for `vkCreateInstance`, and `info` still has the loader's chain.
    pub unsafe fn create(
        &self,
        info: &vk::InstanceCreateInfo<'_>,
        callbacks: *const vk::AllocationCallbacks<'_>,
        instance: *mut vk::Instance,
    ) -> Result<(ash::Entry, ash::Instance), vk::Result> {
        // SAFETY: the caller's promise.
        unsafe {
            let get_instance_proc_addr = (*self.0.link).instance_commands;
            // Of the commands that take no instance, layers must answer only for this one.
            let global = |name: &CStr| match name.to_bytes() {
                b"vkCreateInstance" => address(get_instance_proc_addr(vk::Instance::null(), name.as_ptr())),
                _ => ptr::null(),
            };
            let statics = ash::StaticFn { get_instance_proc_addr };
            let entry =
                ash::Entry::from_parts_1_1(statics, ash::EntryFnV1_0::load(global), ash::EntryFnV1_1::load(global));
            self.0.advance();
            (entry.fp_v1_0().create_instance)(info, callbacks, instance).result()?;
            let below = ash::Instance::load(entry.static_fn(), *instance);
            Ok((entry, below))
        }
    }
}

/// Makes a queue or command buffer that a layer created usable by the layers below it.
pub type SetLoaderData = unsafe extern "system" fn(vk::Device, *mut c_void) -> vk::Result;

/// The way down the chain from a layer's `vkCreateDevice`. It is valid until that returns.
pub struct DeviceLink {
    cursor: Cursor,
    /// The next layer's `vkGetDeviceProcAddr`.
    pub commands: vk::PFN_vkGetDeviceProcAddr,
    /// The loader's callback.
    pub set_loader_data: Option<SetLoaderData>,
}

impl DeviceLink {
    /// Finds the link.
    ///
    /// # Safety
    /// `info` is what the loader passed.
    pub unsafe fn find(info: &vk::DeviceCreateInfo<'_>) -> Option<Self> {
        let kind = vk::StructureType::LOADER_DEVICE_CREATE_INFO;
        // SAFETY: the caller's promise; for this function, the payload is the callback.
        unsafe {
            let cursor = Cursor::find(info.p_next, kind)?;
            let callback = loader_info(info.p_next, kind, LOADER_DATA_CALLBACK);
            let set_loader_data =
                callback.and_then(|info| std::mem::transmute::<*mut c_void, Option<SetLoaderData>>((*info).payload));
            Some(Self { commands: (*cursor.link).device_commands?, cursor, set_loader_data })
        }
    }

    /// Creates the device below, and returns it with commands that call only the layers below. After a failure it may
    /// be called again.
    ///
    /// # Safety
    /// The arguments are valid for `vkCreateDevice`, and `info` still has the loader's chain.
    pub unsafe fn create(
        &self,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
        callbacks: *const vk::AllocationCallbacks<'_>,
        device: *mut vk::Device,
    ) -> Result<ash::Device, vk::Result> {
        // SAFETY: the caller's promise.
        unsafe {
            let below = (*self.cursor.link).instance_commands;
            let create =
                below(instance.handle(), c"vkCreateDevice".as_ptr()).ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
            let create = std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateDevice>(create);
            self.cursor.advance();
            create(physical_device, info, callbacks, device).result()?;
            Ok(ash::Device::load_with(|name| address((self.commands)(*device, name.as_ptr())), *device))
        }
    }

    /// `instance`, with a `vkGetDeviceProcAddr` that reaches only the layers below, for loading device extensions.
    pub fn instance_below(&self, instance: &ash::Instance) -> ash::Instance {
        let first = ash::InstanceFnV1_0 { get_device_proc_addr: self.commands, ..instance.fp_v1_0().clone() };
        ash::Instance::from_parts_1_3(instance.handle(), first, instance.fp_v1_1().clone(), instance.fp_v1_3().clone())
    }
}
