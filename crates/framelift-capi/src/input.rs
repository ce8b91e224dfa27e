//! Turns what C hands over into values that Rust can trust.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use framelift::{Camera, DepthRange, Error, Rect, Result, Size, ensure_within};

/// The version of this header, for each struct's `version`.
pub const FL_VERSION: u32 = 1;

/// No struct will grow past this, so a larger `struct_size` was never set.
const MAX_STRUCT_BYTES: usize = 4096;

fn null(field: &'static str) -> Error {
    Error::invalid(field, "null", "give a pointer")
}

/// Where a function puts a result.
///
/// # Safety
/// `pointer` is null or can be written.
pub(crate) unsafe fn out<'a, T>(field: &'static str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller's promise.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| null(field))
}

/// Checks the start of a struct that begins with `struct_size` and `version`, and returns its size.
unsafe fn check_start<T>(field: &'static str, pointer: *const T) -> Result<usize> {
    // SAFETY: even a short struct has those two fields.
    let &[size, version] = unsafe { pointer.cast::<[u32; 2]>().as_ref() }.ok_or_else(|| null(field))?;
    if !(size_of::<T>()..=MAX_STRUCT_BYTES).contains(&(size as usize)) {
        let fix = format!("begin it with FL_INIT, which gives {}", size_of::<T>());
        return Err(Error::invalid(field, format_args!("a struct whose struct_size is {size}"), fix));
    }
    ensure_within("version", version, 0..=FL_VERSION)?;
    Ok(size as usize)
}

/// Reads a struct that begins with `struct_size` and `version`. One from a newer header will do if the fields that
/// this library lacks are zero.
///
/// # Safety
/// `pointer` is null, or has as many bytes as its `struct_size` says.
pub(crate) unsafe fn read<'a, T>(field: &'static str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    unsafe {
        let bytes = check_start(field, pointer)?;
        let unknown = std::slice::from_raw_parts(pointer.add(1).cast::<u8>(), bytes - size_of::<T>());
        if unknown.iter().any(|&byte| byte != 0) {
            return Err(Error::invalid(field, "a struct with fields that this library lacks", "leave them zero"));
        }
        Ok(&*pointer)
    }
}

/// Checks a struct that the host began with FL_INIT for a function to fill.
///
/// # Safety
/// As for [`read`].
pub(crate) unsafe fn fill<'a, T>(field: &'static str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    unsafe { check_start(field, pointer).map(|_| &mut *pointer) }
}

/// The choice that a constant stands for; `choices` is in the order of their values.
pub(crate) fn choice<T: Copy>(field: &'static str, value: u32, choices: &[T]) -> Result<T> {
    let fix = || format!("give one of its constants, 0 to {}", choices.len() - 1);
    choices.get(value as usize).copied().ok_or_else(|| Error::invalid(field, value, fix()))
}

pub(crate) fn truth(field: &'static str, value: u32) -> Result<bool> {
    ensure_within(field, value, 0..=1).map(|()| value == 1)
}

/// As much of `words` as fits before a closing zero.
pub(crate) fn text<const BYTES: usize>(words: &str) -> [c_char; BYTES] {
    let mut bytes = words[..words.floor_char_boundary(BYTES - 1)].bytes();
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}

/// # Safety
/// `pointer` is null, or to text that ends with a zero.
pub(crate) unsafe fn string<'a>(field: &'static str, pointer: *const c_char) -> Result<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    if pointer.is_null() { Err(null(field)) } else { Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy()) }
}

/// An array of the host's, which may be null if it is empty.
///
/// # Safety
/// `pointer` is null or has `count` elements.
pub(crate) unsafe fn array<'a, T>(field: &'static str, pointer: *const T, count: u32) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(field)),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count as usize) }),
    }
}

/// `None` for zero.
pub(crate) fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct fl_size {
    pub width: u32,
    pub height: u32,
}

impl From<fl_size> for Size {
    fn from(size: fl_size) -> Self {
        Self::new(size.width, size.height)
    }
}

impl From<Size> for fl_size {
    fn from(Size { width, height }: Size) -> Self {
        Self { width, height }
    }
}

/// Part of an image. All zeros is the whole of it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct fl_rect {
    pub x: u32,
    pub y: u32,
    pub size: fl_size,
}

impl From<fl_rect> for Rect {
    fn from(rect: fl_rect) -> Self {
        Self::new(rect.x, rect.y, rect.size.into())
    }
}

/// Column-major matrices with no jitter; clip space has y up, and depth from 0 to 1. All zeros is no camera.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct fl_camera {
    pub view: [f32; 16],
    pub projection: [f32; 16],
}

impl fl_camera {
    pub(crate) fn to_rust(self) -> Option<Camera> {
        given(self).map(|Self { view, projection }| Camera { view, projection })
    }
}

/// How depth is stored. Inverted: near is 1. Infinite: there is no far plane.
pub type fl_depth = u32;
pub const FL_DEPTH_INVERTED_INFINITE: fl_depth = 0;
pub const FL_DEPTH_INVERTED: fl_depth = 1;
pub const FL_DEPTH_STANDARD_INFINITE: fl_depth = 2;
pub const FL_DEPTH_STANDARD: fl_depth = 3;

pub(crate) fn depth_range(depth: fl_depth) -> Result<DepthRange> {
    let (inverted, infinite) = choice("depth", depth, &[(true, true), (true, false), (false, true), (false, false)])?;
    Ok(DepthRange { inverted, infinite })
}
