//! Frame generation that submits for itself.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk::{Queue as VkQueue, Semaphore as VkSemaphore};
use framelift::stream::{
    Fate, Features, Frame, MAX_SAMPLES, Ready, Sample, Session, Status, Stream, Submission, Ticket, Wants,
};
use framelift::vulkan::stream::{Queue, QueueLock, QueueOptions, StreamImage, SyncPoint};
use framelift::vulkan::{Device, Image};
use framelift::{Error, Result, ensure_within};

use crate::device::{DEVICES, fl_device};
use crate::error::{UserData, fl_result, guard};
use crate::generate::{fl_frame_pair, fl_generated, fl_generator_desc, generated_code};
use crate::handles::{Handles, lock};
use crate::image::fl_image;
use crate::input::{choice, given, out, read, truth};

/// A queue that the host lends. It keeps what destroyed streams still need.
pub struct fl_queue;
/// One sequence of frames with its own history, which submits to a queue. No call on it waits for the GPU.
pub struct fl_stream;
/// A claim on one generated frame.
pub struct fl_ticket;

pub(crate) static QUEUES: Handles<fl_queue, Session<Queue>> = Handles::new("queue");
static STREAMS: Handles<fl_stream, (Mutex<Stream<Queue>>, Device)> = Handles::new("stream");
static TICKETS: Handles<fl_ticket, (Ticket<Queue>, Device)> = Handles::new("ticket");

/// A queue with compute, on a device that has timelineSemaphore enabled.
#[repr(C)]
pub struct fl_queue_desc {
    pub struct_size: u32,
    pub version: u32,
    pub queue: VkQueue,
    pub family: u32,
    /// The lock that the host holds around its own calls on the queue: called with 1 to take it, and 0 to give it
    /// back. Null if the host makes no such call while framelift can.
    pub lock: Option<unsafe extern "C" fn(user: *mut c_void, take: u32)>,
    pub user: *mut c_void,
}

struct HostLock(unsafe extern "C" fn(*mut c_void, u32), UserData);

impl QueueLock for HostLock {
    fn hold(&self, use_queue: &mut dyn FnMut()) {
        // SAFETY: the host gave the function and its data together.
        let set = |take| unsafe { (self.0)(self.1.0, take) };
        set(1);
        use_queue();
        set(0);
    }
}

