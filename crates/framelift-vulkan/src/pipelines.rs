use std::collections::HashMap;
use std::ffi::CString;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use ash::vk;
use framelift_core::shader::{BindingKind, Shader};
use framelift_core::{PipelinePlan, Plan, Result};

use crate::Device;
use crate::objects::Owned;

pub const fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    match kind {
        BindingKind::Constants => vk::DescriptorType::UNIFORM_BUFFER,
        BindingKind::Buffer { .. } => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::SampledImage { .. } => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Sampler { .. } => vk::DescriptorType::SAMPLER,
    }
}

/// The two samplers that shaders may name.
struct Samplers([Owned<vk::Sampler>; 2]);

impl Samplers {
    fn new(device: &Device) -> Result<Self> {
        let create = |filter| {
            let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
            let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
            let info = info.address_mode_u(clamp).address_mode_v(clamp).address_mode_w(clamp);
            // SAFETY: the description is complete, and needs no feature.
            Owned::new(device, "creating a sampler", unsafe { device.raw().create_sampler(&info, device.callbacks()) })
        };
        Ok(Self([create(vk::Filter::NEAREST)?, create(vk::Filter::LINEAR)?]))
    }
}

pub struct Pipeline {
    pub shader: &'static Shader,
    pub label: CString,
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    pub set_layout: Owned<vk::DescriptorSetLayout>,
    pub has_run: AtomicBool,
    _samplers: Arc<Samplers>,
}

/// The addresses of a shader and of its code, and its switches.
type Key = (usize, usize, u32);

/// The pipelines that a device's contexts hold, so that another context need not compile them again.
#[derive(Default)]
pub struct LivePipelines(Mutex<HashMap<Key, Weak<Pipeline>>>);

impl LivePipelines {
    fn lock(&self) -> MutexGuard<'_, HashMap<Key, Weak<Pipeline>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(plan: &PipelinePlan) -> Key {
    (std::ptr::from_ref(plan.shader).addr(), std::ptr::from_ref(plan.variant).addr(), plan.switches)
}

impl Pipeline {
    /// The device's pipelines for `plan`, in its order; those that are not alive are created.
    pub fn all(device: &Device, plan: &Plan) -> Result<Vec<Arc<Self>>> {
        let samplers = Arc::new(Samplers::new(device)?);
        let shared = |plan: &PipelinePlan| Self::shared(device, plan, &samplers);
        // Vulkan promises a host that its callbacks run on the thread that made the call.
        let lacks = |plan: &PipelinePlan| device.callbacks().is_none() && Self::live(device, plan).is_none();
        let _kept_alive = plan.compile_missing(lacks, shared)?;
        plan.pipelines.iter().map(shared).collect()
    }

    fn live(device: &Device, plan: &PipelinePlan) -> Option<Arc<Self>> {
        device.0.pipelines.lock().get(&key(plan)).and_then(Weak::upgrade)
    }

    fn shared(device: &Device, plan: &PipelinePlan, samplers: &Arc<Samplers>) -> Result<Arc<Self>> {
        if let Some(live) = Self::live(device, plan) {
            return Ok(live);
        }
        // Compiled outside the lock, so that contexts can be created on several threads at once.
        let pipeline = Arc::new(Self::new(device, plan, samplers)?);
        device.0.pipelines.lock().insert(key(plan), Arc::downgrade(&pipeline));
        Ok(pipeline)
    }

    fn new(device: &Device, plan: &PipelinePlan, samplers: &Arc<Samplers>) -> Result<Self> {
        let (raw, callbacks, doing) = (device.raw(), device.callbacks(), "creating a pipeline");
        let bindings = plan.shader.bindings.iter().map(|binding| {
            let described = vk::DescriptorSetLayoutBinding::default()
                .binding(binding.number)
                .descriptor_type(descriptor_type(binding.kind))
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE);
            match binding.kind {
                BindingKind::Sampler { linear } => {
                    described.immutable_samplers(std::slice::from_ref(&samplers.0[usize::from(linear)]))
                }
                _ => described,
            }
        });
        let bindings: Vec<_> = bindings.collect();
        // SAFETY: the build validated the SPIR-V and listed its bindings; the plan chose it by the enabled features.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout = Owned::new(device, doing, raw.create_descriptor_set_layout(&info, callbacks))?;
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(std::slice::from_ref(&set_layout));
            let layout = Owned::new(device, doing, raw.create_pipeline_layout(&info, callbacks))?;
            let spirv = plan.variant.spirv();
            let info = vk::ShaderModuleCreateInfo::default().code(&spirv);
            let module = Owned::new(device, doing, raw.create_shader_module(&info, callbacks))?;
            let (entry, switches) = ([vk::SpecializationMapEntry::default().size(4)], plan.switches.to_ne_bytes());
            let specialization = vk::SpecializationInfo::default().map_entries(&entry).data(&switches);
            let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
            let mut stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .specialization_info(&specialization);
            if let Some(size) = plan.variant.fast_paths.subgroup_size() {
                subgroups.required_subgroup_size = size;
                stage =
                    stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS).push_next(&mut subgroups);
            }
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage.module(*module).name(c"main")).layout(*layout);
            let created = raw.create_compute_pipelines(device.0.options.pipeline_cache, &[info], callbacks);
            let pipeline = Owned::new(device, doing, created.map(|all| all[0]).map_err(|(_, result)| result))?;
            let label = CString::new(plan.shader.name).expect("a file name holds no zero byte");
            Ok(Self {
                shader: plan.shader,
                label,
                pipeline,
                layout,
                set_layout,
                has_run: false.into(),
                _samplers: samplers.clone(),
            })
        }
    }
}
