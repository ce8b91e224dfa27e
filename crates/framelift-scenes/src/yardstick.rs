//! A plain copy, whose time lets figures from different GPUs be compared.

use framelift_core::{Capabilities, Effect, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Result};

use crate::shaders::{copy_groups8, copy_groups16};
use crate::tracer::import_output;

/// The side of a square workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupSide {
    /// 8x8 threads.
    Eight,
    /// 16x16 threads.
    Sixteen,
}

/// Copies the first RGBA16F image of its frame to the second, in a compute shader.
#[derive(Debug)]
pub enum Yardstick {
    #[doc(hidden)]
    Eight(Pipeline<copy_groups8::Pass>),
    #[doc(hidden)]
    Sixteen(Pipeline<copy_groups16::Pass>),
}

impl Effect for Yardstick {
    type Options = GroupSide;
    type Frame<I: HostImage> = [I; 2];
    type State = ();
    type Outcome = ();

    fn new(side: &GroupSide, _: &Capabilities, plan: &mut Plan) -> Result<Self> {
        Ok(match side {
            GroupSide::Eight => Self::Eight(plan.pipeline(&[])?),
            GroupSide::Sixteen => Self::Sixteen(plan.pipeline(&[])?),
        })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        [source, copy]: &[I; 2],
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let source = imports.input("source", source, FormatSet::of(&[Format::Rgba16Float]))?;
        let (size, source) = (source.image_size, source.image);
        let copy = import_output("copy", copy, Format::Rgba16Float, size, imports)?;
        match *self {
            Self::Eight(pipeline) => recording.cover(pipeline, size, copy_groups8::Pass { source, copy }),
            Self::Sixteen(pipeline) => recording.cover(pipeline, size, copy_groups16::Pass { source, copy }),
        }
        Ok(())
    }
}
