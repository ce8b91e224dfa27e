use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use framelift_core::generate::{GenerateFrame, GenerateOptions, Generated, Generator};
use framelift_core::{Capabilities, Error, Format, FormatSet, Result, Size, ensure_within, stream};

use super::commands::Commands;
use super::{Batch, QueueLock, StreamImage, SyncPoint};
use crate::objects::{Owned, OwnedImage};
use crate::pipelines::Pipeline;
use crate::{Context, Device, ImageState, error, to_vk_format};

/// Work that is not done after this long waits for a signal that will never come.
const TEARDOWN_TIMEOUT: Duration = Duration::from_secs(10);

/// The queue that the host lends.
#[derive(Clone)]
pub struct QueueOptions {
    /// The queue. It needs compute.
    pub queue: vk::Queue,
    /// Its family.
    pub family: u32,
    /// The lock that the host holds around its own calls on the queue, `vkDeviceWaitIdle` among them. `None` if it
    /// makes none while framelift can.
    pub lock: Option<Arc<dyn QueueLock>>,
}

/// A Vulkan queue for a [`Session`](stream::Session). Dropping it waits for what it submitted.
pub struct Queue {
    raw: vk::Queue,
    lock: Arc<dyn QueueLock>,
    commands: Mutex<Commands>,
    timeline: Owned<vk::Semaphore>,
    /// A value that the timeline is known to have reached, which spares asking the driver.
    finished: AtomicU64,
    /// Those of every generator so far, so that a resize compiles nothing.
    pipelines: Mutex<Vec<Arc<Pipeline>>>,
    pub(crate) family: u32,
    pub(crate) flags: vk::QueueFlags,
    pub(crate) instance: ash::Instance,
    pub(crate) physical_device: vk::PhysicalDevice,
    device: Device,
}

impl Queue {
    /// Borrows the host's queue.
    ///
    /// # Safety
    /// `device` wraps a device of `physical_device` and `instance` with `timelineSemaphore` enabled, and `options`
    /// truly describes one of its queues.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &Device,
        options: QueueOptions,
    ) -> Result<Self> {
        let QueueOptions { queue, family, lock } = options;
        // SAFETY: the caller's promise.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical_device) };
        let flags = families.get(family as usize).map(|family| family.queue_flags).unwrap_or_default();
        if !flags.contains(vk::QueueFlags::COMPUTE) {
            return Err(Error::invalid("family", family, "give a queue of a family with compute"));
        }
        Ok(Self {
            raw: queue,
            lock: lock.unwrap_or_else(|| Arc::new(Mutex::new(()))),
            // SAFETY: the caller's promise.
            commands: Mutex::new(unsafe { Commands::new(device, family) }?),
            // SAFETY: the caller's promise.
            timeline: unsafe { Owned::timeline(device) }?,
            finished: AtomicU64::new(0),
            pipelines: Mutex::default(),
            family,
            flags,
            instance: instance.clone(),
            physical_device,
            device: device.clone(),
        })
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Calls `work` with the queue, under its lock.
    pub fn with_raw<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.lock.hold(&mut || result = work.take().map(|work| work(self.raw)));
        result.expect("a `QueueLock` calls its argument once")
    }

    fn point(&self, value: u64) -> SyncPoint {
        // SAFETY: a session keeps its queue alive for as long as any ticket, and a point is given out once submitted.
        unsafe { SyncPoint::new(&self.device, *self.timeline, value) }
    }

    /// The value that the queue's own timeline has reached.
    pub fn finished(&self) -> Result<u64> {
        let value = self.counter(*self.timeline)?;
        self.finished.fetch_max(value, Ordering::Relaxed);
        Ok(value)
    }

    fn counter(&self, semaphore: vk::Semaphore) -> Result<u64> {
        // SAFETY: whoever made the point promised a live timeline semaphore.
        match unsafe { self.device.raw().get_semaphore_counter_value(semaphore) } {
            // Some drivers release every waiter on a lost device by setting the highest value.
            Ok(u64::MAX) => Err(Error::DeviceLost),
            result => result.map_err(error("reading a timeline semaphore")),
        }
    }

    /// Has `record` fill a command buffer, which it gets with the timeline value that the submission will signal, and
    /// submits it. A host may use this for its own work too. After an error nothing was submitted.
    ///
    /// # Safety
    /// What `record` records is valid on this queue and lives until the returned point; the batch's semaphores are as
    /// `vkQueueSubmit` asks.
    pub unsafe fn run<T>(
        &self,
        batch: Batch<'_>,
        record: impl FnOnce(vk::CommandBuffer, u64) -> Result<T>,
    ) -> Result<(SyncPoint, T)> {
        ensure_within("waits.len()", batch.waits.len(), 0..=Batch::MAX_WAITS)?;
        let mut pool = self.commands.lock().unwrap_or_else(PoisonError::into_inner);
        let (commands, done) = (pool.begin(&self.device, self.finished()?)?, self.point(pool.submitted + 1));
        let (result, failed) = (record(commands, done.value())?, error("submitting commands"));
        // SAFETY: the caller's promise; the pool's lock keeps the timeline's signals in order.
        unsafe {
            self.device.raw().end_command_buffer(commands).map_err(&failed)?;
            self.with_raw(|queue| batch.submit(&self.device, queue, commands, done)).map_err(failed)?;
        }
        pool.sent();
        Ok((done, result))
    }

    /// Waits for all that anyone has submitted to the queue so far. Unlike `vkQueueWaitIdle`, it does not hold the
    /// host's lock meanwhile, and it gives up after ten seconds; but with no memory left to submit, it is that call.
    pub fn flush(&self) -> Result<bool> {
        // SAFETY: nothing is recorded.
        match unsafe { self.run(Batch::default(), |_, _| Ok(())) } {
            // Callers go on to destroy what the queue may be using, so this wait cannot be skipped.
            Err(Error::OutOfMemory(_)) => {
                // SAFETY: the queue is held.
                let idle = self.with_raw(|queue| unsafe { self.device.raw().queue_wait_idle(queue) });
                idle.map(|()| true).map_err(error("waiting for the GPU"))
            }
            submitted => stream::Queue::wait(self, &submitted?.0, TEARDOWN_TIMEOUT),
        }
    }

    pub(crate) fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: `new`'s caller promised a live instance and device.
        unsafe { self.instance.get_physical_device_format_properties(self.physical_device, format) }
            .optimal_tiling_features
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let submitted = self.commands.get_mut().unwrap_or_else(PoisonError::into_inner).submitted;
        // A lost device has nothing left to wait for.
        let _ = stream::Queue::wait(self, &self.point(submitted), TEARDOWN_TIMEOUT);
    }
}

