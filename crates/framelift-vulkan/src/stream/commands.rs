//! Command buffers that are reused once the queue's timeline has passed them, and their submission.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use arrayvec::ArrayVec;
use ash::prelude::VkResult;
use ash::vk;
use framelift_core::Result;

use super::SyncPoint;
use crate::objects::Owned;
use crate::{Device, error};

/// The host's lock around its own use of a queue that it shares with framelift.
pub trait QueueLock: Send + Sync {
    /// Calls `use_queue` once, while nothing else uses the queue.
    fn hold(&self, use_queue: &mut dyn FnMut());
}

impl<T: Send> QueueLock for Mutex<T> {
    fn hold(&self, use_queue: &mut dyn FnMut()) {
        let _held = self.lock().unwrap_or_else(PoisonError::into_inner);
        use_queue();
    }
}

/// What one submission waits for, and what it signals besides the queue's own timeline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    /// At most [`MAX_WAITS`](Self::MAX_WAITS) points.
    pub waits: &'a [SyncPoint],
    /// A binary semaphore to wait on.
    pub binary_wait: Option<vk::Semaphore>,
    /// A binary semaphore to signal.
    pub binary_signal: Option<vk::Semaphore>,
}

impl Batch<'_> {
    /// The most points that a batch waits for.
    pub const MAX_WAITS: usize = 8;

    /// # Safety
    /// The caller holds `queue`, `commands` is executable, and the semaphores are as Vulkan asks.
    pub(super) unsafe fn submit(
        &self,
        device: &Device,
        queue: vk::Queue,
        commands: vk::CommandBuffer,
        done: SyncPoint,
    ) -> VkResult<()> {
        type List<T> = ArrayVec<T, { Batch::MAX_WAITS + 1 }>;
        let split = |points: &[SyncPoint], binary: Option<vk::Semaphore>| -> (List<_>, List<_>) {
            let timelines = points.iter().map(|point| (point.semaphore(), point.value()));
            timelines.chain(binary.map(|semaphore| (semaphore, 0))).unzip()
        };
        let ((waits, wait_values), (signals, signal_values)) =
            (split(self.waits, self.binary_wait), split(&[done], self.binary_signal));
        let (stages, commands) = ([vk::PipelineStageFlags::ALL_COMMANDS; Batch::MAX_WAITS + 1], [commands]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&wait_values)
            .signal_semaphore_values(&signal_values);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages[..waits.len()])
            .command_buffers(&commands)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        // SAFETY: the caller's promise.
        unsafe { device.raw().queue_submit(queue, &[info], vk::Fence::null()) }
    }
}

pub(super) struct Commands {
    pool: Owned<vk::CommandPool>,
    /// Oldest first, each with the timeline value after which it is free.
    buffers: VecDeque<(vk::CommandBuffer, u64)>,
    /// The timeline value of the last submission.
    pub submitted: u64,
}

impl Commands {
    /// # Safety
    /// The device has a queue of `family`.
    pub unsafe fn new(device: &Device, family: u32) -> Result<Self> {
        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER | vk::CommandPoolCreateFlags::TRANSIENT;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(flags);
        // SAFETY: the caller's promise.
        let pool = unsafe { device.raw().create_command_pool(&info, device.callbacks()) };
        Ok(Self { pool: Owned::new(device, "creating a command pool", pool)?, buffers: VecDeque::new(), submitted: 0 })
    }

    /// Starts a command buffer, given that the timeline has reached `finished`. It stays free until [`Self::sent`].
    pub fn begin(&mut self, device: &Device, finished: u64) -> Result<vk::CommandBuffer> {
        let (raw, failed) = (device.raw(), error("starting a command buffer"));
        // SAFETY: `&mut self` keeps the pool to this thread, and the GPU is done with the buffer.
        unsafe {
            if self.buffers.front().is_none_or(|&(_, free_after)| free_after > finished) {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(*self.pool).command_buffer_count(1);
                self.buffers.push_front((raw.allocate_command_buffers(&info).map_err(&failed)?[0], 0));
            }
            let (commands, _) = self.buffers[0];
            raw.reset_command_buffer(commands, vk::CommandBufferResetFlags::empty()).map_err(&failed)?;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            raw.begin_command_buffer(commands, &info).map_err(failed)?;
            Ok(commands)
        }
    }

    pub fn sent(&mut self) {
        self.submitted += 1;
        self.buffers[0].1 = self.submitted;
        self.buffers.rotate_left(1);
    }
}
