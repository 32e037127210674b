//! Carries a change of value over to a person's own RON text, as a three-way merge.
//!
//! Three trees are walked together. `own` is the person's text; `old` and `new` are the game's spelling
//! of the value before and after the change. `own` is edited only where `old` and `new` differ.

use std::mem::take;

use super::{
    Patch,
    node::{Node, match_elements},
    read_back,
};
use crate::content::{Error, Result, outline::Outline, tokens::all_tokens};

const INDENT: &str = "    ";

/// Changes a person's `text`, whose value the game writes as `old`, as little as makes it mean `new`.
///
/// The result is read back, and is an error unless it parses and means `new`.
pub fn rewrite(text: &str, old: &str, new: &str) -> Result<String> {
    let outline = |text| Outline::of(text).ok_or(Error::new("the file is not well-formed RON"));
    let own_root = outline(text)?;
    let old_root = outline(old)?;
    let new_root = outline(new)?;
    let own = Node::new(text, &own_root);
    let old = Node::new(old, &old_root);
    let new = Node::new(new, &new_root);

    let mut rewriter = Rewriter {
        patch: Patch::default(),
        newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
    };
    rewriter.change(own, old, new);
    let edited = rewriter.patch.apply(text).into_owned();

    read_back::check(&edited, own, old, new)?;
    Ok(edited)
}

struct Rewriter {
    patch: Patch,
    newline: &'static str,
}

/// A field or an element to add.
struct Addition<'a> {
    text: String,
    /// The indent of its line in the text that it comes from.
    indent: &'a str,
}

impl Rewriter {
    fn change(&mut self, own: Node, old: Node, new: Node) {
        if old.text() == new.text() {
            return;
        }
        let is_same_kind = old.head() == new.head() && own.bracket() == new.bracket();
        let is_sequence = matches!(new.bracket(), Some('(' | '['));

        if is_same_kind && is_sequence && !is_blank(own) {
            if new.outline.has_fields() {
                return self.change_fields(own, old, new);
            }
            if !old.outline.has_fields() && own.part_count() == old.part_count() {
                return self.change_elements(own, old, new);
            }
        }
        let replacement = self.reindent(new.text(), new.indent(), own.indent());
        self.patch.replace(own.outline.span.clone(), replacement);
    }

    fn change_fields(&mut self, own: Node, old: Node, new: Node) {
        let is_kept = |name| old.field(name).is_none() || new.field(name).is_some();
        let kept: Vec<bool> = own.parts().map(|field| is_kept(field.name())).collect();

        let mut additions = Vec::new();
        for field in new.parts() {
            let old_field = old.field(field.name());
            let index = own.parts().position(|own| own.name() == field.name());
            if let Some(index) = index {
                let written = own.part(index);
                self.insert(own, index, take(&mut additions));
                // The game leaves out a field at its default, which the person may have spelled out.
                self.change(written, old_field.unwrap_or(written), field);
            } else if old_field.is_none_or(|old| old.text() != field.text()) {
                additions.push(Addition {
                    text: old_field.map_or(field.entry().into(), |old| differences(old, field)),
                    indent: field.indent(),
                });
            }
        }
        self.finish(own, &kept, additions);
    }

    fn change_elements(&mut self, own: Node, old: Node, new: Node) {
        let mut kept = vec![false; own.part_count()];
        let mut additions = Vec::new();
        for (element, origin) in new.parts().zip(match_elements(old, new)) {
            if let Some(index) = origin {
                kept[index] = true;
                self.insert(own, index, take(&mut additions));
                self.change(own.part(index), old.part(index), element);
            } else {
                additions.push(Addition {
                    text: element.text().into(),
                    indent: element.indent(),
                });
            }
        }
        self.finish(own, &kept, additions);
    }

    /// Removes the parts of `parent` that are not kept, and appends the last additions.
    fn finish(&mut self, parent: Node, kept: &[bool], additions: Vec<Addition>) {
        for (part, &is_kept) in parent.outline.parts.iter().zip(kept) {
            if !is_kept {
                self.patch.remove(parent.document, part);
            }
        }
        if additions.is_empty() {
            return;
        }
        if let Some(last) = parent.outline.parts.last()
            && last.comma.is_none()
            && kept.last() == Some(&true)
        {
            self.patch.insert(last.span.end, ",");
        }
        self.insert(parent, parent.part_count(), additions);
    }

    /// Adds parts before the one at `index`, or at the end: on lines of their own if their neighbour
    /// starts a line, and otherwise inline.
    fn insert(&mut self, parent: Node, index: usize, additions: Vec<Addition>) {
        let Some(body) = parent
            .outline
            .body
            .clone()
            .filter(|_| !additions.is_empty())
        else {
            return;
        };
        let parts = &parent.outline.parts;
        let next = parts.get(index);
        let previous = parts[..index].last();
        let gap_start = previous.map_or(body.start, |previous| {
            previous.comma.map_or(previous.span.end, |comma| comma + 1)
        });
        let gap_end = next.map_or(body.end, |next| next.start);

        let indent = match next.or(parts.first()) {
            Some(sibling) => Node::new(parent.document, sibling).indent().into(),
            None => format!("{}{INDENT}", parent.indent()),
        };
        let entries: Vec<String> = additions
            .iter()
            .map(|addition| self.reindent(&addition.text, addition.indent, &indent))
            .collect();

        let gap = &parent.document[gap_start..gap_end];
        if let Some(line_start) = line_start_in_gap(gap, next.is_some()) {
            for entry in entries {
                let line = format!("{indent}{entry},{}", self.newline);
                self.patch.insert(gap_start + line_start, line);
            }
        } else if next.is_some() {
            self.patch.insert(gap_end, entries.join(", ") + ", ");
        } else {
            let has_trailing_comma = previous.is_some_and(|previous| previous.comma.is_some());
            let comma = if has_trailing_comma { "," } else { "" };
            let inline = format!(" {}{comma}", entries.join(", "));
            self.patch.insert(gap_end, inline);
        }
    }

    /// Moves the lines after the first from one indent to another.
    fn reindent(&self, text: &str, from: &str, to: &str) -> String {
        text.replace(&format!("\n{from}"), &format!("{}{to}", self.newline))
    }
}

/// Whether its brackets hold nothing, not even a comment, so that there is no layout to keep.
fn is_blank(node: Node) -> bool {
    let body = node.outline.body.clone().unwrap_or_default();
    node.document[body].trim().is_empty()
}

/// Where new lines can go in the whitespace and comments between two parts, if what follows starts a line.
///
/// The comments directly above a part belong to it, so new lines go above those.
fn line_start_in_gap(gap: &str, precedes_part: bool) -> Option<usize> {
    let trivia: Vec<_> = all_tokens(gap).collect();
    let mut line_start = None;
    for space in trivia.iter().rev().filter(|token| !token.is_comment()) {
        let Some(newline) = space.text.rfind('\n') else {
            break;
        };
        line_start = Some(space.start + newline + 1);
        let has_blank_line = space.text[..newline].contains('\n');
        if has_blank_line || !precedes_part {
            break;
        }
    }
    line_start
}

/// A field that the person's text inherits, holding only what has changed in it.
fn differences(old: Node, new: Node) -> String {
    let has_same_fields = old.parts().map(Node::name).eq(new.parts().map(Node::name));
    if !new.outline.has_fields() || !has_same_fields {
        return new.entry().into();
    }
    let changed: Vec<String> = old
        .parts()
        .zip(new.parts())
        .filter(|(old, new)| old.text() != new.text())
        .map(|(old, new)| differences(old, new))
        .collect();
    format!("{}: ({})", new.name(), changed.join(", "))
}
