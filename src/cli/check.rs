//! `check`: reads content as the game would, and reports all that is wrong.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::json;

use super::Context;
use crate::{
    content::{
        self, Error, Name, Result, Source,
        campaign::Campaign,
        environment::Environment,
        error::suggestion,
        font::Font,
        highway::theme::Theme,
        image::Image,
        library::Asset,
        livery::Liveries,
        map::{MAP_ENDINGS, MapFile, MapId, Mode, TEMPLATES},
        model::Design,
        music::Tune,
        planar,
        rally::landscape::Landscape,
        sound,
        texture::Recipe,
        tuning,
    },
    sim::replay::{self, Replay},
    sound::music,
    store::files_in,
    world::{
        Course, Terrain,
        asset_cache::AssetCache,
        city::cells::CHUNK,
        highway::{
            leg::Leg,
            setting::{Setting, Shelf},
        },
        route::SPACING,
    },
};

pub type Checker = fn(&Context, &Source) -> Result<()>;

/// Each folder of assets, the word that its files start with, and how to check a file of it.
pub const ASSETS: [(&str, &str, Checker); 12] = [
    (Landscape::FOLDER, "Landscape", parse::<Landscape>),
    (Liveries::FOLDER, "Liveries", parse::<Liveries>),
    (Campaign::FOLDER, "Campaign", check_campaign),
    (Tune::FOLDER, "Tune", |_, source| {
        music::check(&source.parse()?, source)
    }),
    (Theme::FOLDER, "Theme", |context, source| {
        Setting::new(
            &mut Shelf::new(AssetCache::new(&context.loader(), None)?),
            source,
        )
        .map(drop)
    }),
    (sound::Recipe::FOLDER, "Sound", parse::<sound::Recipe>),
    (
        tuning::FOLDER,
        "Tuning",
        |context, source| match &*first_word(source) {
            "CarTuning" => parse::<planar::Tuning>(context, source),
            "HighwayTuning" => parse::<content::highway::tuning::Tuning>(context, source),
            _ => parse::<content::stunt::tuning::Tuning>(context, source),
        },
    ),
    (Font::FOLDER, "Font", parse::<Font>),
    (Recipe::FOLDER, "Texture", |context, source| {
        AssetCache::new(&context.loader(), None)?
            .paint(source)
            .map(drop)
    }),
    (Design::FOLDER, "Model", |context, source| {
        AssetCache::new(&context.loader(), None)?
            .shape(source)
            .map(drop)
    }),
    (Environment::FOLDER, "Environment", check_environment),
    (TEMPLATES, "Template", |context, source| {
        Course::build(
            &context.loader(),
            &MapFile::new(Name::like("template"), source.clone())?,
        )
        .map(drop)
    }),
];

fn parse<T: Asset>(context: &Context, source: &Source) -> Result<()> {
    T::read(&context.loader(), source).map(drop)
}

/// The word that says what kind of file it is.
fn first_word(source: &Source) -> String {
    let text = source.text();
    let line = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with("//"));
    line.and_then(|line| line.split('(').next())
        .unwrap_or("")
        .trim()
        .into()
}

/// A build may leave maps out, so a missing one is only a warning.
fn check_campaign(context: &Context, source: &Source) -> Result<()> {
    let (campaign, known): (Campaign, Vec<String>) = (
        source.parse()?,
        MapId::all(&context.loader())
            .iter()
            .map(MapId::to_string)
            .collect(),
    );
    let named = campaign
        .cups
        .iter()
        .flat_map(|cup| &cup.maps)
        .chain(&campaign.championship.rounds)
        .map(MapId::to_string);
    for name in named.filter(|name| !known.contains(name) && Path::new(&source.label).is_file()) {
        let hint = suggestion(&name, known.iter().map(String::as_str));
        context.output.note(
            "warning",
            source.error_at_name(
                &name,
                format!("there is no map {name}, so it is left out{hint}"),
            ),
        );
    }
    Ok(())
}

