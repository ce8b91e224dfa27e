use std::ffi::CStr;

use ash::vk;

/// What a report should say of the device that its figures come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The API and its version.
    pub api: String,
}

impl Identity {
    /// Asks the driver.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, and both have Vulkan 1.2.
    pub unsafe fn of(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Self {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the caller's promise.
        unsafe { instance.get_physical_device_properties2(physical_device, &mut all) };
        let (device, version) = (all.properties, all.properties.api_version);
        let text = |text: Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        Self {
            name: text(device.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api: format!("Vulkan 1.{}.{}", vk::api_version_minor(version), vk::api_version_patch(version)),
        }
    }
}
