use std::collections::VecDeque;

use arrayvec::ArrayVec;
use ash::vk;
use framelift_core::{
    Effect, Error, HostImage, Imports, Lifetime, MAX_BUFFER_IMPORTS, Memory, Plan, Recording, Result, Timing, Timings,
    ensure_within,
};

use crate::in_flight::Slot;
use crate::play::{Borrowed, Player};
use crate::resources::Resources;
use crate::{Buffer, Device, Image};

/// So many recordings in flight can only mean that the host never retires them.
const MAX_IN_FLIGHT: usize = 4096;

/// How a context is run, whatever its effect.
#[derive(Clone, Copy, Debug)]
pub struct ContextOptions {
    /// How many recordings may be in flight before `record` has to allocate for more. The default is 8.
    pub in_flight: usize,
    /// What to measure.
    pub timing: Timing,
}

impl Default for ContextOptions {
    fn default() -> Self {
        Self { in_flight: 8, timing: Timing::Off }
    }
}

/// One effect with its history and GPU resources. Drop it only when the GPU is done with all that it recorded.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_vulkan as vulkan}; }
/// use framelift::upscale::{UpscaleFrame, UpscaleOptions, Upscaler};
/// use framelift::vulkan::{Context, Device, Image, ash::vk};
///
/// # unsafe fn game(device: &Device, options: &UpscaleOptions, commands: vk::CommandBuffer, frame: &UpscaleFrame<Image>, submit: fn() -> bool) -> framelift::Result<()> {
/// let mut upscaler = Context::<Upscaler>::new(device, options)?;
/// unsafe { upscaler.record(commands, 7, frame) }?;
/// if submit() {
///     // Once the frame's fence has signalled:
///     unsafe { upscaler.retire(7) };
/// } else {
///     unsafe { upscaler.abandon(7) };
/// }
/// # Ok(())
/// # }
/// ```
pub struct Context<E: Effect> {
    effect: E,
    /// `None` until a recording has given the resources their first contents.
    state: Option<E::State>,
    recording: Recording,
    /// Oldest first, each with the state from before it.
    in_flight: VecDeque<(Slot, Option<E::State>)>,
    idle: Vec<Slot>,
    timing: Timing,
    timings: Option<Timings>,
    report: Vec<u8>,
    pub(crate) resources: Resources,
    device: Device,
}

impl<E: Effect> Context<E> {
    /// Creates all of the effect's images, buffers and pipelines.
    pub fn new(device: &Device, options: &E::Options) -> Result<Self> {
        Self::with_options(device, options, ContextOptions::default())
    }

    /// As [`new`](Self::new), with timing or room for more frames in flight.
    pub fn with_options(device: &Device, options: &E::Options, context: ContextOptions) -> Result<Self> {
        ensure_within("in_flight", context.in_flight, 1..=MAX_IN_FLIGHT)?;
        let mut plan = Plan::new(device.capabilities());
        let effect = E::new(options, &device.capabilities(), &mut plan)?;
        let resources = Resources::new(device, plan)?;
        Ok(Self {
            effect,
            state: None,
            recording: Recording::default(),
            in_flight: VecDeque::with_capacity(context.in_flight),
            idle: (0..context.in_flight)
                .map(|_| Slot::new(device, &resources, context.timing))
                .collect::<Result<_>>()?,
            timing: context.timing,
            timings: None,
            report: Vec::with_capacity(resources.plan.report_bytes as usize),
            resources,
            device: device.clone(),
        })
    }

