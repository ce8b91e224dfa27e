//! Every shader must survive the ways to Metal and Direct3D 12, and fit WebGPU's default limits.

use framelift_core::shader::{BindingKind, Shader, Variant};
use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

fn variants() -> impl Iterator<Item = (&'static Shader, &'static Variant, Module, ModuleInfo)> {
    let all =
        framelift_core::shaders::ALL.iter().flat_map(|&shader| shader.variants.iter().map(move |it| (shader, it)));
    // This back end takes no cooperative matrices.
    all.filter(|(_, variant)| variant.fast_paths.subgroup_size().is_none()).map(|(shader, variant)| {
        let module =
            naga::front::wgsl::parse_str(&variant.wgsl()).unwrap_or_else(|error| panic!("{}: {error}", shader.name));
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        let switches = module.overrides.iter().map(|_| ("switches".to_owned(), 0.0)).collect();
        let (module, info) = process_overrides(&module, &info, None, &switches).unwrap();
        (shader, variant, module.into_owned(), info.into_owned())
    })
}

#[test]
fn every_shader_translates_to_msl() {
    let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
    for (shader, _, module, info) in variants() {
        let written = msl::write_string(&module, &info, &options, &Default::default());
        let (text, about) = written.unwrap_or_else(|error| panic!("{}: {error}", shader.name));
        assert!(about.entry_point_names[0].is_ok() && text.contains("kernel void"), "{}", shader.name);
    }
}

#[test]
fn every_shader_translates_to_hlsl() {
    for (shader, variant, module, info) in variants() {
        let shader_model =
            if variant.fast_paths.is_empty() { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_2 };
        let (options, mut text) =
            (hlsl::Options { shader_model, fake_missing_bindings: true, ..Default::default() }, String::new());
        let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
        let about = written.unwrap_or_else(|error| panic!("{}: {error}", shader.name));
        assert!(about.entry_point_names[0].is_ok() && text.contains("[numthreads("), "{}", shader.name);
    }
}

#[test]
fn every_shader_fits_the_default_limits_of_webgpu() {
    let (limits, mut excesses) = (wgpu::Limits::default(), Vec::new());
    for (shader, _, module, info) in variants() {
        let count =
            |is: fn(&BindingKind) -> bool| shader.bindings.iter().filter(|binding| is(&binding.kind)).count() as u32;
        let shared = module.global_variables.iter().filter(|&(handle, global)| {
            global.space == AddressSpace::WorkGroup && !info.get_entry_point(0)[handle].is_empty()
        });
        let shared_bytes =
            shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16));
        let uses = [
            (
                "storage images",
                count(|kind| *kind == BindingKind::StorageImage),
                limits.max_storage_textures_per_shader_stage,
            ),
            (
                "sampled images",
                count(|kind| matches!(kind, BindingKind::SampledImage { .. })),
                limits.max_sampled_textures_per_shader_stage,
            ),
            (
                "storage buffers",
                count(|kind| matches!(kind, BindingKind::Buffer { .. })),
                limits.max_storage_buffers_per_shader_stage,
            ),
            (
                "uniform buffers",
                count(|kind| *kind == BindingKind::Constants),
                limits.max_uniform_buffers_per_shader_stage,
            ),
            ("threads", shader.workgroup_size.iter().product(), limits.max_compute_invocations_per_workgroup),
            ("bytes of workgroup memory", shared_bytes.sum(), limits.max_compute_workgroup_storage_size),
        ];
        let over = uses.into_iter().filter(|&(_, used, limit)| used > limit);
        excesses.extend(over.map(|(what, used, limit)| format!("{} has {used} {what}, not {limit}", shader.name)));
    }
    assert_eq!(excesses, Vec::<String>::new());
}
