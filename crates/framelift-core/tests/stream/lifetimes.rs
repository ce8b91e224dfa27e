use std::time::Duration;

use framelift_core::Error;
use framelift_core::stream::{Counts, Fate, Frame, Ready, Sample, Status, Submission, Wants};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::mock::{submit, wants};
use crate::open;

#[test]
fn a_ticket_has_everything_at_once_and_completes_only_with_the_gpu() {
    let (gpu, _session, mut stream) = open();
    let (previous, current) = (gpu.frame(1), gpu.frame(2));
    let rendered = gpu.read(&current.real.color);
    let (current, samples) = (Frame { ready: Ready::At(rendered), ..current }, [1250, 1500].map(Sample::at));
    let tickets = stream.submit(&Submission::new(&previous, &current, &samples)).unwrap();
    assert_eq!(gpu.state().last_waits, [rendered]);
    assert_eq!([0, 1].map(|index| (tickets[index].id(), tickets[index].sample())), [(1, samples[0]), (2, samples[1])]);
    gpu.finish_one();
    assert_eq!((tickets[0].poll(), gpu.blocking_waits()), (Status::Pending, 0));
    assert_eq!(tickets[0].wait(Duration::from_secs(1)), Status::Ready);
}

#[test]
fn an_output_is_reused_only_when_both_sides_are_done() {
    let (gpu, _session, mut stream) = open();
    let ticket = submit(&gpu, &mut stream, 2, 1).unwrap().remove(0);
    ticket.report(Fate::Presented, Ready::At(gpu.read(ticket.output()))).unwrap();
    gpu.finish_one();
    assert_eq!(stream.collect(), Counts { in_flight: 1, outputs: 1, ..Counts::default() });
    assert_eq!(gpu.live_objects(), 2, "the pair is let go; the generator and the output remain");
    gpu.finish_one();
    let _next = submit(&gpu, &mut stream, 3, 1).unwrap();
    assert_eq!(stream.collect(), Counts { presented: 1, in_flight: 1, outputs: 1, ..Counts::default() });
}

#[test]
fn a_host_that_never_reports_is_stopped_at_the_limit() {
    let (gpu, session, _) = open();
    let mut stream = session.open(&Wants { max_outputs: 3, ..wants() }).unwrap();
    let tickets = submit(&gpu, &mut stream, 2, 3).unwrap();
    gpu.finish_all();
    assert!(submit(&gpu, &mut stream, 3, 1).err().unwrap().to_string().contains("report or drop earlier tickets"));
    drop(tickets);
    assert!(submit(&gpu, &mut stream, 3, 3).is_ok());
}

#[test]
fn a_lost_device_fails_pending_tickets_and_frees_everything() {
    let (gpu, session, mut stream) = open();
    let done = submit(&gpu, &mut stream, 2, 1).unwrap().remove(0);
    gpu.finish_all();
    assert_eq!(done.poll(), Status::Ready);
    let pending = submit(&gpu, &mut stream, 3, 1).unwrap().remove(0);
    gpu.state().lost = true;
    assert_eq!((done.poll(), pending.poll()), (Status::Ready, Status::Failed(Error::DeviceLost)));
    assert_eq!(submit(&gpu, &mut stream, 4, 1).err(), Some(Error::DeviceLost));
    drop((done, pending, stream));
    assert!(session.collect() && gpu.live_objects() == 0);
}

#[test]
fn running_out_of_memory_refuses_the_submission_and_the_next_works() {
    let (gpu, _session, mut stream) = open();
    let (previous, current, samples) = (gpu.frame(1), gpu.frame(2), [Sample::at(1500)]);
    let results = [true, false].map(|out_of_memory| {
        gpu.state().out_of_memory = out_of_memory;
        stream.submit(&Submission::new(&previous, &current, &samples)).map(|tickets| tickets[0].id())
    });
    assert_eq!(results, [Err(Error::OutOfMemory("testing")), Ok(1)]);
}

#[test]
fn only_the_last_handle_to_a_session_waits() {
    let (gpu, session, mut stream) = open();
    drop((submit(&gpu, &mut stream, 2, 2).unwrap(), stream));
    assert_eq!(gpu.blocking_waits(), 0);
    drop(session);
    assert!(gpu.blocking_waits() > 0 && gpu.live_objects() == 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The mock panics if anything is freed or written early.
    #[test]
    fn in_any_order_nothing_is_freed_early_or_leaked_and_nothing_blocks(steps in any::<[(u8, u8); 96]>()) {
        let (gpu, session, mut stream) = open();
        let mut tickets = Vec::new();
        for (id, (step, pick)) in (2..).zip(steps) {
            let mut ticket = || (!tickets.is_empty()).then(|| tickets.swap_remove(usize::from(pick) % tickets.len()));
            match step % 16 {
                0..=3 => tickets.extend(submit(&gpu, &mut stream, id, u64::from(pick % 3) + 1).into_iter().flatten()),
                4..=7 => gpu.finish_one(),
                8..=11 => {
                    let Some(ticket) = ticket() else { continue };
                    ticket.report(Fate::Presented, Ready::At(gpu.read(ticket.output()))).unwrap();
                }
                12 | 13 => drop(ticket().map(|ticket| ticket.poll())),
                14 => stream = session.open(&wants()).unwrap(),
                _ => gpu.state().lost |= pick < 16,
            }
        }
        drop((stream, tickets));
        gpu.finish_all();
        prop_assert!(session.collect());
        prop_assert_eq!((gpu.live_objects(), gpu.blocking_waits()), (0, 0));
    }
}
