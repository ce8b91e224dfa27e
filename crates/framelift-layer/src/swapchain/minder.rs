//! A thread beside each presenter that applies changed settings, and keeps the log and the overlay.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use framelift_core::{Error, Result};
use framelift_vulkan::presenter::{Presenter, Status};

use super::frame_log::FrameLog;
use super::overlay::Canvas;
use crate::instance::Live;
use crate::log;
use crate::settings::Settings;

const TICK: Duration = Duration::from_millis(500);
const TICKS_BETWEEN_LOG_LINES: u32 = 4;

/// Dropping it ends the thread.
pub struct Minder(Option<(Sender<()>, JoinHandle<()>)>);

/// The rates and the delay, and then what generation is doing.
fn describe(status: &Status) -> [String; 2] {
    let pacing = &status.pacing;
    let state = match (&status.generation_error, pacing.bypass) {
        (Some(error), _) => format!("off: {error}"),
        (None, Some(reason)) => format!("off: {reason}"),
        (None, None) => "generating".into(),
    };
    let delay_ms = pacing.added_delay_ns.max(0) as f64 / 1e6;
    [format!("{:.1} rendered, {:.1} shown, {delay_ms:.1} ms added", pacing.source_hz, pacing.shown_hz), state]
}

struct Round {
    presenter: Arc<Presenter>,
    canvas: Canvas,
    settings: Settings,
    logged_error: Option<Error>,
    frame_log: Option<FrameLog>,
}

impl Round {
    fn run(&mut self, settings: Settings, logs: bool) -> Result<()> {
        let (before, presenter) = (std::mem::replace(&mut self.settings, settings), &self.presenter);
        if settings.pacing != before.pacing {
            presenter.configure(settings.pacing)?;
        }
        if (settings.refresh, settings.refresh_hz) != (before.refresh, before.refresh_hz) {
            presenter.set_display(settings.refresh, settings.refresh_hz)?;
        }
        if let Some(Err(error)) = self.frame_log.as_mut().map(|frame_log| frame_log.append(presenter)) {
            log(format_args!("the frame log ends here: {error}"));
            self.frame_log = None;
        }
        let status = presenter.status();
        let is_news = status.generation_error.is_some() && status.generation_error != self.logged_error;
        if is_news || (settings.log && logs) {
            let (real, generated) = (status.pacing.presented_real, status.pacing.presented_generated);
            let (frames, bypassed, dropped) =
                (status.pacing.source_frames + status.replaced, status.pacing.bypassed, status.pacing.dropped);
            let totals = format!(
                "{bypassed} bypassed, {dropped} dropped; {frames} frames became {real} real and {generated} generated"
            );
            let pair_ms = status.pacing.generation_ns as f64 / 1e6;
            log(format_args!("{}; {pair_ms:.2} ms for a pair; {totals}", describe(&status).join("; ")));
            self.logged_error.clone_from(&status.generation_error);
        }
        presenter.set_overlay(settings.overlay.then(|| self.canvas.draw(&describe(&status))).transpose()?)
    }
}

impl Minder {
    pub fn start(
        presenter: Arc<Presenter>,
        live: Arc<Live>,
        settings: Settings,
        canvas: Canvas,
        frame_log: Option<FrameLog>,
    ) -> Result<Self> {
        let (alive, ended) = channel();
        let mut round = Round { presenter, canvas, settings, logged_error: None, frame_log };
        let thread = Builder::new().name("framelift settings".into()).spawn(move || {
            let mut ticks = 0;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                ticks = (ticks + 1) % TICKS_BETWEEN_LOG_LINES;
                round.run(live.reload(), ticks == 0).unwrap_or_else(log);
            }
            round.run(Settings { overlay: false, ..round.settings }, true).unwrap_or_else(log);
        });
        Ok(Self(Some((alive, thread.map_err(|error| Error::Backend(format!("cannot start a thread: {error}")))?))))
    }
}

impl Drop for Minder {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.0.take() {
            drop(alive);
            // A panic there has been printed.
            let _ = thread.join();
        }
    }
}
