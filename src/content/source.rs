//! A file's bytes, read as text or RON, with errors that point into it.

use std::{borrow::Cow, fmt::Display, io::ErrorKind, ops::Range, path::Path};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ron::extensions::Extensions;
use serde::Serialize;

use super::{
    Error, Result,
    outline::Outline,
    tokens::{Token, all_tokens, identifier, tokens, value_start},
};
use crate::platform::files;

pub const MAX_FILE_BYTES: usize = 16 << 20;
/// How deeply `ron` may recurse.
pub const MAX_NESTING: usize = 128;

#[derive(Clone, Debug)]
pub struct Source {
    /// What errors call the file.
    pub label: String,
    pub bytes: Cow<'static, [u8]>,
}

impl Source {
    pub fn new(label: impl Display, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            label: label.to_string(),
            bytes: Cow::Owned(bytes.into()),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MAX_FILE_BYTES).map_err(|error| {
            let fault = match error.kind() {
                ErrorKind::FileTooLarge => "the file is larger than the limit of 16 MiB".into(),
                _ => format!("cannot read it: {error}"),
            };
            Error::in_file(path.display(), fault)
        })?;
        Ok(Self::new(path.display(), bytes))
    }

    /// The text, from UTF-8 or, after a byte order mark, UTF-16.
    pub fn text(&self) -> Cow<'_, str> {
        let text = encoding_rs::UTF_8.decode(&self.bytes).0;
        // A comment would never end in a file whose lines end with CR alone.
        if text.contains('\n') {
            text
        } else {
            text.replace('\r', "\n").into()
        }
    }

    /// The name before a RON file's first bracket, such as `Stunt` or `CarTuning`, which tells its kind.
    pub fn root_name(&self) -> String {
        let text = self.text();
        let value = &text[value_start(&text).unwrap_or(0)..];
        let name = tokens(value).next().filter(|token| !token.is_punctuation());
        name.map_or("", |token| identifier(token.text)).into()
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::in_file(&self.label, message)
    }

    /// An error that shows the line holding `span`, a range of bytes in [`Self::text`].
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Error {
        let text = self.text();
        // An error at the very end belongs to the last line that has anything on it.
        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let line_end = text[start..]
            .find(['\r', '\n'])
            .map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);

        let before = &text[..start];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;

        let snippet = Snippet::source(&*text).annotation(AnnotationKind::Primary.span(start..end));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::new(format!(
            "{}:{line}:{column}: {message}\n{excerpt}",
            self.label
        ))
    }

    /// An error that points at the first use of the string `name`.
    pub fn error_at_name(&self, name: &str, message: impl Display) -> Error {
        let is_match = |token: &Token| token.is_string() && token.unquoted() == name;
        self.error_at_first(is_match, &format!("\"{name}\""), message)
    }

    /// An error that points at the first use of an identifier.
    pub fn error_at_word(&self, word: &str, message: impl Display) -> Error {
        self.error_at_first(|token| identifier(token.text) == word, word, message)
    }

    /// Points at the first token that matches. Failing that, as in XML, points at the first `spelling`.
    fn error_at_first(
        &self,
        is_match: impl Fn(&Token) -> bool,
        spelling: &str,
        message: impl Display,
    ) -> Error {
        let text = self.text();
        if let Some(token) = tokens(&text).find(is_match) {
            return self.error_at(token.span(), message);
        }
        match text.find(spelling) {
            Some(start) => self.error_at(start..start + spelling.len(), message),
            None => self.error(message),
        }
    }

    /// An error that points at a top-level field, or at the file's start if it leaves that out.
    pub fn error_at_field(&self, field: &str, message: impl Display) -> Error {
        let root = Outline::of(&self.text()).unwrap_or_default();
        let part = root.field(field).unwrap_or(&root);
        self.error_at(part.start..part.span.end, message)
    }

    /// An error that points at one element of the list in a top-level field.
    pub fn error_at_entry(&self, field: &str, index: usize, message: impl Display) -> Error {
        let root = Outline::of(&self.text()).unwrap_or_default();
        match root.field(field).and_then(|list| list.parts.get(index)) {
            Some(element) => self.error_at(element.span.clone(), message),
            None => self.error(message),
        }
    }
}

/// The game's dialect of RON, which needs no `Some`, and no second brackets in `Left(degrees: 90)`.
pub fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(MAX_NESTING)
}

/// Tidy RON, with everything below `depth` levels kept on one line, and no `.0` on whole numbers.
pub fn to_ron<T: Serialize>(value: &T, depth: usize) -> Result<String> {
    let style = ron::ser::PrettyConfig::new()
        .depth_limit(depth)
        .new_line("\n");
    let text = ron_options()
        .to_string_pretty(value, style)
        .map_err(Error::new)?;

    let mut tidy = String::with_capacity(text.len() + 1);
    for token in all_tokens(&text) {
        // A string or a character ends in its quote, so only numbers lose anything.
        tidy += token.text.strip_suffix(".0").unwrap_or(token.text);
    }
    tidy.push('\n');
    Ok(tidy)
}
