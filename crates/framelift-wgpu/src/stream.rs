//! Streams on the host's wgpu queue.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use framelift_core::generate::{GenerateFrame, GenerateOptions, Generated, Generator};
use framelift_core::stream::Queue;
use framelift_core::{Capabilities, Error, Format, FormatSet, HostImage, Result, Size};
use wgpu::{PollType, TextureUsages};

use crate::{Buffer, Context, Device, Image, describe_texture, to_wgpu_format};

/// The host's queue, for a [`Session`](framelift_core::stream::Session). wgpu runs a queue's work in order, so a frame
/// whose commands were submitted is [`Ready::Now`](framelift_core::stream::Ready::Now), and so is an output once the
/// commands that read it were.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_wgpu as wgpu}; }
/// use framelift::stream::{Session, Wants};
/// use framelift::wgpu::{Device, StreamQueue};
/// use framelift::{Format, Size};
///
/// # fn game(device: &Device) -> framelift::Result<()> {
/// let session = Session::new(StreamQueue::new(device));
/// let stream = session.open(&Wants::new(Size::new(3840, 2160), Format::Rgba8Unorm))?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct StreamQueue(Device);

/// The end of one submission.
#[derive(Clone, Debug)]
pub struct Point {
    queue: wgpu::Queue,
    submission: Option<wgpu::SubmissionIndex>,
    passed: Arc<AtomicBool>,
    /// Work also passes when the device is lost, so that is looked for, once.
    verdict: Arc<OnceLock<Result<()>>>,
}

impl StreamQueue {
    /// Submits to the device's queue, which the host goes on using from any thread.
    pub fn new(device: &Device) -> Self {
        Self(device.clone())
    }

    /// Records `frames` and hands them to `submit`. After an error, history is as it was.
    pub(crate) fn generate<I: HostImage<Buffer = Buffer> + AsRef<Image>, P>(
        &self,
        generator: &mut Context<Generator>,
        frames: &[GenerateFrame<I>],
        submit: impl FnOnce(wgpu::CommandEncoder) -> Result<P>,
    ) -> Result<(P, Generated)> {
        let (checkpoint, mut encoder) =
            (generator.checkpoint(), self.0.raw().create_command_encoder(&Default::default()));
        let recorded =
            frames.iter().try_fold(Generated::Interpolated, |_, frame| generator.record(&mut encoder, frame));
        recorded.and_then(|generated| Ok((submit(encoder)?, generated))).inspect_err(|_| generator.rewind(checkpoint))
    }

    fn submit_commands(&self, encoder: wgpu::CommandEncoder) -> Result<Point> {
        let (queue, passed) = (self.0.queue.clone(), Arc::new(AtomicBool::new(false)));
        let flag = passed.clone();
        encoder.on_submitted_work_done(move || flag.store(true, Ordering::Release));
        let submission = self.0.catching("submitting a stream's frames", || queue.submit([encoder.finish()]))?;
        #[cfg(not(feature = "wgpu-31"))]
        let submission = Some(submission);
        Ok(Point { queue, submission, passed, verdict: Arc::default() })
    }
}

impl Queue for StreamQueue {
    type Image = Image;
    type Point = Point;
    type Generator = Context<Generator>;

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    fn output_formats(&self) -> FormatSet {
        FormatSet::COLOR.iter().filter(|&format| to_wgpu_format(format).is_some()).collect()
    }

    /// wgpu does not say whose a texture is, but refuses another device's when it is bound.
    fn owns_image(&self, _: &Image) -> bool {
        true
    }

    fn owns_point(&self, point: &Point) -> bool {
        point.queue == self.0.queue
    }

    fn create_generator(&self, options: &GenerateOptions) -> Result<Self::Generator> {
        Context::new(&self.0, options)
    }

    fn create_output(&self, format: Format, size: Size) -> Result<Image> {
        let known = to_wgpu_format(format).ok_or_else(|| Error::Unsupported(format!("wgpu has no {format:?}")))?;
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, self.capabilities().storage_formats.contains(format));
        let create = || self.0.raw().create_texture(&describe_texture("generated frame", known, size, usage));
        self.0.catching("creating a stream's output", || Image::new(&create()))?
    }

    /// Each of `waits` is on this queue, and so ahead of the new work already.
    fn submit(
        &self,
        generator: &mut Self::Generator,
        _waits: &[Point],
        frames: &[GenerateFrame<Image>],
    ) -> Result<(Point, Generated)> {
        self.generate(generator, frames, |encoder| self.submit_commands(encoder))
    }

    fn wait(&self, point: &Point, timeout: Duration) -> Result<bool> {
        if !point.passed.load(Ordering::Acquire) {
            let patient = PollType::Wait { submission_index: point.submission.clone(), timeout: Some(timeout) };
            self.0.poll(if timeout.is_zero() { PollType::Poll } else { patient })?;
        }
        if !point.passed.load(Ordering::Acquire) {
            return Ok(false);
        }
        point.verdict.get_or_init(|| self.0.ensure_not_lost()).clone().map(|()| true)
    }
}
