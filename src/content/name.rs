//! The name of a piece of content, which can never lead out of its folder, and the characters that no name may hold.

use std::{fmt, iter, ops::Deref};

use serde::{Deserialize, Serialize};

use super::number::refuse;

const MAX_LENGTH: usize = 64;
/// These make a path, or cannot be in a file's name on Windows.
const RESERVED: &str = "/\\:*?\"<>|";

/// A file's name with no folder or ending: up to 64 characters, with no dot first, and no slash, colon, double quote or other that Windows forbids.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Name(String);

impl Name {
    /// The nearest valid name to any text.
    pub fn like(text: &str) -> Self {
        let mut name = String::new();
        let mut is_leading_dot = true;
        for c in text.trim().chars().take(MAX_LENGTH) {
            is_leading_dot &= c == '.';
            let is_kept = is_allowed(c) && !is_leading_dot;
            name.push(if is_kept { c } else { '_' });
        }
        if name.is_empty() {
            name.push_str("unnamed");
        }
        Self(name)
    }

    /// Why this text is no name, or `None` if it is one.
    pub fn fault(text: &str) -> Option<String> {
        if !(1..=MAX_LENGTH).contains(&text.chars().count()) {
            return Some(format!("a name has 1 to {MAX_LENGTH} characters"));
        }
        if let Some(c) = text.chars().find(|&c| !is_allowed(c)) {
            return Some(format!("a name cannot hold {c:?}"));
        }
        if text.starts_with('.') {
            return Some("a name cannot start with a dot".into());
        }
        None
    }

    /// Itself, and then `NAME-2`, `NAME-3` and so on, to find one that is free.
    pub fn numbered(&self) -> impl Iterator<Item = Self> {
        let with_number = |number: u32| {
            let suffix = format!("-{number}");
            let stem: String = self.chars().take(MAX_LENGTH - suffix.len()).collect();
            Self(stem + &suffix)
        };
        iter::once(self.clone()).chain((2..).map(with_number))
    }

    /// With `_` in place of all but letters, digits, spaces and `-`.
    pub fn without_punctuation(&self) -> Self {
        let is_punctuation = |c: char| !c.is_alphanumeric() && c != ' ' && c != '-';
        Self(self.replace(is_punctuation, "_"))
    }

    /// Windows and macOS keep two such names in one file.
    pub fn eq_ignoring_case(&self, other: &Self) -> bool {
        self.to_lowercase() == other.to_lowercase()
    }
}

fn is_allowed(c: char) -> bool {
    !RESERVED.contains(c) && !is_control(c)
}

/// Whether a character steers how text is shown: it breaks the line, commands a terminal, or sets the writing direction.
pub fn is_control(c: char) -> bool {
    let is_separator = matches!(c, '\u{2028}' | '\u{2029}');
    let is_directional = matches!(
        c,
        '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
    );
    c.is_control() || is_separator || is_directional
}

/// Any text as one line that is safe to print. Tabs and line breaks become spaces, and other controls U+FFFD.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| is_control(c) && c.is_whitespace(), " ")
        .replace(is_control, "\u{fffd}")
}

/// A name or a path as one word of a shell command.
pub fn shell_quoted(text: impl fmt::Display) -> String {
    format!("'{}'", text.to_string().replace('\'', r"'\''"))
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Self::fault(&text) {
            None => Ok(Self(text)),
            Some(fault) => refuse(
                Self::like(&text),
                format!("expected a name, with no folder or ending: {fault}"),
            ),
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
