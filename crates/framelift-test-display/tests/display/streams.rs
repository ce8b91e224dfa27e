//! Streams on the Vulkan queue.

use std::time::Duration;

use ash::vk;
use framelift_core::generate::{Generated, RealFrame};
use framelift_core::stream::{ColorRange, Fate, Frame, Ready, Sample, Status, Submission, Wants};
use framelift_core::{Error, Rect, Size};
use framelift_offline::Pixels;
use framelift_test_display::{Fault, stripes};
use framelift_vulkan::objects::Owned;
use framelift_vulkan::presenter::Feedback;
use framelift_vulkan::stream::SyncPoint;

use crate::rig::{FORMAT, Rig, SIZE, STEP_PX, eventually};

const LONG: Duration = Duration::from_secs(60);
const HALF_WAY: [Sample; 1] = [Sample::at(1500)];

#[test]
fn each_ticket_holds_the_frame_at_its_time_and_outputs_are_reused() {
    let mut rig = Rig::new(Feedback::None);
    let mut stream = rig.session.open(&Wants::new(SIZE, FORMAT)).unwrap();
    let mut previous = rig.frame(1000);
    for id in 2..6 {
        let (current, samples) = (rig.frame(id * 1000), [750, 500, 250].map(|before| Sample::at(id * 1000 - before)));
        for ticket in stream.submit(&Submission::new(&previous, &current, &samples)).unwrap() {
            let (pixels, read) = rig.download(ticket.output(), *ticket.completion());
            let error_px = stripes::lead_px(&pixels, ticket.sample().time_ns as f32 / 1000.0 * STEP_PX);
            assert!(error_px.abs() < 0.15, "{error_px}");
            assert_eq!((ticket.poll(), ticket.generated()), (Status::Ready, Generated::Interpolated));
            ticket.report(Fate::Presented, Ready::At(read)).unwrap();
        }
        previous = current;
    }
    let counts = stream.collect();
    assert_eq!((counts.presented, counts.in_flight, counts.outputs, rig.held_images()), (12, 0, 3, 1));
}

#[test]
fn submitting_polling_and_dropping_return_while_the_gpu_is_held_up() {
    let mut rig = Rig::new(Feedback::None);
    let mut stream = rig.session.open(&Wants::new(SIZE, FORMAT)).unwrap();
    let device = rig.session.queue().device().clone();
    // SAFETY: the rig's device has timeline semaphores, and this one outlives the work that waits on it.
    let gate = unsafe { Owned::timeline(&device) }.unwrap();
    // SAFETY: as above.
    let opened = unsafe { SyncPoint::new(&device, *gate, 1) };
    let (previous, current) = (rig.frame(1000), Frame { ready: Ready::At(opened), ..rig.frame(2000) });
    let ticket = stream.submit(&Submission::new(&previous, &current, &HALF_WAY)).unwrap().remove(0);
    assert_eq!(ticket.wait(Duration::from_millis(50)), Status::Pending);
    drop((stream, previous, current));
    assert!(!rig.session.collect() && rig.held_images() == 2);

    // SAFETY: nothing else signals it.
    unsafe { device.raw().signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(*gate).value(1)) }.unwrap();
    assert_eq!(ticket.wait(LONG), Status::Ready);
    assert!(stripes::lead_px(&rig.download(ticket.output(), *ticket.completion()).0, 1.5 * STEP_PX).abs() < 0.15);
    drop(ticket);
    eventually(|| rig.session.collect() && rig.held_images() == 0);
}

#[test]
fn a_refusal_by_the_generator_leaves_the_stream_working() {
    let mut rig = Rig::new(Feedback::None);
    let mut stream = rig.session.open(&Wants::new(SIZE, FORMAT)).unwrap();
    let (previous, current) = (rig.frame(1000), rig.frame(2000));
    let mut clipped = Submission::new(&previous, &current, &HALF_WAY);
    clipped.settings.rect = Rect::new(60, 0, Size::new(10, 10));
    assert!(stream.submit(&clipped).err().unwrap().to_string().starts_with("rect is"));
    let twin = Frame::new(RealFrame::new(2, 2000, previous.real.color.clone()), Ready::Now);
    assert!(
        stream.submit(&Submission::new(&previous, &twin, &HALF_WAY)).err().unwrap().to_string().contains("same image")
    );
    let ticket = stream.submit(&Submission::new(&previous, &current, &HALF_WAY)).unwrap().remove(0);
    assert_eq!((ticket.id(), ticket.wait(LONG)), (1, Status::Ready));
}

#[test]
fn limited_range_frames_keep_their_black_and_white() {
    let mut rig = Rig::new(Feedback::None);
    let mut stream = rig.session.open(&Wants::new(SIZE, FORMAT)).unwrap();
    let level = |x: u32| if x < 32 { 16.0 / 255.0 } else { 235.0 / 255.0 };
    let bars = Pixels::from_fn(FORMAT, SIZE, |x, _| [level(x), level(x), level(x), 1.0]);
    let [previous, current] =
        [1000, 2000].map(|time_ns| Frame { range: ColorRange::Limited, ..rig.frame_of(&bars, time_ns) });
    let ticket = stream.submit(&Submission::new(&previous, &current, &HALF_WAY)).unwrap().remove(0);
    assert_eq!(rig.download(ticket.output(), *ticket.completion()).0, bars);
}

#[test]
fn a_lost_device_fails_tickets_and_later_submissions() {
    let mut rig = Rig::with_validation(Feedback::None, false);
    let mut stream = rig.session.open(&Wants::new(SIZE, FORMAT)).unwrap();
    let (previous, current) = (rig.frame(1000), rig.frame(2000));
    let ticket = stream.submit(&Submission::new(&previous, &current, &HALF_WAY)).unwrap().remove(0);
    rig.monitor.faults.inject(Fault::DeviceLost, 0);
    assert_eq!(ticket.wait(LONG), Status::Failed(Error::DeviceLost));
    assert_eq!(stream.submit(&Submission::new(&previous, &current, &HALF_WAY)).err(), Some(Error::DeviceLost));
    drop((ticket, stream));
    assert!(rig.session.collect());
}
