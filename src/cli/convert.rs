//! `import` and `pack`: maps from one form to another.

use std::{fs, path::Path};

use serde_json::json;

use super::Context;
use crate::content::{
    Name, Result,
    map::Map,
    stunt::{licar, packed},
};

pub fn import(context: &Context, file: &Path, folder: &Path) -> Result<()> {
    let import = licar::import(&context.read(file)?)?;
    for map in import.maps {
        let stem = Name::like(&map.title.chars().take(48).collect::<String>());
        let map = Map::Stunt(map);
        let text = map.to_ron()?;
        // Another map of the same name, or one that has been edited since, is never overwritten.
        let names =
            (1..).map(|number: u32| if number == 1 { stem.clone() } else { Name::like(&format!("{stem}-{number}")) });
        let mut places = names.map(|name| (folder.join(format!("{name}.ron")), name));
        let Some((path, name)) =
            places.find(|(path, _)| !path.exists() || fs::read(path).is_ok_and(|old| old == text.as_bytes()))
        else {
            continue;
        };
        context.save(&path, text.as_bytes())?;
        let id = map.card(name).id;
        context.output.row(
            json!({ "name": id.to_string(), "path": path.to_string_lossy() }),
            format_args!("{id}: {}", path.display()),
        );
    }
    if import.replays_skipped > 0 {
        context
            .output
            .note("note", format_args!("skipped {} replays, which need Licar's own physics", import.replays_skipped));
    }
    Ok(())
}

pub fn pack(context: &Context, map: &str, out: &Path) -> Result<()> {
    let (file, course) = context.open(map)?;
    let is_ron = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron"));
    let bytes = if is_ron { file.map.to_ron()?.into_bytes() } else { packed::pack(&file.map)? };
    context.save(out, &bytes)?;
    let fields = json!({ "name": course.card.id.to_string(), "path": out.to_string_lossy(), "bytes": bytes.len() });
    context.output.row(fields, format_args!("{}: {} bytes", out.display(), bytes.len()));
    Ok(())
}
