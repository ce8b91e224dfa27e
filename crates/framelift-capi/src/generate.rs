//! Frame generation.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::generate::{
    GenerateDebugView, GenerateFrame, GenerateModel, GenerateOptions, GenerateSettings, Generated, Generator, Geometry,
    Paths, RealFrame,
};
use framelift::hud::{AlphaMode, HudMode, UiPlane, UiSource};
use framelift::{Error, Format, Luminance, Result, Transfer};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::image::{absent, fl_image, format};
use crate::input::{choice, depth_range, fill, fl_camera, fl_depth, fl_rect, fl_size, given, read, truth};
use crate::stream::fl_stream_options;
use crate::weights::{self, fl_weights};

pub type fl_generate_model = u32;
/// FL_GENERATE_NEURAL on a graphics card that affords it, and otherwise FL_GENERATE_ANALYTIC.
pub const FL_GENERATE_AUTO: fl_generate_model = 0;
/// Warps by the host's motion and by optical flow.
pub const FL_GENERATE_ANALYTIC: fl_generate_model = 1;
/// The same warps and more, blended by an 8-bit U-Net.
pub const FL_GENERATE_NEURAL: fl_generate_model = 2;

/// What is fixed when a frame generator or a stream is created.
#[repr(C)]
#[derive(Default)]
pub struct fl_generator_desc {
    pub struct_size: u32,
    pub version: u32,
    /// The size of the largest frame; for a stream, of every frame.
    pub display_size: fl_size,
    /// The size of the largest depth image. The default is `display_size`, and a smaller one saves much memory.
    pub max_render_size: fl_size,
    /// Frames come with no depth or motion, which saves more.
    pub color_only: u32,
    pub model: fl_generate_model,
    /// The default is VK_FORMAT_R8G8B8A8_UNORM.
    pub output_format: VkFormat,
    pub depth: fl_depth,
    /// A stream ignores these.
    pub context: fl_context_options,
    /// A context ignores these.
    pub stream: fl_stream_options,
    /// Retrained weights for FL_GENERATE_NEURAL, which FL_GENERATE_AUTO then picks; may be null.
    pub weights: *mut fl_weights,
}

