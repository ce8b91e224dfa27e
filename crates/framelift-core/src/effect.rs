use crate::{Capabilities, HostImage, Imports, Plan, Recording, Result};

/// An algorithm that a back end can play. It never changes once made: what one frame leaves for the next on the CPU
/// is its [`State`](Self::State), which the back end keeps, and restores when a frame is refused or abandoned.
pub trait Effect: Sized {
    /// What is fixed at creation.
    type Options;
    /// One frame's inputs and outputs, where `I` is the back end's image.
    type Frame<I: HostImage>;
    /// What one frame leaves for the next. The default is the state before the first frame.
    type State: Copy + Default;
    /// What the host learns at once about a recorded frame.
    type Outcome;

    /// Checks the options, and adds the effect's images, buffers and pipelines to `plan`.
    fn new(options: &Self::Options, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self>;

    /// Checks `frame`, and adds its work to `recording`. After an error, the caller discards `state`, `imports` and
    /// `recording`.
    fn record<I: HostImage>(
        &self,
        state: &mut Self::State,
        frame: &Self::Frame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<Self::Outcome>;
}
