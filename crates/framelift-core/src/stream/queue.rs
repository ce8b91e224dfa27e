use std::time::Duration;

use crate::generate::{GenerateFrame, GenerateOptions, Generated};
use crate::{Capabilities, Error, Format, FormatSet, HostImage, Result, Size};

/// What a back end provides so that streams can run on it. Hosts do not call it.
pub trait Queue: Send + Sync + 'static {
    /// A handle that keeps its image alive; a stream holds a clone for as long as the GPU may use the image.
    type Image: HostImage + Send;
    /// A point in the GPU's work.
    type Point: Clone + Send;
    /// A frame generator with its GPU resources. It is dropped only when its submissions are over.
    type Generator: Send;

    /// What effects may use.
    fn capabilities(&self) -> Capabilities;
    /// The formats that [`create_output`](Self::create_output) takes.
    fn output_formats(&self) -> FormatSet;
    /// Whether the image belongs to this queue's device.
    fn owns_image(&self, image: &Self::Image) -> bool;
    /// Whether the point belongs to this queue's device.
    fn owns_point(&self, point: &Self::Point) -> bool;

    /// Creates a generator.
    fn create_generator(&self, options: &GenerateOptions) -> Result<Self::Generator>;
    /// Creates an image that a generator can write, and that the host can sample and copy from.
    fn create_output(&self, format: Format, size: Size) -> Result<Self::Image>;

    /// Submits all of `frames`, at least one, to run after `waits`, and returns the point at which they are done and
    /// the last one's outcome. It does not wait. After an error, nothing was submitted and history is as it was.
    fn submit(
        &self,
        generator: &mut Self::Generator,
        waits: &[Self::Point],
        frames: &[GenerateFrame<Self::Image>],
    ) -> Result<(Self::Point, Generated)>;

    /// Waits up to `timeout`, which may be zero, and returns whether the work up to `point` is known to have succeeded.
    fn wait(&self, point: &Self::Point, timeout: Duration) -> Result<bool>;
}

/// When the GPU is done with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ready<P> {
    /// It is now.
    Now,
    /// At this point.
    At(P),
}

impl<P> Ready<P> {
    /// The point, if there is one to wait for.
    pub fn point(&self) -> Option<&P> {
        match self {
            Self::Now => None,
            Self::At(point) => Some(point),
        }
    }

    pub(super) fn ensure_owned<Q: Queue<Point = P>>(&self, field: &'static str, queue: &Q) -> Result<()> {
        if self.point().is_none_or(|point| queue.owns_point(point)) {
            return Ok(());
        }
        Err(Error::invalid(field, "a sync point of another device", "give one of the stream's device"))
    }
}
