//! A device above the layer that counts its objects and makes it fail, with inputs for any effect.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use framelift::stream::Session;
use framelift::vulkan::stream::Queue;
use framelift::{Format, Rect, Size};
use framelift_offline::vulkan::Host;
use framelift_offline::{Backend, Gpu, GpuOptions, Pixels, Texture};
use framelift_test_display::{LAYER_NAME, Monitor};

/// The size of frames, unless a test varies it.
pub const SIZE: Size = Size::new(24, 12);
/// The largest frame.
pub const LARGEST: Size = Size::new(41, 23);
/// The view slides over this many pixels, and starts again.
const PAN_PX: u32 = 16;

/// Memory is measured for the whole process, and opening a stage sets variables, so tests take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Stage {
    /// `None` on wgpu.
    pub session: Option<Session<Queue>>,
    /// Two of the same, because a stream takes no image twice.
    colors: [Texture; 2],
    pub depth: Texture,
    pub motion: Texture,
    pub normals: Texture,
    pub mask: Texture,
    pub distance: Texture,
    pub monitor: Arc<Monitor>,
    pub gpu: Gpu,
}

impl Stage {
    /// The caller has the turn.
    pub fn vulkan(validation: bool) -> Self {
        // SAFETY: the caller has the turn; the stage drops the session before the GPU, and uses the queue on one thread.
        unsafe {
            let (instance, options) =
                (framelift_test_display::instance(validation, &[]), GpuOptions { validation, ..Default::default() });
            let host = Host::presenting(instance, &options, &[]).unwrap();
            let (monitor, session) = (Monitor::of(&host.instance.raw, host.raw.handle()), host.session(None).unwrap());
            Self::new(Gpu::on_vulkan(host).unwrap(), monitor, Some(session))
        }
    }

    /// The caller has the turn.
    pub fn wgpu() -> Self {
        let (variable, folders) = framelift_test_display::layer_path();
        // SAFETY: the caller has the turn, and the device is only looked at.
        unsafe {
            std::env::set_var(variable, folders);
            std::env::set_var("VK_INSTANCE_LAYERS", LAYER_NAME.to_str().unwrap());
            let gpu = Gpu::open(&GpuOptions { backend: Backend::Wgpu, ..Default::default() }).unwrap();
            std::env::remove_var("VK_INSTANCE_LAYERS");
            let raw = gpu.wgpu_device().unwrap().raw().as_hal::<wgpu::hal::api::Vulkan>().unwrap();
            let monitor = Monitor::of(raw.shared_instance().raw_instance(), raw.raw_device().handle());
            drop(raw);
            Self::new(gpu, monitor, None)
        }
    }

    fn new(gpu: Gpu, monitor: Arc<Monitor>, session: Option<Session<Queue>>) -> Self {
        let size = Size::new(LARGEST.width + PAN_PX, LARGEST.height);
        let flat = |format, value| gpu.texture_from(&Pixels::from_fn(format, size, |_, _| value)).unwrap();
        let marble = Pixels::from_fn(Format::Rgba16Float, size, |x, y| {
            [0.7, 0.9, 1.3, 0.0].map(|pitch| 0.5 + 0.4 * (pitch * x as f32 + 2.0 * (0.6 * y as f32).sin()).cos())
        });
        Self {
            colors: [(); 2].map(|()| gpu.texture_from(&marble).unwrap()),
            depth: flat(Format::R32Float, [0.25; 4]),
            motion: flat(Format::Rgba16Float, [1.0, 0.0, 0.0, 0.0]),
            normals: flat(Format::Rgba16Float, [0.0, 0.0, 1.0, 0.6]),
            mask: flat(Format::R8Unorm, [0.2; 4]),
            distance: flat(Format::R16Float, [2.0; 4]),
            session,
            monitor,
            gpu,
        }
    }

    /// Frame `id` of a pan.
    pub fn color(&self, id: u64, size: Size) -> Texture {
        self.colors[id as usize % 2].rect(Rect::new(id as u32 % PAN_PX, 0, size))
    }

    /// Waits for all work, and frees what dropped streams held.
    pub fn settle(&self) {
        if let Some(session) = &self.session {
            assert!(session.queue().flush().unwrap() && session.collect());
        }
        self.gpu.finish().unwrap();
    }
}

/// The top left corner of a texture.
pub fn corner(texture: &Texture, size: Size) -> Texture {
    texture.rect(Rect::new(0, 0, size))
}
