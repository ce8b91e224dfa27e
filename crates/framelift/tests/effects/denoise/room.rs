//! The path-traced room, against its truth.

use framelift::denoise::{
    Alpha, Checkerboard, ComposeFrame, ComposeOptions, Composer, DenoiseFrame, DenoiseOptions, Denoiser, DominantLight,
    PerSignal, Signal, SignalImages, Signals,
};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner, Texture};
use framelift_scenes::room::{Room, RoomPlanes, RoomRenderer, RoomShot, SUN_DIRECTION, SUN_RADIUS_RAD};
use framelift_scenes::{score, shown};

use super::wall::Picture;

const SIZE: Size = Size::new(112, 64);
const FRAMES: u32 = 16;
const TRUTH_SAMPLES: u32 = 96;

fn signal_of(planes: &RoomPlanes<Texture>, signal: Signal) -> &Texture {
    match signal {
        Signal::DirectDiffuse => &planes.direct_diffuse,
        Signal::IndirectDiffuse => &planes.indirect_diffuse,
        Signal::DirectSpecular => &planes.direct_specular,
        Signal::IndirectSpecular => &planes.indirect_specular,
        Signal::DominantLight => &planes.sun_blocker_distance,
        Signal::AmbientOcclusion => &planes.ambient_occlusion,
        Signal::SpecularOcclusion => &planes.specular_occlusion,
    }
}

struct Studio {
    renderer: RoomRenderer,
    gpu: Gpu,
}

impl Studio {
    fn new() -> Self {
        let gpu = Gpu::for_tests(FeatureLevel::Fastest);
        Self { renderer: RoomRenderer::new(&gpu).unwrap(), gpu }
    }

    fn read(&self, texture: &Texture) -> Picture {
        self.gpu.download(texture).unwrap().to_rgba()
    }

    /// Every other pixel, packed at half width.
    fn packed(&self, texture: &Texture, parity: u32) -> Texture {
        let whole = self.read(texture);
        let pick = |column, y| whole[(y * SIZE.width + 2 * column + (y + parity) % 2) as usize];
        self.gpu.texture_from(&Pixels::from_fn(texture.format(), Size::new(SIZE.width / 2, SIZE.height), pick)).unwrap()
    }

    /// The last frame as it was traced, and as it was denoised.
    fn denoise(&mut self, room: Room, options: &DenoiseOptions) -> (RoomPlanes<Texture>, DenoiseFrame<Texture>) {
        let mut denoiser = Runner::<Denoiser>::new(&self.gpu, options).unwrap();
        let output = |signal| (signal, self.gpu.texture(options.output_format(signal), SIZE).unwrap());
        let outputs: PerSignal<_> = options.signals.each().map(output).collect();
        let play = |index: u32| {
            let shot = RoomShot::new(room, index, SIZE);
            let planes = self.renderer.render(&shot).unwrap();
            let images = |(signal, output): (Signal, &Texture)| {
                let (input, parity) = (signal_of(&planes, signal), (index + signal as u32) % 2);
                let origin = [Checkerboard::Even, Checkerboard::Odd][parity as usize];
                let checkerboard = options.checkerboard.has(signal).then_some(origin);
                let input = checkerboard.map_or(input.clone(), |_| self.packed(input, parity));
                let alpha = if signal.is_radiance() { Alpha::HitDistance } else { Alpha::Unused };
                (signal, SignalImages { input, output: output.clone(), alpha, checkerboard })
            };
            let RoomPlanes { linear_depth, normal_roughness, motion, diffuse_albedo, specular_albedo, .. } =
                planes.clone();
            let frame = DenoiseFrame {
                diffuse_albedo: Some(diffuse_albedo),
                specular_albedo: Some(specular_albedo),
                signals: outputs.iter().map(images).collect(),
                dominant_light: Some(DominantLight { direction: SUN_DIRECTION, angular_radius_rad: SUN_RADIUS_RAD }),
                ..DenoiseFrame::new(linear_depth, normal_roughness, motion, shot.camera(), shot.camera_delta())
            };
            denoiser.run(&frame).unwrap();
            (planes, frame)
        };
        (0..FRAMES).map(play).last().unwrap()
    }

    fn truth(&mut self, room: Room, frame: u32) -> RoomPlanes<Texture> {
        self.renderer.render(&RoomShot::new(room, frame, SIZE).truth(TRUTH_SAMPLES)).unwrap()
    }

    /// How one signal differs from its truth under a tone curve, at the pixels that count.
    fn errors(&self, result: &Texture, truth: &Texture, counts: impl Fn(usize) -> bool) -> Vec<f32> {
        let (result, truth, tone) = (self.read(result), self.read(truth), |light: f32| (light / (1.0 + light)).sqrt());
        let errors: Vec<_> =
            (0..truth.len()).filter(|&at| counts(at)).map(|at| tone(result[at][0]) - tone(truth[at][0])).collect();
        assert!(errors.len() > 40, "{} pixels count", errors.len());
        errors
    }

