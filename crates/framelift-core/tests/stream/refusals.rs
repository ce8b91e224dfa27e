use framelift_core::generate::Geometry;
use framelift_core::hud::{AlphaMode, UiPlane};
use framelift_core::stream::{ColorRange, Fate, Frame, Ready, Sample, Submission};
use framelift_core::{Format, Size, Transfer};

use crate::mock::{Gpu, submit};
use crate::open;

struct Case {
    gpu: Gpu,
    other: Gpu,
    previous: Frame<Gpu>,
    current: Frame<Gpu>,
    samples: Vec<Sample>,
}

type Mistake = (&'static str, fn(&mut Case));

const MISTAKES: &[Mistake] = &[
    ("current is a frame whose color is on another device", |case| case.current.real.color = case.other.image()),
    ("previous is a frame whose hudless is on another", |case| case.previous.real.hudless = Some(case.other.image())),
    ("current is a sync point of another device", |case| {
        let image = case.other.image();
        case.current.ready = Ready::At(case.other.read(&image));
        case.other.finish_all();
    }),
    ("current.clock is 7; give the previous frame's, 0", |case| case.current.clock = 7),
    ("current.clock is 7; give a reset, or", |case| (case.previous.clock, case.current.clock) = (7, 7)),
    ("previous is at time_ns 0", |case| case.previous.real.time_ns = 0),
    ("current.time_ns is 5000; give a time after 5000", |case| case.current.real.time_ns = 5000),
    ("current.time_ns is 4000", |case| (case.previous.real.time_ns, case.current.real.time_ns) = (3000, 4000)),
    ("sample.time_ns is 6001", |case| case.samples[0].time_ns = 6001),
    ("sample.time_ns is 5500; give a time after 5500", |case| case.samples.push(Sample::at(5500))),
    ("sample.visible_ns is 0", |case| case.samples[0].visible_ns = Some(0)),
    ("sample.expiry_ns is 6999", |case| {
        case.samples[0] = Sample { time_ns: 5500, visible_ns: Some(7000), expiry_ns: Some(6999) }
    }),
    ("samples.len() is 0", |case| case.samples.clear()),
    ("samples.len() is 17", |case| case.samples = (5001..5018).map(Sample::at).collect()),
    ("current.color is 8x8; give 64x32", |case| case.current.real.color.size = Size::new(8, 8)),
    ("current.color's format is", |case| case.current.real.color.format = Format::Bgra8Unorm),
    ("current.transfer is Linear", |case| case.current.transfer = Transfer::Linear),
    ("current.range is Limited", |case| case.current.range = ColorRange::Limited),
    ("premultiplied UI plane", |case| {
        case.current.range = ColorRange::Limited;
        case.current.real.ui = Some(UiPlane { alpha: AlphaMode::Premultiplied, ..UiPlane::new(case.gpu.image()) });
    }),
    ("whose color is the same image as current's color", |case| {
        case.previous.real.color = case.current.real.color.clone()
    }),
    ("whose hudless is the same image as current's color", |case| {
        case.current.real.hudless = Some(case.current.real.color.clone());
    }),
    ("GEOMETRY), which was not agreed", |case| {
        case.current.real.geometry = Some(Geometry::new(case.gpu.image(), case.gpu.image()));
    }),
    ("HDR), which was not agreed", |case| {
        (case.previous.transfer, case.current.transfer) = (Transfer::Pq, Transfer::Pq)
    }),
];

#[test]
fn each_mistake_is_named_and_changes_nothing() {
    let (gpu, _session, mut stream) = open();
    let first = submit(&gpu, &mut stream, 5, 1).unwrap();
    let before = stream.collect();
    for (words, make) in MISTAKES {
        let (previous, current, samples) = (gpu.frame(5), gpu.frame(6), vec![Sample::at(5500)]);
        let mut case = Case { gpu: gpu.clone(), other: Gpu::default(), previous, current, samples };
        make(&mut case);
        let error = stream.submit(&Submission::new(&case.previous, &case.current, &case.samples)).err().expect(words);
        assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
        assert_eq!(stream.collect(), before);
    }
    assert_eq!(submit(&gpu, &mut stream, 6, 1).unwrap()[0].id(), first[0].id() + 1);
}

#[test]
fn a_pair_may_come_again_and_share_its_ui_but_visible_times_must_rise() {
    let (gpu, _session, mut stream) = open();
    let (mut previous, mut current, ui) = (gpu.frame(1), gpu.frame(2), UiPlane::new(gpu.image()));
    (previous.real.ui, current.real.ui) = (Some(ui.clone()), Some(ui));
    let accepted = [(1300, 9000), (1600, 9000), (1600, 9001)].map(|(time_ns, visible_ns)| {
        let samples = [Sample { visible_ns: Some(visible_ns), ..Sample::at(time_ns) }];
        stream.submit(&Submission::new(&previous, &current, &samples)).is_ok()
    });
    assert_eq!(accepted, [true, false, true]);
}

#[test]
fn a_reset_starts_the_clock_afresh_and_ignores_the_previous_frame() {
    let (gpu, _session, mut stream) = open();
    submit(&gpu, &mut stream, 9, 1).unwrap();
    let (frame, samples) = (Frame { clock: 3, ..gpu.frame(1) }, [Sample::at(1000)]);
    stream.submit(&Submission { reset: true, ..Submission::new(&frame, &frame, &samples) }).unwrap();
}

#[test]
fn a_report_with_another_devices_point_or_a_second_report_is_refused() {
    let ((gpu, _session, mut stream), other) = (open(), Gpu::default());
    let (ticket, image) = (submit(&gpu, &mut stream, 2, 1).unwrap().remove(0), other.image());
    assert!(ticket.report(Fate::Presented, Ready::At(other.read(&image))).is_err());
    other.finish_all();
    ticket.report(Fate::Bypassed, Ready::Now).unwrap();
    assert!(ticket.report(Fate::Presented, Ready::Now).unwrap_err().to_string().contains("already reported Bypassed"));
}
