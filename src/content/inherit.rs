//! A tuning file may say `like: "PARENT"`, and hold only what differs from its parent.
//!
//! The parent's value is written out as RON, and each field that the file leaves out is patched into
//! the file's text. So `ron` checks the whole, and its errors still point into the file.

use serde::{Serialize, de::IgnoredAny};

use super::{
    Loader, Name, Result, Source,
    library::Asset,
    outline::{Document, Outline},
    parse::repeated,
    patch::Patch,
    source::to_ron,
};

const LIKE: &str = "like";
const MAX_DEPTH: usize = 16;

pub fn read<T: Asset + Serialize>(loader: &Loader, source: &Source) -> Result<T> {
    read_ancestor(loader, source, &mut Vec::new())
}

/// `descendants` has the labels of the files that are waiting for this one.
fn read_ancestor<T: Asset + Serialize>(
    loader: &Loader,
    source: &Source,
    descendants: &mut Vec<String>,
) -> Result<T> {
    let text = source.text();
    let document = Document::parse(&text);
    let mut likes = document.root.parts.iter().filter(|part| part.name == LIKE);
    let Some(like) = likes.next() else {
        return source.parse();
    };
    if let Some(again) = likes.next() {
        return Err(source.error_at(again.start..again.span.end, repeated(LIKE)));
    }
    if !document.is_well_formed && like.comma.is_none() {
        // The syntax error may be in `like` itself, where removing that would hide it.
        source.parse::<IgnoredAny>()?;
    }

    descendants.push(source.label.clone());
    let parent = find_parent(loader, T::FOLDER, source, like, descendants)?;
    let parent_text = to_ron(&read_ancestor::<T>(loader, &parent, descendants)?, 0)?;
    let parent_root = Outline::of(&parent_text).unwrap_or_default();

    let mut patch = Patch::default();
    patch.remove(&text, like);
    add_missing_fields(&mut patch, &document.root, &parent_root, &parent_text);
    source.parse_patched(patch)
}

/// The file that the field `like` names.
fn find_parent(
    loader: &Loader,
    folder: &str,
    source: &Source,
    like: &Outline,
    descendants: &[String],
) -> Result<Source> {
    let error = |message: String| source.error_at(like.span.clone(), message);
    let name: Name = ron::from_str(&source.text()[like.span.clone()])
        .map_err(|fault| error(fault.code.to_string()))?;
    loader.require(folder, &name, &["ron"], Some(source))?;

    if descendants.len() < MAX_DEPTH {
        // A file may be like the one of its own name that it overrides.
        for version in loader.versions(folder, &name, &["ron"]) {
            let version = version?;
            if !descendants.contains(&version.label) {
                return Ok(version);
            }
        }
    }
    Err(error(format!(
        "these files are `like` each other in a circle, or over {MAX_DEPTH} deep: {}",
        descendants.join(", ")
    )))
}

/// Adds the fields of `inherited` that `own` leaves out, at every depth.
fn add_missing_fields(patch: &mut Patch, own: &Outline, inherited: &Outline, parent_text: &str) {
    let Some(body) = &own.body else {
        return;
    };
    for field in inherited.parts.iter().filter(|part| part.is_field()) {
        match own.field(&field.name) {
            Some(written) => add_missing_fields(patch, written, field, parent_text),
            None => {
                let entry = &parent_text[field.start..field.span.end];
                patch.insert(body.start, format!("{entry},"));
            }
        }
    }
}
