//! Where each value is in a RON text, for errors that point at one and for edits that keep the rest.

use std::ops::Range;

use ron2::ast::{Expr, StructBody, StructField};

/// A value, and those within it.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The name of the field that holds it, and where that starts; else nothing, and its own start.
    pub name: String,
    pub start: usize,
    pub span: Range<usize>,
    pub parts: Vec<Outline>,
}

impl Outline {
    /// `None` unless the text is well formed.
    pub fn of(text: &str) -> Option<Self> {
        Some(Self::new(&ron2::ast::parse_document(text).ok()?.value?))
    }

    fn new(value: &Expr) -> Self {
        let field = |field: &StructField| Self {
            name: field.name.name.to_string(),
            start: field.name.span.start_offset,
            ..Self::new(&field.value)
        };
        let parts = match value {
            Expr::Seq(list) => list.items.iter().map(|item| Self::new(&item.expr)).collect(),
            Expr::Tuple(tuple) => tuple.elements.iter().map(|item| Self::new(&item.expr)).collect(),
            Expr::Map(map) => map
                .entries
                .iter()
                .map(|entry| Self { start: entry.key.span().start_offset, ..Self::new(&entry.value) })
                .collect(),
            Expr::AnonStruct(body) => body.fields.iter().map(field).collect(),
            Expr::Option(option) => option.value.iter().flat_map(|some| Self::new(&some.expr).parts).collect(),
            Expr::Struct(named) => match &named.body {
                Some(StructBody::Fields(body)) => body.fields.iter().map(field).collect(),
                Some(StructBody::Tuple(body)) => body.elements.iter().map(|item| Self::new(&item.expr)).collect(),
                None => Vec::new(),
            },
            _ => Vec::new(),
        };
        let span = value.span().start_offset..value.span().end_offset;
        Self { name: String::new(), start: span.start, span, parts }
    }

    /// The innermost field that a place is in.
    pub fn field_at(&self, place: usize) -> Option<&Self> {
        let part = self.parts.iter().find(|part| (part.start..=part.span.end).contains(&place))?;
        part.field_at(place).or((!part.name.is_empty()).then_some(part))
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.parts.iter().find(|part| part.name == name)
    }
}
