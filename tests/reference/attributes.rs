//! What doc comments and `#[serde(..)]` say.

use syn::{Attribute, Ident, LitStr, Token};

use super::sources::{code, string};

/// The last words of names that give a unit.
const NAMED_UNITS: [(&str, &str); 5] = [
    ("kmh", "km/h"),
    ("metres", "metres"),
    ("seconds", "seconds"),
    ("degrees", "degrees"),
    ("hz", "Hz"),
];

/// A longer `In ...` is surely an ordinary sentence, which the tuning panel would also take for a unit.
const MAX_UNIT_WORDS: usize = 3;

#[derive(Default)]
pub struct Serde {
    pub rename: Option<String>,
    pub has_default: bool,
    pub default_function: Option<String>,
    pub check: Option<String>,
    /// It is written as a string, whatever its fields are.
    pub is_text: bool,
}

impl Serde {
    pub fn of(attributes: &[Attribute]) -> Self {
        let mut serde = Self::default();
        for attribute in attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("serde"))
        {
            let read = attribute.parse_nested_meta(|meta| {
                let value = if meta.input.peek(Token![=]) {
                    Some(meta.value()?.parse::<LitStr>()?)
                } else {
                    None
                };
                serde.note(&code(&meta.path), value.map(|text| text.value()));
                Ok(())
            });
            read.unwrap_or_else(|error| panic!("cannot explain `{}`: {error}", code(attribute)));
        }
        serde
    }

    fn note(&mut self, key: &str, value: Option<String>) {
        match key {
            "rename" => self.rename = value,
            "default" => {
                self.has_default = true;
                self.default_function = value;
            }
            "deserialize_with" => self.check = value,
            "try_from" if value.as_deref() == Some("String") => self.is_text = true,
            "deny_unknown_fields" | "into" | "skip_serializing_if" => {}
            _ => panic!("cannot explain `#[serde({key})]`"),
        }
    }
}

/// What files call a type, a variant or a field.
pub fn written_name(name: &Ident, attributes: &[Attribute]) -> String {
    Serde::of(attributes)
        .rename
        .unwrap_or_else(|| name.to_string())
}

/// The paragraphs of a doc comment, each as one line.
pub fn paragraphs(attributes: &[Attribute]) -> Vec<String> {
    let docs = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_name_value().ok());
    let lines: Vec<String> = docs
        .filter(|doc| doc.path.is_ident("doc"))
        .map(|doc| string(&doc.value).trim().into())
        .collect();
    lines
        .split(String::is_empty)
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join(" "))
        .collect()
}

/// The unit is X if the doc comment's last sentence is `In X.`, and is otherwise read off the name.
pub fn help_and_unit(name: &str, attributes: &[Attribute]) -> (String, String) {
    let doc = paragraphs(attributes).join(" ");
    let (before, last) = doc.split_at(doc.rfind(". ").map_or(0, |stop| stop + 2));
    if let Some(unit) = last
        .strip_prefix("In ")
        .and_then(|rest| rest.strip_suffix('.'))
    {
        assert!(
            unit.split(' ').count() <= MAX_UNIT_WORDS,
            "`{name}`: \"{last}\" would be read as a unit; reword it"
        );
        return (before.trim_end().into(), unit.into());
    }
    let named = NAMED_UNITS
        .iter()
        .find(|&&(word, _)| name.rsplit('_').next() == Some(word));
    (doc, named.map_or("", |(_, unit)| unit).into())
}
