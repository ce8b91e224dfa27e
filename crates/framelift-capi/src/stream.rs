//! Frame generation that submits for itself.

use std::ffi::c_void;
use std::sync::Mutex;
use std::time::Duration;

use framelift::stream::{
    ColorRange, Counts, Fate, Features, Frame, MAX_SAMPLES, Sample, Session, Status, Stream, Submission, Ticket, Wants,
};
use framelift::{Error, Result, ensure_within};

use crate::error::{fl_result, guard};
use crate::generate::{fl_frame_pair, fl_generated, fl_generator_desc, generated_code};
use crate::handles::{Handles, lock};
use crate::image::fl_image;
use crate::input::{choice, fill, given, out, read};
use crate::queue::{HostQueue, QUEUES, fl_queue, fl_sync_point};

/// One sequence of frames with its own history, which submits to a queue. No call on it waits for the GPU.
pub struct fl_stream;
/// A claim on one generated frame.
pub struct fl_ticket;

static STREAMS: Handles<fl_stream, Mutex<Box<dyn AnyStream>>> = Handles::new("stream");
static TICKETS: Handles<fl_ticket, Box<dyn AnyTicket>> = Handles::new("ticket");

/// The optional inputs and abilities of a stream, as bits.
pub type fl_stream_features = u32;
/// Frames may come with depth and motion.
pub const FL_STREAM_GEOMETRY: fl_stream_features = 1;
pub const FL_STREAM_UI_PLANE: fl_stream_features = 2;
pub const FL_STREAM_HUDLESS: fl_stream_features = 4;
pub const FL_STREAM_DISTORTION: fl_stream_features = 8;
pub const FL_STREAM_AUTO_HUD: fl_stream_features = 16;
/// Frames may be PQ or scRGB.
pub const FL_STREAM_HDR: fl_stream_features = 32;
pub const FL_STREAM_LIMITED_RANGE: fl_stream_features = 64;
/// The output is written with no converting pass.
pub const FL_STREAM_DIRECT_OUTPUT: fl_stream_features = 128;
pub const FL_STREAM_HALF_PRECISION: fl_stream_features = 256;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_stream_options {
    /// Creation fails without these. A stream also gets all else that is on offer, but geometry only unless `color_only`.
    pub required: fl_stream_features,
    /// The most output images that may exist at once, up to 256. The default is 64.
    pub max_outputs: u32,
}

