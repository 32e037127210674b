//! `new` and `copy-content`: files for a designer to start from. Neither overwrites anything.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{Context, guard::resolve};
use crate::{
    content::{
        Error, Library, Name, Result,
        library::{
            file_names::{has_ending, with_lower_case_ending},
            layout::ContentFolder,
        },
        map::{MAP_ENDINGS, MapId, Mode, template},
        name::shell_quoted,
    },
    platform::files,
};

#[derive(clap::Args)]
pub struct NewOptions {
    mode: Mode,
    name: String,
    /// The folder that holds maps/ [default: the player's]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct CopyOptions {
    /// Only the files whose paths start like this, such as assets/tuning [default: all]
    #[arg(value_name = "PATH")]
    only: Vec<String>,
    /// In place of the player's folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn new(context: &Context, options: &NewOptions) -> Result<()> {
    let id = MapId {
        mode: options.mode,
        name: new_name(&options.name)?,
    };
    let root = destination(options.out.as_deref())?;
    let folder = id.mode.folder();

    let mut roots = context.library.roots.clone();
    roots.push(resolve(&root)?);
    let taken = Library { roots }.names(&folder, MAP_ENDINGS);
    if let Some(name) = taken.iter().find(|name| name.eq_ignoring_case(&id.name)) {
        return Err(Error::new(format!(
            "there is a map {}/{name} already; choose another name",
            id.mode.name()
        )));
    }

    let path = root.join(folder).join(format!("{}.ron", id.name));
    let text = template(&context.loader(), &id)?;
    context.guard.create(&path, text.as_bytes())?;

    // Only in the player's folder is the map found by its name.
    let map = match options.out {
        Some(_) => shell_quoted(path.display()),
        None => shell_quoted(&id),
    };
    let lines = [
        path.display().to_string(),
        format!("Race it with: overdraw play {map}"),
    ];
    let fields = json!({ "name": id.to_string(), "path": path.to_string_lossy() });
    context.output.row_of_lines(fields, &lines);
    Ok(())
}

fn new_name(text: &str) -> Result<Name> {
    let wrong = |message: &str| Error::in_file(format_args!("`{text}`"), message);
    if has_ending(text, MAP_ENDINGS) {
        return Err(wrong("expected a name, with no folder or ending"));
    }
    Name::try_from(text.to_owned()).map_err(|message| wrong(&message))
}

pub fn copy_content(context: &Context, options: &CopyOptions) -> Result<()> {
    let root = destination(options.out.as_deref())?;
    let is_chosen = |path: &str| {
        options.only.is_empty() || options.only.iter().any(|start| path.starts_with(start))
    };
    let loader = context.loader();

    let mut copied = 0;
    let mut kept = 0;
    for folder in ContentFolder::all() {
        let target_folder = root.join(&folder.path);
        let present = file_names_in(&target_folder)?;
        for ending in folder.endings() {
            for name in context.library.names(&folder.path, &[ending]) {
                let file_name = format!("{name}.{ending}");
                if !is_chosen(&format!("{}/{file_name}", folder.path)) {
                    continue;
                }
                if present.contains(Path::new(&file_name)) {
                    kept += 1;
                    continue;
                }
                let source = loader.require(&folder.path, &name, &[ending], None)?;
                let target = target_folder.join(file_name);
                context.guard.create(&target, &source.bytes)?;
                copied += 1;
            }
        }
    }
    if copied + kept == 0 {
        return Err(Error::new(
            "no content has such a path; try assets/tuning or maps/stunt/first-light",
        ));
    }

    let fields = json!({ "path": root.to_string_lossy(), "copied": copied, "kept": kept });
    let text = format!(
        "{}: files copied: {copied}; already there, and kept: {kept}",
        root.display()
    );
    context.output.row(fields, text);
    Ok(())
}

/// With their endings in lower case, since a copy called `a.ron` would hide the player's own `a.RON`.
fn file_names_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let entries = files::list(&resolve(folder)?).unwrap_or_default();
    Ok(entries
        .iter()
        .filter_map(|entry| entry.path.file_name())
        .map(|name| with_lower_case_ending(name.as_ref()))
        .collect())
}

/// The folder that holds `assets/` and `maps/`.
fn destination(out: Option<&Path>) -> Result<PathBuf> {
    out.map(Path::to_owned)
        .or_else(files::player_folder)
        .ok_or_else(|| Error::new("there is no home folder; set OVERDRAW_HOME, or give --out"))
}
