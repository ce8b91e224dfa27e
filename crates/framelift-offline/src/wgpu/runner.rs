//! The wgpu side of a [`Runner`](crate::Runner).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use framelift_core::{Effect, Result, Timing};
use framelift_wgpu::Context;

use super::Session;
use crate::vulkan::Queue;
use crate::{Measurement, Texture};

pub struct Runner<E: Effect> {
    pub context: Context<E>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// Of the timed runs whose GPU times have yet to come.
    cpu_times: Option<VecDeque<Duration>>,
    measurements: Vec<Measurement>,
    session: Arc<Session>,
}

impl<E: Effect> Runner<E> {
    pub fn new(session: &Arc<Session>, options: &E::Options, timing: Timing) -> Result<Self> {
        let (context, cpu_times) =
            (Context::timed(&session.device, options, timing)?, (timing != Timing::Off).then(VecDeque::new));
        Ok(Self { context, in_flight: VecDeque::new(), cpu_times, measurements: Vec::new(), session: session.clone() })
    }

    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let mut encoder = self.session.encoder();
        let start = Instant::now();
        let outcome = self.context.record(&mut encoder, frame)?;
        // wgpu does most of its work on commands when the encoder is finished, so that counts as recording.
        let commands = self.session.device.catching("encoding commands", || encoder.finish())?;
        self.cpu_times.iter_mut().for_each(|times| times.push_back(start.elapsed()));
        self.in_flight.extend(self.session.submit(commands)?);
        if self.in_flight.len() == Queue::DEPTH {
            self.session.wait(self.in_flight.pop_front())?;
        }
        self.collect();
        Ok(outcome)
    }

    fn collect(&mut self) {
        for gpu in self.context.take_timings() {
            let cpu = self.cpu_times.as_mut().and_then(VecDeque::pop_front);
            self.measurements.extend(cpu.map(|cpu| Measurement { gpu, cpu }));
        }
    }

    pub fn finish(&mut self) -> Result<Vec<Measurement>> {
        self.session.wait(None)?;
        self.collect();
        Ok(std::mem::take(&mut self.measurements))
    }
}
