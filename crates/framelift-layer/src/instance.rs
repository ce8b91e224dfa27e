//! The layer's entry, and its instance commands.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex};

use ash::{khr, vk};
use framelift_layer_base::{InstanceLink, Negotiation, Registry, enumerate, hooks, lock, slice};

use crate::requirements::is_hidden;
use crate::settings::{Settings, Sources};
use crate::{commands, contain, device, log};

/// The settings, as last read.
pub struct Live {
    sources: Mutex<Sources>,
    current: Mutex<Settings>,
}

impl Live {
    pub fn get(&self) -> Settings {
        *lock(&self.current)
    }

    pub fn reload(&self) -> Settings {
        if let Ok(Some((settings, problems))) = contain(|| Ok(lock(&self.sources).reload())) {
            problems.iter().for_each(log);
            *lock(&self.current) = settings;
        }
        self.get()
    }
}

pub struct Instance {
    pub entry: ash::Entry,
    pub below: ash::Instance,
    pub settings: Arc<Live>,
    /// The program enabled the instance extension that present timing needs.
    pub queries_surfaces: bool,
    /// The layer is enabled, and the instance has Vulkan 1.2.
    active: bool,
}

pub static INSTANCES: Registry<Instance> = Registry::new();

impl Instance {
    /// Whether the layer works on `physical_device`, one of this instance's.
    pub unsafe fn works_on(&self, physical_device: vk::PhysicalDevice) -> bool {
        // SAFETY: the caller's promise.
        self.active
            && unsafe { self.below.get_physical_device_properties(physical_device) }.api_version >= vk::API_VERSION_1_2
    }
}

#[unsafe(no_mangle)]
extern "system" fn vkNegotiateLoaderLayerInterfaceVersion(negotiation: &mut Negotiation) -> vk::Result {
    negotiation.answer(command, commands::command)
}

unsafe extern "system" fn command(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the hook's contract.
    let (text, known) = unsafe { (CStr::from_ptr(name), INSTANCES.get(instance)) };
    let hook = hooks! { text;
        b"vkGetInstanceProcAddr": PFN_vkGetInstanceProcAddr = command,
        b"vkGetDeviceProcAddr": PFN_vkGetDeviceProcAddr = commands::command,
        b"vkCreateInstance": PFN_vkCreateInstance = create,
        b"vkDestroyInstance": PFN_vkDestroyInstance = destroy,
        b"vkCreateDevice": PFN_vkCreateDevice = device::create,
        b"vkEnumerateDeviceExtensionProperties": PFN_vkEnumerateDeviceExtensionProperties = extensions,
    };
    // SAFETY: the hook's contract.
    hook.or_else(|| unsafe { known?.entry.get_instance_proc_addr(instance, name) })
}

unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    let settings = Arc::new(Live { sources: Sources::of_process().into(), current: Mutex::default() });
    let active = settings.reload().enabled;
    // SAFETY: the hook's contract.
    unsafe {
        let Some(link) = InstanceLink::find(&*info) else { return vk::Result::ERROR_INITIALIZATION_FAILED };
        let application = (*info).p_application_info.as_ref().copied().unwrap_or_default();
        let raised = application.api_version(application.api_version.max(vk::API_VERSION_1_2));
        let mut created =
            link.create(&if active { (*info).application_info(&raised) } else { *info }, callbacks, instance);
        // Only a Vulkan 1.0 driver refuses a higher version.
        let too_old = active && created.as_ref().is_err_and(|&result| result == vk::Result::ERROR_INCOMPATIBLE_DRIVER);
        if too_old {
            created = link.create(&*info, callbacks, instance);
        }
        let names = slice((*info).pp_enabled_extension_names, (*info).enabled_extension_count);
        let queries_surfaces = names.iter().any(|&name| CStr::from_ptr(name) == khr::get_surface_capabilities2::NAME);
        let active = active && !too_old;
        let known = created.map(|(entry, below)| Instance { entry, below, settings, queries_surfaces, active });
        known.map(|known| INSTANCES.insert(*instance, known)).err().unwrap_or_default()
    }
}

unsafe extern "system" fn destroy(instance: vk::Instance, callbacks: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: the hook's contract.
    unsafe { INSTANCES.remove(instance).inspect(|known| known.below.destroy_instance(callbacks.as_ref())) };
}

unsafe extern "system" fn extensions(
    physical_device: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: the hook's contract.
    unsafe {
        let known = INSTANCES.of(physical_device);
        if !layer.is_null() || !known.works_on(physical_device) {
            return (known.below.fp_v1_0().enumerate_device_extension_properties)(physical_device, layer, count, out);
        }
        known.below.enumerate_device_extension_properties(physical_device).map_or_else(
            |result| result,
            |mut listed| {
                listed.retain(|found| !found.extension_name_as_c_str().is_ok_and(is_hidden));
                enumerate(&listed, count, out)
            },
        )
    }
}
