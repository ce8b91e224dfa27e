//! A Vulkan program that knows nothing of framelift, and draws sliding stripes.

use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use ash::{khr, vk};
use framelift_core::{Format, Size};
use framelift_layer::settings::CONFIG_VARIABLE;
use framelift_offline::Pixels;
use framelift_offline::vulkan::Instance;
use framelift_pacing::Display;
use framelift_test_display::{
    FAMILIES, Monitor, Picture, add_manifest, built_library, eventually, headless_surface, stripes,
};
use framelift_vulkan::objects::{Owned, OwnedBuffer};
use framelift_vulkan::{Device, Image, ImageState, Place, to_vk_format};

pub const LAYER: &CStr = c"VK_LAYER_FRAMELIFT_generation_64";
pub const SIZE: Size = Size::new(64, 32);
pub const STEP_PX: f32 = 3.0;
pub const FORMAT: Format = Format::Bgra8Unorm;
pub const DOUBLE: &str = "factor = 2\nrefresh_hz = 60";
pub const OUT_OF_DATE: vk::Result = vk::Result::ERROR_OUT_OF_DATE_KHR;
const PRESENTABLE: ImageState =
    ImageState { access: vk::AccessFlags::empty(), ..ImageState::any_use(vk::ImageLayout::PRESENT_SRC_KHR) };

static CONFIG: LazyLock<PathBuf> = LazyLock::new(|| {
    add_manifest("framelift", &framelift_layer::manifest(built_library("framelift_layer").to_str().unwrap(), 64));
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("layer-{}.toml", std::process::id()));
    // SAFETY: the caller has the turn, so no other thread is in Vulkan.
    unsafe { std::env::set_var(CONFIG_VARIABLE, &path) };
    path
});

pub fn configure(settings: &str) {
    std::fs::write(&*CONFIG, settings).unwrap();
}

/// The display runs in real time and there is one settings file, so tests take turns.
pub fn take_turn(settings: &str) -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = framelift_layer_base::lock(&TURN);
    configure(settings);
    turn
}

pub struct Gpu {
    pub raw: ash::Device,
    pub swapchains: khr::swapchain::Device,
    pub queue: vk::Queue,
    pub monitor: Arc<Monitor>,
    pub physical_device: vk::PhysicalDevice,
    /// Only to create buffers and semaphores with.
    pub device: Device,
    pool: vk::CommandPool,
    pub instance: Instance,
}

impl Gpu {
    pub fn new() -> Arc<Self> {
        Self::with(true, &[LAYER], &[], std::ptr::null())
    }

    /// It takes every queue that can render, so the layer has to share one.
    pub fn with(
        validation: bool,
        layers: &[&CStr],
        extensions: &[&CStr],
        features: *const std::ffi::c_void,
    ) -> Arc<Self> {
        Self::with_queues(&[FAMILIES[0].1], validation, layers, extensions, features)
    }

    /// `counts` has the number of queues to take from each family.
    pub fn with_queues(
        counts: &[u32],
        validation: bool,
        layers: &[&CStr],
        extensions: &[&CStr],
        features: *const std::ffi::c_void,
    ) -> Arc<Self> {
        // SAFETY: the caller has the turn and gives a valid chain; each call takes what the calls before it made.
        unsafe {
            let instance = framelift_test_display::instance(validation, layers);
            let (physical_device, _) = instance.devices().unwrap()[0];
            // A group is of the one device twice over, which only the validation layer minds.
            let members = [physical_device; 2];
            if let Some(group) = framelift_layer_base::find::<vk::DeviceGroupDeviceCreateInfo<'_>>(features) {
                ((*group).physical_device_count, (*group).p_physical_devices) = (2, members.as_ptr());
            }
            let describe = |(family, &count)| {
                let info = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
                info.queue_priorities(&[1.0; 2][..count as usize])
            };
            let queues: Vec<_> = (0..).zip(counts).map(describe).collect();
            let names: Vec<_> = extensions.iter().chain([&khr::swapchain::NAME]).map(|name| name.as_ptr()).collect();
            let info = vk::DeviceCreateInfo { p_next: features, ..Default::default() };
            let info = info.queue_create_infos(&queues).enabled_extension_names(&names);
            let raw = instance.raw.create_device(physical_device, &info, None).unwrap();
            let monitor = Monitor::of(&instance.raw, raw.handle());
            monitor.set_display(Display::fixed(60.0));
            let pool = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            Arc::new(Self {
                swapchains: khr::swapchain::Device::new(&instance.raw, &raw),
                queue: raw.get_device_queue(0, 0),
                device: Device::new(&instance.raw, physical_device, &raw, Default::default()).unwrap(),
                pool: raw.create_command_pool(&pool, None).unwrap(),
                monitor,
                physical_device,
                raw,
                instance,
            })
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every window holds a share, so all are gone.
        unsafe {
            self.raw.destroy_command_pool(self.pool, None);
            self.raw.destroy_device(None);
        }
    }
}

