//! Keeps decoding, the GPU and encoding busy at once.

use std::num::NonZero;
use std::sync::mpsc::sync_channel;
use std::thread;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Each lane holds up to four frames, so this bounds memory: about 4 GiB at 4K.
pub const MAX_LANES: usize = 12;

/// A bar on the terminal, which draws nothing where there is none.
pub fn progress_bar(label: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    ProgressBar::new(steps as u64).with_style(style).with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// Takes `count` frames through three stages. `process` runs on this thread, in order; the others run beside it.
pub fn overlap<In: Send, Out: Send>(
    label: &str,
    count: usize,
    read: impl Fn(usize) -> Result<In> + Sync,
    mut process: impl FnMut(usize, In) -> Result<Out>,
    write: impl Fn(usize, Out) -> Result<()> + Sync,
) -> Result<()> {
    let lanes = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_LANES);
    let progress = progress_bar(label, count);
    let (read, write, progress) = (&read, &write, &progress);
    thread::scope(|scope| {
        let (mut decoded, mut finished, mut writers) = (Vec::new(), Vec::new(), Vec::new());
        for lane in 0..lanes {
            let (sender, receiver) = sync_channel(0);
            scope.spawn(move || (lane..count).step_by(lanes).all(|index| sender.send(read(index)).is_ok()));
            decoded.push(receiver);

            let (sender, receiver) = sync_channel(1);
            let write_one = move |(index, result)| write(index, result).map(|()| progress.inc(1));
            writers.push(scope.spawn(move || receiver.into_iter().try_for_each(write_one)));
            finished.push(sender);
        }
        for index in 0..count {
            let result = process(index, decoded[index % lanes].recv()??)?;
            if finished[index % lanes].send((index, result)).is_err() {
                break; // That writer failed, and joining it gives the reason.
            }
        }
        drop((decoded, finished));
        writers
            .into_iter()
            .try_for_each(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
