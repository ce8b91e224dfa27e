//! Runs decoding, the GPU and encoding at once, with only a few frames between them.

use std::cell::Cell;
use std::fmt;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Frames, Sink, Stage};
use crate::overlap::progress_bar;

/// Enough to ride out a codec's slow frames, such as its key frames.
const QUEUED_FRAMES: usize = 4;

/// Whether the user has asked to stop.
#[derive(Clone)]
pub struct Interruption(Arc<AtomicBool>);

impl Interruption {
    /// From now on, Ctrl-C only sets this, so that the draft is removed. A second one ends the program at once.
    pub fn watch() -> Result<Self> {
        let asked = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, asked.clone())?;
            flag::register(signal, asked.clone())?;
        }
        Ok(Self(asked))
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }
}

/// What was done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    read: u64,
    written: u64,
    /// The time in the stage: moving frames to and from the GPU, and its work. Waits for the codecs are left out.
    busy: Duration,
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { read, written, busy }, rate_hz) = (self, self.read as f64 / self.busy.as_secs_f64());
        match written {
            1 => write!(out, "one picture"),
            _ => write!(
                out,
                "{written} frames from {read}; framelift's share took {busy:.1?}, {rate_hz:.0} source frames a second"
            ),
        }
    }
}

/// `sink` is finished only if all went well.
pub fn run(
    mut frames: Frames,
    expected: usize,
    stage: &mut dyn Stage,
    mut sink: Box<dyn Sink>,
    interruption: &Interruption,
) -> Result<Tally> {
    let ((to_stage, decoded), (to_sink, results)) = (sync_channel(QUEUED_FRAMES), sync_channel(QUEUED_FRAMES));
    let (progress, mut tally, stalled) =
        (progress_bar("frames", expected), Tally::default(), Cell::new(Duration::ZERO));
    thread::scope(|scope| {
        scope.spawn(move || frames.all(|frame| to_stage.send(frame).is_ok()));
        let writer = scope.spawn(|| results.into_iter().try_for_each(|frame| sink.write(frame)));
        let mut emit = |frame| {
            interruption.check()?;
            let start = Instant::now();
            to_sink.send(frame).map_err(|_| anyhow!("the writer has failed"))?;
            stalled.set(stalled.get() + start.elapsed());
            tally.written += 1;
            Ok(())
        };
        let push = |frame: Result<_>| {
            let start = Instant::now();
            stage.push(frame?, &mut emit)?;
            (tally.read, tally.busy) = (tally.read + 1, tally.busy + start.elapsed() - stalled.take());
            progress.inc(1);
            Ok(())
        };
        let processed = decoded.into_iter().try_for_each(push).and_then(|()| stage.finish(&mut emit));
        drop(to_sink);
        writer.join().unwrap_or_else(|panic| resume_unwind(panic)).and(processed)
    })?;
    sink.finish(interruption)?;
    Ok(tally)
}
