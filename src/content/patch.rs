//! Changes to a RON text that leave the rest of it, comments and layout included, as it was.

use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
    ops::Range,
};

use super::{Error, Result, outline::Outline};

/// Ranges of a text, in order, and what takes the place of each.
#[derive(Clone, Debug, Default)]
pub struct Patch(Vec<(Range<usize>, String)>);

impl Patch {
    /// It takes the place of any changes within it.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0
            .retain(|(other, _)| other.start <= range.start || other.start >= range.end);
        let place = self
            .0
            .partition_point(|(other, _)| (other.start, other.end) <= (range.start, range.end));
        self.0.insert(place, (range, text.into()));
    }

    /// Takes out a field or an entry, with its comma, and with its line if it has that to itself.
    pub fn remove(&mut self, text: &str, part: &Outline) {
        let rest = text[part.span.end..]
            .trim_start()
            .strip_prefix(',')
            .unwrap_or(&text[part.span.end..])
            .trim_start_matches(' ');
        let before = text[..part.start].trim_end_matches([' ', '\t']);
        match rest
            .strip_prefix('\n')
            .or(rest.strip_prefix("\r\n"))
            .filter(|_| before.ends_with('\n'))
        {
            Some(after) => self.replace(before.len()..text.len() - after.len(), ""),
            None => self.replace(part.start..text.len() - rest.len(), ""),
        }
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() {
            return text.into();
        }
        let (mut patched, mut done) = (String::new(), 0);
        for (range, new) in &self.0 {
            patched.extend([&text[done..range.start.max(done)], new]);
            done = range.end.max(done);
        }
        (patched + &text[done..]).into()
    }

    /// Where a place in the patched text is in the original.
    pub fn original(&self, mut place: usize) -> usize {
        for (range, new) in &self.0 {
            if place < range.start + new.len() {
                return place.min(range.start);
            }
            place = place - new.len() + range.len();
        }
        place
    }
}

/// A value in one of the texts that [`rewrite`] compares.
#[derive(Clone, Copy)]
struct Value<'a>(&'a str, &'a Outline);

impl<'a> Value<'a> {
    fn text(self) -> &'a str {
        &self.0[self.1.span.clone()]
    }

    /// With its field's name.
    fn entry(self) -> &'a str {
        &self.0[self.1.start..self.1.span.end]
    }

    /// Its variant's name, or `[` for a list.
    fn kind(self) -> &'a str {
        self.text()
            .split_inclusive(['(', '[', '{'])
            .next()
            .unwrap_or("")
    }

    fn parts(self) -> impl ExactSizeIterator<Item = Self> {
        self.1.parts.iter().map(move |part| Self(self.0, part))
    }

    fn field(self, name: &str) -> Option<Self> {
        Some(Self(self.0, self.1.field(name)?))
    }

    fn has_fields(self) -> bool {
        self.1
            .parts
            .first()
            .is_some_and(|part| !part.name.is_empty())
    }
}

/// Changes a person's `text`, whose value the game writes as `old`, as little as makes it mean `new`.
pub fn rewrite(text: &str, old: &str, new: &str) -> Result<String> {
    let [Some(own), Some(before), Some(after)] = [text, old, new].map(Outline::of) else {
        return Err(Error::new("the file is not well-formed RON"));
    };
    let mut writer = Rewriter {
        patch: Patch::default(),
        line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
    };
    writer.change(Value(text, &own), Value(old, &before), Value(new, &after));
    Ok(writer.patch.apply(text).into_owned())
}

struct Rewriter {
    patch: Patch,
    line_end: &'static str,
}

impl Rewriter {
    fn change(&mut self, own: Value, old: Value, new: Value) {
        let is_alike = old.kind() == new.kind();
        if old.text() == new.text() {
        } else if is_alike && own.has_fields() && new.has_fields() {
            self.change_fields(own, old, new);
        } else if is_alike
            && new.kind() == "["
            && own.parts().len() == old.parts().len()
            && old.parts().len() > 0
        {
            self.change_list(own, old, new);
        } else {
            self.patch.replace(
                own.1.span.clone(),
                self.indented(new, new.text(), indent(own)),
            );
        }
    }

    fn change_fields(&mut self, own: Value, old: Value, new: Value) {
        let is_gone = |field: &Value| {
            old.field(&field.1.name).is_some() && new.field(&field.1.name).is_none()
        };
        own.parts()
            .filter(is_gone)
            .for_each(|field| self.patch.remove(own.0, field.1));
        let (mut missing, mut last) = (Vec::new(), None);
        for field in new.parts() {
            match (own.field(&field.1.name), old.field(&field.1.name)) {
                (Some(written), before) => {
                    self.insert(own, std::mem::take(&mut missing), Some(written), None);
                    self.change(written, before.unwrap_or(written), field);
                }
                (None, Some(before)) if before.text() == field.text() => {}
                (None, before) => missing.push((
                    field,
                    before.map_or(field.entry().into(), |before| differences(before, field)),
                )),
            }
        }
        own.parts()
            .filter(|field| !is_gone(field))
            .for_each(|field| last = Some(field));
        self.insert(own, missing, None, last);
    }

