//! Every interleaving of a ticket's thread with its stream's, under `loom`. The mock panics if an image is freed or
//! written while either side still uses it.

#[allow(dead_code, reason = "the integration tests use the rest")]
#[path = "../../tests/stream/mock.rs"]
mod mock;

use loom::thread;

use super::{Fate, Ready, Session};
use mock::{Gpu, submit, wants};

#[test]
fn a_report_racing_the_next_submission_never_frees_an_image_that_is_read() {
    loom::model(|| {
        let gpu = Gpu::default();
        let session = Session::new(gpu.clone());
        let mut stream = session.open(&wants()).unwrap();
        let ticket = submit(&gpu, &mut stream, 2, 1).unwrap().remove(0);
        gpu.finish_all();
        let read = gpu.read(ticket.output());
        let host = thread::spawn(move || ticket.report(Fate::Presented, Ready::At(read)).unwrap());
        drop(submit(&gpu, &mut stream, 3, 1).unwrap());
        host.join().unwrap();
        assert_eq!(stream.collect().outputs, 2);
        gpu.finish_all();
        assert_eq!((stream.collect().presented, stream.collect().dropped), (1, 1));
    });
}

#[test]
fn dropping_a_stream_and_its_ticket_at_once_frees_everything_and_only_when_done() {
    loom::model(|| {
        let gpu = Gpu::default();
        let session = Session::new(gpu.clone());
        let mut stream = session.open(&wants()).unwrap();
        let ticket = submit(&gpu, &mut stream, 2, 1).unwrap().remove(0);
        let collector = session.clone();
        let host = thread::spawn(move || {
            drop(ticket);
            collector.collect();
        });
        drop(stream);
        host.join().unwrap();
        assert!(!session.collect() && gpu.live_objects() > 0);
        gpu.finish_all();
        assert!(session.collect());
        assert_eq!((gpu.live_objects(), gpu.blocking_waits()), (0, 0));
    });
}

#[test]
fn of_two_reports_at_once_exactly_one_counts() {
    loom::model(|| {
        let gpu = Gpu::default();
        let session = Session::new(gpu.clone());
        let mut stream = session.open(&wants()).unwrap();
        let ticket = loom::sync::Arc::new(submit(&gpu, &mut stream, 2, 1).unwrap().remove(0));
        gpu.finish_all();
        let other = ticket.clone();
        let host = thread::spawn(move || other.report(Fate::Presented, Ready::Now).is_ok());
        let bypassed = ticket.report(Fate::Bypassed, Ready::Now).is_ok();
        assert_ne!(host.join().unwrap(), bypassed);
        let counts = stream.collect();
        assert_eq!((counts.presented, counts.bypassed), (u64::from(!bypassed), u64::from(bypassed)));
    });
}
