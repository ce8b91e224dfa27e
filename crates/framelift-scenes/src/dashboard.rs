//! The live demo's split view, controls and frame-time graph, as an effect.

use framelift_core::{
    Capabilities, Effect, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Result, Size,
};

use crate::shaders::dashboard;
use crate::text;
use crate::tracer::import_output;

// As in `dashboard.wgsl`.
const LINE_VECTORS: usize = 12;
const LINE_HEIGHT_DOTS: f32 = 10.0;
const PANEL_DOTS: [f32; 2] = [192.0, 112.0];
/// Dots are whole pixels, and at least this many fill the width of a large picture.
const DOTS_ACROSS: u32 = 640;
/// From the panel to the picture's bottom right corner.
const INSET_DOTS: f32 = 8.0;

/// One picture's time on the screen.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    /// From 0 to 1.
    pub height: f32,
    /// It was rendered, not generated.
    pub real: bool,
}

/// What the dashboard shows. All of its images hold linear light.
#[derive(Clone, Debug)]
pub struct DashboardFrame<I> {
    /// The left half.
    pub upscaled: I,
    /// The right half, which is stretched.
    pub small: I,
    /// How far `small` is shifted, in its own pixels.
    pub jitter: [f32; 2],
    /// Each of up to 32 letters.
    pub lines: [String; Dashboard::LINES],
    /// Up to [`Dashboard::BARS`], oldest first.
    pub bars: Vec<Bar>,
    /// In `Rgba16Float`, at the size of `upscaled`.
    pub output: I,
}

/// Draws a [`DashboardFrame`].
#[derive(Debug)]
pub struct Dashboard(Pipeline<dashboard::Pass>);

impl Dashboard {
    /// The lines of text.
    pub const LINES: usize = 8;
    /// The bars of the graph.
    pub const BARS: usize = 64;
    /// The smallest picture whose right half holds the whole panel.
    pub const SMALLEST: Size = Size::new(416, 144);

    /// The size of a dot, and the panel's top left corner.
    fn layout(size: Size) -> (f32, [f32; 2]) {
        let dot_px = (size.width / DOTS_ACROSS).min(size.height / Self::SMALLEST.height).max(1) as f32;
        (dot_px, [0, 1].map(|axis| size.to_f32()[axis] - (PANEL_DOTS[axis] + INSET_DOTS) * dot_px))
    }

    /// The line of text at a place in a picture of `size`.
    pub fn line_at(size: Size, [x, y]: [f32; 2]) -> Option<usize> {
        let (dot_px, [left, top]) = Self::layout(size);
        let line = (y - top) / dot_px / LINE_HEIGHT_DOTS;
        (x >= left && (0.0..Self::LINES as f32).contains(&line)).then_some(line as usize)
    }
}

impl Effect for Dashboard {
    type Options = ();
    type Frame<I: HostImage> = DashboardFrame<I>;
    type State = ();
    type Outcome = ();

    fn new((): &(), _: &Capabilities, plan: &mut Plan) -> Result<Self> {
        plan.pipeline(&[]).map(Self)
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &DashboardFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let upscaled = imports.input("upscaled", &frame.upscaled, FormatSet::COLOR)?;
        let small = imports.input("small", &frame.small, FormatSet::COLOR)?;
        let size = upscaled.image_size;
        let (dot_px, panel_origin) = Self::layout(size);
        let mut columns = [[0; 4]; Self::LINES * LINE_VECTORS];
        for (line, vectors) in frame.lines.iter().zip(columns.chunks_mut(LINE_VECTORS)) {
            for (index, column) in text::columns(line).take(16 * LINE_VECTORS).enumerate() {
                vectors.as_flattened_mut()[index / 4] |= u32::from(column) << (8 * (index % 4));
            }
        }
        let mut bars = [[0.0; 4]; Self::BARS / 4];
        for (slot, bar) in bars.as_flattened_mut().iter_mut().rev().zip(frame.bars.iter().rev()) {
            *slot = if bar.real { bar.height } else { -bar.height };
        }
        let small_jitter_uv = [0, 1].map(|axis| frame.jitter[axis] / small.image_size.to_f32()[axis]);
        let pass = dashboard::Pass {
            constants: dashboard::Constants {
                size: size.to_f32(),
                panel_origin,
                small_jitter_uv,
                dot_px,
                columns,
                bars,
            },
            upscaled: upscaled.image,
            small: small.image,
            output: import_output("output", &frame.output, Format::Rgba16Float, size, imports)?,
        };
        recording.cover(self.0, size, pass);
        Ok(())
    }
}
