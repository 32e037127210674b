//! A tuning file may say `like: "OTHER"`, and hold only what differs from that.

use serde::Serialize;

use super::{
    Loader, Name, Result, Source, library::Asset, outline::Outline, patch::Patch, source::to_ron,
};

const MAX_DEPTH: usize = 16;

pub fn read<T: Asset + Serialize>(loader: &Loader, source: &Source) -> Result<T> {
    read_within(loader, source, &mut Vec::new())
}

/// `heirs` lists the files that are waiting for this one.
fn read_within<T: Asset + Serialize>(
    loader: &Loader,
    source: &Source,
    heirs: &mut Vec<String>,
) -> Result<T> {
    let text = source.text();
    let Some(own) = Outline::of(&text) else {
        return source.parse();
    };
    let Some(like) = own.field("like") else {
        return source.parse();
    };
    let wrong = |message: String| source.error_at(like.span.clone(), message);
    let name: Name =
        ron::from_str(&text[like.span.clone()]).map_err(|error| wrong(error.code.to_string()))?;
    loader.require(T::FOLDER, &name, &["ron"], Some(source))?;
    heirs.push(source.label.clone());
    // A file may be like the one of its own name that it replaces.
    let mut others = loader.versions(T::FOLDER, &name, &["ron"]).filter(|other| {
        !other
            .as_ref()
            .is_ok_and(|other| heirs.contains(&other.label))
    });
    let parent = others.next().filter(|_| heirs.len() < MAX_DEPTH);
    drop(others);
    let parent = parent.ok_or_else(|| {
        wrong(format!(
            "these files are `like` each other in a circle, or over {MAX_DEPTH} deep: {}",
            heirs.join(", ")
        ))
    })??;
    let inherited = to_ron(&read_within::<T>(loader, &parent, heirs)?, 0)?;
    let mut patch = Patch::default();
    patch.remove(&text, like);
    Outline::of(&inherited).inspect(|whole| fill(&mut patch, (&text, &own), (&inherited, whole)));
    source.parse_patched(patch)
}

/// Adds the fields of `whole` that `own` leaves out.
fn fill(patch: &mut Patch, (text, own): (&str, &Outline), (inherited, whole): (&str, &Outline)) {
    let Some(bracket) = text[own.span.clone()]
        .find('(')
        .map(|length| own.span.start + length + 1)
    else {
        return;
    };
    for field in whole.parts.iter().filter(|field| !field.name.is_empty()) {
        match own.field(&field.name) {
            Some(written) => fill(patch, (text, written), (inherited, field)),
            None => patch.replace(
                bracket..bracket,
                format!("{},", &inherited[field.start..field.span.end]),
            ),
        }
    }
}
