//! What the neural model adds to the analytic one: specks, a U-Net, and its own last pass.

use super::GenerateOptions;
use super::specks::Specks;
use crate::neural::{Runtime, Weights};
pub use crate::shaders::{
    generate_learned_lesson as lesson, generate_learned_neural_encoder as encoder, generate_learned_neural_head as head,
};
use crate::{Capabilities, Format, Groups, Pipeline, Plan, Result, Size};

/// Up to these heights the network decides for each pixel: with any inputs, and with depth at nearly full size.
const PER_PIXEL_LINES: u32 = 800;
const PER_PIXEL_LINES_WITH_FINE_DEPTH: u32 = 1200;

/// The pixels across the block that the network decides for.
fn block_px(options: &GenerateOptions) -> u32 {
    let lines = options.max_display_size.lines();
    let has_fine_depth = options.max_render_size.is_some_and(|size| 4 * size.lines() > 3 * lines);
    if lines <= if has_fine_depth { PER_PIXEL_LINES_WITH_FINE_DEPTH } else { PER_PIXEL_LINES } { 1 } else { 2 }
}

/// The blocks of the largest picture.
pub fn blocks(options: &GenerateOptions) -> Size {
    options.max_display_size.div_ceil(block_px(options))
}

/// The workgroups of the encoder or the head that cover `blocks`.
pub fn groups(blocks: Size) -> Groups {
    Groups::Direct([blocks.width.div_ceil(head::GROUP_WIDTH), blocks.height.div_ceil(head::GROUP_HEIGHT), 1])
}

#[derive(Debug)]
pub struct Learned {
    pub block_px: u32,
    pub runtime: Runtime,
    pub specks: Specks,
    pub encoder: Pipeline<encoder::Pass>,
    pub head: Pipeline<head::Pass>,
    /// Only where the output can hold a lesson.
    pub lesson: Option<Pipeline<lesson::Pass>>,
}

impl Learned {
    /// `written` is the format that the head writes.
    pub fn new(
        weights: &Weights,
        options: &GenerateOptions,
        (flow_size, written): (Size, Format),
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        let block_px = block_px(options);
        Ok(Self {
            block_px,
            runtime: Runtime::new(weights, blocks(options), capabilities, plan)?,
            // Without geometry they are bound but never read.
            specks: Specks::new(options.max_render_size.map_or(Size::new(1, 1), |_| flow_size), plan)?,
            encoder: plan.pipeline_with(&[], block_px - 1)?,
            head: plan.pipeline_with(&[written], block_px - 1)?,
            lesson: (options.output_format == Format::Rgba16Float).then(|| plan.pipeline(&[written])).transpose()?,
        })
    }
}
