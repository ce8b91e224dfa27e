//! A yard with mip-mapped textures, a fence, glossy things that move, a sun with shadows, lamps and a skybox.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::light::{CascadeShadowConfigBuilder, Skybox};
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};

const TEXTURE_SIDE: u32 = 64;

/// The scene's time, in frames at 60 Hz.
#[derive(Resource, Default)]
pub struct Moment(pub u32);

/// Puts an entity in its place for a time in seconds.
#[derive(Component)]
pub struct Moves(fn(f32) -> Transform);

#[derive(Resource)]
pub struct Sky(pub Skybox);

pub const STROLL: Moves =
    Moves(|time| Transform::from_xyz(-1.0 + 0.9 * time, 1.7, 5.0).looking_at(vec3(0.3 * time, 0.9, 0.0), Vec3::Y));

pub fn animate(moment: Res<Moment>, mut movers: Query<(&Moves, &mut Transform)>) {
    movers.iter_mut().for_each(|(moves, mut transform)| *transform = moves.0(moment.0 as f32 / 60.0));
}

/// A repeating texture whose every level is the mean of `paint` over its texels.
fn texture(paint: fn(u32, u32) -> Vec3) -> Image {
    let levels = 0..=TEXTURE_SIDE.ilog2();
    let grid = |side: u32| (0..side * side).map(move |index| (index % side, index / side));
    let texels = levels.clone().flat_map(|level| {
        grid(TEXTURE_SIDE >> level).map(move |(x, y)| {
            let sum: Vec3 = grid(1 << level).map(|(u, v)| paint((x << level) + u, (y << level) + v)).sum();
            LinearRgba::from_vec3(sum / (1 << (2 * level)) as f32).to_u8_array()
        })
    });
    let size = Extent3d { width: TEXTURE_SIDE, height: TEXTURE_SIDE, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8Unorm, RenderAssetUsages::all());
    image.data = Some(texels.flatten().collect());
    image.texture_descriptor.mip_level_count = levels.count() as u32;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// Clouds large enough that a sky drawn at the wrong scale shows.
fn sky() -> Image {
    let texel = |index: u32| {
        if (index / 2 + index / 32).is_multiple_of(3) { [230, 230, 230, 255] } else { [50, 100, 200, 255] }
    };
    let size = Extent3d { width: 16, height: 16, depth_or_array_layers: 6 };
    let data = (0..16 * 16 * 6).flat_map(texel).collect();
    let mut image = Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8Unorm, RenderAssetUsages::all());
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image
}

pub fn build(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
) {
    let bricks = images.add(texture(|x, y| match y % 16 < 2 || (x + y / 16 * 16) % 32 < 2 {
        true => Vec3::splat(0.7),
        false => vec3(0.45, 0.16, 0.08) * (0.6 + 0.1 * ((x * x + 3 * y * x / 5) % 7) as f32),
    }));
    let checks =
        images.add(texture(|x, y| if (x / 8 + y / 8) % 2 == 0 { vec3(0.05, 0.15, 0.5) } else { Vec3::splat(0.8) }));
    let mut part = |mesh: Mesh, texture: Option<&Handle<Image>>, repeats: f32, perceptual_roughness| {
        let (base_color_texture, uv_transform) = (texture.cloned(), Affine2::from_scale(Vec2::splat(repeats)));
        let material = StandardMaterial { base_color_texture, uv_transform, perceptual_roughness, ..default() };
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(material)))
    };
    commands.spawn(part(Plane3d::new(Vec3::Y, Vec2::splat(9.0)).into(), Some(&bricks), 12.0, 0.8));
    let bar = part(Cuboid::new(0.035, 1.8, 0.035).into(), None, 1.0, 0.6);
    for index in -14..=14 {
        commands.spawn((
            bar.clone(),
            Transform::from_xyz(0.3 * index as f32, 0.9, -1.5).with_rotation(Quat::from_rotation_z(0.1)),
        ));
    }
    let spinning = Moves(|time| {
        Transform::from_xyz(-1.7, 0.8, 0.5).with_rotation(Quat::from_axis_angle(vec3(0.6, 0.8, 0.0), 1.2 * time))
    });
    commands.spawn((part(Cuboid::from_length(1.1).into(), Some(&checks), 1.0, 0.5), spinning));
    let rolling =
        Moves(|time| Transform::from_xyz(1.8 - 2.0 * time, 0.5, 1.3).with_rotation(Quat::from_rotation_z(4.0 * time)));
    commands.spawn((part(Sphere::new(0.5).into(), Some(&checks), 2.0, 0.3), rolling));
    let rising =
        Moves(|time| Transform::from_xyz(2.3, 0.9 + time, 0.0).with_rotation(Quat::from_rotation_x(0.8 + time)));
    commands.spawn((part(Torus::new(0.5, 0.7).into(), None, 1.0, 0.25), rising));

    commands.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 10.0, ..default() }.build(),
        Transform::from_xyz(2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    for (x, color) in [(-2.5, Color::srgb(0.2, 1.0, 0.3)), (1.8, Color::srgb(0.3, 0.4, 1.0))] {
        commands
            .spawn((PointLight { color, intensity: 6e4, range: 1.5, ..default() }, Transform::from_xyz(x, 0.5, 1.5)));
    }
    commands.insert_resource(Sky(Skybox { image: Some(images.add(sky())), brightness: 1000.0, ..default() }));
}
