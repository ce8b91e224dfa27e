//! The renderer that a game has already.

use framelift_core::{Format, Result, Size};
use framelift_scenes::{FinishFrame, Finished, Finisher};
use framelift_wgpu::{Context, Device, Image, describe_texture, to_wgpu_format};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, CommandEncoder, TextureUsages};

/// As in `stage.wgsl`.
const GROUP_SIDE: u32 = 8;

pub struct Shot {
    pub jitter_px: [f32; 2],
    pub time_s: f32,
    pub previous_time_s: f32,
    /// Depth and motion are right only with 1.
    pub samples_per_side: u8,
}

/// Draws the scene at one size.
pub struct Stage {
    device: wgpu::Device,
    tracer: wgpu::ComputePipeline,
    finisher: Context<Finisher>,
    size: Size,
    /// Colour, depth and motion.
    planes: [Image; 3],
}

pub fn image(device: &Device, format: Format, size: Size) -> Result<Image> {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let format = to_wgpu_format(format).expect("the demo's formats are WebGPU's");
    Image::new(&device.raw().create_texture(&describe_texture("demo", format, size, usage)))
}

pub fn finished(device: &Device, size: Size) -> Result<Finished<Image>> {
    let plane = || image(device, Finisher::FORMAT, size);
    Ok(Finished { scene: plane()?, ui: plane()?, composed: plane()? })
}

impl Stage {
    pub fn new(device: &Device, size: Size) -> Result<Self> {
        let tracer = device.raw().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("stage"),
            layout: None,
            module: &device.raw().create_shader_module(wgpu::include_wgsl!("stage.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let plane = |format| image(device, format, size);
        let planes = [plane(Format::Rgba16Float)?, plane(Format::R32Float)?, plane(Format::Rg32Float)?];
        Ok(Self { device: device.raw().clone(), tracer, finisher: Context::new(device, &())?, size, planes })
    }

    /// Returns linear colour, inverted infinite depth, and motion in pixels.
    pub fn trace(&self, encoder: &mut CommandEncoder, shot: &Shot) -> [Image; 3] {
        let &Shot { jitter_px: [x, y], time_s, previous_time_s, samples_per_side } = shot;
        let constants = [[x, y, time_s, previous_time_s], [samples_per_side.into(); 4]];
        let (contents, usage) = (bytemuck::bytes_of(&constants), wgpu::BufferUsages::UNIFORM);
        let constants = self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let views = self.planes.iter().map(|plane| BindingResource::TextureView(plane.view()));
        let bound = (0..).zip([constants.as_entire_binding()].into_iter().chain(views));
        let entries = &Vec::from_iter(bound.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
        let layout = &self.tracer.get_bind_group_layout(0);

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.tracer);
        pass.set_bind_group(
            0,
            &self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.dispatch_workgroups(self.size.width.div_ceil(GROUP_SIDE), self.size.height.div_ceil(GROUP_SIDE), 1);
        self.planes.clone()
    }

    /// Applies the tone curve, and draws the HUD.
    pub fn finish(
        &mut self,
        encoder: &mut CommandEncoder,
        light: Image,
        hud_time_s: f32,
        output: Finished<Image>,
    ) -> Result<()> {
        self.finisher.record(encoder, &FinishFrame { light, hud_time_s, output })
    }
}
