//! What any Vulkan layer needs: the loader's interface, state found by handle, and a lock around one queue.
//!
//! After the loader's `LoaderLayerInterface.md` and `vk_layer.h`.

mod chain;
mod loader;
mod manifest;
mod queue_guard;
mod registry;

pub use chain::{chain, enumerate, find, slice};
pub use loader::{DeviceLink, InstanceLink, Negotiation, SetLoaderData};
pub use manifest::manifest;
pub use queue_guard::{GuardsQueue, QueueGuard};
pub use registry::Registry;

/// Locks a mutex that a panic may have poisoned: a layer must carry on.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The result of a present to several swapchains, from the results so far and the next one's.
pub fn worse(so_far: ash::vk::Result, next: ash::vk::Result) -> ash::vk::Result {
    use ash::vk::Result as R;
    let order = [R::SUCCESS, R::SUBOPTIMAL_KHR, R::ERROR_OUT_OF_DATE_KHR, R::ERROR_SURFACE_LOST_KHR];
    std::cmp::max_by_key(so_far, next, |result| order.iter().position(|known| known == result).unwrap_or(order.len()))
}

/// Finds the hook for the command `name: &CStr`. Each entry is the command's names, its `PFN_` type and the hook.
#[macro_export]
macro_rules! hooks {
    ($name:expr; $($($command:literal)|+: $kind:ident = $hook:expr,)*) => {
        match $name.to_bytes() {
            $($($command)|+ => {
                let hook: ::ash::vk::$kind = $hook;
                $crate::erase(hook as usize)
            })*
            _ => None,
        }
    };
}

#[doc(hidden)]
pub fn erase(hook: usize) -> ash::vk::PFN_vkVoidFunction {
    // SAFETY: the two have one layout, and calling the result is itself unsafe.
    unsafe { std::mem::transmute::<usize, ash::vk::PFN_vkVoidFunction>(hook) }
}
