//! The race itself, at 100 ticks a second: input, cars, gates, replays and computer drivers.
//!
//! The same course, setup and inputs give the same state, bit for bit, on every machine.

pub mod city;
pub mod classification;
pub mod daily;
pub mod drift;
pub mod driver;
pub mod events;
pub mod gates;
pub mod highway;
pub mod input;
pub mod kart;
pub mod loaded_map;
mod motion;
pub mod pack;
mod pedals;
pub mod planar;
pub mod progress;
pub mod race;
pub mod rally;
pub mod replay;
pub mod script;
pub mod series;
pub mod setup;
mod slopes;
mod standings;
pub mod state;
pub mod stunt;
pub mod telemetry;
pub mod tyres;

pub use input::Input;
pub use motion::{Motion, Pose};
pub use race::{CarRef, Race};
pub use setup::{MAX_SEATS, Rivals, Seat, Setup};

pub const TICKS_PER_SECOND: u32 = 100;
pub const TICK_SECONDS: f64 = 1.0 / TICKS_PER_SECOND as f64;
pub const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// Two hours: the longest that a race or a replay lasts.
pub const MAX_TICKS: u32 = 2 * 3600 * TICKS_PER_SECOND;
/// km/h in one m/s.
pub const KMH: f64 = 3.6;

/// The nearest whole number of ticks to a time that is not negative.
pub fn ticks_in(seconds: f64) -> u32 {
    (seconds * f64::from(TICKS_PER_SECOND) + 0.5) as u32
}
