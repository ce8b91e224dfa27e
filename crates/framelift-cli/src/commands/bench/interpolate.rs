//! The generator's rows.

use anyhow::Result;
use framelift_core::generate::{GenerateModel, Generator};
use framelift_offline::{Gpu, Pixels, Texture};

use super::report::Case;
use super::{Bench, Content};
use crate::commands::interpolate::{FORMAT, Hud, Inputs, Setup};
use crate::commands::options::name_of;
use crate::frame::Frame;
use crate::sequence::{FrameEntry, Manifest};

/// Playing backward, the frames' own times would fall, so the benchmark keeps a clock of its own.
const FRAME_NS: u64 = 33_333_333;

/// The library's default first; then the cost of further frames, of each HUD mode, and of colour alone.
const CASES: [(Inputs, Hud, u32); 5] = [
    (Inputs::Auto, Hud::None, 2),
    (Inputs::Auto, Hud::None, 4),
    (Inputs::Auto, Hud::Plane, 2),
    (Inputs::Auto, Hud::Hudless, 2),
    (Inputs::Color, Hud::Auto, 2),
];

/// Content whose depth and motion are at display size, with one sample in four of them, as a game that upscales has.
pub(super) fn as_if_upscaled(gpu: &Gpu, content: &Content) -> Result<Option<Content>> {
    let Manifest { render_size, display_size, .. } = content.manifest;
    if !content.has_guides() || render_size != display_size {
        return Ok(None);
    }
    let halve = |plane: &Texture, scale: f32| {
        let full = gpu.download(plane)?;
        let values = full.to_rgba();
        let top_left = |x: u32, y: u32| values[2 * (y * full.size.width + x) as usize].map(|value| scale * value);
        gpu.texture_from(&Pixels::from_fn(full.format, full.size.div_ceil(2), top_left))
    };
    let frames = content.frames.iter().map(|frame| {
        Ok(Frame {
            entry: FrameEntry { jitter: [0.25; 2], ..frame.entry.clone() },
            depth: frame.depth.as_ref().map(|depth| halve(depth, 1.0)).transpose()?,
            motion: frame.motion.as_ref().map(|motion| halve(motion, 0.5)).transpose()?,
            ..frame.clone()
        })
    });
    let manifest = Manifest { render_size: render_size.map(|side| side.div_ceil(2)), ..content.manifest.clone() };
    Content::new(manifest, frames.collect::<Result<_>>()?).map(Some)
}

pub(super) fn time(bench: &mut Bench, content: &Content) -> Result<()> {
    let (render, display) = (content.manifest.render_size, content.manifest.display_size);
    let (first, output) = (&content.frames[0], bench.gpu.texture(FORMAT, display.into())?);
    let possible = |&(inputs, hud, _): &(Inputs, Hud, u32)| {
        (inputs == Inputs::Color || content.has_guides())
            && (hud != Hud::Plane || first.ui.is_some())
            && (matches!(hud, Hud::None | Hud::Auto) || first.scene.is_some())
    };
    for &model in GenerateModel::ALL.iter().filter(|&&model| model != GenerateModel::Auto) {
        for (inputs, hud, factor) in CASES.into_iter().filter(possible) {
            let setup = Setup { model, guided: inputs == Inputs::Auto, hud };
            let (inputs, hud) = (Some(name_of(&inputs)), Some(name_of(&hud)));
            let case = Case {
                effect: "interpolate",
                model: model.to_string(),
                model_checksum: model.built_in_checksum(),
                render,
                display,
                inputs,
                factor: Some(factor),
                hud,
                ..Case::default()
            };
            bench.time::<Generator>(case, &setup.options(&content.manifest), |runner, number| {
                let (step, id) = (content.step(number), number as u64 + 2);
                let mut frame = setup.between([step.previous, step.frame], id, &output);
                for real in [&mut frame.previous, &mut frame.current] {
                    real.time_ns = real.id * FRAME_NS;
                    real.geometry.iter_mut().for_each(|geometry| geometry.motion_scale = step.motion_scale);
                }
                for part in 1..factor {
                    runner.run(&frame.clone().at_step(part, factor))?;
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}
