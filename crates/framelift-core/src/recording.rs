//! One frame's GPU work, as plain data.

use std::ops::Range;

use crate::shader::{BindingKind, Shader, Uniform};
use crate::{Buffer, Image, Pipeline, Rect, Size};

/// A shader with its arguments. The build implements it for each shader.
pub trait Pass {
    /// The shader.
    fn shader() -> &'static Shader;
    /// Gives an argument for each of the shader's bindings, in order.
    fn bind(&self, arguments: &mut Arguments<'_>);
}

/// What a dispatch binds to one of its shader's bindings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A range of [`Recording::constants`].
    Constants(Range<usize>),
    /// An image.
    Image(Image),
    /// A whole buffer.
    Buffer(Buffer),
    /// The sampler that the binding names.
    Sampler,
}

/// Collects a pass's arguments.
pub struct Arguments<'a>(&'a mut Recording);

#[expect(missing_docs, reason = "one for each kind of `Argument`")]
impl Arguments<'_> {
    pub fn constants<T: Uniform>(&mut self, value: &T) {
        let bytes = &mut self.0.constants;
        let start = bytes.len().next_multiple_of(Recording::CONSTANTS_ALIGNMENT);
        bytes.resize(start + T::SIZE.next_multiple_of(16), 0);
        assert!(bytes.len() <= Recording::MAX_CONSTANT_BYTES, "an effect recorded too many constants");
        value.write(&mut bytes[start..]);
        self.0.arguments.push(Argument::Constants(start..bytes.len()));
    }

    pub fn image(&mut self, image: Image) {
        self.0.arguments.push(Argument::Image(image));
    }

    pub fn buffer(&mut self, buffer: Buffer) {
        self.0.arguments.push(Argument::Buffer(buffer));
    }

    pub fn sampler(&mut self) {
        self.0.arguments.push(Argument::Sampler);
    }
}

/// How many workgroups a dispatch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Groups {
    /// This many along x, y and z.
    Direct([u32; 3]),
    /// As three words at a byte offset in a buffer say.
    Indirect(Buffer, u64),
}

/// One piece of GPU work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Runs a shader.
    Dispatch {
        /// An index into [`Plan::pipelines`](crate::Plan::pipelines).
        pipeline: usize,
        /// A range of [`Recording::arguments`].
        arguments: Range<usize>,
        /// The grid.
        groups: Groups,
    },
    /// Fills a buffer with zeros.
    Clear(Buffer),
    /// Copies rows of pixels from a buffer into part of an image.
    CopyToImage {
        /// The pixels.
        buffer: Buffer,
        /// From one row to the next; a multiple of 256 bytes.
        row_pixels: u32,
        /// The image.
        image: Image,
        /// The part of it.
        rect: Rect,
    },
    /// Copies a buffer to where the host reads it once the frame has retired.
    Report(Buffer),
}

/// A command, and whether it must wait for those before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Its GPU label and its row in the timings.
    pub name: &'static str,
    /// Whether it depends on a step since the last barrier.
    pub barrier: bool,
    /// The work.
    pub command: Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Resource {
    Image(Image),
    Buffer(Buffer),
}

/// The steps of one frame. Its memory is reserved once and reused.
#[derive(Debug)]
pub struct Recording {
    steps: Vec<Step>,
    arguments: Vec<Argument>,
    constants: Vec<u8>,
    /// What the steps since the last barrier touch, and whether they write it.
    touched: Vec<(Resource, bool)>,
}

impl Default for Recording {
    fn default() -> Self {
        Self {
            steps: Vec::with_capacity(Self::MAX_STEPS),
            arguments: Vec::with_capacity(Self::MAX_STEPS * Self::MAX_BINDINGS),
            constants: Vec::with_capacity(Self::MAX_CONSTANT_BYTES),
            touched: Vec::with_capacity(Self::MAX_STEPS * Self::MAX_BINDINGS),
        }
    }
}

impl Recording {
    /// The most steps in a recording.
    pub const MAX_STEPS: usize = 64;
    /// The most bindings of a shader.
    pub const MAX_BINDINGS: usize = 32;
    /// The most bytes of constants in a recording.
    pub const MAX_CONSTANT_BYTES: usize = 32 * 1024;
    /// The strictest alignment of uniform buffer offsets that Vulkan and WebGPU allow a device.
    pub const CONSTANTS_ALIGNMENT: usize = 256;

