//! What the neural model mends, and when it runs.

use framelift::generate::{GenerateModel, GenerateOptions, Generator, Geometry, RealFrame};
use framelift::hud::HudMode;
use framelift::upscale::UpscaleModel;
use framelift::{Capabilities, DeviceClass, FastPaths, Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Runner};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec4};

use super::hud::{FAST_PAN, film};
use super::rig::{Given, Picture, Real, Rig, assert_at_least, even, mean, time_ns, within};
use super::world::{SIZE, World};

fn options(model: GenerateModel) -> GenerateOptions {
    GenerateOptions { model, ..GenerateOptions::new(SIZE, Format::Rgba8Unorm) }
}

/// The analytic model's picture half way through the last pair of `frames`, then the neural one's.
fn both(frames: impl Fn(&Rig) -> Vec<Real>) -> [Picture; 2] {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    [GenerateModel::Analytic, GenerateModel::Neural].map(|model| {
        let mut rig = Rig::with(&gpu, options(model));
        rig.play(&frames(&rig)).pop().unwrap()
    })
}

/// Bright ellipses over the panning wall, each at its own speed. They are far enough apart to be told from each other.
struct Swarm {
    radii: Vec2,
    velocity: Vec2,
    opacity: f32,
}

impl Swarm {
    fn centres(&self, time: f32) -> impl Iterator<Item = Vec2> {
        (0..8u8).map(f32::from).map(move |index| {
            let (column, row) = (index % 4.0, (index / 4.0).floor());
            let middle = vec2(50.0 + 52.0 * column + 9.0 * row, 45.0 + 55.0 * row + 5.0 * (index % 3.0));
            middle + (time - 1.5) * self.velocity * (0.7 + 0.6 * (0.41 * index).fract())
        })
    }

    fn cover(&self, at: Vec2, time: f32) -> f32 {
        let cover = |centre: Vec2| (2.0 - 2.0 * ((at - centre) / self.radii).length_squared()).clamp(0.0, 1.0);
        self.centres(time).map(cover).fold(0.0, f32::max)
    }

    fn picture(&self, time: f32) -> Picture {
        Picture::of(&World::PAN, time).map(|at, color| color.lerp(Vec4::ONE, self.opacity * self.cover(at, time)))
    }
}

#[test]
fn sparks_and_rain_appear_once_at_full_strength() {
    let sparks = Swarm { radii: vec2(3.0, 3.0), velocity: vec2(9.0, -17.0), opacity: 1.0 };
    let rain = Swarm { radii: vec2(1.2, 7.0), velocity: vec2(-7.0, 22.0), opacity: 0.5 };
    for (name, swarm) in [("sparks", sparks), ("rain", rain)] {
        let [_, result] = both(|rig| rig.painted(&World::PAN, &even(0..3), Given::Camera, |time| swarm.picture(time)));
        let (truth, bare) = (swarm.picture(1.5), Picture::of(&World::PAN, 1.5));
        let light_of = |picture: &Picture, counts: &dyn Fn(Vec2) -> bool| {
            picture.mean(counts, |at, color| (color - bare.at(at)).xyz().element_sum())
        };
        let here = |at| swarm.cover(at, 1.5) > 0.5;
        // Where the wall's own motion takes each real frame's specks.
        let carried = |at: Vec2| swarm.cover(at + vec2(4.8, 0.0), 1.0).max(swarm.cover(at - vec2(4.8, 0.0), 2.0)) > 0.5;
        let full = light_of(&truth, &here);
        let (strength, copies) =
            (light_of(&result, &here), light_of(&result, &|at| carried(at) && swarm.cover(at, 1.5) == 0.0));
        println!("{name}: {:.0}% of their light, and {:.0}% in copies", 100.0 * strength / full, 100.0 * copies / full);
        assert_at_least!(strength / full, 0.85, name);
        assert_at_least!(0.05, (copies / full).abs(), name);
    }
}

#[test]
fn a_shadow_on_fast_ground_stays_sharp() {
    let world = World { camera: |time| Vec3::X * 1.5 * time, shadow: Some(|time| 1.5 * time), ..World::PAN };
    let [analytic, neural] = both(|rig| rig.film(&world, &even(0..3), Given::Camera));
    let (truth, around) = (Picture::of(&world, 1.5), within([100.0, 58.0], [156.0, 86.0]));
    let [analytic, neural] = [analytic, neural].map(|result| result.psnr_where(&truth, around));
    println!("around the shadow: {analytic:.1} dB by rule, {neural:.1} dB by the network");
    assert_at_least!(neural, 32.0_f32.max(analytic + 3.0));
}

