//! All the integration tests, in one binary.

mod allocations;
mod city;
mod command_line;
mod docs;
mod files;
mod fuzz;
mod highway;
#[cfg(feature = "window")]
mod interface;
mod kept;
#[cfg(unix)]
mod limits;
mod pictures;
mod rally;
mod rasteriser;
mod records;
mod reference;
mod replays;
mod sound;
mod stunt;
mod support;
#[cfg(feature = "window")]
mod window;
