use ash::vk;

/// The optional features that the host *enabled* on its device. framelift uses no other. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// `shaderFloat16` of Vulkan 1.2: faster arithmetic.
    pub shader_float16: bool,
    /// `shaderStorageImageWriteWithoutFormat`: BGR outputs are written directly, with no converting pass.
    pub storage_write_without_format: bool,
    /// Subgroup operations may be used. There is nothing to enable; they are used only where the device has them.
    pub subgroups: bool,
    /// The instance has `VK_EXT_debug_utils`: passes get labels, and images and buffers get names.
    pub debug_utils: bool,
}

impl Features {
    /// What is worth enabling on `physical_device`. `debug_utils` belongs to the instance, and is left off.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, and both have Vulkan 1.2.
    pub unsafe fn recommended(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Self {
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan12);
        // SAFETY: the caller's promise.
        unsafe { instance.get_physical_device_features2(physical_device, &mut features) };
        Self {
            storage_write_without_format: features.features.shader_storage_image_write_without_format == vk::TRUE,
            shader_float16: vulkan12.shader_float16 == vk::TRUE,
            subgroups: true,
            debug_utils: false,
        }
    }

    /// Switches these on in the structs that the host is about to give `vkCreateDevice`.
    pub fn enable(&self, core: &mut vk::PhysicalDeviceFeatures, vulkan12: &mut vk::PhysicalDeviceVulkan12Features<'_>) {
        core.shader_storage_image_write_without_format |= u32::from(self.storage_write_without_format);
        vulkan12.shader_float16 |= u32::from(self.shader_float16);
    }
}