/// Records either half of a presentable image's transfer from the rendering family to `family`.
pub unsafe fn hand_over(raw: &ash::Device, commands: vk::CommandBuffer, image: &Image, family: u32) {
    let barriers = [image.barrier(PRESENTABLE, PRESENTABLE).src_queue_family_index(0).dst_queue_family_index(family)];
    // SAFETY: the caller gives a command buffer that is recording.
    unsafe {
        raw.cmd_pipeline_barrier(
            commands,
            PRESENTABLE.stage,
            PRESENTABLE.stage,
            Default::default(),
            &[],
            &[],
            &barriers,
        )
    }
}

/// What drawing into one image needs. It is reused when that image is acquired again.
struct Slot {
    image: Image,
    commands: vk::CommandBuffer,
    pixels: OwnedBuffer,
    acquired: Owned<vk::Semaphore>,
    drawn: Owned<vk::Semaphore>,
    done: Owned<vk::Fence>,
}

pub struct Window {
    pub swapchain: vk::SwapchainKHR,
    pub info: vk::SwapchainCreateInfoKHR<'static>,
    pub frames: u32,
    /// The queue that presents.
    pub queue: vk::Queue,
    /// If that is of another family: the family, to which drawing releases the image.
    pub released_to: Option<u32>,
    slots: Vec<Slot>,
    spare: Owned<vk::Semaphore>,
    pub gpu: Arc<Gpu>,
}

