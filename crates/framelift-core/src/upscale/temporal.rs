//! Every model that gathers detail over many frames: its history, and its passes.

use glam::Vec2;

use super::exposure::ExposurePass;
use super::guides::{BoundGuides, Earlier, Sizes};
use super::learned::{Learned, encoder, head};
use super::picture::{Region, picture};
use super::{Checkerboard, UpscaleFrame, UpscaleModel, UpscaleOptions};
use crate::neural::{Runtime, Weights};
use crate::shaders::{upscale_temporal as shader, upscale_temporal_frame::Constants};
use crate::{
    Capabilities, DepthRange, Format, FormatSet, Groups, HostImage, Image, Imports, PingPong, Pipeline, Plan,
    Recording, Result, Size, View,
};

/// What a transparent surface counts for, where a reactive one counts for 1: some of what it shows does follow motion.
const TRANSPARENCY_WEIGHT: f32 = 0.6;

/// What an [`Upscaler`](super::Upscaler) carries from frame to frame on the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct UpscaleState {
    turn: u32,
    /// `None` before the first frame.
    earlier: Option<Earlier>,
}

#[derive(Debug)]
pub struct Temporal {
    depth: DepthRange,
    exposure: ExposurePass,
    network: Network,
    history: PingPong<Image>,
    guide: PingPong<Image>,
    memory: PingPong<Image>,
}

#[derive(Debug)]
enum Network {
    Perceptron(Pipeline<shader::Pass>),
    Learned(Box<Learned>),
}

impl Temporal {
    pub fn new(
        learned: Option<(UpscaleModel, &Weights)>,
        options: &UpscaleOptions,
        written: Format,
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        let compact = if options.alpha { Format::Rgba16Float } else { Format::Rgb10a2Unorm };
        let history_format = capabilities.storable(compact, Format::Rgba16Float);
        let quads = options.display_size.div_ceil(2);
        let formats = [history_format, written];
        let (network, memory_layers) = match learned {
            Some(learned) => (Network::Learned(Learned::new(learned, options, formats, capabilities, plan)?.into()), 2),
            None => (Network::Perceptron(plan.pipeline_with(&formats, options.switches().bits())?), 1),
        };
        Ok(Self {
            depth: options.depth,
            exposure: ExposurePass::new(options.switches(), plan)?,
            network,
            history: plan.ping_pong("history", history_format, Size::new(2 * quads.width, 2 * quads.height)),
            guide: plan.ping_pong("guide", Format::Rgba8Unorm, quads),
            memory: plan.ping_pong("memory", Format::Rgba8Snorm, Size::new(quads.width, memory_layers * quads.height)),
        })
    }

