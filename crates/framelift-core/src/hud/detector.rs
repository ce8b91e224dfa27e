//! Finds the UI in finished frames.

use crate::flow::Pair;
use crate::shaders::hud_examine::Scene;
use crate::shaders::{hud_evidence as evidence, hud_protect as protect, hud_stabilise as stabilise};
use crate::{Buffer, Format, Image, Lifetime, PingPong, Pipeline, Plan, Recording, Rect, Result, Size};

/// The picture height that `examine.wgsl` reckons its distances for.
const REFERENCE_LINES: u32 = 540;
/// Samples across a cell of the mask.
const CELL: u32 = 8;
/// The mask falls to 1/e in this time without evidence.
const RELEASE_NS: f32 = 0.5e9;

/// The mask that the images hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaskHistory {
    turn: u32,
    /// The end of the latest pair, and its picture.
    latest: Option<(u64, Rect)>,
}

/// What is known of the scene's own motion.
#[derive(Clone, Copy, Debug)]
pub struct SceneMotion {
    pub flow: Image,
    /// The host's motion, or without geometry a flow too coarse to follow the UI.
    pub guide: Image,
    pub has_geometry: bool,
    pub tally: Buffer,
}

#[derive(Debug)]
pub struct Detector {
    cells: Size,
    protection_size: Size,
    sums: Image,
    masks: PingPong<Image>,
    pub protection: Image,
    evidence: Pipeline<evidence::Pass>,
    stabilise: Pipeline<stabilise::Pass>,
    protect: Pipeline<protect::Pass>,
}

impl Detector {
    pub fn new(max_size: Size, plan: &mut Plan) -> Result<Self> {
        // UI grows with the display, so a large one needs neither every pixel examined nor every pixel marked.
        let lines = max_size.lines().max(REFERENCE_LINES);
        let samples = Size::from(max_size.to_u32().map(|side| (side * REFERENCE_LINES).div_ceil(lines)));
        let (cells, protection_size) = (samples.div_ceil(CELL), max_size.div_ceil(lines.div_ceil(2 * REFERENCE_LINES)));
        Ok(Self {
            cells,
            protection_size,
            sums: plan.image("UI evidence", Format::Rgba16Float, cells, Lifetime::Scratch),
            masks: plan.ping_pong("UI mask", Format::Rgba16Float, cells),
            protection: plan.image("UI protection", Format::Rgba8Unorm, protection_size, Lifetime::History),
            evidence: plan.pipeline(&[])?,
            stabilise: plan.pipeline(&[])?,
            protect: plan.pipeline(&[])?,
        })
    }

    /// The raw and the stabilised mask of the latest pair.
    pub fn mask(&self, history: &MaskHistory) -> Image {
        self.masks.current(history.turn)
    }

    /// Marks the UI of a pair that ends at `time_ns`. Only a pair later than all before it moves the mask on.
    pub fn update(
        &self,
        history: &mut MaskHistory,
        pair: &Pair,
        picture: Rect,
        time_ns: u64,
        motion: SceneMotion,
        recording: &mut Recording,
    ) {
        let Pair { frames, earlier: earlier_color, later: later_color, .. } = *pair;
        let SceneMotion { flow, guide, has_geometry, tally } = motion;
        let unit_px = (pair.size.lines() as f32 / REFERENCE_LINES as f32).max(1.0);
        let scene = Scene { unit_px, has_geometry: has_geometry.into() };
        let latest_ns = history.latest.filter(|&(_, last)| last == picture).map(|(time_ns, _)| time_ns);
        if latest_ns.is_none_or(|latest_ns| latest_ns < time_ns) {
            *history = MaskHistory { turn: history.turn ^ 1, latest: Some((time_ns, picture)) };
            let samples = Size::new(self.cells.width * CELL, self.cells.height * CELL);
            let pass = evidence::Pass { frames, scene, earlier_color, later_color, flow, guide, evidence: self.sums };
            recording.cover(self.evidence, samples, pass);
            let kept = latest_ns.map_or(0.0, |latest_ns| (-((time_ns - latest_ns) as f32) / RELEASE_NS).exp());
            let pass = stabilise::Pass {
                constants: stabilise::Constants { kept },
                tally,
                scene,
                guide,
                evidence: self.sums,
                last_mask: self.masks.previous(history.turn),
                mask: self.mask(history),
            };
            recording.cover(self.stabilise, self.cells, pass);
        }
        let (mask, protection) = (self.mask(history), self.protection);
        let pass = protect::Pass { frames, scene, earlier_color, later_color, flow, guide, mask, protection };
        recording.cover(self.protect, self.protection_size, pass);
    }
}
