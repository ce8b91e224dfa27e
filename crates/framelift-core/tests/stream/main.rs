//! Streams and tickets, on a mock queue.

mod lifetimes;
mod mock;
mod negotiation;
mod refusals;

use framelift_core::stream::{Session, Stream};
use mock::Gpu;

fn open() -> (Gpu, Session<Gpu>, Stream<Gpu>) {
    let gpu = Gpu::default();
    let session = Session::new(gpu.clone());
    let stream = session.open(&mock::wants()).unwrap();
    (gpu, session, stream)
}