impl Window {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self::with(gpu, to_vk_format(FORMAT), vk::ColorSpaceKHR::SRGB_NONLINEAR, SIZE)
    }

    pub fn with(gpu: &Arc<Gpu>, format: vk::Format, color_space: vk::ColorSpaceKHR, size: Size) -> Self {
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(headless_surface(&gpu.instance))
            .min_image_count(3)
            .image_format(format)
            .image_color_space(color_space)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::MAILBOX);
        let (swapchain, spare) =
            (vk::SwapchainKHR::null(), gpu.monitor.faults.spare(|| Owned::binary(&gpu.device)).unwrap());
        let mut window = Self {
            swapchain,
            info,
            frames: 0,
            queue: gpu.queue,
            released_to: None,
            slots: Vec::new(),
            spare,
            gpu: gpu.clone(),
        };
        window.recreate(size);
        window
    }

    pub fn size(&self) -> Size {
        Size::new(self.info.image_extent.width, self.info.image_extent.height)
    }

    fn free_slots(&mut self) {
        let Gpu { raw, pool, .. } = &*self.gpu;
        // SAFETY: after the wait, nothing of the program's is in use.
        unsafe {
            raw.device_wait_idle().unwrap();
            self.slots.drain(..).for_each(|slot| raw.free_command_buffers(*pool, &[slot.commands]));
        }
    }

    pub fn recreate(&mut self, size: Size) {
        self.free_slots();
        let Gpu { raw, swapchains, device, pool, monitor, .. } = &*self.gpu;
        self.info.image_extent = vk::Extent2D { width: size.width, height: size.height };
        // SAFETY: each call takes what the calls before it made.
        unsafe {
            let new = swapchains.create_swapchain(&self.info.old_swapchain(self.swapchain), None).unwrap();
            swapchains.destroy_swapchain(std::mem::replace(&mut self.swapchain, new), None);
            let commands = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            let slot = |image| Slot {
                image: Image::new(image, vk::ImageView::null(), self.info.image_format, size, self.info.image_usage),
                commands: raw.allocate_command_buffers(&commands).unwrap()[0],
                pixels: OwnedBuffer::new(
                    device,
                    "game",
                    8 * size.area(),
                    vk::BufferUsageFlags::TRANSFER_SRC,
                    Place::Host,
                )
                .unwrap(),
                acquired: Owned::binary(device).unwrap(),
                drawn: Owned::binary(device).unwrap(),
                done: Owned::new(device, "testing", raw.create_fence(&signalled, None)).unwrap(),
            };
            let images = swapchains.get_swapchain_images(new).unwrap();
            self.slots = monitor.faults.spare(|| images.into_iter().map(slot).collect());
        }
    }

    pub fn acquire(&mut self, timeout_ns: u64) -> Result<u32, vk::Result> {
        let Gpu { raw, swapchains, monitor, .. } = &*self.gpu;
        // SAFETY: the spare semaphore is unsignalled, and its last wait is done.
        unsafe {
            let (index, _) =
                swapchains.acquire_next_image(self.swapchain, timeout_ns, *self.spare, vk::Fence::null())?;
            let slot = &mut self.slots[index as usize];
            monitor.faults.spare(|| raw.wait_for_fences(&[*slot.done], true, u64::MAX)).unwrap();
            std::mem::swap(&mut slot.acquired, &mut self.spare);
            Ok(index)
        }
    }

    /// Fills an acquired image, and returns the semaphore for its present.
    pub fn draw(&mut self, index: u32, bytes: &[u8]) -> vk::Semaphore {
        let (Gpu { raw, queue, monitor, .. }, slot) = (&*self.gpu, &mut self.slots[index as usize]);
        let (written, all) = (ImageState::any_use(vk::ImageLayout::TRANSFER_DST_OPTIMAL), ImageState::GENERAL.stage);
        // SAFETY: the image is acquired, and the slot's last submission is done.
        monitor.faults.spare(|| unsafe {
            slot.pixels.contents()[..bytes.len()].copy_from_slice(bytes);
            let Slot { image, commands, pixels, acquired, drawn, done } = &*slot;
            let change = |from, to| {
                raw.cmd_pipeline_barrier(*commands, all, all, Default::default(), &[], &[], &[image.barrier(from, to)])
            };
            raw.begin_command_buffer(*commands, &Default::default()).unwrap();
            change(ImageState::UNDEFINED, written);
            let regions = [image.buffer_copy(framelift_core::Rect::new(0, 0, image.size), 0)];
            raw.cmd_copy_buffer_to_image(*commands, *pixels.buffer, image.image, written.layout, &regions);
            change(written, PRESENTABLE);
            if let Some(family) = self.released_to {
                hand_over(raw, *commands, image, family);
            }
            raw.end_command_buffer(*commands).unwrap();
            raw.reset_fences(&[**done]).unwrap();
            let (waits, stages, buffers, signals) = ([**acquired], [all], [*commands], [**drawn]);
            let batch = vk::SubmitInfo::default().wait_semaphores(&waits).wait_dst_stage_mask(&stages);
            raw.queue_submit(*queue, &[batch.command_buffers(&buffers).signal_semaphores(&signals)], **done).unwrap();
            **drawn
        })
    }

    /// Waits until the GPU has filled the image.
    pub fn await_drawing(&self, index: u32) {
        // SAFETY: `draw` has submitted the fence.
        unsafe { self.gpu.raw.wait_for_fences(&[*self.slots[index as usize].done], true, u64::MAX) }.unwrap();
    }

    /// The next picture: the stripes, a step further.
    pub fn next_stripes(&mut self) -> Pixels {
        self.frames += 1;
        stripes::pixels(FORMAT, self.size(), self.frames as f32 * STEP_PX)
    }

    pub fn present(&self, index: u32, drawn: vk::Semaphore, next: *const std::ffi::c_void) -> Result<bool, vk::Result> {
        let (waits, swapchains, indices) = ([drawn], [self.swapchain], [index]);
        let info = vk::PresentInfoKHR { p_next: next, ..Default::default() };
        let info = info.wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is acquired and drawn, and the caller gives a valid chain.
        unsafe { self.gpu.swapchains.queue_present(self.queue, &info) }
    }

    /// Shows a picture. It fails if the swapchain is out of date.
    pub fn show(&mut self, bytes: &[u8]) -> Result<bool, vk::Result> {
        let index = self.acquire(u64::MAX)?;
        let drawn = self.draw(index, bytes);
        self.present(index, drawn, std::ptr::null())
    }

    pub fn step(&mut self) -> Result<bool, vk::Result> {
        let pixels = self.next_stripes();
        self.show(&pixels.bytes)
    }

    /// What the display got since the last call, up to the newest frame, with repeats left out.
    pub fn drain(&self) -> Vec<Picture> {
        stripes::drain(&self.gpu.monitor, self.frames as f32 * STEP_PX)
    }

    pub fn image(&self, index: u32) -> &Image {
        &self.slots[index as usize].image
    }

    /// Plays a frame, and returns whether it came through the presenter, which unlike the program uses FIFO.
    pub fn is_taken_over(&mut self) -> bool {
        self.step().is_err() || self.drain().last().unwrap().mode == vk::PresentModeKHR::FIFO
    }

    /// Plays until some run of pictures divides the program's frames evenly by `factor`.
    pub fn reach_factor(&mut self, factor: u32) {
        eventually(|| {
            (0..8).for_each(|_| _ = self.step().unwrap());
            let steps_px = stripes::steps_px(&self.drain());
            steps_px.windows(6).any(|run| run.iter().all(|step_px| (step_px - STEP_PX / factor as f32).abs() < 0.2))
        });
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.free_slots();
        let Gpu { swapchains, instance, .. } = &*self.gpu;
        // SAFETY: the device is idle.
        unsafe {
            swapchains.destroy_swapchain(self.swapchain, None);
            khr::surface::Instance::new(&instance.entry, &instance.raw).destroy_surface(self.info.surface, None);
        }
    }
}