fn wants(desc: &fl_generator_desc) -> Result<Wants> {
    let (options, fl_stream_options { required, max_outputs }) = (desc.to_rust()?, desc.stream);
    let unknown = || Error::invalid("required", required, "give FL_STREAM_ bits");
    let geometry = if options.max_render_size.is_some() { Features::GEOMETRY } else { Features::empty() };
    let usual = Wants::new(options.max_display_size, options.output_format);
    Ok(Wants {
        required: Features::from_bits(required).ok_or_else(unknown)? | geometry,
        max_render_size: options.max_render_size,
        depth: options.depth,
        model: options.model,
        weights: options.weights,
        max_outputs: given(max_outputs as usize).unwrap_or(usual.max_outputs),
        ..usual
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_stream_create(
    queue: *mut fl_queue,
    desc: *const fl_generator_desc,
    stream: *mut *mut fl_stream,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { STREAMS.create(stream, || QUEUES.get(queue)?.session.open(&wants(read("desc", desc)?)?).map(Mutex::new)) }
}

/// It may be called with work and tickets outstanding.
#[unsafe(no_mangle)]
pub extern "C" fn fl_stream_destroy(stream: *mut fl_stream) -> fl_result {
    guard(|| STREAMS.destroy(stream))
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

pub(crate) fn color_range(limited_range: u32) -> Result<ColorRange> {
    choice("limited_range", limited_range, &[ColorRange::Full, ColorRange::Limited])
}

/// One frame that is being generated.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_stream_output {
    pub ticket: *mut fl_ticket,
    /// In the general layout. The host may sample it or copy from it, from `written` until it finishes the ticket.
    pub image: fl_image,
    /// On Metal, the `id<MTLTexture>` in place of `image`. The ticket keeps it and the event of `written` alive.
    pub metal_texture: *mut c_void,
    /// From here on the pair's images are no longer read.
    pub written: fl_sync_point,
    pub generated: fl_generated,
}

/// A stream, whatever its back end.
pub(crate) trait AnyStream: Send {
    /// # Safety
    /// The images and sync points are as described.
    unsafe fn submit(&mut self, pair: &fl_frame_pair, asked: &fl_submission) -> Result<Vec<fl_stream_output>>;
    fn status(&mut self) -> (Features, Counts);
}

pub(crate) fn open<Q: HostQueue>(session: &Session<Q>, wants: &Wants) -> Result<Box<dyn AnyStream>> {
    Ok(Box::new((session.open(wants)?, session.clone())))
}

impl<Q: HostQueue> AnyStream for (Stream<Q>, Session<Q>) {
    unsafe fn submit(&mut self, pair: &fl_frame_pair, asked: &fl_submission) -> Result<Vec<fl_stream_output>> {
        let (stream, session) = self;
        // SAFETY: the caller's promise.
        let pair = pair.to_rust(&|image| unsafe { session.queue().image(image) })?;
        ensure_within("time_count", asked.time_count as usize, 0..=FL_MAX_SAMPLES)?;
        let mut samples = asked.times_ns.map(Sample::at);
        if asked.time_count == 0 {
            samples[0].time_ns = pair.previous.time_ns.midpoint(pair.current.time_ns);
        }
        let (transfer, range) = (pair.settings.transfer, color_range(asked.limited_range)?);
        let frame = |real, ready| {
            // SAFETY: the caller's promise.
            let ready = unsafe { session.queue().ready(ready) }?;
            Q::adopt_colors(Frame { transfer, range, ..Frame::new(real, ready) })
        };
        let (previous, current) =
            (frame(pair.previous, asked.previous_ready)?, frame(pair.current, asked.current_ready)?);
        let plain = Submission::new(&previous, &current, &samples[..asked.time_count.max(1) as usize]);
        let submission =
            Submission { reset: pair.reset, distortion: pair.distortion.as_ref(), settings: pair.settings, ..plain };
        let hand_out = |ticket: Ticket<Q>| {
            let mut output = fl_stream_output { generated: generated_code(ticket.generated()), ..Default::default() };
            Q::describe(&ticket, &mut output);
            fl_stream_output { ticket: TICKETS.insert(Box::new((ticket, session.clone()))), ..output }
        };
        Ok(stream.submit(&submission)?.into_iter().map(hand_out).collect())
    }

    fn status(&mut self) -> (Features, Counts) {
        (self.0.terms().features, self.0.collect())
    }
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
        out("outputs", outputs)?;
        let made = lock(&*STREAMS.get(stream)?)?.submit(read("pair", pair)?, read("submission", submission)?)?;
        outputs.copy_from_nonoverlapping(made.as_ptr(), made.len());
        Ok(())
    })
}

/// What a stream can do, and what became of its tickets. A ticket is counted once the GPU and the host are done with it.
#[repr(C)]
pub struct fl_stream_status {
    pub struct_size: u32,
    pub version: u32,
    pub presented: u64,
    pub bypassed: u64,
    pub dropped: u64,
    pub in_flight: u32,
    /// The output images that exist.
    pub outputs: u32,
    pub features: fl_stream_features,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_stream_get_status(stream: *mut fl_stream, status: *mut fl_stream_status) -> fl_result {
    guard(|| {
        // SAFETY: the caller's promise.
        let status = unsafe { fill("status", status) }?;
        let (features, Counts { presented, bypassed, dropped, in_flight, outputs }) =
            lock(&*STREAMS.get(stream)?)?.status();
        let (in_flight, outputs, features) = (in_flight as u32, outputs as u32, features.bits());
        *status = fl_stream_status { presented, bypassed, dropped, in_flight, outputs, features, ..*status };
        Ok(())
    })
}

/// A ticket, whatever its back end.
trait AnyTicket: Send + Sync {
    fn wait(&self, timeout: Duration) -> Status;
    /// # Safety
    /// As for [`HostQueue::ready`].
    unsafe fn report(&self, fate: Fate, read: fl_sync_point) -> Result<()>;
}

impl<Q: HostQueue> AnyTicket for (Ticket<Q>, Session<Q>) {
    fn wait(&self, timeout: Duration) -> Status {
        self.0.wait(timeout)
    }

    unsafe fn report(&self, fate: Fate, read: fl_sync_point) -> Result<()> {
        // SAFETY: the caller's promise.
        self.0.report(fate, unsafe { self.1.queue().ready(read) }?)
    }
}

/// Waits up to `timeout_ns`, which may be 0, and says whether the output is written. If it never will be, this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_ticket_wait(ticket: *mut fl_ticket, timeout_ns: u64, ready: *mut u32) -> fl_result {
    guard(|| {
        // SAFETY: the caller's promise.
        let ready = unsafe { out("ready", ready) }?;
        match TICKETS.get(ticket)?.wait(Duration::from_nanos(timeout_ns)) {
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
        let fate = choice("fate", fate, &[Fate::Presented, Fate::Bypassed, Fate::Dropped])?;
        // SAFETY: the caller's promise.
        unsafe { TICKETS.get(ticket)?.report(fate, read) }?;
        TICKETS.destroy(ticket)
    })
}
