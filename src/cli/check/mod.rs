//! `check`: reads content as the game would, and reports all that is wrong.

mod assets;
mod maps;

use std::path::Path;

use super::Context;
use crate::sim::loaded_map::LoadedMap;
use crate::{
    content::{
        Error, Library, Result, Source,
        image::Image,
        library::{
            file_names::{has_ending, is_hidden_or_temporary},
            layout::{Warning, audit},
        },
        map::{MAP_ENDINGS, RUN_ENDING},
    },
    platform::files,
    sim::replay::Replay,
    store::files_in,
};

/// The endings of the maps that `import` converts.
const FOREIGN_ENDINGS: &[&str] = &["licar", "tmx"];

pub fn run(context: &Context, targets: &[String]) -> Result<()> {
    if targets.is_empty() {
        assets::check_library(context);
    }
    let targets = context.maps_or_all(targets);
    context.for_each(&targets, |target| check_target(context, target));
    Ok(())
}

/// Checks a `MODE/NAME`, a file or a folder.
fn check_target(context: &Context, target: &str) -> Result<()> {
    let path = Path::new(target);
    if files::is_folder(path) {
        check_folder(context, path)
    } else if files::is_file(path) {
        check_file(context, path)
    } else {
        maps::check(context, || LoadedMap::load(&context.loader(), target))
    }
}

fn check_file(context: &Context, path: &Path) -> Result<()> {
    if has_ending(path, FOREIGN_ENDINGS) {
        return Err(Error::in_file(
            path.display(),
            "this is another program's map; convert it with `overdraw import`",
        ));
    }
    let source = Source::read(path)?;
    if has_ending(path, &["png"]) {
        Image::from_png(&source).map(drop)
    } else if has_ending(path, &[RUN_ENDING]) {
        Replay::read(&source).map(drop)
    } else if let Some(kind) = assets::kind_of(path, &source) {
        (kind.check)(context, &source)
    } else {
        maps::check(context, || LoadedMap::read(&context.loader(), path))
    }
}

/// Checks the content in a folder and in those within it, and names every other file there.
fn check_folder(context: &Context, folder: &Path) -> Result<()> {
    let warnings = audit_folder(context, folder);
    for warning in &warnings {
        context.output.warn(warning);
    }
    let is_reported = |path: &Path| {
        let path = files::resolve(path).unwrap_or_default();
        warnings.iter().any(|known| path.starts_with(&known.path))
    };

    let mut content = Vec::new();
    for path in files_in(folder)? {
        let path_within = path.strip_prefix(folder).unwrap_or(&path);
        if path_within.ancestors().any(is_hidden_or_temporary) {
            continue;
        }
        if has_ending(&path, MAP_ENDINGS) || has_ending(&path, &["png", RUN_ENDING]) {
            content.push(path);
        } else if !is_reported(&path) {
            let reason = "content ends in .ron, .odmap, .png or .replay";
            context.output.warn(Warning::unused(path, reason));
        }
    }

    if content.is_empty() {
        return Err(Error::in_file(
            folder.display(),
            "there are no content files in this folder",
        ));
    }
    context.for_each(&content, |path| check_file(context, path));
    Ok(())
}

/// The files in a folder that the game would not use, were the folder part of its library.
fn audit_folder(context: &Context, folder: &Path) -> Vec<Warning> {
    let Ok(folder) = files::resolve(folder) else {
        return Vec::new();
    };
    // It may be a root, a root's `maps/`, or a `maps/MODE/`.
    let mut roots = Vec::from_iter(folder.ancestors().take(3).map(Path::to_owned));
    for root in &context.library.roots {
        if let Ok(root) = files::resolve(root) {
            roots.push(root);
        }
    }

    let mut warnings = audit(&Library { roots });
    warnings.retain(|warning| warning.path.starts_with(&folder));
    warnings
}
