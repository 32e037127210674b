//! The place in a map's file that something was built from, so that an error can point at it.

use std::fmt::Display;

use crate::content::{Error, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// One of the map's own fields.
    Field(&'static str),
    /// An entry, counted from 0, of the list in one of the map's own fields.
    Entry(&'static str, usize),
}

impl Origin {
    /// The message also names the place, since a packed or imported map has no line to show.
    pub fn error(self, source: &Source, message: impl Display) -> Error {
        match self {
            Self::Field(field) if source.bytes.is_empty() => {
                source.error(format!("`{field}`: {message}"))
            }
            Self::Field(field) => source.error_at_field(field, format!("`{field}`: {message}")),
            Self::Entry(field, index) => {
                let message = format!("entry {} of `{field}`: {message}", index + 1);
                source.error_at_entry(field, index, message)
            }
        }
    }
}
