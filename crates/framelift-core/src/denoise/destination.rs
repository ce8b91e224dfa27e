//! The way from the last filter to a signal's output.

use crate::shaders::denoise_pack_scalars as pack;
use crate::{
    Buffer, Capabilities, Format, FormatSet, HostImage, Image, Imports, Lifetime, Pipeline, Plan, Recording, Result,
    Role, Size, Target,
};

/// What WebGPU asks of the rows of a copy.
const ROW_ALIGNMENT_BYTES: u32 = 256;

/// For a device that cannot store one-channel formats: the filter writes four, a pass packs one, and a copy places it.
#[derive(Clone, Copy, Debug)]
pub struct Detour {
    staged: Image,
    packed: Buffer,
    pack: Pipeline<pack::Pass>,
}

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    format: Format,
    detour: Option<Detour>,
}

fn row_bytes(format: Format, size: Size) -> u32 {
    (size.width * format.bytes()).next_multiple_of(ROW_ALIGNMENT_BYTES)
}

impl Destination {
    /// All signals that need a detour share one, which the first of them puts in `shared`.
    pub fn new(
        format: Format,
        max_size: Size,
        shared: &mut Option<Detour>,
        capabilities: &Capabilities,
        plan: &mut Plan,
    ) -> Result<Self> {
        if capabilities.storage_formats.contains(format) {
            return Ok(Self { format, detour: None });
        }
        if shared.is_none() {
            let bytes = u64::from(row_bytes(Format::R16Float, max_size)) * u64::from(max_size.height);
            *shared = Some(Detour {
                staged: plan.image("staged output", Format::Rgba16Float, max_size, Lifetime::Scratch),
                packed: plan.buffer("packed output", bytes, Lifetime::Scratch),
                pack: plan.pipeline(&[])?,
            });
        }
        Ok(Self { format, detour: *shared })
    }

    pub fn storage_format(&self) -> Format {
        if self.detour.is_some() { Format::Rgba16Float } else { self.format }
    }

    pub fn target<I: HostImage>(&self, field: &'static str, image: &I, imports: &mut Imports<I>) -> Result<Target> {
        let role = if self.detour.is_some() { Role::CopyOutput } else { Role::StorageOutput };
        let host = imports.add(field, image, FormatSet::of(&[self.format]), role)?;
        Ok(Target::new(host, self.detour.map(|detour| detour.staged)))
    }

    pub fn finish(&self, target: &Target, recording: &mut Recording) {
        let Some(Detour { staged, packed, pack }) = self.detour else { return };
        let (rect, halves) = (target.host.rect, (self.format == Format::R16Float).into());
        let row_bytes = row_bytes(self.format, rect.size);
        let constants = pack::Constants { size: rect.size.to_u32(), row_words: row_bytes / 4, halves };
        recording.cover(pack, Size::new(row_bytes / 4, rect.size.height), pack::Pass { constants, staged, packed });
        recording.copy_to_image(packed, row_bytes / self.format.bytes(), target.host.image, rect);
    }
}
