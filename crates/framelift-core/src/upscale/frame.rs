use std::fmt::Debug;

use super::UpscaleOptions;
use super::guides::Sizes;
use crate::{Camera, Error, FormatSet, HostImage, Imports, Result, Size, View, ensure_within};

/// Jitter stays within half a pixel; this leaves room for wider filters, and keeps positions exact.
const MAX_JITTER_PX: f32 = 16.0;

/// Refuses jitter that is not finite, or not in pixels.
pub(crate) fn ensure_jitter(jitter: [f32; 2]) -> Result<()> {
    if jitter.iter().all(|shift| shift.abs() <= MAX_JITTER_PX) {
        return Ok(());
    }
    let fix = "give it in render pixels, as a rule from -0.5 to 0.5";
    Err(Error::invalid("jitter", format_args!("{jitter:?}"), fix))
}

/// The factor that brings the scene's light to about 1 for white, as the host's tone mapper applies it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Exposure<I> {
    /// Measured on the GPU.
    #[default]
    Auto,
    /// This number.
    Value(f32),
    /// The first channel of a 1x1 image.
    Image(I),
}

/// Which pixels a checkerboard frame holds. Column `x / 2` of the packed images is column `x` of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkerboard {
    /// Those where `x + y` is even.
    Even,
    /// Those where `x + y` is odd.
    Odd,
}

/// What to show in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpscaleDebugView {
    /// Motion to the right in red and down in green, about mid grey.
    Motion,
    /// White where the previous frame showed another surface.
    Disocclusion,
    /// White where the picture is all history, black where it is all this frame.
    HistoryWeight,
}

/// One rendered frame, where `I` is the back end's image. The size of `color` is the render size, which may change
/// from frame to frame.
#[derive(Clone, Debug)]
pub struct UpscaleFrame<I> {
    /// Jittered linear light.
    pub color: I,
    /// Where the picture goes, at display size.
    pub output: I,
    /// Device depth, at render size. The temporal model needs it.
    pub depth: Option<I>,
    /// From each pixel to where its surface was a frame ago, at render or display size. The temporal model needs it,
    /// or `camera` if nothing else moves.
    pub motion: Option<I>,
    /// How far the picture is shifted, in render pixels, with x right and y down.
    pub jitter: [f32; 2],
    /// Turns `motion` into render pixels. The default is (1, 1).
    pub motion_scale: [f32; 2],
    /// `motion` is between jittered positions, and so holds the change in jitter.
    pub motion_has_jitter: bool,
    /// History is void, as after a cut.
    pub reset: bool,
    /// The exposure.
    pub exposure: Exposure<I>,
    /// What the host has multiplied `color` by; the output has the same factor. The default is 1.
    pub pre_exposure: f32,
    /// The camera. With it, these move as still scenery does: the far plane where its motion is zero, and pixels
    /// whose motion is not finite or is [`unwritten_motion`](Self::unwritten_motion).
    pub camera: Option<Camera>,
    /// What `motion` holds where no surface wrote it: the value that the host clears it to. Zero will do, unless
    /// something moves with the camera.
    pub unwritten_motion: Option<[f32; 2]>,
    /// 1 where only this frame is to be trusted, as under particles; at render size.
    pub reactive: Option<I>,
    /// 1 where what is seen does not follow `motion`, as through glass or in a mirror; at render size.
    pub transparency: Option<I>,
    /// The render-size images hold every other pixel, packed at half width.
    pub checkerboard: Option<Checkerboard>,
    /// Contrast-adaptive sharpening of the output, from 0, the default, to 1.
    pub sharpness: f32,
    /// A view for finding mistakes in an integration.
    pub debug_view: Option<UpscaleDebugView>,
}

impl<I> UpscaleFrame<I> {
    /// A frame with all that the temporal model needs, and the defaults.
    pub fn new(color: I, depth: I, motion: I, jitter: [f32; 2], output: I) -> Self {
        Self { depth: Some(depth), motion: Some(motion), jitter, ..Self::color_only(color, output) }
    }

    /// A frame for the spatial model.
    pub fn color_only(color: I, output: I) -> Self {
        Self {
            color,
            output,
            depth: None,
            motion: None,
            jitter: [0.0; 2],
            motion_scale: [1.0; 2],
            motion_has_jitter: false,
            reset: false,
            exposure: Exposure::Auto,
            pre_exposure: 1.0,
            camera: None,
            unwritten_motion: None,
            reactive: None,
            transparency: None,
            checkerboard: None,
            sharpness: 0.0,
            debug_view: None,
        }
    }
}

impl<I: HostImage> UpscaleFrame<I> {
    /// Refuses what the upscaler was not created for.
    pub(super) fn check_against(&self, options: &UpscaleOptions) -> Result<()> {
        ensure_within("sharpness", self.sharpness, 0.0..=1.0)?;
        let refuse = |field, value: &dyn Debug, fix: &str| Err(Error::invalid(field, format_args!("{value:?}"), fix));
        if self.sharpness > 0.0 && !options.sharpening {
            return refuse("sharpness", &self.sharpness, "give 0, or create the upscaler with `sharpening`");
        }
        if self.debug_view.is_some() && !options.debug_views {
            return refuse("debug_view", &self.debug_view, "give none, or create the upscaler with `debug_views`");
        }
        if self.checkerboard.is_some() != options.checkerboard {
            let fix = "give it exactly when the upscaler was created with `checkerboard`";
            return refuse("checkerboard", &self.checkerboard, fix);
        }
        Ok(())
    }

    /// Imports the images that the spatial model does not read, so that they too leave in the state that the host asks.
    pub(super) fn import_unread(&self, imports: &mut Imports<I>) -> Result<()> {
        let exposure = if let Exposure::Image(image) = &self.exposure { Some(image) } else { None };
        let images = [
            ("depth", self.depth.as_ref(), FormatSet::DEPTH),
            ("motion", self.motion.as_ref(), FormatSet::MOTION),
            ("reactive", self.reactive.as_ref(), FormatSet::SCALAR),
            ("transparency", self.transparency.as_ref(), FormatSet::SCALAR),
            ("exposure", exposure, FormatSet::SCALAR),
        ];
        images.into_iter().try_for_each(|(field, image, formats)| {
            image.map_or(Ok(()), |image| imports.input(field, image, formats).map(drop))
        })
    }

    /// Checks what every model reads: the colour and the jitter.
    pub(super) fn import_color(&self, options: &UpscaleOptions, imports: &mut Imports<I>) -> Result<(View, Sizes)> {
        ensure_jitter(self.jitter)?;
        let color = imports.input("color", &self.color, FormatSet::COLOR)?;
        let packed = color.rect.size;
        let render = Size::new(packed.width << u32::from(self.checkerboard.is_some()), packed.height);
        render.ensure_within("color", options.max_render_size)?;
        Ok((color, Sizes { packed, render, display: options.display_size }))
    }
}
