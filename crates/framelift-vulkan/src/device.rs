use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use framelift_core::{Capabilities, DeviceClass, Error, FastPaths, Format, FormatSet, MAX_SIZE, Result, Size};

use crate::allocator::suitable_types;
use crate::pipelines::LivePipelines;
use crate::{Allocation, AllocationRequest, Allocator, Features, MatrixShape, Place, to_vk_format};

/// The most threads in any shader's workgroup: WebGPU's default limit. Vulkan 1.2 itself promises only half as many.
const WORKGROUP_THREADS: u32 = 256;

/// What the host tells framelift about its device, and lends to it.
#[derive(Clone, Default)]
pub struct DeviceOptions {
    /// The optional features that the host enabled.
    pub enabled: Features,
    /// A cache for the pipelines that contexts create, or null. Several threads use it at once, so do not create it as
    /// externally synchronised.
    pub pipeline_cache: vk::PipelineCache,
    /// Where device memory comes from.
    pub allocator: Option<Arc<dyn Allocator>>,
    /// Given to every `vkCreate*` and `vkDestroy*`. They may be called on any thread that calls framelift.
    pub allocation_callbacks: Option<vk::AllocationCallbacks<'static>>,
}

/// The host's device. A clone is another handle to the same one, and dropping the last destroys nothing.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_vulkan as vulkan}; }
/// use framelift::vulkan::ash::{self, vk};
/// use framelift::vulkan::{Device, DeviceOptions, FeatureChain, Features};
///
/// # unsafe fn game(entry: &ash::Entry, instance: &ash::Instance, gpu: vk::PhysicalDevice, info: vk::DeviceCreateInfo) -> Result<(), Box<dyn std::error::Error>> {
/// let enabled = unsafe { Features::recommended(entry, instance, gpu) };
/// let (extensions, mut chain) = (Vec::from_iter(enabled.extensions().map(|name| name.as_ptr())), FeatureChain::default());
/// let info = enabled.enable(info.enabled_extension_names(&extensions), &mut chain);
/// let raw = unsafe { instance.create_device(gpu, &info, None) }?;
/// let device = unsafe { Device::new(instance, gpu, &raw, DeviceOptions { enabled, ..Default::default() }) }?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub raw: ash::Device,
    pub debug_utils: Option<ash::ext::debug_utils::Device>,
    pub options: DeviceOptions,
    /// Nanoseconds in a tick, if every compute queue has timestamps.
    pub timestamp_period: Option<f32>,
    pub pipelines: LivePipelines,
    memory: vk::PhysicalDeviceMemoryProperties,
    capabilities: Capabilities,
}

// SAFETY: the one raw pointer is the callbacks' user data, which the host promises may be used on any thread.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

/// Turns the result of a failed Vulkan call into an error that says what was being done.
pub fn error(doing: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| match result {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfMemory(doing),
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
        _ => Error::Backend(format!("Vulkan returned {result:?} while {doing}")),
    }
}

