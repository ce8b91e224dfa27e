//! `framelift demo --window`.

use anyhow::Result;
use clap::ValueEnum;
use framelift_core::Size;

use crate::commands::options::{GpuArgs, name_of};
use crate::commands::say;
use crate::commands::upscale::Model;
use crate::sequence::Manifest;

pub fn run(size: Size, gpu: &GpuArgs) -> Result<()> {
    let models: Vec<_> = Model::value_variants()
        .iter()
        .map(|model| (name_of(model), model.options(&Manifest::default()).model))
        .collect();
    say("Press M, R, F or H, or click a line of the panel, to change the model, ratio, factor or HUD mode. Q quits.")?;
    let status = framelift_window::demo::run(size, &gpu.options(), &models)?;
    let (real, generated) = (status.pacing.presented_real, status.pacing.presented_generated);
    say(format_args!("Showed {real} real and {generated} generated frames."))?;
    Ok(status.generation_error.map_or(Ok(()), Err)?)
}
