//! Compiles the effects' shaders.

mod network;
mod perceptron;

use framelift_shaders::Compiler;

fn main() -> anyhow::Result<()> {
    let perceptron = perceptron::to_wgsl(&std::fs::read("src/upscale/temporal/weights.safetensors")?)?;
    let compiler = Compiler::new()?.generated("upscale/temporal/network.wgsl", perceptron);
    let shaders = network::generate(&["upscale/learned", "generate/learned"])?;
    shaders.into_iter().fold(compiler, |compiler, (path, text)| compiler.generated(&path, text)).compile()
}
