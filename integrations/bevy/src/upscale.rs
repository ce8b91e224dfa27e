//! Keeps an upscaler for each view, and records it into Bevy's commands.

use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::{Texture, TextureId};
use bevy::render::renderer::{RenderAdapter, RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::view::{ExtractedView, ViewTarget};
use framelift::upscale::{UpscaleFrame, UpscaleOptions, Upscaler};
use framelift::wgpu::{Context, Device, Image};
use framelift::{Error, Rect, Result, Size};

use crate::camera::{FramePlan, Planned};

/// Both main textures, and two turns of depth and motion.
const KEPT_IMAGES: usize = 6;

/// A view's upscaler, or why there is none.
#[derive(Component)]
pub struct ViewUpscaler {
    options: UpscaleOptions,
    context: Result<Context<Upscaler>>,
    /// The newest last. framelift caches its bind groups by these.
    images: Vec<(TextureId, Image)>,
}

pub fn prepare(
    views: Query<(Entity, &Planned, Option<&ViewUpscaler>)>,
    adapter: Res<RenderAdapter>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut commands: Commands,
) {
    for (entity, planned, current) in &views {
        let Some(plan) = planned.0 else {
            commands.entity(entity).remove::<ViewUpscaler>();
            continue;
        };
        // Once on, sharpening stays, so that a slider which passes through 0 costs no history.
        let sharpening = plan.sharpness > 0.0 || current.is_some_and(|current| current.options.sharpening);
        let options = UpscaleOptions { model: plan.model, sharpening, ..UpscaleOptions::new(plan.display_size) };
        if current.is_none_or(|current| current.options != options) {
            let context = Context::new(&Device::new(&adapter, device.wgpu_device(), &queue), &options);
            commands.entity(entity).insert(ViewUpscaler { options, context, images: Vec::new() });
        }
    }
}

/// What the main passes left for the upscaler.
pub struct Rendered<'a> {
    pub plan: FramePlan,
    pub origin: UVec2,
    pub color: &'a Texture,
    pub depth: &'a Texture,
    pub motion: &'a Texture,
}

/// The parts of a view that [`Rendered`] is made of.
pub type RenderedView = (&'static Planned, &'static ExtractedView, &'static ViewTarget, &'static ViewPrepassTextures);

impl<'a> Rendered<'a> {
    pub fn of(
        (planned, view, target, prepass): (&Planned, &ExtractedView, &'a ViewTarget, &'a ViewPrepassTextures),
    ) -> Option<Self> {
        Some(Self {
            plan: planned.0?,
            origin: view.viewport.xy(),
            color: target.main_texture(),
            depth: &prepass.depth.as_ref()?.texture.texture,
            motion: &prepass.motion_vectors.as_ref()?.texture.texture,
        })
    }

    /// Bevy's motion is current minus previous, in shares of the picture.
    pub fn motion_scale(&self) -> [f32; 2] {
        self.plan.render_size.to_f32().map(|side| -side)
    }
}

impl ViewUpscaler {
    fn image(&mut self, texture: &Texture, origin: UVec2, size: Size) -> Result<Image> {
        let known = self.images.iter().position(|(id, _)| *id == texture.id());
        let image = known.map_or_else(|| Image::new(texture), |index| Ok(self.images.remove(index).1))?;
        self.images.push((texture.id(), image.clone()));
        self.images.drain(..self.images.len().saturating_sub(KEPT_IMAGES));
        Ok(image.rect(Rect { x: origin.x, y: origin.y, size }))
    }

    fn record(
        &mut self,
        rendered: &Rendered,
        output: &Texture,
        exposure: f32,
        render: &mut RenderContext,
    ) -> Result<()> {
        let Rendered { plan, origin, .. } = *rendered;
        let [color, depth, motion] = [rendered.color, rendered.depth, rendered.motion]
            .map(|texture| self.image(texture, origin, plan.render_size));
        let output = self.image(output, origin, plan.display_size)?;
        let frame = UpscaleFrame {
            motion_scale: rendered.motion_scale(),
            // Bevy's shaders have applied the camera's exposure already.
            pre_exposure: exposure,
            sharpness: plan.sharpness,
            reset: plan.reset,
            ..UpscaleFrame::new(color?, depth?, motion?, plan.jitter, output)
        };
        self.context.as_mut().map_err(|error| Error::clone(error))?.record(render.command_encoder(), &frame)
    }
}

pub fn record(view: ViewQuery<(RenderedView, &ExtractedCamera, &mut ViewUpscaler)>, mut render: RenderContext) {
    let (view, camera, mut upscaler) = view.into_inner();
    let Some(rendered) = Rendered::of(view) else { return };
    let (_, _, target, _) = view;
    let output = target.post_process_write().destination_texture;
    if let Err(error) = upscaler.record(&rendered, output, camera.exposure, &mut render) {
        error_once!("framelift cannot upscale this camera: {error}");
        // Turning the textures back shows the small picture, and not an old one.
        target.post_process_write();
    }
}
