//! Where each value is in a RON text, for errors that point at one and for edits that keep the rest.

use std::ops::Range;

use super::source::MAX_NESTING;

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
        let mut reader = Reader { text, rest: text };
        while reader.take("#!") {
            reader.value(0)?;
        }
        reader.value(0).filter(|_| reader.next().is_none())
    }

    /// The innermost field that a place is in.
    pub fn field_at(&self, place: usize) -> Option<&Self> {
        let part = self
            .parts
            .iter()
            .find(|part| (part.start..=part.span.end).contains(&place))?;
        part.field_at(place)
            .or((!part.name.is_empty()).then_some(part))
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.parts.iter().find(|part| part.name == name)
    }
}

/// `ron` keeps no places, and the crates that do can run out of memory on a malformed text.
struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn place(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Passes spaces and comments, and looks at the letter after them.
    fn next(&mut self) -> Option<char> {
        let mut open_comments = 0;
        loop {
            let letter = self.rest.chars().next()?;
            let (length, change) = match self.rest.get(..2) {
                Some("/*") => (2, 1),
                Some("*/") if open_comments > 0 => (2, -1),
                Some("//") if open_comments == 0 => {
                    (self.rest.find('\n').unwrap_or(self.rest.len()), 0)
                }
                _ if open_comments > 0 || letter.is_whitespace() => (letter.len_utf8(), 0),
                _ => return Some(letter),
            };
            (self.rest, open_comments) = (&self.rest[length..], open_comments + change);
        }
    }

    fn take(&mut self, sign: &str) -> bool {
        self.next();
        self.rest
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Passes a number, a name, or what is in quotes.
    fn word(&mut self) -> Option<()> {
        let (word, rest) = self.rest.split_at(
            self.rest
                .find(|letter: char| letter.is_whitespace() || "()[]{},:/\"'".contains(letter))
                .unwrap_or(self.rest.len()),
        );
        self.rest = match (rest.chars().next(), word.strip_prefix('r')) {
            (Some('"'), Some(hashes)) => rest[1..].split_once(&format!("\"{hashes}"))?.1,
            (Some(quote @ ('"' | '\'')), _) => {
                let mut is_escaped = false;
                let ends = |letter| {
                    let was_escaped = std::mem::take(&mut is_escaped);
                    is_escaped = letter == '\\' && !was_escaped;
                    letter == quote && !was_escaped
                };
                rest[1..].split_once(ends)?.1
            }
            _ => rest,
        };
        Some(())
    }

    fn value(&mut self, depth: usize) -> Option<Outline> {
        self.next().filter(|_| depth <= MAX_NESTING)?;
        let start = self.place();
        self.word()?;
        let (mut end, mut parts, is_some) = (
            self.place(),
            Vec::new(),
            &self.text[start..self.place()] == "Some",
        );
        if let Some([_, close]) = [["(", ")"], ["[", "]"], ["{", "}"]]
            .into_iter()
            .find(|[open, _]| self.take(open))
        {
            while !self.take(close) {
                parts.push(self.part(depth + 1, close == ")")?);
                (self.take(",") || self.rest.starts_with(close)).then_some(())?;
            }
            end = self.place();
        }
        let parts = if is_some { parts.pop()?.parts } else { parts };
        (end > start).then(|| Outline {
            name: String::new(),
            start,
            span: start..end,
            parts,
        })
    }

    /// An entry of a list, of a map, or else a field, which has a name.
    fn part(&mut self, depth: usize, is_field: bool) -> Option<Outline> {
        let first = self.value(depth)?;
        if !self.take(":") {
            return Some(first);
        }
        let name = if is_field {
            self.text[first.span].into()
        } else {
            String::new()
        };
        Some(Outline {
            name,
            start: first.start,
            ..self.value(depth)?
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_within_quotes_and_comments_are_passed_over() {
        let text = r##"#![enable(implicit_some)] A( /* ( /* ] */ */ a: "\"),\\", // )
            b : Some([')', r#"a")"#, -1.5e3]), c: {"k": B}, ) // end"##;
        let whole = Outline::of(text).unwrap();
        let spans = |parts: &[Outline]| {
            Vec::from_iter(parts.iter().map(|part| &text[part.start..part.span.end]))
        };
        assert_eq!(
            spans(&whole.field("b").unwrap().parts),
            ["')'", r##"r#"a")"#"##, "-1.5e3"]
        );
        assert_eq!(spans(&whole.field("c").unwrap().parts), ["\"k\": B"]);
        assert_eq!(spans(&whole.parts)[0], r#"a: "\"),\\""#);
        assert!(
            ["A(", "A(a b)", "A() B", "[,]", &"[".repeat(100_000)]
                .iter()
                .all(|text| Outline::of(text).is_none())
        );
    }
}
