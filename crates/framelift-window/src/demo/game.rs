//! A game's frame, in one command buffer: render small, upscale, draw the panel, tone-map and draw the HUD.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use framelift_core::generate::{Geometry, RealFrame};
use framelift_core::hud::{HudMode, UiPlane};
use framelift_core::stream::{Frame, Queue as _, Ready, Session};
use framelift_core::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler, jitter, render_size};
use framelift_core::{Format, Rect, Result, Size};
use framelift_scenes::{Bar, Dashboard, DashboardFrame, FinishFrame, Finished, Finisher, Planes, Scene, Shot, Tracer};
use framelift_vulkan::objects::OwnedImage;
use framelift_vulkan::presenter::Presentation;
use framelift_vulkan::stream::{Batch, Queue, StreamImage, SyncPoint};
use framelift_vulkan::{Context, Device, Image, ImageState};

use super::controls::Controls;
use crate::window::SCENE_DEPTH;

/// On a slower device the scene runs in slow motion, so that each frame moves as far as a game's would.
const LONGEST_STEP_S: f32 = 0.05;

fn create(device: &Device, format: Format, size: Size) -> Result<OwnedImage> {
    use vk::ImageUsageFlags as Usage;
    OwnedImage::new(device, "demo", format, size, Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC)
}

/// An image that is about to be written whole.
fn fresh(owned: &OwnedImage) -> Image {
    owned.image.states(ImageState::UNDEFINED, ImageState::GENERAL)
}

fn left_half(size: Size) -> Rect {
    Rect::new(0, 0, Size::new(size.width / 2, size.height))
}

/// The images that the presenter reads after the frame. They are reused when it has let go of its share.
struct Handed {
    depth: OwnedImage,
    motion: OwnedImage,
    finished: Finished<OwnedImage>,
}

/// What depends on the display size, the render size and the model.
struct Stage {
    key: (Size, Size, UpscaleModel),
    upscaler: Context<Upscaler>,
    small: OwnedImage,
    reactive: OwnedImage,
    upscaled: OwnedImage,
    view: OwnedImage,
    pool: Vec<Arc<Handed>>,
}

impl Stage {
    fn new(device: &Device, key: (Size, Size, UpscaleModel)) -> Result<Self> {
        let ((display, render, model), formats) = (key, Tracer::formats(&device.capabilities()));
        Ok(Self {
            key,
            upscaler: Context::new(
                device,
                &UpscaleOptions { model, depth: SCENE_DEPTH, ..UpscaleOptions::new(display) },
            )?,
            small: create(device, formats.color, render)?,
            reactive: create(device, formats.reactive, render)?,
            upscaled: create(device, Format::Rgba16Float, display)?,
            view: create(device, Format::Rgba16Float, display)?,
            pool: Vec::new(),
        })
    }

    fn free_images(&mut self, device: &Device) -> Result<Arc<Handed>> {
        if let Some(free) = self.pool.iter().find(|handed| Arc::strong_count(handed) == 1) {
            return Ok(free.clone());
        }
        let ((display, render, _), formats) = (self.key, Tracer::formats(&device.capabilities()));
        let plane = || create(device, Finisher::FORMAT, display);
        let handed = Arc::new(Handed {
            depth: create(device, formats.depth, render)?,
            motion: create(device, formats.motion, render)?,
            finished: Finished { scene: plane()?, ui: plane()?, composed: plane()? },
        });
        self.pool.push(handed.clone());
        Ok(handed)
    }
}

pub struct Game {
    tracer: Context<Tracer>,
    dashboard: Context<Dashboard>,
    finisher: Context<Finisher>,
    stage: Option<Stage>,
    frames: u64,
    last_ns: Option<u64>,
    /// The last frame's scene time, and when the GPU is done with it.
    last: Option<(f32, SyncPoint)>,
    session: Session<Queue>,
}

impl Game {
    pub fn new(session: &Session<Queue>) -> Result<Self> {
        let device = session.queue().device();
        let (tracer, dashboard, finisher) =
            (Context::new(device, &())?, Context::new(device, &())?, Context::new(device, &())?);
        Ok(Self {
            tracer,
            dashboard,
            finisher,
            stage: None,
            frames: 0,
            last_ns: None,
            last: None,
            session: session.clone(),
        })
    }

