//! How a taxi, a kart or a rally car drives, and the grounds that it drives on.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    library::Asset,
    number::*,
    tuning::{Accelerator, Chassis, Drift, Engine, FOLDER, Steering, Surface, Walls, numbers},
};

/// How the floor drives. Where two meet on a rally track, the later in this list lies on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Reflect)]
pub enum Ground {
    #[default]
    Tarmac,
    Grass,
    Dirt,
    Ice,
    Boost,
    Gravel,
    Snow,
    Mud,
    Water,
}

impl Ground {
    pub const ALL: [Self; 9] = [
        Self::Tarmac,
        Self::Grass,
        Self::Dirt,
        Self::Ice,
        Self::Boost,
        Self::Gravel,
        Self::Snow,
        Self::Mud,
        Self::Water,
    ];
}

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "CarTuning")]
pub struct Tuning {
    pub body: Body,
    pub engine: Engine,
    pub steering: Steering,
    pub drift: Drift,
    pub walls: Walls,
    pub accelerator: Accelerator,
    pub surfaces: Surfaces,
    /// For a taxi.
    #[serde(default)]
    pub fares: Option<Fares>,
    /// For a kart or a rally car.
    #[serde(default)]
    pub rivals: Option<Levels>,
}

impl Asset for Tuning {
    const FOLDER: &'static str = FOLDER;
}

numbers!(Body {
    length: f64 = "within::<1, 8, _, _>",
    width: f64 = "within::<1, 4, _, _>",
    /// What pulls it down in a jump.
    gravity: f64 = "within::<1, 100, _, _>",
});

numbers!(Fares {
    /// Dollars for any ride, and for each 100 m of it.
    price: [f64; 2] = "within::<0, 1000, _, _>",
    /// A fare's clock allows this speed along the streets, and this many seconds more.
    pace_kmh: f64 = "within::<1, 400, _, _>",
    grace_seconds: f64 = "within::<0, 600, _, _>",
    /// The most that a quick delivery adds to the shift. It shrinks to nothing over `tiring_seconds`.
    bonus_seconds: f64 = "within::<0, 600, _, _>",
    tiring_seconds: f64 = "within::<1, 3600, _, _>",
    /// Dollars for a near miss or a drift, times the length of the chain.
    tip: f64 = "within::<0, 100, _, _>",
});

numbers!(Level {
    /// The share of the car's grip that the slowest and the quickest rival dare to use.
    daring: [f64; 2] = "positive::<2, _, _>",
    /// The share of its top speed at which those two lift.
    pace: [f64; 2] = "positive::<2, _, _>",
    /// How many times a minute a rival runs wide.
    mistakes: f64 = "within::<0, 20, _, _>",
});

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    pub easy: Level,
    pub medium: Level,
    pub hard: Level,
}

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Surfaces {
    /// Also boost pads.
    pub tarmac: Surface,
    pub grass: Surface,
    /// Also each of the last four that is left out.
    pub dirt: Surface,
    pub ice: Surface,
    #[serde(default)]
    pub gravel: Option<Surface>,
    #[serde(default)]
    pub snow: Option<Surface>,
    #[serde(default)]
    pub mud: Option<Surface>,
    #[serde(default)]
    pub water: Option<Surface>,
}

impl Tuning {
    pub fn chassis(&self) -> Chassis<'_> {
        let Self { engine, steering, drift, walls, accelerator, .. } = self;
        Chassis { engine, steering, drift, walls, accelerator }
    }

    pub fn surface(&self, ground: Ground) -> &Surface {
        let surfaces = &self.surfaces;
        let own = match ground {
            Ground::Tarmac | Ground::Boost => Some(&surfaces.tarmac),
            Ground::Grass => Some(&surfaces.grass),
            Ground::Ice => Some(&surfaces.ice),
            Ground::Dirt => None,
            Ground::Gravel => surfaces.gravel.as_ref(),
            Ground::Snow => surfaces.snow.as_ref(),
            Ground::Mud => surfaces.mud.as_ref(),
            Ground::Water => surfaces.water.as_ref(),
        };
        own.unwrap_or(&surfaces.dirt)
    }
}