impl fl_queue_desc {
    /// # Safety
    /// The queue is as described.
    pub(crate) unsafe fn borrow(&self, device: *mut fl_device) -> Result<Queue> {
        let host = DEVICES.get(device)?;
        let queue = given(self.queue).ok_or_else(|| Error::invalid("queue", "null", "give the host's own"))?;
        let lock = self.lock.map(|lock| Arc::new(HostLock(lock, UserData(self.user))) as _);
        let options = QueueOptions { queue, family: self.family, lock };
        // SAFETY: the caller's promise.
        unsafe { Queue::new(&host.instance, host.physical_device, &host.device, options) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_queue_create(
    device: *mut fl_device,
    desc: *const fl_queue_desc,
    queue: *mut *mut fl_queue,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { QUEUES.create(queue, || Ok(Session::new(read("desc", desc)?.borrow(device)?))) }
}

/// Destroy it after its streams and tickets: the last of them all to go waits for the GPU.
#[unsafe(no_mangle)]
pub extern "C" fn fl_queue_destroy(queue: *mut fl_queue) -> fl_result {
    guard(|| QUEUES.destroy(queue))
}

pub(crate) fn wants(desc: &fl_generator_desc) -> Result<Wants> {
    let options = desc.to_rust()?;
    Ok(Wants {
        required: if options.max_render_size.is_some() { Features::GEOMETRY } else { Features::empty() },
        max_render_size: options.max_render_size,
        depth: options.depth,
        model: options.model,
        ..Wants::new(options.max_display_size, options.output_format)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_stream_create(
    queue: *mut fl_queue,
    desc: *const fl_generator_desc,
    stream: *mut *mut fl_stream,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        STREAMS.create(stream, || {
            let session = QUEUES.get(queue)?;
            Ok((Mutex::new(session.open(&wants(read("desc", desc)?)?)?), session.queue().device().clone()))
        })
    }
}

/// It may be called with work and tickets outstanding.
#[unsafe(no_mangle)]
pub extern "C" fn fl_stream_destroy(stream: *mut fl_stream) -> fl_result {
    guard(|| STREAMS.destroy(stream))
}

/// A value of a timeline semaphore. All zeros is now.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_sync_point {
    pub semaphore: VkSemaphore,
    pub value: u64,
}

impl fl_sync_point {
    /// # Safety
    /// As for [`SyncPoint::new`].
    pub(crate) unsafe fn to_rust(self, device: &Device) -> Ready<SyncPoint> {
        // SAFETY: the caller's promise.
        given(self.semaphore)
            .map_or(Ready::Now, |semaphore| Ready::At(unsafe { SyncPoint::new(device, semaphore, self.value) }))
    }
}

/// The most frames to generate for one pair.
pub const FL_MAX_SAMPLES: usize = 16;
const _: () = assert!(FL_MAX_SAMPLES == MAX_SAMPLES);

/// What to generate between a pair.
#[repr(C)]
#[derive(Default)]
pub struct fl_submission {
    pub struct_size: u32,
    pub version: u32,
    /// When the host's writes to each frame's images are done.
    pub previous_ready: fl_sync_point,
    pub current_ready: fl_sync_point,
    /// The moments to generate, rising. With a count of 0, the one half way.
    pub times_ns: [u64; FL_MAX_SAMPLES],
    pub time_count: u32,
    /// Colour runs from 16 to 235 in 8 bits, as in video.
    pub limited_range: u32,
}

/// One frame that is being generated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_stream_output {
    pub ticket: *mut fl_ticket,
    /// In the general layout. The host may sample it or copy from it, from `written` until it finishes the ticket.
    pub image: fl_image,
    /// From here on the pair's images are no longer read.
    pub written: fl_sync_point,
    pub generated: fl_generated,
}

/// Submits the work, and fills one of `outputs` for each moment. The pair's images are in the layout of their `before`
/// when ready, are left in it, and must live until `written`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_stream_submit(
    stream: *mut fl_stream,
    pair: *const fl_frame_pair,
    submission: *const fl_submission,
    outputs: *mut fl_stream_output,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        use framelift::stream::ColorRange::{Full, Limited};
        let (stream, device) = &*STREAMS.get(stream)?;
        let (asked, no_owner) = (read("submission", submission)?, Arc::new(()));
        let wrap = |image: Image| StreamImage::new(device, image, image.before.layout, no_owner.clone());
        let pair = read("pair", pair)?.to_rust(wrap)?;
        out("outputs", outputs)?;
        ensure_within("time_count", asked.time_count as usize, 0..=FL_MAX_SAMPLES)?;
        let mut samples = asked.times_ns.map(Sample::at);
        if asked.time_count == 0 {
            samples[0].time_ns = pair.previous.time_ns.midpoint(pair.current.time_ns);
        }
        let (transfer, range) =
            (pair.settings.transfer, if truth("limited_range", asked.limited_range)? { Limited } else { Full });
        let frame = |real, ready: fl_sync_point| Frame { transfer, range, ..Frame::new(real, ready.to_rust(device)) };
        let (previous, current) =
            (frame(pair.previous, asked.previous_ready), frame(pair.current, asked.current_ready));
        let plain = Submission::new(&previous, &current, &samples[..asked.time_count.max(1) as usize]);
        let submission =
            Submission { reset: pair.reset, distortion: pair.distortion.as_ref(), settings: pair.settings, ..plain };

        for (index, ticket) in lock(stream)?.submit(&submission)?.into_iter().enumerate() {
            let written =
                fl_sync_point { semaphore: ticket.completion().semaphore(), value: ticket.completion().value() };
            let (image, generated) = (fl_image::general(ticket.output().as_ref()), generated_code(ticket.generated()));
            let ticket = TICKETS.insert((ticket, device.clone()));
            outputs.add(index).write(fl_stream_output { ticket, image, written, generated });
        }
        Ok(())
    })
}

/// Waits up to `timeout_ns`, which may be 0, and says whether the output is written. If it never will be, this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_ticket_wait(ticket: *mut fl_ticket, timeout_ns: u64, ready: *mut u32) -> fl_result {
    guard(|| {
        // SAFETY: the caller's promise.
        let ready = unsafe { out("ready", ready) }?;
        match TICKETS.get(ticket)?.0.wait(Duration::from_nanos(timeout_ns)) {
            Status::Failed(error) => return Err(error),
            status => ready.write((status == Status::Ready).into()),
        };
        Ok(())
    })
}

/// What the host did with a generated frame.
pub type fl_fate = u32;
pub const FL_FATE_PRESENTED: fl_fate = 0;
/// It showed a real frame in its place.
pub const FL_FATE_BYPASSED: fl_fate = 1;
pub const FL_FATE_DROPPED: fl_fate = 2;

/// Ends a ticket and its handle. The stream reuses the image after `read`, when the host's own work is done with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_ticket_finish(ticket: *mut fl_ticket, fate: fl_fate, read: fl_sync_point) -> fl_result {
    guard(|| {
        let (claim, device) = &*TICKETS.get(ticket)?;
        // SAFETY: the caller's promise.
        let read = unsafe { read.to_rust(device) };
        claim.report(choice("fate", fate, &[Fate::Presented, Fate::Bypassed, Fate::Dropped])?, read)?;
        TICKETS.destroy(ticket)
    })
}
