//! The presenting thread's loop.

use std::collections::VecDeque;
use std::sync::Arc;

use framelift_core::{Error, Result};
use framelift_pacing::{Config, Decision, Mode, Picture, Present, Queueing, SourceFrame};

use super::generation::Generation;
use super::screen::Screen;
use super::shared::Shared;
use super::surface::Surface;
use super::{Presentation, now_ns, refused};

/// How often to look whether the GPU has let go of the host's images.
const RELEASE_POLL_NS: u64 = 2_000_000;
/// A queue that works for more than this share of a source period would make presents late enough to expire.
const BUSY_SHARE: f64 = 0.25;
const IDLE_NS: u64 = 1_000_000_000;

pub struct Worker {
    screen: Screen,
    generation: Generation,
    /// The frames that the scheduler may yet ask for, oldest first.
    frames: VecDeque<Presentation>,
    /// A real frame that is kept back; see [`Worker::suit_free_running_fifo`].
    deferred: Option<Present>,
    shared: Arc<Shared>,
}

/// Tells the host if the thread panics, rather than leave it waiting.
struct PanicAlarm(Arc<Shared>);

impl Drop for PanicAlarm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.fail(Error::Backend("the presenting thread panicked".into()));
        }
    }
}

impl Worker {
    pub fn new(shared: Arc<Shared>, surface: Surface) -> Result<Self> {
        let (screen, generation) = (Screen::new(shared.clone(), surface), Generation::new(shared.clone())?);
        Ok(Self { screen, generation, frames: VecDeque::new(), deferred: None, shared })
    }

    pub fn run(mut self) {
        let _alarm = PanicAlarm(self.shared.clone());
        while !self.shared.is_stopping() {
            match self.step() {
                Ok(wake_ns) => self.screen.sleep_until(wake_ns),
                Err(error) => self.shared.fail(error),
            }
        }
    }

    /// Does what is due, and returns when to come back.
    fn step(&mut self) -> Result<u64> {
        self.screen.poll()?;
        if let Some(real) = self.deferred {
            if now_ns() < real.deadline_ns && self.shared.inbox().waiting.is_none() {
                return Ok(real.deadline_ns);
            }
            self.deferred = None;
            self.present(&real)?;
        }
        let take_ns = self.take_frame()?;
        let decide_ns = match self.shared.scheduler.decide(now_ns()) {
            Decision::Present(first) if self.is_interleaving() => return self.interleave(first).map(|()| 0),
            Decision::Present(present) => return self.present(&present).map(|()| 0),
            Decision::WaitUntil(wake_ns) => wake_ns,
            Decision::Idle => u64::MAX,
        };
        self.frames.retain(|frame| self.shared.scheduler.is_in_use(frame.frame.real.id));
        let holding = self.generation.release() | self.screen.release();
        Ok(decide_ns.min(take_ns).min(now_ns() + if holding { RELEASE_POLL_NS } else { IDLE_NS }))
    }

    /// Where FIFO does not wait, this thread's sleeps must space the frames. On a busy queue they cannot, because each
    /// present waits behind the host's rendering. Generated frames then go at once, and the real one between the next
    /// frame's rendering and its generation, so that each stays on the screen for one of the two.
    fn suit_free_running_fifo(&self) -> Result<()> {
        if !(self.screen.fifo_runs_free && self.shared.options.shares_queue) {
            return Ok(());
        }
        let stats = self.shared.scheduler.stats();
        let is_busy = stats.generation_ns == 0 || stats.generation_ns as f64 * stats.source_hz > BUSY_SHARE * 1e9;
        let queueing = if is_busy { Queueing::Timed } else { Queueing::JustInTime };
        self.shared.configure(|config| Config { queueing, ..config })
    }

    /// Takes all that is due before presenting any of it, because such a driver's present blocks.
    fn interleave(&mut self, first: Present) -> Result<()> {
        let mut due = vec![first];
        while let Decision::Present(present) = self.shared.scheduler.decide(now_ns()) {
            due.push(present);
        }
        self.deferred = due.pop_if(|last| last.picture.is_real());
        due.iter().try_for_each(|present| self.present(present))
    }

    fn is_interleaving(&self) -> bool {
        let scheduler = &self.shared.scheduler;
        self.screen.fifo_runs_free
            && scheduler.config().queueing == Queueing::Timed
            && scheduler.stats().bypass.is_none()
    }

    /// How long a frame may wait for the last pair's request, rather than go without generation. A host that asked for
    /// a fixed factor is slowed to what the GPU can do; adaptive mode only rides out a near miss.
    fn hold_ns(&self) -> u64 {
        match self.shared.scheduler.config().mode {
            Mode::Off => 0,
            Mode::Fixed(_) => super::LONGEST_WAIT.as_nanos() as u64,
            Mode::Adaptive => (0.5e9 / self.shared.scheduler.stats().source_hz.max(1.0)) as u64,
        }
    }

    /// Plans the waiting frame, or returns when to try again.
    fn take_frame(&mut self) -> Result<u64> {
        let (hold_ns, mut inbox) = (self.hold_ns(), self.shared.inbox());
        let Some(held_until_ns) = inbox.waiting.as_ref().map(|(_, arrival_ns)| arrival_ns + hold_ns) else {
            return Ok(u64::MAX);
        };
        let is_free = !inbox.generating || now_ns() >= held_until_ns;
        let Some((current, arrival_ns)) = inbox.waiting.take_if(|_| is_free) else { return Ok(held_until_ns) };
        drop(inbox);

        self.suit_free_running_fifo()?;
        let previous = self.frames.back();
        let can_pair = self.generation.prepare(previous, &current) && !self.screen.is_minimized();
        let source = SourceFrame { reset: !can_pair, ..current.source() };
        let request = self.shared.scheduler.submit(source, arrival_ns).map_err(refused)?.request();
        if let (Some(request), Some(previous)) = (request, previous) {
            self.generation.start(&request, previous, &current);
        }
        self.frames.push_back(current);
        self.shared.note_planned();
        Ok(u64::MAX)
    }

    fn present(&mut self, present: &Present) -> Result<()> {
        match present.picture {
            Picture::Real { frame } => {
                let real = self.frames.iter().rfind(|real| real.frame.real.id == frame).expect("it is still in use");
                self.screen.show(present, real.shown(), real.frame.ready.point())?;
            }
            Picture::Generated { frame, index } => {
                let output = self.generation.output(frame, index).expect("it is still in use");
                let read = self.screen.show(present, output.ticket.output(), Some(output.ticket.completion()))?;
                output.read = read.or(output.read);
            }
        }
        Ok(())
    }
}
