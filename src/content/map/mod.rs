//! What the maps of all modes have in common: a mode, a name, and a card for the menus.

mod catalogue;
mod file;
mod header;

use std::fmt;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

pub(super) use self::header::map_file;
pub use self::{
    catalogue::{Catalogue, catalogue},
    file::{MapFile, map_beside},
    header::Header,
};
use super::{
    Loader, Name, Result, Source,
    car::Class,
    city::map::{Circuit, City, Shift},
    highway::map::{Endless, Stage, Trip},
    library::file_names::has_ending,
    medals::{Measure, Medal, Medals},
    rally::map::Rally,
    source::to_ron,
    stunt::{map::StuntMap, packed},
};

/// The folder of the maps that `overdraw new` starts from, one for each mode.
pub const TEMPLATES: &str = "assets/templates";
/// The folder of the stunt maps on which the garage, the podium and the Trip's endings are staged.
pub const SETS: &str = "assets/scenes";
/// Of two files with one name, the earlier ending wins.
pub const MAP_ENDINGS: &[&str] = &["ron", packed::ENDING];
/// The ending of a replay. The one that lies beside a map, with its name, is the author's run.
pub const RUN_ENDING: &str = "replay";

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
pub struct MapSummary {
    pub id: MapId,
    pub title: String,
    pub about: String,
    /// Its place in its mode's list. Maps without one come last.
    pub order: Option<u32>,
    pub medals: Option<Medals>,
    /// The time or the score of the author's run, which is known once that run has been read.
    pub authors_result: Option<u32>,
    pub measure: Measure,
    pub class: Class,
    /// It has a finish.
    pub ends: bool,
    /// It can be raced against other cars, as well as against the clock.
    pub has_rivals: bool,
}

impl MapSummary {
    /// A free drive has no goal, so no records and no author's run.
    pub fn is_free(&self) -> bool {
        !self.ends && self.measure != Measure::Distance
    }

    /// Each medal and the result that wins it, best first. The author's is for beating a run that is worth gold.
    pub fn targets(&self) -> ArrayVec<(Medal, u32), 4> {
        let mut targets: ArrayVec<_, 4> = self.medals.iter().flat_map(Medals::targets).collect();
        if let Some(&(_, gold)) = targets.first()
            && let Some(result) = self.authors_result
            && self.measure.shortfall(result, gold) <= 0
        {
            targets.insert(0, (Medal::Author, self.measure.just_better_than(result)));
        }
        targets
    }

    /// The best medal that a time or a score earns.
    pub fn medal_for(&self, result: u32) -> Option<Medal> {
        self.targets()
            .into_iter()
            .find(|&(_, target)| self.measure.shortfall(result, target) <= 0)
            .map(|(medal, _)| medal)
    }
}

impl Map {
    /// Reads RON or the packed form.
    pub fn parse(source: &Source) -> Result<Self> {
        if packed::FORMAT.recognises(source) || has_ending(&source.label, &[packed::ENDING]) {
            packed::unpack(source)
        } else {
            source.parse()
        }
    }

    pub fn to_ron(&self) -> Result<String> {
        // Each piece of a map gets a line. So does each row of a mosaic, which lies two levels deeper.
        let has_mosaic = matches!(self, Self::Rally(rally) if rally.mosaic.is_some());
        let depth = if has_mosaic { 4 } else { 2 };
        to_ron(self, depth)
    }

    pub fn card(&self, name: Name) -> MapSummary {
        let header = self.header();
        let title = if header.title.trim().is_empty() {
            name.to_string()
        } else {
            header.title.into()
        };
        let ends = self.has_finish();
        MapSummary {
            id: MapId {
                mode: self.mode(),
                name,
            },
            title,
            about: header.about.into(),
            order: header.order,
            medals: self.medals(),
            authors_result: None,
            measure: self.measure(),
            class: self.class(),
            ends,
            has_rivals: ends
                && matches!(self, Self::Highway(_) | Self::Circuit(_) | Self::Rally(_)),
        }
    }

    fn header(&self) -> Header<'_> {
        match self {
            Self::Stunt(map) => map.header(),
            Self::Highway(map) => map.header(),
            Self::Trip(map) => map.header(),
            Self::Endless(map) => map.header(),
            Self::City(map) => map.header(),
            Self::Shift(map) => map.header(),
            Self::Circuit(map) => map.header(),
            Self::Rally(map) => map.header(),
        }
    }

    fn medals(&self) -> Option<Medals> {
        match self {
            Self::Stunt(map) => map.medals,
            Self::Highway(map) => map.medals,
            Self::Trip(map) => map.medals,
            Self::Endless(map) => map.medals,
            Self::City(_) => None,
            Self::Shift(map) => map.medals,
            Self::Circuit(map) => map.medals,
            Self::Rally(map) => map.medals,
        }
    }

    fn mode(&self) -> Mode {
        match self {
            Self::Stunt(_) => Mode::Stunt,
            Self::Highway(_) | Self::Trip(_) | Self::Endless(_) => Mode::Highway,
            Self::City(_) | Self::Shift(_) | Self::Circuit(_) => Mode::City,
            Self::Rally(_) => Mode::Rally,
        }
    }

    fn class(&self) -> Class {
        match self {
            Self::Stunt(_) => Class::Stunt,
            Self::Highway(_) | Self::Trip(_) | Self::Endless(_) => Class::Highway,
            Self::City(_) | Self::Shift(_) => Class::Taxi,
            Self::Circuit(_) => Class::Kart,
            Self::Rally(_) => Class::Rally,
        }
    }

    fn has_finish(&self) -> bool {
        match self {
            Self::Endless(_) | Self::City(_) => false,
            Self::Rally(map) => !map.points.is_empty(),
            _ => true,
        }
    }

    fn measure(&self) -> Measure {
        match self {
            Self::Endless(_) => Measure::Distance,
            Self::City(_) | Self::Shift(_) => Measure::Money,
            _ => Measure::Time,
        }
    }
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

    /// Every map in the library, by mode and then by name.
    pub fn all(loader: &Loader) -> Vec<Self> {
        let mut ids = Vec::new();
        for mode in Mode::ALL {
            for name in loader.names(&mode.folder(), MAP_ENDINGS) {
                ids.push(Self { mode, name });
            }
        }
        ids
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
    let title = format!("\"{}\"", id.name);
    Ok(source.text().replacen("\"New map\"", &title, 1))
}
