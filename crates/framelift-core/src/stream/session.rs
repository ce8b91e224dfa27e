use std::sync::OnceLock;
use std::time::Duration;

use arrayvec::ArrayVec;

use super::holdings::{Holdings, Loan, Running};
use super::submission::Position;
use super::{Arc, Counts, MAX_SAMPLES, Mutex, Offer, Queue, Submission, Terms, Ticket, Wants, lock};
use crate::{Error, Result};

/// Work that is not done after this long waits for a signal that will never come.
const TEARDOWN_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Shared<Q: Queue> {
    /// Of streams that were dropped while their work or their tickets were outstanding.
    orphans: Mutex<Vec<Holdings<Q>>>,
    pub queue: Q,
}

impl<Q: Queue> Shared<Q> {
    fn collect(&self) -> bool {
        // Taken out, so that no other thread waits on the lock while GPU objects are destroyed.
        let mut orphans = std::mem::take(&mut *lock(&self.orphans));
        orphans.retain_mut(|orphan| !orphan.collect(&self.queue, Duration::ZERO));
        let mut kept = lock(&self.orphans);
        kept.append(&mut orphans);
        kept.is_empty()
    }
}

impl<Q: Queue> Drop for Shared<Q> {
    fn drop(&mut self) {
        for mut orphan in lock(&self.orphans).drain(..) {
            if !orphan.collect(&self.queue, TEARDOWN_TIMEOUT) {
                // Leaking is safe; freeing what the GPU may still use is not.
                std::mem::forget(orphan);
            }
        }
    }
}

/// The streams of one queue. A clone is another handle to it.
///
/// It keeps the resources of a dropped stream until they are done with, which is why dropping a stream or a ticket
/// never blocks. Keep it until the device is torn down: the last handle to go, among the session's, its streams and
/// their tickets, waits for the GPU.
pub struct Session<Q: Queue>(Arc<Shared<Q>>);

impl<Q: Queue> Clone for Session<Q> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Q: Queue> Session<Q> {
    /// Takes a back end's queue.
    pub fn new(queue: Q) -> Self {
        Self(Arc::new(Shared { orphans: Mutex::new(Vec::new()), queue }))
    }

    /// The queue.
    pub fn queue(&self) -> &Q {
        &self.0.queue
    }

    /// What streams can do here.
    pub fn offer(&self) -> Offer {
        Offer::new(self.queue().capabilities(), self.queue().output_formats())
    }

    /// Negotiates, and creates a stream on the agreed terms.
    pub fn open(&self, wants: &Wants) -> Result<Stream<Q>> {
        self.collect();
        let terms = self.offer().negotiate(wants)?;
        let holdings = Some(Holdings::new(self.queue().create_generator(&terms.options)?));
        Ok(Stream { terms, holdings, position: Position::default(), tickets: 0, session: self.0.clone() })
    }

    /// Frees what dropped streams are done with, and returns whether nothing of them is left. It never waits, and
    /// opening, using or dropping a stream does it too.
    pub fn collect(&self) -> bool {
        self.0.collect()
    }
}

/// One sequence of frames, with its own history. No method waits for the GPU.
pub struct Stream<Q: Queue> {
    terms: Terms,
    /// `None` only while it is dropped.
    holdings: Option<Holdings<Q>>,
    position: Position,
    tickets: u64,
    session: Arc<Shared<Q>>,
}

impl<Q: Queue> Stream<Q> {
    /// What was agreed.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    fn collected(&mut self) -> (&mut Holdings<Q>, &Q) {
        self.session.collect();
        let holdings = self.holdings.as_mut().expect("only `drop` takes the holdings");
        holdings.collect(&self.session.queue, Duration::ZERO);
        (holdings, &self.session.queue)
    }

    /// Lets go of the images that are done with, and counts the tickets. [`submit`](Self::submit) does it too.
    pub fn collect(&mut self) -> Counts {
        self.collected().0.counts()
    }

    /// Submits the work for all samples at once, and returns a ticket for each. A refusal changes nothing.
    pub fn submit(&mut self, submission: &Submission<'_, Q>) -> Result<ArrayVec<Ticket<Q>, MAX_SAMPLES>> {
        let (terms, samples, session, last_id) =
            (self.terms.clone(), submission.samples, self.session.clone(), self.tickets);
        let position = submission.validate(&session.queue, &terms, self.position)?;
        let (holdings, queue) = self.collected();
        if holdings.loans.len() + samples.len() > terms.max_outputs {
            let value = format_args!("{} with {} tickets in flight", samples.len(), holdings.loans.len());
            let fix = format!("report or drop earlier tickets, or raise max_outputs from {}", terms.max_outputs);
            return Err(Error::invalid("samples.len()", value, fix));
        }
        while holdings.idle.len() < samples.len() {
            holdings.idle.push(queue.create_output(terms.options.output_format, terms.options.max_display_size)?);
        }
        let first_output = holdings.idle.len() - samples.len();
        let outputs = holdings.idle[first_output..].iter().cloned();
        let frames: Vec<_> =
            samples.iter().zip(outputs).map(|(sample, output)| submission.generate(sample, output)).collect();
        let waits: ArrayVec<_, 2> = submission.frames().filter_map(|frame| frame.ready.point().cloned()).collect();
        let (done, generated) = queue.submit(&mut holdings.generator, &waits, &frames)?;

        holdings.running.push_back(Running { done: done.clone(), _frames: frames });
        let mut tickets = ArrayVec::new();
        for ((output, &sample), id) in holdings.idle.drain(first_output..).zip(samples).zip(last_id + 1..) {
            let receipt = Arc::new(Mutex::new(None));
            holdings.loans.push(Loan { output: output.clone(), written: done.clone(), receipt: receipt.clone() });
            let (completion, result, session) = (done.clone(), OnceLock::new(), session.clone());
            tickets.push(Ticket { id, sample, generated, output, completion, receipt, result, session });
        }
        (self.position, self.tickets) = (position, last_id + samples.len() as u64);
        Ok(tickets)
    }
}

impl<Q: Queue> Drop for Stream<Q> {
    fn drop(&mut self) {
        lock(&self.session.orphans).extend(self.holdings.take());
        self.session.collect();
    }
}
