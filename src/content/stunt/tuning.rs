//! How the stunt car drives. Accelerations are in m/s², and rates are per second.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::block::Material;
use crate::content::{
    library::Asset,
    number::*,
    tuning::{Accelerator, Chassis, Drift, Engine, FOLDER, Steering, Surface, Walls, numbers},
};

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "StuntTuning")]
pub struct Tuning {
    #[serde(deserialize_with = "within::<1, 60, _, _>")]
    pub gravity: f64,
    pub engine: Engine,
    pub steering: Steering,
    pub drift: Drift,
    pub suspension: Suspension,
    pub air: Air,
    pub walls: Walls,
    pub surfaces: Surfaces,
    pub accelerator: Accelerator,
    pub fan: Fan,
    /// How hard a magnet pulls the car on to itself, in place of gravity.
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub magnet_pull: f64,
}

impl Asset for Tuning {
    const FOLDER: &'static str = FOLDER;
}

numbers!(Suspension {
    /// How far the springs are squashed at rest.
    sag_metres: f64 = "positive::<1, _, _>",
    /// 1 stops a bounce as fast as can be.
    damping: f64 = "within::<0, 2, _, _>",
    /// The pull towards a road that falls away, at 200 km/h. It grows with the square of the speed.
    downforce: f64 = "within::<0, 400, _, _>",
    /// The share of its grip that the car keeps on a wall with nothing to press it there.
    cling: f64 = "within::<0, 1, _, _>",
    /// The share of the speed lost on a bend in the road's surface that the car gets back.
    carry: f64 = "within::<0, 1, _, _>",
});

numbers!(Air {
    /// How hard a flying car is turned level.
    levelling: f64 = "within::<0, 100, _, _>",
    braking: f64 = "within::<0, 100, _, _>",
    /// The rate at which braking stops a spin.
    spin_braking: f64 = "within::<0, 100, _, _>",
    /// Degrees a second.
    turn_rate: f64 = "within::<0, 360, _, _>",
});

numbers!(Fan {
    /// The first upward push, which fades to nothing.
    lift: f64 = "within::<0, 400, _, _>",
    seconds: f64 = "positive::<10, _, _>",
    /// The push that steering and throttle give until the car lands.
    control: f64 = "within::<0, 100, _, _>",
});

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Surfaces {
    /// Also accelerators, fans and magnets.
    pub concrete: Surface,
    pub grass: Surface,
    pub dirt: Surface,
    pub ice: Surface,
}

impl Tuning {
    pub fn chassis(&self) -> Chassis<'_> {
        Chassis {
            engine: &self.engine,
            steering: &self.steering,
            drift: &self.drift,
            walls: &self.walls,
            accelerator: &self.accelerator,
        }
    }

    pub fn surface(&self, material: Material) -> &Surface {
        match material {
            Material::Grass => &self.surfaces.grass,
            Material::Dirt => &self.surfaces.dirt,
            Material::Ice => &self.surfaces.ice,
            Material::Concrete | Material::Accelerator | Material::Fan | Material::Magnet => &self.surfaces.concrete,
        }
    }
}
