//! How the stunt car drives. Accelerations are in m/s², and rates are per second.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::block::Material;
use crate::content::{
    number::*,
    tuning::{
        Accelerator, Brakes, Chassis, Checked, Drift, DriftTrigger, Engine, Steering, Surface,
        Traction, Walls, hundredths, numbers, optional_numbers, tuning_file,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "StuntTuning")]
pub struct Tuning {
    /// What pulls the car down. In m/s².
    #[serde(deserialize_with = "within::<1, 60, _, _>")]
    #[reflect(@Checked("within::<1, 60, _, _>"))]
    pub gravity: f64,
    /// How the car gains and loses speed.
    pub engine: Engine,
    /// How the car turns.
    pub steering: Steering,
    /// How the car drifts.
    pub drift: Drift,
    /// The springs, and what holds the car to the road.
    pub suspension: Suspension,
    /// How the car handles in flight.
    pub air: Air,
    /// What touching a wall costs.
    pub walls: Walls,
    /// How each material drives.
    pub surfaces: Surfaces,
    /// What a boost pad does to the car.
    pub accelerator: Accelerator,
    /// What a fan does to the car.
    pub fan: Fan,
    /// How hard a magnet pulls the car on to itself, in place of gravity. In m/s².
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    #[reflect(@Checked("within::<0, 100, _, _>"))]
    pub magnet_pull: f64,
    /// What starts and ends a drift.
    #[serde(default)]
    pub drift_trigger: DriftTrigger,
    /// How much of the full brakes the car gets.
    #[serde(default)]
    pub brakes: Brakes,
    /// The finer points of grip, slides and drifts.
    #[serde(default)]
    pub traction: Traction,
    /// How the controls act in flight.
    #[serde(default)]
    pub air_control: AirControl,
    /// How the car gets out of trouble.
    #[serde(default)]
    pub recovery: Recovery,
    /// How the camera follows the car. It is no part of the tuning's fingerprint.
    #[serde(default)]
    pub camera: Camera,
}

tuning_file!(Tuning);

numbers!(Suspension {
    /// How far the springs are squashed at rest.
    sag_metres: f64 = "positive::<1, _, _>",
    /// The damping ratio. At 1, critical damping, a bounce stops soonest.
    damping: f64 = "within::<0, 2, _, _>",
    /// The pull towards a road that falls away, at 200 km/h. It grows with the square of the speed. In m/s².
    downforce: f64 = "within::<0, 400, _, _>",
    /// The share of its grip that the car keeps on a wall with nothing to press it there.
    cling: f64 = "within::<0, 1, _, _>",
    /// The share of the speed lost on a bend in the road's surface that the car gets back.
    carry: f64 = "within::<0, 1, _, _>",
});

numbers!(Air {
    /// How hard a flying car is turned level. In 1/s².
    levelling: f64 = "within::<0, 100, _, _>",
    /// The slowing over the ground that the brake gives in flight. In m/s².
    braking: f64 = "within::<0, 100, _, _>",
    /// The rate at which braking stops a spin. In 1/s.
    spin_braking: f64 = "within::<0, 100, _, _>",
    /// How fast steering turns a flying car. In degrees per second.
    turn_rate: f64 = "within::<0, 360, _, _>",
});

numbers!(Fan {
    /// The first upward push, which fades to nothing. In m/s².
    lift: f64 = "within::<0, 400, _, _>",
    /// How long the lift takes to fade.
    seconds: f64 = "positive::<10, _, _>",
    /// The push that steering and throttle give until the car lands. In m/s².
    control: f64 = "within::<0, 100, _, _>",
});

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Surfaces {
    /// How concrete drives, and accelerators, fans and magnets too.
    pub concrete: Surface,
    /// How grass drives.
    pub grass: Surface,
    /// How dirt drives.
    pub dirt: Surface,
    /// How ice drives.
    pub ice: Surface,
}

optional_numbers!(AirControl affects Driving {
    /// The rate at which a flying car's turn follows the wheel. In 1/s.
    response: f64 = "positive::<100, _, _>" or 6.0,
    /// How many times the air's `turn_rate` a car turns at after a fan has thrown it.
    fan_turn: f64 = "within::<0, 5, _, _>" or 2.5,
    /// The throttle's share of the fan's `control`.
    fan_throttle: f64 = "within::<0, 2, _, _>" or 0.5,
});

optional_numbers!(Recovery affects Driving {
    /// The speed lost along the ground on the roof or side, as a share of the speed into it.
    roof_friction: f64 = "within::<0, 2, _, _>" or 0.5,
    /// How long the car lies on its roof or side before it hops back on to its wheels.
    stranded_seconds: f64 = "within::<0, 10, _, _>" or 0.4,
    /// How high that hop is.
    hop_metres: f64 = "within::<1, 10, _, _>" or 2.2,
    /// A respawn this soon after the last one is a standing start.
    second_press_seconds: f64 = "hundredths::<50, 300, _>" or 1.0,
});

optional_numbers!(Camera affects Picture {
    /// How far behind the car the camera is at rest.
    distance_metres: f64 = "within::<3, 30, _, _>" or 6.9,
    /// How far above the car it is.
    height_metres: f64 = "within::<1, 15, _, _>" or 2.4,
    /// How much closer it comes at 200 km/h, so that the car stays the same size as the view widens.
    pull_in_metres: f64 = "within::<0, 1, _, _>" or 0.7,
    /// How far ahead of the car it aims.
    aim_ahead_metres: f64 = "within::<1, 50, _, _>" or 9.0,
    /// How far above the car it aims.
    aim_above_metres: f64 = "within::<0, 5, _, _>" or 0.2,
    /// The rate at which it swings round behind the car. Less makes it lag more. In 1/s.
    follow_rate: f64 = "positive::<100, _, _>" or 7.0,
    /// The rate at which it follows the car over a loop. In 1/s.
    loop_follow_rate: f64 = "positive::<100, _, _>" or 13.0,
    /// The rate at which it rises above a flying car. In 1/s.
    air_follow_rate: f64 = "positive::<100, _, _>" or 2.5,
    /// The rate at which the horizon comes level after a loop. In 1/s.
    level_rate: f64 = "positive::<100, _, _>" or 6.0,
    /// How far its aim moves into a turn of one radian a second.
    glance_metres: f64 = "within::<0, 5, _, _>" or 0.9,
    /// The rate at which that glance follows the turn. In 1/s.
    glance_rate: f64 = "positive::<100, _, _>" or 4.0,
    /// The field of view at rest, as the tangent of half its width in a 16:9 frame. 1 is 90 degrees.
    spread: f64 = "hundredths::<50, 130, _>" or 0.92,
    /// What `spread` gains at 200 km/h.
    widening: f64 = "hundredths::<0, 30, _>" or 0.2,
    /// The rate at which the field of view follows the speed. In 1/s.
    widening_rate: f64 = "positive::<100, _, _>" or 3.0,
});

impl Tuning {
    pub fn chassis(&self) -> Chassis<'_> {
        Chassis {
            engine: &self.engine,
            steering: &self.steering,
            drift: &self.drift,
            walls: &self.walls,
            accelerator: &self.accelerator,
            drift_trigger: &self.drift_trigger,
            brakes: &self.brakes,
            traction: &self.traction,
        }
    }

    pub fn surface(&self, material: Material) -> &Surface {
        match material {
            Material::Grass => &self.surfaces.grass,
            Material::Dirt => &self.surfaces.dirt,
            Material::Ice => &self.surfaces.ice,
            Material::Concrete | Material::Accelerator | Material::Fan | Material::Magnet => {
                &self.surfaces.concrete
            }
        }
    }
}
