//! A value in one of the texts that a rewrite compares.

use std::collections::{HashMap, VecDeque};

use crate::content::{outline::Outline, tokens::tokens};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The whole text, which the outline's offsets refer to.
    pub document: &'a str,
    pub outline: &'a Outline,
}

impl<'a> Node<'a> {
    pub fn new(document: &'a str, outline: &'a Outline) -> Self {
        Self { document, outline }
    }

    pub fn text(self) -> &'a str {
        &self.document[self.outline.span.clone()]
    }

    /// Its text, after its field's name if it has one.
    pub fn entry(self) -> &'a str {
        &self.document[self.outline.start..self.outline.span.end]
    }

    /// The name of the field that holds it.
    pub fn name(self) -> &'a str {
        &self.outline.name
    }

    /// All that comes before its parts, such as `Left(` or `[`.
    pub fn head(self) -> &'a str {
        match &self.outline.body {
            Some(body) => &self.document[self.outline.span.start..body.start],
            None => self.text(),
        }
    }

    pub fn bracket(self) -> Option<char> {
        self.outline.bracket(self.document)
    }

    pub fn part_count(self) -> usize {
        self.outline.parts.len()
    }

    pub fn part(self, index: usize) -> Self {
        Self::new(self.document, &self.outline.parts[index])
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        (0..self.part_count()).map(move |index| self.part(index))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        Some(Self::new(self.document, self.outline.field(name)?))
    }

    /// Whether the two differ in nothing but whitespace and comments.
    pub fn has_same_tokens(self, other: Self) -> bool {
        let words = |node: Self| tokens(node.text()).map(|token| token.text);
        self.text() == other.text() || words(self).eq(words(other))
    }

    /// The whitespace that its line starts with.
    pub fn indent(self) -> &'a str {
        let before = &self.document[..self.outline.start];
        let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// For each element of the list or tuple `new`, the index of the one in `old` that it comes from.
///
/// The indices rise. Equal elements are matched first, and those between them are paired off in order.
pub fn match_elements(old: Node, new: Node) -> Vec<Option<usize>> {
    if old.bracket() == Some('(') && old.part_count() == new.part_count() {
        return (0..new.part_count()).map(Some).collect();
    }
    let mut origins = match_equal_elements(old, new);

    let mut is_taken = vec![false; old.part_count()];
    for &index in origins.iter().flatten() {
        is_taken[index] = true;
    }
    let mut next = 0;
    for origin in &mut origins {
        if origin.is_none() && is_taken.get(next) == Some(&false) {
            *origin = Some(next);
        }
        if let Some(index) = origin {
            next = *index + 1;
        }
    }
    origins
}

/// A greedy common subsequence: each old element takes the first equal one after the last match.
fn match_equal_elements(old: Node, new: Node) -> Vec<Option<usize>> {
    let mut new_indices: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (index, element) in new.parts().enumerate() {
        let indices = new_indices.entry(element.text()).or_default();
        indices.push_back(index);
    }

    let mut origins = vec![None; new.part_count()];
    let mut first_free = 0;
    for (old_index, element) in old.parts().enumerate() {
        let Some(candidates) = new_indices.get_mut(element.text()) else {
            continue;
        };
        while let Some(new_index) = candidates.pop_front() {
            if new_index >= first_free {
                origins[new_index] = Some(old_index);
                first_free = new_index + 1;
                break;
            }
        }
    }
    origins
}