impl stream::Queue for Queue {
    type Image = StreamImage;
    type Point = SyncPoint;
    type Generator = Context<Generator>;

    fn capabilities(&self) -> Capabilities {
        self.device.capabilities()
    }

    fn output_formats(&self) -> FormatSet {
        use vk::FormatFeatureFlags as Can;
        let needed = Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::TRANSFER_SRC | Can::TRANSFER_DST;
        FormatSet::COLOR.iter().filter(|&format| self.format_features(to_vk_format(format)).contains(needed)).collect()
    }

    fn owns_image(&self, image: &StreamImage) -> bool {
        image.device == self.device.raw().handle()
    }

    fn owns_point(&self, point: &SyncPoint) -> bool {
        point.device == self.device.raw().handle()
    }

    fn create_generator(&self, options: &GenerateOptions) -> Result<Self::Generator> {
        let generator = Context::new(&self.device, options)?;
        let mut kept = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(generator.resources.pipelines.iter().cloned());
        kept.sort_unstable_by_key(Arc::as_ptr);
        kept.dedup_by_key(|pipeline| Arc::as_ptr(pipeline));
        Ok(generator)
    }

    fn create_output(&self, format: Format, size: Size) -> Result<StreamImage> {
        use vk::ImageUsageFlags as Usage;
        let written =
            if self.capabilities().storage_formats.contains(format) { Usage::STORAGE } else { Usage::TRANSFER_DST };
        let owned =
            OwnedImage::new(&self.device, "generated", format, size, written | Usage::SAMPLED | Usage::TRANSFER_SRC)?;
        // SAFETY: the image is its own owner, and `submit` leaves it in the general layout before anything reads it.
        Ok(unsafe { StreamImage::new(&self.device, owned.image, vk::ImageLayout::GENERAL, Arc::new(owned)) })
    }

    fn submit(
        &self,
        generator: &mut Self::Generator,
        waits: &[SyncPoint],
        frames: &[GenerateFrame<StreamImage>],
    ) -> Result<(SyncPoint, Generated)> {
        let mut recorded = None;
        // SAFETY: frames are recorded under their timeline value, so those up to `finished` are done, and those that
        // were not submitted are abandoned. The stream keeps the images and the generator until the returned point.
        unsafe {
            generator.retire(self.finished()?);
            let submitted = self.run(Batch { waits, ..Batch::default() }, |commands, value| {
                recorded = Some(value);
                frames.iter().try_fold(Generated::Interpolated, |_, frame| {
                    let mut frame = frame.clone();
                    frame.output.image.before = ImageState::UNDEFINED;
                    generator.record(commands, value, &frame)
                })
            });
            submitted.inspect_err(|_| recorded.into_iter().for_each(|value| generator.abandon(value)))
        }
    }

    fn wait(&self, point: &SyncPoint, timeout: Duration) -> Result<bool> {
        let is_own = point.semaphore() == *self.timeline;
        if is_own && point.value() <= self.finished.load(Ordering::Relaxed) {
            return Ok(true);
        }
        if !timeout.is_zero() {
            let (semaphores, values) = ([point.semaphore()], [point.value()]);
            let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
            // SAFETY: whoever made the point promised a live timeline semaphore.
            match unsafe { self.device.raw().wait_semaphores(&info, timeout.as_nanos().try_into().unwrap_or(u64::MAX)) }
            {
                Err(vk::Result::TIMEOUT) => return Ok(false),
                result => result.map_err(error("waiting for the GPU"))?,
            }
        }
        Ok(if is_own { self.finished() } else { self.counter(point.semaphore()) }? >= point.value())
    }
}
