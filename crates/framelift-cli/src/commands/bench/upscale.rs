//! The upscaler's rows.

use anyhow::Result;
use framelift_core::Format;
use framelift_core::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};

use super::report::Case;
use super::{Bench, Content};
use crate::commands::upscale::{upscale_frame, upscale_options};

pub(super) fn time(bench: &mut Bench, content: &Content) -> Result<()> {
    let (render, display) = (content.manifest.render_size, content.manifest.display_size);
    let output = bench.gpu.texture(Format::Rgba16Float, display.into())?;
    let possible = |model: &UpscaleModel| match model {
        UpscaleModel::Auto => false,
        UpscaleModel::Spatial => true,
        _ => content.has_guides(),
    };
    for model in UpscaleModel::ALL.iter().copied().filter(possible) {
        let options = UpscaleOptions { model, ..upscale_options(&content.manifest) };
        let model_checksum = model.built_in_checksum();
        let case =
            Case { model_checksum, effect: "upscale", model: model.to_string(), render, display, ..Case::default() };
        bench.time::<Upscaler>(case, &options, |runner, step| {
            let step = content.step(step);
            runner.run(&UpscaleFrame { motion_scale: step.motion_scale, ..upscale_frame(step.frame, &output) })?;
            Ok(())
        })?;
    }
    Ok(())
}
