//! Frame generation that submits for itself: the host hands over frames and sync points, and gets tickets at once.
//!
//! A [`Session`] wraps a back end's [`Queue`]. It negotiates [`Terms`] and opens a [`Stream`], whose
//! [`submit`](Stream::submit) returns a [`Ticket`] for each frame to generate.
//!
//! ```
//! # use framelift_core as framelift;
//! use framelift::stream::{Fate, Frame, Queue, Ready, Sample, Session, Submission, Wants};
//! use framelift::{Format, Size};
//!
//! # fn game<Q: Queue>(queue: Q, [previous, current]: [Frame<Q>; 2], present: fn(&Q::Image, &Q::Point) -> Q::Point) -> framelift::Result<()> {
//! let session = Session::new(queue);
//! let mut stream = session.open(&Wants::new(Size::new(3840, 2160), Format::Bgra8Unorm))?;
//!
//! // Each frame:
//! let half_way = Sample::at(previous.real.time_ns.midpoint(current.real.time_ns));
//! for ticket in stream.submit(&Submission::new(&previous, &current, &[half_way]))? {
//!     let read = present(ticket.output(), ticket.completion());
//!     ticket.report(Fate::Presented, Ready::At(read))?;
//! }
//! # Ok(())
//! # }
//! ```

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
