//! Frame generation that submits for itself: the host hands over frames and sync points, and gets tickets at once.
//!
//! A [`Session`] wraps a back end's [`Queue`]. It negotiates [`Terms`] and opens a [`Stream`], whose
//! [`submit`](Stream::submit) returns a [`Ticket`] for each frame to generate.

mod holdings;
mod queue;
mod session;
mod submission;
mod terms;
mod ticket;

#[cfg(test)]
mod interleavings;

#[cfg(not(test))]
use std::sync::{Arc, Mutex, MutexGuard};

#[cfg(test)]
use loom::sync::{Arc, Mutex, MutexGuard};

pub use holdings::Counts;
pub use queue::{Queue, Ready};
pub use session::{Session, Stream};
pub use submission::{ColorRange, Frame, MAX_SAMPLES, Sample, Submission};
pub use terms::{Features, Offer, Terms, Wants};
pub use ticket::{Fate, Status, Ticket};

/// No code that can panic runs under these locks, so a poisoned one still holds good data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
