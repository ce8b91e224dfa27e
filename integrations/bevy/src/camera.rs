//! The camera's component, and what it asks of Bevy before each frame.

use bevy::camera::{Hdr, MainPassResolutionOverride};
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass};
use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::camera::{MipBias, TemporalJitter};
use bevy::render::extract_component::ExtractComponent;
use bevy::render::sync_component::SyncComponent;
use framelift::Size;
use framelift::upscale::{self, Preset, UpscaleModel};

use crate::upscale::ViewUpscaler;

/// Renders a 3D camera at a lower resolution, and upscales it before post-processing. It also anti-aliases, so it
/// turns MSAA off and takes the place of TAA. Any field may change at any time.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Camera3d, Hdr, DepthPrepass, MotionVectorPrepass, TemporalJitter, MipBias, Planned)]
pub struct Upscale {
    /// The viewport's size over the render size: 1 only anti-aliases, and the models know up to 3. The default is 1.5.
    pub ratio: f32,
    /// The model. A camera that is not a perspective one gets the spatial model, since Bevy cannot jitter it.
    pub model: UpscaleModel,
    /// Sharpening, from 0, the default, to 1.
    pub sharpness: f32,
    /// Set this at a cut. It lasts one frame.
    pub reset: bool,
}

impl From<Preset> for Upscale {
    fn from(preset: Preset) -> Self {
        Self { ratio: preset.ratio(), model: UpscaleModel::Auto, sharpness: 0.0, reset: false }
    }
}

impl Default for Upscale {
    fn default() -> Self {
        Preset::Quality.into()
    }
}

/// How this frame is to be rendered and upscaled.
#[derive(Clone, Copy, Debug)]
pub struct FramePlan {
    pub render_size: Size,
    pub display_size: Size,
    pub model: UpscaleModel,
    pub jitter: [f32; 2],
    pub sharpness: f32,
    pub reset: bool,
    pub time_ns: u64,
}

/// Empty while the camera draws nothing.
#[derive(Component, Clone, Default)]
pub struct Planned(pub Option<FramePlan>);

impl SyncComponent for Planned {
    type Target = (Self, ViewUpscaler, MainPassResolutionOverride);
}

impl ExtractComponent for Planned {
    type QueryData = &'static Self;
    type QueryFilter = ();
    type Out = Self;

    fn extract_component(planned: &Self) -> Option<Self> {
        Some(planned.clone())
    }
}

type Settings<'a> = (&'a mut TemporalJitter, &'a mut MipBias, &'a mut Msaa);

pub fn plan(
    mut cameras: Query<(&mut Upscale, &mut Planned, &Camera, &Projection, Settings)>,
    frame_count: Res<FrameCount>,
    time: Res<Time<Real>>,
) {
    for (mut asked, mut planned, camera, projection, (mut bevy_jitter, mut mip_bias, mut msaa)) in &mut cameras {
        msaa.set_if_neq(Msaa::Off);
        let was_drawn = planned.0.take().is_some();
        let viewport = camera.physical_viewport_size().filter(|size| camera.is_active && size.min_element() > 0);
        let Some(display_size) = viewport.map(|size| Size::new(size.x, size.y)) else { continue };
        if !(asked.ratio >= 1.0 && (0.0..=1.0).contains(&asked.sharpness)) {
            warn_once!(
                "{:?} is out of range, and is clamped; give a ratio of 1 or more, and a sharpness of 0 to 1",
                *asked
            );
        }
        let render_size = upscale::render_size(display_size, asked.ratio);
        let model = if projection.is_perspective() { asked.model } else { UpscaleModel::Spatial };
        let (mut jitter, mut bias) = ([0.0; 2], 0.0);
        if model != UpscaleModel::Spatial {
            jitter = upscale::jitter(frame_count.0.into(), render_size, display_size);
            bias = upscale::mip_bias(render_size, display_size);
        }
        // Bevy's offset moves the picture the opposite way.
        (bevy_jitter.offset, mip_bias.0) = (-Vec2::from(jitter), bias);
        planned.0 = Some(FramePlan {
            render_size,
            display_size,
            model,
            jitter,
            sharpness: if asked.sharpness > 0.0 { asked.sharpness.min(1.0) } else { 0.0 },
            reset: std::mem::take(&mut asked.bypass_change_detection().reset) || !was_drawn,
            time_ns: time.elapsed().as_nanos() as u64,
        });
    }
}

/// Without the upscaler, jitter and a mip bias would only make the picture shimmer. They are zeroed, not removed,
/// since whatever takes its place may need them.
pub fn restore(removed: On<Remove, Upscale>, mut cameras: Query<(&mut Planned, &mut TemporalJitter, &mut MipBias)>) {
    if let Ok((mut planned, mut jitter, mut mip_bias)) = cameras.get_mut(removed.entity) {
        (planned.0, jitter.offset, mip_bias.0) = (None, Vec2::ZERO, 0.0);
    }
}
