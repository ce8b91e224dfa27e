//! Streams and the presenter on a real driver, above the layer that plays a display.

mod cadence;
mod faults;
mod pictures;
mod rig;
mod streams;
mod windows;
