//! What the user can change, and the panel's text.

use framelift_core::hud::HudMode;
use framelift_core::upscale::UpscaleModel;
use framelift_pacing::{Config, Mode};
use framelift_scenes::Dashboard;
use framelift_vulkan::presenter::Status;

/// The key of each control, in the order of the panel's lines.
const KEYS: [char; 4] = ['m', 'r', 'f', 'h'];
const RATIOS: [f32; 4] = [2.0, 3.0, 1.0, 1.5];
const MODES: [Mode; 5] = [Mode::Fixed(2), Mode::Fixed(3), Mode::Fixed(4), Mode::Adaptive, Mode::Off];
const HUDS: [HudMode; 4] = [HudMode::Plane, HudMode::Hudless, HudMode::Auto, HudMode::None];
/// A fixed factor slows the scene by itself. In the other modes a fast GPU would fill the display, and leave nothing
/// to see.
const SOURCE_CAP_HZ: f64 = 25.0;

pub struct Controls<'a> {
    models: &'a [(String, UpscaleModel)],
    /// How often each control was used.
    turns: [usize; KEYS.len()],
}

impl<'a> Controls<'a> {
    pub fn new(models: &'a [(String, UpscaleModel)]) -> Self {
        Self { models, turns: [0; KEYS.len()] }
    }

    pub fn press(&mut self, key: char) {
        KEYS.iter().position(|&own| own == key).into_iter().for_each(|line| self.click(line));
    }

    pub fn click(&mut self, line: usize) {
        self.turns.get_mut(line).into_iter().for_each(|turns| *turns += 1);
    }

    fn choice<'b, T>(&self, line: usize, choices: &'b [T]) -> &'b T {
        &choices[self.turns[line] % choices.len()]
    }

    pub fn model(&self) -> UpscaleModel {
        self.choice(0, self.models).1
    }

    pub fn ratio(&self) -> f32 {
        *self.choice(1, &RATIOS)
    }

    pub fn pacing(&self) -> Config {
        let mode = *self.choice(2, &MODES);
        Config {
            mode,
            source_cap_hz: (!matches!(mode, Mode::Fixed(_))).then_some(SOURCE_CAP_HZ),
            cooldown_frames: 0,
            ..Config::default()
        }
    }

    pub fn hud(&self) -> HudMode {
        *self.choice(3, &HUDS)
    }

    fn settings(&self) -> [(&'static str, String); KEYS.len()] {
        [
            ("model", self.choice(0, self.models).0.clone()),
            ("ratio", self.ratio().to_string()),
            ("factor", self.pacing().mode.to_string()),
            ("HUD", format!("{:?}", self.hud()).to_lowercase()),
        ]
    }

    pub fn title(&self) -> String {
        format!("framelift: {}", self.settings().map(|(name, value)| format!("{name} {value}")).join(", "))
    }

    pub fn lines(&self, status: &Status, graph_top_ms: f32) -> [String; Dashboard::LINES] {
        let (pacing, mut keys) = (&status.pacing, KEYS.into_iter());
        let [model, ratio, factor, hud] =
            self.settings().map(|(name, value)| format!("{}: {name:<7}{value}", keys.next().unwrap_or_default()));
        let rates = format!("{:.0} rendered, {:.0} shown a second", pacing.source_hz, pacing.shown_hz);
        let state = match (&status.generation_error, pacing.bypass) {
            (Some(error), _) => error.to_string(),
            (None, Some(reason)) => format!("not generating: {reason:?}"),
            (None, None) => format!("added delay {:.0} ms", pacing.added_delay_ns as f64 / 1e6),
        };
        let (sides, graph) =
            ("framelift left, rendered right".into(), format!("0-{graph_top_ms} ms, generated in orange"));
        [model, ratio, factor, hud, sides, rates, state, graph].map(|line| line.to_uppercase())
    }
}
