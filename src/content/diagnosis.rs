//! Turns `ron`'s errors into messages that name the slip, and moves them to where it was made.

use std::ops::Range;

use ron::Error as RonError;

use super::{
    error::{closest, suggestion},
    parse::repeated,
    source::MAX_NESTING,
    tokens::tokens,
};

pub struct Diagnosis {
    pub span: Range<usize>,
    pub message: String,
    /// What the writer probably meant in place of `span`.
    pub correction: Option<String>,
}

impl Diagnosis {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            correction: None,
        }
    }
}

/// `span` is what `ron` read last, so it ends where reading stopped.
pub fn diagnose(error: &RonError, text: &str, span: Range<usize>) -> Diagnosis {
    if let Some(diagnosis) = decimal_for_integer(error, text, span.end) {
        return diagnosis;
    }
    let hint = typing_hint(text, span.end);
    if hint.is_empty()
        && let Some(diagnosis) = punctuation_slip(error, text, span.end)
    {
        return diagnosis;
    }

    let message = match error {
        RonError::NoSuchEnumVariant {
            expected, found, ..
        }
        | RonError::NoSuchStructField {
            expected, found, ..
        } => {
            let known = expected.iter().copied();
            let is_at_name = text[span.clone()] == *found;
            return Diagnosis {
                span,
                message: format!("{error}{}", suggestion(found, known.clone())),
                correction: closest(found, known)
                    .filter(|_| is_at_name)
                    .map(String::from),
            };
        }
        RonError::DuplicateStructField { field, .. } => repeated(field),
        RonError::ExceededRecursionLimit => {
            format!("this is nested more than {MAX_NESTING} levels deep")
        }
        RonError::SuggestRawIdentifier(found) => {
            format!("expected a field's name, as in `degrees: 90`, but found `{found}`{hint}")
        }
        RonError::ExpectedInteger => format!("expected a whole number{hint}"),
        RonError::ExpectedFloat => format!("expected a number{hint}"),
        RonError::ExpectedBoolean => format!("expected `true` or `false`{hint}"),
        RonError::ExpectedString => format!("expected text in double quotes{hint}"),
        _ => format!("{error}{hint}"),
    };
    Diagnosis::new(span, message)
}

/// Where an integer is wanted, `ron` reads the `3` of `3.0` and then stumbles on the rest.
fn decimal_for_integer(error: &RonError, text: &str, stop: usize) -> Option<Diagnosis> {
    let is_in_number = |c: char| c.is_ascii_digit() || "._eE+-".contains(c);
    let start = text[..stop].trim_end_matches(is_in_number).len();
    let end = text.len() - text[stop..].trim_start_matches(is_in_number).len();
    let stopped_within = start < stop && stop < end;
    if !stopped_within && *error != RonError::ExpectedInteger {
        return None;
    }

    let literal = &text[start..end];
    let number: f64 = literal.replace('_', "").parse().ok()?;
    if !literal.contains(['.', 'e', 'E']) {
        return None;
    }
    Some(Diagnosis {
        span: start..end,
        message: format!("expected a whole number, found {literal}"),
        correction: Some(format!("{:.0}", number.round())),
    })
}

/// A comma, a bracket, a quote or the end of a comment that is missing or out of place.
fn punctuation_slip(error: &RonError, text: &str, stop: usize) -> Option<Diagnosis> {
    if *error == RonError::UnclosedBlockComment {
        let comment = tokens(text).find(|token| token.text.starts_with("/*"))?;
        return Some(Diagnosis::new(comment.span(), "this comment has no `*/`"));
    }

    if tokens(text).next().is_none() {
        return Some(Diagnosis::new(
            0..0,
            "the file is empty, or has only comments",
        ));
    }

    let previous = tokens(&text[..stop]).last()?;
    let next = text[stop..].chars().next();
    let diagnosis = match (error, next) {
        (RonError::Eof | RonError::ExpectedComma | RonError::ExpectedStructLikeEnd, None) => {
            let message = "the file ends here, before all its brackets are closed";
            Diagnosis::new(previous.span(), message)
        }
        (RonError::ExpectedComma, Some(')' | ']' | '}')) => {
            let message = "this bracket does not match the last one that was opened";
            Diagnosis::new(stop..stop + 1, message)
        }
        // The string has run on to the opening quote of the next one.
        (RonError::ExpectedComma, _) if previous.end() == stop && previous.text.contains('\n') => {
            Diagnosis::new(previous.span(), "this text has no closing quote")
        }
        (RonError::ExpectedComma, _) => {
            Diagnosis::new(previous.span(), "expected a comma after this")
        }
        (RonError::Message(_), _) => return None,
        (_, Some(',')) if matches!(previous.text, "," | "(" | "[" | "{") => {
            Diagnosis::new(stop..stop + 1, "this comma is one too many")
        }
        _ => return None,
    };
    Some(diagnosis)
}

/// Names the habits of word processors and other languages that RON does not accept.
fn typing_hint(text: &str, stop: usize) -> &'static str {
    match text[stop..].chars().next() {
        Some('“' | '”' | '„' | '‘' | '’') => "; use straight quotes, not curly ones",
        Some('\u{a0}') => "; this is a no-break space, not a plain one",
        Some('−' | '–') => "; write a minus sign as a plain hyphen",
        Some('\0') => "; if this is UTF-16, save it with a byte order mark or as UTF-8",
        _ if is_after_decimal_comma(text, stop) => "; write decimals with a point, not a comma",
        _ => "",
    }
}

/// Whether an offset lies in the `5` of something like `1,5`.
fn is_after_decimal_comma(text: &str, offset: usize) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let fraction_start = text[..offset].trim_end_matches(is_digit).len();
    let (before, fraction) = text.split_at(fraction_start);
    let follows_digit_and_comma = before
        .strip_suffix(',')
        .is_some_and(|whole| whole.ends_with(is_digit));
    follows_digit_and_comma && fraction.starts_with(is_digit)
}
