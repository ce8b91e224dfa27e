use crate::{Capabilities, HostImage, Imports, Plan, Recording, Result};

/// An algorithm that a back end can play. It never changes once made: what one frame leaves for the next on the CPU
/// is its [`State`](Self::State), which the back end keeps, and restores when a frame is refused or abandoned.
///
/// A back end in outline, whose images are bare descriptions and which only lists its work:
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::upscale::{SharpenFrame, SharpenOptions, Sharpener};
/// use framelift::{Capabilities, Command, Effect, Format, ImageInfo, Imports, Plan, Recording, Rect, Size, Usage};
///
/// // Once. A real one then creates `plan.images`, `plan.buffers` and `plan.pipelines`.
/// let (size, mut plan) = (Size::new(64, 64), Plan::new(Capabilities::BASELINE));
/// let effect = Sharpener::new(&SharpenOptions::new(size), &Capabilities::BASELINE, &mut plan)?;
/// plan.validate()?;
/// let (mut state, mut recording) = (Default::default(), Recording::default());
///
/// // Each frame.
/// let (format, rect) = (Ok(Format::Rgba16Float), Rect::new(0, 0, size));
/// let [color, output] = [1, 2].map(|id| ImageInfo { format, size, rect, usage: Usage::all(), identity: [id, 0] });
/// let (mut next_state, mut imports) = (state, Imports::default());
/// recording.reset();
/// effect.record(&mut next_state, &SharpenFrame { color, output, sharpness: 0.5 }, &mut imports, &mut recording)?;
/// for step in recording.steps() {
///     if let Command::Dispatch { pipeline, arguments, groups } = &step.command {
///         let bindings = plan.pipelines[*pipeline].shader.bindings.iter().map(|binding| binding.name);
///         let bound = Vec::from_iter(bindings.zip(&recording.arguments()[arguments.clone()]));
///         println!("{}, barrier {}: {groups:?} with {bound:?}", step.name, step.barrier);
///     }
/// }
/// state = next_state;
/// # assert_eq!(recording.steps().last().unwrap().name, "upscale/sharpen");
/// # Ok::<(), framelift::Error>(())
/// ```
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
