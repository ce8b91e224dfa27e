//! A host with a device, images and commands of its own.

use std::ptr::null_mut;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use ash::vk;
use framelift::vulkan::objects::{OwnedBuffer, OwnedImage, Place};
use framelift::vulkan::presenter::Feedback;
use framelift::vulkan::{Device, DeviceOptions, Image, ImageState};
use framelift::{Error, Format, Rect, Size};
use framelift_c::{device::*, image::*, queue::fl_queue_desc};
use framelift_offline::vulkan::{Host, Queue};
use framelift_offline::{FeatureLevel, GpuOptions, Pixels};
use framelift_test_display::Monitor;

use crate::{init, ok};

/// A device that can present to the test display.
pub fn open() -> (Host, fl_device_desc) {
    open_with(true)
}

fn open_with(validation: bool) -> (Host, fl_device_desc) {
    // SAFETY: every test comes here before it uses Vulkan, and waits until this has returned.
    static INSTALLED: LazyLock<()> = LazyLock::new(|| drop(unsafe { framelift_test_display::instance(false, &[]) }));
    LazyLock::force(&INSTALLED);
    let options = GpuOptions { features: FeatureLevel::Baseline, validation, ..Default::default() };
    // SAFETY: this is not the first call.
    let instance = unsafe { framelift_test_display::instance(validation, &[]) };
    let host = Host::presenting(instance, &options, &[Feedback::DisplayTiming]).unwrap();
    let desc = init!(fl_device_desc {
        get_instance_proc_addr: Some(host.instance.entry.static_fn().get_instance_proc_addr),
        instance: host.instance.raw.handle(),
        physical_device: host.physical_device,
        device: host.raw.handle(),
    });
    (host, desc)
}

pub struct Rig {
    pub device: *mut fl_device,
    pub desc: fl_device_desc,
    queue: Mutex<Queue>,
    images: Vec<(OwnedImage, OwnedBuffer, Format)>,
    pub wrapped: Device,
    pub host: Host,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_validation(true)
    }

    pub fn with_validation(validation: bool) -> Self {
        let ((host, desc), mut device) = (open_with(validation), null_mut());
        // SAFETY: the host is dropped last, and its queue is the rig's.
        unsafe {
            ok(fl_device_create(&desc, &mut device));
            let wrapped = host.wrap(DeviceOptions::default()).unwrap();
            let queue = Queue::new(&wrapped, host.queue_family).unwrap().into();
            Self { device, desc, queue, images: Vec::new(), wrapped, host }
        }
    }

    pub fn monitor(&self) -> Arc<Monitor> {
        // SAFETY: the instance has the test display.
        unsafe { Monitor::of(&self.host.instance.raw, self.host.raw.handle()) }
    }

    /// Describes the one queue, which a test leaves alone while framelift has it.
    pub fn queue_desc(&self) -> fl_queue_desc {
        let family = self.host.queue_family;
        // SAFETY: the device has that queue.
        init!(fl_queue_desc { queue: unsafe { self.host.raw.get_device_queue(family, 0) }, family: family })
    }

    /// Has `record` write commands that are never submitted.
    pub fn rehearse(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let withheld = self.queue().submit::<()>(|commands, _| {
            record(commands);
            Err(Error::Backend("withheld".into()))
        });
        assert_eq!(withheld, Err(Error::Backend("withheld".into())));
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap()
    }

    /// Submits what `record` writes, between full barriers, and waits.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let ImageState { stage, access, .. } = ImageState::GENERAL;
        let (memory, or_host) = (
            [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)],
            stage | vk::PipelineStageFlags::HOST,
        );
        // SAFETY: the command buffer is recording.
        let barrier = |commands| unsafe {
            self.host.raw.cmd_pipeline_barrier(commands, stage, or_host, Default::default(), &memory, &[], &[]);
        };
        let submitted = self.queue().submit(|commands, _| {
            barrier(commands);
            record(commands);
            barrier(commands);
            Ok(())
        });
        submitted.and_then(|()| self.queue().finish()).unwrap();
    }

    /// Copies in the direction that `layout` is for, and leaves the image in the general one.
    fn copy(&self, image: &Image, buffer: &OwnedBuffer, before: ImageState, layout: vk::ImageLayout) {
        let (raw, during, whole) =
            (&self.host.raw, ImageState::any_use(layout), [image.buffer_copy(Rect::new(0, 0, image.size), 0)]);
        // SAFETY: the image is in state `before`, and the buffer is as large.
        self.run(|commands| unsafe {
            let change = |from, to| {
                raw.cmd_pipeline_barrier(
                    commands,
                    during.stage,
                    during.stage,
                    Default::default(),
                    &[],
                    &[],
                    &[image.barrier(from, to)],
                )
            };
            change(before, during);
            match layout {
                vk::ImageLayout::TRANSFER_DST_OPTIMAL => {
                    raw.cmd_copy_buffer_to_image(commands, *buffer.buffer, image.image, layout, &whole)
                }
                _ => raw.cmd_copy_image_to_buffer(commands, image.image, layout, *buffer.buffer, &whole),
            }
            change(during, ImageState::GENERAL);
        });
    }

    /// An image in the general layout, whose pixel (x, y) is what `pixel` says.
    pub fn image(&mut self, format: Format, size: Size, pixel: impl Fn(f32, f32) -> [f32; 4]) -> fl_image {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let pixels = Pixels::from_fn(format, size, |x, y| pixel(x as f32, y as f32));
        let owned = OwnedImage::new(&self.wrapped, "image", format, size, usage).unwrap();
        let both_ways = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let mut staging =
            OwnedBuffer::new(&self.wrapped, "pixels", pixels.bytes.len() as u64, both_ways, Place::Host).unwrap();
        // SAFETY: the buffer is idle, and as large as the image.
        unsafe { staging.contents() }.copy_from_slice(&pixels.bytes);
        self.copy(&owned.image, &staging, ImageState::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let image = owned.image;
        self.images.push((owned, staging, format));
        let before = fl_image_state { layout: vk::ImageLayout::GENERAL, ..Default::default() };
        let Image { image, view, format, .. } = image;
        fl_image { image, view, format, usage, size: size.into(), before, ..Default::default() }
    }

    pub fn read(&mut self, image: &fl_image) -> Vec<[f32; 4]> {
        let index = self.images.iter().position(|(owned, ..)| owned.image.image == image.image).unwrap();
        let &(ref owned, ref staging, format) = &self.images[index];
        self.copy(&owned.image, staging, ImageState::GENERAL, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        // SAFETY: the copy has finished.
        Pixels { format, size: image.size.into(), bytes: unsafe { self.images[index].1.contents() }.to_vec() }.to_rgba()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        fl_device_destroy(self.device);
    }
}
