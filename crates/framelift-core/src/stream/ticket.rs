use std::sync::OnceLock;
use std::time::Duration;

use super::session::Shared;
use super::{Arc, Mutex, Queue, Ready, Sample, lock};
use crate::generate::Generated;
use crate::{Error, Result};

/// What the host did with a generated frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It presented it.
    Presented,
    /// It showed a real frame in its place.
    Bypassed,
    /// It showed nothing in its place.
    Dropped,
}

/// How far a ticket's work is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Neither success nor failure is known yet.
    Pending,
    /// The output holds the frame.
    Ready,
    /// It never will.
    Failed(Error),
}

/// The host's report on a ticket, which the ticket writes once and its stream reads.
pub(super) type Receipt<P> = Arc<Mutex<Option<(Fate, Ready<P>)>>>;

/// A claim on one generated frame. Only [`wait`](Self::wait) blocks.
///
/// Dropping it with no [`report`](Self::report) says that the frame was dropped, and that the host's GPU work does not
/// read it.
pub struct Ticket<Q: Queue> {
    pub(super) id: u64,
    pub(super) sample: Sample,
    pub(super) generated: Generated,
    pub(super) output: Q::Image,
    pub(super) completion: Q::Point,
    pub(super) receipt: Receipt<Q::Point>,
    pub(super) result: OnceLock<Result<()>>,
    pub(super) session: Arc<Shared<Q>>,
}

impl<Q: Queue> Ticket<Q> {
    /// Rises by one from 1 within a stream.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// What was asked for.
    pub fn sample(&self) -> Sample {
        self.sample
    }

    /// Whether the output is a frame between the pair, or the current frame and why.
    pub fn generated(&self) -> Generated {
        self.generated
    }

    /// The image, which the host may read from [`completion`](Self::completion) until the point in its report.
    pub fn output(&self) -> &Q::Image {
        &self.output
    }

    /// When the output is written, and the pair's images are no longer read.
    pub fn completion(&self) -> &Q::Point {
        &self.completion
    }

    /// How far the work is. Once this is not pending, it never changes.
    pub fn poll(&self) -> Status {
        self.wait(Duration::ZERO)
    }

    /// As [`poll`](Self::poll), after waiting up to `timeout` for the end. For tools and worker threads.
    pub fn wait(&self, timeout: Duration) -> Status {
        let result = match self.result.get() {
            Some(result) => result,
            None => match self.session.queue.wait(&self.completion, timeout) {
                Ok(false) => return Status::Pending,
                ended => self.result.get_or_init(|| ended.map(drop)),
            },
        };
        result.clone().map_or_else(Status::Failed, |()| Status::Ready)
    }

    /// Says what became of the frame, and when the host's own GPU work is done reading it. The stream reuses the
    /// image once that point and [`completion`](Self::completion) have both passed.
    pub fn report(&self, fate: Fate, done: Ready<Q::Point>) -> Result<()> {
        done.ensure_owned("done", &self.session.queue)?;
        let mut receipt = lock(&self.receipt);
        if let Some((earlier, _)) = *receipt {
            let value = format_args!("{fate:?}, but ticket {} was already reported {earlier:?}", self.id);
            return Err(Error::invalid("fate", value, "report each ticket once"));
        }
        *receipt = Some((fate, done));
        Ok(())
    }
}

impl<Q: Queue> Drop for Ticket<Q> {
    fn drop(&mut self) {
        lock(&self.receipt).get_or_insert((Fate::Dropped, Ready::Now));
    }
}
