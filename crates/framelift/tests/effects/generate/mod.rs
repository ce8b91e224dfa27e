//! Frame generation and optical flow.

mod chain;
mod colors;
mod cuts;
mod flow;
mod forward;
mod history;
mod hud;
mod inputs;
mod learned;
mod motion;
mod paths;
mod refusals;
mod regions;
mod rig;
mod world;
