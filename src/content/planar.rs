//! How a taxi, a kart or a rally car drives, and the grounds that it drives on.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    number::*,
    tuning::{
        Accelerator, Chassis, Drift, Engine, Steering, Surface, Walls, hundredths, numbers,
        optional_numbers, tuning_file,
    },
};

/// How the floor drives. Where two meet on a rally track, the later in this list lies on top.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Reflect,
)]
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

/// How a taxi, a kart or a rally car drives.
#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields, rename = "CarTuning")]
pub struct Tuning {
    /// The car's size, and how it falls.
    pub body: Body,
    /// How the car gains and loses speed.
    pub engine: Engine,
    /// How the car turns.
    pub steering: Steering,
    /// How the car drifts.
    pub drift: Drift,
    /// What touching a wall costs.
    pub walls: Walls,
    /// What a boost pad does to the car.
    pub accelerator: Accelerator,
    /// How each ground drives.
    pub surfaces: Surfaces,
    /// For a taxi, what rides pay and the time that they allow.
    #[serde(default)]
    pub fares: Option<Fares>,
    /// For a kart or a rally car, how well the rivals drive.
    #[serde(default)]
    pub rivals: Option<Levels>,
    /// How the camera follows the car. It is no part of the tuning's fingerprint.
    #[serde(default)]
    pub camera: Camera,
}

tuning_file!(Tuning);

numbers!(Body {
    /// From nose to tail. In metres.
    length: f64 = "within::<1, 8, _, _>",
    /// From side to side. In metres.
    width: f64 = "within::<1, 4, _, _>",
    /// What pulls it down in a jump. In m/s².
    gravity: f64 = "within::<1, 100, _, _>",
});

numbers!(Fares {
    /// The pay for any ride, and for each 100 m of it. In dollars.
    price: [f64; 2] = "within::<0, 1000, _, _>",
    /// A fare's clock allows this speed along the streets.
    pace_kmh: f64 = "within::<1, 400, _, _>",
    /// The time that a fare's clock allows on top of `pace_kmh`.
    grace_seconds: f64 = "within::<0, 600, _, _>",
    /// The most that a quick delivery adds to the shift. It shrinks to nothing over `tiring_seconds`.
    bonus_seconds: f64 = "within::<0, 600, _, _>",
    /// How far into the shift the bonus has shrunk to nothing.
    tiring_seconds: f64 = "within::<1, 3600, _, _>",
    /// The pay for a near miss or a drift, times the length of the chain. In dollars.
    tip: f64 = "within::<0, 100, _, _>",
});

numbers!(Level {
    /// The share of the car's grip that the slowest and the quickest rival dare to use.
    daring: [f64; 2] = "positive::<2, _, _>",
    /// The share of the top speed at which the slowest and the quickest rival lift off the throttle.
    pace: [f64; 2] = "positive::<2, _, _>",
    /// How often a rival runs wide. In 1/min.
    mistakes: f64 = "within::<0, 20, _, _>",
});

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    /// The rivals of an easy race.
    pub easy: Level,
    /// The rivals of a medium race.
    pub medium: Level,
    /// The rivals of a hard race.
    pub hard: Level,
}

#[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
pub struct Surfaces {
    /// How tarmac drives, and boost pads too.
    pub tarmac: Surface,
    /// How grass drives.
    pub grass: Surface,
    /// How dirt drives. It stands in for gravel, snow, mud or water if that is left out.
    pub dirt: Surface,
    /// How ice drives.
    pub ice: Surface,
    /// How gravel drives.
    #[serde(default)]
    pub gravel: Option<Surface>,
    /// How snow drives.
    #[serde(default)]
    pub snow: Option<Surface>,
    /// How mud drives.
    #[serde(default)]
    pub mud: Option<Surface>,
    /// How water drives.
    #[serde(default)]
    pub water: Option<Surface>,
}

optional_numbers!(Camera affects Picture {
    /// How far behind the car a town's camera is, before `distance_lengths` is added.
    distance_metres: f64 = "within::<1, 15, _, _>" or 2.6,
    /// How much further behind it is. In car lengths.
    distance_lengths: f64 = "within::<0, 3, _, _>" or 1.05,
    /// How far above the floor a town's camera is, before `height_lengths` is added.
    height_metres: f64 = "hundredths::<50, 500, _>" or 1.1,
    /// How much higher it is. In car lengths.
    height_lengths: f64 = "within::<0, 1, _, _>" or 0.46,
    /// The rate at which a town's camera swings round behind the car. Less makes it lag more. In 1/s.
    follow_rate: f64 = "positive::<100, _, _>" or 8.0,
    /// The field of view at rest in a town, as the tangent of half its width in a 16:9 frame. 1 is 90 degrees.
    spread: f64 = "hundredths::<50, 130, _>" or 0.9,
    /// What `spread` gains at the top speed.
    widening: f64 = "hundredths::<0, 30, _>" or 0.16,
    /// The rate at which the field of view follows the speed. In 1/s.
    widening_rate: f64 = "positive::<100, _, _>" or 3.0,
    /// How far ahead of the car's nose a rally's camera looks, at rest.
    lead_metres: f64 = "within::<0, 30, _, _>" or 9.0,
    /// It also looks as far ahead as the car travels in this time.
    lead_seconds: f64 = "within::<0, 2, _, _>" or 0.5,
    /// The furthest that it leads the car, across the picture and up it.
    lead_limit_metres: [f64; 2] = "within::<1, 30, _, _>" or [23.0, 10.5],
    /// The rate at which the lead follows the car. Less makes it lag more. In 1/s.
    lead_rate: f64 = "positive::<100, _, _>" or 2.6,
    /// How many times a rally's close view magnifies.
    close_zoom: f64 = "within::<1, 3, _, _>" or 1.5,
});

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

    /// How a ground drives. One that the file leaves out drives as dirt.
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
