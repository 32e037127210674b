//! Reads an edited text back, so that no edit saves a file that is broken or says something else.
//!
//! A person's text may leave out what is inherited or at its default, and spell values in its own way.
//! So each value in the edited text must be either the new value as the game spells it, or the person's
//! own spelling of a value that has not changed. What is left out must not have changed.

use serde::de::IgnoredAny;

use super::node::{Node, match_elements};
use crate::content::{Error, Result, Source, outline::Outline};

/// `own` is the person's text before the edit. `old` is the game's spelling of that, and `new` of what
/// the edited text should mean.
pub fn check(edited: &str, own: Node, old: Node, new: Node) -> Result<()> {
    const REFUSAL: &str = "the edited file would not read back the same, so it was not saved";

    Source::new("the edited file", edited)
        .parse::<IgnoredAny>()
        .map_err(|error| Error::new(format!("{REFUSAL}\n{error}")))?;
    match Outline::of(edited) {
        Some(root) if means(Node::new(edited, &root), Some(own), Some(old), new) => Ok(()),
        _ => Err(Error::new(REFUSAL)),
    }
}

/// Whether `edited` means `new`, given that `own` means `old`. Either of those two may have been left out.
fn means(edited: Node, own: Option<Node>, old: Option<Node>, new: Node) -> bool {
    let Some(old) = old.or(own) else {
        return edited.has_same_tokens(new);
    };
    if old.text() == new.text() {
        return edited.has_same_tokens(own.unwrap_or(new));
    }
    if edited.has_same_tokens(new) {
        return true;
    }

    let is_same_kind = old.head() == new.head() && edited.head() == own.unwrap_or(new).head();
    if !is_same_kind || !matches!(new.bracket(), Some('(' | '[')) {
        false
    } else if new.outline.has_fields() {
        fields_mean(edited, own, old, new)
    } else {
        own.is_some_and(|own| elements_mean(edited, own, old, new))
    }
}

fn fields_mean(edited: Node, own: Option<Node>, old: Node, new: Node) -> bool {
    let mut checked_count = 0;

    for field in new.parts() {
        let own_field = own.and_then(|own| own.field(field.name()));
        let old_field = old.field(field.name());
        let is_right = match edited.field(field.name()) {
            Some(written) => {
                checked_count += 1;
                means(written, own_field, old_field, field)
            }
            None => own_field.is_none() && old_field.is_some_and(|old| old.text() == field.text()),
        };
        if !is_right {
            return false;
        }
    }

    // Fields that the game never writes, such as `like`, must be as they were.
    for field in own.into_iter().flat_map(Node::parts) {
        if old.field(field.name()).is_none() && new.field(field.name()).is_none() {
            checked_count += 1;
            let written = edited.field(field.name());
            if !written.is_some_and(|written| written.has_same_tokens(field)) {
                return false;
            }
        }
    }
    checked_count == edited.part_count()
}

fn elements_mean(edited: Node, own: Node, old: Node, new: Node) -> bool {
    if edited.part_count() != new.part_count() || own.part_count() != old.part_count() {
        return false;
    }
    let mut origins = match_elements(old, new).into_iter().enumerate();
    origins.all(|(index, origin)| {
        let own_element = origin.map(|origin| own.part(origin));
        let old_element = origin.map(|origin| old.part(origin));
        means(
            edited.part(index),
            own_element,
            old_element,
            new.part(index),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_breaks_the_file_or_says_something_else_is_refused() {
        let texts = [
            r#"T(like: "base", a: 1.0, list: [1, 2])"#,
            "(a: 1, b: (c: 2, d: 3), list: [1, 2])",
            "(a: 1, b: (c: 5, d: 3), list: [1, 2, 7])",
        ];
        let roots = texts.map(|text| Outline::of(text).unwrap());
        let [own, old, new] = [0, 1, 2].map(|index| Node::new(texts[index], &roots[index]));

        let right = r#"T(like: "base", a: 1.0, b: (c: 5), list: [1, 2, 7])"#;
        assert_eq!(check(right, own, old, new), Ok(()));

        let slips = [
            ("1.0,", "1.0,,"),
            ("1.0", "2.0"),
            ("a: 1.0,", ""),
            ("a: 1.0,", "a: 1.0, a: 1.0,"),
            (r#"like: "base","#, ""),
            ("b: (c: 5),", "/* b: (c: 5), */"),
            ("c: 5", "d: 5"),
            ("2, 7", "7, 2"),
            (", 7", ""),
        ];
        for (from, to) in slips {
            let error = check(&right.replace(from, to), own, old, new).unwrap_err();
            assert!(error.to_string().contains("was not saved"), "{error}");
        }
    }
}
