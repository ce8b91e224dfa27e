//! All of the Metal interop but its calls into Apple's frameworks, with a stand-in for `MTLSharedEvent`.

#[path = "../../examples/metal/frames.rs"]
mod frames;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use framelift_core::generate::RealFrame;
use framelift_core::hud::{AlphaMode, UiPlane};
use framelift_core::stream::{Fate, Frame, Ready, Sample, Session, Status, Submission, Wants};
use framelift_core::{Format, Size, Transfer};
use framelift_pacing::link::nanoseconds;
use framelift_wgpu::metal::{Alpha, Event, EventPoint, EventQueue, Texture, TextureProperties, adopt_colors};
use wgpu::TextureUsages;

use crate::host::{DISPLAY, Host};

type Log = Arc<Mutex<Vec<String>>>;

/// Notes what is staged. The test plays the GPU, and signals it.
#[derive(Clone, Default)]
struct Counter {
    name: &'static str,
    value: Arc<AtomicU64>,
    log: Log,
}

impl Counter {
    fn at(&self, value: u64) -> EventPoint<Self> {
        EventPoint { event: self.clone(), value }
    }

    fn signal(&self, value: u64) {
        self.value.store(value, Ordering::Relaxed);
    }

    fn take_log(&self) -> String {
        std::mem::take(&mut *self.log.lock().unwrap()).join(", ")
    }
}

impl Event for Counter {
    fn stage_wait(&self, _: &wgpu::Queue, value: u64) {
        self.log.lock().unwrap().push(format!("wait {} {value}", self.name));
    }

    fn stage_signal(&self, _: &wgpu::Queue, value: u64) {
        self.log.lock().unwrap().push(format!("signal {} {value}", self.name));
    }

    fn unstage(&self, _: &wgpu::Queue) {
        self.log.lock().unwrap().push(format!("unstage {}", self.name));
    }

    fn wait(&self, value: u64, _: Duration) -> bool {
        self.value.load(Ordering::Relaxed) >= value
    }
}

/// The queue's own event, and one of the host's.
fn events() -> [Counter; 2] {
    let log = Log::default();
    ["done", "host"].map(|name| Counter { name, log: log.clone(), ..Default::default() })
}

fn grey(host: &Host, level: u8) -> Texture {
    Texture::new(host.image(DISPLAY, |_| level), Transfer::Srgb, Alpha::Opaque)
}

#[test]
fn a_stream_waits_for_the_hosts_events_and_reuses_an_output_only_after_the_hosts_read() {
    let (host, [done, hosts]) = (Host::new(), events());
    let session = Session::new(EventQueue::new(&host.device, done.clone()));
    let mut stream = session.open(&Wants::new(DISPLAY, Format::Rgba8Unorm)).unwrap();
    let [previous, current] = [1, 2]
        .map(|id| Frame::new(RealFrame::new(id, 100 * id, grey(&host, 90 + 10 * id as u8)), Ready::At(hosts.at(id))));
    let ticket = stream.submit(&Submission::new(&previous, &current, &[Sample::at(150)])).unwrap().remove(0);
    assert!(done.take_log().starts_with("wait host 2, wait host 1, wait done 0, signal done 1"));
    assert!(host.read(ticket.output().as_ref())[0].abs_diff(105) <= 1);

    assert_eq!(ticket.poll(), Status::Pending);
    done.signal(ticket.completion().value);
    assert_eq!(ticket.poll(), Status::Ready);
    ticket.report(Fate::Presented, Ready::At(hosts.at(3))).unwrap();
    assert_eq!(stream.collect().in_flight, 1);
    hosts.signal(3);
    assert_eq!(stream.collect().in_flight, 0);
}

#[test]
fn a_failed_submission_leaves_nothing_staged_and_nothing_waits_for_its_value() {
    let (host, [done, hosts]) = (Host::new(), events());
    let queue = EventQueue::new(&host.device, done.clone());
    queue.run(&[], host.encoder()).unwrap();
    done.take_log();

    // wgpu refuses a buffer that is still mapped only when the commands are submitted.
    let (usage, mut encoder) = (wgpu::BufferUsages::COPY_DST, host.encoder());
    let mapped = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: true };
    let buffer = host.device.raw().create_buffer(&mapped);
    encoder.clear_buffer(&buffer, 0, None);
    assert!(queue.run(&[hosts.at(7)], encoder).is_err());
    assert_eq!(done.take_log(), "wait host 7, wait done 1, signal done 2, unstage host, unstage done");

    assert_eq!(queue.run(&[], host.encoder()).unwrap().value, 3);
    assert!(done.take_log().starts_with("wait done 1, signal done 3"));
    assert_eq!(Arc::strong_count(&hosts.value), 2, "the event is kept while the GPU may wait for it");
    done.signal(3);
    queue.run(&[], host.encoder()).unwrap();
    assert_eq!(Arc::strong_count(&hosts.value), 1);
}

