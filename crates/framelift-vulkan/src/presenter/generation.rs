//! Runs the scheduler's requests on a stream, and keeps their tickets until they have been shown.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use framelift_core::generate::GenerateSettings;
use framelift_core::stream::{Fate, Features, Queue as _, Ready, Sample, Stream, Submission, Ticket, Wants};
use framelift_core::{Error, HostImage, Result};
use framelift_pacing::{Mode, Outcome, Request};

use super::shared::Shared;
use super::watcher::Watcher;
use super::{Presentation, now_ns};
use crate::stream::{Queue, SyncPoint};

/// A wait for the GPU is cut into slices of this length, between which the watcher sees whether to stop.
const WAIT_SLICE: Duration = Duration::from_millis(50);

pub struct Output {
    frame: u64,
    index: usize,
    pub ticket: Ticket<Queue>,
    /// When its last copy to the swapchain is done, if it was presented.
    pub read: Option<SyncPoint>,
}

impl Drop for Output {
    fn drop(&mut self) {
        let (fate, done) = self.read.map_or((Fate::Dropped, Ready::Now), |read| (Fate::Presented, Ready::At(read)));
        self.ticket.report(fate, done).expect("this is the one report, and the point is the queue's own");
    }
}

pub struct Generation {
    outputs: VecDeque<Output>,
    /// What was last asked for, and the stream if it could be opened.
    opened: Option<(Wants, Option<Stream<Queue>>)>,
    /// The stream's history is from before a cut.
    stale: bool,
    watcher: Watcher,
    shared: Arc<Shared>,
}

impl Generation {
    pub fn new(shared: Arc<Shared>) -> Result<Self> {
        let watcher = Watcher::new("framelift tickets")?;
        Ok(Self { outputs: VecDeque::new(), opened: None, stale: false, watcher, shared })
    }

    fn wants(&self, current: &Presentation) -> Result<Wants> {
        let (color, options) = (current.frame.real.color.info(), &self.shared.options);
        let format = color
            .format
            .map_err(|number| Error::Unsupported(format!("no frames are generated in format number {number}")))?;
        Ok(Wants {
            required: current.frame.features() & (Features::GEOMETRY | Features::HDR | Features::LIMITED_RANGE),
            max_render_size: options.max_render_size,
            depth: options.depth,
            model: options.model,
            weights: options.weights.clone(),
            ..Wants::new(color.rect.within("color", color.size)?.size, format)
        })
    }

    fn note(&self, error: Option<Error>) {
        self.shared.inbox().status.generation_error = error;
    }

    /// Opens a stream that suits `current`, and returns whether frames can be generated from `previous` to it.
    pub fn prepare(&mut self, previous: Option<&Presentation>, current: &Presentation) -> bool {
        let shape = |shown: &Presentation| (shown.frame.features(), shown.frame.transfer, shown.frame.clock);
        let mut continues = !current.reset && previous.is_some_and(|previous| shape(previous) == shape(current));
        match self.wants(current) {
            Ok(wants) if self.opened.as_ref().is_some_and(|(opened, _)| *opened == wants) => {}
            Ok(_) if self.shared.scheduler.config().mode == Mode::Off => self.opened = None,
            Ok(wants) => {
                // The old stream goes first, so that its memory is free for the new one if the GPU is done with it.
                self.opened = None;
                let stream = self.shared.session.open(&wants);
                self.note(stream.as_ref().err().cloned());
                (self.opened, continues) = (Some((wants, stream.ok())), false);
            }
            Err(error) => {
                self.opened = None;
                self.note(Some(error));
            }
        }
        self.stale |= !continues;
        continues && matches!(self.opened, Some((_, Some(_))))
    }

    pub fn start(&mut self, request: &Request, previous: &Presentation, current: &Presentation) {
        let (shared, frame) = (self.shared.clone(), request.frame);
        let done = self.submit(request, previous, current);
        self.note(done.as_ref().err().cloned());
        let Ok(done) = done else { return shared.scheduler.finish(frame, Outcome::Failed, now_ns()) };
        shared.inbox().generating = true;
        self.watcher.post(move || {
            let outcome = loop {
                match shared.queue().wait(&done, WAIT_SLICE) {
                    Ok(true) => break Outcome::Ready,
                    Ok(false) if !shared.is_stopping() => {}
                    _ => break Outcome::Failed,
                }
            };
            // Under the inbox's lock, so that the next request cannot start between the two.
            shared.update(|inbox| {
                shared.scheduler.finish(frame, outcome, now_ns());
                inbox.generating = false;
            });
        });
    }

    fn submit(&mut self, request: &Request, previous: &Presentation, current: &Presentation) -> Result<SyncPoint> {
        let Some((_, Some(stream))) = &mut self.opened else { unreachable!("`prepare` allowed the pair") };
        if self.stale {
            let (first, settings) = (&previous.frame, GenerateSettings::default());
            let samples = [Sample::at(first.real.time_ns)];
            stream.submit(&Submission { reset: true, settings, ..Submission::new(first, first, &samples) })?;
            self.stale = false;
        }
        let samples: Vec<_> = request.samples.iter().map(|sample| Sample::at(sample.time_ns)).collect();
        let tickets = stream.submit(&Submission {
            distortion: current.distortion.as_ref(),
            settings: current.settings,
            ..Submission::new(&previous.frame, &current.frame, &samples)
        })?;
        let (done, frame) = (*tickets[0].completion(), request.frame);
        let outputs =
            tickets.into_iter().enumerate().map(|(index, ticket)| Output { frame, index, ticket, read: None });
        self.outputs.extend(outputs);
        Ok(done)
    }

    pub fn output(&mut self, frame: u64, index: usize) -> Option<&mut Output> {
        self.outputs.iter_mut().rfind(|output| (output.frame, output.index) == (frame, index))
    }

    /// Reports the tickets that are done with, and returns whether something is waiting only for the GPU to be freed.
    pub fn release(&mut self) -> bool {
        self.outputs.retain(|output| self.shared.scheduler.is_in_use(output.frame));
        let in_flight = match &mut self.opened {
            Some((_, Some(stream))) => stream.collect().in_flight,
            _ => 0,
        };
        !self.shared.session.collect() || in_flight > self.outputs.len()
    }
}
