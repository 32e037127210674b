//! How the highway car drives, and what it shares the road with.

use std::collections::BTreeMap;

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    Name,
    number::*,
    tuning::{Engine, hundredths, numbers, optional_numbers, tuning_file},
};

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "HighwayTuning")]
pub struct Tuning {
    /// How the car gains and loses speed.
    pub engine: Engine,
    /// How the car crosses the road.
    pub steering: Steering,
    /// How the car drifts.
    pub drift: Drift,
    /// What leaving the road costs.
    pub verge: Verge,
    /// What hitting something costs.
    pub crash: Crash,
    /// What the boost gives, and what fills it.
    pub boost: Boost,
    /// The kinds of traffic, by the names of their models.
    #[reflect(ignore)]
    pub vehicles: BTreeMap<Name, Vehicle>,
    /// How the camera follows the car. It is no part of the tuning's fingerprint.
    #[serde(default)]
    pub camera: Camera,
}

tuning_file!(Tuning);

numbers!(Steering {
    /// How fast the car crosses the road at full lock. In m/s.
    sideways: f64 = "positive::<100, _, _>",
    /// The rate at which the speed across the road follows the wheel. In 1/s.
    response: f64 = "positive::<100, _, _>",
    /// How fast a curve of 1 carries the car outward at 290 km/h. It grows with the square of the speed. In m/s.
    curve_push: f64 = "within::<0, 100, _, _>",
});

numbers!(Drift {
    /// The least speed at which a drift can start.
    least_kmh: f64 = "within::<10, 400, _, _>",
    /// The slip with the wheel centred, and at full lock.
    degrees: [f64; 2] = "within::<1, 60, _, _>",
    /// The share of a curve's push that a drift holds.
    hold: f64 = "within::<0, 1, _, _>",
    /// The slowing that a drift costs. In m/s².
    scrub: f64 = "within::<0, 100, _, _>",
    /// How long a drift lasts with the wheel centred.
    hold_seconds: f64 = "within::<0, 10, _, _>",
});

numbers!(Verge {
    /// The speed above which the verge drags the car.
    top_kmh: f64 = "positive::<400, _, _>",
    /// The rate at which speed above `top_kmh` is lost. In 1/s.
    drag: f64 = "within::<0, 20, _, _>",
    /// The speed lost along a wall, as a share of the speed into it.
    wall_friction: f64 = "within::<0, 2, _, _>",
});

numbers!(Crash {
    /// How long a violent crash lasts. A mild one takes two thirds of that.
    seconds: f64 = "positive::<10, _, _>",
    /// The speed at which the car goes on.
    recovery_kmh: f64 = "within::<0, 400, _, _>",
    /// The share of a vehicle's speed that the car keeps after running into it.
    rear_end: f64 = "within::<0, 1, _, _>",
});

numbers!(Boost {
    /// The push that the boost gives. In m/s².
    push: f64 = "within::<0, 100, _, _>",
    /// The top speed with the boost on.
    top_kmh: f64 = "positive::<400, _, _>",
    /// How long a full boost lasts.
    seconds: f64 = "positive::<60, _, _>",
    /// The share of a full boost that a second of slipstream fills. In 1/s.
    slipstream: f64 = "within::<0, 10, _, _>",
    /// The share of a full boost that a near miss fills.
    near_miss: f64 = "within::<0, 1, _, _>",
});

numbers!(Vehicle {
    /// From nose to tail. In metres.
    length: f64 = "within::<1, 16, _, _>",
    /// From side to side. In metres.
    width: f64 = "positive::<3, _, _>",
    /// How fast it drives.
    kmh: f64 = "within::<20, 220, _, _>",
});

optional_numbers!(Camera affects Picture {
    /// The camera trails the car across the road by as far as the car moves sideways in this time.
    lag_seconds: f64 = "hundredths::<0, 30, _>" or 0.05,
    /// The rate at which that lag follows the car. In 1/s.
    lag_rate: f64 = "positive::<100, _, _>" or 6.0,
    /// The share of the road's slope by which the camera tilts.
    pitch: f64 = "within::<0, 1, _, _>" or 0.65,
    /// The rate at which the tilt follows the slope. In 1/s.
    pitch_rate: f64 = "positive::<100, _, _>" or 9.0,
    /// The field of view at rest, as the tangent of half its width in a 16:9 frame. 1 is 90 degrees.
    spread: f64 = "hundredths::<50, 130, _>" or 0.86,
    /// What `spread` gains at 290 km/h.
    widening: f64 = "hundredths::<0, 30, _>" or 0.12,
    /// The rate at which the field of view follows the speed. In 1/s.
    widening_rate: f64 = "positive::<100, _, _>" or 3.0,
});
