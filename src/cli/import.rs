//! `import`: other programs' maps as RON. It overwrites nothing.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Context, file_kind::FileKind, guard::resolve};
use crate::{
    content::{
        Error, Name, Result, Source,
        library::file_names::{has_ending, nearest_name_of},
        map::{MAP_ENDINGS, Map, MapFile},
        rally::tiled,
        source::MAX_FILE_BYTES,
        stunt::licar,
    },
    platform::files,
    world::Course,
};

/// How much of a title or a file's name goes into the new file's name.
const MAX_NAME_CHARS: usize = 48;

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// The folder that a Tiled map's tilesets and pictures may be read from [default: the map's own]
    #[arg(long, value_name = "DIR")]
    within: Option<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// A converted map, and the name that it would like.
struct Imported {
    name: Name,
    map: Map,
}

impl Imported {
    fn new(name: &str, map: Map) -> Self {
        let name: String = name.chars().take(MAX_NAME_CHARS).collect();
        Self {
            name: Name::like(&name),
            map,
        }
    }
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let source = context.read(&options.file)?;
    let maps = match FileKind::of(&source) {
        FileKind::Xml if is_tiled_map(&source) => vec![from_tiled(context, &source, options)?],
        FileKind::Unknown if has_ending(&options.file, &["tmx"]) => {
            vec![from_tiled(context, &source, options)?]
        }
        FileKind::Unknown => from_licar(context, &source)?,
        other => return Err(unsupported(&source, other)),
    };

    for imported in maps {
        let text = imported.map.to_ron()?;
        if text.len() > MAX_FILE_BYTES {
            return Err(source.error("as RON, the map would be larger than the limit of 16 MiB"));
        }
        let name = save_under_free_name(context, &options.out, &imported.name, &text)?;

        let path = options.out.join(format!("{name}.ron"));
        let id = imported.map.card(name).id;
        context.output.row(
            json!({ "name": id.to_string(), "path": path.to_string_lossy() }),
            format_args!("{id}: {}", path.display()),
        );
    }
    Ok(())
}

fn is_tiled_map(source: &Source) -> bool {
    has_ending(&source.label, &["tmx"]) || source.text().contains("<map ")
}

fn from_tiled(context: &Context, source: &Source, options: &Options) -> Result<Imported> {
    let own_folder = options.file.with_file_name(".");
    let allowed_folder = options.within.as_ref().unwrap_or(&own_folder);
    let import = tiled::import(source, &options.file, allowed_folder)?;
    for notice in &import.notices {
        context.output.note(notice);
    }
    let imported = Imported::new(&nearest_name_of(&options.file), Map::Rally(import.map));

    // Building it finds a blocked road or a missed gate. The cause is in the .tmx, so errors get no lines of RON to show.
    let file = MapFile {
        card: imported.map.card(imported.name.clone()),
        map: imported.map.clone(),
        source: Source::new(&source.label, ""),
        path: None,
    };
    Course::build(&context.loader(), &file)?;
    Ok(imported)
}

/// Licar's files have no signature, so this is tried on all that nothing else claims.
fn from_licar(context: &Context, source: &Source) -> Result<Vec<Imported>> {
    let import = match licar::import(source) {
        Ok(import) => import,
        Err(error) if licar::recognises(source) => return Err(error),
        Err(_) => return Err(unsupported(source, FileKind::Unknown)),
    };
    if import.replays_skipped > 0 {
        context.output.note(format_args!(
            "skipped {} replays, which need Licar's own physics",
            import.replays_skipped
        ));
    }

    let mut maps = Vec::new();
    for map in import.maps {
        let title = map.title.clone();
        maps.push(Imported::new(&title, Map::Stunt(map)));
    }
    Ok(maps)
}

/// Says what a file is, as far as can be told, and what to do with it.
fn unsupported(source: &Source, kind: FileKind) -> Error {
    let text = source.text();
    let is_tiled_json = has_ending(&source.label, &["tmj"]) || text.contains("\"tiledversion\"");
    let description = match kind {
        FileKind::Map => {
            return source.error("this is an Overdraw map already, so it needs no import");
        }
        FileKind::Json if is_tiled_json => {
            return source.error("this is Tiled's JSON format; in Tiled, save the map as .tmx");
        }
        FileKind::Xml if text.contains("<tileset ") => {
            return source.error("this is a Tiled tileset; import the .tmx map that uses it");
        }
        FileKind::Unknown => match Path::new(&source.label).extension() {
            Some(ending) => format!("a .{} file", ending.display()),
            None => kind.description().into(),
        },
        _ => kind.description().into(),
    };
    source.error(format!(
        "this is {description}, a format that `import` does not know; `overdraw help import` lists those that it does"
    ))
}

/// Saves a map as `NAME.ron`, or else as `NAME-2.ron` and so on, and returns the name that it took.
///
/// A file that holds just this text is from an earlier import, and is left to stand for it.
fn save_under_free_name(
    context: &Context,
    folder: &Path,
    wanted: &Name,
    text: &str,
) -> Result<Name> {
    let resolved_folder = resolve(folder)?;
    let mut taken = Vec::new();
    for entry in files::list(&resolved_folder).unwrap_or_default() {
        if has_ending(&entry.path, MAP_ENDINGS) {
            taken.push(nearest_name_of(&entry.path));
        }
    }

    for name in wanted.numbered() {
        let file_name = format!("{name}.ron");
        if !taken.iter().any(|other| other.eq_ignoring_case(&name)) {
            context
                .guard
                .create(&folder.join(file_name), text.as_bytes())?;
            return Ok(name);
        }
        let old = files::read(&resolved_folder.join(file_name), text.len());
        if old.is_ok_and(|old| old == text.as_bytes()) {
            return Ok(name);
        }
    }
    Err(Error::in_file(folder.display(), "every name is taken"))
}
