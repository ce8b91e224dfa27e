use std::ffi::CStr;

use ash::{ext, khr, vk};

/// The optional features that the host *enabled* on its device. framelift uses no other. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// `shaderFloat16` of Vulkan 1.2: faster arithmetic.
    pub shader_float16: bool,
    /// `shaderStorageImageWriteWithoutFormat`: BGR outputs are written directly, with no converting pass.
    pub storage_write_without_format: bool,
    /// Subgroup operations may be used. There is nothing to enable; they are used only where the device has them.
    pub subgroups: bool,
    /// `shaderIntegerDotProduct`, of Vulkan 1.3 or its extension: faster networks.
    pub integer_dot_product: bool,
    /// `cooperativeMatrix`, `subgroupSizeControl`, `computeFullSubgroups`, and `vulkanMemoryModel` with its device
    /// scope, on a device that multiplies half floats in this shape: the fastest networks. They need `shader_float16`.
    pub cooperative_matrix: Option<MatrixShape>,
    /// The instance has `VK_EXT_debug_utils`: passes get labels, and images and buffers get names.
    pub debug_utils: bool,
}

/// A shape of cooperative matrix, with the size of subgroup that framelift's shaders for it need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixShape {
    /// 16x16x16, in subgroups of 32.
    Sixteen,
    /// 8x8x8, in subgroups of 8.
    Eight,
}

/// The structs in which [`Features::enable`] switches features on. Set your own in its fields first.
#[derive(Default)]
pub struct FeatureChain {
    /// Of Vulkan 1.0.
    pub core: vk::PhysicalDeviceFeatures,
    /// Of Vulkan 1.2.
    pub vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    extensions: ExtensionFeatures,
}

/// Room for the structs of [`Features::enable_extensions`].
#[derive(Default)]
pub struct ExtensionFeatures {
    dot_product: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    matrix: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    subgroup_size: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
}

const DOT_PRODUCT_EXTENSIONS: &[&CStr] = &[khr::shader_integer_dot_product::NAME];
const MATRIX_EXTENSIONS: &[&CStr] = &[khr::cooperative_matrix::NAME, ext::subgroup_size_control::NAME];

impl Features {
    /// What is worth enabling on `physical_device`. `debug_utils` belongs to the instance, and is left off.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, which came from `entry`, and both have Vulkan 1.2.
    pub unsafe fn recommended(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
    ) -> Self {
        // SAFETY: the caller's promise; each extension is asked about only where the device lists it.
        unsafe {
            let listed = instance.enumerate_device_extension_properties(physical_device).unwrap_or_default();
            let has = |names: &[&CStr]| {
                names.iter().all(|&name| listed.iter().any(|it| it.extension_name_as_c_str() == Ok(name)))
            };
            let core = Self::without_extensions(instance, physical_device);
            let may_have_matrices = core.shader_float16 && has(MATRIX_EXTENSIONS);
            Self {
                integer_dot_product: has(DOT_PRODUCT_EXTENSIONS) && has_fast_dot_products(instance, physical_device),
                cooperative_matrix: may_have_matrices.then(|| matrix_shape(entry, instance, physical_device)).flatten(),
                ..core
            }
        }
    }

    /// The part of [`recommended`](Self::recommended) that is in Vulkan 1.2 itself.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, and both have Vulkan 1.2.
    pub unsafe fn without_extensions(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Self {
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan12);
        // SAFETY: the caller's promise.
        unsafe { instance.get_physical_device_features2(physical_device, &mut features) };
        Self {
            storage_write_without_format: features.features.shader_storage_image_write_without_format == vk::TRUE,
            shader_float16: vulkan12.shader_float16 == vk::TRUE,
            subgroups: true,
            ..Self::default()
        }
    }

