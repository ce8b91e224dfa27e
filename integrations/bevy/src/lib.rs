//! Upscales Bevy's cameras with framelift.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use framelift_bevy::{FrameliftPlugin, Preset, Upscale};
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, FrameliftPlugin))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Camera3d::default(), Upscale::from(Preset::Performance)));
//!     })
//!     .run();
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod camera;
mod save;
mod upscale;
mod view;

use bevy::camera::CameraUpdateSystems;
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::extract_component::ExtractComponentPlugin;
use bevy::render::{Render, RenderApp, RenderSystems};

pub use camera::Upscale;
pub use framelift::upscale::{Preset, UpscaleModel};
pub use save::{SaveSequence, SequenceSaved};

/// Makes [`Upscale`] and [`SaveSequence`] work. Add it after `DefaultPlugins`.
pub struct FrameliftPlugin;

/// The upscaler in the [`Core3d`] schedule. What runs before it works at render size, and what runs after at full size.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct UpscaleSystems;

impl Plugin for FrameliftPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((ExtractComponentPlugin::<camera::Planned>::default(), save::plugin))
            .add_systems(PostUpdate, camera::plan.after(CameraUpdateSystems))
            .add_observer(camera::restore);
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app
            // Lights take the view's size as views are created.
            .add_systems(Render, view::shrink.after(RenderSystems::ExtractCommands).before(RenderSystems::CreateViews))
            .add_systems(Render, upscale::prepare.in_set(RenderSystems::PrepareViews))
            .add_systems(Core3d, upscale::record.in_set(UpscaleSystems))
            .configure_sets(Core3d, UpscaleSystems.in_set(Core3dSystems::EarlyPostProcess));
    }
}
