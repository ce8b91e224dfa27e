//! Compiles the effects' shaders.

mod perceptron;

fn main() -> anyhow::Result<()> {
    let network = perceptron::to_wgsl(&std::fs::read("src/upscale/temporal/weights.safetensors")?)?;
    framelift_shaders::Compiler::new()?.generated("upscale/temporal/network.wgsl", network).compile()
}
