//! What is particular to this back end. The effects' own tests run on it with `FRAMELIFT_TEST_BACKEND=wgpu`.

mod context;
mod host;
mod metal;
mod stream;
mod translation;
