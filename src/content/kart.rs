//! The parts of a kart's tuning that make the kart game: drift boosts, the launch, slipstream and items.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::content::{number::*, tuning::optional_numbers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Reflect)]
pub enum Item {
    /// A boost.
    Fizz,
    /// A puddle, which is dropped behind.
    Jam,
    /// It runs down the kart in front.
    Mouse,
    /// A shield against one hit.
    Brolly,
    /// It spins the karts nearby, and clears away jam and mice.
    Gong,
    /// It rains on the leader.
    Cloud,
}

impl Item {
    pub const ALL: [Self; 6] = [
        Self::Fizz,
        Self::Jam,
        Self::Mouse,
        Self::Brolly,
        Self::Gong,
        Self::Cloud,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fizz => "fizz",
            Self::Jam => "jam",
            Self::Mouse => "mouse",
            Self::Brolly => "brolly",
            Self::Gong => "gong",
            Self::Cloud => "cloud",
        }
    }
}

optional_numbers!(Boosts affects Driving {
    /// How long a hop lasts. Steering during it starts a drift.
    hop_seconds: f64 = "within::<0, 1, _, _>" or 0.24,
    /// The charge at which a drift reaches each of its three stages. A second at full lock gives 1.
    stage_charges: [f64; 3] = "positive::<20, _, _>" or [0.35, 0.75, 1.25],
    /// The share of that rate at which the widest drift charges.
    wide_charging: f64 = "within::<0, 1, _, _>" or 0.55,
    /// How long the boost of each stage lasts.
    stage_seconds: [f64; 3] = "within::<0, 5, _, _>" or [0.2, 0.3, 0.42],
    /// A press of the throttle this soon after the start is a launch.
    launch_window_seconds: f64 = "within::<0, 2, _, _>" or 0.25,
    /// How long a launch's boost lasts.
    launch_seconds: f64 = "within::<0, 5, _, _>" or 0.7,
    /// How far behind a kart its slipstream reaches.
    slipstream_metres: f64 = "within::<0, 50, _, _>" or 14.0,
    /// So long in a slipstream gives a boost.
    tow_seconds: f64 = "positive::<20, _, _>" or 1.3,
    /// How long that boost lasts.
    slipstream_seconds: f64 = "within::<0, 5, _, _>" or 0.3,
});

optional_numbers!(Items affects Driving {
    /// How long a box that has been taken stays away.
    box_seconds: f64 = "within::<0, 60, _, _>" or 1.2,
    /// How long the draw takes, before the item can be used.
    draw_seconds: f64 = "within::<0, 5, _, _>" or 0.9,
    /// How long a kart that is hit spins.
    spin_seconds: f64 = "positive::<5, _, _>" or 0.9,
    /// The rate at which it loses speed meanwhile. In 1/s.
    spin_drag: f64 = "within::<0, 20, _, _>" or 1.3,
    /// How long after that nothing can hit it.
    safe_seconds: f64 = "within::<0, 10, _, _>" or 1.5,
    /// How long a fizz boosts.
    fizz_seconds: f64 = "within::<0, 10, _, _>" or 1.5,
    /// How long jam lies on the track.
    jam_seconds: f64 = "within::<0, 120, _, _>" or 30.0,
    /// How fast a mouse runs.
    mouse_kmh: f64 = "positive::<300, _, _>" or 150.0,
    /// How long it runs.
    mouse_seconds: f64 = "within::<0, 60, _, _>" or 9.0,
    /// How long a brolly stays up.
    brolly_seconds: f64 = "within::<0, 60, _, _>" or 9.0,
    /// How far a gong reaches.
    gong_metres: f64 = "within::<0, 50, _, _>" or 9.0,
    /// How long a cloud rains.
    cloud_seconds: f64 = "within::<0, 20, _, _>" or 3.5,
    /// The share of its top speed that a kart keeps in the rain.
    cloud_speed: f64 = "within::<0, 1, _, _>" or 0.6,
});

optional_numbers!(Odds affects Driving {
    /// A fizz's weight in the draw, for the leader, the middle of the field and the last.
    fizz: [f64; 3] = "within::<0, 100, _, _>" or [0.0, 3.0, 9.0],
    /// Jam's weights.
    jam: [f64; 3] = "within::<0, 100, _, _>" or [7.0, 1.5, 0.0],
    /// A mouse's weights.
    mouse: [f64; 3] = "within::<0, 100, _, _>" or [0.0, 4.0, 1.5],
    /// A brolly's weights.
    brolly: [f64; 3] = "within::<0, 100, _, _>" or [3.0, 1.5, 0.0],
    /// A gong's weights.
    gong: [f64; 3] = "within::<0, 100, _, _>" or [1.0, 2.0, 0.5],
    /// A cloud's weights.
    cloud: [f64; 3] = "within::<0, 100, _, _>" or [0.0, 0.4, 2.0],
});

impl Odds {
    /// `backwardness` is 0 for the leader and 1 for the last.
    pub fn weight(&self, item: Item, backwardness: f64) -> f64 {
        let [first, middle, last] = match item {
            Item::Fizz => self.fizz,
            Item::Jam => self.jam,
            Item::Mouse => self.mouse,
            Item::Brolly => self.brolly,
            Item::Gong => self.gong,
            Item::Cloud => self.cloud,
        };
        let end = if backwardness < 0.5 { first } else { last };
        middle + (end - middle) * (2.0 * backwardness - 1.0).abs()
    }
}
