//! A queue whose submissions wait for events and signal one.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use framelift_core::generate::{GenerateFrame, GenerateOptions, Generated, Generator};
use framelift_core::stream::Queue;
use framelift_core::{Capabilities, Format, FormatSet, Result, Size, Transfer};

use super::{Alpha, Texture};
use crate::{Context, Device, StreamQueue};

/// A rising counter that the GPU can wait for and signal: what framelift needs of an `MTLSharedEvent`.
pub trait Event: Clone + Send + Sync + 'static {
    /// Has the next submission on `queue` wait for `value` before it starts.
    fn stage_wait(&self, queue: &wgpu::Queue, value: u64);
    /// Has the next submission on `queue` signal `value` when it ends.
    fn stage_signal(&self, queue: &wgpu::Queue, value: u64);
    /// Takes back whatever no submission has taken.
    fn unstage(&self, queue: &wgpu::Queue);
    /// Waits up to `timeout`, which may be zero, and returns whether it has reached `value`.
    fn wait(&self, value: u64, timeout: Duration) -> bool;
}

/// The moment at which an event reaches a value.
#[derive(Clone, Debug)]
pub struct EventPoint<E> {
    /// The event.
    pub event: E,
    /// The value.
    pub value: u64,
}

struct Submissions<E> {
    /// The last value that was staged. A submission that fails may still signal, so none is used twice.
    staged: u64,
    /// The last value that is sure to be signalled.
    submitted: u64,
    /// What each running submission waits for. wgpu lets go of an event while Metal still needs it.
    waits: VecDeque<(u64, Vec<EventPoint<E>>)>,
}

/// The host's queue, for a [`Session`](framelift_core::stream::Session) or for [`run`](Self::run).
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_wgpu as wgpu}; }
/// use framelift::upscale::{UpscaleFrame, UpscaleOptions, Upscaler};
/// use framelift::wgpu::Context;
/// use framelift::wgpu::metal::{Event, EventPoint, EventQueue, Texture};
///
/// # fn game<E: Event>(queue: &EventQueue<E>, options: &UpscaleOptions, frame: &UpscaleFrame<Texture>, rendered: EventPoint<E>) -> framelift::Result<()> {
/// let mut upscaler = Context::<Upscaler>::new(queue.device(), options)?;
/// let mut encoder = queue.device().raw().create_command_encoder(&Default::default());
/// upscaler.record(&mut encoder, frame)?;
/// let upscaled = queue.run(&[rendered], encoder)?;
/// # Ok(())
/// # }
/// ```
pub struct EventQueue<E> {
    plain: StreamQueue,
    device: Device,
    done: E,
    submissions: Mutex<Submissions<E>>,
}

impl<E: Event> EventQueue<E> {
    /// Takes over the device's queue, to which nothing else may submit, and signals `done`, which is at zero.
    pub fn new(device: &Device, done: E) -> Self {
        let submissions = Submissions { staged: 0, submitted: 0, waits: VecDeque::new() }.into();
        Self { plain: StreamQueue::new(device), device: device.clone(), done, submissions }
    }

    /// The device, for a [`Context`] of any effect.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Submits `encoder` to run after `waits` and all earlier submissions, and returns when it will be done.
    pub fn run(&self, waits: &[EventPoint<E>], encoder: wgpu::CommandEncoder) -> Result<EventPoint<E>> {
        // Finishing is under the lock too: it ties the commands to the waits of whichever submission comes next.
        let mut submissions = self.submissions.lock().unwrap_or_else(PoisonError::into_inner);
        let (queue, commands) = (&self.device.queue, self.device.catching("encoding commands", || encoder.finish())?);
        while submissions.waits.pop_front_if(|(value, _)| self.done.wait(*value, Duration::ZERO)).is_some() {}

        // Metal may run unrelated command buffers out of order, and then a later value would vouch for earlier work.
        let earlier = EventPoint { event: self.done.clone(), value: submissions.submitted };
        let waits = [waits, &[earlier]].concat();
        submissions.staged += 1;
        let value = submissions.staged;
        waits.iter().for_each(|point| point.event.stage_wait(queue, point.value));
        self.done.stage_signal(queue, value);
        let submitted = self.device.catching("submitting commands", || queue.submit([commands]));
        waits.iter().for_each(|point| point.event.unstage(queue));
        submissions.waits.push_back((value, waits));
        submitted?;
        submissions.submitted = value;
        Ok(EventPoint { event: self.done.clone(), value })
    }
}

impl<E: Event> Queue for EventQueue<E> {
    type Image = Texture;
    type Point = EventPoint<E>;
    type Generator = Context<Generator>;

    fn capabilities(&self) -> Capabilities {
        self.plain.capabilities()
    }

    fn output_formats(&self) -> FormatSet {
        self.plain.output_formats()
    }

    fn owns_image(&self, texture: &Texture) -> bool {
        self.plain.owns_image(texture.as_ref())
    }

    /// A shared event works on any device.
    fn owns_point(&self, _: &EventPoint<E>) -> bool {
        true
    }

    fn create_generator(&self, options: &GenerateOptions) -> Result<Self::Generator> {
        self.plain.create_generator(options)
    }

    fn create_output(&self, format: Format, size: Size) -> Result<Texture> {
        Ok(Texture::new(self.plain.create_output(format, size)?, Transfer::Srgb, Alpha::Opaque))
    }

    fn submit(
        &self,
        generator: &mut Self::Generator,
        waits: &[EventPoint<E>],
        frames: &[GenerateFrame<Texture>],
    ) -> Result<(EventPoint<E>, Generated)> {
        self.plain.generate(generator, frames, |encoder| self.run(waits, encoder))
    }

    fn wait(&self, point: &EventPoint<E>, timeout: Duration) -> Result<bool> {
        Ok(point.event.wait(point.value, timeout))
    }
}
