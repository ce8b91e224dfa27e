//! A queue whose work ends when the test says, and that panics if an object is freed or written while in use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use framelift_core::generate::{GenerateFrame, GenerateOptions, Generated, RealFrame};
use framelift_core::stream::{Frame, Queue, Ready, Sample, Stream, Submission, Ticket, Wants};
use framelift_core::{Capabilities, Error, Format, FormatSet, HostImage, ImageInfo, Rect, Result, Size, Usage};

pub const SIZE: Size = Size::new(64, 32);
pub const FORMAT: Format = Format::Rgba8Unorm;

#[derive(Default)]
pub struct State {
    submitted: u64,
    finished: u64,
    objects: u64,
    /// For each live object, the last point at which the GPU uses it.
    used_until: HashMap<u64, u64>,
    blocking_waits: usize,
    pub lost: bool,
    pub out_of_memory: bool,
    pub max_buffer_bytes: Option<u64>,
    pub last_waits: Vec<Point>,
}

#[derive(Clone, Default)]
pub struct Gpu(Arc<Mutex<State>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    device: usize,
    value: u64,
}

pub struct Object {
    id: u64,
    gpu: Gpu,
}

#[derive(Clone)]
pub struct Image {
    object: Arc<Object>,
    pub format: Format,
    pub size: Size,
}

impl Drop for Object {
    fn drop(&mut self) {
        let mut state = self.gpu.state();
        let in_use = state.used_until.remove(&self.id).unwrap() > state.finished && !state.lost;
        assert!(!in_use || std::thread::panicking(), "freed while the GPU uses it");
    }
}

impl HostImage for Image {
    type Buffer = framelift_core::BufferInfo;

    fn info(&self) -> ImageInfo {
        let Self { format, size, ref object } = *self;
        ImageInfo { format: Ok(format), size, rect: Rect::default(), usage: Usage::all(), identity: [object.id, 0] }
    }
}

impl Gpu {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn device(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    fn object(&self) -> Result<Object> {
        let mut state = self.state();
        if state.out_of_memory {
            return Err(Error::OutOfMemory("testing"));
        }
        state.objects += 1;
        let id = state.objects;
        state.used_until.insert(id, 0);
        Ok(Object { id, gpu: self.clone() })
    }

    pub fn image(&self) -> Image {
        self.create_output(FORMAT, SIZE).unwrap()
    }

    pub fn frame(&self, id: u64) -> Frame<Self> {
        Frame::new(RealFrame::new(id, id * 1000, self.image()), Ready::Now)
    }

    fn work<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Point {
        let mut state = self.state();
        state.submitted += 1;
        let value = state.submitted;
        state.used_until.extend(objects.into_iter().map(|object| (object.id, value)));
        Point { device: self.device(), value }
    }

    /// Starts work of the host's that uses `image`.
    pub fn read(&self, image: &Image) -> Point {
        self.work([&*image.object])
    }

    pub fn finish_one(&self) {
        let mut state = self.state();
        state.finished = state.submitted.min(state.finished + 1);
    }

    pub fn finish_all(&self) {
        let mut state = self.state();
        state.finished = state.submitted;
    }

    pub fn live_objects(&self) -> usize {
        self.state().used_until.len()
    }

    pub fn blocking_waits(&self) -> usize {
        self.state().blocking_waits
    }
}

impl Queue for Gpu {
    type Image = Image;
    type Point = Point;
    type Generator = Object;

    fn capabilities(&self) -> Capabilities {
        let max_buffer_bytes = self.state().max_buffer_bytes.unwrap_or(Capabilities::BASELINE.max_buffer_bytes);
        Capabilities { max_buffer_bytes, ..Capabilities::BASELINE }
    }

    fn output_formats(&self) -> FormatSet {
        FormatSet::of(&[FORMAT, Format::Bgra8Unorm, Format::Rgba16Float, Format::R32Float])
    }

    fn owns_image(&self, image: &Image) -> bool {
        image.object.gpu.device() == self.device()
    }

    fn owns_point(&self, point: &Point) -> bool {
        point.device == self.device()
    }

    fn create_generator(&self, _: &GenerateOptions) -> Result<Object> {
        self.object()
    }

    fn create_output(&self, format: Format, size: Size) -> Result<Image> {
        Ok(Image { object: Arc::new(self.object()?), format, size })
    }

    fn submit(
        &self,
        generator: &mut Object,
        waits: &[Point],
        frames: &[GenerateFrame<Image>],
    ) -> Result<(Point, Generated)> {
        let mut state = self.state();
        if state.lost {
            return Err(Error::DeviceLost);
        }
        let in_use = frames.iter().any(|frame| state.used_until[&frame.output.object.id] > state.finished);
        assert!(!in_use, "written while the GPU uses it");
        state.last_waits = waits.to_vec();
        drop(state);
        let images = frames.iter().flat_map(|frame| [&frame.previous.color, &frame.current.color, &frame.output]);
        Ok((self.work(images.map(|image| &*image.object).chain([&*generator])), Generated::Interpolated))
    }

    fn wait(&self, point: &Point, timeout: Duration) -> Result<bool> {
        let mut state = self.state();
        if state.lost {
            return Err(Error::DeviceLost);
        }
        if !timeout.is_zero() {
            state.blocking_waits += 1;
            state.finished = state.finished.max(point.value);
        }
        Ok(state.finished >= point.value)
    }
}

pub fn wants() -> Wants {
    Wants::new(SIZE, FORMAT)
}

/// Submits the pair that ends at frame `id`, in new images that only the stream keeps.
pub fn submit(gpu: &Gpu, stream: &mut Stream<Gpu>, id: u64, samples: u64) -> Result<Vec<Ticket<Gpu>>> {
    let samples: Vec<_> = (0..samples).map(|index| Sample::at(id * 1000 - 500 + index)).collect();
    Ok(stream.submit(&Submission::new(&gpu.frame(id - 1), &gpu.frame(id), &samples))?.into_iter().collect())
}
