//! A highway stage, and the two kinds of map that are made of stages. Lengths are in metres.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::content::{Name, map::map_file, medals::Medals, number::*};

/// The width at which every stage begins and ends, so that any two can be joined.
pub const USUAL_WIDTH: f32 = 16.0;

map_file! {
    /// A stage, which is a time attack by itself.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct Stage {
        /// The times to beat. In seconds.
        pub medals: Option<Medals>,
        /// What the results say when a trip ends here.
        pub ending: String,
        /// Its colours, light and weather: a file in `assets/themes`.
        pub theme: Name,
        /// How the car drives: a file in `assets/tuning`.
        pub tuning: Name,
        /// How the car looks: a file in `assets/models`. A map that names its own model or tuning is driven in that car alone.
        pub car: Name,
        /// The time that a trip is given for this stage.
        #[serde(deserialize_with = "within::<1, 999, _, _>")]
        pub seconds: u32,
        /// How many lanes the traffic keeps to.
        #[serde(deserialize_with = "within::<3, 6, _, _>")]
        pub lanes: u32,
        /// How much traffic there is, and of what kinds.
        pub traffic: Traffic,
        /// Named sets of roadside models, for sections to choose from.
        pub scenery: BTreeMap<Name, Vec<RoadsideModel>>,
        /// The road, from start to finish.
        #[serde(deserialize_with = "counted::<1, 1000, _, _>")]
        pub sections: Vec<Section>,
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            order: None,
            medals: None,
            ending: String::new(),
            theme: Name::like("coast"),
            tuning: Name::like("highway"),
            car: Name::like("comet"),
            seconds: 75,
            lanes: 3,
            traffic: Traffic::default(),
            scenery: BTreeMap::new(),
            sections: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Traffic {
    /// About how thick the traffic is. In vehicles per km.
    #[serde(deserialize_with = "within::<0, 25, _, _>")]
    pub per_km: f64,
    /// Vehicles from the tuning. With none listed, it has them all.
    #[serde(default)]
    pub kinds: Vec<Name>,
    /// The left lane carries traffic the other way.
    #[serde(default)]
    pub oncoming: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// How long it is. In metres.
    #[serde(deserialize_with = "within::<20, 5000, _, _>")]
    pub length: f32,
    /// To the right if positive. Up to 4 is flat out, 6 needs a drift, and 9 the brakes as well.
    #[serde(default, deserialize_with = "within::<-10, 10, _, _>")]
    pub curve: f32,
    /// How far it climbs, or falls if negative. In metres.
    #[serde(default, deserialize_with = "within::<-200, 200, _, _>")]
    pub hill: f32,
    /// The width of the road, or of each half if it is split. In metres.
    #[serde(default = "usual_width", deserialize_with = "within::<10, 32, _, _>")]
    pub width: f32,
    /// Splits the road in two, with this much ground between them. In metres.
    #[serde(default, deserialize_with = "within::<0, 30, _, _>")]
    pub split: f32,
    /// Open road, a tunnel or a bridge.
    #[serde(default)]
    pub form: Form,
    /// What lies to the left of an open road.
    #[serde(default)]
    pub left: Verge,
    /// What lies to the right of an open road.
    #[serde(default)]
    pub right: Verge,
    /// Names from the stage's `scenery`.
    #[serde(default, deserialize_with = "counted::<0, 8, _, _>")]
    pub scenery: Vec<Name>,
}

impl Section {
    /// Level, open road of the usual width.
    pub fn straight(length: f32, scenery: &[Name]) -> Self {
        Self {
            length,
            curve: 0.0,
            hill: 0.0,
            width: USUAL_WIDTH,
            split: 0.0,
            form: Form::Open,
            left: Verge::Ground,
            right: Verge::Ground,
            scenery: scenery.to_vec(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Open,
    Tunnel,
    /// Railed, over water.
    Bridge,
}

/// What lies beside an open road. All but `Ground` stop the car.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Verge {
    #[default]
    Ground,
    Rail,
    /// A rail, a strip of shore, and then water.
    Water,
    Cliff,
}

/// A model that is repeated along a section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Planting")]
pub struct RoadsideModel {
    /// The model to place. The driver sees its +z side.
    pub model: Name,
    /// The spacing. If that is longer than the section, the model stands once, in the middle. In metres.
    #[serde(deserialize_with = "within::<6, 10000, _, _>")]
    pub every: f32,
    /// Where it stands.
    #[serde(default)]
    pub on: Placing,
    /// The least and greatest distance from the road's edge. If they differ, the spacing varies too. In metres.
    #[serde(
        default = "roadside_distance",
        deserialize_with = "within::<0, 500, _, _>"
    )]
    pub away: [f32; 2],
    /// The smallest and largest scale.
    #[serde(default = "unscaled", deserialize_with = "positive::<50, _, _>")]
    pub scale: [f32; 2],
    /// The radius that crashes the car, before scaling. With 0 it can be driven through. In metres.
    #[serde(default = "trunk_radius", deserialize_with = "within::<0, 50, _, _>")]
    pub solid: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Placing {
    #[default]
    Both,
    Left,
    Right,
    /// The outside of a curve. On the left the model is mirrored, so that an arrow points the right way.
    Outside,
    /// Between the halves of a split road.
    Between,
    /// Across the road, as an arch, scaled with its width and never solid.
    Over,
}

map_file! {
    /// Stages in a pyramid. Each but the last ends in a fork between the two below it.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct Trip {
        /// The times to beat. In seconds.
        pub medals: Option<Medals>,
        /// One stage, then two from left to right, then three, and so on.
        #[serde(deserialize_with = "counted::<1, 6, _, _>")]
        pub stages: Vec<Vec<Name>>,
    }
}

map_file! {
    /// A road made from the race's seed, out of the themes and scenery of these stages.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct Endless {
        /// The distances to beat. In kilometres.
        pub medals: Option<Medals>,
        /// The stages that lend their themes, scenery and traffic.
        #[serde(deserialize_with = "counted::<1, 32, _, _>")]
        pub stages: Vec<Name>,
        /// The average speed that the clock asks for at first, and how much more at each checkpoint.
        #[serde(deserialize_with = "within::<0, 400, _, _>")]
        pub pace_kmh: [f64; 2],
    }
}

fn usual_width() -> f32 {
    USUAL_WIDTH
}

fn roadside_distance() -> [f32; 2] {
    [4.0; 2]
}

fn unscaled() -> [f32; 2] {
    [1.0; 2]
}

fn trunk_radius() -> f32 {
    0.6
}