impl Device {
    /// Wraps the host's device.
    ///
    /// # Safety
    /// `device` was made from `physical_device` of `instance`, which asked for Vulkan 1.2 or later, with
    /// `options.enabled` enabled. They, and whatever `options` lends, outlive everything made from the result.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        options: DeviceOptions,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let properties = unsafe { instance.get_physical_device_properties(physical_device) };
        if properties.api_version < vk::API_VERSION_1_2 {
            let minor = vk::api_version_minor(properties.api_version);
            return Err(Error::Unsupported(format!("the device has Vulkan 1.{minor}; framelift needs 1.2")));
        }
        let limits = properties.limits;
        let [x, y, _] = limits.max_compute_work_group_size;
        let threads = limits.max_compute_work_group_invocations.min(x).min(y);
        if threads < WORKGROUP_THREADS {
            let lack = format!("the device has workgroups of {threads} threads; framelift needs {WORKGROUP_THREADS}");
            return Err(Error::Unsupported(lack));
        }
        Ok(Self(Arc::new(Shared {
            raw: device.clone(),
            pipelines: LivePipelines::default(),
            debug_utils: options.enabled.debug_utils.then(|| ash::ext::debug_utils::Device::new(instance, device)),
            timestamp_period: (limits.timestamp_compute_and_graphics == vk::TRUE).then_some(limits.timestamp_period),
            // SAFETY: the caller's promise.
            memory: unsafe { instance.get_physical_device_memory_properties(physical_device) },
            // SAFETY: the caller's promise, and the version is checked.
            capabilities: unsafe { Self::query_capabilities(instance, physical_device, options.enabled) },
            options,
        })))
    }

    /// What effects could use on a device made from `physical_device` with the features `enabled`.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, and both have Vulkan 1.2.
    pub unsafe fn query_capabilities(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        enabled: Features,
    ) -> Capabilities {
        use vk::SubgroupFeatureFlags as Operations;
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: the caller's promise.
        unsafe { instance.get_physical_device_properties2(physical_device, &mut properties) };
        let limits = properties.properties.limits;
        let class = match properties.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceClass::Discrete,
            vk::PhysicalDeviceType::CPU => DeviceClass::Software,
            _ => DeviceClass::Integrated,
        };
        let operations =
            Operations::VOTE | Operations::BALLOT | Operations::ARITHMETIC | Operations::SHUFFLE | Operations::QUAD;
        let has_subgroups = subgroup.supported_operations.contains(operations)
            && subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let mut fast_paths = FastPaths::empty();
        fast_paths.set(FastPaths::F16, enabled.shader_float16);
        fast_paths.set(FastPaths::SUBGROUPS, enabled.subgroups && has_subgroups);
        fast_paths.set(FastPaths::DOT_PRODUCTS, enabled.integer_dot_product);
        let matrices = enabled.cooperative_matrix.filter(|_| enabled.shader_float16);
        fast_paths.set(FastPaths::MATRICES_16, matrices == Some(MatrixShape::Sixteen));
        fast_paths.set(FastPaths::MATRICES_8, matrices == Some(MatrixShape::Eight));

        // `shaderStorageImageExtendedFormats` only promises support, so what the device reports may be used without it.
        let storable = |&format: &Format| {
            // SAFETY: the caller's promise.
            let found =
                unsafe { instance.get_physical_device_format_properties(physical_device, to_vk_format(format)) };
            let named_in_spirv = !matches!(format, Format::Bgra8Unorm | Format::Bgr10a2Unorm);
            found.optimal_tiling_features.contains(vk::FormatFeatureFlags::STORAGE_IMAGE)
                && (named_in_spirv || enabled.storage_write_without_format)
                && !format.is_srgb()
        };
        let candidates = FormatSet::COLOR.union(FormatSet::SCALAR).union(Capabilities::BASELINE.storage_formats);
        let side = limits.max_image_dimension2_d.min(MAX_SIZE);
        Capabilities {
            class,
            fast_paths,
            storage_formats: candidates.iter().filter(storable).collect(),
            max_size: Size::new(side, side),
            max_buffer_bytes: limits.max_storage_buffer_range.into(),
        }
    }

    /// What effects may use on this device.
    pub fn capabilities(&self) -> Capabilities {
        self.0.capabilities
    }

    /// The host's device.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The host's allocation callbacks.
    pub fn callbacks(&self) -> Option<&vk::AllocationCallbacks<'static>> {
        self.0.options.allocation_callbacks.as_ref()
    }

    pub(crate) fn allocate(&self, mut request: AllocationRequest) -> Result<Allocation, vk::Result> {
        let types = suitable_types(&self.0.memory, request.requirements.memory_type_bits, request.place);
        if types == 0 {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        request.requirements.memory_type_bits = types;
        if let Some(allocator) = &self.0.options.allocator {
            return allocator.allocate(&request);
        }
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(request.requirements.size)
            .memory_type_index(types.trailing_zeros());
        // SAFETY: the type is one that the device lists.
        let memory = unsafe { self.raw().allocate_memory(&info, self.callbacks()) }?;
        let mut allocation = Allocation { memory, offset: 0, mapped: None, token: 0 };
        if request.place != Place::Device {
            // SAFETY: the memory is new, and its type is host-visible.
            let start = unsafe { self.raw().map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
            allocation.mapped = NonNull::new(start.inspect_err(|_| self.free(&allocation))?.cast());
        }
        Ok(allocation)
    }

    pub(crate) fn free(&self, allocation: &Allocation) {
        match &self.0.options.allocator {
            Some(allocator) => allocator.free(allocation),
            // SAFETY: it came from `allocate`, and its one owner frees it once.
            None => unsafe { self.raw().free_memory(allocation.memory, self.callbacks()) },
        }
    }
}
