use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{ext, vk};
use framelift_core::{Error, FastPaths, Result};
use framelift_vulkan::presenter::Feedback;
use framelift_vulkan::{Device, Features, Identity, error};

use crate::DeviceInfo;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The first version of Vulkan with `VK_EXT_present_timing`.
const PRESENT_TIMING_VERSION: u32 = vk::make_api_version(0, 1, 4, 335);

type Messages = Mutex<Vec<String>>;

/// A Vulkan 1.2 instance, with the validation layer if asked.
pub struct Instance {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger holds its address.
    messages: Box<Messages>,
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer gives valid data, and `messages` outlives the messenger.
    let (text, messages) = unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*messages.cast::<Messages>()) };
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_string_lossy().into_owned());
    vk::FALSE
}

impl Instance {
    /// Loads Vulkan. With `validation`, the layer runs with synchronisation validation, and its messages are kept.
    pub fn new(validation: bool) -> Result<Self> {
        Self::with(validation, [&[], &[]], &[])
    }

    /// As [`new`](Self::new), with more layers above the validation layer and below it, and with more extensions.
    pub fn with(validation: bool, [above, below]: [&[&CStr]; 2], extensions: &[&CStr]) -> Result<Self> {
        let missing =
            |what: &str| Error::Unsupported(format!("{what}; install a GPU driver with Vulkan, or Mesa's lavapipe"));
        // SAFETY: the system's Vulkan loader is safe to load.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| missing("there is no Vulkan loader"))?;
        let application =
            vk::ApplicationInfo::default().application_name(c"framelift").api_version(vk::API_VERSION_1_2);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let names = |groups: &[&[&CStr]]| groups.concat().iter().map(|name| name.as_ptr()).collect::<Vec<_>>();
        let if_validating = |names: &'static [&CStr]| if validation { names } else { &[] };
        let layers = names(&[above, if_validating(&[VALIDATION_LAYER]), below]);
        let extensions = names(&[extensions, if_validating(&[ext::debug_utils::NAME, ext::validation_features::NAME])]);
        info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validation {
            info = info.push_next(&mut features);
        }
        // SAFETY: `info` and what it points to are alive.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => {
                Error::Unsupported("the Vulkan validation layer is not installed".into())
            }
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => missing("there is no Vulkan driver"),
            other => error("creating an instance")(other),
        })?;
        let mut instance = Self { entry, raw, messenger: None, messages: Box::default() };
        if validation {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(collect))
                .user_data((&raw const *instance.messages).cast_mut().cast());
            // SAFETY: the extension is enabled, and `drop` destroys the messenger before the messages.
            let messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) };
            instance.messenger = Some(messenger.map_err(error("creating a messenger"))?);
        }
        Ok(instance)
    }

    /// Whether the validation layer knows a kind of feedback. One that does not hands the driver wrong handles.
    pub fn can_validate(feedback: Feedback) -> bool {
        let is_new = |layer: &vk::LayerProperties| {
            layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER) && layer.spec_version >= PRESENT_TIMING_VERSION
        };
        // SAFETY: the system's Vulkan loader is safe to load.
        let layers = || unsafe { ash::Entry::load().ok()?.enumerate_instance_layer_properties().ok() };
        feedback != Feedback::PresentTiming || layers().is_some_and(|layers| layers.iter().any(is_new))
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// The validation layer's messages since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The devices with Vulkan 1.2, the most capable kind first.
    pub fn devices(&self) -> Result<Vec<(vk::PhysicalDevice, DeviceInfo)>> {
        // SAFETY: the instance is alive.
        let all = unsafe { self.raw.enumerate_physical_devices() }.map_err(error("listing devices"))?;
        let mut found: Vec<_> = all.into_iter().filter_map(|device| Some((device, self.describe(device)?))).collect();
        found.sort_by_key(|(_, info)| info.rank());
        Ok(found)
    }

    fn describe(&self, device: vk::PhysicalDevice) -> Option<DeviceInfo> {
        // SAFETY: the instance listed the device, and nothing of Vulkan 1.2 is asked before the version is known.
        unsafe {
            let properties = self.raw.get_physical_device_properties(device);
            if properties.api_version < vk::API_VERSION_1_2 {
                return None;
            }
            let Identity { name, driver, api } = Identity::of(&self.raw, device);
            let mut capabilities =
                Device::query_capabilities(&self.raw, device, Features::recommended(&self.entry, &self.raw, device));
            if properties.device_type == vk::PhysicalDeviceType::CPU {
                // A processor only pretends to have 16-bit arithmetic, at several times the cost.
                capabilities.fast_paths -= FastPaths::F16 | FastPaths::MATRICES_16 | FastPaths::MATRICES_8;
            }
            Some(DeviceInfo {
                name,
                driver,
                api,
                kind: match properties.device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => "discrete",
                    vk::PhysicalDeviceType::INTEGRATED_GPU => "integrated",
                    vk::PhysicalDeviceType::CPU => "cpu",
                    _ => "other",
                },
                capabilities,
            })
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the instance holds it alive, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
        let messages = self.take_messages();
        assert!(messages.is_empty() || std::thread::panicking(), "the validation layer said:\n{}", messages.join("\n"));
    }
}
