//! What one recording holds until the host retires its frame.

use arrayvec::ArrayVec;
use ash::vk;
use framelift_core::{Command, Error, Recording, Result, Timing, Timings};

use crate::descriptors::{Descriptors, Sets};
use crate::objects::{Owned, OwnedBuffer};
use crate::resources::Resources;
use crate::{Device, Place};

/// Before the first barrier, before the first step, after each step, and after the last barrier.
pub const MAX_TIMESTAMPS: usize = Recording::MAX_STEPS + 3;

pub struct Slot {
    descriptors: Descriptors,
    /// Written by the host, which is quicker than a transfer and its barrier.
    pub constants: OwnedBuffer,
    pub timestamps: Option<Owned<vk::QueryPool>>,
    pub report: Option<OwnedBuffer>,
    pub frame_id: u64,
    /// The steps with a timestamp of their own.
    timed_steps: ArrayVec<&'static str, { Recording::MAX_STEPS }>,
    reported: bool,
}

impl Slot {
    pub fn new(device: &Device, resources: &Resources, timing: Timing) -> Result<Self> {
        if timing != Timing::Off && device.0.timestamp_period.is_none() {
            return Err(Error::Unsupported("the device has no timestamps on compute queues; turn timing off".into()));
        }
        let (raw, callbacks, report_bytes) = (device.raw(), device.callbacks(), resources.plan.report_bytes);
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_TIMESTAMPS as u32);
        // SAFETY: the device has timestamps.
        let timestamps =
            || Owned::new(device, "creating timestamps", unsafe { raw.create_query_pool(&info, callbacks) });
        let report =
            || OwnedBuffer::new(device, "report", report_bytes, vk::BufferUsageFlags::TRANSFER_DST, Place::Host);
        let (constant_bytes, usage) = (Recording::MAX_CONSTANT_BYTES as u64, vk::BufferUsageFlags::UNIFORM_BUFFER);
        Ok(Self {
            descriptors: Descriptors::new(device, resources)?,
            constants: OwnedBuffer::new(device, "constants", constant_bytes, usage, Place::Shared)?,
            timestamps: (timing != Timing::Off).then(timestamps).transpose()?,
            report: (report_bytes > 0).then(report).transpose()?,
            frame_id: 0,
            timed_steps: ArrayVec::new(),
            reported: false,
        })
    }

    /// Takes on `recording`, and returns a descriptor set for each of its dispatches. After an error, drop it.
    ///
    /// # Safety
    /// The GPU is done with what the slot held before.
    pub unsafe fn begin(
        &mut self,
        device: &Device,
        resources: &Resources,
        recording: &Recording,
        timing: Timing,
    ) -> Result<Sets> {
        let steps = recording.steps();
        // SAFETY: the caller's promise. Submitting makes the write visible to the GPU.
        unsafe { self.constants.contents()[..recording.constants().len()].copy_from_slice(recording.constants()) };
        self.timed_steps = steps.iter().map(|step| step.name).filter(|_| timing == Timing::Passes).collect();
        self.reported = steps.iter().any(|step| matches!(step.command, Command::Report(_)));
        // SAFETY: the caller's promise.
        unsafe { self.descriptors.sets(device, resources, recording) }
    }

    /// The recording's times, if it was timed. Never waits.
    pub fn timings(&self, device: &Device) -> Option<Timings> {
        let (pool, period_ns) = (self.timestamps.as_ref()?, device.0.timestamp_period?);
        let ticks = &mut [0u64; MAX_TIMESTAMPS][..self.timed_steps.len() + 3];
        // SAFETY: the recording reset and wrote this many queries.
        unsafe { device.raw().get_query_pool_results(**pool, 0, ticks, vk::QueryResultFlags::TYPE_64) }.ok()?;
        Some(Timings::from_ticks(self.frame_id, self.timed_steps.iter().copied(), ticks, period_ns))
    }

    /// What the recording reported, if anything.
    ///
    /// # Safety
    /// The GPU has finished the recording.
    pub unsafe fn reported(&mut self) -> Option<&[u8]> {
        // SAFETY: the caller's promise.
        self.report.as_mut().filter(|_| self.reported).map(|buffer| unsafe { &*buffer.contents() })
    }
}
