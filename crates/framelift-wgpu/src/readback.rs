//! Brings a recording's timestamps and report back once the GPU has finished it, with no wait.

use std::sync::mpsc::Sender;

use arrayvec::ArrayVec;
use framelift_core::{Recording, Timing, Timings};
use wgpu::BufferUsages;

use crate::resources::buffer;

/// Before the constants, before the first step, after each step, and at the end.
const MAX_TIMESTAMPS: u32 = Recording::MAX_STEPS as u32 + 3;
const TIMESTAMP_BYTES: u64 = MAX_TIMESTAMPS as u64 * wgpu::QUERY_SIZE as u64;

pub struct Readback {
    /// The timestamps, and then the report.
    readable: wgpu::Buffer,
    /// The queries, and the buffer that they resolve to.
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    written: u32,
    /// The steps with a timestamp of their own.
    timed_steps: ArrayVec<&'static str, { Recording::MAX_STEPS }>,
    reported: bool,
    /// The number of the recording.
    pub number: u64,
}

impl Readback {
    pub fn new(device: &wgpu::Device, report_bytes: u64, timing: Timing) -> Self {
        let timestamps = || {
            let (ty, count) = (wgpu::QueryType::Timestamp, MAX_TIMESTAMPS);
            let queries = device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
            (
                queries,
                buffer(device, "timestamps", TIMESTAMP_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            )
        };
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        Self {
            readable: buffer(device, "readback", TIMESTAMP_BYTES + report_bytes, usage),
            timestamps: (timing != Timing::Off).then(timestamps),
            written: 0,
            timed_steps: ArrayVec::new(),
            reported: false,
            number: 0,
        }
    }

    /// Marks the time, if timing is on: at the end of `step`, or else at a border of the recording.
    pub fn timestamp(&mut self, encoder: &mut wgpu::CommandEncoder, step: Option<&'static str>) {
        if let Some((queries, _)) = &self.timestamps {
            encoder.write_timestamp(queries, self.written);
            self.written += 1;
            self.timed_steps.extend(step);
        }
    }

    pub fn report(&mut self, encoder: &mut wgpu::CommandEncoder, report: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(report, 0, &self.readable, TIMESTAMP_BYTES, report.size());
        self.reported = true;
    }

    /// Hands itself to `finished` when the GPU is done with the encoder's commands; if they are dropped, so is it.
    pub fn send_when_finished(self, encoder: &mut wgpu::CommandEncoder, finished: Sender<Self>) {
        if let Some((queries, resolved)) = &self.timestamps {
            encoder.resolve_query_set(queries, 0..self.written, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &self.readable, 0, TIMESTAMP_BYTES);
        }
        encoder.map_buffer_on_submit(&self.readable.clone(), wgpu::MapMode::Read, .., move |mapped| {
            // With the device lost or the context gone, nobody waits for it.
            mapped.ok().and_then(|()| finished.send(self).ok());
        });
    }

    /// Returns the times, replaces `report` if the recording made one, and is ready for another recording.
    pub fn take(&mut self, period_ns: f32, report: &mut Vec<u8>) -> Option<Timings> {
        let mut ticks = [0_u64; MAX_TIMESTAMPS as usize];
        {
            let contents = self.readable.get_mapped_range(..);
            #[cfg(feature = "wgpu-31")]
            let contents = contents.ok()?;
            let (timestamps, reported) = contents.split_at(TIMESTAMP_BYTES as usize);
            bytemuck::bytes_of_mut(&mut ticks).copy_from_slice(timestamps);
            if std::mem::take(&mut self.reported) {
                reported.clone_into(report);
            }
        }
        self.readable.unmap();
        let ticks = &ticks[..std::mem::take(&mut self.written) as usize];
        (!ticks.is_empty()).then(|| Timings::from_ticks(self.number, self.timed_steps.drain(..), ticks, period_ns))
    }
}
