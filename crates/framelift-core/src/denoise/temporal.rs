//! Adds a frame's samples to a signal's history.

use glam::Vec3;

use super::inputs::Guides;
use super::lens::Viewpoint;
use super::{Alpha, DenoiseFrame, DenoiseOptions, Signal, SignalImages};
use crate::shaders::denoise_accumulate_constants::Constants;
use crate::shaders::{denoise_accumulate as accumulate, denoise_repay as repay};
use crate::upscale::Checkerboard;
use crate::{Buffer, Format, Image, Lifetime, Pipeline, Plan, Recording, Result, Size, View};

/// The side of a workgroup of `accumulate.wgsl`, each of which keeps an account in the ledger.
const TILE_PX: u32 = 16;
const ACCOUNT_BYTES: u64 = 16;
/// Where the workgroups start, frame by frame.
const GRID_ORIGINS: [[i32; 2]; 4] = [[0, 0], [-8, -8], [-4, -12], [-12, -4]];
/// With no distance to go by, a highlight's light is taken to be as far from the surface as the camera is.
const ASSUMED_LIGHT_HIT: f32 = 0.5;
/// What blocks a reflection is near.
const ASSUMED_OCCLUDER_HIT: f32 = 0.15;
/// The tangent of a light's radius, where that is nearly a right angle.
const MAX_LIGHT_SPREAD: f32 = 100.0;

/// Enough tiles for any of the grid's origins.
fn tiles(size: Size) -> Size {
    Size::new(size.width + TILE_PX - 1, size.height + TILE_PX - 1).div_ceil(TILE_PX)
}

/// Adds the image of gains that signals take turns to use.
pub fn plan_gains(max_size: Size, plan: &mut Plan) -> Image {
    plan.image("gains", Format::Rgba16Float, tiles(max_size), Lifetime::Scratch)
}

/// One signal's pipelines, and its ledger of fireflies.
#[derive(Debug)]
pub struct Temporal {
    signal: Signal,
    accumulate: Pipeline<accumulate::Pass>,
    repay: Pipeline<repay::Pass>,
    ledger: Buffer,
    max_tiles: Size,
    albedo_in_signal: bool,
}

/// What every signal of a frame is accumulated with.
pub struct Turn<'a, I> {
    pub frame: &'a DenoiseFrame<I>,
    pub guides: &'a Guides,
    /// `None` where there is no history.
    pub previous: Option<Viewpoint>,
    pub previous_surfaces: Image,
    pub number: u32,
}

impl Temporal {
    pub fn new(signal: Signal, switches: u32, options: &DenoiseOptions, plan: &mut Plan) -> Result<Self> {
        let max_tiles = tiles(options.max_size);
        let accounts = if signal.is_radiance() { max_tiles.area() } else { 1 };
        Ok(Self {
            signal,
            accumulate: plan.pipeline_with(&[], switches)?,
            repay: plan.pipeline(&[])?,
            ledger: plan.buffer("ledger", accounts * ACCOUNT_BYTES, Lifetime::History),
            max_tiles,
            albedo_in_signal: options.albedo_in_signals,
        })
    }

    /// Reads `history`, and writes `estimates`.
    pub fn accumulate<I>(
        &self,
        turn: &Turn<I>,
        (given, input): (&SignalImages<I>, View),
        [history, estimates]: [Image; 2],
        recording: &mut Recording,
    ) {
        let (Turn { frame, guides, .. }, albedo) = (turn, turn.guides.albedo(self.signal));
        let (viewpoint, previous) = (guides.viewpoint, turn.previous.unwrap_or(guides.viewpoint));
        let light = frame.dominant_light.map(|light| {
            let towards = viewpoint.rotation * -Vec3::from(light.direction).normalize_or_zero();
            towards.extend(light.angular_radius_rad.tan().abs().min(MAX_LIGHT_SPREAD))
        });
        let constants = Constants {
            geometry: guides.geometry,
            to_previous: viewpoint.to_previous(&previous, frame.camera_delta).to_cols_array_2d(),
            light: light.unwrap_or_default().into(),
            motion_scale: frame.motion_scale,
            has_history: turn.previous.is_some().into(),
            to_previous_pixel: viewpoint.to_previous_pixel(&previous),
            signal_origin: input.rect.origin(),
            albedo_origin: albedo.rect.origin(),
            motion_origin: guides.motion.rect.origin(),
            grid_origin: GRID_ORIGINS[turn.number as usize % GRID_ORIGINS.len()],
            parity: (given.checkerboard == Some(Checkerboard::Odd)).into(),
            albedo_in_signal: self.albedo_in_signal.into(),
            assumed_hit: match (given.alpha, self.signal) {
                (Alpha::HitDistance, _) => -1.0,
                (_, Signal::DirectSpecular) => ASSUMED_LIGHT_HIT,
                _ => ASSUMED_OCCLUDER_HIT,
            },
            tiles_per_row: self.max_tiles.width,
            seed: turn.number,
        };
        let pass = accumulate::Pass {
            constants,
            lens: viewpoint.lens,
            previous_lens: previous.lens,
            depth: guides.depth.image,
            normal_roughness: guides.normal_roughness.image,
            motion: guides.motion.image,
            albedo: albedo.image,
            signal: input.image,
            previous_surfaces: turn.previous_surfaces,
            history,
            ledger: self.ledger,
            estimates,
        };
        let Size { width, height } = tiles(guides.depth.rect.size);
        recording.cover(self.accumulate, Size::new(width * TILE_PX, height * TILE_PX), pass);
    }

    /// Writes the `gains` that give back the light of fireflies. Only radiance has any.
    pub fn repay(&self, size: Size, gains: Image, recording: &mut Recording) {
        if self.signal.is_radiance() {
            let constants =
                repay::Constants { tiles: tiles(size).to_i32(), tiles_per_row: self.max_tiles.width as i32 };
            recording.cover(self.repay, self.max_tiles, repay::Pass { constants, ledger: self.ledger, gains });
        }
    }
}
