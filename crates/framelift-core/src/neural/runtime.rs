//! A model's resources on the GPU, and the passes of its network that needs neighbours.

use arrayvec::ArrayVec;

use super::any_pass::{self, GROUP_WIDTH, WINDOW};
use super::{Architecture, Path, Weights, pack};
use crate::shaders::neural_arrange as arrange;
use crate::shaders::neural_grid::Grid;
use crate::{Buffer, Capabilities, Groups, Lifetime, Pipeline, Plan, Recording, Result, Size};

const MAX_PASSES: usize = 16;

#[derive(Clone, Debug)]
pub struct Runtime {
    architecture: &'static Architecture,
    pub weights: Buffer,
    pub tensors: Buffer,
    pub grid: Grid,
    /// The cells that the effect must fill: those that it asked for, and zeros up to whole coarsest cells.
    pub input_cells: Size,
    /// On the path of matrices: what turns the packed weights into `weights`.
    arranging: Option<(Pipeline<arrange::Pass>, Groups, Buffer)>,
    passes: ArrayVec<Pipeline<any_pass::Pass>, MAX_PASSES>,
}

impl Runtime {
    /// For an input of `cells`.
    pub fn new(weights: &Weights, cells: Size, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let architecture = weights.declared();
        let passes = architecture.passes.iter().map(|pass| plan.pipeline_of(pass.shader, &[], 0));
        let (passes, path) = (passes.collect::<Result<_>>()?, Path::of(capabilities.fast_paths));
        let (mut weights, mut arranging) = (plan.filled_buffer("weights", pack::pack(weights, path)), None);
        if path == Path::Matrices {
            let blocks = architecture.layers.iter().map(|layer| layer.rows * (1 + layer.columns)).sum::<usize>() as u32;
            arranging = Some((plan.pipeline(&[])?, Groups::Direct([blocks, 1, 1]), weights));
            weights =
                plan.buffer("arranged weights", (blocks * arrange::ARRANGED_BLOCK_BYTES).into(), Lifetime::History);
        }
        let unsized_runtime = Self {
            architecture,
            passes,
            arranging,
            weights,
            tensors: plan.buffer("tensors", architecture.scratch_bytes(cells), Lifetime::Scratch),
            grid: Grid { cells: [0; 2] },
            input_cells: cells,
        };
        Ok(unsized_runtime.resized(cells))
    }

    /// The same for an input of `cells`, which are no more than it was made for.
    pub fn resized(&self, cells: Size) -> Self {
        let coarsest = cells.div_ceil(1 << self.architecture.fineness);
        let input_cells = coarsest.to_u32().map(|side| side << self.architecture.fineness).into();
        Self { grid: Grid { cells: coarsest.to_i32() }, input_cells, ..self.clone() }
    }

    /// Must come before the first frame's networks.
    pub fn prepare(&self, recording: &mut Recording) {
        if let Some((pipeline, groups, weights)) = self.arranging {
            recording.dispatch(pipeline, groups, arrange::Pass { weights, arranged: self.weights });
        }
    }

    /// Turns the input that the effect has written into the output.
    pub fn record(&self, recording: &mut Recording) {
        let Self { weights, tensors, grid, .. } = *self;
        for (&pipeline, pass) in self.passes.iter().zip(self.architecture.passes) {
            let [width, height] =
                grid.cells.map(|side| (side.cast_unsigned() << pass.fineness) + u32::from(pass.shifted) * WINDOW / 2);
            let groups = Groups::Direct([width.div_ceil(GROUP_WIDTH), height.div_ceil(WINDOW), 1]);
            recording.dispatch(pipeline, groups, any_pass::Pass { grid, tensors, weights });
        }
    }
}
