//! Each test holds an upscaled camera against a plain one. Pictures are compared at a quarter of their size, where
//! aliasing hardly counts but anything misplaced or wrongly lit does.

use bevy::camera::{Exposure, ScalingMode, Viewport};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::prelude::*;
use framelift_bevy::{Preset, Upscale, UpscaleModel};
use framelift_scenes::score::psnr;

use crate::scene::Moment;
use crate::studio::{Studio, reduced};

const SIZE: UVec2 = uvec2(256, 144);
const SETTLING_FRAMES: usize = 8;
const ALIKE_DB: f64 = 31.0;

struct Pair {
    studio: Studio,
    plain: Entity,
    upscaled: Entity,
}

impl Pair {
    fn new<B: Bundle>(mut studio: Studio, extras: impl Fn() -> B) -> Self {
        let plain = studio.camera(SIZE, (Msaa::Off, extras()));
        let upscaled = studio.camera(SIZE, (Upscale::from(Preset::Performance), extras()));
        studio.load();
        Self { studio, plain, upscaled }
    }

    fn give_both(&mut self, component: impl Component + Clone) {
        for camera in [self.plain, self.upscaled] {
            self.studio.entity(camera).insert(component.clone());
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Upscale)) {
        change(&mut self.studio.entity(self.upscaled).get_mut::<Upscale>().unwrap());
    }

    fn likeness_after(&mut self, frames: usize) -> f64 {
        (0..frames).for_each(|_| self.studio.step());
        let [plain, upscaled] =
            self.studio.film([self.plain, self.upscaled], 1).map(|film| reduced(&film[0], SIZE.x, 4));
        psnr(&upscaled, &plain)
    }

    #[track_caller]
    fn assert_alike_after(&mut self, frames: usize, what: &str) {
        let likeness = self.likeness_after(frames);
        assert!(likeness > ALIKE_DB, "{what}: {likeness} dB");
    }
}

#[test]
fn a_camera_follows_every_change_of_its_settings() {
    let mut pair = Pair::new(Studio::new(), || ());
    pair.assert_alike_after(SETTLING_FRAMES, "the sky and the lamps at ratio 2");

    pair.give_both(Exposure { ev100: Exposure::default().ev100 + 2.0 });
    pair.assert_alike_after(0, "the first frame of a new exposure");
    pair.give_both(Exposure::default());

    pair.change(|upscale| (upscale.ratio, upscale.sharpness) = (1.3, 0.5));
    pair.assert_alike_after(2, "a new ratio, with sharpening");

    pair.studio.0.world_mut().resource_mut::<Moment>().0 += 90;
    pair.change(|upscale| upscale.reset = true);
    pair.assert_alike_after(0, "a cut");
    pair.change(|upscale| assert!(!upscale.reset));

    pair.change(|upscale| (upscale.ratio, upscale.sharpness) = (f32::NAN, -3.0));
    pair.assert_alike_after(2, "numbers out of range");

    pair.change(|upscale| *upscale = Preset::Performance.into());
    let viewport = Viewport { physical_position: uvec2(37, 12), physical_size: uvec2(201, 121), ..default() };
    for camera in [pair.plain, pair.upscaled] {
        pair.studio.entity(camera).get_mut::<Camera>().unwrap().viewport = Some(viewport.clone());
    }
    pair.assert_alike_after(SETTLING_FRAMES, "a viewport");

    pair.studio.entity(pair.upscaled).remove::<Upscale>();
    let likeness = pair.likeness_after(1);
    assert!(likeness > 50.0, "without the component: {likeness} dB");
}

#[test]
fn every_model_upscales_a_camera() {
    let mut pair = Pair::new(Studio::new(), || ());
    for &model in UpscaleModel::ALL {
        pair.change(|upscale| (upscale.model, upscale.ratio) = (model, 1.5));
        pair.assert_alike_after(2, &format!("{model:?}"));
    }
}

#[test]
fn an_orthographic_camera_is_upscaled() {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 3.0 };
    let projection = Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() });
    Pair::new(Studio::new(), || projection.clone()).assert_alike_after(1, "orthographic");
}

#[test]
fn a_deferred_camera_is_upscaled() {
    let mut studio = Studio::new();
    studio.0.insert_resource(DefaultOpaqueRendererMethod::deferred());
    Pair::new(studio, || (DepthPrepass, DeferredPrepass)).assert_alike_after(SETTLING_FRAMES, "deferred");
}
