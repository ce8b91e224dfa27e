//! Copies a frame's inputs to where the CPU can read them once the GPU is done.

use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use framelift::wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use framelift::wgpu::wgpu::{self, BindingResource, BufferUsages};

use super::Outlet;
use crate::camera::FramePlan;
use crate::upscale::{Rendered, RenderedView};

/// As in `pack.wgsl`.
const GROUP_SIDE: u32 = 16;

/// A pixel as `pack.wgsl` writes it; the 16-bit numbers are half floats.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Packed {
    pub color: [u16; 4],
    pub motion: [u16; 2],
    pub depth: f32,
}

/// One frame, on its way to the disk.
pub struct Captured {
    pub plan: FramePlan,
    pub view: Mat4,
    pub projection: Mat4,
    /// Mapped, and full of [`Packed`].
    pub pixels: Result<wgpu::Buffer, String>,
}

fn create_pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("framelift pack"),
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("pack.wgsl")),
        entry_point: None,
        compilation_options: default(),
        cache: None,
    })
}

/// Returns the buffer that will hold the pixels.
fn pack(
    device: &wgpu::Device,
    pipeline: &wgpu::ComputePipeline,
    rendered: &Rendered,
    encoder: &mut wgpu::CommandEncoder,
) -> wgpu::Buffer {
    let render_size = rendered.plan.render_size;
    let size = render_size.area() * size_of::<Packed>() as u64;
    let [packed, readable] =
        [BufferUsages::STORAGE | BufferUsages::COPY_SRC, BufferUsages::MAP_READ | BufferUsages::COPY_DST].map(
            |usage| {
                device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            },
        );
    let region = [rendered.origin.to_array(), render_size.to_u32(), rendered.motion_scale().map(f32::to_bits)];
    let (contents, usage) = (bytemuck::bytes_of(&region), BufferUsages::UNIFORM);
    let region = device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let views = [rendered.color, rendered.motion, rendered.depth].map(|texture| texture.create_view(&default()));
    let [color, motion, depth] = views.each_ref().map(|view| BindingResource::TextureView(view));
    let resources = [region.as_entire_binding(), color, motion, depth, packed.as_entire_binding()];
    let entries =
        &Vec::from_iter((0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
    let layout = &pipeline.get_bind_group_layout(0);

    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), &[]);
    pass.dispatch_workgroups(render_size.width.div_ceil(GROUP_SIDE), render_size.height.div_ceil(GROUP_SIDE), 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&packed, 0, &readable, 0, size);
    readable
}

pub(super) fn record(
    view: ViewQuery<(RenderedView, &Outlet)>,
    mut pipeline: Local<Option<wgpu::ComputePipeline>>,
    mut render: RenderContext,
) {
    let (parts, outlet) = view.into_inner();
    let (Some(sender), Some(rendered)) = (outlet.sender.clone(), Rendered::of(parts)) else { return };
    let ((_, extracted, _, _), plan) = (parts, rendered.plan);
    let (view, projection) = (extracted.world_from_view.to_matrix().inverse(), extracted.clip_from_view);
    // A writer that has stopped reports its own reason.
    let send = move |pixels| drop(sender.send(Captured { plan, view, projection, pixels }));

    let device = render.render_device().wgpu_device().clone();
    if plan.render_size.area() * size_of::<Packed>() as u64 > device.limits().max_storage_buffer_binding_size {
        return send(Err(format!("the render size, {}, is more than this device can read back", plan.render_size)));
    }
    let encoder = render.command_encoder();
    let buffer = pack(&device, pipeline.get_or_insert_with(|| create_pipeline(&device)), &rendered, encoder);
    encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |mapped| {
        send(mapped.map(|()| buffer).map_err(|error| error.to_string()));
    });
}
