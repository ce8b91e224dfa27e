//! Lets the loader find the layer that cargo built.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, OsString};
use std::path::PathBuf;
use std::sync::{LazyLock, Once};
use std::{env, fs};

use ash::{ext, khr, vk};
use framelift_offline::vulkan::Instance;
use serde_json::json;

/// The layer's name.
pub const LAYER_NAME: &CStr = c"VK_LAYER_FRAMELIFT_test_display";

/// The shared library of a crate that the running test depends on, which cargo builds beside the test.
pub fn built_library(name: &str) -> PathBuf {
    env::current_exe().expect("the test has a path").with_file_name(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// A variable, and the value with which the loader finds this layer as well as those that it finds now.
pub fn layer_path() -> &'static (&'static str, OsString) {
    static PATH: LazyLock<(&str, OsString)> = LazyLock::new(|| {
        // The loader ignores the second when the first is set.
        let variable = if env::var_os("VK_LAYER_PATH").is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
        let others = env::var_os(variable).unwrap_or_default();
        let folders = env::split_paths(&others).filter(|folder| folder.is_dir()).chain([write_manifest()]);
        (variable, env::join_paths(folders).expect("the folders can be listed"))
    });
    &PATH
}

/// An instance with headless surfaces and this layer at the bottom, under the validation layer and the layers `above`.
///
/// # Safety
/// The first call sets a variable, so until it returns no other thread uses Vulkan or any C library.
pub unsafe fn instance(validation: bool, above: &[&CStr]) -> Instance {
    static INSTALL: Once = Once::new();
    let (variable, value) = layer_path();
    // SAFETY: the caller's promise.
    INSTALL.call_once(|| unsafe { env::set_var(variable, value) });
    let extensions = [
        khr::surface::NAME,
        khr::get_surface_capabilities2::NAME,
        ext::headless_surface::NAME,
        ext::swapchain_colorspace::NAME,
    ];
    Instance::with(validation, [above, &[LAYER_NAME]], &extensions).unwrap_or_else(|error| panic!("{error}"))
}

/// A window of an [`instance`], for the caller to destroy.
pub fn headless_surface(instance: &Instance) -> vk::SurfaceKHR {
    let surfaces = ext::headless_surface::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the default is valid; without the extension, the call panics.
    unsafe { surfaces.create_headless_surface(&Default::default(), None) }.expect("a surface can be created")
}

fn write_manifest() -> PathBuf {
    let library = built_library("framelift_test_display");
    let extension =
        |name: &str, entrypoints: &[&str]| json!({ "name": name, "spec_version": "1", "entrypoints": entrypoints });
    let more = json!({
        "functions": { "vkNegotiateLoaderLayerInterfaceVersion": "framelift_test_display_negotiate" },
        "instance_extensions": [extension("VK_EXT_headless_surface", &[]), extension("VK_EXT_swapchain_colorspace", &[])],
        "device_extensions": [
            extension("VK_KHR_present_id", &[]),
            extension("VK_KHR_present_wait", &["vkWaitForPresentKHR"]),
            extension("VK_KHR_present_id2", &[]),
            extension("VK_KHR_calibrated_timestamps", &[]),
            extension("VK_EXT_present_timing", &[]),
            extension("VK_GOOGLE_display_timing", &["vkGetRefreshCycleDurationGOOGLE", "vkGetPastPresentationTimingGOOGLE"]),
        ],
    });
    let manifest = framelift_layer_base::manifest(
        &LAYER_NAME.to_string_lossy(),
        "Plays a display",
        &library.to_string_lossy(),
        more,
    );
    add_manifest("layer", &manifest)
}

/// Puts a layer's manifest where [`layer_path`] leads, and returns that folder.
pub fn add_manifest(name: &str, manifest: &str) -> PathBuf {
    let folder = built_library("").with_file_name("test-display");
    // Renamed into place, because another test program may be reading it.
    let draft = folder.join(format!("{name}-{}.draft", std::process::id()));
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&draft, manifest));
    written.and_then(|()| fs::rename(draft, folder.join(format!("{name}.json")))).expect("the manifest can be written");
    folder
}
