//! Changes to a RON text that leave the rest of it, comments and layout included, as it was.

mod node;
mod read_back;
mod rewriter;

use std::{borrow::Cow, ops::Range};

use super::outline::Outline;
pub use rewriter::rewrite;

/// Replacements for ranges of a text, kept in the order of those ranges.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
struct Edit {
    range: Range<usize>,
    replacement: String,
}

impl Patch {
    /// Replaces a range, along with any earlier edits that start within it.
    pub fn replace(&mut self, range: Range<usize>, replacement: impl Into<String>) {
        let first_inside = self
            .edits
            .partition_point(|edit| edit.range.start <= range.start);
        let first_after = self
            .edits
            .partition_point(|edit| edit.range.start < range.end);
        self.edits
            .drain(first_inside..first_after.max(first_inside));

        let index = self
            .edits
            .partition_point(|edit| (edit.range.start, edit.range.end) <= (range.start, range.end));
        let replacement = replacement.into();
        self.edits.insert(index, Edit { range, replacement });
    }

    /// Inserts text, after any that has already been inserted at this offset.
    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    /// Takes out a field or an element and its comma. A comment between the two stays.
    pub fn remove(&mut self, text: &str, part: &Outline) {
        let mut end = part.span.end;
        if let Some(comma) = part.comma {
            if text[end..comma].trim().is_empty() {
                end = comma + 1;
            } else {
                self.erase(text, comma..comma + 1);
            }
        }
        self.erase(text, part.start..end);
    }

    /// Takes out a range and the spaces after it, or its whole line if nothing else is on that.
    fn erase(&mut self, text: &str, range: Range<usize>) {
        let before = text[..range.start].trim_end_matches([' ', '\t']);
        let after = text[range.end..].trim_start_matches(' ');
        let next_line = after.strip_prefix('\n').or(after.strip_prefix("\r\n"));
        match next_line {
            Some(next_line) if before.ends_with('\n') => {
                self.replace(before.len()..text.len() - next_line.len(), "");
            }
            _ => self.replace(range.start..text.len() - after.len(), ""),
        }
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.edits.is_empty() {
            return text.into();
        }
        let mut patched = String::with_capacity(text.len());
        let mut copied = 0;
        for edit in &self.edits {
            patched += &text[copied..edit.range.start.max(copied)];
            patched += &edit.replacement;
            copied = edit.range.end.max(copied);
        }
        patched += &text[copied..];
        patched.into()
    }

    /// Where a span of the patched text is in the original.
    pub fn original_span(&self, span: Range<usize>) -> Range<usize> {
        self.original_offset(span.start)..self.original_offset(span.end)
    }

    fn original_offset(&self, mut offset: usize) -> usize {
        for edit in &self.edits {
            if offset < edit.range.start + edit.replacement.len() {
                return offset.min(edit.range.start);
            }
            offset = offset - edit.replacement.len() + edit.range.len();
        }
        offset
    }
}
