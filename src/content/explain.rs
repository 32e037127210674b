//! Reads RON, and on a fault goes on to find the file's others, so that they can all be mended at once.

use std::ops::Range;

use ron::{
    Error::{
        ExceededRecursionLimit, MissingStructField, NoSuchEnumVariant, NoSuchStructField,
        SuggestRawIdentifier,
    },
    error::SpannedError,
};
use serde::de::DeserializeOwned;

use super::{
    Error, Result, Source,
    error::{likest, suggestion},
    number::forgiving,
    outline::Outline,
    patch::Patch,
    source::{MAX_NESTING, ron_options},
};

const MAX_ERRORS: usize = 30;
/// Each further fault takes another reading, so a large file gets fewer.
const MAX_BYTES_READ: usize = 4 << 20;

impl Source {
    /// Reads the text as a patch leaves it. Errors point into the file as it is.
    pub fn parse_patched<T: DeserializeOwned>(&self, mut patch: Patch) -> Result<T> {
        let (text, mut errors, mut forgiven, mut removed) =
            (self.text(), Vec::new(), 0, Vec::new());
        while errors.is_empty()
            || (errors.len() < MAX_ERRORS && errors.len() * text.len() < MAX_BYTES_READ)
        {
            let patched = patch.apply(&text);
            let (error, is_bad_value) =
                match forgiving(forgiven, || ron_options().from_str(&patched)) {
                    (Ok(value), _) if errors.is_empty() => return Ok(value),
                    (Ok(_), _) => break,
                    (
                        Err(SpannedError {
                            code: MissingStructField { field, .. },
                            ..
                        }),
                        _,
                    ) if removed.iter().any(|name| name == field) => {
                        break;
                    }
                    (Err(error), is_bad_value) => (error, is_bad_value),
                };
            let span = span_of(&error, &patched);
            let span = patch.original(span.start)..patch.original(span.end);
            errors.push(
                self.error_at(span.clone(), message(&error.code, &text, span.end))
                    .to_string(),
            );
            let meant = match &error.code {
                NoSuchEnumVariant {
                    expected, found, ..
                }
                | NoSuchStructField {
                    expected, found, ..
                } if text.get(span.clone()) == Some(found) => {
                    likest(found, expected.iter().copied())
                }
                _ => None,
            };
            match meant {
                _ if is_bad_value => forgiven += 1,
                Some(word) => patch.replace(span, word),
                None if text.len() > MAX_BYTES_READ
                    || matches!(error.code, MissingStructField { .. }) =>
                {
                    break;
                }
                None => {
                    let whole = Outline::of(&text).unwrap_or_default();
                    let Some(field) = whole
                        .field_at(span.start)
                        .filter(|field| field.parts.iter().all(|part| part.name.is_empty()))
                    else {
                        break;
                    };
                    patch.remove(&text, field);
                    removed.push(field.name.clone());
                }
            }
        }
        errors.dedup();
        Err(Error::new(errors.join("\n")))
    }
}

fn span_of(error: &SpannedError, text: &str) -> Range<usize> {
    let offset = |position: &ron::error::Position| {
        let line: usize = text
            .split_inclusive('\n')
            .take(position.line - 1)
            .map(str::len)
            .sum();
        line + text[line..]
            .chars()
            .take(position.col - 1)
            .map(char::len_utf8)
            .sum::<usize>()
    };
    let (start, end) = (offset(&error.span.start), offset(&error.span.end));
    end - text[start.min(end)..end].trim_start().len()..end
}

fn message(code: &ron::Error, text: &str, end: usize) -> String {
    let hint = typing_hint(text, text.floor_char_boundary(end));
    match code {
        SuggestRawIdentifier(found) => {
            format!("expected a field's name, as in `degrees: 90`, but found `{found}`{hint}")
        }
        ExceededRecursionLimit => format!("this is nested more than {MAX_NESTING} levels deep"),
        NoSuchEnumVariant {
            expected, found, ..
        }
        | NoSuchStructField {
            expected, found, ..
        } => {
            format!("{code}{}", suggestion(found, expected.iter().copied()))
        }
        code => format!("{code}{hint}"),
    }
}

/// Names the habits of word processors and other languages that RON does not accept.
fn typing_hint(text: &str, at: usize) -> &'static str {
    let (before, after) = text.split_at(at);
    let next = after.chars().next().unwrap_or(' ');
    let number_start = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let after_digit_and_comma = number_start
        .strip_suffix(',')
        .is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    match next {
        '“' | '”' | '„' | '‘' | '’' => "; use straight quotes, not curly ones",
        '\u{a0}' => "; this is a no-break space, not a plain one",
        '−' | '–' => "; write a minus sign as a plain hyphen",
        '\0' => "; if this is UTF-16, save it with a byte order mark or as UTF-8",
        _ if after_digit_and_comma
            && (next.is_ascii_digit() || number_start.len() < before.len()) =>
        {
            "; write decimals with a point, not a comma"
        }
        _ => "",
    }
}