    /// Entries that have not changed keep their text. Between those, the rest are paired off.
    fn change_list(&mut self, own: Value, old: Value, new: Value) {
        let [written, before, after] = [own, old, new].map(|list| list.parts().collect::<Vec<_>>());
        let mut places: HashMap<&str, VecDeque<usize>> = HashMap::new();
        after
            .iter()
            .enumerate()
            .for_each(|(index, entry)| places.entry(entry.text()).or_default().push_back(index));
        let (mut same, mut next) = (Vec::new(), 0);
        for (index, entry) in before.iter().enumerate() {
            let Some(list) = places.get_mut(entry.text()) else {
                continue;
            };
            while list.pop_front_if(|place| *place < next).is_some() {}
            if let Some(place) = list.pop_front() {
                same.push((index, place));
                next = place + 1;
            }
        }
        let (mut from, mut to, mut last) = (0, 0, None);
        for (index, place) in same.into_iter().chain([(before.len(), after.len())]) {
            let paired = (index - from).min(place - to);
            (0..paired).for_each(|step| {
                self.change(written[from + step], before[from + step], after[to + step])
            });
            written[from + paired..index]
                .iter()
                .for_each(|entry| self.patch.remove(own.0, entry.1));
            last = written[from..from + paired].last().copied().or(last);
            let added = after[to + paired..place]
                .iter()
                .map(|&entry| (entry, entry.entry().into()))
                .collect();
            self.insert(own, added, written.get(index).copied(), last);
            (from, to, last) = (index + 1, place + 1, written.get(index).copied());
        }
    }

    /// Puts entries before `next` and the comments over it; or else after `last`, at the end of `whole`.
    fn insert(
        &mut self,
        whole: Value,
        entries: Vec<(Value, String)>,
        next: Option<Value>,
        last: Option<Value>,
    ) {
        let (text, Some(first)) = (
            whole.0,
            whole.parts().next().filter(|_| !entries.is_empty()),
        ) else {
            return;
        };
        let end = next.map_or(whole.1.span.end - 1, |next| next.1.start);
        let mut start = text[..end].trim_end_matches([' ', '\t']).len();
        let margin = indent(next.unwrap_or(first));
        let entries = entries
            .iter()
            .map(|(value, entry)| self.indented(*value, entry, margin));
        let new: String = if text[..start].ends_with('\n') {
            let is_comment = |line: &&str| next.is_some() && line.trim_start().starts_with("//");
            start -= text[..start]
                .split_inclusive('\n')
                .rev()
                .take_while(is_comment)
                .map(str::len)
                .sum::<usize>();
            entries
                .map(|entry| format!("{margin}{entry},{}", self.line_end))
                .collect()
        } else {
            start = end;
            entries
                .map(|entry| {
                    if next.is_some() {
                        format!("{entry}, ")
                    } else {
                        format!(" {entry},")
                    }
                })
                .collect()
        };
        let lacks_comma =
            |last: &Value| next.is_none() && !text[last.1.span.end..].trim_start().starts_with(',');
        let bare = last.filter(lacks_comma).map(|last| last.1.span.end);
        bare.inspect(|&end| self.patch.replace(end..end, ","));
        self.patch.replace(
            start..start,
            if bare == Some(start) {
                new.trim_end_matches(',')
            } else {
                &new
            },
        );
    }

    /// Moves a value's later lines from its own margin to this one.
    fn indented(&self, value: Value, text: &str, margin: &str) -> String {
        text.replace(
            &format!("\n{}", indent(value)),
            &format!("{}{margin}", self.line_end),
        )
    }
}

/// The space that a value's line starts with.
fn indent<'a>(value: Value<'a>) -> &'a str {
    let line = &value.0[value.0[..value.1.start]
        .rfind('\n')
        .map_or(0, |end| end + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// A field that the person's text leaves to another file, with only what has changed in it.
fn differences(old: Value, new: Value) -> String {
    let is_whole = |value: Value| {
        value
            .parts()
            .map(|field| &field.1.name)
            .eq(new.parts().map(|field| &field.1.name))
    };
    if !new.has_fields() || !is_whole(old) {
        return new.entry().into();
    }
    let changed = old
        .parts()
        .zip(new.parts())
        .filter(|(old, new)| old.text() != new.text());
    format!(
        "{}: ({})",
        new.1.name,
        changed
            .map(|(old, new)| differences(old, new))
            .collect::<Vec<_>>()
            .join(", ")
    )
}
