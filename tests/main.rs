//! All the integration tests, in one binary.

mod city;
mod command_line;
mod files;
mod highway;
mod pictures;
mod rasteriser;
mod records;
mod replays;
mod sound;
mod stunt;
mod support;
#[cfg(feature = "window")]
mod window;
