//! Where each value is in a RON text, for errors that point at one and for edits that keep the rest.
//!
//! An outline is a syntax tree of brackets, colons and commas, built from [`tokens`]. It sees through
//! *wrappers*: `Some((a: 1))`, `Left((a: 1))` and `Left(Turn(a: 1))` each have the one part `a`.

use std::{iter::Peekable, ops::Range};

use super::{
    source::MAX_NESTING,
    tokens::{Token, identifier, tokens, value_start},
};

/// A value, and the values within it. All positions are byte offsets.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The name of the struct field that holds it. Empty for any other value.
    pub name: String,
    /// Where its field name or map key starts, or else where the value does.
    pub start: usize,
    /// The value itself.
    pub span: Range<usize>,
    /// What lies between the brackets that hold its parts.
    pub body: Option<Range<usize>>,
    /// The comma that follows it.
    pub comma: Option<usize>,
    pub parts: Vec<Outline>,
}

impl Outline {
    /// `None` unless the text is well formed.
    pub fn of(text: &str) -> Option<Self> {
        let document = Document::parse(text);
        document.is_well_formed.then_some(document.root)
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.parts.iter().find(|part| part.name == name)
    }

    /// The innermost struct field that covers an offset.
    pub fn field_at(&self, offset: usize) -> Option<&Self> {
        let covers = |part: &&Self| (part.start..=part.span.end).contains(&offset);
        let part = self.parts.iter().find(covers)?;
        let inner = part.field_at(offset);
        if inner.is_none() && part.is_field() {
            Some(part)
        } else {
            inner
        }
    }

    pub fn is_field(&self) -> bool {
        !self.name.is_empty()
    }

    pub fn has_fields(&self) -> bool {
        self.parts.first().is_some_and(Self::is_field)
    }

    /// The bracket that opens its body: `(`, `[` or `{`.
    pub fn bracket(&self, text: &str) -> Option<char> {
        text[..self.body.as_ref()?.start].chars().next_back()
    }
}

