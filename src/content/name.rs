//! The name of a piece of content, which can never lead out of its folder.

use std::{fmt, ops::Deref};

use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 64;

/// Text of up to 64 letters, digits, spaces, `-` and `_`. A file's name has no folder or ending.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Name(String);

impl Name {
    /// Itself, and then `NAME-2`, `NAME-3` and so on, to find one that is free.
    pub fn numbered(&self) -> impl Iterator<Item = Self> {
        std::iter::once(self.clone())
            .chain((2_u32..).map(move |number| Self::like(&format!("{self}-{number}"))))
    }

    /// The nearest valid name to any text.
    pub fn like(text: &str) -> Self {
        let name: String = text
            .trim()
            .chars()
            .take(MAX_LENGTH)
            .map(|c| if allowed(c) { c } else { '_' })
            .collect();
        Self(if name.is_empty() {
            "unnamed".into()
        } else {
            name
        })
    }
}

fn allowed(c: char) -> bool {
    c.is_alphanumeric() || "-_ ".contains(c)
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if (1..=MAX_LENGTH).contains(&text.chars().count()) && text.chars().all(allowed) {
            Ok(Self(text))
        } else {
            super::number::refuse(
                Self::like(&text),
                format!(
                    "expected a name of up to {MAX_LENGTH} letters, digits, spaces, `-` and `_`, with no folder or ending"
                ),
            )
        }
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