    /// How far the last frame's reflections lean towards those of `other` frames: 0 for not at all, and 1 for all the way.
    fn leanings<const N: usize>(
        &mut self,
        room: Room,
        result: &Texture,
        others: [u32; N],
        counts: impl Fn(usize) -> bool,
    ) -> [f32; N] {
        let truth = self.truth(room, FRAMES - 1).indirect_specular;
        others.map(|frame| {
            let other = self.truth(room, frame).indirect_specular;
            let [left, all] = [result, &other].map(|one| self.errors(one, &truth, &counts));
            dot(&left, &all) / dot(&all, &all)
        })
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn result(frame: &DenoiseFrame<Texture>, signal: Signal) -> &Texture {
    &frame.signals[signal].as_ref().unwrap().output
}

#[test]
fn all_seven_signals_come_near_their_truth_from_every_pixel_and_from_a_checkerboard() {
    let (mut studio, room) = (Studio::new(), Room { lamp_speed: 1.0, ..Room::default() });
    let truth = studio.truth(room, FRAMES - 1);
    let picture = studio.renderer.compose(&truth).unwrap();
    let mut composer = Runner::<Composer>::new(&studio.gpu, &ComposeOptions::new(SIZE)).unwrap();
    for (checkerboard, least_db) in [(Signals::empty(), 30.0), (Signals::all(), 28.0)] {
        let options = DenoiseOptions { checkerboard, ..DenoiseOptions::new(SIZE, Signals::all()) };
        let (noisy, frame) = studio.denoise(room, &options);
        for signal in Signals::all().each() {
            let [given, wanted] = [&noisy, &truth].map(|planes| match signal {
                Signal::DominantLight => &planes.sun_visibility,
                _ => signal_of(planes, signal),
            });
            let albedo =
                studio.read(if Signals::DIFFUSE.has(signal) { &noisy.diffuse_albedo } else { &noisy.specular_albedo });
            let exists = |at: usize| albedo[at][0] > 0.0 || !signal.is_radiance();
            let [before, after] = [given, result(&frame, signal)].map(|one| studio.errors(one, wanted, exists));
            let gain_db = 10.0 * (dot(&before, &before) / dot(&after, &after)).log10();
            // Direct light is nearly clean as it comes, and a checkerboard lacks half of its highlights.
            let least_gain_db = match signal {
                Signal::DirectSpecular if options.checkerboard.has(signal) => -3.0,
                Signal::DirectDiffuse | Signal::DirectSpecular | Signal::DominantLight => 1.0,
                _ => 10.0,
            };
            assert!(gain_db > least_gain_db, "{signal:?} gains {gain_db} dB with {checkerboard:?}");
        }
        let color = studio.gpu.texture(Format::Rgba16Float, SIZE).unwrap();
        let terms = ComposeFrame::after(&options, &frame, color.clone());
        composer
            .run(&ComposeFrame { emission: Some(noisy.emission), unshadowed_light: Some(noisy.sunlight), ..terms })
            .unwrap();
        let psnr = score::psnr(&shown(&studio.gpu, &color).unwrap(), &shown(&studio.gpu, &picture).unwrap());
        let [sum, true_sum] =
            [&color, &picture].map(|one| studio.read(one).iter().map(|pixel| pixel[1].min(4.0)).sum::<f32>());
        assert!(psnr > least_db && (sum / true_sum - 1.0).abs() < 0.02, "{psnr} dB, {sum} of {true_sum}");
    }
}

/// Smear would lie where the reflection was a few frames ago, and is no longer.
#[test]
fn an_object_that_moves_over_a_mirror_does_not_smear() {
    let (mut studio, room) = (Studio::new(), Room { ball_speed: 3.0, ..Room::STILL });
    let (noisy, frame) = studio.denoise(room, &DenoiseOptions::new(SIZE, Signals::INDIRECT_SPECULAR));
    let earlier = studio.renderer.render(&RoomShot::new(room, FRAMES - 7, SIZE)).unwrap();
    let [then, now, surfaces] =
        [&earlier.indirect_specular, &noisy.indirect_specular, &noisy.normal_roughness].map(|one| studio.read(one));
    let changed = |at: usize| surfaces[at][3] < 0.05 && (then[at][3] - now[at][3]).abs() > 0.5;
    let [smear] = studio.leanings(room, result(&frame, Signal::IndirectSpecular), [FRAMES - 7], changed);
    assert!(smear < 0.15, "{smear}");
}

#[test]
fn a_glossy_object_held_by_a_moving_camera_does_not_smear() {
    let (mut studio, room) = (Studio::new(), Room { camera_speed: 4.0, ball_is_held: true, ..Room::STILL });
    let (noisy, frame) = studio.denoise(room, &DenoiseOptions::new(SIZE, Signals::INDIRECT_SPECULAR));
    let depth = studio.read(&noisy.linear_depth);
    // Blur leans towards the past and the future alike; only smear prefers the past.
    let others = [FRAMES - 7, FRAMES + 5];
    let [past, future] =
        studio.leanings(room, result(&frame, Signal::IndirectSpecular), others, |at| depth[at][0] < 1.5);
    assert!(past < 0.6 && past - future < 0.12, "{past} towards the past, {future} towards the future");
}