impl fl_generator_desc {
    pub(crate) fn to_rust(&self) -> Result<GenerateOptions> {
        let render_size = given(self.max_render_size).unwrap_or(self.display_size).into();
        Ok(GenerateOptions {
            max_render_size: (!truth("color_only", self.color_only)?).then_some(render_size),
            model: choice("model", self.model, GenerateModel::ALL)?,
            weights: weights::given(self.weights)?,
            depth: depth_range(self.depth)?,
            ..GenerateOptions::new(
                self.display_size.into(),
                format("output_format", self.output_format, Format::Rgba8Unorm)?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_generator_create(
    device: *mut fl_device,
    desc: *const fl_generator_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            context::create::<Generator>(device, &desc.to_rust()?, desc.context)
        })
    }
}

/// What a frame generator runs.
#[repr(C)]
pub struct fl_generate_choice {
    pub struct_size: u32,
    pub version: u32,
    /// Never FL_GENERATE_AUTO.
    pub model: fl_generate_model,
    /// The CRC-32 of its weights; 0 if it has none.
    pub checksum: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_generator_get_choice(
    context: *mut fl_context,
    choice: *mut fl_generate_choice,
) -> fl_result {
    guard(|| {
        context::inspect::<Generator, _>(context, |context| {
            // SAFETY: the caller's promise.
            let (filled, generator) = (unsafe { fill("choice", choice) }?, context.effect());
            (filled.model, filled.checksum) = (generator.options().model as u32, generator.checksum().unwrap_or(0));
            Ok(())
        })
    })
}

/// The curve between the values that an image stores and light.
pub type fl_transfer = u32;
pub const FL_TRANSFER_SRGB: fl_transfer = 0;
pub const FL_TRANSFER_LINEAR: fl_transfer = 1;
/// HDR10.
pub const FL_TRANSFER_PQ: fl_transfer = 2;
pub const FL_TRANSFER_SCRGB: fl_transfer = 3;

pub(crate) fn transfer(field: &'static str, value: fl_transfer) -> Result<Transfer> {
    choice(field, value, &[Transfer::Srgb, Transfer::Linear, Transfer::Pq, Transfer::ScRgb])
}

pub(crate) fn luminance(min_nits: f32, max_nits: f32, white_nits: f32) -> Luminance {
    let usual = Luminance::default();
    Luminance {
        min_nits,
        max_nits: given(max_nits).unwrap_or(usual.max_nits),
        white_nits: given(white_nits).unwrap_or(usual.white_nits),
    }
}

/// Turns an image of the host's, which may be absent, into a back end's.
pub(crate) type Wrap<'a, I> = &'a dyn Fn(&fl_image) -> Result<Option<I>>;

/// A rendered frame.
#[repr(C)]
#[derive(Clone, Default)]
pub struct fl_real_frame {
    /// Rises by one for each rendered frame.
    pub id: u64,
    /// The moment that it shows, on a clock that starts above zero.
    pub time_ns: u64,
    /// Ready to display: the scene alone with FL_HUD_PLANE, and otherwise the finished frame.
    pub color: fl_image,
    /// Optional, both or neither. The previous frame may leave them out.
    pub depth: fl_image,
    pub motion: fl_image,
    /// Optional, with those: from the previous frame to this one, at the size of `motion` and stored likewise.
    pub forward_motion: fl_image,
    /// For FL_HUD_PLANE: the UI on a transparent background.
    pub ui: fl_image,
    /// For FL_HUD_HUDLESS: the frame before its UI was drawn.
    pub hudless: fl_image,
    pub camera: fl_camera,
    /// How far `depth` and `motion` are shifted, in render pixels.
    pub jitter: [f32; 2],
    /// Turns `motion` into render pixels. The default is (1, 1).
    pub motion_scale: [f32; 2],
    pub motion_has_jitter: u32,
    pub ui_premultiplied: u32,
    pub ui_transfer: fl_transfer,
}

impl fl_real_frame {
    pub(crate) fn to_rust<I>(&self, field: &'static str, wrap: Wrap<I>) -> Result<RealFrame<I>> {
        let geometry = match (wrap(&self.depth)?, wrap(&self.motion)?) {
            (Some(depth), Some(motion)) => Some(Geometry {
                forward_motion: wrap(&self.forward_motion)?,
                camera: self.camera.to_rust(),
                jitter: self.jitter,
                motion_scale: given(self.motion_scale).unwrap_or([1.0; 2]),
                motion_has_jitter: truth("motion_has_jitter", self.motion_has_jitter)?,
                ..Geometry::new(depth, motion)
            }),
            (None, None) if wrap(&self.forward_motion)?.is_some() => {
                return Err(Error::invalid(field, "a frame with forward motion alone", "give depth and motion too"));
            }
            (None, None) => None,
            _ => {
                return Err(Error::invalid(field, "a frame with only one of depth and motion", "give both or neither"));
            }
        };
        let alpha =
            choice("ui_premultiplied", self.ui_premultiplied, &[AlphaMode::Straight, AlphaMode::Premultiplied])?;
        let transfer = transfer("ui_transfer", self.ui_transfer)?;
        Ok(RealFrame {
            geometry,
            ui: wrap(&self.ui)?.map(|image| UiPlane { image, alpha, transfer }),
            hudless: wrap(&self.hudless)?,
            ..RealFrame::new(self.id, self.time_ns, wrap(&self.color)?.ok_or_else(|| absent(field))?)
        })
    }
}

/// What the host tells of its UI.
pub type fl_hud = u32;
/// Nothing: UI is interpolated as the scene is.
pub const FL_HUD_NONE: fl_hud = 0;
/// It comes in a plane of its own. The best picture.
pub const FL_HUD_PLANE: fl_hud = 1;
/// Each frame comes with it and without.
pub const FL_HUD_HUDLESS: fl_hud = 2;
/// It is found in the finished frames.
pub const FL_HUD_AUTO: fl_hud = 3;

/// The real frame whose UI a generated frame shows.
pub type fl_ui_source = u32;
pub const FL_UI_CURRENT: fl_ui_source = 0;
pub const FL_UI_PREVIOUS: fl_ui_source = 1;
pub const FL_UI_NEAREST: fl_ui_source = 2;

/// What to show in place of the picture.
pub type fl_generate_view = u32;
pub const FL_GENERATE_VIEW_PICTURE: fl_generate_view = 0;
pub const FL_GENERATE_VIEW_RAW_MASK: fl_generate_view = 1;
pub const FL_GENERATE_VIEW_STABLE_MASK: fl_generate_view = 2;
pub const FL_GENERATE_VIEW_PROTECTED: fl_generate_view = 3;
pub const FL_GENERATE_VIEW_CONFIDENCE: fl_generate_view = 4;
pub const FL_GENERATE_VIEW_FLOW: fl_generate_view = 5;
/// Magenta where `forward_motion` does not undo `motion`.
pub const FL_GENERATE_VIEW_DISAGREEMENT: fl_generate_view = 6;

/// Two real frames, and how to generate between them.
#[repr(C)]
#[derive(Default)]
pub struct fl_frame_pair {
    pub struct_size: u32,
    pub version: u32,
    /// With `reset` it is not read, and may be all zeros.
    pub previous: fl_real_frame,
    pub current: fl_real_frame,
    /// Optional, for a lens effect that moved the colour alone: UV after it minus UV before.
    pub distortion: fl_image,
    /// The part of the display to interpolate.
    pub rect: fl_rect,
    /// The current frame does not follow from the previous, and is itself the output.
    pub reset: u32,
    pub transfer: fl_transfer,
    /// The range of PQ and scRGB frames. The defaults are 0, 1000, and 203 for the white of SDR UI.
    pub min_nits: f32,
    pub max_nits: f32,
    pub white_nits: f32,
    pub hud: fl_hud,
    pub ui_source: fl_ui_source,
    /// Interpolates even between frames that have nothing in common.
    pub ignore_cuts: u32,
    /// Moves things at constant speed, where by default their paths bend.
    pub straight_paths: u32,
    pub debug_view: fl_generate_view,
}

/// A pair's parts, as the Rust API takes them.
pub(crate) struct Pair<I> {
    pub previous: RealFrame<I>,
    pub current: RealFrame<I>,
    pub distortion: Option<I>,
    pub reset: bool,
    pub settings: GenerateSettings,
}

impl fl_frame_pair {
    pub(crate) fn settings(&self) -> Result<GenerateSettings> {
        use GenerateDebugView::{Confidence, Disagreement, Flow, Protected, RawMask, StableMask};
        let views =
            [None, Some(RawMask), Some(StableMask), Some(Protected), Some(Confidence), Some(Flow), Some(Disagreement)];
        Ok(GenerateSettings {
            transfer: transfer("transfer", self.transfer)?,
            luminance: luminance(self.min_nits, self.max_nits, self.white_nits),
            rect: self.rect.into(),
            hud: choice("hud", self.hud, &[HudMode::None, HudMode::Plane, HudMode::Hudless, HudMode::Auto])?,
            ui_source: choice(
                "ui_source",
                self.ui_source,
                &[UiSource::Current, UiSource::Previous, UiSource::Nearest],
            )?,
            detect_cuts: !truth("ignore_cuts", self.ignore_cuts)?,
            paths: choice("straight_paths", self.straight_paths, &[Paths::Curved, Paths::Straight])?,
            debug_view: choice("debug_view", self.debug_view, &views)?,
        })
    }

    pub(crate) fn to_rust<I: Clone>(&self, wrap: Wrap<I>) -> Result<Pair<I>> {
        let (reset, current) = (truth("reset", self.reset)?, self.current.to_rust("current", wrap)?);
        let previous = if reset { current.clone() } else { self.previous.to_rust("previous", wrap)? };
        Ok(Pair { previous, current, distortion: wrap(&self.distortion)?, reset, settings: self.settings()? })
    }
}

/// What an output holds.
pub type fl_generated = u32;
pub const FL_GENERATED_BETWEEN: fl_generated = 0;
/// The current frame, because of a reset.
pub const FL_GENERATED_REAL_AFTER_RESET: fl_generated = 1;
/// The current frame, because its id is not one more than the previous frame's.
pub const FL_GENERATED_REAL_AFTER_GAP: fl_generated = 2;

pub(crate) fn generated_code(generated: Generated) -> fl_generated {
    match generated {
        Generated::Interpolated => FL_GENERATED_BETWEEN,
        Generated::RealAfterReset => FL_GENERATED_REAL_AFTER_RESET,
        Generated::RealAfterGap => FL_GENERATED_REAL_AFTER_GAP,
    }
}

/// Records the frame at `time_ns`, by default half way, under the rules of fl_upscale. Calls in a row for one pair
/// share most of the work. `generated` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_generate(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    pair: *const fl_frame_pair,
    time_ns: u64,
    output: *const fl_image,
    generated: *mut fl_generated,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let Pair { previous, current, distortion, reset, settings } =
            read("pair", pair)?.to_rust(&|image| Ok(image.optional()))?;
        let half_way =
            GenerateFrame::new(previous, current, output.as_ref().copied().unwrap_or_default().required("output")?);
        let time_ns = given(time_ns).unwrap_or(half_way.time_ns);
        let frame = GenerateFrame { time_ns, distortion, reset, settings, ..half_way };
        let outcome = context::record::<Generator>(context, commands, frame_id, &frame)?;
        if !generated.is_null() {
            generated.write(generated_code(outcome));
        }
        Ok(())
    })
}
