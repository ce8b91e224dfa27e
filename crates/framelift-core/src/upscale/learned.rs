//! What the learned models add to the temporal one: their networks' pipelines and buffers.

use super::temporal::Tiling;
use super::{UpscaleModel, UpscaleOptions};
use crate::neural::{Architecture, Runtime, Weights, architectures};
// All heads have the same bindings, and so have all encoders.
use crate::shaders::{
    upscale_learned_attention_encoder as attention_encoder, upscale_learned_attention_head as attention_head,
    upscale_learned_lite_head as lite_head,
};
pub use crate::shaders::{upscale_learned_neural_encoder as encoder, upscale_learned_neural_head as head};
use crate::{Capabilities, Format, Pipeline, Plan, Result, Size};

/// A cell of the context is this many display pixels along each side.
const CELL_PX: u32 = 4;

#[derive(Debug)]
pub struct Learned {
    pub runtime: Runtime,
    pub head: Pipeline<head::Pass>,
    pub encoder: Option<Pipeline<encoder::Pass>>,
    pub tiling: Tiling,
}

impl Learned {
    /// `formats` are those of history and of the output.
    pub fn new(
        (model, weights): (UpscaleModel, &Weights),
        options: &UpscaleOptions,
        formats: [Format; 2],
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        let near = Tiling { reach: head::REACH, capacity: head::TILE_CAPACITY };
        let far = Tiling { reach: attention_head::REACH, capacity: attention_head::TILE_CAPACITY };
        let (head, encoder, tiling) = match model {
            UpscaleModel::Attention => (&attention_head::SHADER, Some(&attention_encoder::SHADER), far),
            UpscaleModel::Neural => (&head::SHADER, Some(&encoder::SHADER), near),
            _ => (&lite_head::SHADER, None, near),
        };
        let switches = options.switches().bits();
        let encoder = encoder.map(|shader| plan.pipeline_of(shader, &formats, switches)).transpose()?;
        Ok(Self {
            runtime: Runtime::new(weights, options.display_size.div_ceil(CELL_PX), capabilities, plan)?,
            head: plan.pipeline_of(head, &formats, switches)?,
            encoder,
            tiling,
        })
    }

    /// The quads that the encoder writes.
    pub fn encoded_quads(&self) -> Size {
        self.runtime.input_cells.to_u32().map(|side| side * CELL_PX / 2).into()
    }
}

impl UpscaleModel {
    fn architecture(self) -> Option<&'static Architecture> {
        architectures::ALL.into_iter().find(|it| it.effect == "upscale" && it.name == <&str>::from(self))
    }

    /// Whether a device binds the buffer that it needs at this display size.
    pub fn fits(self, display_size: Size, capabilities: &Capabilities) -> bool {
        self.architecture()
            .is_none_or(|it| it.scratch_bytes(display_size.div_ceil(CELL_PX)) <= capabilities.max_buffer_bytes)
    }
}