/// A whole text, outlined as far as its first syntax error.
pub struct Document {
    pub root: Outline,
    pub is_well_formed: bool,
    /// The attributes, and the names and brackets of the wrappers.
    redundant: Vec<Range<usize>>,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let start = value_start(text);
        let header = 0..start.unwrap_or(0);
        let mut parser = Parser {
            text,
            tokens: tokens(text)
                .skip_while(|token| token.start < start.unwrap_or(0))
                .peekable(),
            has_failed: start.is_none(),
            redundant: vec![header],
        };
        let root = parser.value(0);
        Self {
            root,
            is_well_formed: !parser.has_failed && parser.peek().is_none(),
            redundant: parser.redundant,
        }
    }

    /// The text with its wrappers and attributes turned into spaces, so that no offset changes.
    ///
    /// The game's files use `ron`'s extension `unwrap_variant_newtypes`, under which `ron` refuses
    /// the wrappers of standard RON. Blanking them lets a file use either form, or both.
    pub fn unwrapped(&self, text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        for range in &self.redundant {
            bytes[range.clone()].fill(b' ');
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// A recursive-descent parser. After a syntax error it acts as if the text had ended.
struct Parser<'a, I: Iterator<Item = Token<'a>>> {
    text: &'a str,
    tokens: Peekable<I>,
    has_failed: bool,
    redundant: Vec<Range<usize>>,
}

impl<'a, I: Iterator<Item = Token<'a>>> Parser<'a, I> {
    fn peek(&mut self) -> Option<Token<'a>> {
        self.tokens.peek().copied().filter(|_| !self.has_failed)
    }

    fn take_if(&mut self, is_wanted: impl Fn(Token) -> bool) -> Option<Token<'a>> {
        self.peek().filter(|&token| is_wanted(token))?;
        self.tokens.next()
    }

    fn take(&mut self, punctuation: &str) -> Option<Token<'a>> {
        self.take_if(|token| token.text == punctuation)
    }

    fn value(&mut self, depth: usize) -> Outline {
        if depth > MAX_NESTING {
            self.has_failed = true;
        }
        let word = self.word();
        let mut value = Outline {
            start: word.start,
            span: word.clone(),
            ..Outline::default()
        };
        match self.take_if(|token| matches!(token.text, "(" | "[" | "{")) {
            Some(open) => {
                self.read_body(&mut value, open, depth);
                self.unwrap(&mut value, &self.text[word]);
            }
            None => self.has_failed |= word.is_empty(),
        }
        value
    }

    /// A literal or a name. It may be several tokens that touch, as `-.5` is.
    fn word(&mut self) -> Range<usize> {
        let start = self.peek().map_or(self.text.len(), |token| token.start);
        let mut end = start;
        while let Some(token) = self.take_if(|token| token.start == end && !token.is_punctuation())
        {
            end = token.end();
        }
        start..end
    }

    /// Reads the parts after an opening bracket, and the closing one.
    fn read_body(&mut self, value: &mut Outline, open: Token, depth: usize) {
        let closing = match open.text {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        while self.peek().is_some_and(|token| token.text != closing) {
            let mut part = self.part(open, depth + 1);
            part.comma = self.take(",").map(|comma| comma.start);
            let is_last = part.comma.is_none();
            if !part.span.is_empty() {
                value.parts.push(part);
            }
            if is_last {
                break;
            }
        }
        value.parts.shrink_to_fit();

        let close = self.take(closing);
        self.has_failed |= close.is_none();
        value.body = Some(open.end()..close.map_or(self.text.len(), |close| close.start));
        value.span.end = close.map_or(self.text.len(), Token::end);
    }

    /// An element of a list or tuple, an entry of a map, or a field of a struct.
    fn part(&mut self, open: Token, depth: usize) -> Outline {
        let first = self.value(depth);
        if self.take(":").is_none() {
            return first;
        }
        let mut part = self.value(depth);
        part.start = first.start;
        if open.text == "(" {
            part.name = identifier(&self.text[first.span]).into();
        }
        part
    }

    /// If `outer`, which is written `name(..)`, is a wrapper, gives it the parts of what it wraps.
    fn unwrap(&mut self, outer: &mut Outline, name: &str) {
        let ([inner], Some(outer_body)) = (&outer.parts[..], &outer.body) else {
            return;
        };
        if name.is_empty() || inner.is_field() || outer.bracket(self.text) != Some('(') {
            return;
        }
        let is_parenthesised = inner.bracket(self.text) == Some('(');

        if name == "Some" {
            if is_parenthesised {
                self.redundant.push(outer.span.start..inner.span.start);
                self.redundant.push(inner.span.end..outer.span.end);
            }
        } else {
            let Some(inner_body) = inner.body.as_ref().filter(|_| is_parenthesised) else {
                return;
            };
            let is_struct = inner.has_fields() || inner.parts.is_empty();
            let is_tuple = inner.parts.len() > 1 && inner_body.start == inner.span.start + 1;
            if !is_struct && !is_tuple {
                return;
            }
            self.redundant.push(inner.span.start..inner_body.start);
            self.redundant.push(inner_body.end..outer_body.end);
        }

        let inner = outer.parts.remove(0);
        outer.body = inner.body;
        outer.parts = inner.parts;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_within_quotes_and_comments_is_passed_over() {
        let text = r##"#![enable(implicit_some)] A( /* ( /* ] */ */ a: "\"),\\", // )
            r#b : Some([')', r#"a")"#, -.5e3],), c: {"k": B}, ) // end"##;
        let root = Outline::of(text).unwrap();
        let parts_of = |value: &Outline| -> Vec<&str> {
            let parts = value.parts.iter();
            parts.map(|part| &text[part.start..part.span.end]).collect()
        };
        assert_eq!(
            parts_of(root.field("b").unwrap()),
            ["')'", r##"r#"a")"#"##, "-.5e3"]
        );
        assert_eq!(parts_of(root.field("c").unwrap()), ["\"k\": B"]);
        assert_eq!(parts_of(&root)[0], r#"a: "\"),\\""#);
    }

    #[test]
    fn a_malformed_text_has_no_outline() {
        for text in ["", "A(", "A(a b)", "A() B", "[,]", &"[".repeat(100_000)] {
            assert!(Outline::of(text).is_none(), "{text}");
        }
    }
}