    /// The device extensions that these need.
    pub fn extensions(&self) -> impl Iterator<Item = &'static CStr> + use<> {
        let needs = [
            (self.integer_dot_product, DOT_PRODUCT_EXTENSIONS),
            (self.cooperative_matrix.is_some(), MATRIX_EXTENSIONS),
        ];
        needs.into_iter().filter(|&(wanted, _)| wanted).flat_map(|(_, names)| names).copied()
    }

    /// Switches these on in `chain`, and adds it to `info`, which must also name the [`extensions`](Self::extensions).
    /// A host that chains `VkPhysicalDeviceVulkan13Features` sets the fields itself instead.
    pub fn enable<'a>(&self, info: vk::DeviceCreateInfo<'a>, chain: &'a mut FeatureChain) -> vk::DeviceCreateInfo<'a> {
        let FeatureChain { core, vulkan12, extensions } = chain;
        core.shader_storage_image_write_without_format |= u32::from(self.storage_write_without_format);
        vulkan12.shader_float16 |= u32::from(self.shader_float16);
        vulkan12.vulkan_memory_model |= u32::from(self.cooperative_matrix.is_some());
        vulkan12.vulkan_memory_model_device_scope |= u32::from(self.cooperative_matrix.is_some());
        self.enable_extensions(info.enabled_features(core).push_next(vulkan12), extensions)
    }

    /// The part of [`enable`](Self::enable) that is not in Vulkan 1.2 itself.
    pub fn enable_extensions<'a>(
        &self,
        mut info: vk::DeviceCreateInfo<'a>,
        room: &'a mut ExtensionFeatures,
    ) -> vk::DeviceCreateInfo<'a> {
        let ExtensionFeatures { dot_product, matrix, subgroup_size } = room;
        if self.integer_dot_product {
            dot_product.shader_integer_dot_product = vk::TRUE;
            info = info.push_next(dot_product);
        }
        if self.cooperative_matrix.is_some() {
            matrix.cooperative_matrix = vk::TRUE;
            *subgroup_size = subgroup_size.subgroup_size_control(true).compute_full_subgroups(true);
            info = info.push_next(matrix).push_next(subgroup_size);
        }
        info
    }
}

/// Where they are emulated, floats are faster, but for a processor, which gains from the smaller weights.
///
/// # Safety
/// The device has the extension, which promises the feature.
unsafe fn has_fast_dot_products(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> bool {
    let mut dot_product = vk::PhysicalDeviceShaderIntegerDotProductProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut dot_product);
    // SAFETY: the caller's promise.
    unsafe { instance.get_physical_device_properties2(physical_device, &mut properties) };
    properties.properties.device_type == vk::PhysicalDeviceType::CPU
        || dot_product.integer_dot_product4x8_bit_packed_signed_accelerated == vk::TRUE
}

/// # Safety
/// The device has both extensions, which promise their features.
unsafe fn matrix_shape(
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical_device: vk::PhysicalDevice,
) -> Option<MatrixShape> {
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut matrix = vk::PhysicalDeviceCooperativeMatrixPropertiesKHR::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut sizes).push_next(&mut matrix);
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    // SAFETY: the caller's promise.
    let offered = unsafe {
        instance.get_physical_device_features2(
            physical_device,
            &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan12),
        );
        instance.get_physical_device_properties2(physical_device, &mut properties);
        khr::cooperative_matrix::Instance::new(entry, instance)
            .get_physical_device_cooperative_matrix_properties(physical_device)
            .ok()?
            .iter()
            .filter(|it| {
                it.scope == vk::ScopeKHR::SUBGROUP
                    && [it.a_type, it.b_type, it.c_type, it.result_type] == [vk::ComponentTypeKHR::FLOAT16; 4]
            })
            .map(|it| [it.m_size, it.n_size, it.k_size])
            .collect::<Vec<_>>()
    };
    let stages = sizes.required_subgroup_size_stages & matrix.cooperative_matrix_supported_stages;
    let suits = |&(_, side, subgroup): &(_, u32, u32)| {
        vulkan12.vulkan_memory_model_device_scope == vk::TRUE
            && stages.contains(vk::ShaderStageFlags::COMPUTE)
            && offered.contains(&[side; 3])
            && (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&subgroup)
    };
    [(MatrixShape::Sixteen, 16, 32), (MatrixShape::Eight, 8, 8)].into_iter().find(suits).map(|(shape, ..)| shape)
}
