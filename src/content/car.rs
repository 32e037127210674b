//! The cars of the garage, and what a player brings to a race.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Error, Loader, Name, Result, Source, library::Asset, livery};

/// The kind of race that a car is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Class {
    Stunt,
    Highway,
    Taxi,
    Kart,
    Rally,
}

impl Class {
    pub const ALL: [Self; 5] = [
        Self::Stunt,
        Self::Highway,
        Self::Taxi,
        Self::Kart,
        Self::Rally,
    ];

    /// Also the name of its usual tuning.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stunt => "stunt",
            Self::Highway => "highway",
            Self::Taxi => "taxi",
            Self::Kart => "kart",
            Self::Rally => "rally",
        }
    }

    /// The car of whoever has chosen none.
    pub fn first_car(self) -> Name {
        Name::like(match self {
            Self::Stunt => "comet",
            Self::Highway => "comet-gt",
            Self::Taxi => "cab",
            Self::Kart => "sprat",
            Self::Rally => "terrier",
        })
    }

    /// The model of a map that names none.
    pub fn usual_model(self) -> &'static str {
        match self {
            Self::Stunt | Self::Highway => "comet",
            Self::Taxi => "taxi",
            Self::Kart => "kart",
            Self::Rally => "rally_car",
        }
    }
}

/// A car. Every file of this kind is in the garage.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename = "Car")]
pub struct CarFile {
    /// What the garage calls it. Left empty, it is the file's name.
    #[serde(default)]
    pub title: String,
    /// One line on how it drives.
    #[serde(default)]
    pub about: String,
    /// Its place in its class's list. Cars without one come last.
    #[serde(default)]
    pub order: Option<u32>,
    /// The kind of race that it is for.
    pub class: Class,
    /// How it looks: a file in `assets/models`.
    pub model: Name,
    /// How it drives: a file in `assets/tuning`, of the kind that its class uses.
    pub tuning: Name,
    /// How it sounds: `ENGINE_pulling` and `ENGINE_coasting` in `assets/sounds`.
    #[serde(default = "usual_engine")]
    pub engine: Name,
}

impl Asset for CarFile {
    const FOLDER: &'static str = "assets/cars";
}

fn usual_engine() -> Name {
    Name::like("engine")
}

/// A car of the library.
#[derive(Clone, Debug, PartialEq)]
pub struct Car {
    pub name: Name,
    pub file: CarFile,
}

impl Car {
    pub fn load(loader: &Loader, name: &Name, named_in: Option<&Source>) -> Result<(Self, Source)> {
        let (mut file, source) = loader.asset::<CarFile>(name, named_in)?;
        if file.title.trim().is_empty() {
            file.title = name.to_string();
        }
        let name = name.clone();
        Ok((Self { name, file }, source))
    }

    /// Every car, by class and then in order, and the errors of those that cannot be read.
    pub fn all(loader: &Loader) -> (Vec<Self>, Vec<Error>) {
        let mut cars = Vec::new();
        let mut errors = Vec::new();
        for name in loader.names(CarFile::FOLDER, &["ron"]) {
            if *name == *livery::FILE_NAME {
                continue;
            }
            match Self::load(loader, &name, None) {
                Ok((car, _)) => cars.push(car),
                Err(error) => errors.push(error),
            }
        }
        cars.sort_by_key(|car| (car.file.class, car.file.order.unwrap_or(u32::MAX)));
        (cars, errors)
    }
}

impl CarFile {
    /// The names of its engine's sounds, on the throttle and off it.
    pub fn engine_sounds(&self) -> [String; 2] {
        ["pulling", "coasting"].map(|load| format!("{}_{load}", self.engine))
    }
}

/// The car that someone drives in each class. For a class that is left out, it is the first.
pub type CarChoices = BTreeMap<Class, Name>;

/// What a seat brings to a race. A course is built for its entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub livery: Option<Name>,
    pub cars: CarChoices,
}
