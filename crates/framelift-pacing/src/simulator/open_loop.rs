//! The pacer to beat. Like FSR 3.1's, it presents a pair's first frame as soon as it is ready, spaces the rest by the
//! mean of ten frame times less a tenth of their deviation and 0.1 ms, and never hears from the display.

use std::collections::VecDeque;

use super::world::Pacer;
use crate::{Decision, Display, Picture, Present, SourceFrame};

const MEAN_FRAMES: usize = 10;
const SAFETY_NS: f64 = 100_000.0;

pub struct OpenLoop {
    factor: u64,
    /// The newest frame and its arrival.
    newest: Option<(SourceFrame, u64)>,
    frame_times_ns: VecDeque<f64>,
    /// The pair being generated: the newer frame, and the older one's time.
    running: Option<(SourceFrame, u64)>,
    queue: VecDeque<(Picture, u64)>,
    next_present_ns: u64,
    presents: u64,
}

impl OpenLoop {
    pub fn new(factor: u8) -> Self {
        let (frame_times_ns, queue) = Default::default();
        Self {
            factor: factor.into(),
            newest: None,
            frame_times_ns,
            running: None,
            queue,
            next_present_ns: 0,
            presents: 0,
        }
    }

    fn spacing_ns(&self) -> u64 {
        let count = self.frame_times_ns.len().max(1) as f64;
        let mean_ns = self.frame_times_ns.iter().sum::<f64>() / count;
        let variance = self.frame_times_ns.iter().map(|time_ns| (time_ns - mean_ns).powi(2)).sum::<f64>() / count;
        (mean_ns / self.factor as f64 - variance.sqrt() / 10.0 - SAFETY_NS) as u64
    }
}

impl Pacer for OpenLoop {
    fn submit(&mut self, frame: SourceFrame, arrival_ns: u64) -> bool {
        let Some((older, older_arrival_ns)) = self.newest.replace((frame, arrival_ns)) else { return false };
        if self.frame_times_ns.len() == MEAN_FRAMES {
            self.frame_times_ns.pop_front();
        }
        self.frame_times_ns.push_back((arrival_ns - older_arrival_ns) as f64);
        // A real host would stall while the GPU or the display is behind; losing the frame stands in for that.
        let has_room = self.running.is_none() && self.queue.len() as u64 <= self.factor;
        if has_room {
            self.running = Some((frame, older.time_ns));
        }
        has_room
    }

    fn finish(&mut self, _frame: u64, _now_ns: u64) {
        let Some((SourceFrame { id: frame, time_ns, .. }, older_ns)) = self.running.take() else { return };
        self.queue.extend((1..self.factor).map(|step| {
            (
                Picture::Generated { frame, index: step as usize - 1 },
                older_ns + (time_ns - older_ns) * step / self.factor,
            )
        }));
        self.queue.push_back((Picture::Real { frame }, time_ns));
    }

    fn decide(&mut self, now_ns: u64) -> Decision {
        let Some(&(picture, time_ns)) = self.queue.front() else { return Decision::Idle };
        if now_ns < self.next_present_ns {
            return Decision::WaitUntil(self.next_present_ns);
        }
        self.queue.pop_front();
        self.presents += 1;
        self.next_present_ns = now_ns + self.spacing_ns();
        Decision::Present(Present {
            id: self.presents,
            picture,
            repeat: false,
            time_ns,
            deadline_ns: now_ns,
            visible_ns: 0,
        })
    }

    fn shown(&mut self, _present_id: u64, _shown_ns: u64) {}

    fn set_display(&mut self, _display: Display) {}

    fn next_frame_start_ns(&self, now_ns: u64) -> u64 {
        now_ns
    }
}
