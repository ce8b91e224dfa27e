//! Each effect's frames, and the same as C takes them. Two frames are played to and fro.

use ash::vk;
use framelift::denoise::{DenoiseFrame, DenoiseOptions, Denoiser, Signal, SignalImages, Signals};
use framelift::generate::{GenerateFrame, GenerateModel, GenerateOptions, Generator, Geometry, RealFrame};
use framelift::neural::describe_checksum;
use framelift::radiance::{MAX_QUERIES, RadianceCache, RadianceFrame, RadianceOptions};
use framelift::upscale::{self, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift::{Format, Result, Size, vulkan};
use framelift_c::{context::fl_context, denoise::*, error::fl_result, generate::*, image::*, input::*};
use framelift_c::{radiance::*, upscale::*};
use framelift_offline::{Buffer, Runner, Texture};
use framelift_scenes::room::{
    CachedFrame, CachedOptions, CachedTracer, Half, Room, RoomPlanes, RoomRenderer, RoomShot,
};
use framelift_scenes::{Planes, Renderer, Scene, Shot};

use crate::duel::{Arena, Case, init};

pub const FORMATS: &str = "Rgba16Float light, Rgba8Unorm colour to interpolate, R32Float depth, half-float motion";
pub const CONTENT: &str = "two frames of the built-in harbour, and of the built-in room to denoise and cache";
const FRAME_NS: u64 = 33_333_333;
const QUERIES_PER_SAMPLE: u32 = 32;

pub fn time_all(arena: &Arena, size: Size) -> Result<()> {
    let (mut renderer, render_size) = (Renderer::new(arena.gpu)?, upscale::render_size(size, 2.0));
    let mut render = |time_s: f32| -> Result<_> {
        let shot =
            Shot { previous_time_s: time_s - FRAME_NS as f32 * 1e-9, ..Shot::new(Scene::default(), time_s, size) };
        let light = renderer.render(&shot)?.color;
        Ok((renderer.render(&shot.jittered(render_size, [0.0; 2]))?, renderer.finish(&light, time_s)?.composed))
    };
    let frames = [render(0.0)?, render(FRAME_NS as f32 * 1e-9)?];
    time_upscalers(arena, size, &frames)?;
    time_generators(arena, size, &frames)?;
    time_denoiser(arena, size)?;
    time_cache(arena, size)
}

/// Which of the two frames to play, and the sign of its motion.
fn turn<T>(frames: &[T; 2], id: u64) -> (&T, f32) {
    if id.is_multiple_of(2) { (&frames[0], -1.0) } else { (&frames[1], 1.0) }
}

fn image(texture: &Texture) -> fl_image {
    let &vulkan::Image { image, view, format, usage, size, before, .. } = texture.as_ref();
    let before = fl_image_state { layout: before.layout, ..Default::default() };
    fl_image { image, view, format, usage, size: size.into(), before, ..Default::default() }
}

fn optional(texture: Option<&Texture>) -> fl_image {
    texture.map(image).unwrap_or_default()
}

fn time_upscalers(arena: &Arena, size: Size, frames: &[(Planes<Texture>, Texture); 2]) -> Result<()> {
    let output = arena.gpu.texture(Format::Rgba16Float, size)?;
    (0..).zip(UpscaleModel::ALL).skip(1).try_for_each(|(code, &model)| {
        let checksum = describe_checksum(model.built_in_checksum());
        arena.time(&Case::<Upscaler, _, _> {
            name: format!("upscale {model}, {checksum}"),
            size,
            options: UpscaleOptions { model, ..UpscaleOptions::new(size) },
            frame: &|id| {
                let ((planes, _), sign) = turn(frames, id);
                let Planes { color, depth, motion, .. } = planes.clone();
                UpscaleFrame {
                    motion_scale: [sign; 2],
                    ..UpscaleFrame::new(color, depth, motion, [0.0; 2], output.clone())
                }
            },
            desc: &|context| fl_upscaler_desc { display_size: size.into(), model: code, context, ..init() },
            to_c: |frame| fl_upscale_frame {
                color: image(&frame.color),
                depth: optional(frame.depth.as_ref()),
                motion: optional(frame.motion.as_ref()),
                output: image(&frame.output),
                motion_scale: frame.motion_scale,
                ..init()
            },
            create: fl_upscaler_create,
            record: fl_upscale,
        })
    })
}

fn time_generators(arena: &Arena, size: Size, frames: &[(Planes<Texture>, Texture); 2]) -> Result<()> {
    type Job = (fl_frame_pair, fl_image);
    unsafe extern "C" fn half_way(
        context: *mut fl_context,
        commands: vk::CommandBuffer,
        id: u64,
        job: *const Job,
    ) -> fl_result {
        // SAFETY: the caller's promise.
        unsafe { fl_generate(context, commands, id, &(*job).0, 0, &(*job).1, std::ptr::null_mut()) }
    }
    fn real_to_c(real: &RealFrame<Texture>) -> fl_real_frame {
        let Geometry { depth, motion, motion_scale, .. } = real.geometry.as_ref().expect("every frame has it");
        let ([color, depth, motion], motion_scale) = ([&real.color, depth, motion].map(image), *motion_scale);
        fl_real_frame { id: real.id, time_ns: real.time_ns, color, depth, motion, motion_scale, ..Default::default() }
    }
    let (output, render_size) = (arena.gpu.texture(Format::Rgba8Unorm, size)?, frames[0].0.depth.size());
    let real = |id| {
        let ((planes, color), sign) = turn(frames, id);
        let geometry =
            Geometry { motion_scale: [sign; 2], ..Geometry::new(planes.depth.clone(), planes.motion.clone()) };
        RealFrame::new(id, id * FRAME_NS, color.clone()).with_geometry(geometry)
    };
    let options =
        || GenerateOptions { max_render_size: Some(render_size), ..GenerateOptions::new(size, Format::Rgba8Unorm) };
    let (display_size, max_render_size) = (size.into(), render_size.into());
    (0..).zip(GenerateModel::ALL).skip(1).try_for_each(|(code, &model)| {
        arena.time(&Case::<Generator, _, _> {
            name: format!("interpolate {model}, {}", describe_checksum(model.built_in_checksum())),
            size,
            options: GenerateOptions { model, ..options() },
            frame: &|id| GenerateFrame::new(real(id + 1), real(id + 2), output.clone()),
            desc: &|context| fl_generator_desc { display_size, max_render_size, model: code, context, ..init() },
            to_c: |frame| {
                let [previous, current] = [&frame.previous, &frame.current].map(real_to_c);
                (fl_frame_pair { previous, current, ..init() }, image(&frame.output))
            },
            create: fl_generator_create,
            record: half_way,
        })
    })
}

fn time_denoiser(arena: &Arena, size: Size) -> Result<()> {
    let (mut renderer, signals) =
        (RoomRenderer::new(arena.gpu)?, Signals::INDIRECT_DIFFUSE | Signals::INDIRECT_SPECULAR);
    let mut trace = |index| -> Result<_> {
        let shot = RoomShot::new(Room::default(), index, size);
        let planes = renderer.render(&shot)?;
        let (depth, normals, motion) = (planes.linear_depth, planes.normal_roughness, planes.motion);
        let mut frame = DenoiseFrame::new(depth, normals, motion, shot.camera(), shot.camera_delta());
        (frame.diffuse_albedo, frame.specular_albedo) = (Some(planes.diffuse_albedo), Some(planes.specular_albedo));
        for (signal, input) in signals.each().zip([planes.indirect_diffuse, planes.indirect_specular]) {
            frame.signals[signal] =
                Some(SignalImages::with_hit_distance(input, arena.gpu.texture(Format::Rgba16Float, size)?));
        }
        Ok(frame)
    };
    let frames = [trace(0)?, trace(1)?];
    arena.time(&Case::<Denoiser, _, _> {
        name: "denoise, 2 signals".into(),
        size,
        options: DenoiseOptions::new(size, signals),
        frame: &|id| {
            let (frame, sign) = turn(&frames, id);
            let camera_delta = frames[1].camera_delta.map(|part| part * sign);
            DenoiseFrame { motion_scale: [sign; 3], camera_delta, ..frame.clone() }
        },
        desc: &|context| fl_denoiser_desc { max_size: size.into(), signals: signals.bits(), context, ..init() },
        to_c: |frame| {
            let signal = |signal: Signal| {
                let SignalImages { input, output, .. } = frame.signals[signal].as_ref().expect("every frame has it");
                fl_signal {
                    input: image(input),
                    output: image(output),
                    alpha: FL_SIGNAL_ALPHA_HIT_DISTANCE,
                    checkerboard: 0,
                }
            };
            fl_denoise_frame {
                depth: image(&frame.depth),
                normal_roughness: image(&frame.normal_roughness),
                motion: image(&frame.motion),
                diffuse_albedo: optional(frame.diffuse_albedo.as_ref()),
                specular_albedo: optional(frame.specular_albedo.as_ref()),
                indirect_diffuse: signal(Signal::IndirectDiffuse),
                indirect_specular: signal(Signal::IndirectSpecular),
                camera: fl_camera { view: frame.camera.view, projection: frame.camera.projection },
                camera_delta: frame.camera_delta,
                motion_scale: frame.motion_scale,
                ..init()
            }
        },
        create: fl_denoiser_create,
        record: fl_denoise,
    })
}

fn time_cache(arena: &Arena, size: Size) -> Result<()> {
    let max_queries = size.area().min(MAX_QUERIES.into()) as u32;
    let max_training_samples = max_queries.div_ceil(QUERIES_PER_SAMPLE);
    let (cache, shot) =
        (RadianceOptions::new(max_queries, max_training_samples), RoomShot::new(Room::default(), 0, size));
    let buffers = cache.buffer_bytes().map(|bytes| Buffer::new(arena.gpu, bytes)).transpose()?;
    let asking =
        CachedFrame { half: Half::Ask, shot, planes: RoomPlanes::new(arena.gpu, size)?, buffers: buffers.clone() };
    Runner::<CachedTracer>::new(arena.gpu, &CachedOptions { max_size: size, cache })?.run(&asking)?;
    arena.time(&Case::<RadianceCache, _, _> {
        name: format!("radiance, {max_queries} queries"),
        size,
        options: cache,
        frame: &|_| RadianceFrame {
            keep_counters: true,
            ..RadianceFrame::new(buffers.clone(), shot.room.eye(shot.time_s))
        },
        desc: &|context| fl_radiance_desc { max_queries, max_training_samples, context, ..init() },
        to_c: |frame| {
            let parts = frame.buffers.clone().map(|part| {
                let &vulkan::Buffer { buffer, offset, bytes, usage, .. } = part.as_ref();
                fl_buffer { buffer, offset, bytes, usage, ..Default::default() }
            });
            fl_radiance_frame {
                queries: parts.queries,
                results: parts.results,
                training_points: parts.training_points,
                training_targets: parts.training_targets,
                counters: parts.counters,
                camera_position: frame.camera_position,
                keep_counters: 1,
                ..init()
            }
        },
        create: fl_radiance_create,
        record: fl_cache_radiance,
    })
}
