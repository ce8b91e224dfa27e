//! framelift's C interface. `include/framelift.h` is generated from this crate, so its comments speak to C's readers.
//!
//! Every function asks the same of its caller: a pointer that is not null points to what its type says, and Vulkan
//! objects are as the Rust API's safety rules require.
//!
//! An effect joins with a module of its own, of which `sharpen.rs` is the smallest:
//!
//! 1. A `*_desc` and a `*_frame` struct that begin with `struct_size` and `version`, and in which zero is the default.
//! 2. A create function on `context::create`, and a recording one on `context::record`; `context::inspect` reaches its
//!    report. Retiring, status and destroying are shared.
//! 3. A `pub mod` line below, a line for each struct in `tests/abi/header.rs`, and a row in `docs/c.md`.
//! 4. `UPDATE_HEADER=1 cargo test -p framelift-capi header`, which also settles a merge conflict in the header.

#![allow(non_camel_case_types, reason = "these are the names in C")]
#![allow(missing_docs, reason = "a group of constants, or a plain field, is explained by its type")]
#![allow(clippy::missing_safety_doc, reason = "the rule is the same for all, and stands above")]

pub mod catalog;
pub mod check;
pub mod compose;
pub mod context;
pub mod cuts;
pub mod denoise;
pub mod device;
pub mod error;
pub mod features;
pub mod flow;
pub mod generate;
pub mod governor;
mod handles;
pub mod image;
pub mod input;
pub mod metal;
pub mod pacing;
pub mod pacing_stats;
pub mod presenter;
pub mod queue;
pub mod radiance;
pub mod reactive;
pub mod sharpen;
pub mod stream;
pub mod swapchain;
pub mod upscale;
pub mod weights;
