//! The optional features of a Vulkan device.

use std::ffi::{c_char, c_void};

use ash::vk;
use framelift::Result;
use framelift::vulkan::{ExtensionFeatures, Features, MatrixShape};

use crate::device::fl_device_desc;
use crate::error::{fl_result, guard};
use crate::input::{fill, out, read};

/// Optional features, as bits. framelift needs none, and uses only those that it is told of.
pub type fl_features = u32;
/// shaderFloat16 is enabled.
pub const FL_FEATURE_FLOAT16: fl_features = 1;
/// shaderStorageImageWriteWithoutFormat is enabled.
pub const FL_FEATURE_WRITE_WITHOUT_FORMAT: fl_features = 2;
/// Subgroup operations may be used; there is nothing to enable.
pub const FL_FEATURE_SUBGROUPS: fl_features = 4;
/// The instance has VK_EXT_debug_utils.
pub const FL_FEATURE_DEBUG_UTILS: fl_features = 8;
/// shaderIntegerDotProduct is enabled, as fl_enable_extensions does.
pub const FL_FEATURE_DOT_PRODUCT: fl_features = 16;
/// 16x16x16 cooperative matrices are enabled: all that fl_enable_extensions adds for them, shaderFloat16,
/// vulkanMemoryModel and vulkanMemoryModelDeviceScope.
pub const FL_FEATURE_MATRICES_16: fl_features = 32;
/// The same for 8x8x8 matrices.
pub const FL_FEATURE_MATRICES_8: fl_features = 64;

const MATRIX_BITS: [(fl_features, MatrixShape); 2] =
    [(FL_FEATURE_MATRICES_16, MatrixShape::Sixteen), (FL_FEATURE_MATRICES_8, MatrixShape::Eight)];

pub(crate) fn to_rust(bits: fl_features) -> Result<Features> {
    framelift::ensure_within("enabled_features", bits, 0..=2 * FL_FEATURE_MATRICES_8 - 1)?;
    Ok(Features {
        shader_float16: bits & FL_FEATURE_FLOAT16 != 0,
        storage_write_without_format: bits & FL_FEATURE_WRITE_WITHOUT_FORMAT != 0,
        subgroups: bits & FL_FEATURE_SUBGROUPS != 0,
        integer_dot_product: bits & FL_FEATURE_DOT_PRODUCT != 0,
        cooperative_matrix: MATRIX_BITS.into_iter().find(|(bit, _)| bits & bit != 0).map(|(_, shape)| shape),
        debug_utils: bits & FL_FEATURE_DEBUG_UTILS != 0,
    })
}

/// Lists what is worth enabling on `desc->physical_device`. Call it before vkCreateDevice; `desc->device` is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_recommended_features(desc: *const fl_device_desc, features: *mut fl_features) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let desc = read("desc", desc)?;
        let (entry, instance) = desc.load_instance()?;
        let found = Features::recommended(&entry, &instance, desc.physical_device);
        let matrices = MATRIX_BITS.into_iter().find(|&(_, shape)| found.cooperative_matrix == Some(shape));
        out("features", features)?.write(
            u32::from(found.shader_float16) * FL_FEATURE_FLOAT16
                + u32::from(found.storage_write_without_format) * FL_FEATURE_WRITE_WITHOUT_FORMAT
                + u32::from(found.subgroups) * FL_FEATURE_SUBGROUPS
                + u32::from(found.integer_dot_product) * FL_FEATURE_DOT_PRODUCT
                + matrices.map_or(0, |(bit, _)| bit),
        );
        Ok(())
    })
}

/// What some features add to VkDeviceCreateInfo. It points into itself, so do not copy it.
#[repr(C)]
pub struct fl_device_extensions {
    pub struct_size: u32,
    pub version: u32,
    /// Add these to ppEnabledExtensionNames.
    pub names: [*const c_char; 8],
    pub name_count: u32,
    /// The start of the pNext chain.
    pub next: *const c_void,
    pub room: [u64; 32],
}

/// Enables those of `features` that are not in Vulkan 1.2 itself, in structs that it puts before the host's own chain,
/// `next`. A host that chains VkPhysicalDeviceVulkan13Features sets the fields itself instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_enable_extensions(
    features: fl_features,
    next: *const c_void,
    extensions: *mut fl_device_extensions,
) -> fl_result {
    const { assert!(size_of::<ExtensionFeatures>() <= size_of::<[u64; 32]>()) };
    // SAFETY: the caller's promise; the room is large enough, and aligned for pointers.
    guard(|| unsafe {
        let (features, filled) = (to_rust(features)?, fill("extensions", extensions)?);
        let room = out("extensions", filled.room.as_mut_ptr().cast())?.write(ExtensionFeatures::default());
        filled.next =
            features.enable_extensions(vk::DeviceCreateInfo { p_next: next, ..Default::default() }, room).p_next;
        filled.names.iter_mut().zip(features.extensions()).for_each(|(place, name)| *place = name.as_ptr());
        filled.name_count = features.extensions().count() as u32;
        Ok(())
    })
}