pub fn run(context: &Context, targets: &[String]) -> Result<()> {
    let report = |result: Result<()>| result.unwrap_or_else(|error| context.output.fail(error));
    if targets.is_empty() {
        for (folder, _, checker) in ASSETS {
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
    context
        .maps_or_all(targets)
        .iter()
        .for_each(|target| report(check_target(context, target)));
    Ok(())
}

fn check_target(context: &Context, target: &str) -> Result<()> {
    let path = Path::new(target);
    if path.is_dir() {
        let is_content = |path: &PathBuf| {
            path.extension()
                .is_some_and(|ending| MAP_ENDINGS.iter().any(|known| ending == *known))
        };
        let files: Vec<String> = files_in(path)?
            .into_iter()
            .filter(is_content)
            .map(|path| path.to_string_lossy().into())
            .collect();
        files
            .iter()
            .filter_map(|file| check_target(context, file).err())
            .for_each(|error| context.output.fail(error));
        return if files.is_empty() {
            Err(Error::in_file(
                target,
                "there are no content files in this folder",
            ))
        } else {
            Ok(())
        };
    }
    let folder = std::path::absolute(path)
        .ok()
        .and_then(|path| Some(path.parent()?.file_name()?.to_owned()));
    let first_word = Source::read(path)
        .map(|source| first_word(&source))
        .unwrap_or_default();
    let asset = ASSETS.iter().find(|(known, word, _)| {
        path.is_file()
            && (first_word.ends_with(word) || Path::new(known).file_name() == folder.as_deref())
    });
    match (path.extension().and_then(|ending| ending.to_str()), asset) {
        (Some("png"), _) => Image::from_png(&Source::read(path)?).map(drop),
        (Some(replay::ENDING), _) => Replay::read(&Source::read(path)?).map(drop),
        (Some("licar" | "tmx"), _) => Err(Error::in_file(
            target,
            "this is another program's map; convert it with `overdraw import`",
        )),
        (_, Some((.., checker))) => checker(context, &Source::read(path)?),
        _ => check_map(context, target),
    }
}

fn check_environment(context: &Context, source: &Source) -> Result<()> {
    let environment: Environment = source.parse()?;
    let loader = context.loader();
    let mut assets = AssetCache::new(&loader, Some((&environment.swap, source)))?;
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
    textures
        .into_iter()
        .try_for_each(|name: &Name| assets.texture(name, Some(source)).map(drop))?;
    models
        .into_iter()
        .try_for_each(|name| assets.model(name, Some(source)).map(drop))
}

fn check_map(context: &Context, target: &str) -> Result<()> {
    let started = Instant::now();
    let (file, course) = context.open(target)?;
    let load_ms = started.elapsed().as_secs_f64() * 1000.0;
    let (id, checkpoints) = (&course.card.id, course.checkpoints());
    let counts = match &course.terrain {
        Terrain::Stunt(track) => vec![
            ("blocks", track.grid.blocks),
            ("checkpoints", checkpoints),
            ("finishes", course.gates.len() - checkpoints),
            ("triangles", track.stage.triangles()),
        ],
        Terrain::City(town) => {
            let (grid, cells) = (&town.geometry.grid, town.geometry.grid.span * CHUNK);
            vec![
                ("columns", cells.x as usize),
                ("rows", cells.y as usize),
                ("chunks", grid.places.len()),
                ("distinct", grid.chunks.len()),
            ]
        }
        Terrain::Rally(rally_world) => vec![
            (
                "metres",
                if rally_world.route.closed {
                    (rally_world.route.points.len() as f64 * SPACING) as usize
                } else {
                    0
                },
            ),
            ("props", rally_world.props.all.len()),
            ("loose", rally_world.loose.len()),
        ],
        Terrain::Highway(highway) => {
            let total = |count: fn(&Leg) -> usize| {
                highway.stages.iter().map(|stage| count(&stage.leg)).sum()
            };
            vec![
                ("stages", highway.stages.len()),
                ("metres", total(|leg| leg.length() as usize)),
                ("props", total(|leg| leg.props.len())),
            ]
        }
    };
    let mut fields = json!({ "name": id.to_string(), "mode": id.mode.name(), "load_ms": load_ms });
    counts
        .iter()
        .for_each(|&(things, count)| fields[things] = count.into());
    let summary: String = counts
        .iter()
        .map(|(things, count)| format!("{count} {things}, "))
        .collect();
    context.output.row(
        fields,
        format_args!("{id}: {summary}loaded in {load_ms:.1} ms"),
    );
    if let Some(warning) = warning(context, &file, &course) {
        context.output.note("warning", file.source.error(warning));
    }
    Ok(())
}

fn warning(context: &Context, file: &MapFile, course: &Course) -> Option<String> {
    if course.card.is_free() {
        return None;
    }
    if course.lacks_a_finish() {
        return Some("the map has no finish".into());
    }
    if let Some(at) = course
        .route()
        .and_then(|route| route.clash(course.card.id.mode != Mode::Stunt))
    {
        return Some(format!(
            "the road runs into itself at ({:.0}, {:.0}, {:.0}), in metres",
            at.x, at.y, at.z
        ));
    }
    match Replay::of_author(&context.loader(), file) {
        Ok(Some(run)) => run.outdated_by(course).map(|what| {
            format!("{what} has changed since the author's run; `overdraw prove` remakes it")
        }),
        Ok(None) => Some("there is no author's run; `overdraw prove` makes one".into()),
        Err(error) => Some(format!("the author's run cannot be read: {error}")),
    }
}
