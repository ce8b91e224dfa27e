//! The wgpu side of a [`Runner`](crate::Runner).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use framelift_core::{Effect, Result, Timing, Timings};
use framelift_wgpu::Context;

use super::Session;
use crate::Texture;
use crate::vulkan::Queue;

pub struct Runner<E: Effect> {
    pub context: Context<E>,
    pub recording_time: Duration,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    timings: Vec<Timings>,
    session: Arc<Session>,
}

impl<E: Effect> Runner<E> {
    pub fn new(session: &Arc<Session>, options: &E::Options, timing: Timing) -> Result<Self> {
        let context = Context::timed(&session.device, options, timing)?;
        let (recording_time, in_flight, timings) = Default::default();
        Ok(Self { context, recording_time, in_flight, timings, session: session.clone() })
    }

    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let checkpoint = self.context.checkpoint();
        let outcome = self.submit(frame).inspect_err(|_| self.context.rewind(checkpoint))?;
        if self.in_flight.len() == Queue::DEPTH {
            self.session.wait(self.in_flight.pop_front())?;
        }
        self.timings.extend(self.context.take_timings());
        Ok(outcome)
    }

    fn submit(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let mut encoder = self.session.device.catching("starting commands", || self.session.encoder())?;
        let start = Instant::now();
        let outcome = self.context.record(&mut encoder, frame)?;
        // wgpu does most of its work on commands when the encoder is finished, so that counts as recording.
        let commands = self.session.device.catching("encoding commands", || encoder.finish())?;
        self.recording_time += start.elapsed();
        self.in_flight.extend(self.session.submit(commands)?);
        Ok(outcome)
    }

    pub fn finish(&mut self) -> Result<Vec<Timings>> {
        self.session.wait(None)?;
        self.timings.extend(self.context.take_timings());
        Ok(std::mem::take(&mut self.timings))
    }
}
