//! Joins a stream, the scheduler and a display link.

use std::collections::VecDeque;
use std::error::Error;
use std::sync::Arc;

use framelift_core::generate::RealFrame;
use framelift_core::stream::{Fate, Frame, Ready, Sample, Session, Status, Stream, Submission, Ticket, Wants};
use framelift_pacing::link::{DisplayLink, nanoseconds};
use framelift_pacing::{Config, Display, Outcome, Picture, Scheduler, SourceFrame};
use framelift_wgpu::metal::{Event, EventPoint, EventQueue, Texture, adopt_colors};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A ticket, with the end of the host's reading once its picture has been shown.
type Claim<E> = (Ticket<EventQueue<E>>, Option<EventPoint<E>>);

/// A rendered frame, with what was generated to lead up to it.
struct Held<E: Event> {
    frame: Frame<EventQueue<E>>,
    tickets: Vec<Claim<E>>,
}

/// A picture to copy into this update's drawable.
pub struct Showing<E> {
    pub present_id: u64,
    pub texture: Texture,
    pub written: Ready<EventPoint<E>>,
}

pub struct Frames<E: Event> {
    /// The drawables' handlers report to it from other threads.
    pub scheduler: Arc<Scheduler>,
    link: DisplayLink,
    stream: Stream<EventQueue<E>>,
    held: VecDeque<Held<E>>,
    /// The frame whose request is running.
    generating: Option<u64>,
}

impl<E: Event> Frames<E> {
    pub fn new(session: &Session<EventQueue<E>>, wants: &Wants) -> Result<Self> {
        // The link soon tells the true rate.
        let display = Display::fixed(60.0);
        let scheduler = Scheduler::new(Config::default(), display)?.into();
        let (link, stream) = (DisplayLink::new(display), session.open(wants)?);
        Ok(Self { scheduler, link, stream, held: VecDeque::new(), generating: None })
    }

    /// Takes a frame whose rendering ends at `rendered`, and starts generating those before it.
    pub fn push(&mut self, color: Texture, rendered: EventPoint<E>, time_s: f64) -> Result<()> {
        let (id, time_ns) = (self.held.back().map_or(1, |last| last.frame.real.id + 1), nanoseconds(time_s));
        let frame = adopt_colors(Frame::new(RealFrame::new(id, time_ns, color), Ready::At(rendered)))?;
        let request = self.scheduler.submit(SourceFrame::new(id, time_ns), time_ns)?.request();
        let mut tickets = Vec::new();
        if let (Some(request), Some(previous)) = (request, self.held.back()) {
            let samples = Vec::from_iter(request.samples.iter().map(|sample| Sample::at(sample.time_ns)));
            let made = self.stream.submit(&Submission::new(&previous.frame, &frame, &samples))?;
            tickets.extend(made.into_iter().map(|ticket| (ticket, None)));
            self.generating = Some(id);
        }
        self.held.push_back(Held { frame, tickets });
        Ok(())
    }

    /// Answers one update of the link. The host signals `read` after it has copied the picture.
    pub fn update(
        &mut self,
        now_s: f64,
        target_s: f64,
        presentation_s: f64,
        read: EventPoint<E>,
    ) -> Option<Showing<E>> {
        self.finish_request(nanoseconds(now_s));
        let present = self.link.update(&self.scheduler, target_s, presentation_s)?;
        let held = self.held.iter_mut().find(|held| held.frame.real.id == present.picture.frame())?;
        let (texture, written) = match present.picture {
            Picture::Real { .. } => (held.frame.real.color.clone(), held.frame.ready.clone()),
            Picture::Generated { index, .. } => {
                let (ticket, shown) = &mut held.tickets[index];
                *shown = Some(read);
                (ticket.output().clone(), Ready::At(ticket.completion().clone()))
            }
        };
        Some(Showing { present_id: present.id, texture, written })
    }

    fn finish_request(&mut self, now_ns: u64) {
        let Some(held) = self.held.iter().find(|held| Some(held.frame.real.id) == self.generating) else { return };
        let outcome = match held.tickets[0].0.poll() {
            Status::Pending => return,
            Status::Ready => Outcome::Ready,
            Status::Failed(_) => Outcome::Failed,
        };
        self.scheduler.finish(held.frame.real.id, outcome, now_ns);
        self.generating = None;
    }

    /// Gives back the oldest frame's texture, once neither the scheduler nor the next frame's request can need it.
    pub fn reclaim(&mut self) -> Result<Option<Texture>> {
        let needed = |held: &Held<E>| {
            let id = held.frame.real.id;
            self.scheduler.is_in_use(id) || self.generating.is_some_and(|running| running <= id + 1)
        };
        if self.held.len() < 2 || needed(&self.held[0]) {
            return Ok(None);
        }
        let Some(Held { frame, tickets }) = self.held.pop_front() else { return Ok(None) };
        for (ticket, shown) in tickets {
            let (fate, read) = shown.map_or((Fate::Dropped, Ready::Now), |read| (Fate::Presented, Ready::At(read)));
            ticket.report(fate, read)?;
        }
        Ok(Some(frame.real.color))
    }
}
