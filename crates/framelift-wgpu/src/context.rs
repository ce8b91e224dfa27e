use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use arrayvec::ArrayVec;
use framelift_core::{
    Command, Effect, Error, HostImage, Imports, MAX_IMPORTS, Memory, Plan, Recording, Result, Timing, Timings,
};

use crate::bind_groups::BindGroups;
use crate::play::Player;
use crate::readback::Readback;
use crate::resources::Resources;
use crate::staging::Staging;
use crate::{Buffer, Device, Image};

/// One effect with its history and GPU resources. wgpu keeps those alive while the GPU needs them.
pub struct Context<E: Effect> {
    effect: E,
    state: E::State,
    recording: Recording,
    recordings: u64,
    bind_groups: BindGroups,
    staging: Staging,
    /// Readbacks go with their commands, and come back here. The lock only makes the context `Sync`.
    finished: (Sender<Readback>, Mutex<Receiver<Readback>>),
    idle: Vec<Readback>,
    timing: Timing,
    timings: Vec<Timings>,
    report: Vec<u8>,
    resources: Resources,
    device: Device,
}

/// A context's history at one moment, for [`Context::rewind`].
pub struct Checkpoint<E: Effect>(E::State);

impl<E: Effect> Context<E> {
    /// Creates all of the effect's textures, buffers and pipelines.
    pub fn new(device: &Device, options: &E::Options) -> Result<Self> {
        Self::timed(device, options, Timing::Off)
    }

    /// As [`new`](Self::new), with timing, for which the device needs [`Device::TIMING_FEATURES`].
    pub fn timed(device: &Device, options: &E::Options, timing: Timing) -> Result<Self> {
        if timing != Timing::Off && !device.raw().features().contains(Device::TIMING_FEATURES) {
            return Err(Error::Unsupported("the device lacks `Device::TIMING_FEATURES`; turn timing off".into()));
        }
        let mut plan = Plan::new(device.capabilities());
        let effect = E::new(options, &device.capabilities(), &mut plan)?;
        plan.validate()?;
        let resources = device.catching("creating a context", || Resources::new(device, plan))??;
        device.ensure_not_lost()?;
        let (sender, receiver) = channel();
        Ok(Self {
            effect,
            state: E::State::default(),
            recording: Recording::default(),
            recordings: 0,
            bind_groups: BindGroups::default(),
            staging: Staging::new(),
            finished: (sender, receiver.into()),
            idle: Vec::new(),
            timing,
            timings: Vec::new(),
            report: Vec::new(),
            resources,
            device: device.clone(),
        })
    }

    /// Records one frame's work. On an error, nothing is recorded and history is as it was.
    ///
    /// Submit the encoders in the order of recording, or [`rewind`](Self::rewind) past those that are dropped.
    pub fn record<I: HostImage<Buffer: AsRef<Buffer>> + AsRef<Image>>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &E::Frame<I>,
    ) -> Result<E::Outcome> {
        let (mut state, mut imports) = (self.state, Imports::default());
        self.recording.reset();
        let outcome = self.effect.record(&mut state, frame, &mut imports, &mut self.recording)?;
        let hosts: ArrayVec<_, MAX_IMPORTS> = imports.as_slice().iter().map(|import| import.image.as_ref()).collect();
        self.collect();

        let (device, resources, recording) = (self.device.raw(), &self.resources, &self.recording);
        self.bind_groups.next_recording();
        let groups = recording.steps().iter().filter_map(|step| match step.command {
            Command::Dispatch { pipeline, ref arguments, .. } => Some(self.bind_groups.get(
                &self.device,
                resources,
                pipeline,
                &recording.arguments()[arguments.clone()],
                &hosts,
                imports.buffers(),
            )),
            _ => None,
        });
        let groups: ArrayVec<_, { Recording::MAX_STEPS }> = groups.collect::<Result<_>>()?;

        let reports = recording.steps().iter().any(|step| matches!(step.command, Command::Report(_)));
        let create = || Readback::new(device, resources.plan.report_bytes, self.timing);
        let take = || self.idle.pop().map_or_else(|| self.device.catching("creating a readback", create), Ok);
        let mut readback = (reports || self.timing != Timing::Off).then(take).transpose()?;
        let staged = self.staging.take(&self.device, recording.constants())?;
        Player {
            staged: staged.as_ref(),
            encoder,
            resources,
            recording,
            hosts: &hosts,
            readback: readback.as_mut(),
            timing: self.timing,
        }
        .play(&groups);
        if let Some(mut readback) = readback {
            readback.number = self.recordings;
            readback.send_when_finished(encoder, self.finished.0.clone());
        }
        if let Some(staged) = staged {
            self.staging.recall(encoder, staged);
        }
        self.recordings += 1;
        self.state = state;
        Ok(outcome)
    }

    /// The history as it is now.
    pub fn checkpoint(&self) -> Checkpoint<E> {
        Checkpoint(self.state)
    }

    /// Forgets the frames recorded since `checkpoint`, none of which may ever be submitted.
    pub fn rewind(&mut self, checkpoint: Checkpoint<E>) {
        self.state = checkpoint.0;
    }

    fn collect(&mut self) {
        for mut readback in self.finished.1.get_mut().unwrap_or_else(PoisonError::into_inner).try_iter() {
            self.timings.extend(readback.take(self.device.queue.get_timestamp_period(), &mut self.report));
            self.idle.push(readback);
        }
        self.timings.drain(..self.timings.len().saturating_sub(Self::KEPT_TIMINGS));
    }

    /// How many timings wait for [`take_timings`](Self::take_timings) before the oldest is dropped.
    pub const KEPT_TIMINGS: usize = 256;

    /// The times of the recordings that have finished since the last call. Each `frame_id` counts recordings from 0.
    /// wgpu learns that one has finished when the host next submits or polls.
    pub fn take_timings(&mut self) -> Vec<Timings> {
        self.collect();
        std::mem::take(&mut self.timings)
    }

    /// The latest [report](Recording::report) as of the last call of [`record`](Self::record) or
    /// [`take_timings`](Self::take_timings); empty before the first.
    pub fn report(&self) -> &[u8] {
        &self.report
    }

    /// The effect.
    pub fn effect(&self) -> &E {
        &self.effect
    }

    /// The bytes of the context's textures and buffers. The driver's padding is not known through wgpu.
    pub fn memory(&self) -> Memory {
        self.resources.memory()
    }
}
