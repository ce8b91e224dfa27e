//! Between a frame's samples in memory and its colour on the GPU.

use std::sync::Arc;

use anyhow::Result;
use framelift_core::{Capabilities, Effect, Format, FormatSet, HostImage, Imports, Pipeline, Plan, Recording, Role};
use framelift_offline::{Gpu, Pixels, Runner, Texture};

use crate::clip::Layout;
use crate::clip::pool::Pool;
use crate::shaders::clip_gpu_planes::Planes;
use crate::shaders::{clip_gpu_pack as pack, clip_gpu_unpack as unpack};

/// The format of colour on the GPU. It has 11 bits, and room for codes outside the legal range.
pub const COLOR_FORMAT: Format = Format::Rgba16Float;

struct Conversion<I> {
    planes: Planes,
    packs: bool,
    words: I,
    color: I,
}

struct Shaders(Pipeline<unpack::Pass>, Pipeline<pack::Pass>);

impl Effect for Shaders {
    type Options = ();
    type Frame<I: HostImage> = Conversion<I>;
    type State = ();
    type Outcome = ();

    fn new((): &(), _: &Capabilities, plan: &mut Plan) -> framelift_core::Result<Self> {
        Ok(Self(plan.pipeline(&[])?, plan.pipeline(&[])?))
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        frame: &Conversion<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> framelift_core::Result<()> {
        let (word_formats, color_formats) = (FormatSet::of(&[Format::R32Uint]), FormatSet::of(&[COLOR_FORMAT]));
        let planes = frame.planes;
        if frame.packs {
            let color = imports.input("color", &frame.color, color_formats)?.image;
            let words = imports.add("words", &frame.words, word_formats, Role::StorageOutput)?;
            recording.cover(self.1, words.image_size, pack::Pass { planes, color, words: words.image });
        } else {
            let words = imports.input("words", &frame.words, word_formats)?.image;
            let color = imports.add("color", &frame.color, color_formats, Role::StorageOutput)?;
            recording.cover(self.0, color.image_size, unpack::Pass { planes, words, color: color.image });
        }
        Ok(())
    }
}

/// Converts frames of one layout.
pub struct Converter {
    pub layout: Layout,
    filters_chroma: bool,
    words: Texture,
    pool: Pool,
    shaders: Runner<Shaders>,
    gpu: Gpu,
}

impl Converter {
    /// Unless it `filters_chroma`, what does not move comes back from the GPU as it went.
    pub fn new(gpu: &Gpu, layout: Layout, filters_chroma: bool) -> Result<Self> {
        let words = gpu.texture(Format::R32Uint, layout.words_size())?;
        Ok(Self {
            layout,
            filters_chroma,
            words,
            pool: Pool::new(layout),
            shaders: Runner::new(gpu, &())?,
            gpu: gpu.clone(),
        })
    }

    /// A new image for a frame's colour.
    pub fn texture(&self) -> Result<Texture> {
        Ok(self.gpu.texture(COLOR_FORMAT, self.layout.size)?)
    }

    pub fn upload(&mut self, samples: &Pixels, color: &Texture) -> Result<()> {
        self.gpu.upload(&self.words, samples)?;
        self.convert(color, false)
    }

    pub fn download(&mut self, color: &Texture) -> Result<Arc<Pixels>> {
        self.convert(color, true)?;
        Ok(self.pool.fill(|samples| Ok(self.gpu.download_into(&self.words, samples)?))?.0)
    }

    fn convert(&mut self, color: &Texture, packs: bool) -> Result<()> {
        let (layout, (to_rgba, offset)) = (self.layout, self.layout.to_rgba());
        let planes = Planes {
            conversion: if packs { to_rgba.as_dmat4().inverse().as_mat4() } else { to_rgba }.to_cols_array_2d(),
            offset: offset.into(),
            size: layout.size.to_u32(),
            chroma_size: layout.chroma_size().to_u32(),
            chroma_shift: layout.subsampled.map(u32::from),
            cosited: layout.cosited.map(u32::from),
            sample_bits: layout.bits.next_multiple_of(8),
            is_float: layout.float.into(),
            has_alpha: layout.alpha.into(),
            largest_code: layout.largest_code(),
            filters_chroma: self.filters_chroma.into(),
            row_words: layout.words_size().width,
        };
        Ok(self.shaders.run(&Conversion { planes, packs, words: self.words.clone(), color: color.clone() })?)
    }
}
