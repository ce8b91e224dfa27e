//! Every interleaving of the threads that share a scheduler, under `loom`.

use loom::sync::Arc;
use loom::thread;

use crate::{Bypass, Config, Decision, Display, Mode, Outcome, Picture, Request, Scheduler, SourceFrame, Submission};

const MS: u64 = 1_000_000;

/// A scheduler that has shown frame 1 and has the request for frame 2 in flight.
fn with_request() -> (Arc<Scheduler>, Request) {
    let scheduler =
        Scheduler::new(Config { mode: Mode::Fixed(2), ..Config::default() }, Display::fixed(100.0)).unwrap();
    scheduler.submit(SourceFrame::new(1, 1000 * MS), 1000 * MS).unwrap();
    assert!(matches!(scheduler.decide(1005 * MS), Decision::Present(_)));
    let request = scheduler.submit(SourceFrame::new(2, 1020 * MS), 1020 * MS).unwrap().request().unwrap();
    (Arc::new(scheduler), request)
}

fn spawn<T: 'static>(
    scheduler: &Arc<Scheduler>,
    work: impl FnOnce(&Scheduler) -> T + 'static,
) -> thread::JoinHandle<T> {
    let scheduler = scheduler.clone();
    thread::spawn(move || work(&scheduler))
}

#[test]
fn a_result_racing_its_deadline_is_shown_or_dropped_exactly_once() {
    loom::model(|| {
        let (scheduler, request) = with_request();
        let deadline_ns = request.samples[0].deadline_ns;
        let worker = spawn(&scheduler, move |scheduler| scheduler.finish(2, Outcome::Ready, deadline_ns));
        let shown = matches!(scheduler.decide(deadline_ns), Decision::Present(_));
        worker.join().unwrap();
        let Decision::Present(real) = scheduler.decide(deadline_ns + 10 * MS) else { panic!("the real frame is due") };
        assert_eq!(real.picture, Picture::Real { frame: 2 });
        let stats = scheduler.stats();
        assert_eq!((stats.presented_generated, stats.dropped), (u64::from(shown), u64::from(!shown)));
    });
}

#[test]
fn a_frame_racing_a_result_never_puts_two_requests_in_flight() {
    loom::model(|| {
        let (scheduler, _) = with_request();
        let worker = spawn(&scheduler, |scheduler| scheduler.finish(2, Outcome::Ready, 1022 * MS));
        let third = scheduler.submit(SourceFrame::new(3, 1040 * MS), 1040 * MS).unwrap();
        let fourth = scheduler.submit(SourceFrame::new(4, 1060 * MS), 1060 * MS).unwrap();
        worker.join().unwrap();
        if matches!(third, Submission::Generate(_)) {
            assert_eq!(fourth, Submission::Bypass(Bypass::Busy));
        }
    });
}

#[test]
fn switching_off_during_a_request_and_feedback_loses_no_real_frame() {
    loom::model(|| {
        let (scheduler, request) = with_request();
        let settings =
            spawn(&scheduler, |scheduler| scheduler.configure(Config { mode: Mode::Off, ..Config::default() }));
        let worker = spawn(&scheduler, |scheduler| {
            scheduler.shown(1, 1010 * MS);
            scheduler.finish(2, Outcome::Failed, 1022 * MS);
        });
        let decision = scheduler.decide(request.samples[0].deadline_ns + 10 * MS);
        settings.join().unwrap().unwrap();
        worker.join().unwrap();
        assert!(matches!(decision, Decision::Present(present) if present.picture == Picture::Real { frame: 2 }));
        assert!(!scheduler.is_in_use(1) && scheduler.is_in_use(2));
    });
}
