//! Lets an effect write any colour format: directly where the device allows, or else through one converting pass.

use crate::shaders::convert;
use crate::{
    Buffer, Capabilities, Error, Format, FormatSet, HostImage, Image, Imports, Lifetime, Pipeline, Plan, Recording,
    Result, Role, Size, View,
};

/// 256 bytes, as WebGPU asks of the rows of a copy.
const ROW_ALIGNMENT_PIXELS: u32 = 64;

/// The way from an effect's last pass to the host's output. That pass includes `shared/output.wgsl`.
#[derive(Debug)]
pub struct Output {
    format: Format,
    detour: Option<Detour>,
}

#[derive(Debug)]
struct Detour {
    staged: Image,
    packed: Buffer,
    convert: Pipeline<convert::Pass>,
}

/// Where the last pass of one frame writes.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The image to bind.
    pub image: Image,
    /// Where in it the picture's top left pixel goes.
    pub origin: [i32; 2],
    /// The host's image.
    pub host: View,
}

impl Target {
    /// The host's image itself, or `staged` on the way to it.
    pub(crate) fn new(host: View, staged: Option<Image>) -> Self {
        let (image, origin) = staged.map_or((host.image, host.rect.origin()), |staged| (staged, [0, 0]));
        Self { image, origin, host }
    }
}

impl Output {
    /// Plans an output of `format` and of up to `max_size`.
    pub fn new(format: Format, max_size: Size, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        if !FormatSet::COLOR.contains(format) {
            let fix = format!("give one of {}", FormatSet::COLOR);
            return Err(Error::invalid("output_format", format_args!("{format:?}"), fix));
        }
        if capabilities.storage_formats.contains(format) {
            return Ok(Self { format, detour: None });
        }
        let packed_pixels = Size::new(max_size.width.next_multiple_of(ROW_ALIGNMENT_PIXELS), max_size.height).area();
        let detour = Detour {
            staged: plan.image("staged output", Format::Rgba16Float, max_size, Lifetime::Scratch),
            packed: plan.buffer("packed output", 4 * packed_pixels, Lifetime::Scratch),
            convert: plan.pipeline(&[])?,
        };
        Ok(Self { format, detour: Some(detour) })
    }

    /// The format that the last pass writes. For an sRGB output it takes linear light, as an attachment would.
    pub fn storage_format(&self) -> Format {
        if self.detour.is_some() { Format::Rgba16Float } else { self.format }
    }

    /// Checks and imports the host's output. The caller checks its size.
    pub fn target<I: HostImage>(&self, field: &'static str, image: &I, imports: &mut Imports<I>) -> Result<Target> {
        let role = if self.detour.is_some() { Role::CopyOutput } else { Role::StorageOutput };
        let host = imports.add(field, image, FormatSet::COLOR, role)?;
        if host.format != self.format {
            let fix = format!("give {:?}, or create the context with this output_format", self.format);
            return Err(Error::invalid(field, format_args!("in format {:?}", host.format), fix));
        }
        Ok(Target::new(host, self.detour.as_ref().map(|detour| detour.staged)))
    }

    /// Adds whatever must follow the last pass.
    pub fn finish(&self, target: &Target, recording: &mut Recording) {
        let Some(Detour { staged, packed, convert }) = self.detour else { return };
        let rect = target.host.rect;
        let constants = convert::Constants {
            size: rect.size.to_u32(),
            row_pixels: rect.size.width.next_multiple_of(ROW_ALIGNMENT_PIXELS),
            blue_first: matches!(self.format, Format::Bgra8Unorm | Format::Bgra8Srgb | Format::Bgr10a2Unorm).into(),
            srgb: self.format.is_srgb().into(),
            ten_bits: matches!(self.format, Format::Rgb10a2Unorm | Format::Bgr10a2Unorm).into(),
            small_floats: (self.format == Format::Rg11b10Ufloat).into(),
        };
        recording.cover(convert, rect.size, convert::Pass { constants, staged, packed });
        recording.copy_to_image(packed, constants.row_pixels, target.host.image, rect);
    }
}
