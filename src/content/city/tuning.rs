//! How a taxi or a kart drives.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::piece::Ground;
use crate::content::{
    library::Asset,
    number::*,
    tuning::{Accelerator, Chassis, Drift, Engine, FOLDER, Steering, Surface, Walls, numbers},
};

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "CityTuning")]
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
}

impl Asset for Tuning {
    const FOLDER: &'static str = FOLDER;
}

numbers!(Body { length: f64 = "within::<1, 8, _, _>", width: f64 = "within::<1, 4, _, _>" });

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

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Surfaces {
    /// Also boost pads.
    pub tarmac: Surface,
    pub grass: Surface,
    pub dirt: Surface,
    pub ice: Surface,
}

impl Tuning {
    pub fn chassis(&self) -> Chassis<'_> {
        let Self { engine, steering, drift, walls, accelerator, .. } = self;
        Chassis { engine, steering, drift, walls, accelerator }
    }

    pub fn surface(&self, ground: Ground) -> &Surface {
        match ground {
            Ground::Tarmac | Ground::Boost => &self.surfaces.tarmac,
            Ground::Grass => &self.surfaces.grass,
            Ground::Dirt => &self.surfaces.dirt,
            Ground::Ice => &self.surfaces.ice,
        }
    }
}
