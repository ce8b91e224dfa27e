//! The yardstick's rows.

use anyhow::Result;
use framelift_core::{Format, Size};
use framelift_offline::Pixels;
use framelift_scenes::{GroupSide, Yardstick};

use super::Bench;
use super::report::Case;

pub(super) fn time(bench: &mut Bench, size: Size) -> Result<()> {
    // Varied pixels, since a GPU may compress flat ones.
    let varied = |x: u32, y: u32| [1, 3, 5, 7].map(|channel| ((x * channel) ^ y.wrapping_mul(x + 17)) as u8 as f32);
    let source = bench.gpu.texture_from(&Pixels::from_fn(Format::Rgba16Float, size, varied))?;
    let images = [source, bench.gpu.texture(Format::Rgba16Float, size)?];
    for (model, side) in [("8x8", GroupSide::Eight), ("16x16", GroupSide::Sixteen)] {
        let (render, display) = (size.to_u32(), size.to_u32());
        let case = Case { effect: "copy", model: model.into(), render, display, ..Case::default() };
        bench.time::<Yardstick>(case, &side, |runner, _| Ok(runner.run(&images)?))?;
    }
    Ok(())
}
