//! A small host: a device, a window, and frames of sliding stripes.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::sleep;
use std::time::Duration;

use ash::vk::{self, ImageLayout as Layout};
use framelift_core::generate::RealFrame;
use framelift_core::stream::{Frame, Queue as _, Ready, Session};
use framelift_core::{Format, Rect, Size};
use framelift_offline::vulkan::{Host, Instance};
use framelift_offline::{GpuOptions, Pixels};
use framelift_pacing::{Config, Display, Mode};
pub use framelift_test_display::eventually;
use framelift_test_display::{Monitor, Picture, headless_surface, stripes};
use framelift_vulkan::objects::{OwnedBuffer, OwnedImage, Place};
use framelift_vulkan::presenter::{Feedback, Presentation, Presenter, PresenterOptions, now_ns};
use framelift_vulkan::stream::{Batch, Queue, StreamImage, SyncPoint};
use framelift_vulkan::{Image, ImageState, to_vk_format};

pub const SIZE: Size = Size::new(64, 32);
pub const FORMAT: Format = Format::Bgra8Unorm;
/// Slow, so that a busy machine keeps up.
pub const REFRESH_HZ: f64 = 40.0;
pub const REFRESH_NS: u64 = 25_000_000;
pub const STEP_PX: f32 = 3.0;

pub struct Rig {
    uploads: Vec<(SyncPoint, Arc<(OwnedImage, OwnedBuffer)>)>,
    pub session: Session<Queue>,
    pub monitor: Arc<Monitor>,
    pub surface: vk::SurfaceKHR,
    pub last_id: u64,
    pub format: Format,
    pub size: Size,
    pub host: Host,
    /// The display runs in real time, so tests take turns.
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Rig {
    pub fn new(feedback: Feedback) -> Self {
        Self::with_validation(feedback, true)
    }

    pub fn with_validation(feedback: Feedback, validation: bool) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = framelift_layer_base::lock(&TURN);
        let mut rig = Self::beside(feedback, validation);
        rig._turn = Some(turn);
        rig
    }

    /// A second rig, for a test that has one.
    pub fn beside(feedback: Feedback, validation: bool) -> Self {
        if validation && !Instance::can_validate(feedback) {
            eprintln!("the validation layer is older than {feedback}, which is tested without it");
            return Self::beside(feedback, false);
        }
        // SAFETY: the caller has the turn; the rig drops the host last, and the session has the queue to itself.
        unsafe {
            let options = GpuOptions { validation, ..GpuOptions::default() };
            let host =
                Host::presenting(framelift_test_display::instance(validation, &[]), &options, &[feedback]).unwrap();
            assert_eq!(host.feedback, feedback);
            let monitor = Monitor::of(&host.instance.raw, host.raw.handle());
            monitor.set_display(Display::fixed(REFRESH_HZ));
            let (session, surface) = (host.session(None).unwrap(), headless_surface(&host.instance));
            Self {
                uploads: Vec::new(),
                session,
                monitor,
                surface,
                last_id: 0,
                format: FORMAT,
                size: SIZE,
                host,
                _turn: None,
            }
        }
    }

    pub fn options(&self, mode: Mode) -> PresenterOptions {
        let pacing = Config { mode, ..Config::default() };
        PresenterOptions { pacing, feedback: self.host.feedback, refresh_hz: Some(REFRESH_HZ), ..Default::default() }
    }

    pub fn presenter(&self, options: &PresenterOptions) -> Presenter {
        self.try_presenter(options).unwrap()
    }

    pub fn try_presenter(&self, options: &PresenterOptions) -> framelift_core::Result<Presenter> {
        // SAFETY: tests drop the presenter before the rig.
        unsafe { Presenter::new(&self.host.instance.entry, &self.session, self.surface, options) }
    }

    fn buffer(&self, bytes: usize) -> OwnedBuffer {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        OwnedBuffer::new(self.session.queue().device(), "pixels", bytes as u64, usage, Place::Host).unwrap()
    }

