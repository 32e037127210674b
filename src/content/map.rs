//! What the maps of all modes have in common: a mode, a name, and a card for the menus.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Error, Loader, Name, Result, Source,
    city::map::{Circuit, City, Shift},
    error::suggestion,
    highway::map::{Endless, Stage, Trip},
    medals::{Measure, Medal, Medals},
    rally::map::Rally,
    stunt::{map::StuntMap, packed},
};

pub const TEMPLATES: &str = "assets/templates";
pub const MAP_ENDINGS: &[&str] = &["ron", packed::ENDING];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
pub enum Mode {
    Stunt,
    Highway,
    City,
    Rally,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Stunt, Self::Highway, Self::City, Self::Rally];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stunt => "stunt",
            Self::Highway => "highway",
            Self::City => "city",
            Self::Rally => "rally",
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
    Highway(Stage),
    Trip(Trip),
    Endless(Endless),
    City(City),
    Shift(Shift),
    Circuit(Circuit),
    Rally(Rally),
}

/// What menus and lists show of a map.
#[derive(Clone, Debug)]
pub struct Card {
    pub id: MapId,
    pub title: String,
    pub about: String,
    pub order: Option<u32>,
    pub medals: Option<Medals>,
    pub measure: Measure,
    /// It has a finish.
    pub ends: bool,
    /// It can be raced against other cars, as well as against the clock.
    pub has_rivals: bool,
}

impl Card {
    /// A free drive has no goal, so no records and no author's run.
    pub fn is_free(&self) -> bool {
        !self.ends && self.measure != Measure::Distance
    }

    pub fn medal_for(&self, mark: u32) -> Option<Medal> {
        let earned = self
            .medals?
            .targets()
            .into_iter()
            .find(|&(_, target)| self.measure.shortfall(mark, target) <= 0);
        earned.map(|(medal, _)| medal)
    }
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
        super::source::to_ron(
            self,
            if matches!(
                self,
                Self::Rally(Rally {
                    mosaic: Some(_),
                    ..
                })
            ) {
                4
            } else {
                2
            },
        )
    }

    pub fn card(&self, name: Name) -> Card {
        let (mode, title, about, order, medals) = match self {
            Self::Stunt(map) => (Mode::Stunt, &map.title, &map.about, map.order, map.medals),
            Self::Highway(map) => (Mode::Highway, &map.title, &map.about, map.order, map.medals),
            Self::City(map) => (Mode::City, &map.title, &map.about, map.order, None),
            Self::Shift(map) => (Mode::City, &map.title, &map.about, map.order, map.medals),
            Self::Circuit(map) => (Mode::City, &map.title, &map.about, map.order, map.medals),
            Self::Rally(map) => (Mode::Rally, &map.title, &map.about, map.order, map.medals),
            Self::Trip(map) => (Mode::Highway, &map.title, &map.about, map.order, map.medals),
            Self::Endless(map) => (Mode::Highway, &map.title, &map.about, map.order, map.medals),
        };
        let title = if title.trim().is_empty() {
            name.to_string()
        } else {
            title.clone()
        };
        let ends = match self {
            Self::Rally(map) => !map.points.is_empty(),
            _ => !matches!(self, Self::Endless(_) | Self::City(_)),
        };
        let measure = match self {
            Self::Endless(_) => Measure::Distance,
            Self::City(_) | Self::Shift(_) => Measure::Money,
            _ => Measure::Time,
        };
        Card {
            id: MapId { mode, name },
            title,
            about: about.clone(),
            order,
            medals,
            measure,
            ends,
            has_rivals: ends && matches!(self, Self::Circuit(_) | Self::Rally(_)),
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
        let card = map.card(name);
        let is_out_of_order = |[(_, gold), (_, silver), (_, bronze)]: [(Medal, u32); 3]| {
            card.measure
                .shortfall(gold, silver)
                .max(card.measure.shortfall(silver, bronze))
                > 0
        };
        if card
            .medals
            .is_some_and(|medals| is_out_of_order(medals.targets()))
        {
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

    pub fn find(loader: &Loader, id: &MapId, named_in: Option<&Source>) -> Result<Self> {
        Self::new(
            id.name.clone(),
            loader.require(&id.mode.folder(), &id.name, MAP_ENDINGS, named_in)?,
        )
    }

    /// Opens `MODE/NAME`, or a path.
    pub fn open(loader: &Loader, map: &str) -> Result<Self> {
        let path = Path::new(map);
        match MapId::parse(map).filter(|_| !path.is_file()) {
            Some(id) => Self::find(loader, &id, None),
            None if path.exists() || path.extension().is_some() => {
                let name = Name::like(&path.file_stem().unwrap_or_default().to_string_lossy());
                Ok(Self {
                    path: Some(path.to_owned()),
                    ..Self::new(name, loader.read(path)?)?
                })
            }
            None => {
                let known: Vec<String> = MapId::all(loader).iter().map(MapId::to_string).collect();
                let guess = format!("{}/{map}", Mode::ALL[0].name());
                let hint = suggestion(
                    if map.contains('/') { map } else { &guess },
                    known.iter().map(String::as_str),
                );
                Err(Error::new(format!(
                    "`{map}` is neither a file nor a MODE/NAME from `overdraw list`{hint}"
                )))
            }
        }
    }
}

/// Every map in playing order, and the errors of those that cannot be read.
pub fn catalogue(loader: &Loader) -> (Vec<Card>, Vec<Error>) {
    let (mut cards, mut errors) = (Vec::new(), Vec::new());
    for id in MapId::all(loader) {
        match MapFile::find(loader, &id, None) {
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
        let mode = Mode::ALL
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(mode))?;
        Some(Self {
            mode,
            name: Name::try_from(name.to_owned()).ok()?,
        })
    }

    pub fn all(loader: &Loader) -> Vec<Self> {
        let of_mode = |mode: Mode| {
            loader
                .names(&mode.folder(), MAP_ENDINGS)
                .into_iter()
                .map(move |name| Self { mode, name })
        };
        Mode::ALL.into_iter().flat_map(of_mode).collect()
    }
}

impl fmt::Display for MapId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.mode.name(), self.name)
    }
}

/// The text of a small, commented map to start from.
pub fn template(loader: &Loader, id: &MapId) -> Result<String> {
    let source = loader.require(TEMPLATES, &Name::like(id.mode.name()), &["ron"], None)?;
    Ok(source
        .text()
        .replacen("\"New map\"", &format!("\"{}\"", id.name), 1))
}
