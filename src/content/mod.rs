//! What files say: their types, their validation, and where they are found.

pub mod budget;
pub mod campaign;
pub mod car;
pub mod city;
pub mod colour;
mod diagnosis;
pub mod environment;
pub mod error;
pub mod font;
pub mod grid;
pub mod highway;
pub mod icon;
pub mod image;
mod inherit;
pub mod kart;
pub mod library;
pub mod livery;
pub mod map;
pub mod medals;
pub mod model;
pub mod motion;
pub mod music;
pub mod name;
pub mod number;
pub mod outline;
mod parse;
pub mod patch;
mod phrase;
pub mod pixels;
pub mod planar;
pub mod rally;
mod repeated_keys;
pub mod rivals;
pub mod sealed;
mod side;
pub mod sound;
pub mod source;
pub mod stunt;
pub mod texture;
mod tokens;
pub mod tuning;
pub mod watchlist;

pub use colour::Colour;
pub use error::{Error, Result};
pub use library::{Library, Loader};
pub use name::Name;
pub use side::Side;
pub use source::Source;

/// For serde's `skip_serializing_if`, so that a written file leaves out fields at their defaults.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A serde default.
fn yes() -> bool {
    true
}

/// A serde default, for any type of number.
fn one<T: From<u8>>() -> T {
    T::from(1)
}
