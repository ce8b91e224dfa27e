//! framelift's demo on WebGPU. `./dev web` builds and serves it, and `./dev test-web` runs it in headless Chromium.

#![cfg(target_family = "wasm")]
#![forbid(unsafe_code)]

mod checks;
mod game;
mod stage;

use std::sync::{Arc, Mutex};

use framelift_core::upscale::UpscaleModel;
use framelift_core::{Rect, Size};
use framelift_scenes::Finisher;
use framelift_wgpu::{Device, to_wgpu_format};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use game::Game;

type Result<T> = std::result::Result<T, JsError>;

/// A moving scene on a canvas.
#[wasm_bindgen]
pub struct Demo {
    device: Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    size: Size,
    game: Game,
    /// A browser reports errors some time after the call.
    error: Arc<Mutex<Option<String>>>,
}

#[wasm_bindgen]
impl Demo {
    /// Opens the GPU with WebGPU's default limits, for a canvas that keeps its size.
    pub async fn open(canvas: HtmlCanvasElement) -> Result<Demo> {
        std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
        let (instance, size) = (wgpu::Instance::default(), Size::new(canvas.width(), canvas.height()));
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let adapter = instance.request_adapter(&Default::default()).await?;
        let required_features = Device::USEFUL_FEATURES & adapter.features();
        let (raw, queue) =
            adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }).await?;
        let error = Arc::new(Mutex::new(None));
        let first = error.clone();
        raw.on_uncaptured_error(Arc::new(move |error| _ = first.lock().unwrap().get_or_insert(error.to_string())));

        let usual = surface.get_default_config(&adapter, size.width, size.height);
        let usual = usual.ok_or_else(|| JsError::new("this GPU cannot draw on a canvas"))?;
        let format = to_wgpu_format(Finisher::FORMAT).expect("wgpu has RGBA8");
        surface.configure(&raw, &wgpu::SurfaceConfiguration { format, usage: wgpu::TextureUsages::COPY_DST, ..usual });
        let device = Device::new(&adapter, &raw, &queue);
        Ok(Self { game: Game::new(&device, size, UpscaleModel::Temporal, 2.0)?, device, queue, surface, size, error })
    }

    /// Starts afresh at another ratio of display size to render size, with the upscaling model of that name.
    pub fn configure(&mut self, ratio: f32, model: &str) -> Result<()> {
        let unknown = |_| JsError::new(&format!("model is {model}; give one that the page lists"));
        let model = model.parse().map_err(unknown)?;
        self.game = Game::new(&self.device, self.size, model, ratio)?;
        Ok(())
    }

    /// Renders the scene at `time_s`, and upscales it.
    pub fn render(&mut self, time_s: f64) -> Result<()> {
        self.submit(|demo, encoder| Ok(demo.game.render(encoder, time_s)?))
    }

    /// Shows the picture `step` of `factor` steps from the frame before the last to the last. All but the final step
    /// are generated.
    pub fn show(&mut self, step: u32, factor: u32) -> Result<()> {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(canvas) | Suboptimal(canvas)) = self.surface.get_current_texture() else {
            return Err(JsError::new("the canvas was lost"));
        };
        self.submit(|demo, encoder| {
            let picture = demo.game.picture(encoder, step, factor)?;
            let (source, extent) = picture.copy(Rect::new(0, 0, demo.size));
            encoder.copy_texture_to_texture(source, canvas.texture.as_image_copy(), extent);
            Ok(())
        })?;
        self.queue.present(canvas);
        Ok(())
    }

    /// The GPU memory of the upscaler and the generator.
    pub fn memory_mib(&self) -> f64 {
        self.game.memory_bytes() as f64 / f64::from(1 << 20)
    }
}

impl Demo {
    fn submit<T>(&mut self, record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T>) -> Result<T> {
        if let Some(error) = &*self.error.lock().unwrap() {
            return Err(JsError::new(error));
        }
        let mut encoder = self.device.raw().create_command_encoder(&Default::default());
        let recorded = record(self, &mut encoder)?;
        self.queue.submit([encoder.finish()]);
        Ok(recorded)
    }
}
