//! A file's bytes, read as text or RON, with errors that point into it.

use std::{borrow::Cow, fmt::Display, fs::File, io::Read, ops::Range, path::Path};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ron::{error::SpannedError, extensions::Extensions};
use serde::{Serialize, de::DeserializeOwned};

use super::{Error, Result, error::suggestion, outline::Outline};

pub const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_NESTING: usize = 128;

#[derive(Clone, Debug)]
pub struct Source {
    /// What errors call the file.
    pub label: String,
    pub bytes: Cow<'static, [u8]>,
}

impl Source {
    pub fn new(label: impl Display, bytes: impl Into<Vec<u8>>) -> Self {
        Self { label: label.to_string(), bytes: Cow::Owned(bytes.into()) }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::in_file(path.display(), format!("cannot read it: {error}")))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Error::in_file(path.display(), "the file is larger than the limit of 16 MiB"));
        }
        Ok(Self::new(path.display(), bytes))
    }

    /// The text, from UTF-8 or, after a byte order mark, UTF-16.
    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        ron_options().from_str(&self.text()).map_err(|error| self.explain(&error))
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::in_file(&self.label, message)
    }

    /// An error that shows the line holding `span`, a range of bytes in [`Self::text`].
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Error {
        let text = self.text();
        // An error at the very end belongs to the last line that has anything on it.
        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);
        let line = text[..start].matches('\n').count() + 1;
        let column = text[..start].chars().rev().take_while(|&c| c != '\n').count() + 1;
        let snippet = Snippet::source(&*text).annotation(AnnotationKind::Primary.span(start..end));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::new(format!("{}:{line}:{column}: {message}\n{excerpt}", self.label))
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
        let code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
        match code.filter_map(|line| Some(line.as_ptr().addr() - text.as_ptr().addr() + line.find(word)?)).next() {
            Some(start) => self.error_at(start..start + word.len(), message),
            None => self.error(message),
        }
    }

    /// An error that points at one entry, counted from 0, of the list in one of the file's own fields.
    pub fn error_at_entry(&self, field: &str, number: usize, message: impl Display) -> Error {
        match Outline::of(&self.text()).and_then(|outline| Some(outline.field(field)?.parts.get(number)?.span.clone()))
        {
            Some(span) => self.error_at(span, message),
            None => self.error(message),
        }
    }

    fn explain(&self, error: &SpannedError) -> Error {
        use ron::Error::{ExceededRecursionLimit, NoSuchEnumVariant, NoSuchStructField, SuggestRawIdentifier};
        let text = self.text();
        let offset = |position: &ron::error::Position| {
            let line: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
            line + text[line..].chars().take(position.col - 1).map(char::len_utf8).sum::<usize>()
        };
        let (start, end) = (offset(&error.span.start), offset(&error.span.end));
        let start = end - text[start.min(end)..end].trim_start().len();
        let message = match &error.code {
            SuggestRawIdentifier(found) => {
                format!("expected a field's name, as in `degrees: 90`, but found `{found}`{}", typing_hint(&text, end))
            }
            ExceededRecursionLimit => format!("this is nested more than {MAX_NESTING} levels deep"),
            NoSuchEnumVariant { expected, found, .. } | NoSuchStructField { expected, found, .. } => {
                format!("{}{}", error.code, suggestion(found, expected.iter().copied()))
            }
            code => format!("{code}{}", typing_hint(&text, end)),
        };
        self.error_at(start..end, message)
    }
}

/// Names the habits of word processors and other languages that RON does not accept.
fn typing_hint(text: &str, at: usize) -> &'static str {
    let (before, after) = text.split_at(at);
    let next = after.chars().next().unwrap_or(' ');
    let number_start = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let after_digit_and_comma =
        number_start.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    match next {
        '“' | '”' | '„' | '‘' | '’' => "; use straight quotes, not curly ones",
        '\u{a0}' => "; this is a no-break space, not a plain one",
        '−' | '–' => "; write a minus sign as a plain hyphen",
        '\0' => "; if this is UTF-16, save it with a byte order mark or as UTF-8",
        _ if after_digit_and_comma && (next.is_ascii_digit() || number_start.len() < before.len()) => {
            "; write decimals with a point, not a comma"
        }
        _ => "",
    }
}

pub fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(MAX_NESTING)
}

/// Tidy RON, with everything below `depth` levels kept on one line.
pub fn to_ron<T: Serialize>(value: &T, depth: usize) -> Result<String> {
    let style = ron::ser::PrettyConfig::new().depth_limit(depth).new_line("\n");
    ron_options().to_string_pretty(value, style).map(|text| text + "\n").map_err(Error::new)
}
