//! The seven rivals: who they are, what they drive and how.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Loader, Name, Result, Source,
    car::{CarChoices, Class},
    library::Asset,
    number::*,
    planar::Levels,
};

pub const RIVAL_COUNT: usize = 7;
pub const FILE_NAME: &str = "rivals";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Rivals")]
pub struct RivalsFile {
    /// Seven, from the slowest to the quickest. Each player after the first takes the place of the slowest.
    #[serde(deserialize_with = "counted::<7, 7, _, _>")]
    pub rivals: Vec<Character>,
    /// How well they drive a stunt car, a highway car and a taxi. A kart's or a rally car's tuning has its own levels.
    pub levels: BTreeMap<Class, Levels>,
}

impl Asset for RivalsFile {
    const FOLDER: &'static str = "assets/rivals";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Character {
    /// What the standings call them.
    pub name: String,
    /// One line on how they race.
    #[serde(default)]
    pub about: String,
    /// A file in `assets/icons`.
    pub face: Name,
    /// The livery that they wear, unless a player does.
    pub livery: Name,
    /// Their car in each class. For a class that is left out, it is the first.
    #[serde(default)]
    pub cars: CarChoices,
    /// How they differ from the others of their level.
    pub habits: Habits,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, bevy::reflect::Reflect)]
#[serde(deny_unknown_fields)]
pub struct Habits {
    /// At 0 they leave others room. Above a half they lean on a car alongside, and block one behind.
    #[serde(deserialize_with = "within::<0, 1, _, _>")]
    pub pushiness: f64,
    /// How many times their level's mistakes they make.
    #[serde(deserialize_with = "within::<0, 5, _, _>")]
    pub clumsiness: f64,
    /// They drift even where grip would do.
    pub drifts: bool,
    /// The longest that they keep an item while they wait for a good moment.
    #[serde(deserialize_with = "within::<0, 60, _, _>")]
    pub patience_seconds: f64,
}

impl Habits {
    /// Those of the route follower.
    pub const STEADY: Self = Self {
        pushiness: 0.35,
        clumsiness: 0.0,
        drifts: false,
        patience_seconds: 6.0,
    };
}

impl RivalsFile {
    pub fn load(loader: &Loader) -> Result<(Self, Source)> {
        let (file, source) = loader.asset::<Self>(&Name::like(FILE_NAME), None)?;
        for class in [Class::Stunt, Class::Highway, Class::Taxi] {
            if !file.levels.contains_key(&class) {
                let message = format!("`levels` needs an entry for {class:?}");
                return Err(source.error_at_field("levels", message));
            }
        }
        Ok((file, source))
    }
}
