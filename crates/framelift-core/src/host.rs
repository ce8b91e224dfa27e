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

impl ImageInfo {
    /// The part to use. Refuses an image that is empty or too large, and a rectangle that leaves it.
    pub fn checked_rect(&self, field: &'static str) -> Result<Rect> {
        self.size.ensure_within(field, Size::new(MAX_SIZE, MAX_SIZE))?;
        self.rect.within(field, self.size)
    }

    /// The format, if it is one of `formats`.
    pub fn checked_format(&self, field: &'static str, formats: FormatSet) -> Result<Format> {
        let value = match self.format {
            Ok(format) if formats.contains(format) => return Ok(format),
            Ok(format) => format!("in format {format:?}"),
            Err(number) => format!("in format number {number}"),
        };
        Err(Error::invalid(field, value, format!("give one of {formats}")))
    }

    /// Refuses an image that was not created for `role`.
    pub fn check_usage(&self, field: &'static str, role: Role) -> Result<()> {
        let needed = match role {
            Role::Input => Usage::SAMPLED,
            Role::StorageOutput => Usage::STORAGE,
            Role::CopyOutput => Usage::TRANSFER_DST,
        };
        if self.usage.contains(needed) {
            return Ok(());
        }
        let value = format_args!("an image with {:?}", self.usage);
        Err(Error::invalid(field, value, format!("create it with {needed:?} too")))
    }
}

/// A back end's handle to an image of the host.
pub trait HostImage: Clone {
    /// The same back end's handle to a buffer.
    type Buffer: HostBuffer;

    /// Describes the image.
    fn info(&self) -> ImageInfo;

    /// Refuses a state that does not suit `role`, on an API whose host tracks states.
    fn check_state(&self, _field: &'static str, _role: Role) -> Result<()> {
        Ok(())
    }

    /// Refuses a `twin`, another handle to the same pixels, that claims other states.
    fn check_twin(&self, _field: &'static str, _twin: &Self) -> Result<()> {
        Ok(())
    }
}

/// A description alone, for checks that need no device.
impl HostImage for ImageInfo {
    type Buffer = crate::BufferInfo;

    fn info(&self) -> ImageInfo {
        *self
    }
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
        self.rect.size.ensure_one_of(field, sizes).map(|()| self)
    }
}

/// One image of the host in a recording.
#[derive(Debug)]
pub struct Import<I> {
    /// The host's handle.
    pub image: I,
    /// How the recording uses it.
    pub role: Role,
    /// Whether shaders read this output before it is written.
    pub in_place: bool,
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
        let (rect, format) = (info.checked_rect(field)?, info.checked_format(field, formats)?);
        info.check_usage(field, role)?;
        let twin = self.0.iter().find(|other| other.identity == info.identity);
        if let Some(twin) = twin.filter(|twin| role != Role::Input || twin.role != Role::Input) {
            let value = format_args!("the same image as {}", twin.field);
            return Err(Error::invalid(field, value, "give each output an image of its own"));
        }
        let view = View { image: Image::Host(self.0.len()), format, image_size: info.size, rect };
        let (image, repeated, identity) = (image.clone(), twin.is_some(), info.identity);
        self.0.push(Import { image, role, in_place: false, repeated, field, identity });
        Ok(view)
    }

    /// Lets earlier steps read `output`, of which `image` is another handle, with a rectangle of its own.
    pub fn in_place(&mut self, field: &'static str, image: &I, output: View) -> Result<View> {
        let info = image.info();
        let rect = info.checked_rect(field)?;
        info.check_usage(field, Role::Input)?;
        self.0.iter_mut().filter(|import| import.identity == info.identity).for_each(|import| import.in_place = true);
        Ok(View { rect, ..output })
    }
}
