//! Handles are numbers that are never used twice, so a stale or mistyped one is an error rather than a crash.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use framelift::{Error, Result};

use crate::error::{fl_result, guard};
use crate::input::out;

static NEXT: AtomicUsize = AtomicUsize::new(1);

/// The live objects of type `T`, which C knows as pointers to `H`.
pub struct Handles<H, T> {
    field: &'static str,
    objects: RwLock<BTreeMap<usize, Arc<T>>>,
    handle: PhantomData<fn(H)>,
}

impl<H, T> Handles<H, T> {
    pub const fn new(field: &'static str) -> Self {
        Self { field, objects: RwLock::new(BTreeMap::new()), handle: PhantomData }
    }

    pub fn insert(&self, object: T) -> *mut H {
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        self.objects.write().unwrap_or_else(PoisonError::into_inner).insert(number, Arc::new(object));
        std::ptr::without_provenance_mut(number)
    }

    /// The body of a function that creates an object. After a failure the handle is null.
    ///
    /// # Safety
    /// `handle` is null or can be written.
    pub unsafe fn create(&self, handle: *mut *mut H, create: impl FnOnce() -> Result<T>) -> fl_result {
        guard(|| {
            // SAFETY: the caller's promise.
            let handle = unsafe { out(self.field, handle) }?.write(std::ptr::null_mut());
            *handle = self.insert(create()?);
            Ok(())
        })
    }

    pub fn get(&self, handle: *mut H) -> Result<Arc<T>> {
        let found = self.objects.read().unwrap_or_else(PoisonError::into_inner).get(&handle.addr()).cloned();
        found.ok_or_else(|| self.stale(handle))
    }

    /// The object ends when the calls that other threads are making on it have returned. Null is ignored.
    pub fn destroy(&self, handle: *mut H) -> Result<()> {
        let removed = self.objects.write().unwrap_or_else(PoisonError::into_inner).remove(&handle.addr());
        if removed.is_some() || handle.is_null() { Ok(()) } else { Err(self.stale(handle)) }
    }

    fn stale(&self, handle: *mut H) -> Error {
        let value = if handle.is_null() { "null" } else { "destroyed, or a handle of another kind" };
        Error::invalid(self.field, value, "give a live handle")
    }
}

/// An object that a panic left half changed is not used again.
pub fn lock<T: ?Sized>(object: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    object.lock().map_err(|_| Error::Backend("an earlier call on this handle hit a bug; destroy it".into()))
}
