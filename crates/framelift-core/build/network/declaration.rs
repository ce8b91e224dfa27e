//! An architecture as its TOML file declares it. `training/network.py` reads the same file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// Layers work on this many channels at once.
const SLICE_CHANNELS: usize = 16;

#[derive(Deserialize)]
pub struct Architecture {
    pub effect: String,
    /// Names for `#if` in the effect's own shaders.
    #[serde(default)]
    pub defines: Vec<String>,
    #[serde(flatten)]
    pub networks: BTreeMap<String, Declared>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    inputs: usize,
    layers: Vec<DeclaredLayer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredLayer {
    kind: Kind,
    channels: usize,
    #[serde(default)]
    linear: bool,
    #[serde(default)]
    shifted: bool,
    add: Option<String>,
    name: Option<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Within each cell.
    Dense,
    /// Over 3x3 cells.
    Conv,
    /// From 2x2 cells to one.
    Down,
    /// From one cell to 2x2.
    Up,
    /// Attention within 8x8 cells, from queries, keys and values side by side; then a dense layer.
    Attend,
}

/// The size of a value.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub slices: usize,
    /// Its grid has `1 << fineness` cells along each side of a coarsest one.
    pub fineness: usize,
}

/// Layer `k` turns value `k` into value `k + 1`.
pub struct Layer {
    pub kind: Kind,
    pub linear: bool,
    pub shifted: bool,
    /// The value that is added before the activation.
    pub skip: Option<usize>,
    /// The slices that each output weighs, over all taps.
    pub columns: usize,
    /// The slices of output for each cell of input.
    pub rows: usize,
    /// Where its weights start. Each row is a block for its bias, then one for each column.
    pub first_block: usize,
}

impl Layer {
    pub fn taps(&self) -> usize {
        match self.kind {
            Kind::Conv => 9,
            Kind::Down => 4,
            Kind::Dense | Kind::Up | Kind::Attend => 1,
        }
    }

    /// A weight is its byte over two to this power: more inputs make smaller weights.
    pub fn shift(&self) -> usize {
        5 + self.taps().isqrt()
    }
}

pub struct Network {
    pub values: Vec<Shape>,
    pub layers: Vec<Layer>,
}

impl Network {
    /// Checks the shapes, and takes blocks of weights from `next_block` on.
    pub fn new(declared: &Declared, next_block: &mut usize) -> Result<Self> {
        let slices = |channels: usize| {
            ensure!(
                channels > 0 && channels.is_multiple_of(SLICE_CHANNELS),
                "{channels} channels are no multiple of 16"
            );
            Ok(channels / SLICE_CHANNELS)
        };
        let fineness = declared.layers.iter().filter(|layer| layer.kind == Kind::Down).count();
        let mut network = Self { values: vec![Shape { slices: slices(declared.inputs)?, fineness }], layers: vec![] };
        for (index, &DeclaredLayer { kind, channels, linear, shifted, ref add, .. }) in
            declared.layers.iter().enumerate()
        {
            let input = network.values[index];
            let fineness = input.fineness + usize::from(kind == Kind::Up) - usize::from(kind == Kind::Down);
            let output = Shape { slices: slices(channels)?, fineness };
            let skip = add.as_ref().map(|name| {
                let named = |&value: &usize| declared.layers[value - 1].name == *add && network.values[value] == output;
                (1..=index).find(named).with_context(|| format!("no earlier layer `{name}` has layer {index}'s shape"))
            });
            let rows = output.slices * if kind == Kind::Up { 4 } else { 1 };
            let mut layer =
                Layer { kind, linear, shifted, skip: skip.transpose()?, columns: 0, rows, first_block: *next_block };
            ensure!(kind != Kind::Attend || input.slices.is_multiple_of(3), "layer {index} needs three slices a head");
            layer.columns = if kind == Kind::Attend { input.slices / 3 } else { input.slices * layer.taps() };
            *next_block += rows * (1 + layer.columns);
            network.values.push(output);
            network.layers.push(layer);
        }
        Ok(network)
    }

    /// Whether it needs no neighbours, and so runs inside a shader of the effect.
    pub fn is_per_cell(&self) -> bool {
        self.layers.iter().all(|layer| layer.kind == Kind::Dense)
    }
}
