//! The Vulkan side of a [`Runner`](crate::Runner).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use framelift_core::{Effect, Result, Timing};
use framelift_vulkan::{Context, ContextOptions};

use super::Session;
use crate::{Measurement, Texture};

pub struct Runner<E: Effect> {
    pub context: Context<E>,
    /// The serial number and recording time of each run in flight.
    in_flight: VecDeque<(u64, Duration)>,
    measurements: Vec<Measurement>,
    session: Arc<Session>,
}

impl<E: Effect> Runner<E> {
    pub fn new(session: &Arc<Session>, options: &E::Options, timing: Timing) -> Result<Self> {
        let context = Context::with_options(&session.device, options, ContextOptions { timing, ..Default::default() })?;
        Ok(Self { context, in_flight: VecDeque::new(), measurements: Vec::new(), session: session.clone() })
    }

    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let outcome = self.session.queue().submit(|commands, serial| {
            let start = Instant::now();
            // SAFETY: textures are always in the general layout, and wait for the GPU before they go.
            let outcome = unsafe { self.context.record(commands, serial, frame) }?;
            self.in_flight.push_back((serial, start.elapsed()));
            Ok(outcome)
        });
        self.retire();
        outcome
    }

    fn retire(&mut self) {
        let finished = self.session.queue().finished();
        while let Some((serial, cpu)) = self.in_flight.pop_front_if(|(serial, _)| *serial <= finished) {
            // SAFETY: its fence has signalled.
            unsafe { self.context.retire(serial) };
            self.measurements.extend(self.context.timings().map(|gpu| Measurement { gpu: gpu.clone(), cpu }));
        }
    }

    pub fn finish(&mut self) -> Result<Vec<Measurement>> {
        self.session.queue().finish()?;
        self.retire();
        Ok(std::mem::take(&mut self.measurements))
    }
}

impl<E: Effect> Drop for Runner<E> {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.session.queue().finish();
    }
}
