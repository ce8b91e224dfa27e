use std::time::Duration;

use framelift_core::Format;
use framelift_core::generate::RealFrame;
use framelift_core::stream::{Fate, Frame, Ready, Sample, Session, Status, Submission, Wants};
use framelift_wgpu::StreamQueue;

use crate::host::{DISPLAY, Host};

#[test]
fn a_stream_generates_each_sample_and_reuses_its_outputs() {
    let host = Host::new();
    let session = Session::new(StreamQueue::new(&host.device));
    // sRGB cannot be written by shaders, so this takes the converting pass too.
    let mut stream = session.open(&Wants::new(DISPLAY, Format::Rgba8Srgb)).unwrap();
    let frame =
        |id: u64| Frame::new(RealFrame::new(id, id * 400, host.image(DISPLAY, |_| 100 + 8 * id as u8)), Ready::Now);
    for id in 1..4 {
        let samples = [100, 300].map(|offset| Sample::at(id * 400 + offset));
        let tickets = stream.submit(&Submission::new(&frame(id), &frame(id + 1), &samples)).unwrap();
        for (ticket, rise) in tickets.iter().zip([2, 6]) {
            assert_eq!(ticket.wait(Duration::from_secs(60)), Status::Ready);
            let (level, expected) = (host.read(ticket.output())[0], 100 + 8 * id as u8 + rise);
            assert!(level.abs_diff(expected) <= 1, "{level} is not {expected}");
            ticket.report(Fate::Presented, Ready::Now).unwrap();
        }
    }
    let counts = stream.collect();
    assert_eq!((counts.presented, counts.in_flight, counts.outputs), (6, 0, 2));
}
