//! The passes of the flow, for the public effect and for the frame generator.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::Pair;
use crate::shaders::flow_level::Level as Constants;
use crate::shaders::{flow_pick as pick, flow_pyramid as pyramid, flow_refine as refine, flow_survey as survey};
use crate::{Buffer, Capabilities, Format, Groups, Image, Lifetime, PingPong, Pipeline, Plan, Recording, Result, Size};

/// The longer side of the coarsest level is at most this, so that the survey reaches a quarter of it or more.
const COARSEST_SIDE: u32 = 80;
/// Cells between the survey's blocks.
const SURVEY_STRIDE: u32 = 4;
const MAX_LEVELS: usize = 8;
/// The words of `tally_layout.wgsl`.
const TALLY_BYTES: u64 = 6 * 4;

/// What the GPU found out about a pair. It reaches the host when the frame retires; no effect waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    /// How many blocks of the picture have detail in both frames.
    pub textured_blocks: u32,
    /// How many of those were found again.
    pub matched_blocks: u32,
}

impl Report {
    /// Reads a context's report, if it has one yet.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let [textured_blocks, matched_blocks] = bytemuck::pod_read_unaligned(bytes.get(..8)?);
        Some(Self { textured_blocks, matched_blocks })
    }

    /// Whether the two frames show different shots.
    pub fn is_cut(self) -> bool {
        // Unrelated pictures match in up to a third of their blocks, and related ones in more than four fifths. A
        // frame that has faded or flashed to a flat colour leaves too few blocks to tell.
        self.textured_blocks >= 6 && 5 * self.matched_blocks < 2 * self.textured_blocks
    }
}

/// Where the flow is solved, and how widely each cell looks around.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    anchor: f32,
    /// Of the window on the finest level, and on the others.
    radii: [u32; 2],
    /// For each turn of picking and refining on a level, how many cells away its two rings of candidates are.
    rings: &'static [[f32; 2]],
    smoothness: f32,
    /// So many of the finest levels, at least one, are refined once more at the end.
    polished_levels: usize,
}

impl Search {
    /// Half way between the frames, where nothing needs scattering, with wide windows: flow is all there is.
    pub const HALF_WAY: Self =
        Self { anchor: 0.5, radii: [3, 2], rings: &[[3.0, 10.0]], smoothness: 0.001, polished_levels: 2 };
    /// The same with a second turn, in which refined vectors spread to their neighbours. It takes nearly twice as long.
    pub const THOROUGH: Self = Self { rings: &[[3.0, 10.0], [2.0, 6.0]], polished_levels: 1, ..Self::HALF_WAY };
    /// The same at the later frame, as motion vectors are.
    pub const MOTION: Self = Self { anchor: 1.0, ..Self::HALF_WAY };
    /// At the later frame with narrow windows, for the small things that the host's motion misses.
    pub const DETAIL: Self =
        Self { anchor: 1.0, radii: [1, 1], rings: &[[2.0, 0.0]], smoothness: 0.002, polished_levels: 1 };
}

#[derive(Clone, Copy, Debug)]
struct Level {
    size: Size,
    frames: [Image; 2],
    flows: [Image; 2],
}

/// Its grids are fixed by the largest picture, and stretched over whatever picture a frame has.
#[derive(Debug)]
pub struct Estimator {
    /// The finest first.
    levels: ArrayVec<Level, MAX_LEVELS>,
    blocks: Image,
    /// The results of this pair and of the last.
    pub flows: PingPong<Image>,
    pub tally: Buffer,
    pyramid: Pipeline<pyramid::Pass>,
    survey: Pipeline<survey::Pass>,
    pick: Pipeline<pick::Pass>,
    refine: Pipeline<refine::Pass>,
}

/// Pixels across a cell of the finest level. Finer flow gains little once the picture has more than 720 lines.
fn finest_cell_px(picture: Size) -> u32 {
    let lines = picture.lines();
    lines.div_ceil(384).clamp(2, 4).max(lines.div_ceil(544))
}

