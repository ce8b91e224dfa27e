//! framelift's C interface. `include/framelift.h` is generated from this crate, so its comments speak to C's readers.
//!
//! Every function asks the same of its caller: a pointer that is not null points to what its type says, and Vulkan
//! objects are as the Rust API's safety rules require.

#![allow(non_camel_case_types, reason = "these are the names in C")]
#![allow(missing_docs, reason = "a group of constants, or a plain field, is explained by its type")]
#![allow(clippy::missing_safety_doc, reason = "the rule is the same for all, and stands above")]

pub mod context;
pub mod device;
pub mod error;
pub mod generate;
mod handles;
pub mod image;
pub mod input;
pub mod pacing;
pub mod stream;
pub mod upscale;
