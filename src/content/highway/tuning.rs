//! How the highway car drives, and what it shares the road with.

use std::collections::BTreeMap;

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    Name,
    number::*,
    tuning::{Brakes, DriftTrigger, Engine, hundredths, numbers, optional_numbers, tuning_file},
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
    /// What starts and ends a drift.
    #[serde(default)]
    pub drift_trigger: DriftTrigger,
    /// How much of the full brakes the car gets.
    #[serde(default)]
    pub brakes: Brakes,
    /// The finer points of steering, walls and the verge.
    #[serde(default)]
    pub handling: Handling,
    /// What scenery, traffic and other players do to the car.
    #[serde(default)]
    pub collisions: Collisions,
    /// When the boost lights, and how close the car must come to fill it.
    #[serde(default)]
    pub boosting: Boosting,
    /// How the traffic behaves. Each stage says how much of it there is.
    #[serde(default)]
    pub traffic: Traffic,
    /// The clock of the endless road.
    #[serde(default)]
    pub endless: Endless,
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
    /// The fastest that the car goes on, after a glancing crash. One that bounced back starts from rest.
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

optional_numbers!(Handling affects Driving {
    /// The steering has its full effect from this speed up. In m/s.
    full_steering_speed: f64 = "within::<1, 100, _, _>" or 30.0,
    /// How far from the road the car can get on open ground.
    roaming_metres: f64 = "within::<1, 40, _, _>" or 22.0,
    /// The fastest that a wall throws the car back. In m/s.
    wall_rebound: f64 = "within::<0, 20, _, _>" or 6.0,
});

optional_numbers!(Collisions affects Driving {
    /// Above this speed, scenery throws the car in the air. Below it, the car only spins.
    crash_kmh: f64 = "within::<0, 400, _, _>" or 70.0,
    /// The share of its speed that the car keeps as a crash begins.
    crash_keeps: f64 = "within::<0, 1, _, _>" or 0.4,
    /// An overlap across the road of less than this is a side-swipe, even from behind.
    glancing_metres: f64 = "within::<0, 2, _, _>" or 0.25,
    /// How fast a side-swipe throws the car away. In m/s.
    swipe_speed: f64 = "within::<0, 20, _, _>" or 7.0,
    /// The share of its speed that the car keeps in a side-swipe.
    swipe_keeps: f64 = "within::<0, 1, _, _>" or 0.92,
    /// The share that it keeps in each further hundredth of a second of rubbing.
    rub_keeps: f64 = "hundredths::<90, 100, _>" or 0.998,
    /// The share of another player's speed that the car keeps after running into them.
    player_rear_end: f64 = "within::<0, 1, _, _>" or 0.97,
    /// The share of the closing speed that the car gains when another player runs into it.
    player_shunt: f64 = "within::<0, 1, _, _>" or 0.5,
});

optional_numbers!(Boosting affects Driving {
    /// The boost lights only above this share of full, so that an empty one does not stutter.
    least: f64 = "hundredths::<0, 99, _>" or 0.15,
    /// How far behind a vehicle its slipstream reaches.
    slipstream_metres: f64 = "within::<0, 200, _, _>" or 45.0,
    /// The share of another player's speed above which their slipstream counts.
    player_tow: f64 = "within::<0, 1, _, _>" or 0.9,
    /// Passing a vehicle closer than this is a near miss.
    near_miss_metres: f64 = "within::<0, 5, _, _>" or 1.3,
});

optional_numbers!(Traffic affects Driving {
    /// The least distance from the middle of one group of vehicles to the middle of the next.
    gap_metres: f64 = "within::<30, 300, _, _>" or 55.0,
    /// The share of groups that are two vehicles side by side.
    pairs: f64 = "within::<0, 1, _, _>" or 0.3,
    /// How often a single vehicle changes lane. In 1/s.
    lane_changes: f64 = "within::<0, 2, _, _>" or 0.15,
    /// How long it takes to move over, once it has signalled.
    lane_change_seconds: f64 = "hundredths::<50, 1000, _>" or 1.6,
    /// A vehicle starts no change of lane with a player this close behind it.
    courtesy_metres: f64 = "within::<0, 500, _, _>" or 60.0,
    /// How far behind a slow player a vehicle stays, from middle to middle.
    following_metres: f64 = "within::<12, 60, _, _>" or 16.0,
    /// The slowing that a vehicle plans on. In m/s².
    braking: f64 = "within::<5, 50, _, _>" or 12.0,
    /// How fast it gets back to its own speed. In m/s².
    acceleration: f64 = "within::<1, 20, _, _>" or 4.0,
});

optional_numbers!(Endless affects Driving {
    /// The time in hand at the start, on top of what the first checkpoint allows.
    grace_seconds: f64 = "within::<0, 600, _, _>" or 12.0,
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
