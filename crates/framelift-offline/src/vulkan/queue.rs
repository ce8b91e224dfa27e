use ash::vk;
use framelift_core::Result;
use framelift_vulkan::objects::Owned;
use framelift_vulkan::{Device, error};

/// Submits one command buffer at a time, each with a serial number, from a small ring.
pub struct Queue {
    queue: vk::Queue,
    ring: Vec<(vk::CommandBuffer, Owned<vk::Fence>)>,
    _pool: Owned<vk::CommandPool>,
    submitted: u64,
    finished: u64,
    device: Device,
}

impl Queue {
    /// The most submissions in flight.
    pub const DEPTH: usize = 6;

    /// Takes queue 0 of `family`.
    ///
    /// # Safety
    /// The device has that queue, and nothing else uses it.
    pub unsafe fn new(device: &Device, family: u32) -> Result<Self> {
        let (raw, doing) = (device.raw(), "creating command buffers");
        // SAFETY: the caller's promise.
        unsafe {
            let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(flags);
            let pool = Owned::new(device, doing, raw.create_command_pool(&info, device.callbacks()))?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(Self::DEPTH as u32);
            let fence =
                || Owned::new(device, doing, raw.create_fence(&vk::FenceCreateInfo::default(), device.callbacks()));
            let buffers = raw.allocate_command_buffers(&info).map_err(error(doing))?;
            let ring = buffers.into_iter().map(|commands| Ok((commands, fence()?))).collect::<Result<_>>()?;
            let queue = raw.get_device_queue(family, 0);
            Ok(Self { queue, ring, _pool: pool, submitted: 0, finished: 0, device: device.clone() })
        }
    }

    fn entry(&self, serial: u64) -> (vk::CommandBuffer, vk::Fence) {
        let (commands, fence) = &self.ring[serial as usize % Self::DEPTH];
        (*commands, **fence)
    }

    /// Has `record` fill a command buffer, which it gets with the submission's serial number, and submits it.
    pub fn submit<T>(&mut self, record: impl FnOnce(vk::CommandBuffer, u64) -> Result<T>) -> Result<T> {
        let serial = self.submitted + 1;
        self.wait(serial.saturating_sub(Self::DEPTH as u64))?;
        let (raw, failed, (commands, fence)) = (self.device.raw(), error("submitting commands"), self.entry(serial));
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the entry's last submission has finished.
        unsafe {
            raw.reset_command_buffer(commands, vk::CommandBufferResetFlags::empty()).map_err(&failed)?;
            raw.begin_command_buffer(commands, &begin).map_err(&failed)?;
            let result = record(commands, serial)?;
            raw.end_command_buffer(commands).map_err(&failed)?;
            raw.reset_fences(&[fence]).map_err(&failed)?;
            raw.queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], fence)
                .map_err(failed)?;
            self.submitted = serial;
            Ok(result)
        }
    }

    fn wait(&mut self, serial: u64) -> Result<()> {
        while self.finished < serial {
            let (_, fence) = self.entry(self.finished + 1);
            // SAFETY: the fence was submitted.
            unsafe { self.device.raw().wait_for_fences(&[fence], true, u64::MAX) }
                .map_err(error("waiting for the GPU"))?;
            self.finished += 1;
        }
        Ok(())
    }

    /// Waits for everything submitted.
    pub fn finish(&mut self) -> Result<()> {
        self.wait(self.submitted)
    }

    /// The serial number up to which submissions are known to have finished.
    pub fn finished(&self) -> u64 {
        self.finished
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.finish();
    }
}
