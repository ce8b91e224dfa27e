//! Saves the upscaler's inputs as a sequence, for the `framelift` program.

mod capture;
mod files;

use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};

use self::capture::Captured;
use crate::camera::{Planned, plan};
use crate::{Upscale, UpscaleSystems};

/// Ten seconds at 60 Hz. Frames wait in memory for the disk, at 16 bytes a pixel.
const MAX_FRAMES: u32 = 600;

/// Saves the next frames of a camera that has [`Upscale`]: colour, depth, motion, jitter and matrices. The component
/// removes itself at once, and [`SequenceSaved`] follows. Rendering never waits for the GPU or the disk.
#[derive(Component, Clone, Debug)]
#[require(Upscale)]
pub struct SaveSequence {
    /// It is created, and must hold nothing yet.
    pub folder: PathBuf,
    /// How many, from 1 to 600.
    pub frames: u32,
}

/// Triggered on the camera when a [`SaveSequence`] is over. After an error, the frames before it still form a sequence.
#[derive(EntityEvent, Debug)]
pub struct SequenceSaved {
    /// The camera.
    pub entity: Entity,
    /// The folder.
    pub folder: PathBuf,
    /// What went wrong, if anything. It has been logged too.
    pub result: Result<(), String>,
}

/// Where this frame goes. The writer ends when the last of these is gone.
#[derive(Component, Clone, Default, ExtractComponent)]
struct Outlet {
    sender: Option<Sender<Captured>>,
    frames_left: u32,
}

struct Writer {
    camera: Entity,
    folder: PathBuf,
    thread: JoinHandle<Result<(), String>>,
}

#[derive(Resource, Default)]
struct Writers(Vec<Writer>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Writers>()
        .add_plugins(ExtractComponentPlugin::<Outlet>::default())
        .add_systems(PostUpdate, (begin, count_down, finish).chain().after(plan));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.add_systems(Core3d, capture::record.in_set(Core3dSystems::EarlyPostProcess).before(UpscaleSystems));
    }
}

fn begin(requests: Query<(Entity, &SaveSequence)>, mut writers: ResMut<Writers>, mut commands: Commands) {
    for (camera, request) in &requests {
        let ((sender, receiver), SaveSequence { folder, frames }) = (channel(), request.clone());
        let is_allowed = (1..=MAX_FRAMES).contains(&frames);
        let thread = std::thread::spawn(move || match is_allowed {
            true => files::write_sequence(&folder, frames, receiver).map_err(|error| error.to_string()),
            false => Err(format!("frames is {frames}; give 1 to {MAX_FRAMES}")),
        });
        writers.0.push(Writer { camera, folder: request.folder.clone(), thread });
        let outlet = Outlet { sender: Some(sender), frames_left: if is_allowed { frames } else { 0 } };
        commands.entity(camera).remove::<SaveSequence>().insert(outlet);
    }
}

fn count_down(mut outlets: Query<(&mut Outlet, &Planned)>) {
    for (mut outlet, planned) in &mut outlets {
        if outlet.frames_left == 0 || planned.0.is_none() {
            *outlet = Outlet::default();
        } else {
            outlet.frames_left -= 1;
        }
    }
}

fn finish(mut writers: ResMut<Writers>, mut commands: Commands) {
    for Writer { camera, folder, thread } in writers.0.extract_if(.., |writer| writer.thread.is_finished()) {
        let result = thread.join().unwrap_or_else(|_| Err("the writer panicked".into()));
        match &result {
            Ok(()) => info!("saved a sequence in {}", folder.display()),
            Err(error) => error!("cannot save a sequence in {}: {error}", folder.display()),
        }
        commands.trigger(SequenceSaved { entity: camera, folder, result });
    }
}
