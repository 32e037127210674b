//! A file's bytes, read as text or RON, with errors that point into it.

use std::{borrow::Cow, fmt::Display, fs::File, io::Read, ops::Range, path::Path};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ron::extensions::Extensions;
use serde::{Serialize, de::DeserializeOwned};

use super::{Error, Result, outline::Outline, patch::Patch};

pub const MAX_FILE_BYTES: usize = 16 << 20;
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
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::in_file(path.display(), format!("cannot read it: {error}")))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Error::in_file(
                path.display(),
                "the file is larger than the limit of 16 MiB",
            ));
        }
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

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_patched(Patch::default())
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
        let line = text[..start].matches('\n').count() + 1;
        let column = text[..start]
            .chars()
            .rev()
            .take_while(|&c| c != '\n')
            .count()
            + 1;
        let snippet = Snippet::source(&*text).annotation(AnnotationKind::Primary.span(start..end));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::new(format!(
            "{}:{line}:{column}: {message}\n{excerpt}",
            self.label
        ))
    }

    /// An error that points at the first use of the string `name`.
    pub fn error_at_name(&self, name: &str, message: impl Display) -> Error {
        match self.text().find(&format!("\"{name}\"")) {
            Some(start) => self.error_at(start..start + name.len() + 2, message),
            None => self.error(message),
        }
    }

    /// An error that points at the first use of a word outside comments.
    pub fn error_at_word(&self, word: &str, message: impl Display) -> Error {
        let text = self.text();
        let code = text
            .lines()
            .map(|line| line.split("//").next().unwrap_or(line));
        match code
            .filter_map(|line| Some(line.as_ptr().addr() - text.as_ptr().addr() + line.find(word)?))
            .next()
        {
            Some(start) => self.error_at(start..start + word.len(), message),
            None => self.error(message),
        }
    }

    /// An error that points at one of the file's own fields, or at its start if it leaves that out.
    pub fn error_at_field(&self, field: &str, message: impl Display) -> Error {
        let whole = Outline::of(&self.text()).unwrap_or_default();
        let part = whole.field(field).unwrap_or(&whole);
        self.error_at(part.start..part.span.end, message)
    }

    /// An error that points at one entry, counted from 0, of the list in one of the file's own fields.
    pub fn error_at_entry(&self, field: &str, number: usize, message: impl Display) -> Error {
        match Outline::of(&self.text())
            .and_then(|outline| Some(outline.field(field)?.parts.get(number)?.span.clone()))
        {
            Some(span) => self.error_at(span, message),
            None => self.error(message),
        }
    }
}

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
    ron_options()
        .to_string_pretty(value, style)
        .map(|text| without_points(&text) + "\n")
        .map_err(Error::new)
}

fn without_points(text: &str) -> String {
    let (mut tidy, mut is_quoted, mut is_escaped) =
        (String::with_capacity(text.len()), false, false);
    for letter in text.chars() {
        if !is_quoted && ",)]\n".contains(letter) && tidy.ends_with(".0") {
            tidy.truncate(tidy.len() - 2);
        }
        (is_quoted, is_escaped) = (
            is_quoted != (letter == '"' && !is_escaped),
            letter == '\\' && !is_escaped,
        );
        tidy.push(letter);
    }
    tidy
}
