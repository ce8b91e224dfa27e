use std::borrow::Cow;

use framelift_core::PipelinePlan;
use framelift_core::shader::{Binding, BindingKind, Shader, Variant};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

use crate::to_wgpu_format;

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
fn readable(wgsl: &'static str) -> Cow<'static, str> {
    const TO_HALVES: &str = "bitcast<vec2<f16>>(";
    if cfg!(feature = "wgpu-31") || !wgsl.contains(TO_HALVES) {
        return wgsl.into();
    }
    let stand_in = "\nfn bits_to_halves(bits: u32) -> vec2<f16> { return vec2<f16>(unpack2x16float(bits)); }";
    (wgsl.replace(TO_HALVES, "bits_to_halves(") + stand_in).into()
}

impl Pipeline {
    pub fn new(device: &wgpu::Device, &PipelinePlan { shader, variant, switches }: &PipelinePlan) -> Self {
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
        let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(readable(variant.wgsl)) };
        // SAFETY: the shaders clamp every index that comes from pixel data, and their loops are bounded. The Vulkan
        // back end runs them with no checks either.
        let module = unsafe { device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
        // WebGPU refuses a value for an override that the shader lacks.
        let constants = variant.wgsl.contains("override switches").then_some(("switches", f64::from(switches)));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&whole)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                constants: constants.as_slice(),
            },
            cache: None,
        });
        Self { shader, pipeline, layout }
    }
}
