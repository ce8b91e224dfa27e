//! What the browser test asks of the demo.

use framelift_core::Rect;
use framelift_scenes::score::{self, Pixel};
use framelift_wgpu::Image;
use wasm_bindgen::prelude::*;

use crate::stage::{Shot, Stage, finished};
use crate::{Demo, Result};

#[wasm_bindgen]
impl Demo {
    /// What the browser's compiler says against each shader that this device could use. It is stricter than naga.
    pub async fn shader_errors(&self) -> Vec<String> {
        let (mut errors, fast_paths) = (Vec::new(), self.device.capabilities().fast_paths);
        for shader in framelift_core::shaders::ALL {
            for variant in shader.variants.iter().filter(|variant| self.can_store(variant.storage_images)) {
                if !fast_paths.contains(variant.fast_paths) {
                    continue;
                }
                let scope = self.device.raw().push_error_scope(wgpu::ErrorFilter::Validation);
                let source = wgpu::ShaderSource::Wgsl(variant.wgsl().into());
                drop(self.device.raw().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
                if let Some(error) = scope.pop().await {
                    errors.push(format!("{} with {:?}: {error}", shader.name, variant.fast_paths));
                    break;
                }
            }
        }
        errors
    }

    /// The PSNR of the picture that `show` would show, against the scene's truth at `time_s` under the last frame's HUD.
    pub async fn score(&mut self, step: u32, factor: u32, time_s: f32, hud_time_s: f32) -> Result<f64> {
        let (mut stage, truth) = (Stage::new(&self.device, self.size)?, finished(&self.device, self.size)?);
        let picture = self.submit(|demo, encoder| {
            let shot = Shot { jitter_px: [0.0; 2], time_s, previous_time_s: time_s, samples_per_side: 4 };
            let [light, ..] = stage.trace(encoder, &shot);
            stage.finish(encoder, light, hud_time_s, truth.clone())?;
            Ok(demo.game.picture(encoder, step, factor)?)
        })?;
        Ok(score::psnr(&self.read(&picture).await?, &self.read(&truth.composed).await?))
    }
}

impl Demo {
    fn can_store(&self, images: &[(u32, framelift_core::Format)]) -> bool {
        images.iter().all(|&(_, format)| self.device.capabilities().storage_formats.contains(format))
    }

    /// The canvas's width is a multiple of 64, as a copy's rows need.
    async fn read(&mut self, image: &Image) -> Result<Vec<Pixel>> {
        let (size, usage) = (4 * self.size.area(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let buffer = self.device.raw().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        let (sender, mapped) = futures_channel::oneshot::channel();
        self.submit(|demo, encoder| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * demo.size.width), ..Default::default() };
            let (source, extent) = image.copy(Rect::new(0, 0, demo.size));
            encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, extent);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |result| _ = sender.send(result));
            Ok(())
        })?;
        mapped.await??;
        Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)?))
    }
}
