//! `import`, `pack` and `script`: maps and runs from one form to another.

use std::{fs, path::Path};

use serde_json::json;

use super::Context;
use crate::content::{
    Name, Result, Source,
    map::{Map, MapFile},
    rally::tiled,
    source::MAX_FILE_BYTES,
    stunt::{licar, packed},
};
use crate::{
    sim::{replay::Replay, script},
    world::Course,
};

pub fn import(context: &Context, file: &Path, within: Option<&Path>, folder: &Path) -> Result<()> {
    let source = context.read(file)?;
    let (maps, notices) = if source.text().trim_start().starts_with('<')
        || file
            .extension()
            .is_some_and(|ending| ending == "tmx" || ending == "tmj")
    {
        let import = tiled::import(&source, file, within.unwrap_or(&file.with_file_name(".")))?;
        (
            vec![(
                file.file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                Map::Rally(import.map),
            )],
            Vec::from_iter(import.notices),
        )
    } else {
        let import = licar::import(&source)?;
        let skipped = (import.replays_skipped > 0).then(|| {
            format!(
                "skipped {} replays, which need Licar's own physics",
                import.replays_skipped
            )
        });
        (
            import
                .maps
                .into_iter()
                .map(|map| (map.title.clone(), Map::Stunt(map)))
                .collect(),
            Vec::from_iter(skipped),
        )
    };
    notices
        .iter()
        .for_each(|notice| context.output.note("note", notice));
    for (name, map) in maps {
        let stem = Name::like(&name.chars().take(48).collect::<String>());
        let text = map.to_ron()?;
        if text.len() > MAX_FILE_BYTES {
            return Err(source.error("as RON, the map would be larger than the limit of 16 MiB"));
        }
        if matches!(map, Map::Rally(_)) {
            // The cause is in the .tmx, so the RON's lines would only mislead.
            let file = MapFile {
                card: map.card(stem.clone()),
                map: map.clone(),
                source: Source::new(&source.label, ""),
                path: None,
            };
            Course::build(&context.loader(), &file)?;
        }
        // Another map of the same name, or one that has been edited since, is never overwritten.
        let mut places = stem
            .numbered()
            .map(|name| (folder.join(format!("{name}.ron")), name));
        let Some((path, name)) = places.find(|(path, _)| {
            !path.exists() || fs::read(path).is_ok_and(|old| old == text.as_bytes())
        }) else {
            continue;
        };
        context.save(&path, text.as_bytes())?;
        let id = map.card(name).id;
        context.output.row(
            json!({ "name": id.to_string(), "path": path.to_string_lossy() }),
            format_args!("{id}: {}", path.display()),
        );
    }
    Ok(())
}

pub fn pack(context: &Context, map: &str, out: &Path) -> Result<()> {
    let (file, course) = context.open(map)?;
    let is_ron = out
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("ron"));
    let bytes = if is_ron {
        file.map.to_ron()?.into_bytes()
    } else {
        packed::pack(&file.map)?
    };
    context.save(out, &bytes)?;
    let fields = json!({ "name": course.card.id.to_string(), "path": out.to_string_lossy(), "bytes": bytes.len() });
    context.output.row(
        fields,
        format_args!("{}: {} bytes", out.display(), bytes.len()),
    );
    Ok(())
}

pub fn script(context: &Context, replay: &Path, out: &Path) -> Result<()> {
    let run = Replay::read(&context.read(replay)?)?;
    context.save(out, script::write(&run.setup, &run.inputs).as_bytes())?;
    context.output.run(
        &run,
        json!({ "path": out.to_string_lossy() }),
        out.display(),
    );
    Ok(())
}
