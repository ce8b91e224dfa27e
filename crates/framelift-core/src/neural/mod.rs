//! The runtime of 8-bit networks, which learned effects share.
//!
//! The build makes shaders from each architecture's declaration. A model is a file of [`Weights`] for one of them.

mod pack;
mod runtime;
mod weights;

pub(crate) use runtime::Runtime;
pub(crate) use weights::checksum;
pub use weights::{MAX_MODEL_BYTES, Weights, describe_checksum};

use crate::shader::Shader;
// Every pass of every network has the same variants, bindings and constants; this one stands for all.
use crate::shaders::upscale_learned_neural_context_1 as any_pass;
use crate::{FastPaths, Size};

/// The channels that layers work on at once.
const SLICE_CHANNELS: usize = 16;

pub(crate) mod architectures {
    use super::{Architecture, GridPass, Layer};

    include!(concat!(env!("OUT_DIR"), "/architectures.rs"));

    pub static ALL: [&Architecture; 4] = [&UPSCALE_LITE, &UPSCALE_NEURAL, &UPSCALE_ATTENTION, &GENERATE_NEURAL];
}

/// How a device multiplies a network's weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Path {
    /// Cooperative matrices of 16-bit floats.
    #[strum(to_string = "cooperative matrices")]
    Matrices,
    /// Packed 8-bit dot products, with subgroup shuffles.
    #[strum(to_string = "packed dot products")]
    DotProducts,
    /// 32-bit floats, which every GPU has.
    #[strum(to_string = "plain floats")]
    Floats,
}

impl Path {
    /// The path that networks take with these abilities.
    pub fn of(fast_paths: FastPaths) -> Self {
        let variant = any_pass::SHADER.variants.iter().find(|variant| fast_paths.contains(variant.fast_paths));
        match variant.map(|variant| variant.fast_paths) {
            Some(used) if used.subgroup_size().is_some() => Self::Matrices,
            Some(used) if used.contains(FastPaths::DOT_PRODUCTS) => Self::DotProducts,
            _ => Self::Floats,
        }
    }
}

/// What the build made of a declaration.
#[derive(Debug)]
pub(crate) struct Architecture {
    pub name: &'static str,
    pub effect: &'static str,
    /// In the order in which shaders expect their weights.
    layers: &'static [Layer],
    /// Of the network that needs neighbours, if there is one.
    passes: &'static [GridPass],
    /// The size of its scratch buffer, for each coarsest cell.
    scratch_slices: u64,
    /// Its input has `1 << fineness` cells along each side of a coarsest one.
    fineness: u32,
}

impl Architecture {
    /// The size of the scratch buffer for an input of `cells`.
    pub fn scratch_bytes(&self, cells: Size) -> u64 {
        let [width, height] = cells.div_ceil(1 << self.fineness).to_u32().map(u64::from);
        (width * height).saturating_mul(self.scratch_slices).max(1).saturating_mul(SLICE_CHANNELS as u64)
    }
}

/// A matrix, whose sides count in slices.
#[derive(Debug)]
struct Layer {
    name: &'static str,
    rows: usize,
    columns: usize,
    /// A weight is its byte over two to this power.
    shift: u32,
}

#[derive(Debug)]
struct GridPass {
    shader: &'static Shader,
    fineness: u32,
    /// Whether its windows start half a window before the grid.
    shifted: bool,
}
