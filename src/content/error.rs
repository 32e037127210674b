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

/// The Jaro-Winkler similarity above which one word may be a misspelling of another.
const MIN_SIMILARITY: f64 = 0.8;
/// Only the start of a longer word is compared, which bounds the time that it takes.
const MAX_COMPARED_CHARS: usize = 100;

/// "; did you mean `x`?" for the known word that is closest to `word`, or nothing if none is close.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match closest(word, known) {
        Some(other) => format!("; did you mean `{other}`?"),
        None => String::new(),
    }
}

/// The known word that `word` is most likely a misspelling of, ignoring letter case.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word
        .to_lowercase()
        .chars()
        .take(MAX_COMPARED_CHARS)
        .collect();
    known
        .into_iter()
        .map(|other| (strsim::jaro_winkler(&word, &other.to_lowercase()), other))
        .filter(|&(similarity, _)| similarity > MIN_SIMILARITY)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, other)| other)
}