    /// Empties the recording for the next frame.
    pub fn reset(&mut self) {
        self.steps.clear();
        self.arguments.clear();
        self.constants.clear();
        self.touched.clear();
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The arguments of all dispatches.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    /// The constants of all dispatches, to be placed in one uniform buffer before the first step.
    pub fn constants(&self) -> &[u8] {
        &self.constants
    }

    /// Runs `pass` with at least one thread for each cell of `threads`.
    pub fn cover<P: Pass>(&mut self, pipeline: Pipeline<P>, threads: Size, pass: P) {
        let [x, y, _] = P::shader().workgroup_size;
        self.dispatch(pipeline, Groups::Direct([threads.width.div_ceil(x), threads.height.div_ceil(y), 1]), pass);
    }

    /// Runs `pass` on a grid of workgroups.
    pub fn dispatch<P: Pass>(&mut self, pipeline: Pipeline<P>, groups: Groups, pass: P) {
        let (shader, first, earlier) = (pipeline.shader, self.arguments.len(), self.touched.len());
        pass.bind(&mut Arguments(self));
        for (binding, argument) in shader.bindings.iter().zip(&self.arguments[first..]) {
            let written = matches!(binding.kind, BindingKind::StorageImage | BindingKind::Buffer { written: true });
            match *argument {
                Argument::Image(image) => self.touched.push((Resource::Image(image), written)),
                Argument::Buffer(buffer) => self.touched.push((Resource::Buffer(buffer), written)),
                Argument::Constants(_) | Argument::Sampler => {}
            }
        }
        if let Groups::Indirect(buffer, _) = groups {
            self.touched.push((Resource::Buffer(buffer), false));
        }
        let command = Command::Dispatch { pipeline: pipeline.index, arguments: first..self.arguments.len(), groups };
        self.finish_step(shader.name, command, earlier);
    }

    /// Fills `buffer` with zeros.
    pub fn clear(&mut self, buffer: Buffer) {
        self.transfer("clear", Command::Clear(buffer), &[(Resource::Buffer(buffer), true)]);
    }

    /// Copies rows of pixels from `buffer` into `rect` of `image`.
    pub fn copy_to_image(&mut self, buffer: Buffer, row_pixels: u32, image: Image, rect: Rect) {
        let touches = [(Resource::Buffer(buffer), false), (Resource::Image(image), true)];
        self.transfer("copy", Command::CopyToImage { buffer, row_pixels, image, rect }, &touches);
    }

    /// Hands the plan's [report buffer](crate::Plan::report_buffer) to the host, which sees it when the frame retires.
    pub fn report(&mut self, buffer: Buffer) {
        self.transfer("report", Command::Report(buffer), &[(Resource::Buffer(buffer), false)]);
    }

    fn transfer(&mut self, name: &'static str, command: Command, touches: &[(Resource, bool)]) {
        let earlier = self.touched.len();
        self.touched.extend(touches);
        self.finish_step(name, command, earlier);
    }

    /// `touched[earlier..]` are the step's own resources.
    fn finish_step(&mut self, name: &'static str, command: Command, earlier: usize) {
        assert!(self.steps.len() < Self::MAX_STEPS, "an effect recorded too many steps");
        let (before, own) = self.touched.split_at(earlier);
        let barrier = own.iter().any(|&(a, writes)| before.iter().any(|&(b, wrote)| a == b && (writes || wrote)));
        if barrier {
            self.touched.drain(..earlier);
        }
        self.steps.push(Step { name, barrier, command });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn barriers_stand_exactly_between_steps_that_conflict(uses in prop::collection::vec((0..4usize, any::<bool>()), 1..40)) {
            let mut recording = Recording::default();
            for &(buffer, writes) in &uses {
                if writes { recording.clear(Buffer::Own(buffer)) } else { recording.report(Buffer::Own(buffer)) }
            }
            let mut since = 0;
            for (index, step) in recording.steps().iter().enumerate() {
                let (buffer, writes) = uses[index];
                let conflict = uses[since..index].iter().any(|&(other, wrote)| other == buffer && (writes || wrote));
                prop_assert_eq!(step.barrier, conflict);
                since = if conflict { index } else { since };
            }
        }
    }
}
