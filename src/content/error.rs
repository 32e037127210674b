//! The error that a person reads: what is wrong, and where.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

/// A finished message, the same on screen and on the command line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    /// A fault of a whole file, or of one that has no lines.
    pub fn in_file(file: impl Display, message: impl Display) -> Self {
        Self(format!("{file}: {message}"))
    }
}

/// "; did you mean `x`?" for the known word that is most like `word`, if any is close.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    likest(word, known).map_or_else(String::new, |other| format!("; did you mean `{other}`?"))
}

pub fn likest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let scored = known
        .into_iter()
        .map(|other| (strsim::jaro_winkler(&word, &other.to_lowercase()), other));
    scored
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, other)| other)
}
