//! Writes a perceptron as straight-line WGSL. Its weights become part of the instructions, and cost no loads.

use anyhow::{Result, ensure};
use itertools::Itertools;
use safetensors::{Dtype, SafeTensors};

/// `fn network(inputs, one) -> outputs`, over arrays of `vec4<real>`, from matrices `layers.N` whose last column is the bias.
/// `one` is 1, but not a constant: a bias costs one instruction as a product, and three as a second literal.
pub fn to_wgsl(file: &[u8]) -> Result<String> {
    let tensors = SafeTensors::deserialize(file)?;
    let (mut body, mut vectors) = (String::new(), Vec::new());
    for layer in 0..tensors.len() {
        let tensor = tensors.tensor(&format!("layers.{layer}"))?;
        ensure!(tensor.dtype() == Dtype::F32 && tensor.shape().len() == 2, "layers.{layer} is not a matrix of f32");
        let (outputs, inputs) = (tensor.shape()[0], tensor.shape()[1] - 1);
        let weights = tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect_vec();
        ensure!(weights.iter().all(|weight| weight.is_finite()), "layers.{layer} holds a weight that is not finite");
        ensure!(inputs % 4 == 0, "layers.{layer} has {inputs} inputs, not a multiple of 4");
        if layer == 0 {
            vectors.push(inputs.div_ceil(4));
        }
        vectors.push(outputs.div_ceil(4));
        let mut results = Vec::new();
        for first in (0..outputs).step_by(4) {
            let weight = |row: usize, column| weights.get(row * (inputs + 1) + column).unwrap_or(&0.0);
            let vector = |column: &dyn Fn(usize) -> usize| {
                format!("vec4<real>({:?})", (0..4).map(|lane| weight(first + lane, column(lane))).format(", "))
            };
            let sum = format!("sum{layer}_{first}");
            body += &format!("    var {sum} = one * {};\n", vector(&|_| inputs));
            for input in 0..inputs {
                // Pairs of inputs, straight and swapped: NVIDIA multiplies a broadcast half float at half the rate.
                let swizzle = ["xyxy", "yxyx", "zwzw", "wzwz"][input % 4];
                let factors = vector(&|lane| input ^ (lane % 2));
                body += &format!("    {sum} = fma(x{layer}[{}].{swizzle}, {factors}, {sum});\n", input / 4);
            }
            results.push(if layer + 1 < tensors.len() { format!("max({sum}, 0.125 * {sum})") } else { sum });
        }
        body += &format!("    let x{} = array({});\n", layer + 1, results.join(", "));
    }
    let (last, inputs, outputs) = (tensors.len(), vectors[0], vectors[tensors.len()]);
    Ok(format!(
        "fn network(x0: array<vec4<real>, {inputs}>, one: real) -> array<vec4<real>, {outputs}> {{\n{body}    return x{last};\n}}\n"
    ))
}
