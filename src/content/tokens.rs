//! The tokens of a RON text, from `ron2`'s lexer. Any text can be split, however malformed.
//!
//! `ron2`'s parser is not used. It refuses RON that `ron` reads, such as `.5` and `Some(1,)`,
//! and it can exhaust memory on a deeply nested text.

use std::{borrow::Cow, ops::Range};

use ron2::__internal::Lexer;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its offset in the whole text, in bytes.
    pub start: usize,
    /// Whether it is whitespace or a comment.
    pub is_trivia: bool,
}

impl<'a> Token<'a> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_comment(self) -> bool {
        self.is_trivia && self.text.starts_with('/')
    }

    pub fn is_string(self) -> bool {
        self.text.trim_start_matches(['r', '#']).starts_with('"')
    }

    pub fn is_punctuation(self) -> bool {
        matches!(self.text, "(" | ")" | "[" | "]" | "{" | "}" | "," | ":")
    }

    /// What a string, a character or an identifier says, without its quotes, escapes or `r#`.
    pub fn unquoted(self) -> Cow<'a, str> {
        let decoded = if self.is_string() {
            ron::from_str::<String>(self.text).ok()
        } else if self.text.starts_with('\'') {
            ron::from_str::<char>(self.text).ok().map(String::from)
        } else {
            None
        };
        decoded.map_or(identifier(self.text).into(), Cow::Owned)
    }
}

/// Every token, including whitespace and comments.
pub fn all_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    Lexer::new(text)
        .with_trivia(true)
        .map(|token| Token {
            text: token.text,
            start: token.span.start_offset,
            is_trivia: token.kind.is_trivia(),
        })
        // The lexer ends with an empty token.
        .take_while(|token| !token.text.is_empty())
}

/// The tokens that carry meaning: all but whitespace and comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    all_tokens(text).filter(|token| !token.is_trivia)
}

/// An identifier without the `r#` of its raw form.
pub fn identifier(text: &str) -> &str {
    text.strip_prefix("r#").unwrap_or(text)
}

/// Where the text's value starts, after its attributes. `None` if those are malformed.
pub fn value_start(text: &str) -> Option<usize> {
    let deserializer = ron::Deserializer::from_str(text).ok()?;
    Some(text.len() - deserializer.remainder().len())
}
