//! Compiles the scene's shaders.

fn main() -> anyhow::Result<()> {
    framelift_shaders::Compiler::new()?.compile()
}
