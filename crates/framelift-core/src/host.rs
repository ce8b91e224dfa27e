//! The host's images, and the checks that each passes before a recording may name it.

use arrayvec::ArrayVec;

use crate::{
    Buffer, BufferImport, Error, Format, FormatSet, HostBuffer, Image, MAX_BUFFER_IMPORTS, MAX_SIZE, Rect, Result, Size,
};

/// The most images of the host that one frame names.
pub const MAX_IMPORTS: usize = 32;

bitflags::bitflags! {
    /// What the host created an image or a buffer for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Usage: u32 {
        /// Shaders may read it.
        const SAMPLED = 1;
        /// Shaders may write it.
        const STORAGE = 2;
        /// Copies may write it.
        const TRANSFER_DST = 4;
    }
}

/// What effects know of a host's image.
#[derive(Clone, Copy, Debug)]
pub struct ImageInfo {
    /// Its format, or the API's number for one that framelift does not know.
    pub format: Result<Format, i32>,
    /// The size of the whole image.
    pub size: Size,
    /// The part to read or write.
    pub rect: Rect,
    /// What it was created for.
    pub usage: Usage,
    /// Equal for two wrappers of the same pixels: the image, and its level and layer.
    pub identity: [u64; 2],
}

/// A back end's handle to an image of the host.
pub trait HostImage: Clone {
    /// The same back end's handle to a buffer.
    type Buffer: HostBuffer;

    /// Describes the image.
    fn info(&self) -> ImageInfo;
}

/// How a recording uses a host's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Shaders read it.
    Input,
    /// Shaders write it.
    StorageOutput,
    /// A copy writes it.
    CopyOutput,
}

/// A host's image that has passed the checks.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Its name in the recording.
    pub image: Image,
    /// Its format.
    pub format: Format,
    /// The size of the whole image.
    pub image_size: Size,
    /// The part to read or write, never empty.
    pub rect: Rect,
}

impl View {
    /// Refuses a rectangle of any size but one of `sizes`, each given with what it is called.
    pub fn sized(self, field: &'static str, sizes: &[(&str, Size)]) -> Result<Self> {
        if sizes.iter().any(|&(_, size)| size == self.rect.size) {
            return Ok(self);
        }
        let wanted: Vec<_> = sizes.iter().map(|(name, size)| format!("{name}, {size}")).collect();
        Err(Error::invalid(field, self.rect.size, format!("give it at {}", wanted.join(", or "))))
    }
}

/// One image of the host in a recording.
#[derive(Debug)]
pub struct Import<I> {
    /// The host's handle.
    pub image: I,
    /// How the recording uses it.
    pub role: Role,
    /// Whether an earlier import has the same pixels, so that its state needs no second change.
    pub repeated: bool,
    /// The argument that gave it, for errors.
    pub field: &'static str,
    identity: [u64; 2],
}

/// The host's images and buffers of one recording; [`Image::Host`] and [`Buffer::Host`] index them.
pub struct Imports<I: HostImage>(
    ArrayVec<Import<I>, MAX_IMPORTS>,
    ArrayVec<BufferImport<I::Buffer>, MAX_BUFFER_IMPORTS>,
);

impl<I: HostImage> Default for Imports<I> {
    fn default() -> Self {
        Self(ArrayVec::new(), ArrayVec::new())
    }
}

impl<I: HostImage> Imports<I> {
    /// The images so far.
    pub fn as_slice(&self) -> &[Import<I>] {
        &self.0
    }

    /// The buffers so far.
    pub fn buffers(&self) -> &[BufferImport<I::Buffer>] {
        &self.1
    }

    /// Checks and adds a storage buffer, of which shaders see the first `bytes`.
    pub fn buffer(&mut self, field: &'static str, buffer: &I::Buffer, bytes: u64, written: bool) -> Result<Buffer> {
        let import = BufferImport { buffer: buffer.clone(), bytes, written, field };
        import.validate(&self.1)?;
        self.1.push(import);
        Ok(Buffer::Host(self.1.len() - 1))
    }

    /// Checks and adds an image that shaders read.
    pub fn input(&mut self, field: &'static str, image: &I, formats: FormatSet) -> Result<View> {
        self.add(field, image, formats, Role::Input)
    }

    /// Checks and adds an image in any role.
    pub fn add(&mut self, field: &'static str, image: &I, formats: FormatSet, role: Role) -> Result<View> {
        let info = image.info();
        info.size.ensure_within(field, Size::new(MAX_SIZE, MAX_SIZE))?;
        let rect = info.rect.within(field, info.size)?;
        let wrong_format = |value: String| Error::invalid(field, value, format!("give one of {formats}"));
        let format = match info.format {
            Ok(format) if formats.contains(format) => format,
            Ok(format) => return Err(wrong_format(format!("in format {format:?}"))),
            Err(number) => return Err(wrong_format(format!("in format number {number}"))),
        };
        let needed = match role {
            Role::Input => Usage::SAMPLED,
            Role::StorageOutput => Usage::STORAGE,
            Role::CopyOutput => Usage::TRANSFER_DST,
        };
        if !info.usage.contains(needed) {
            let value = format_args!("an image with {:?}", info.usage);
            return Err(Error::invalid(field, value, format!("create it with {needed:?} too")));
        }
        let twin = self.0.iter().find(|other| other.identity == info.identity);
        if let Some(twin) = twin.filter(|twin| role != Role::Input || twin.role != Role::Input) {
            let value = format_args!("the same image as {}", twin.field);
            return Err(Error::invalid(field, value, "give each output an image of its own"));
        }
        let view = View { image: Image::Host(self.0.len()), format, image_size: info.size, rect };
        self.0.push(Import { image: image.clone(), role, repeated: twin.is_some(), field, identity: info.identity });
        Ok(view)
    }
}