    pub fn record<I: HostImage>(
        &self,
        state: &mut UpscaleState,
        frame: &UpscaleFrame<I>,
        (color, sizes): (View, Sizes),
        output: Region,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let is_first = state.earlier.is_none();
        let reset = frame.reset || is_first;
        // What follows a reset does not depend on what came before, dither included.
        let turn = if reset { 0 } else { state.turn };
        let guides = BoundGuides::new(frame, sizes, self.depth, state.earlier.get_or_insert_default(), imports)?;
        let mut mask = |field, image: &Option<I>| match image {
            Some(image) => {
                imports.input(field, image, FormatSet::SCALAR)?.sized(field, &[("the size of color", sizes.packed)])
            }
            // The shader must bind something.
            None => Ok(color),
        };
        let (reactive, transparency) = (mask("reactive", &frame.reactive)?, mask("transparency", &frame.transparency)?);
        let exposure = self.exposure.record(frame, color.into(), (turn, reset), imports, recording)?;

        let (render, display) = (Vec2::from(sizes.render.to_f32()), Vec2::from(sizes.display.to_f32()));
        let quads = sizes.display.div_ceil(2);
        let tiling = match &self.network {
            Network::Perceptron(_) => Tiling { reach: shader::REACH, capacity: shader::TILE_CAPACITY },
            Network::Learned(learned) => learned.tiling,
        };
        let (group, tile_size) = tiling.fit(render / display);
        let constants = Constants {
            render_size: sizes.render.to_i32(),
            tile_size: tile_size.as_ivec2().into(),
            render_per_display: (render / display).into(),
            display_per_render: (display / render).into(),
            history_texel: quads.to_f32().map(|side| 0.5 / side),
            color_texel: color.image_size.to_f32().map(f32::recip),
            reactive_origin: reactive.rect.origin(),
            transparency_origin: transparency.rect.origin(),
            mask_weights: [
                frame.reactive.is_some().into(),
                TRANSPARENCY_WEIGHT * f32::from(frame.transparency.is_some()),
            ],
            display_center: (0.5 * display).into(),
            history_reach: if reset { [-1.0; 2] } else { (0.5 * display).into() },
            group_rows: group.height,
            inverse_tile_width: (65536.0 / tile_size.x).ceil() as i32,
            inverse_pre_exposure: frame.pre_exposure.recip(),
            turn,
            one: 1.0,
            zero: 0,
            checkerboard_parity: (frame.checkerboard == Some(Checkerboard::Odd)).into(),
            debug_view: frame.debug_view.map_or(0, |view| view as u32 + 1),
        };
        // The shaders' passes are types of their own, with most fields in common.
        macro_rules! gathering {
            ($shader:ident { $($rest:tt)* }) => {
                $shader::Pass {
                    constants,
                    picture: picture(color.into(), output),
                    guides: guides.constants,
                    exposure,
                    color: color.image,
                    depth: guides.depth,
                    motion: guides.motion,
                    reactive: reactive.image,
                    transparency: transparency.image,
                    history: self.history.previous(turn),
                    guide: self.guide.previous(turn),
                    memory: self.memory.previous(turn),
                    $($rest)*
                }
            };
        }
        let [next_history, next_guide, next_memory] =
            [self.history, self.guide, self.memory].map(|it| it.current(turn));
        let groups =
            |quads: Size| Groups::Direct([quads.width.div_ceil(group.width), quads.height.div_ceil(group.height), 1]);
        match &self.network {
            Network::Perceptron(pipeline) => {
                let pass = gathering!(shader { next_history, next_guide, next_memory, output: output.image });
                recording.dispatch(*pipeline, groups(quads), pass);
            }
            Network::Learned(learned) => {
                let Runtime { weights, tensors, grid, .. } = learned.runtime;
                if is_first {
                    learned.runtime.prepare(recording);
                }
                if let Some(pipeline) = learned.encoder {
                    recording.dispatch(
                        pipeline,
                        groups(learned.encoded_quads()),
                        gathering!(encoder { weights, tensors, grid }),
                    );
                }
                learned.runtime.record(recording);
                let pass = gathering!(head {
                    weights,
                    tensors,
                    grid,
                    next_history,
                    next_guide,
                    next_memory,
                    output: output.image
                });
                recording.dispatch(learned.head, groups(quads), pass);
            }
        }
        state.turn = turn.wrapping_add(1);
        Ok(())
    }
}

/// How a shader keeps samples in workgroup memory.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The samples that a quad reads on each side of its centre one.
    pub reach: u32,
    pub capacity: u32,
}

impl Tiling {
    /// The most quads whose samples fit a workgroup's tile, and the size of that tile.
    fn fit(self, render_per_display: Vec2) -> (Size, Vec2) {
        // From the first quad's centre to the last one's, and the reach on each side.
        let tile = |group: Size| {
            (2.0 * (Vec2::from(group.to_f32()) - 1.0) * render_per_display).ceil() + (1 + 2 * self.reach) as f32
        };
        let groups = (1..=shader::GROUP_HEIGHT).rev().map(|rows| Size::new(shader::GROUP_WIDTH, rows));
        let mut fitting =
            groups.map(|group| (group, tile(group))).filter(|(_, tile)| tile.element_product() <= self.capacity as f32);
        fitting.next().expect("one row of quads fits at ratio 1")
    }
}
