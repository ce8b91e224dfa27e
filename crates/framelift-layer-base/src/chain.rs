//! Vulkan's arrays and `pNext` chains.

use std::ffi::c_void;

use ash::vk;

/// The structures of a `pNext` chain.
///
/// # Safety
/// `next` is null or a valid chain, which outlives the iterator.
pub unsafe fn chain(next: *const c_void) -> impl Iterator<Item = (vk::StructureType, *mut c_void)> {
    let some = |next: *const c_void| (!next.is_null()).then_some(next.cast::<vk::BaseInStructure<'_>>());
    // SAFETY: the caller's promise.
    std::iter::successors(some(next), move |&link| some(unsafe { (*link).p_next.cast() }))
        // SAFETY: the caller's promise.
        .map(|link| (unsafe { (*link).s_type }, link.cast_mut().cast()))
}

/// The structure of type `T` in a chain.
///
/// # Safety
/// `next` is null or a valid chain.
pub unsafe fn find<T: vk::TaggedStructure>(next: *const c_void) -> Option<*mut T> {
    // SAFETY: the caller's promise.
    unsafe { chain(next) }.find(|&(kind, _)| kind == T::STRUCTURE_TYPE).map(|(_, link)| link.cast())
}

/// An array, which may be null.
///
/// # Safety
/// `start` is null, or has `count` elements that live for `'a`.
pub unsafe fn slice<'a, T>(start: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() || count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

/// Answers a call that asks first for a count and then for the items.
///
/// # Safety
/// `count` is valid, and `out` is null or has room for that many.
pub unsafe fn enumerate<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    // SAFETY: the caller's promise.
    unsafe {
        let given = if out.is_null() { items.len() } else { items.len().min(*count as usize) };
        if !out.is_null() {
            out.copy_from_nonoverlapping(items.as_ptr(), given);
        }
        *count = given as u32;
        if given < items.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    }
}
