//! The files of the city mode.

pub mod character;
pub mod loose;
pub mod map;
pub mod piece;
pub mod street;
pub mod trackside;
