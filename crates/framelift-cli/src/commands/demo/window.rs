//! `framelift demo --window`.

use anyhow::Result;
use framelift_core::Size;
use framelift_core::upscale::UpscaleModel;

use crate::commands::options::GpuArgs;
use crate::commands::say;

pub fn run(size: Size, gpu: &GpuArgs) -> Result<()> {
    let models = Vec::from_iter(UpscaleModel::ALL.iter().map(|&model| (model.to_string(), model)));
    say("Press M, R, F or H, or click a line of the panel, to change the model, ratio, factor or HUD mode. Q quits.")?;
    let status = framelift_window::demo::run(size, &gpu.options(), &models)?;
    let (real, generated) = (status.pacing.presented_real, status.pacing.presented_generated);
    say(format_args!("Showed {real} real and {generated} generated frames."))?;
    Ok(status.generation_error.map_or(Ok(()), Err)?)
}
