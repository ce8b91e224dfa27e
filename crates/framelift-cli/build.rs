//! Compiles the shaders that convert video frames.

fn main() -> anyhow::Result<()> {
    framelift_shaders::Compiler::new()?.compile()
}
