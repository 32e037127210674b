//! Gives each type a section on a page, and writes the Markdown.

use std::collections::BTreeMap;

use syn::{Expr, Field, Fields, Item, ItemEnum, Variant};

use super::{
    Group,
    attributes::{Serde, help_and_unit, paragraphs, written_name},
    defaults,
    fields::Holding,
    sources::{Declared, Sources, code, string},
};

const NOTICE: &str = "<!-- Generated from the Rust types by tests/reference. Do not edit. -->";

const INTRODUCTION: &str = "\
Every field of every kind of RON file, generated from the types that read them. To change a page, edit the type or its
doc comments and run `OVERDRAW_BLESS=1 cargo test the_reference_is_what_the_types_say`.";

const NOTATION: &str = r#"## Reading the tables

| Kind | Written as |
|---|---|
| number, whole number | `2.5`, `3` |
| text, letter | `"Headland"`, `'t'` |
| (2 × number) | `(4, 12)` |
| list of number | `[1, 2, 3]` |
| table from Name to Name | `{"kerb": "kerb_neon"}` |
| number or `None` | `4` or `None`; `Some` is not needed |
| A type with fields | `(gold: 30, silver: 34, bronze: 42)` |
| A type with choices | `Start`, `Straight(80)` or `Left(degrees: 90, radius: 40)` |

A range includes both ends and applies to every number in the field; one in entries is the length of a list.
`overdraw check` also applies rules that the ranges do not show, such as that a name must exist.

## Syntax

Files are RON, in UTF-8 or, with a byte order mark, UTF-16. Attributes, nested comments, raw strings and trailing
commas all work. The short forms above may be mixed with those of standard RON:

| Short | Standard |
|---|---|
| `medals: (gold: 30, ..)` | `medals: Some((gold: 30, ..))` or `medals: Some(Medals(gold: 30, ..))` |
| `Left(degrees: 90, ..)` | `Left((degrees: 90, ..))` or `Left(Turn(degrees: 90, ..))` |

A field, or a key of a table, may be written only once. A whole number has no decimal point."#;

struct Section<'a> {
    subject: Declared<'a>,
    page: &'static str,
    title: String,
    /// Where files are kept, if this is the root of one.
    file: Option<String>,
}

/// Every section, in reading order.
struct Contents<'a> {
    sections: Vec<Section<'a>>,
}

/// Each page by its file's name.
pub fn write(sources: &Sources, groups: &[Group]) -> BTreeMap<String, String> {
    let mut contents = Contents {
        sections: Vec::new(),
    };
    for group in groups {
        for root in roots(sources, group) {
            let subject = root.subject;
            let title = root.title.clone();
            contents.sections.push(root);
            contents.add_parts(subject, group.page, &title);
        }
    }
    contents.check_covers(sources);
    let pages = groups
        .iter()
        .map(|group| (group.page.into(), contents.page(group)));
    pages
        .chain([("README.md".into(), contents.index(groups))])
        .collect()
}

fn roots<'a>(sources: &'a Sources, group: &Group) -> Vec<Section<'a>> {
    let page = group.page;
    let of_mode = maps(sources).filter_map(|(title, subject)| {
        let mode = group
            .mode
            .filter(|&mode| subject.scope.module.split("::").any(|part| part == mode))?;
        Some(Section {
            subject,
            page,
            title,
            file: Some(format!("maps/{mode}/*.ron")),
        })
    });
    let others = group.types.iter().map(|path| sources.get(path));
    let others = others.map(|subject| Section {
        subject,
        page,
        title: title(subject),
        file: file(subject),
    });
    of_mode.chain(others).collect()
}

/// The name and the type of each variant of `Map`.
fn maps(sources: &Sources) -> impl Iterator<Item = (String, Declared<'_>)> {
    let map = sources.get("content::map::Map");
    let Item::Enum(item) = map.item else {
        panic!("Map is not an enum")
    };
    item.variants.iter().map(move |variant| {
        (
            written_name(&variant.ident, &variant.attrs),
            map.scope.get(&code(&only_field(variant).ty)),
        )
    })
}

fn title(subject: Declared) -> String {
    written_name(subject.name, subject.attributes())
}

/// From the type's `Asset` or `Saved`.
fn file(subject: Declared) -> Option<String> {
    let text = |value| match value {
        &Expr::Path(_) => string(subject.scope.get(&code(value)).value()),
        _ => string(value),
    };
    subject
        .member("FOLDER")
        .map(|folder| format!("{}/*.ron", text(folder)))
        .or(subject.member("FILE").map(text))
}

