//! All the integration tests, in one binary.

mod allocations;
mod budget;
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
mod names;
mod outputs;
mod pictures;
mod rally;
mod rasteriser;
mod records;
mod reference;
mod reloads;
mod replays;
mod ron_files;
mod sound;
mod stunt;
mod support;
#[cfg(feature = "window")]
mod window;
