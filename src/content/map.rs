//! What the maps of all modes have in common: a mode, a name, a title and medals.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Error, Library, Loader, Name, Result, Source,
    error::suggestion,
    number::*,
    stunt::{map::StuntMap, packed},
};

pub const MAP_ENDINGS: &[&str] = &["ron", packed::ENDING];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    Stunt,
}

impl Mode {
    pub const ALL: [Self; 1] = [Self::Stunt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stunt => "stunt",
        }
    }

    pub fn folder(self) -> String {
        format!("maps/{}", self.name())
    }
}

/// A map file, which states its own mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Map {
    Stunt(StuntMap),
}

/// What menus and lists show of a map.
#[derive(Clone, Debug)]
pub struct Card {
    pub id: MapId,
    pub title: String,
    pub about: String,
    pub order: Option<u32>,
    pub medals: Option<Medals>,
}

impl Map {
    /// Reads RON or the packed form.
    pub fn parse(source: &Source) -> Result<Self> {
        if packed::FORMAT.recognises(source) || source.label.ends_with(packed::ENDING) {
            packed::unpack(source)
        } else {
            source.parse()
        }
    }

    pub fn to_ron(&self) -> Result<String> {
        super::source::to_ron(self, 2)
    }

    pub fn card(&self, name: Name) -> Card {
        let Self::Stunt(map) = self;
        let title = if map.title.trim().is_empty() { name.to_string() } else { map.title.clone() };
        Card {
            id: MapId { mode: Mode::Stunt, name },
            title,
            about: map.about.clone(),
            order: map.order,
            medals: map.medals,
        }
    }
}

/// A map as read, with the file that errors point into.
pub struct MapFile {
    pub card: Card,
    pub map: Map,
    pub source: Source,
    /// Where it was opened from, if by a path and not from the library.
    pub path: Option<PathBuf>,
}

impl MapFile {
    pub fn new(name: Name, source: Source) -> Result<Self> {
        let map = Map::parse(&source)?;
        Ok(Self { card: map.card(name), map, source, path: None })
    }

    pub fn find(loader: &Loader, id: &MapId) -> Result<Self> {
        Self::new(id.name.clone(), loader.require(&id.mode.folder(), &id.name, MAP_ENDINGS, None)?)
    }

    /// Opens `MODE/NAME`, or a path.
    pub fn open(loader: &Loader, map: &str) -> Result<Self> {
        let path = Path::new(map);
        match MapId::parse(map).filter(|_| !path.is_file()) {
            Some(id) => Self::find(loader, &id),
            None if path.exists() || path.extension().is_some() => {
                let name = Name::like(&path.file_stem().unwrap_or_default().to_string_lossy());
                Ok(Self { path: Some(path.to_owned()), ..Self::new(name, loader.read(path)?)? })
            }
            None => {
                let known: Vec<String> = MapId::all(loader.library).iter().map(MapId::to_string).collect();
                let guess = format!("{}/{map}", Mode::ALL[0].name());
                let hint = suggestion(if map.contains('/') { map } else { &guess }, known.iter().map(String::as_str));
                Err(Error::new(format!("`{map}` is neither a file nor a MODE/NAME from `overdraw list`{hint}")))
            }
        }
    }
}

/// Every map in playing order, and the errors of those that cannot be read.
pub fn catalogue(library: &Library) -> (Vec<Card>, Vec<Error>) {
    let (mut cards, mut errors) = (Vec::new(), Vec::new());
    for id in MapId::all(library) {
        match MapFile::find(&Loader::new(library), &id) {
            Ok(file) => cards.push(file.card),
            Err(error) => errors.push(error),
        }
    }
    cards.sort_by_key(|card| (card.id.mode, card.order.unwrap_or(u32::MAX)));
    (cards, errors)
}

/// `MODE/NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MapId {
    pub mode: Mode,
    pub name: Name,
}

impl MapId {
    pub fn parse(text: &str) -> Option<Self> {
        let (mode, name) = text.split_once('/')?;
        let mode = Mode::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(mode))?;
        Some(Self { mode, name: Name::try_from(name.to_owned()).ok()? })
    }

    pub fn all(library: &Library) -> Vec<Self> {
        let of_mode =
            |mode: Mode| library.names(&mode.folder(), MAP_ENDINGS).into_iter().map(move |name| Self { mode, name });
        Mode::ALL.into_iter().flat_map(of_mode).collect()
    }
}

impl fmt::Display for MapId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.mode.name(), self.name)
    }
}

/// The times to beat, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Medals {
    #[serde(deserialize_with = "positive::<7200, _, _>")]
    pub gold: f64,
    #[serde(deserialize_with = "positive::<7200, _, _>")]
    pub silver: f64,
    #[serde(deserialize_with = "positive::<7200, _, _>")]
    pub bronze: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Medal {
    Bronze,
    Silver,
    Gold,
}

impl Medal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bronze => "bronze",
            Self::Silver => "silver",
            Self::Gold => "gold",
        }
    }
}

impl Medals {
    /// The usual targets for a map on which a good run takes this long.
    pub fn from_good_run(seconds: f64) -> Self {
        let [gold, silver, bronze] =
            [1.06, 1.2, 1.5].map(|factor| ((seconds * factor * 10.0).ceil() / 10.0).clamp(0.1, 7200.0));
        Self { gold, silver, bronze }
    }

    /// Each medal and its time in milliseconds, best first.
    pub fn targets(&self) -> [(Medal, u32); 3] {
        [(Medal::Gold, self.gold), (Medal::Silver, self.silver), (Medal::Bronze, self.bronze)]
            .map(|(medal, seconds)| (medal, (seconds * 1000.0).round() as u32))
    }

    pub fn earned(&self, time_ms: u32) -> Option<Medal> {
        self.targets().into_iter().find(|&(_, target)| time_ms <= target).map(|(medal, _)| medal)
    }
}