impl Estimator {
    pub fn new(max_size: Size, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let format = capabilities.storable(Format::Rg16Float, Format::Rgba16Float);
        let finest = max_size.div_ceil(finest_cell_px(max_size));
        let coarser = |size: &Size| (size.width.max(size.height) > COARSEST_SIDE).then(|| size.div_ceil(2));
        let mut pair = |name, format, size| [(); 2].map(|()| plan.image(name, format, size, Lifetime::Scratch));
        let levels: ArrayVec<_, MAX_LEVELS> = std::iter::successors(Some(finest), coarser)
            .map(|size| Level {
                size,
                frames: pair("pyramid", Format::Rgba16Float, size),
                flows: pair("flow level", format, size),
            })
            .collect();
        let blocks = levels[levels.len() - 1].size.div_ceil(SURVEY_STRIDE);
        Ok(Self {
            levels,
            blocks: plan.image("block motion", format, blocks, Lifetime::Scratch),
            flows: plan.ping_pong("flow", format, finest),
            tally: plan.report_buffer("tally", TALLY_BYTES),
            pyramid: plan.pipeline(&[])?,
            survey: plan.pipeline(&[format])?,
            pick: plan.pipeline(&[format])?,
            refine: plan.pipeline(&[format])?,
        })
    }

    /// The size of the flow's grid.
    pub fn size(&self) -> Size {
        self.levels[0].size
    }

    /// Both frames on that grid: luma, its derivatives, and chroma.
    pub fn finest_frames(&self) -> [Image; 2] {
        self.levels[0].frames
    }

    /// The result of the coarsest level, until the frame ends.
    pub fn coarsest_flow(&self) -> Image {
        self.levels[self.levels.len() - 1].flows[1]
    }

    /// The first half of the work, which needs only the frames.
    pub fn reduce(&self, pair: &Pair, recording: &mut Recording) {
        recording.clear(self.tally);
        let mut source = *pair;
        for (index, level) in self.levels.iter().enumerate() {
            // Halving, the taps make a [1 3 3 1] tent; from further, they spread over the cell.
            let cell = Vec2::from(source.size.to_f32()) / Vec2::from(level.size.to_f32());
            let spread = (cell / 4.0).max((cell * 0.375).min(Vec2::splat(0.75))).into();
            let pass = pyramid::Pass {
                constants: pyramid::Constants { size: level.size.to_f32(), spread, from_color: (index == 0).into() },
                frames: source.frames,
                earlier_color: source.earlier,
                later_color: source.later,
                earlier_level: level.frames[0],
                later_level: level.frames[1],
            };
            recording.cover(self.pyramid, level.size, pass);
            source = source.of_own(level.frames, level.size);
        }
    }

    /// Writes `flows.current(turn)`. The other one, times `seed_scale`, is tried first; `hint` is the host's motion.
    pub fn solve(
        &self,
        pair: &Pair,
        search: Search,
        turn: u32,
        seed_scale: f32,
        hint: Option<Image>,
        recording: &mut Recording,
    ) {
        let seed = self.flows.previous(turn);
        let (hint_scale, hint) = hint.map_or((0.0, seed), |hint| (1.0, hint));
        let (tally, mut parent) = (self.tally, self.blocks);
        for (index, &Level { size, frames, flows }) in self.levels.iter().enumerate().rev() {
            let [earlier_level, later_level] = frames;
            let coarsest = parent == self.blocks;
            let level = Constants {
                size: size.to_f32(),
                cell_px: (Vec2::from(pair.frames.size) / Vec2::from(size.to_f32())).into(),
                uv_per_px: pair.uv_per_px(),
                rings: search.rings[0],
                anchor: search.anchor,
                radius: search.radii[index.min(1)],
                smoothness: search.smoothness,
                seed_scale,
                hint_scale,
                coarsest: coarsest.into(),
            };
            if coarsest {
                let [x, y] = size.div_ceil(SURVEY_STRIDE).to_u32();
                let pass = survey::Pass { level, earlier_level, later_level, hint, tally, flow_out: parent };
                recording.dispatch(self.survey, Groups::Direct([x, y, 1]), pass);
            }
            let refine =
                |flow_in, flow_out| refine::Pass { level, earlier_level, later_level, tally, flow_in, flow_out };
            for &rings in search.rings {
                let level = Constants { rings, coarsest: (parent == self.blocks).into(), ..level };
                let pass = pick::Pass { level, earlier_level, later_level, tally, parent, seed, flow_out: flows[0] };
                recording.cover(self.pick, size, pass);
                recording.cover(self.refine, size, refine(flows[0], flows[1]));
                parent = flows[1];
            }
            // A coarse level only has to come within a cell of the next, and each dispatch has a fixed cost.
            if index < search.polished_levels {
                parent = if index == 0 { self.flows.current(turn) } else { flows[0] };
                recording.cover(self.refine, size, refine(flows[1], parent));
            }
        }
    }
}
