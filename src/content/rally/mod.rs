//! The files of the rally mode.

pub mod landscape;
pub mod map;
pub mod mosaic;
pub mod terrain;
pub mod tiled;
