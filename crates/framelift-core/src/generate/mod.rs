//! Frame generation: a picture at any time between two real frames.

mod analysis;
mod camera_path;
mod frame;
mod inputs;
mod learned;
mod model;
mod specks;
mod surfaces;
mod synthesis;

use analysis::Analysis;
pub use analysis::GenerateState;
pub use frame::{
    GenerateDebugView, GenerateFrame, GenerateOptions, GenerateSettings, Generated, Geometry, LESSON_PLANES, Paths,
    RealFrame,
};
use inputs::Inputs;
pub use model::GenerateModel;
use synthesis::{Job, Synthesis};

use crate::hud::{HudMode, MaskHistory};
use crate::{Capabilities, Effect, HostImage, Imports, Output, Plan, Recording, Result};

/// After a hitch that changes the frame time by more than this factor, the last pair says nothing of this one.
const MOST_STRETCH: f32 = 4.0;

/// The duration of a pair over that of the pair before, if they are alike enough to share history.
fn stretch(duration_ns: u64, last_duration_ns: u64) -> Option<f32> {
    let stretch = duration_ns as f32 / last_duration_ns as f32;
    (1.0 / MOST_STRETCH..=MOST_STRETCH).contains(&stretch).then_some(stretch)
}

/// Generates frames between real ones, from their colour and, if the host has them, depth and motion.
///
/// A generator follows one sequence of frames, and its history is its own: give each view one.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::generate::{GenerateFrame, GenerateOptions, Geometry, RealFrame};
/// use framelift::hud::HudMode;
/// use framelift::{Format, Size};
///
/// let options = GenerateOptions::new(Size::new(3840, 2160), Format::Bgra8Unorm);
///
/// # let [last_color, color, depth, motion, output] = [(); 5];
/// let previous = RealFrame::new(41, 1_000_000_000, last_color);
/// let current = RealFrame::new(42, 1_030_000_000, color).with_geometry(Geometry::new(depth, motion));
/// // The first of the two frames that triple the rate.
/// let mut frame = GenerateFrame::new(previous, current, output).at_step(1, 3);
/// frame.settings.hud = HudMode::Auto;
/// assert_eq!(frame.time_ns, 1_010_000_000);
/// ```
#[derive(Debug)]
pub struct Generator {
    options: GenerateOptions,
    analysis: Analysis,
    synthesis: Synthesis,
    output: Output,
}

impl Generator {
    /// What it was created with, but with the model and the weights that run.
    pub fn options(&self) -> &GenerateOptions {
        &self.options
    }

    /// The [checksum](crate::neural::Weights::checksum) of the weights that run, if the model has any.
    pub fn checksum(&self) -> Option<u32> {
        self.options.weights.as_ref().map(|weights| weights.checksum())
    }
}

impl Effect for Generator {
    type Options = GenerateOptions;
    type Frame<I: HostImage> = GenerateFrame<I>;
    type State = GenerateState;
    type Outcome = Generated;

    fn new(options: &GenerateOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        options.max_display_size.ensure_within("max_display_size", capabilities.max_size)?;
        options.max_render_size.map(|size| size.ensure_within("max_render_size", capabilities.max_size)).transpose()?;
        let output = Output::new(options.output_format, options.max_display_size, capabilities, plan)?;
        let model = GenerateModel::chosen(options, capabilities)?;
        let weights = options.weights.clone().or_else(|| model.built_in_weights());
        let options = GenerateOptions { model, weights, ..*options };
        let analysis = Analysis::new(&options, capabilities, plan)?;
        let synthesis = Synthesis::new(&options, &analysis, output.storage_format(), capabilities, plan)?;
        Ok(Self { options, analysis, synthesis, output })
    }

    fn record<I: HostImage>(
        &self,
        state: &mut GenerateState,
        frame: &GenerateFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<Generated> {
        let inputs = Inputs::new(frame, &self.options, &self.output, imports)?;
        if frame.reset || frame.settings.hud != HudMode::Auto {
            state.mask = MaskHistory::default();
        }
        self.synthesis.begin(state, &inputs, recording);
        let analysed = if inputs.outcome == Generated::Interpolated {
            self.analysis.update(state, &inputs, &frame.settings, recording)
        } else {
            self.analysis.restart(state, &inputs, recording);
            false
        };
        let job = Job { analysis: &self.analysis, state, inputs: &inputs, settings: &frame.settings };
        self.synthesis.record(job, analysed, recording);
        self.output.finish(&inputs.target, recording);
        if analysed {
            recording.report(self.analysis.estimator.tally);
        }
        Ok(inputs.outcome)
    }
}
