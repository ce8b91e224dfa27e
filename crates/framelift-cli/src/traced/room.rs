//! The built-in room, in the shape of a sequence.

use std::path::Path;

use anyhow::Result;
use framelift_core::denoise::Signal;
use framelift_core::{Format, Size, Timing};
use framelift_offline::{Gpu, Pixels, Texture};
use framelift_scenes::Scene;
use framelift_scenes::room::{
    CachedOptions, CachedRoom, Room, RoomPlanes, RoomRenderer, RoomShot, SUN_DIRECTION, SUN_RADIUS_RAD,
};

use super::{TracedFrame, TracedPlane, write_plane};
use crate::files::exr;
use crate::overlap::overlap;
use crate::sequence::{LightEntry, Manifest, Plane, Sequence};
use crate::staged::Staging;

/// The rate that [`RoomShot::new`] counts frames at.
const RATE_HZ: f32 = 60.0;

/// The room as a game would trace it: with a moving camera, lamp and ball, jittered for the upscaler.
pub struct TracedRoom {
    /// Its frames.
    pub manifest: Manifest,
    /// Traces and composes its shots.
    pub renderer: RoomRenderer,
    /// Where its paths end, if they end early.
    cached: Option<CachedRoom>,
    gpu: Gpu,
}

fn shot(index: usize, size: Size, jitter: [f32; 2]) -> RoomShot {
    RoomShot { jitter, ..RoomShot::new(Room { lamp_speed: 1.0, ..Room::default() }, index as u32, size) }
}

impl TracedRoom {
    /// The first `count` frames.
    pub fn new(gpu: &Gpu, render_size: Size, display_size: Size, count: usize) -> Result<Self> {
        // The room shares its lens and its depth with the harbour.
        let mut manifest =
            Staging { scene: Scene::default(), render_size, display_size, rate_hz: RATE_HZ }.manifest(count);
        manifest.light_distance_in_alpha = true;
        for (index, entry) in manifest.frames.iter_mut().enumerate() {
            let shot = shot(index, render_size, entry.jitter);
            (entry.view, entry.projection) = (Some(shot.camera().view), Some(shot.camera().projection));
            entry.camera_delta = Some(shot.camera_delta());
            entry.dominant_light = Some(LightEntry { direction: SUN_DIRECTION, angular_radius: SUN_RADIUS_RAD });
        }
        Ok(Self { manifest, renderer: RoomRenderer::new(gpu)?, cached: None, gpu: gpu.clone() })
    }

    /// The same room, with paths that end in the radiance cache.
    pub fn with_cache(self) -> Result<Self> {
        let options = CachedOptions::new(self.manifest.render_size.into());
        Ok(Self { cached: Some(CachedRoom::new(&self.gpu, &options, Timing::Off)?), ..self })
    }

    /// A frame's shot, of one sample a pixel.
    pub fn shot(&self, index: usize) -> RoomShot {
        shot(index, self.manifest.render_size.into(), self.manifest.frames[index].jitter)
    }

    /// Traces a frame.
    pub fn frame(&mut self, index: usize) -> Result<TracedFrame<Texture>> {
        self.trace(index).map(|planes| self.to_frame(index, planes))
    }

    /// Traces a frame's planes.
    pub fn trace(&mut self, index: usize) -> Result<RoomPlanes<Texture>> {
        let shot = self.shot(index);
        let Some(cached) = &mut self.cached else { return Ok(self.renderer.render(&shot)?) };
        let planes = RoomPlanes::new(&self.gpu, shot.size)?;
        cached.render(&shot, &planes)?;
        Ok(planes)
    }

    /// The planes of a frame, as a sequence holds them.
    pub fn to_frame(&self, index: usize, planes: RoomPlanes<Texture>) -> TracedFrame<Texture> {
        let signals = [
            (Signal::DirectDiffuse, planes.direct_diffuse),
            (Signal::IndirectDiffuse, planes.indirect_diffuse),
            (Signal::DirectSpecular, planes.direct_specular),
            (Signal::IndirectSpecular, planes.indirect_specular),
            (Signal::DominantLight, planes.sun_blocker_distance),
            (Signal::AmbientOcclusion, planes.ambient_occlusion),
            (Signal::SpecularOcclusion, planes.specular_occlusion),
        ];
        TracedFrame {
            entry: self.manifest.frames[index].clone(),
            depth: planes.depth,
            motion: planes.motion,
            normal_roughness: planes.normal_roughness,
            diffuse_albedo: Some(planes.diffuse_albedo),
            specular_albedo: Some(planes.specular_albedo),
            emission: Some(planes.emission),
            unshadowed_light: Some(planes.sunlight),
            signals: signals.into_iter().collect(),
        }
    }

    /// Saves every frame as a sequence in `folder`.
    pub fn save(&mut self, folder: &Path) -> Result<Sequence> {
        let planes: Vec<_> = TracedPlane::all().map(Plane::Traced).chain([Plane::Depth, Plane::Motion]).collect();
        let sequence = Sequence::create(folder, self.manifest.clone(), &planes)?;
        let trace = |index, ()| self.frame(index)?.try_map(|texture| self.gpu.download(texture));
        let write = |index, frame| save_frame(&frame, &sequence, index);
        overlap(&sequence.name(), sequence.frame_count(), |_| Ok(()), trace, write)?;
        Ok(sequence)
    }
}

fn save_frame(frame: &TracedFrame<Pixels>, sequence: &Sequence, index: usize) -> Result<()> {
    let (size, path) = (frame.depth.size, |plane| sequence.path(Plane::Traced(plane), index));
    let depth = bytemuck::pod_collect_to_vec(&frame.depth.bytes);
    exr::write_depth(&sequence.path(Plane::Depth, index), size.to_u32(), &depth)?;
    write_plane(&sequence.path(Plane::Motion, index), &frame.motion, 3)?;
    write_plane(&path(TracedPlane::Normal), &frame.normal_roughness, 3)?;
    let values = frame.normal_roughness.to_rgba();
    let roughness = Pixels::from_fn(Format::R16Float, size, |x, y| [values[(y * size.width + x) as usize][3]; 4]);
    write_plane(&path(TracedPlane::Roughness), &roughness, 1)?;
    for (plane, pixels) in [
        (TracedPlane::DiffuseAlbedo, &frame.diffuse_albedo),
        (TracedPlane::SpecularAlbedo, &frame.specular_albedo),
        (TracedPlane::Emission, &frame.emission),
        (TracedPlane::UnshadowedLight, &frame.unshadowed_light),
    ] {
        pixels.iter().try_for_each(|pixels| write_plane(&path(plane), pixels, 3))?;
    }
    frame.signals.iter().try_for_each(|(signal, pixels)| {
        let channels =
            if signal.is_radiance() { 3 + usize::from(sequence.manifest.has_hit_distance(signal)) } else { 1 };
        write_plane(&path(TracedPlane::Signal(signal)), pixels, channels)
    })
}
