//! `new` and `copy-content`: files for a designer to start from. Neither overwrites anything.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Context, check::ASSETS};
use crate::{
    content::{
        Error, Name, Result,
        library::player_folder,
        map::{MAP_ENDINGS, MapId, Mode, template},
    },
    sim::replay::ENDING,
};

fn destination(out: Option<&Path>) -> Result<PathBuf> {
    out.map(Path::to_owned)
        .or_else(player_folder)
        .ok_or_else(|| Error::new("there is no home folder; set OVERDRAW_HOME, or give --out"))
}

pub fn new(context: &Context, mode: Mode, name: &str, out: Option<&Path>) -> Result<()> {
    let id = MapId {
        mode,
        name: Name::try_from(name.to_owned())
            .map_err(|error| Error::in_file(format_args!("`{name}`"), error))?,
    };
    let path = destination(out)?
        .join(mode.folder())
        .join(format!("{name}.ron"));
    if path.exists()
        || context
            .library
            .names(&mode.folder(), MAP_ENDINGS)
            .contains(&id.name)
    {
        return Err(Error::new(format!(
            "there is a map {id} already; choose another name"
        )));
    }
    context.save(&path, template(&context.loader(), &id)?.as_bytes())?;
    let (place, fields) = (
        path.display(),
        json!({ "name": id.to_string(), "path": path.to_string_lossy() }),
    );
    let map = if out.is_some() {
        place.to_string()
    } else {
        id.to_string()
    };
    context.output.row(
        fields,
        format_args!("{place}\nRace it with: overdraw play '{map}'"),
    );
    Ok(())
}

/// Copies the files whose paths start with one of `only`, or else all of them.
pub fn copy(context: &Context, only: &[String], out: Option<&Path>) -> Result<()> {
    let (root, loader, mut counts) = (destination(out)?, context.loader(), [0; 2]);
    let folders = ASSETS
        .iter()
        .map(|(folder, ..)| (*folder).to_owned())
        .chain(Mode::ALL.map(Mode::folder));
    for (folder, ending) in
        folders.flat_map(|folder| ["ron", "png", ENDING].map(|ending| (folder.clone(), ending)))
    {
        for name in context.library.names(&folder, &[ending]) {
            let file = format!("{folder}/{name}.{ending}");
            if only.is_empty() || only.iter().any(|start| file.starts_with(start)) {
                let is_there = root.join(&file).symlink_metadata().is_ok();
                counts[usize::from(is_there)] += 1;
                if !is_there {
                    context.save(
                        &root.join(file),
                        &loader.require(&folder, &name, &[ending], None)?.bytes,
                    )?;
                }
            }
        }
    }
    let [copied, kept] = counts;
    if copied + kept == 0 {
        return Err(Error::new(
            "no content has such a path; try assets/tuning or maps/stunt/first-light",
        ));
    }
    let fields = json!({ "path": root.to_string_lossy(), "copied": copied, "kept": kept });
    context.output.row(
        fields,
        format_args!(
            "{}: files copied: {copied}; already there, and kept: {kept}",
            root.display()
        ),
    );
    Ok(())
}
