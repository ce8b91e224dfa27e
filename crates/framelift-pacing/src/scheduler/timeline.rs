//! The pictures that are planned but not yet presented, and the choice of the next one.

use std::collections::VecDeque;

use super::screen::Screen;
use super::tally::Tally;
use crate::{MAX_SAMPLES, Picture, Queueing};

/// Room for three pairs. Only a host that stops presenting fills it, and then the oldest picture goes.
const CAPACITY: usize = 3 * (MAX_SAMPLES + 1);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Real,
    /// A real frame that is shown only if nothing else is ready for its slot.
    Standby,
    Generated {
        expected_ns: i64,
        ready_by_ns: i64,
        expiry_ns: i64,
        ready: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub picture: Picture,
    pub role: Role,
    pub content_ns: i64,
    pub visible_ns: i64,
    pub queueing: Queueing,
}

impl Entry {
    pub fn is_pending(&self) -> bool {
        matches!(self.role, Role::Generated { ready: false, .. })
    }

    fn awaits_result(&self) -> bool {
        self.is_pending() && self.queueing == Queueing::JustInTime
    }
}

pub enum Next {
    Present { entry: Entry, repeat: bool },
    WaitUntil(i64),
    Idle,
}

pub struct Timeline {
    entries: VecDeque<Entry>,
    last_presented: Option<Entry>,
}

impl Timeline {
    pub fn new() -> Self {
        Self { entries: VecDeque::with_capacity(CAPACITY), last_presented: None }
    }

    pub fn push(&mut self, entry: Entry, tally: &mut Tally) {
        if self.entries.len() == CAPACITY {
            self.discard_first(tally);
        }
        self.entries.push_back(entry);
    }

    /// When the last picture that is sure to be shown appears.
    pub fn end_ns(&self, screen: &Screen) -> i64 {
        let last = self.entries.iter().rfind(|entry| entry.role != Role::Standby);
        last.map_or(0, |entry| entry.visible_ns).max(screen.last_visible_ns)
    }

    /// Takes back the last real frame if it would appear no sooner than `slot_ns`, for a newer one to replace.
    pub fn withdraw_real(&mut self, slot_ns: i64, tally: &mut Tally) {
        if self.entries.pop_back_if(|last| last.picture.is_real() && last.visible_ns >= slot_ns).is_some() {
            tally.stats.skipped_real += 1;
        }
    }

    /// Makes sure of a real frame on standby, as no generated frame will follow it.
    pub fn confirm_standby(&mut self) {
        if let Some(last) = self.entries.back_mut().filter(|last| last.role == Role::Standby) {
            last.role = Role::Real;
        }
    }

    pub fn holds(&self, frame: u64) -> bool {
        self.last_presented.iter().chain(&self.entries).any(|entry| entry.picture.frame() == frame)
    }

    pub fn clear(&mut self, tally: &mut Tally) {
        while !self.entries.is_empty() {
            self.discard_first(tally);
        }
        self.last_presented = None;
    }

    /// Marks the running request's pictures as ready, and drops those that failed or came too late.
    pub fn request_finished(&mut self, succeeded: bool, now_ns: i64, tally: &mut Tally) {
        self.entries.retain_mut(|entry| {
            let queued_on_gpu = !entry.awaits_result();
            let Role::Generated { ready_by_ns, ready: ready @ false, .. } = &mut entry.role else { return true };
            *ready = succeeded && (queued_on_gpu || now_ns <= *ready_by_ns);
            tally.stats.dropped += u64::from(!*ready);
            *ready
        });
        if !succeeded {
            self.last_presented.take_if(|last| last.is_pending());
        }
        if let Some(Entry { role: Role::Generated { ready, .. }, .. }) = &mut self.last_presented {
            *ready = true;
        }
    }

    fn discard_first(&mut self, tally: &mut Tally) {
        match self.entries.pop_front().map(|entry| entry.role) {
            Some(Role::Standby) => tally.stats.skipped_real += 1,
            Some(_) => tally.stats.dropped += 1,
            None => {}
        }
    }

    pub fn next(&mut self, now_ns: i64, screen: &Screen, tally: &mut Tally) -> Next {
        let free_ns = screen.free_slot(now_ns);
        while let Some(&first) = self.entries.front() {
            let visible_ns = screen.slot_near(first.visible_ns).max(free_ns);
            if self.gives_way(&first, visible_ns, now_ns, screen) {
                self.discard_first(tally);
                continue;
            }
            if let (Role::Generated { ready_by_ns, .. }, true) = (first.role, first.awaits_result()) {
                return Next::WaitUntil(ready_by_ns);
            }
            let held_until_ns = Self::held_until_ns(&first, free_ns, screen);
            let release_ns = match first.queueing {
                _ if self.is_last_resort(&first, visible_ns, screen) => visible_ns - screen.lead_ns,
                Queueing::Timed => now_ns,
                Queueing::Ahead if held_until_ns.is_some_and(|slot_ns| slot_ns >= visible_ns) => now_ns,
                Queueing::Ahead if let (Some(slot_ns), Some(last)) = (held_until_ns, self.last_presented) => {
                    return Next::Present { entry: Entry { visible_ns: slot_ns, ..last }, repeat: true };
                }
                // Midway between two deadlines, an error in the refreshes' phase does least harm.
                _ if screen.is_fixed() => visible_ns - screen.lead_ns - screen.period_ns / 2,
                _ => visible_ns - screen.lead_ns,
            };
            if now_ns < release_ns {
                return Next::WaitUntil(release_ns);
            }
            self.entries.pop_front();
            let entry = Entry { visible_ns, ..first };
            self.last_presented = Some(entry);
            return Next::Present { entry, repeat: false };
        }
        Next::Idle
    }

    /// The slot until which the GPU or the FIFO queue would hold a present made now, if either would.
    fn held_until_ns(first: &Entry, free_ns: i64, screen: &Screen) -> Option<i64> {
        match first.role {
            Role::Generated { expected_ns, ready: false, .. } => {
                Some(screen.slot_from(expected_ns + screen.lead_ns / 2).max(free_ns))
            }
            _ => (free_ns == screen.slot_after(screen.last_visible_ns)).then_some(free_ns),
        }
    }

    /// The later entries that are also due by `visible_ns`.
    fn rivals(&self, visible_ns: i64, screen: &Screen) -> impl Iterator<Item = &Entry> {
        let due_ns = visible_ns + screen.period_ns / 2;
        self.entries.iter().skip(1).take_while(move |entry| entry.visible_ns < due_ns)
    }

    fn gives_way(&self, first: &Entry, visible_ns: i64, now_ns: i64, screen: &Screen) -> bool {
        match first.role {
            Role::Generated { ready_by_ns, expiry_ns, .. } => {
                visible_ns > expiry_ns || (first.awaits_result() && now_ns >= ready_by_ns)
            }
            Role::Real => self.rivals(visible_ns, screen).any(|rival| rival.picture.is_real()),
            Role::Standby => self.rivals(visible_ns, screen).any(|rival| match rival.role {
                Role::Generated { expiry_ns, .. } => !rival.awaits_result() && visible_ns <= expiry_ns,
                Role::Real | Role::Standby => true,
            }),
        }
    }

    /// A standby frame waits until the last moment, as long as a generated frame may yet take its slot.
    fn is_last_resort(&self, first: &Entry, visible_ns: i64, screen: &Screen) -> bool {
        first.role == Role::Standby && (self.entries.len() == 1 || self.rivals(visible_ns, screen).next().is_some())
    }
}