    unsafe fn change_layout(&self, commands: vk::CommandBuffer, image: &Image, from: Layout, to: Layout) {
        let (all, barriers) =
            (ImageState::GENERAL.stage, [image.barrier(ImageState::any_use(from), ImageState::any_use(to))]);
        // SAFETY: the caller gives a command buffer that is recording.
        unsafe { self.host.raw.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &barriers) }
    }

    /// Starts filling a new image, and does not wait.
    pub fn upload(&mut self, pixels: &Pixels, after: &[SyncPoint]) -> (StreamImage, SyncPoint) {
        use vk::ImageUsageFlags as Usage;
        self.held_images();
        let (queue, usage) = (self.session.queue(), Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let (device, mut staging) = (queue.device(), self.buffer(pixels.bytes.len()));
        let owned = OwnedImage::new(device, "frame", pixels.format, pixels.size, usage).unwrap();
        let (image, resting) = (owned.image, Layout::SHADER_READ_ONLY_OPTIMAL);
        // SAFETY: the rig keeps the image and the buffer until the copy is done and every other share is gone.
        unsafe {
            staging.contents().copy_from_slice(&pixels.bytes);
            let submitted = queue.run(Batch { waits: after, ..Batch::default() }, |commands, _| {
                let (layout, regions) =
                    (Layout::TRANSFER_DST_OPTIMAL, [image.buffer_copy(Rect::new(0, 0, pixels.size), 0)]);
                self.change_layout(commands, &image, Layout::UNDEFINED, layout);
                device.raw().cmd_copy_buffer_to_image(commands, *staging.buffer, image.image, layout, &regions);
                self.change_layout(commands, &image, layout, resting);
                Ok(())
            });
            let (done, owner) = (submitted.unwrap().0, Arc::new((owned, staging)));
            self.uploads.push((done, owner.clone()));
            (StreamImage::new(device, image, resting, owner), done)
        }
    }

    /// Reads a ticket's output after `ready`, and returns when the reading was done.
    pub fn download(&self, output: &StreamImage, ready: SyncPoint) -> (Pixels, SyncPoint) {
        let (queue, image, format) = (self.session.queue(), output.as_ref(), self.format);
        assert_eq!(image.format, to_vk_format(format));
        let mut staging = self.buffer((image.size.area() * u64::from(format.bytes())) as usize);
        // SAFETY: outputs rest in the general layout, and the buffer is read after the wait.
        unsafe {
            let submitted = queue.run(Batch { waits: &[ready], ..Batch::default() }, |commands, _| {
                let (layout, regions) =
                    (Layout::TRANSFER_SRC_OPTIMAL, [image.buffer_copy(Rect::new(0, 0, image.size), 0)]);
                self.change_layout(commands, image, image.before.layout, layout);
                self.host.raw.cmd_copy_image_to_buffer(commands, image.image, layout, *staging.buffer, &regions);
                self.change_layout(commands, image, layout, image.before.layout);
                Ok(())
            });
            let (done, ()) = submitted.unwrap();
            assert!(queue.wait(&done, Duration::from_secs(60)).unwrap());
            (Pixels { format, size: image.size, bytes: staging.contents().to_vec() }, done)
        }
    }

    /// Frees the images that are done with, and counts those that framelift or the test still holds.
    pub fn held_images(&mut self) -> usize {
        let queue = self.session.queue();
        self.uploads
            .retain(|(done, owner)| Arc::strong_count(owner) > 1 || queue.wait(done, Duration::ZERO) == Ok(false));
        self.uploads.iter().filter(|(_, owner)| Arc::strong_count(owner) > 1).count()
    }

    pub fn frame_of(&mut self, pixels: &Pixels, time_ns: u64) -> Frame<Queue> {
        let (image, done) = self.upload(pixels, &[]);
        self.last_id += 1;
        Frame::new(RealFrame::new(self.last_id, time_ns, image), Ready::At(done))
    }

    /// The next frame: the stripes, a step further.
    pub fn frame(&mut self, time_ns: u64) -> Frame<Queue> {
        self.frame_of(&stripes::pixels(self.format, self.size, (self.last_id + 1) as f32 * STEP_PX), time_ns)
    }

    /// Presents a frame when the presenter says to.
    pub fn step(&mut self, presenter: &Presenter) {
        let time_ns = presenter.wait_for_frame_start();
        presenter.present(Presentation::new(self.frame(time_ns))).unwrap();
    }

    /// Presents frames until `count` more generated ones have been presented.
    pub fn generate(&mut self, presenter: &Presenter, count: u64) {
        let before = presenter.status().pacing.presented_generated;
        eventually(|| {
            self.step(presenter);
            presenter.status().pacing.presented_generated >= before + count
        });
    }

    /// Presents `count` frames on the host's own steady clock, and returns each one's time.
    pub fn run_free(&mut self, presenter: &Presenter, period_ns: u64, count: u64) -> Vec<u64> {
        let start_ns = now_ns();
        let times_ns: Vec<_> = (1..=count).map(|index| start_ns + index * period_ns).collect();
        for &time_ns in &times_ns {
            sleep(Duration::from_nanos(time_ns.saturating_sub(now_ns())));
            presenter.present(Presentation::new(self.frame(time_ns))).unwrap();
        }
        times_ns
    }

    /// What the display got since the last call, up to the newest frame, with repeats left out.
    pub fn drain(&mut self) -> Vec<Picture> {
        stripes::drain(&self.monitor, self.last_id as f32 * STEP_PX)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let instance = &self.host.instance;
        // SAFETY: the presenter is gone, so nothing else uses the queue or the surface.
        unsafe {
            self.host.raw.device_wait_idle().unwrap();
            ash::khr::surface::Instance::new(&instance.entry, &instance.raw).destroy_surface(self.surface, None);
        }
    }
}
