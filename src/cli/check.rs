//! `check`: reads content as the game would, and reports all that is wrong.

use std::{fs, path::Path, time::Instant};

use serde_json::json;

use super::Context;
use crate::{
    content::{
        Error, Name, Result, Source,
        environment::Environment,
        font::Font,
        image::Image,
        library::Asset,
        map::{MAP_ENDINGS, MapFile},
        model::Design,
        sound,
        stunt::tuning::Tuning,
        texture::Recipe,
    },
    sim::replay::{self, Replay},
    world::{Course, Terrain, workshop::Workshop},
};

type Checker = fn(&Context, &Source) -> Result<()>;

/// Each folder of assets, and how to check a file of it.
const ASSETS: [(&str, Checker); 6] = [
    (sound::Recipe::FOLDER, |_, source| source.parse::<sound::Recipe>().map(drop)),
    (Tuning::FOLDER, |_, source| source.parse::<Tuning>().map(drop)),
    (Font::FOLDER, |_, source| source.parse::<Font>().map(drop)),
    (Recipe::FOLDER, |context, source| Workshop::new(&context.loader(), None)?.paint(source).map(drop)),
    (Design::FOLDER, |context, source| Workshop::new(&context.loader(), None)?.shape(source).map(drop)),
    (Environment::FOLDER, check_environment),
];

pub fn run(context: &Context, targets: &[String]) -> Result<()> {
    let report = |result: Result<()>| result.unwrap_or_else(|error| context.output.fail(error));
    if targets.is_empty() {
        for (folder, checker) in ASSETS {
            for name in context.library.names(folder, &["ron"]) {
                report(
                    context
                        .loader()
                        .require(folder, &name, &["ron"], None)
                        .and_then(|source| checker(context, &source)),
                );
            }
        }
    }
    context.maps_or_all(targets).iter().for_each(|target| report(check_target(context, target)));
    Ok(())
}

fn check_target(context: &Context, target: &str) -> Result<()> {
    let path = Path::new(target);
    if path.is_dir() {
        return check_folder(context, path);
    }
    let folder = std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.file_name()?.to_owned()));
    let asset = ASSETS.iter().find(|(known, _)| path.is_file() && Path::new(known).file_name() == folder.as_deref());
    match (path.extension().and_then(|ending| ending.to_str()), asset) {
        (Some("png"), _) => Image::from_png(&Source::read(path)?).map(drop),
        (Some(replay::ENDING), _) => Replay::read(&Source::read(path)?).map(drop),
        (Some("licar"), _) => Err(Error::in_file(target, "this is a Licar map; convert it with `overdraw import`")),
        (_, Some((_, checker))) => checker(context, &Source::read(path)?),
        _ => check_map(context, target),
    }
}

fn check_folder(context: &Context, folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).map_err(|error| Error::in_file(folder.display(), error))?.flatten();
    let is_content =
        |path: &Path| path.extension().is_some_and(|ending| MAP_ENDINGS.iter().any(|known| ending == *known));
    let wanted = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()) || is_content(&entry.path()));
    let mut paths: Vec<String> = wanted.map(|entry| entry.path().to_string_lossy().into()).collect();
    paths.sort();
    paths.iter().filter_map(|path| check_target(context, path).err()).for_each(|error| context.output.fail(error));
    Ok(())
}

fn check_environment(context: &Context, source: &Source) -> Result<()> {
    let environment: Environment = source.parse()?;
    let loader = context.loader();
    let mut workshop = Workshop::new(&loader, Some((&environment.swap, source)))?;
    let textures = environment
        .patches
        .iter()
        .map(|patches| &patches.texture)
        .chain([&environment.floor])
        .chain(&environment.sky.picture);
    let models = environment
        .scenery
        .iter()
        .map(|scatter| &scatter.model)
        .chain(environment.roadside.iter().map(|side| &side.model));
    textures.into_iter().try_for_each(|name: &Name| workshop.texture(name, Some(source)).map(drop))?;
    models.into_iter().try_for_each(|name| workshop.model(name, Some(source)).map(drop))
}

fn check_map(context: &Context, target: &str) -> Result<()> {
    let started = Instant::now();
    let (file, course) = context.open(target)?;
    let load_ms = started.elapsed().as_secs_f64() * 1000.0;
    let (id, checkpoints) = (&course.card.id, course.checkpoints());
    let finishes = course.gates.len() - checkpoints;
    let Terrain::Stunt(track) = &course.terrain;
    let (blocks, triangles) = (track.grid.blocks, track.stage.triangles());
    context.output.row(
        json!({
            "name": id.to_string(), "mode": id.mode.name(), "load_ms": load_ms, "blocks": blocks,
            "checkpoints": checkpoints, "finishes": finishes, "triangles": triangles,
        }),
        format_args!("{id}: {blocks} blocks, {checkpoints} checkpoints, {finishes} finishes, {triangles} triangles, loaded in {load_ms:.1} ms"),
    );
    if let Some(warning) = warning(context, &file, &course) {
        context.output.note("warning", file.source.error(warning));
    }
    Ok(())
}

fn warning(context: &Context, file: &MapFile, course: &Course) -> Option<String> {
    if course.gates.len() == course.checkpoints() {
        return Some("the map has no finish".into());
    }
    match Replay::of_author(&context.loader(), file) {
        Ok(Some(run)) => run
            .outdated_by(course)
            .map(|what| format!("{what} has changed since the author's run; `overdraw prove` remakes it")),
        Ok(None) => Some("there is no author's run; `overdraw prove` makes one".into()),
        Err(error) => Some(format!("the author's run cannot be read: {error}")),
    }
}
