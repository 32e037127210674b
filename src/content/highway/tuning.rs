//! How the highway car drives, and what it shares the road with.

use std::collections::BTreeMap;

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    Name,
    library::Asset,
    number::*,
    tuning::{Engine, FOLDER, numbers},
};

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "HighwayTuning")]
pub struct Tuning {
    pub engine: Engine,
    pub steering: Steering,
    pub drift: Drift,
    pub verge: Verge,
    pub crash: Crash,
    pub boost: Boost,
    /// By the names of their models.
    #[reflect(ignore)]
    pub vehicles: BTreeMap<Name, Vehicle>,
}

impl Asset for Tuning {
    const FOLDER: &'static str = FOLDER;
}

numbers!(Steering {
    /// How fast the car crosses the road at full lock, in m/s.
    sideways: f64 = "positive::<100, _, _>",
    /// The rate at which that follows the wheel.
    response: f64 = "positive::<100, _, _>",
    /// How fast a curve of 1 carries the car outward at 290 km/h. It grows with the square of the speed.
    curve_push: f64 = "within::<0, 100, _, _>",
});

numbers!(Drift {
    least_kmh: f64 = "within::<10, 400, _, _>",
    /// The slip with the wheel centred, and at full lock.
    degrees: [f64; 2] = "within::<1, 60, _, _>",
    /// The share of a curve's push that a drift holds.
    hold: f64 = "within::<0, 1, _, _>",
    /// The slowing that it costs.
    scrub: f64 = "within::<0, 100, _, _>",
    hold_seconds: f64 = "within::<0, 10, _, _>",
});

numbers!(Verge {
    top_kmh: f64 = "positive::<400, _, _>",
    /// The rate at which speed above that is lost.
    drag: f64 = "within::<0, 20, _, _>",
    /// The speed lost along a wall, as a share of the speed into it.
    wall_friction: f64 = "within::<0, 2, _, _>",
});

numbers!(Crash {
    seconds: f64 = "positive::<10, _, _>",
    /// The speed at which the car goes on.
    recovery_kmh: f64 = "within::<0, 400, _, _>",
    /// The share of a vehicle's speed that the car keeps after running into it.
    rear_end: f64 = "within::<0, 1, _, _>",
});

numbers!(Boost {
    push: f64 = "within::<0, 100, _, _>",
    top_kmh: f64 = "positive::<400, _, _>",
    /// How long a full boost lasts.
    seconds: f64 = "positive::<60, _, _>",
    /// The share of it that a second of slipstream fills, and that a near miss does.
    slipstream: f64 = "within::<0, 10, _, _>",
    near_miss: f64 = "within::<0, 1, _, _>",
});

numbers!(Vehicle {
    length: f64 = "within::<1, 16, _, _>",
    width: f64 = "positive::<3, _, _>",
    kmh: f64 = "within::<20, 220, _, _>",
});