#[test]
fn a_frame_takes_its_colours_from_its_textures() {
    let image = Host::new().image(DISPLAY, |_| 0);
    let texture = |transfer, alpha| Texture::new(image.clone(), transfer, alpha);
    let adopt = |ui: Option<Texture>, hudless| {
        let plain = RealFrame::new(1, 1, texture(Transfer::Pq, Alpha::Opaque));
        adopt_colors::<EventQueue<Counter>>(Frame::new(
            RealFrame { ui: ui.map(UiPlane::new), hudless, ..plain },
            Ready::Now,
        ))
    };
    let frame = adopt(Some(texture(Transfer::Linear, Alpha::Premultiplied)), None).unwrap();
    let ui = frame.real.ui.unwrap();
    assert_eq!((frame.transfer, ui.transfer, ui.alpha), (Transfer::Pq, Transfer::Linear, AlphaMode::Premultiplied));
    let opaque = Some(texture(Transfer::Srgb, Alpha::Opaque));
    assert!(adopt(opaque.clone(), None).is_err_and(|error| error.to_string().starts_with("ui is opaque")));
    assert!(adopt(None, opaque).is_err_and(|error| error.to_string().starts_with("hudless is in Srgb")));
}

#[test]
fn a_texture_is_described_to_wgpu_or_refused_with_the_fix() {
    let readable = TextureProperties {
        pixel_format: 80,
        texture_type: 2,
        size: DISPLAY,
        mipmap_level_count: 3,
        usage: 5,
        storage_mode: 2,
        framebuffer_only: false,
    };
    let described = readable.describe().unwrap();
    assert_eq!((described.format, described.mip_level_count), (wgpu::TextureFormat::Bgra8Unorm, 3));
    let (read, write) = (TextureUsages::TEXTURE_BINDING, TextureUsages::STORAGE_BINDING);
    for (pixel_format, usage, expected) in
        [(80, 5, read), (80, 2, write), (80, 0, read | write), (81, 0, read), (252, 0, read)]
    {
        let described = TextureProperties { pixel_format, usage, ..readable }.describe().unwrap();
        assert_eq!(described.usage & (read | write), expected);
    }
    for (wrong, words) in [
        (TextureProperties { pixel_format: 94, ..readable }, "pixel format 94"),
        (TextureProperties { texture_type: 4, ..readable }, "resolve"),
        (TextureProperties { framebuffer_only: true, ..readable }, "framebufferOnly"),
        (TextureProperties { storage_mode: 3, ..readable }, "memoryless"),
        (TextureProperties { size: Size::new(0, 0), ..readable }, "0x0"),
    ] {
        assert!(wrong.describe().is_err_and(|error| error.to_string().contains(words)), "{words}");
    }
}

#[test]
fn the_example_host_shows_a_new_picture_on_every_refresh() {
    let (host, [done, hosts]) = (Host::new(), events());
    let session = Session::new(EventQueue::new(&host.device, done.clone()));
    let mut frames = frames::Frames::new(&session, &Wants::new(DISPLAY, Format::Rgba8Unorm)).unwrap();
    let (mut levels, mut reclaimed) = (Vec::new(), 0);
    done.signal(u64::MAX);
    hosts.signal(1);
    for update in 0..90_u8 {
        let at_s = |refreshes: f64| 500.0 + (f64::from(update) + refreshes) / 120.0;
        let showing = frames.update(at_s(0.0), at_s(0.9), at_s(2.0), hosts.at(1));
        levels.push(showing.map(|showing| {
            frames.scheduler.shown(showing.present_id, nanoseconds(at_s(2.0)));
            assert!(showing.written.point().is_some());
            host.read(showing.texture.as_ref())[0]
        }));
        reclaimed += std::iter::from_fn(|| frames.reclaim().unwrap()).count();
        if update % 3 == 0 {
            frames.push(grey(&host, 40 + 2 * update), hosts.at(1), at_s(0.0)).unwrap();
        }
    }
    assert!(levels[60..].windows(2).all(|pair| pair[0].is_some() && pair[1] > pair[0]), "{levels:?}");
    assert!(reclaimed >= 26, "{reclaimed} of 30");
}
