use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use framelift_core::shader::{Binding, BindingKind, Shader, Variant};
use framelift_core::{PipelinePlan, Result};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

use crate::{Device, to_wgpu_format};

/// The address of a shader's variant, and its switches.
type Key = (usize, u32);

fn key(plan: &PipelinePlan) -> Key {
    (std::ptr::from_ref(plan.variant).addr(), plan.switches)
}

/// Every pipeline that a device's contexts have had. wgpu translates a shader anew each time, whatever its cache holds.
#[derive(Debug, Default)]
pub struct Pipelines {
    cache: Option<wgpu::PipelineCache>,
    built: Mutex<HashMap<Key, Pipeline>>,
}

impl Pipelines {
    #[cfg(not(target_family = "wasm"))]
    pub fn with_cache(cache: wgpu::PipelineCache) -> Self {
        Self { cache: Some(cache), built: Mutex::default() }
    }

    fn built(&self) -> MutexGuard<'_, HashMap<Key, Pipeline>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Compiles those of `plan` that the device lacks, several at once.
    #[cfg(not(target_family = "wasm"))]
    pub fn prepare(device: &Device, plan: &framelift_core::Plan) -> Result<()> {
        let lacks = |plan: &PipelinePlan| !device.pipelines.built().contains_key(&key(plan));
        plan.compile_missing(lacks, |plan| Self::get(device, plan)).map(drop)
    }

    /// A pipeline that fails is not kept.
    pub fn get(device: &Device, plan: &PipelinePlan) -> Result<Pipeline> {
        let (pipelines, key) = (&device.pipelines, key(plan));
        if let Some(built) = pipelines.built().get(&key) {
            return Ok(built.clone());
        }
        let build = || Pipeline::new(device.raw(), plan, pipelines.cache.as_ref());
        device.catching("creating a pipeline", build).inspect(|built| _ = pipelines.built().insert(key, built.clone()))
    }
}

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub shader: &'static Shader,
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

fn binding_type(binding: &Binding, variant: &Variant) -> BindingType {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let view_dimension = TextureViewDimension::D2;
    match binding.kind {
        BindingKind::Constants => buffer(BufferBindingType::Uniform),
        BindingKind::Buffer { written } => buffer(BufferBindingType::Storage { read_only: !written }),
        BindingKind::SampledImage { filtered: filterable, integer } => {
            let sample_type = if integer { TextureSampleType::Uint } else { TextureSampleType::Float { filterable } };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        }
        BindingKind::StorageImage => {
            let declared = variant.storage_images.iter().find(|(number, _)| *number == binding.number);
            let format =
                declared.and_then(|&(_, format)| to_wgpu_format(format)).expect("WGSL names only wgpu's formats");
            BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format, view_dimension }
        }
        BindingKind::Sampler { linear: true } => BindingType::Sampler(SamplerBindingType::Filtering),
        BindingKind::Sampler { linear: false } => BindingType::Sampler(SamplerBindingType::NonFiltering),
    }
}

/// The WGSL as this version of wgpu can read it: 29 has no `bitcast` between types of different widths.
fn readable(wgsl: &str) -> Cow<'_, str> {
    if cfg!(feature = "wgpu-31") {
        return wgsl.into();
    }
    // Both stand in `shared/halves.wgsl` alone.
    let wgsl = wgsl.replace("bitcast<vec2<f16>>(bits)", "vec2<f16>(unpack2x16float(bits))");
    wgsl.replace("bitcast<u32>(pair)", "pack2x16float(vec2f(pair))").into()
}

impl Pipeline {
    fn new(device: &wgpu::Device, plan: &PipelinePlan, cache: Option<&wgpu::PipelineCache>) -> Self {
        let &PipelinePlan { shader, variant, switches } = plan;
        let label = Some(shader.name);
        let entries = shader.bindings.iter().map(|binding| wgpu::BindGroupLayoutEntry {
            binding: binding.number,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: binding_type(binding, variant),
            count: None,
        });
        let entries = &Vec::from_iter(entries);
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let whole = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let wgsl = variant.wgsl();
        let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(readable(&wgsl)) };
        // SAFETY: the shaders clamp every index that comes from pixel data, and their loops are bounded. The Vulkan
        // back end runs them with no checks either.
        let module = unsafe { device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
        // WebGPU refuses a value for an override that the shader lacks.
        let constants = wgsl.contains("override switches").then_some(("switches", f64::from(switches)));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&whole)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                constants: constants.as_slice(),
            },
            cache,
        });
        Self { shader, pipeline, layout }
    }
}
