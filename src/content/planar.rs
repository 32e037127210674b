//! How a taxi, a kart or a rally car drives, and the grounds that it drives on.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{
    kart::{Boosts, Items, Odds},
    number::*,
    tuning::{
        Accelerator, Brakes, Chassis, Drift, DriftTrigger, Engine, Steering, Surface, Traction,
        Walls, hundredths, numbers, optional_numbers, tuning_file,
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
    /// What starts and ends a drift.
    #[serde(default)]
    pub drift_trigger: DriftTrigger,
    /// How much of the full brakes the car gets.
    #[serde(default)]
    pub brakes: Brakes,
    /// The finer points of grip, slides and drifts.
    #[serde(default)]
    pub traction: Traction,
    /// How the wheel acts in a jump.
    #[serde(default)]
    pub air_control: JumpControl,
    /// What happens when two cars collide.
    #[serde(default)]
    pub shoves: Shoves,
    /// For a kart or a rally car, how the rivals of every level behave.
    #[serde(default)]
    pub rivalry: Rivalry,
    /// For a kart, the boosts that a drift, the launch and a slipstream give.
    #[serde(default)]
    pub boosts: Boosts,
    /// For a kart, what each item does.
    #[serde(default)]
    pub items: Items,
    /// For a kart, how likely each item is.
    #[serde(default)]
    pub odds: Odds,
    /// How loose props fly, such as cones, crates and bales.
    #[serde(default)]
    pub props: LooseProps,
    /// For a taxi, the traffic and its lights.
    #[serde(default)]
    pub traffic: CityTraffic,
    /// For a taxi, the people on the pavements.
    #[serde(default)]
    pub people: People,
    /// For a taxi, where rides begin and end, and what earns a tip.
    #[serde(default)]
    pub rides: Rides,
    /// For a taxi, what jumps earn, and what fares pay for getting what they want.
    #[serde(default)]
    pub thrills: Thrills,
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

optional_numbers!(JumpControl affects Driving {
    /// How fast full lock turns a flying car. In radians per second.
    turn_rate: f64 = "within::<0, 5, _, _>" or 0.6,
    /// The rate at which that turn follows the wheel. In 1/s.
    response: f64 = "positive::<100, _, _>" or 8.0,
});

optional_numbers!(Shoves affects Driving {
    /// The share of their closing speed that each of the two gets back.
    bounce: f64 = "hundredths::<20, 80, _>" or 0.6,
    /// The rate at which overlapping cars are pushed apart. In 1/s.
    separation_rate: f64 = "within::<1, 20, _, _>" or 6.0,
    /// Of two cars that collide, the heavier is moved less.
    weight: f64 = "hundredths::<25, 400, _>" or 1.0,
    /// How many times that shove a taxi takes from traffic. The vehicle takes the rest of 2.
    from_traffic: f64 = "within::<0, 2, _, _>" or 0.7,
});

optional_numbers!(Rivalry affects Driving {
    /// A rival respawns after being stuck or lost for this long.
    patience_seconds: f64 = "within::<1, 30, _, _>" or 1.3,
    /// How long a mistake lasts.
    mistake_seconds: f64 = "within::<0, 5, _, _>" or 0.7,
    /// The share of the needed steering that a rival gives during a mistake.
    mistake_steering: f64 = "within::<0, 1, _, _>" or 0.55,
    /// How far past its own nose a rival looks for a car to go round.
    look_ahead_metres: f64 = "within::<0, 50, _, _>" or 7.0,
    /// The room that the pushiest and the politest rival leave beside a car that they pass.
    courtesy_metres: [f64; 2] = "within::<0, 5, _, _>" or [0.2, 1.3],
    /// The furthest from the racing line that a rival's own line lies. In car widths.
    line_spread: f64 = "within::<0, 3, _, _>" or 0.8,
    /// The chance that a rival drifts even where grip would do, if that is not their habit anyway.
    drifters: f64 = "within::<0, 1, _, _>" or 0.4,
});

optional_numbers!(LooseProps affects Driving {
    /// The share of its speed into a prop that the car loses.
    drag: f64 = "hundredths::<0, 50, _>" or 0.035,
    /// How many times the car's speed into a prop the prop flies off at.
    kick: f64 = "within::<1, 3, _, _>" or 1.25,
    /// The share of the car's speed into a prop at which the prop rises.
    loft: f64 = "within::<0, 1, _, _>" or 0.3,
    /// The share of its falling speed that a prop keeps in a bounce.
    bounce: f64 = "hundredths::<0, 80, _>" or 0.35,
});

optional_numbers!(CityTraffic affects Driving {
    /// How many vehicles there are round each taxi. A small city has room for fewer.
    count: u32 = "within::<0, 300, _, _>" or 108,
    /// Their cruising speed. In m/s.
    speed: f64 = "within::<1, 25, _, _>" or 11.0,
    /// The share of that speed at which they turn a corner.
    turning: f64 = "hundredths::<10, 100, _>" or 0.6,
    /// The slowing that they plan on. In m/s².
    braking: f64 = "within::<5, 50, _, _>" or 9.0,
    /// How fast they pull away. In m/s².
    acceleration: f64 = "within::<1, 20, _, _>" or 4.0,
    /// From the middle of one car in a queue to the middle of the next.
    queue_metres: f64 = "within::<5, 12, _, _>" or 6.0,
    /// After waiting this long at a green light for room in the street that it wants, a vehicle chooses again.
    patience_seconds: f64 = "within::<0, 60, _, _>" or 4.0,
    /// The chance that a vehicle goes straight over a junction instead of choosing a way at random.
    straight_on: f64 = "within::<0, 1, _, _>" or 0.45,
    /// How long the lights take to give both streets of a crossroads their turn.
    light_cycle_seconds: f64 = "within::<4, 120, _, _>" or 18.0,
    /// The share of that cycle for which each street has a green light.
    green: f64 = "hundredths::<10, 50, _>" or 0.35,
});

optional_numbers!(People affects Driving {
    /// How many there are round each taxi.
    count: u32 = "within::<0, 450, _, _>" or 270,
    /// How fast the slowest and the quickest walk. In m/s.
    speed: [f64; 2] = "positive::<5, _, _>" or [1.0, 1.7],
});

optional_numbers!(Rides affects Driving {
    /// The taxi must be slower than this for a fare to get in or out. In m/s.
    stop_speed: f64 = "within::<2, 20, _, _>" or 4.0,
    /// Fares ask for no shorter ride than this, if the city has a longer one.
    shortest_metres: f64 = "within::<20, 2000, _, _>" or 120.0,
    /// A fare who is further than this from every taxi gives up, and another turns up nearer.
    forgotten_metres: f64 = "within::<250, 2000, _, _>" or 260.0,
    /// Passing a vehicle closer than this is a near miss.
    near_miss_metres: f64 = "within::<0, 3, _, _>" or 1.5,
    /// A near miss needs both the taxi's speed and the passing speed to be over this. In m/s.
    near_miss_speed: f64 = "within::<0, 100, _, _>" or 12.0,
    /// A drift earns a tip once it has lasted this long.
    tipped_drift_seconds: f64 = "hundredths::<10, 1000, _>" or 0.5,
    /// A chain of tips grows no longer than this. In tips.
    longest_chain: u32 = "within::<1, 100, _, _>" or 8,
    /// A hit faster than this breaks the chain. In m/s.
    crash_speed: f64 = "within::<0, 100, _, _>" or 6.0,
});

optional_numbers!(Thrills affects Driving {
    /// A flight that lasts this long is a jump, and earns a tip.
    jump_seconds: f64 = "hundredths::<10, 500, _>" or 0.35,
    /// One that lasts this long earns two stars from a fare who wants air.
    long_jump_seconds: f64 = "hundredths::<10, 500, _>" or 0.8,
    /// What each second of a jump adds to its tip. In dollars.
    air_dollars: f64 = "within::<0, 1000, _, _>" or 10.0,
    /// A fare who wants speed counts the time above this. In m/s.
    fast_speed: f64 = "within::<1, 100, _, _>" or 24.0,
    /// So much of that time earns a star.
    fast_seconds: f64 = "hundredths::<10, 6000, _>" or 1.5,
    /// The share of a ride's price that each of its three stars adds.
    star_share: f64 = "within::<0, 2, _, _>" or 0.2,
});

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
            drift_trigger: &self.drift_trigger,
            brakes: &self.brakes,
            traction: &self.traction,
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
