//! Plays the scene frame by frame, and reads its cameras back.

use std::time::Duration;

use bevy::camera::{Hdr, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::system::RunSystemOnce;
use bevy::light::DirectionalLightShadowMap;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{PipelineCache, PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use framelift_bevy::FrameliftPlugin;
use framelift_scenes::score::Pixel;

use crate::scene::{self, Moment, STROLL, Sky};

/// Shaders load, and then pipelines are queued and compiled, each in a frame of its own.
const LOADING_FRAMES: usize = 4;

pub type Picture = Vec<Pixel>;

#[derive(Component, Default)]
struct Arrived(Vec<Picture>);

pub struct Studio(pub App);

impl Studio {
    pub fn new() -> Self {
        let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        let rendering = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let mut plugins = DefaultPlugins.set(windows).set(rendering);
        // Only one app in a process may log.
        if std::env::var_os("RUST_LOG").is_none() {
            plugins = plugins.disable::<LogPlugin>();
        }
        let mut app = App::new();
        app.add_plugins((plugins, FrameliftPlugin))
            .insert_resource(DirectionalLightShadowMap { size: 512 })
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .init_resource::<Moment>()
            .add_systems(Update, scene::animate);
        app.finish();
        app.cleanup();
        app.world_mut().run_system_once(scene::build).unwrap();
        Self(app)
    }

    /// Adds a strolling camera with a target of its own, whose width is a multiple of 64.
    pub fn camera(&mut self, size: UVec2, extras: impl Bundle) -> Entity {
        let world = self.0.world_mut();
        let mut image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = RenderTarget::from(world.resource_mut::<Assets<Image>>().add(image));
        let look = (Hdr, Tonemapping::Reinhard, DebandDither::Disabled, world.resource::<Sky>().0.clone());
        world.spawn((Camera3d::default(), target, look, STROLL)).insert(extras).id()
    }

    pub fn entity(&mut self, camera: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(camera)
    }

    /// Renders with time stopped, until all that the cameras need is compiled.
    pub fn load(&mut self) {
        let mut calm_frames = 0;
        for _ in 0..100 {
            self.0.update();
            let cache = self.0.sub_app(RenderApp).world().resource::<PipelineCache>();
            calm_frames = if cache.waiting_pipelines().next().is_none() { calm_frames + 1 } else { 0 };
            if calm_frames == LOADING_FRAMES {
                return;
            }
        }
        panic!("some pipeline never compiles");
    }

    /// Renders the next frame.
    pub fn step(&mut self) {
        self.0.world_mut().resource_mut::<Moment>().0 += 1;
        self.0.update();
        self.0.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
    }

    /// Renders the next `frames` frames, and one more in which they arrive. Returns each camera's pictures.
    pub fn film<const N: usize>(&mut self, cameras: [Entity; N], frames: usize) -> [Vec<Picture>; N] {
        let readers = cameras.map(|camera| {
            let target = self.entity(camera).get::<RenderTarget>().unwrap().as_image().unwrap().clone();
            let mut reader = self.0.world_mut().spawn((Readback::texture(target), Arrived::default()));
            reader.observe(|read: On<ReadbackComplete>, mut films: Query<&mut Arrived>| {
                films.get_mut(read.entity).unwrap().0.push(read.data.as_chunks().0.to_vec());
            });
            reader.id()
        });
        (0..=frames).for_each(|_| self.step());
        readers.map(|reader| {
            let mut reader = self.entity(reader);
            let pictures = reader.take::<Arrived>().unwrap().0;
            reader.despawn();
            assert_eq!(pictures.len(), frames);
            pictures
        })
    }
}

/// Averages squares of `side` pixels in linear light.
pub fn reduced(picture: &Picture, width: u32, side: u32) -> Picture {
    let linear = Vec::from_iter((0..=255).map(|code| Srgba::gamma_function(code as f32 / 255.0)));
    let small_width = width / side;
    let pixel = |index: u32| {
        let corner = (index / small_width * width + index % small_width) * side;
        let texels = (0..side * side).map(|at| picture[(corner + at / side * width + at % side) as usize]);
        let sum: Vec4 = texels.map(|texel| Vec4::from(texel.map(|code| linear[usize::from(code)]))).sum();
        Srgba::from(LinearRgba::from_vec4(sum / (side * side) as f32)).to_u8_array()
    };
    (0..picture.len() as u32 / (side * side)).map(pixel).collect()
}
