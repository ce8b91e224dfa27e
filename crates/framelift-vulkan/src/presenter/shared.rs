//! What the host's thread, the presenting thread and the watcher share.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use framelift_core::stream::Session;
use framelift_core::{Error, Result};
use framelift_pacing::simulator::Shown;
use framelift_pacing::{Config, Present, Refresh, Scheduler, SourceFrame};

use super::{Presentation, PresenterOptions, Status};
use crate::stream::{Queue, StreamImage};

const MAX_SHOWN: usize = 1024;

#[derive(Default)]
pub struct Inbox {
    /// The frame that the presenting thread has not taken yet, and its arrival.
    pub waiting: Option<(Presentation, u64)>,
    pub newest: Option<SourceFrame>,
    /// The scheduler has not seen the newest frame.
    pub unplanned: bool,
    /// A request is on the GPU.
    pub generating: bool,
    pub overlay: Option<StreamImage>,
    pub resized: bool,
    pub new_display: Option<(Refresh, Option<f64>)>,
    /// What ended presenting.
    pub failure: Option<Error>,
    pub status: Status,
    pub shown: VecDeque<Shown>,
    /// Something changed since the presenting thread last slept.
    woken: bool,
}

pub struct Shared {
    inbox: Mutex<Inbox>,
    changed: Condvar,
    planned: Condvar,
    stopping: AtomicBool,
    pub scheduler: Scheduler,
    pub options: PresenterOptions,
    pub session: Session<Queue>,
}

impl Shared {
    pub fn new(session: Session<Queue>, scheduler: Scheduler, options: PresenterOptions) -> Self {
        let (inbox, changed, planned, stopping) = Default::default();
        Self { inbox, changed, planned, stopping, scheduler, options, session }
    }

    pub fn queue(&self) -> &Queue {
        self.session.queue()
    }

    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes some of the scheduler's settings, with no other thread's change in between.
    pub fn configure(&self, change: impl FnOnce(Config) -> Config) -> Result<()> {
        let _turn = self.inbox();
        self.scheduler.configure(change(self.scheduler.config())).map_err(super::refused)
    }

    pub fn wake(&self, mut inbox: MutexGuard<'_, Inbox>) {
        inbox.woken = true;
        drop(inbox);
        self.changed.notify_one();
    }

    /// Changes the inbox, and wakes the presenting thread to see it.
    pub fn update(&self, change: impl FnOnce(&mut Inbox)) {
        let mut inbox = self.inbox();
        change(&mut inbox);
        self.wake(inbox);
    }

    /// Sleeps on the presenting thread for up to `timeout`, and returns whether it was woken.
    pub fn sleep(&self, timeout: Duration) -> bool {
        let woken = self.changed.wait_timeout_while(self.inbox(), timeout, |inbox| !inbox.woken);
        std::mem::take(&mut woken.unwrap_or_else(PoisonError::into_inner).0.woken)
    }

    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.update(|_| ());
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    /// Ends presenting for good.
    pub fn fail(&self, error: Error) {
        let mut inbox = self.inbox();
        inbox.failure.get_or_insert(error);
        let waiting = inbox.waiting.take();
        drop((inbox, waiting));
        self.stop();
        self.note_planned();
    }

    pub fn note_planned(&self) {
        let mut inbox = self.inbox();
        inbox.unplanned = inbox.waiting.is_some();
        self.planned.notify_all();
    }

    pub fn wait_until_planned(&self, timeout: Duration) {
        drop(self.planned.wait_timeout_while(self.inbox(), timeout, |inbox| inbox.unplanned));
    }

    /// Keeps a picture for [`Presenter::take_shown`](super::Presenter::take_shown).
    pub fn note_shown(&self, present: &Present, shown_ns: u64) {
        if present.repeat || shown_ns == 0 {
            return;
        }
        let shown = &mut self.inbox().shown;
        if shown.len() == MAX_SHOWN {
            shown.pop_front();
        }
        shown.push_back(Shown { shown_ns, time_ns: present.time_ns, real: present.picture.is_real() });
    }
}
