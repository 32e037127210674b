//! Opening a map, by its name in the library or by its path.

use std::path::{Path, PathBuf};

use super::{MAP_ENDINGS, Map, MapId, MapSummary, Mode};
use crate::{
    content::{
        Error, Loader, Name, Result, Source,
        error::suggestion,
        library::file_names::{has_ending, nearest_name_of, sibling_among},
    },
    platform::files,
};

/// A map as read, with the file that errors point into.
pub struct MapFile {
    pub card: MapSummary,
    pub map: Map,
    pub source: Source,
    /// Where it was opened from, if by a path and not from the library.
    pub path: Option<PathBuf>,
}

impl MapFile {
    pub fn new(name: Name, source: Source) -> Result<Self> {
        let map = Map::parse(&source)?;
        let card = map.card(name);
        if !are_medals_in_order(&card) {
            return Err(source.error_at_word(
                "medals",
                "gold must be the hardest of the medals, and bronze the easiest",
            ));
        }
        Ok(Self {
            card,
            map,
            source,
            path: None,
        })
    }

    /// Opens a map of the library.
    pub fn find(loader: &Loader, id: &MapId, named_in: Option<&Source>) -> Result<Self> {
        let source = loader.require(&id.mode.folder(), &id.name, MAP_ENDINGS, named_in)?;
        Self::new(id.name.clone(), source)
    }

    /// Opens the map at a path.
    pub fn read(loader: &Loader, path: &Path) -> Result<Self> {
        let file = Self::new(nearest_name_of(path), loader.read(path)?)?;
        Ok(Self {
            path: Some(path.to_owned()),
            ..file
        })
    }

    /// Opens `MODE/NAME`, or a path. A file that exists wins over a name that is spelled like it.
    pub fn open(loader: &Loader, map: &str) -> Result<Self> {
        let path = Path::new(map);
        if files::is_file(path) {
            return Self::read(loader, path);
        }

        // Names may hold dots, so only the library can tell `stunt/v1.2` from a path that leads nowhere.
        let id = MapId::parse(map);
        if let Some(id) = &id
            && (!has_ending(path, MAP_ENDINGS) || MapId::all(loader).contains(id))
        {
            return Self::find(loader, id, None);
        }
        if files::exists(path) {
            return Self::read(loader, path);
        }

        let known = MapId::all(loader);
        let lacks_only_its_mode = known.iter().any(|id| *id.name == *map);
        if path.extension().is_some() && !lacks_only_its_mode {
            return Self::read(loader, path);
        }
        Err(unknown_map(map, &known))
    }
}

fn are_medals_in_order(card: &MapSummary) -> bool {
    let Some(medals) = card.medals else {
        return true;
    };
    let [gold, silver, bronze] = medals.targets().map(|(_, target)| target);
    card.measure.shortfall(gold, silver) <= 0 && card.measure.shortfall(silver, bronze) <= 0
}

fn unknown_map(map: &str, known: &[MapId]) -> Error {
    let with_mode = if map.contains('/') {
        map.to_owned()
    } else {
        let namesake = known.iter().find(|id| *id.name == *map);
        let mode = namesake.map_or(Mode::Stunt, |id| id.mode);
        format!("{}/{map}", mode.name())
    };
    let known: Vec<String> = known.iter().map(MapId::to_string).collect();
    let hint = suggestion(&with_mode, known.iter().map(String::as_str));
    Error::new(format!(
        "`{map}` is neither a file nor a MODE/NAME from `overdraw list`{hint}"
    ))
}

/// The file beside a replay that holds the map of this name.
pub fn map_beside(replay: &Path, name: &Name) -> Option<PathBuf> {
    let entries = files::list(replay.parent()?).ok()?;
    let maps = || {
        let paths = entries.iter().map(|entry| &entry.path);
        paths.filter(|path| has_ending(path, MAP_ENDINGS))
    };
    let namesake = maps()
        .find(|path| nearest_name_of(path) == *name)
        // A replay from release 0.1.0 has `v1_2` for the map `v1.2.ron`.
        .or_else(|| maps().find(|path| nearest_name_of(path).without_punctuation() == *name))?;
    sibling_among(&entries, namesake, MAP_ENDINGS).map(Path::to_owned)
}
