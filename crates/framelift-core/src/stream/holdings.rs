//! What a stream keeps alive until both the GPU and the host are done with it.

use std::collections::VecDeque;
use std::time::Duration;

use super::ticket::Receipt;
use super::{Fate, Queue, lock};
use crate::Error;
use crate::generate::GenerateFrame;

/// What became of a stream's tickets. A ticket is counted once both sides are done with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Reported presented.
    pub presented: u64,
    /// Reported bypassed.
    pub bypassed: u64,
    /// Reported dropped, or dropped with no report.
    pub dropped: u64,
    /// Not done yet.
    pub in_flight: usize,
    /// The output images that exist.
    pub outputs: usize,
}

/// An output image that a ticket has.
pub struct Loan<Q: Queue> {
    pub output: Q::Image,
    pub written: Q::Point,
    pub receipt: Receipt<Q::Point>,
}

/// A submission, whose handles keep its images alive.
pub struct Running<Q: Queue> {
    pub done: Q::Point,
    pub _frames: Vec<GenerateFrame<Q::Image>>,
}

pub struct Holdings<Q: Queue> {
    pub generator: Q::Generator,
    pub running: VecDeque<Running<Q>>,
    pub loans: Vec<Loan<Q>>,
    pub idle: Vec<Q::Image>,
    counts: Counts,
}

impl<Q: Queue> Holdings<Q> {
    pub fn new(generator: Q::Generator) -> Self {
        Self { generator, running: VecDeque::new(), loans: Vec::new(), idle: Vec::new(), counts: Counts::default() }
    }

    pub fn counts(&self) -> Counts {
        Counts { in_flight: self.loans.len(), outputs: self.loans.len() + self.idle.len(), ..self.counts }
    }

    /// Lets go of what is done, waiting up to `timeout` for each point, and returns whether that was everything.
    pub fn collect(&mut self, queue: &Q, mut timeout: Duration) -> bool {
        // A lost device touches nothing any more. After any other failure it still might.
        let mut is_over = |point: &Q::Point| {
            let over = matches!(queue.wait(point, timeout), Ok(true) | Err(Error::DeviceLost));
            timeout *= u32::from(over);
            over
        };
        while self.running.pop_front_if(|running| is_over(&running.done)).is_some() {}
        self.loans.retain(|loan| {
            let Some((fate, read)) = lock(&loan.receipt).clone() else { return true };
            if !(is_over(&loan.written) && read.point().is_none_or(&mut is_over)) {
                return true;
            }
            *match fate {
                Fate::Presented => &mut self.counts.presented,
                Fate::Bypassed => &mut self.counts.bypassed,
                Fate::Dropped => &mut self.counts.dropped,
            } += 1;
            self.idle.push(loan.output.clone());
            false
        });
        self.running.is_empty() && self.loans.is_empty()
    }
}
