//! Finds out when presents appeared, by whichever feedback there is, and tells the scheduler.

use std::collections::VecDeque;
use std::sync::Arc;

use framelift_pacing::Present;

use super::shared::Shared;
use super::swapchain::Swapchain;
use super::{Feedback, now_ns};

/// Presents awaiting feedback; more than any swapchain holds.
const MAX_SENT: usize = 64;
/// Waiting for a present cannot be interrupted, nor moved to another thread without upsetting validation layers. So it
/// is done in slices, and this is how late the presenting thread may learn of a new frame.
const WAIT_SLICE_NS: u64 = 400_000;
/// A present that appeared while nobody had looked for longer than this has no time good enough to steer by.
const MOST_UNWATCHED_NS: u64 = 1_000_000;
/// A present that is this overdue will never appear.
const MOST_OVERDUE_NS: u64 = 1_000_000_000;

pub struct Listener {
    /// Oldest first, each with its id in the swapchain.
    sent: VecDeque<(u64, Present)>,
    /// When the oldest was last known not to have appeared.
    watched_ns: u64,
    shared: Arc<Shared>,
}

impl Listener {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { sent: VecDeque::new(), watched_ns: 0, shared }
    }

    /// The swapchain is gone, and with it all news of its presents.
    pub fn forget(&mut self) {
        self.sent.clear();
    }

    /// Notes a present, which with no feedback is taken to appear at `expected_ns`. If its acquire had to wait,
    /// `freed_by` is the present that appeared meanwhile, and when.
    pub fn sent(&mut self, id: u64, present: &Present, expected_ns: u64, freed_by: Option<(u64, u64)>) {
        if self.sent.len() == MAX_SENT {
            self.sent.pop_front();
        }
        self.sent.push_back((id, *present));
        let feedback = self.shared.options.feedback;
        if feedback == Feedback::None {
            self.shared.note_shown(present, expected_ns.max(now_ns()));
        }
        // While the swapchain is full, this thread has no time for present wait either.
        if let Some((freed_by, freed_ns)) = freed_by.filter(|_| !feedback.is_timing())
            && let Some(appeared) = self.take(|id| id == freed_by)
        {
            self.shared.scheduler.shown(appeared.id, freed_ns);
            if feedback == Feedback::Wait {
                self.shared.note_shown(&appeared, freed_ns);
            }
        }
    }

    fn take(&mut self, is_wanted: impl Fn(u64) -> bool) -> Option<Present> {
        let index = self.sent.iter().position(|&(id, _)| is_wanted(id))?;
        self.sent.drain(..=index).next_back().map(|(_, present)| present)
    }

    /// Collects what is known, with no waiting.
    pub fn poll(&mut self, swapchain: &mut Swapchain) {
        while self.wait(swapchain, 0) == Some(true) {}
        if !self.shared.options.feedback.is_timing() || self.sent.is_empty() {
            return;
        }
        for (settled_id, shown_ns) in swapchain.take_past_timings() {
            if let Some(present) = self.take(|id| id as u32 == settled_id) {
                self.shared.scheduler.shown(present.id, shown_ns);
                self.shared.note_shown(&present, shown_ns);
            }
        }
    }

    /// Waits one slice for the oldest present, or until `until_ns`, and returns whether it is settled; `None` if there
    /// is nothing to wait for.
    pub fn wait(&mut self, swapchain: &Swapchain, until_ns: u64) -> Option<bool> {
        let start_ns = now_ns();
        let &(id, present) = self.sent.front().filter(|_| self.shared.options.feedback == Feedback::Wait)?;
        let watched = start_ns - self.watched_ns <= MOST_UNWATCHED_NS;
        let timeout_ns = if watched { WAIT_SLICE_NS.min(until_ns.saturating_sub(start_ns)) } else { 0 };
        let (appeared, end_ns) = (swapchain.wait_for_present(id, timeout_ns), now_ns());
        if appeared == Ok(true) {
            let shown_ns = if watched { end_ns } else { present.visible_ns.clamp(self.watched_ns, end_ns) };
            self.shared.note_shown(&present, shown_ns);
            if watched {
                self.shared.scheduler.shown(present.id, end_ns);
            }
        }
        if watched || appeared == Ok(false) {
            self.watched_ns = end_ns;
        }
        let settled = appeared != Ok(false) || end_ns > present.visible_ns + MOST_OVERDUE_NS;
        self.sent.pop_front_if(|_| settled);
        Some(settled)
    }
}