#[test]
fn a_fence_leaves_no_copy() {
    const WALL_PX: f32 = 9.6;
    const FENCE_PX: f32 = 22.3;
    let size = Vec2::from(SIZE.to_f32());
    let on_bar = |at: Vec2, time: f32| (at.x + 0.3 * at.y + FENCE_PX * time).rem_euclid(31.0) < 2.0;
    let picture = |time: f32| {
        let view = World::PAN.view(time);
        Picture::shaded(|uv| if on_bar(uv * size, time) { Vec3::splat(0.95) } else { 0.6 * view.color(uv) })
    };
    let [analytic, neural] = both(|rig| {
        let frame = |time: f32| {
            let plane = |format, bar, wall| {
                rig.upload_as(
                    format,
                    &Picture::from_fn(SIZE, |at| vec4(if on_bar(at, time) { bar } else { wall }, 0.0, 0.0, 0.0)),
                )
            };
            let geometry =
                Geometry::new(plane(Format::R32Float, 0.03, 0.01), plane(Format::Rg16Float, FENCE_PX, WALL_PX));
            RealFrame::new(time as u64, time_ns(time), rig.upload(&picture(time))).with_geometry(geometry)
        };
        even(0..3).into_iter().map(frame).collect()
    });
    let truth = picture(1.5);
    let beside = |at: Vec2, time| (-2..=2).any(|step| on_bar(at + vec2(0.6 * step as f32, 0.0), time));
    let copied = |at: Vec2| (beside(at + vec2(4.8, 0.0), 1.0) || beside(at - vec2(4.8, 0.0), 2.0)) && !beside(at, 1.5);
    let inner = within([24.0, 4.0], [232.0, 140.0]);
    let [analytic, neural] = [analytic, neural].map(|result| {
        result.mean(|at| copied(at) && inner(at), |at, color| (color - truth.at(at)).xyz().abs().max_element())
    });
    println!("where the wall carries the bars: off by {analytic:.4} by rule, {neural:.4} by the network");
    assert_at_least!(0.015_f32.min(analytic), neural);
}

#[test]
fn every_path_and_block_size_beats_the_rule_and_keeps_a_still_picture() {
    let (world, times) = (World::LAYERS, even(0..3));
    let score = |level, options, given| {
        let mut rig = Rig::with(&Gpu::for_tests(level), options);
        rig.output = rig.gpu.texture(Format::Rgba8Unorm, SIZE).unwrap();
        let still = rig.film(&World::STILL, &times[..2], given);
        assert!(rig.play(&still)[0] == rig.download(&still[0].color), "{level:?} {given:?}");
        rig.score(&world, &times, &rig.film(&world, &times, given))
    };
    for given in [Given::Camera, Given::Color] {
        let levels = [FeatureLevel::Baseline, FeatureLevel::All];
        let [plain, fast] = levels.map(|level| score(level, options(GenerateModel::Neural), given));
        assert_at_least!(0.15, (plain - fast).abs(), given);
        assert_at_least!(plain, score(FeatureLevel::Baseline, options(GenerateModel::Analytic), given), given);
    }
    // A large generator decides for 2x2 pixels at once, also in a small picture.
    let large = GenerateOptions { max_display_size: Size::new(1600, 900), ..options(GenerateModel::Neural) };
    assert_at_least!(score(FeatureLevel::Baseline, large, Given::Camera), 38.0);
}

#[test]
fn it_finds_the_ui_better_than_the_rule() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let [analytic, neural] = [GenerateModel::Analytic, GenerateModel::Neural].map(|model| {
        let mut rig = Rig::with(&gpu, options(model));
        let [exact, found] = [HudMode::Plane, HudMode::Auto].map(|hud| {
            rig.settings.hud = hud;
            rig.play(&film(&rig, &FAST_PAN, &even(0..3), Given::Camera, hud))
        });
        mean(found.iter().zip(&exact).map(|(found, exact)| found.psnr(exact)))
    });
    assert_at_least!(neural, analytic + 1.0);
}

#[test]
fn auto_takes_it_only_on_a_graphics_card_that_affords_it() {
    let matrices = FastPaths::all();
    let dots = FastPaths::DOT_PRODUCTS | FastPaths::SUBGROUPS;
    let chosen = |class, fast_paths, lines: u32, max_buffer_bytes| {
        let size = Size::new(lines * 16 / 9, lines);
        let capabilities = Capabilities { class, fast_paths, max_buffer_bytes, ..Capabilities::BASELINE };
        GenerateModel::chosen(&GenerateOptions::color_only(size, Format::Rgba8Unorm), &capabilities).unwrap()
    };
    assert_eq!(chosen(DeviceClass::Discrete, matrices, 2160, u64::MAX), GenerateModel::Neural);
    assert_eq!(chosen(DeviceClass::Discrete, dots, 1440, u64::MAX), GenerateModel::Neural);
    for (class, fast_paths, lines, max_buffer_bytes) in [
        (DeviceClass::Discrete, matrices, 2880, u64::MAX),
        (DeviceClass::Discrete, dots, 2160, u64::MAX),
        (DeviceClass::Discrete, FastPaths::empty(), 720, u64::MAX),
        (DeviceClass::Discrete, matrices, 2160, 1 << 24),
        (DeviceClass::Integrated, matrices, 720, u64::MAX),
        (DeviceClass::Software, matrices, 720, u64::MAX),
    ] {
        assert_eq!(chosen(class, fast_paths, lines, max_buffer_bytes), GenerateModel::Analytic, "{class:?} {lines}");
    }
}

#[test]
fn its_weights_pick_it_and_fit_nothing_else() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let with = |model, weights| Runner::<Generator>::new(&gpu, &GenerateOptions { weights, ..options(model) });
    let own = GenerateModel::Neural.built_in_weights();
    assert_eq!(with(GenerateModel::Auto, own.clone()).unwrap().effect().options().model, GenerateModel::Neural);
    for (model, weights) in
        [(GenerateModel::Analytic, own), (GenerateModel::Auto, UpscaleModel::Neural.built_in_weights())]
    {
        assert!(with(model, weights).err().unwrap().to_string().starts_with("weights is for "), "{model}");
    }
}