    pub fn wait_for_last_frame(&self) -> Result<()> {
        self.last.map_or(Ok(true), |(_, done)| self.session.queue().wait(&done, Duration::MAX)).map(drop)
    }

    pub fn render(
        &mut self,
        time_ns: u64,
        size: Size,
        controls: &Controls<'_>,
        lines: [String; Dashboard::LINES],
        bars: Vec<Bar>,
    ) -> Result<Presentation> {
        self.wait_for_last_frame()?;
        let (queue, render) = (self.session.queue(), render_size(size, controls.ratio()));
        let (device, key) = (queue.device(), (size, render, controls.model()));
        let stage = self.stage.take().filter(|stage| stage.key == key).map_or_else(|| Stage::new(device, key), Ok)?;
        let stage = self.stage.insert(stage);
        let handed = stage.free_images(device)?;
        self.frames += 1;

        let step_s = ((time_ns - self.last_ns.replace(time_ns).unwrap_or(time_ns)) as f32 / 1e9).min(LONGEST_STEP_S);
        let (jitter, previous_time_s) = (jitter(self.frames, render, size), self.last.map_or(0.0, |last| last.0));
        let time_s = previous_time_s + step_s;
        let shot = Shot { previous_time_s, ..Shot::new(Scene::default(), time_s, size) }.jittered(render, jitter);
        let Handed { depth, motion, finished: Finished { scene, ui, composed } } = &*handed;
        let (small, upscaled) = (stage.small.image, stage.upscaled.image);
        let planes = Planes {
            color: fresh(&stage.small),
            depth: fresh(depth),
            motion: fresh(motion),
            reactive: fresh(&stage.reactive),
        };
        let upscale = UpscaleFrame::new(small, depth.image, motion.image, jitter, fresh(&stage.upscaled));
        let view = DashboardFrame { upscaled, small, jitter, lines, bars, output: fresh(&stage.view) };
        let output = Finished { scene: fresh(scene), ui: fresh(ui), composed: fresh(composed) };
        let finish = FinishFrame { light: stage.view.image, hud_time_s: time_s, output };
        // SAFETY: every earlier frame is done, and this one is waited for before anything that it uses is dropped. An
        // error ends the demo, so nothing is left to abandon.
        let (done, ()) = unsafe {
            self.tracer.retire(u64::MAX);
            stage.upscaler.retire(u64::MAX);
            self.dashboard.retire(u64::MAX);
            self.finisher.retire(u64::MAX);
            queue.run(Batch::default(), |commands, id| {
                self.tracer.record(commands, id, &(shot, planes))?;
                stage.upscaler.record(commands, id, &upscale)?;
                self.dashboard.record(commands, id, &view)?;
                self.finisher.record(commands, id, &finish)
            })
        }?;
        self.last = Some((time_s, done));

        // SAFETY: `handed` owns the images, which the effects leave in the general layout.
        let share = |image: Image| unsafe { StreamImage::new(device, image, vk::ImageLayout::GENERAL, handed.clone()) };
        let [depth, motion] = [depth, motion].map(|owned| share(owned.image.rect(left_half(render))));
        let [scene, ui, composed] = [scene, ui, composed].map(|owned| share(owned.image));
        let real = |color| RealFrame::new(self.frames, time_ns, color);
        let real = match controls.hud() {
            HudMode::Plane => RealFrame { ui: Some(UiPlane::new(ui)), ..real(scene) },
            HudMode::Hudless => RealFrame { hudless: Some(scene), ..real(composed.clone()) },
            HudMode::None | HudMode::Auto => real(composed.clone()),
        };
        let frame =
            Frame::new(real.with_geometry(Geometry { jitter, ..Geometry::new(depth, motion) }), Ready::At(done));
        let mut presentation = Presentation { composed: Some(composed), ..Presentation::new(frame) };
        // Outside this rectangle a generated frame repeats a real one, which is how the right half stays as rendered.
        (presentation.settings.rect, presentation.settings.hud) = (left_half(size), controls.hud());
        Ok(presentation)
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.wait_for_last_frame();
    }
}
