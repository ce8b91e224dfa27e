use std::sync::{Arc, PoisonError, RwLock};

use ash::vk::Handle;

/// A layer's state for each instance or device, found from any dispatchable handle that belongs to it.
pub struct Registry<T>(RwLock<Vec<(usize, Arc<T>)>>);

/// The loader puts its dispatch table first in every dispatchable object, and children share their parent's.
unsafe fn key(handle: impl Handle) -> usize {
    let object = handle.as_raw() as *const usize;
    // SAFETY: the caller gives a live dispatchable handle, or null.
    if object.is_null() { 0 } else { unsafe { *object } }
}

impl<T> Registry<T> {
    /// An empty one.
    #[expect(clippy::new_without_default, reason = "it is made in statics")]
    pub const fn new() -> Self {
        Self(RwLock::new(Vec::new()))
    }

    /// Adds the state of a new instance or device.
    ///
    /// # Safety
    /// Here and in the other methods, `handle` is a live dispatchable handle, or null.
    pub unsafe fn insert(&self, handle: impl Handle, state: T) {
        // SAFETY: the caller's promise.
        self.0.write().unwrap_or_else(PoisonError::into_inner).push((unsafe { key(handle) }, Arc::new(state)));
    }

    /// The state that `handle` belongs to.
    ///
    /// # Safety
    /// As for [`insert`](Self::insert).
    pub unsafe fn get(&self, handle: impl Handle) -> Option<Arc<T>> {
        // SAFETY: the caller's promise.
        let (key, entries) = (unsafe { key(handle) }, self.0.read().unwrap_or_else(PoisonError::into_inner));
        entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone())
    }

    /// The state that `handle` belongs to, in a hook that the loader can only have reached through it.
    ///
    /// # Safety
    /// As for [`insert`](Self::insert).
    pub unsafe fn of(&self, handle: impl Handle) -> Arc<T> {
        // SAFETY: the caller's promise.
        unsafe { self.get(handle) }.expect("the handle was created through this layer")
    }

    /// The state of every instance or device.
    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).iter().map(|entry| entry.1.clone()).collect()
    }

    /// Takes out the state of an instance or device that is being destroyed.
    ///
    /// # Safety
    /// As for [`insert`](Self::insert).
    pub unsafe fn remove(&self, handle: impl Handle) -> Option<Arc<T>> {
        // SAFETY: the caller's promise.
        let (key, mut entries) = (unsafe { key(handle) }, self.0.write().unwrap_or_else(PoisonError::into_inner));
        let index = entries.iter().position(|entry| entry.0 == key)?;
        Some(entries.swap_remove(index).1)
    }
}
