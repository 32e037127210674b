//! Reads RON into a type. After an error it goes on to find the file's others, so that they can all
//! be mended at once.

use std::ops::Range;

use ron::error::{Position, SpannedError};
use serde::de::DeserializeOwned;

use super::{
    Error, Result, Source,
    diagnosis::diagnose,
    number::forgiving,
    outline::{Document, Outline},
    patch::Patch,
    repeated_keys::repeated_keys,
    source::ron_options,
};

const MAX_ERRORS: usize = 30;
/// Each further error takes another pass over the text, so a large file reports fewer.
const MAX_BYTES_REREAD: usize = 4 << 20;

impl Source {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_patched(Patch::default())
    }

    /// Reads the text as a patch leaves it. Errors point into the unpatched file.
    pub fn parse_patched<T: DeserializeOwned>(&self, patch: Patch) -> Result<T> {
        let text = self.text();
        let first_try = ron_options().from_str(&patch.apply(&text));
        let value = match first_try {
            Ok(value) => value,
            Err(_) => {
                let unwrapped = Document::parse(&text).unwrapped(&text);
                Recovery::new(self, &unwrapped, patch).parse()?
            }
        };

        let errors: Vec<Error> = repeated_keys(&text)
            .take(max_errors(&text))
            .map(|key| self.error_at(key.span(), repeated(key.text)))
            .collect();
        if errors.is_empty() {
            Ok(value)
        } else {
            Err(joined(errors))
        }
    }
}

/// The message for a map key or a struct field that is written twice.
pub fn repeated(key: &str) -> String {
    format!("`{key}` is repeated; merge the two, or remove one")
}

/// Error recovery: reads a text again and again, each time with the last error worked round.
struct Recovery<'a> {
    source: &'a Source,
    /// It has the same offsets as the source's text.
    text: &'a str,
    patch: Patch,
    /// How many values that are out of range have been reported, and are now let through.
    forgiven: usize,
    /// The faulty fields that the patch takes out.
    removed_fields: Vec<String>,
}

impl<'a> Recovery<'a> {
    fn new(source: &'a Source, text: &'a str, patch: Patch) -> Self {
        Self {
            source,
            text,
            patch,
            forgiven: 0,
            removed_fields: Vec::new(),
        }
    }

    fn parse<T: DeserializeOwned>(mut self) -> Result<T> {
        let mut errors = Vec::new();
        while errors.len() < max_errors(self.text) {
            let patched = self.patch.apply(self.text);
            let attempt = forgiving(self.forgiven, || ron_options().from_str(&patched));
            let error = match attempt.result {
                Ok(value) if errors.is_empty() => return Ok(value),
                Ok(_) => break,
                Err(error) if self.misses_removed_field(&error) => break,
                Err(error) => error,
            };

            let diagnosis = diagnose(&error.code, &patched, byte_span(&error, &patched));
            let span = self.patch.original_span(diagnosis.span.clone());
            errors.push(self.source.error_at(span.clone(), diagnosis.message));

            let is_as_written = self.text.get(span.clone()) == patched.get(diagnosis.span);
            if let Some(correction) = diagnosis.correction.filter(|_| is_as_written) {
                self.patch.replace(span, correction);
            } else if attempt.refused_a_value {
                self.forgiven += 1;
            } else if matches!(error.code, ron::Error::MissingStructField { .. })
                || !self.remove_field_at(span.start)
            {
                break;
            }
        }
        Err(joined(errors))
    }

    fn misses_removed_field(&self, error: &SpannedError) -> bool {
        match error.code {
            ron::Error::MissingStructField { field, .. } => {
                self.removed_fields.iter().any(|name| name == field)
            }
            _ => false,
        }
    }

    /// Takes out the field at an offset, unless it has fields of its own. Returns whether it did.
    fn remove_field_at(&mut self, offset: usize) -> bool {
        if self.text.len() > MAX_BYTES_REREAD {
            return false;
        }
        let root = Outline::of(self.text).unwrap_or_default();
        let Some(field) = root.field_at(offset) else {
            return false;
        };
        if field.parts.iter().any(Outline::is_field) {
            return false;
        }
        self.patch.remove(self.text, field);
        self.removed_fields.push(field.name.clone());
        true
    }
}

fn max_errors(text: &str) -> usize {
    MAX_BYTES_REREAD.div_ceil(text.len().max(1)).min(MAX_ERRORS)
}

fn joined(mut errors: Vec<Error>) -> Error {
    errors.dedup();
    let messages: Vec<String> = errors.iter().map(Error::to_string).collect();
    Error::new(messages.join("\n"))
}

/// The bytes that an error covers, without the whitespace that `ron` counts in before them.
fn byte_span(error: &SpannedError, text: &str) -> Range<usize> {
    let end = byte_offset(error.span.end, text);
    let start = byte_offset(error.span.start, text).min(end);
    end - text[start..end].trim_start().len()..end
}

fn byte_offset(position: Position, text: &str) -> usize {
    let lines_above = text.split_inclusive('\n').take(position.line - 1);
    let line_start: usize = lines_above.map(str::len).sum();
    let characters_before = text[line_start..].chars().take(position.col - 1);
    line_start + characters_before.map(char::len_utf8).sum::<usize>()
}
