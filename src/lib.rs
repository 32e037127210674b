//! Overdraw, an arcade racer whose every pixel is drawn by the CPU.
//!
//! Each module imports only from those above it in this list. `docs/architecture.md` has the whole picture.

pub mod platform;

pub mod content;

pub mod world;

pub mod sim;

pub mod scene;

pub mod render;

pub mod sound;

pub mod store;

#[cfg(feature = "window")]
pub mod game;

pub mod cli;
