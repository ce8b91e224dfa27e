//! Stops the layer's threads when a program exits with its swapchains alive, before the driver tears itself down.

use std::sync::{OnceLock, mpsc};
use std::time::Duration;
use std::{process, thread};

use crate::device::DEVICES;

/// A thread that was killed on the way out may hold a lock for ever, so exit waits no longer than this.
const PATIENCE: Duration = Duration::from_secs(3);

/// The process that has the threads. A forked child inherits the handler, but not them.
static PROCESS: OnceLock<u32> = OnceLock::new();

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
}

/// Handlers run last to first, so this is called once the driver has registered its own.
pub fn watch() {
    PROCESS.get_or_init(|| {
        atexit(stop);
        process::id()
    });
}

/// It also runs when the loader unloads the layer, by when there is no device.
extern "C" fn stop() {
    let devices = if PROCESS.get() == Some(&process::id()) { DEVICES.all() } else { Vec::new() };
    if devices.is_empty() {
        return;
    }
    let (alive, ended) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        devices.iter().for_each(|device| device.retire_swapchains());
        drop(alive);
    });
    let _ = ended.recv_timeout(PATIENCE);
}
