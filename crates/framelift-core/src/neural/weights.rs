//! Reads a model file, and refuses any that is not exactly right.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use safetensors::{Dtype, SafeTensors};

use super::{Architecture, Layer, SLICE_CHANNELS, architectures};
use crate::{Error, Result};

/// The largest model file that is read.
pub const MAX_MODEL_BYTES: usize = 16 << 20;

const FORMAT_VERSION: &str = "1";

/// Far past any that training makes, and small enough that sums fit half floats.
const MAX_BIAS: f32 = 256.0;

/// A checked model. A clone is another handle to the same one.
#[derive(Clone)]
pub struct Weights {
    architecture: &'static Architecture,
    checksum: u32,
    matrices: Arc<[Matrix]>,
}

#[derive(PartialEq)]
pub(super) struct Matrix {
    pub weights: Vec<i8>,
    pub biases: Vec<f32>,
}

fn refuse(found: impl fmt::Display, fix: impl Into<String>) -> Error {
    Error::invalid("weights", found, fix)
}

pub(crate) fn checksum(tensors: &SafeTensors<'_>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    BTreeMap::from_iter(tensors.iter()).values().for_each(|tensor| hasher.update(tensor.data()));
    hasher.finalize()
}

/// How a report gives a model's [checksum](Weights::checksum), if it has one.
pub fn describe_checksum(checksum: Option<u32>) -> String {
    checksum.map_or("none".into(), |checksum| format!("{checksum:08x}"))
}

impl Weights {
    /// Reads a safetensors file that `training/` wrote.
    ///
    /// ```
    /// # use framelift_core::neural::Weights;
    /// let refusal = Weights::load(b"not a model").unwrap_err();
    /// assert!(refusal.to_string().starts_with("weights is not a whole safetensors file"));
    /// ```
    pub fn load(file: &[u8]) -> Result<Self> {
        if file.len() > MAX_MODEL_BYTES {
            return Err(refuse(format_args!("over {} MiB", MAX_MODEL_BYTES >> 20), "give a framelift model"));
        }
        let broken = |cause| refuse(format_args!("not a whole safetensors file ({cause})"), "export or copy it again");
        let (_, header) = SafeTensors::read_metadata(file).map_err(broken)?;
        let about = |key: &str| {
            let found = header.metadata().as_ref().and_then(|about| about.get(key));
            found
                .ok_or_else(|| refuse(format_args!("a file with no `{key}` in its metadata"), "give a framelift model"))
        };
        let version = about("framelift")?;
        if version != FORMAT_VERSION {
            return Err(refuse(
                format_args!("of format version {version:?}"),
                format!("give version {FORMAT_VERSION}"),
            ));
        }
        let architecture = find_architecture(about("effect")?, about("architecture")?)?;

        let tensors = SafeTensors::deserialize(file).map_err(broken)?;
        let matrices =
            architecture.layers.iter().map(|layer| read_matrix(&tensors, layer)).collect::<Result<Arc<_>>>()?;
        if tensors.len() != 2 * matrices.len() {
            return Err(refuse(format_args!("{} tensors", tensors.len()), format!("give {}", 2 * matrices.len())));
        }
        let (checksum, stated) = (checksum(&tensors), about("crc32")?);
        if *stated != format!("{checksum:08x}") {
            let found = format!("damaged: its checksum is {checksum:08x}, not the {stated:?} that it states");
            return Err(refuse(found, "export or copy it again"));
        }
        Ok(Self { architecture, checksum, matrices })
    }

    /// The effect that it is for, such as `upscale`.
    pub fn effect(&self) -> &'static str {
        self.architecture.effect
    }

    /// The name of its architecture, such as `neural`.
    pub fn architecture(&self) -> &'static str {
        self.architecture.name
    }

    /// The CRC-32 of its tensors, by which reports tell models apart.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    pub(super) fn declared(&self) -> &'static Architecture {
        self.architecture
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = (&Layer, &Matrix)> {
        self.architecture.layers.iter().zip(&*self.matrices)
    }
}

impl PartialEq for Weights {
    fn eq(&self, other: &Self) -> bool {
        // The presenter compares a handle with its own clone on every frame.
        Arc::ptr_eq(&self.matrices, &other.matrices)
            || std::ptr::eq(self.architecture, other.architecture) && self.matrices == other.matrices
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Weights({} {} {:08x})", self.effect(), self.architecture(), self.checksum)
    }
}

fn find_architecture(effect: &str, name: &str) -> Result<&'static Architecture> {
    architectures::ALL.into_iter().find(|known| known.effect == effect && known.name == name).ok_or_else(|| {
        let known = architectures::ALL.map(|known| format!("{} {}", known.effect, known.name)).join(", ");
        refuse(format_args!("for the effect {effect:?} and the architecture {name:?}"), format!("give one of: {known}"))
    })
}

fn read_matrix(tensors: &SafeTensors<'_>, layer: &Layer) -> Result<Matrix> {
    let read = |part: &str, dtype: Dtype, shape: &[usize]| {
        let (name, fix) = (format!("{}.{part}", layer.name), format!("give it as {dtype} of shape {shape:?}"));
        match tensors.tensor(&name) {
            Ok(tensor) if tensor.dtype() == dtype && tensor.shape() == shape => Ok(tensor.data()),
            Ok(other) => {
                Err(refuse(format_args!("a file whose {name} is {} of shape {:?}", other.dtype(), other.shape()), fix))
            }
            Err(_) => Err(refuse(format_args!("a file with no {name}"), fix)),
        }
    };
    let shape = [layer.rows, layer.columns].map(|slices| slices * SLICE_CHANNELS);
    let weights = bytemuck::cast_slice(read("weight", Dtype::I8, &shape)?).to_vec();
    let biases =
        Vec::from_iter(read("bias", Dtype::F32, &shape[..1])?.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    match biases.iter().find(|bias| !(-MAX_BIAS..=MAX_BIAS).contains(*bias)) {
        Some(bias) => Err(refuse(
            format_args!("a file whose {}.bias holds {bias}", layer.name),
            format!("give finite numbers within {MAX_BIAS} of 0"),
        )),
        None => Ok(Matrix { weights, biases }),
    }
}
