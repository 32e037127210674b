//! All the integration tests, in one binary.

mod allocations;
mod budget;
mod cars;
mod circuits;
mod city;
mod command_line;
mod cups;
mod cuts;
mod daily;
mod docs;
mod files;
mod fonts;
mod full_picture;
mod fuzz;
mod highway;
#[cfg(feature = "window")]
mod interface;
mod karts;
mod kept;
#[cfg(unix)]
mod limits;
mod motions;
mod names;
mod numbers;
mod outputs;
mod pictures;
mod platform;
mod rally;
mod rasteriser;
mod records;
mod reference;
mod reloads;
mod replays;
mod respawns;
mod rivals;
mod rollback;
mod ron_files;
mod seats;
mod sound;
mod split_screen;
mod stunt;
mod support;
mod trackside;
mod warnings;
#[cfg(feature = "window")]
mod window;
