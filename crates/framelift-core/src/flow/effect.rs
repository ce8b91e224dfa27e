//! The flow as an effect of its own.

use super::{Estimator, Pair, Search};
use crate::shaders::flow_export as export;
use crate::{
    Capabilities, Effect, Error, Format, FormatSet, HostImage, Imports, Luminance, Pipeline, Plan, Recording, Rect,
    Result, Role, Size, Transfer,
};

const OUTPUT_FORMATS: FormatSet =
    FormatSet::of(&[Format::Rg16Float, Format::Rgba16Float, Format::Rg32Float, Format::Rgba32Float]);

/// What is fixed when an [`OpticalFlow`] is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlowOptions {
    /// The size of the largest frame.
    pub max_size: Size,
    /// The format of the output. The default is [`Format::Rg32Float`], which every device writes.
    pub output_format: Format,
}

impl FlowOptions {
    /// The defaults, for frames of up to `max_size`.
    pub fn new(max_size: Size) -> Self {
        Self { max_size, output_format: Format::Rg32Float }
    }
}

/// Two frames, and where their motion goes. `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct FlowFrame<I> {
    /// The earlier frame, ready to display.
    pub previous: I,
    /// The later frame, of the same size.
    pub current: I,
    /// Gets the motion from each place in `current` to `previous`, in their pixels. It may have any size, and holds all
    /// the detail there is at [`OpticalFlow::native_size`].
    pub output: I,
    /// This pair does not follow the last one, whose flow is otherwise tried first.
    pub reset: bool,
    /// How both frames store colour.
    pub transfer: Transfer,
    /// Their range, if they are HDR.
    pub luminance: Luminance,
}

impl<I> FlowFrame<I> {
    /// Two sRGB frames that follow the last pair.
    pub fn new(previous: I, current: I, output: I) -> Self {
        Self { previous, current, output, reset: false, transfer: Transfer::Srgb, luminance: Luminance::default() }
    }
}

/// What an [`OpticalFlow`] keeps on the CPU between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlowState {
    turn: u32,
    size: Size,
}

/// Finds the motion between two frames, to a fraction of a pixel. Its [`Report`](super::Report) tells a cut.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::Size;
/// use framelift::flow::{FlowFrame, FlowOptions, Report};
///
/// # let ([previous, current, output], report) = ([(); 3], &[]);
/// let options = FlowOptions::new(Size::new(1920, 1080));
/// let frame = FlowFrame::new(previous, current, output);
/// // Later, with the context's `report()`:
/// let was_cut = Report::from_bytes(report).is_some_and(Report::is_cut);
/// ```
#[derive(Debug)]
pub struct OpticalFlow {
    options: FlowOptions,
    estimator: Estimator,
    export: Pipeline<export::Pass>,
}

impl OpticalFlow {
    /// The grid that the flow is solved on.
    pub fn native_size(&self) -> Size {
        self.estimator.size()
    }
}

impl Effect for OpticalFlow {
    type Options = FlowOptions;
    type Frame<I: HostImage> = FlowFrame<I>;
    type State = FlowState;
    type Outcome = ();

    fn new(options: &FlowOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        options.max_size.ensure_within("max_size", capabilities.max_size)?;
        let format = options.output_format;
        let offered: FormatSet = OUTPUT_FORMATS.iter().filter(|&f| capabilities.storage_formats.contains(f)).collect();
        if !offered.contains(format) {
            return Err(Error::invalid("output_format", format_args!("{format:?}"), format!("give one of {offered}")));
        }
        let estimator = Estimator::new(options.max_size, capabilities, plan)?;
        Ok(Self { options: *options, estimator, export: plan.pipeline(&[format])? })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut FlowState,
        frame: &FlowFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let previous = imports.input("previous", &frame.previous, FormatSet::COLOR)?;
        let current = imports.input("current", &frame.current, FormatSet::COLOR)?;
        let formats = FormatSet::of(&[self.options.output_format]);
        let output = imports.add("output", &frame.output, formats, Role::StorageOutput)?;
        let size = current.rect.size;
        size.ensure_within("current", self.options.max_size)?;
        let pair = Pair::new("previous", [previous, current], Rect::new(0, 0, size), frame.transfer, frame.luminance)?;

        let seed_scale = if frame.reset || state.size != size { 0.0 } else { 1.0 };
        *state = FlowState { turn: state.turn ^ 1, size };
        self.estimator.reduce(&pair, recording);
        self.estimator.solve(&pair, Search::MOTION, state.turn, seed_scale, None, recording);
        let constants = export::Constants { origin: output.rect.origin(), size: output.rect.size.to_f32() };
        let pass = export::Pass { constants, flow: self.estimator.flows.current(state.turn), output: output.image };
        recording.cover(self.export, output.rect.size, pass);
        recording.report(self.estimator.tally);
        Ok(())
    }
}
