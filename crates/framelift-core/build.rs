//! Compiles the effects' shaders.

fn main() -> anyhow::Result<()> {
    framelift_shaders::Compiler::new()?.compile()
}