impl<'a> Contents<'a> {
    fn find(&self, subject: Declared) -> Option<&Section<'a>> {
        self.sections
            .iter()
            .find(|section| std::ptr::eq(section.subject.item, subject.item))
    }

    fn sections_on(&self, page: &str) -> impl Iterator<Item = &Section<'a>> {
        self.sections
            .iter()
            .filter(move |section| section.page == page)
    }

    /// Adds the types within `whole` that have no section yet. One whose name is taken is named for its `root` too.
    fn add_parts(&mut self, whole: Declared<'a>, page: &'static str, root: &str) {
        let parts = fields(whole)
            .into_iter()
            .flat_map(|field| Holding::of(whole.scope, field).kind.own_types());
        for subject in parts {
            if self.find(subject).is_none() {
                let mut title = title(subject);
                if self.sections_on(page).any(|section| section.title == title) {
                    title = format!("{title} of {root}");
                }
                self.sections.push(Section {
                    subject,
                    page,
                    title,
                    file: None,
                });
                self.add_parts(subject, page, root);
            }
        }
    }

    fn check_covers(&self, sources: &Sources) {
        let assets = sources.scopes().flat_map(|scope| {
            let blocks = scope.impls().filter(|block| {
                block
                    .trait_
                    .as_ref()
                    .is_some_and(|(_, path, _)| path.is_ident("Asset"))
            });
            blocks.map(move |block| scope.get(&code(&block.self_ty)))
        });
        for root in assets.chain(maps(sources).map(|(_, map)| map)) {
            assert!(
                self.find(root).is_some(),
                "{} is a kind of file; add it to GROUPS",
                root.path()
            );
        }
    }

    fn index(&self, groups: &[Group]) -> String {
        let rows = groups.iter().map(|group| {
            let files = self.sections_on(group.page).filter_map(|section| {
                Some(format!(
                    "{} in `{}`",
                    self.link(section.subject, "README.md"),
                    section.file.as_ref()?
                ))
            });
            [
                format!("[{}]({})", group.title, group.page),
                files.collect::<Vec<_>>().join("<br>"),
            ]
        });
        blocks([
            "# File reference".into(),
            NOTICE.into(),
            INTRODUCTION.into(),
            table(["Page", "Files"], rows),
            NOTATION.into(),
        ]) + "\n"
    }

    fn page(&self, group: &Group) -> String {
        let lead = format!(
            "The [index](README.md#reading-the-tables) explains the tables. {}",
            group.note
        );
        let sections = self
            .sections_on(group.page)
            .map(|section| self.section(section));
        blocks(
            [
                format!("# {}", group.title),
                NOTICE.into(),
                lead.trim_end().into(),
            ]
            .into_iter()
            .chain(sections),
        ) + "\n"
    }

    fn section(&self, section: &Section) -> String {
        let Section {
            subject,
            page,
            title,
            file,
        } = section;
        // Later paragraphs are for programmers.
        let mut about = paragraphs(subject.attributes())
            .into_iter()
            .next()
            .unwrap_or_default();
        if let Some(file) = file {
            let summary = if about.is_empty() {
                paragraphs(&subject.scope.file.attrs).join(" ")
            } else {
                about
            };
            about = format!("`{title}(...)` in `{file}`. {summary}");
        }
        let body = match subject.item {
            _ if Serde::of(subject.attributes()).is_text => {
                assert!(
                    !about.is_empty(),
                    "{} needs a doc comment that says how it is written",
                    subject.path()
                );
                String::new()
            }
            Item::Struct(item) if matches!(item.fields, Fields::Unnamed(_)) => {
                let words = |field| {
                    let held = Holding::of(subject.scope, field);
                    held.kind.words(&|own| self.link(own, page))
                };
                let parts: Vec<String> = item.fields.iter().map(words).collect();
                format!("It is written as ({}).", parts.join(", "))
            }
            Item::Struct(item) => self.field_table(*subject, &item.fields, page),
            Item::Enum(item) => self.choices(section, item),
            _ => unreachable!(),
        };
        let is_part = file.is_none() && self.sections_on(page).any(|other| other.file.is_some());
        blocks([
            format!("{} {title}", if is_part { "###" } else { "##" }),
            about,
            body,
        ])
    }

    fn field_table(&self, owner: Declared, fields: &Fields, page: &str) -> String {
        let rows = fields.iter().map(|field| {
            let name = field
                .ident
                .as_ref()
                .unwrap_or_else(|| panic!("cannot explain the tuple {}", owner.path()));
            let name = written_name(name, &field.attrs);
            let Holding {
                kind,
                range,
                needs_entries,
            } = Holding::of(owner.scope, field);
            let (help, unit) = help_and_unit(&name, &field.attrs);
            assert!(
                !help.is_empty(),
                "`{name}` in {} needs a doc comment with a line of help",
                owner.path()
            );
            // An empty list gets past the reader as a default, but the map is then refused.
            let default =
                defaults::of_field(owner, field).filter(|value| !(needs_entries && value == "[]"));
            let default = default.map_or("required".into(), |value| format!("`{value}`"));
            [
                format!("`{name}`"),
                kind.words(&|own| self.link(own, page)),
                unit,
                range,
                default,
                help,
            ]
        });
        table(["Field", "Kind", "Unit", "Range", "Default", "Help"], rows)
    }

    fn choices(&self, section: &Section, item: &ItemEnum) -> String {
        let name = |variant: &Variant| written_name(&variant.ident, &variant.attrs);
        let help = |variant: &Variant| paragraphs(&variant.attrs).join(" ");
        if item
            .variants
            .iter()
            .all(|variant| variant.fields.is_empty())
        {
            let rows = item
                .variants
                .iter()
                .map(|variant| [format!("`{}`", name(variant)), help(variant)]);
            return if rows.clone().all(|[_, help]| help.is_empty()) {
                format!(
                    "One of {}.",
                    rows.map(|[name, _]| name).collect::<Vec<_>>().join(", ")
                )
            } else {
                table(["Choice", "Help"], rows)
            };
        }
        let heading = |variant: &Variant| format!("{}: {}", section.title, name(variant));
        let rows = item.variants.iter().map(|variant| {
            let (help, unit) = help_and_unit(&name(variant), &variant.attrs);
            let (holds, range) = match variant.fields {
                Fields::Unit => Default::default(),
                Fields::Named(_) => (
                    format!("[fields](#{})", anchor(&heading(variant))),
                    String::new(),
                ),
                Fields::Unnamed(_) => {
                    let held = Holding::of(section.subject.scope, only_field(variant));
                    (
                        held.kind.words(&|own| self.link(own, section.page)),
                        held.range,
                    )
                }
            };
            [format!("`{}`", name(variant)), holds, unit, range, help]
        });
        let with_fields = item
            .variants
            .iter()
            .filter(|variant| matches!(variant.fields, Fields::Named(_)));
        let tables = with_fields.flat_map(|variant| {
            [
                format!("#### {}", heading(variant)),
                self.field_table(section.subject, &variant.fields, section.page),
            ]
        });
        blocks(
            [table(["Choice", "Holds", "Unit", "Range", "Help"], rows)]
                .into_iter()
                .chain(tables),
        )
    }

    fn link(&self, subject: Declared, from_page: &str) -> String {
        let Section { page, title, .. } = self.find(subject).unwrap();
        format!(
            "[{title}]({}#{})",
            if *page == from_page { "" } else { page },
            anchor(title)
        )
    }
}

/// The fields that files write, those of all variants included.
fn fields(subject: Declared<'_>) -> Vec<&Field> {
    match subject.item {
        _ if Serde::of(subject.attributes()).is_text => Vec::new(),
        Item::Struct(item) => item.fields.iter().collect(),
        Item::Enum(item) => item
            .variants
            .iter()
            .flat_map(|variant| &variant.fields)
            .collect(),
        _ => unreachable!(),
    }
}

fn only_field(variant: &Variant) -> &Field {
    assert!(
        variant.fields.len() == 1,
        "cannot explain the variant `{}`",
        variant.ident
    );
    variant.fields.iter().next().unwrap()
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(':', "").replace(' ', "-")
}

fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = rows.map(|cells| {
        format!(
            "\n| {} |",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        )
    });
    format!(
        "| {} |\n|{}{}",
        head.join(" | "),
        "---|".repeat(N),
        rows.collect::<String>()
    )
}

fn blocks(parts: impl IntoIterator<Item = String>) -> String {
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}
