//! The upscaler's rows.

use anyhow::Result;
use clap::ValueEnum;
use framelift_core::Format;
use framelift_core::upscale::{UpscaleFrame, Upscaler};

use super::report::Case;
use super::{Bench, Content};
use crate::commands::options::name_of;
use crate::commands::upscale::{Model, upscale_frame};
use crate::provenance::describe_checksum;

pub(super) fn time(bench: &mut Bench, content: &Content) -> Result<()> {
    let (render, display) = (content.manifest.render_size, content.manifest.display_size);
    let output = bench.gpu.texture(Format::Rgba16Float, display.into())?;
    let possible = |&&model: &&Model| model == Model::Spatial || (model != Model::Auto && content.has_guides());
    for model in Model::value_variants().iter().filter(possible) {
        let options = model.options(&content.manifest);
        let model_checksum =
            options.model.built_in_weights().map(|weights| describe_checksum(Some(weights.checksum())));
        let case =
            Case { model_checksum, effect: "upscale", model: name_of(model), render, display, ..Case::default() };
        bench.time::<Upscaler>(case, &options, |runner, step| {
            let step = content.step(step);
            runner.run(&UpscaleFrame { motion_scale: step.motion_scale, ..upscale_frame(step.frame, &output) })?;
            Ok(())
        })?;
    }
    Ok(())
}