    /// Records one frame's work. On an error, nothing is recorded and history is as it was.
    ///
    /// `frame_id` is what [`retire`](Self::retire) and [`abandon`](Self::abandon) take. It never goes down among frames
    /// in flight; several recordings may share one. The compute pipeline and descriptor set 0 are left changed.
    ///
    /// # Safety
    /// - `commands` is recording, outside a render pass, for a queue with compute.
    /// - The frame's images and buffers are as described, and live until the frame is retired or abandoned.
    /// - Each recording is submitted once, in the order of recording, to one queue family, or else abandoned.
    pub unsafe fn record<I: HostImage<Buffer: AsRef<Buffer>> + AsRef<Image>>(
        &mut self,
        commands: vk::CommandBuffer,
        frame_id: u64,
        frame: &E::Frame<I>,
    ) -> Result<E::Outcome> {
        if let Some((newest, _)) = self.in_flight.back() {
            ensure_within("frame_id", frame_id, newest.frame_id..=u64::MAX)?;
        }
        if self.in_flight.len() == MAX_IN_FLIGHT {
            let value = format_args!("{frame_id}, with {MAX_IN_FLIGHT} recordings in flight");
            return Err(Error::invalid("frame_id", value, "call `retire` when a frame's fence has signalled"));
        }
        let (mut state, mut imports) = (self.state.unwrap_or_default(), Imports::default());
        self.recording.reset();
        let outcome = self.effect.record(&mut state, frame, &mut imports, &mut self.recording)?;
        let borrowed = &Borrowed::all(imports.as_slice())?;
        let buffers =
            &imports.buffers().iter().map(Buffer::borrow).collect::<Result<ArrayVec<_, MAX_BUFFER_IMPORTS>>>()?;

        let (device, resources, recording) = (&self.device, &self.resources, &self.recording);
        let (timing, first_frame) = (self.timing, self.state.is_none());
        let mut slot = self.idle.pop().map_or_else(|| Slot::new(device, resources, timing), Ok)?;
        slot.frame_id = frame_id;
        // SAFETY: an idle slot's frame was retired or abandoned; the rest is the caller's promise.
        unsafe {
            let sets = slot.begin(device, resources, recording, timing)?;
            Player { device, commands, resources, slot: &slot, recording, borrowed, buffers, timing }
                .play(sets, first_frame);
        }
        self.in_flight.push_back((slot, self.state.replace(state)));
        Ok(outcome)
    }

    /// Frees what the frames up to and including `frame_id` held, and collects their timings and reports.
    ///
    /// # Safety
    /// The GPU has finished those frames.
    pub unsafe fn retire(&mut self, frame_id: u64) {
        while let Some((mut slot, _)) = self.in_flight.pop_front_if(|(slot, _)| slot.frame_id <= frame_id) {
            self.timings = slot.timings(&self.device);
            // SAFETY: the caller's promise.
            if let Some(reported) = unsafe { slot.reported() } {
                self.report.clear();
                self.report.extend(reported);
            }
            self.idle.push(slot);
        }
    }

    /// Forgets the frames from `frame_id` on, which were recorded but will never be submitted. History is as it was
    /// before them.
    ///
    /// # Safety
    /// Their command buffers have not been submitted, and never will be.
    pub unsafe fn abandon(&mut self, frame_id: u64) {
        while let Some((slot, before)) = self.in_flight.pop_back_if(|(slot, _)| slot.frame_id >= frame_id) {
            self.state = before;
            self.idle.push(slot);
        }
    }

    /// The effect.
    pub fn effect(&self) -> &E {
        &self.effect
    }

    /// The device memory that the context holds, as the driver sized it.
    pub fn memory(&self) -> Memory {
        let mut memory = self.resources.memory();
        let slots = self.idle.iter().chain(self.in_flight.iter().map(|(slot, _)| slot));
        for buffer in slots.flat_map(|slot| slot.report.iter().chain([&slot.constants])) {
            memory.add(buffer.bytes(), Lifetime::Scratch);
        }
        memory
    }

    /// The times of the recording that retired last, if timing is on.
    pub fn timings(&self) -> Option<&Timings> {
        self.timings.as_ref()
    }

    /// The latest [report](Recording::report) of a retired frame; empty before the first.
    pub fn report(&self) -> &[u8] {
        &self.report
    }
}
