//! The files of the highway mode.

pub mod map;
pub mod theme;
pub mod tuning;
