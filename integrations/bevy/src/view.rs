//! Makes Bevy's main passes draw into the top left corner of the viewport, at render size.

use bevy::camera::{CameraMainTextureUsages, MainPassResolutionOverride};
use bevy::prelude::*;
use bevy::render::render_resource::TextureUsages;
use bevy::render::view::ExtractedView;

use crate::camera::Planned;

pub fn shrink(
    mut views: Query<(Entity, &Planned, &mut ExtractedView, &mut CameraMainTextureUsages)>,
    mut commands: Commands,
) {
    for (entity, planned, mut view, mut usages) in &mut views {
        let Some(plan) = planned.0 else {
            commands.entity(entity).remove::<MainPassResolutionOverride>();
            continue;
        };
        let size = UVec2::from(plan.render_size.to_u32());
        usages.0 |= TextureUsages::STORAGE_BINDING;
        commands.entity(entity).insert(MainPassResolutionOverride(size));
        // The skybox, clustered lights and deferred lighting find a pixel's place from this, not from the override.
        (view.viewport.z, view.viewport.w) = size.into();
    }
}
