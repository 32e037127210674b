//! A city, a taxi shift in one, and a kart circuit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    character::FareCharacter,
    loose::Loose,
    piece::{Piece, Storey},
    street::{Street, Tram, Zone},
    trackside::{MovingHazard, TracksideRow, TracksideScatter},
};
use crate::content::{
    Colour, Name, map::map_file, medals::Medals, number::*, one, planar::Ground,
    stunt::block::Facing,
};

map_file! {
    /// Blocks between streets, which are a grid or are drawn one by one. By itself it is a free drive.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct City {
        /// Its sky, light and floor: a file in `assets/environments`.
        pub environment: Name,
        /// How the car drives: a file in `assets/tuning`.
        pub tuning: Name,
        /// How the car looks: a file in `assets/models`. A map that names its own model or tuning is driven in that car alone.
        pub car: Name,
        /// Varies the buildings and the parks.
        pub seed: u64,
        /// A row of letters for each row of blocks, from the north. Each letter is a district. A city has this or `streets`.
        #[serde(deserialize_with = "counted::<0, 31, _, _>", skip_serializing_if = "Vec::is_empty")]
        pub plan: Vec<String>,
        /// The streets of a city that is no grid. Every block, and the whole city, must be convex.
        #[serde(deserialize_with = "counted::<0, 512, _, _>", skip_serializing_if = "Vec::is_empty")]
        pub streets: Vec<Street>,
        /// With `streets`, each block takes the district of the zone that is nearest to its middle.
        #[serde(deserialize_with = "counted::<0, 1024, _, _>", skip_serializing_if = "Vec::is_empty")]
        pub zones: Vec<Zone>,
        /// What each letter of the plan or the zones stands for.
        pub districts: BTreeMap<char, District>,
        /// The looks of buildings, by name, for districts to choose from.
        pub styles: BTreeMap<Name, Style>,
        /// Where fares want to go.
        #[serde(deserialize_with = "counted::<2, 64, _, _>")]
        pub landmarks: Vec<Landmark>,
        /// The models of the traffic.
        #[serde(deserialize_with = "counted::<0, 16, _, _>")]
        pub traffic: Vec<Name>,
        /// The models of the buses, which are a tenth of the traffic.
        #[serde(deserialize_with = "counted::<0, 16, _, _>")]
        pub buses: Vec<Name>,
        /// Its tram line.
        pub tram: Option<Tram>,
        /// The models of the people.
        #[serde(deserialize_with = "counted::<1, 16, _, _>")]
        pub people: Vec<Name>,
        /// The characters who hail a cab. With none, fares look like the people and want nothing special.
        #[serde(deserialize_with = "counted::<0, 16, _, _>")]
        pub fares: Vec<FareCharacter>,
        /// The models that scatter when they are hit.
        #[serde(deserialize_with = "counted::<0, 32, _, _>")]
        pub loose: Vec<Loose>,
        /// Laid in order, after the blocks.
        pub pieces: Vec<Piece>,
    }
}

impl City {
    /// The letters of each row of the plan.
    pub fn plan_letters(&self) -> Vec<Vec<char>> {
        let letters = |row: &String| row.chars().filter(|c| !c.is_whitespace()).collect();
        self.plan.iter().map(letters).collect()
    }
}

impl Default for City {
    fn default() -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            order: None,
            environment: Name::like("city_dusk"),
            tuning: Name::like("taxi"),
            car: Name::like("taxi"),
            seed: 0,
            plan: Vec::new(),
            streets: Vec::new(),
            zones: Vec::new(),
            districts: BTreeMap::new(),
            styles: BTreeMap::new(),
            landmarks: Vec::new(),
            traffic: Vec::new(),
            buses: Vec::new(),
            tram: None,
            people: vec![Name::like("person")],
            fares: Vec::new(),
            loose: Vec::new(),
            pieces: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct District {
    /// What stands on each block.
    #[serde(default)]
    pub form: Form,
    /// The texture of the pavement.
    pub pavement: Name,
    /// The texture of the floor within the pavement.
    pub floor: Name,
    /// Names from the city's `styles`. A form with buildings needs at least one.
    #[serde(default)]
    pub styles: Vec<Name>,
    /// The fewest and most storeys above the street front.
    #[serde(default, deserialize_with = "within::<0, 40, _, _>")]
    pub storeys: [u32; 2],
    /// Models that stand along the kerb in turn, 8 m apart in a grid and otherwise 12 m. Each faces the street.
    #[serde(default, deserialize_with = "counted::<0, 16, _, _>")]
    pub kerbside: Vec<Name>,
    /// Models that are strewn over a park or a water.
    #[serde(default, deserialize_with = "counted::<0, 16, _, _>")]
    pub scattered: Vec<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// Buildings, wall to wall.
    #[default]
    Buildings,
    /// Four, with alleys between them. Only in a grid.
    Alleys,
    /// One on pillars, which can be driven under from any side. Only in a grid.
    Garage,
    /// Grass, crossed by paths.
    Park,
    /// Water, behind railings or a parapet.
    Water,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    /// The texture of the street front, which is one repeat high.
    pub front: Name,
    /// The texture of each storey above the front.
    pub upper: Name,
    /// The texture of a last storey, one repeat high, in place of the cornice.
    #[serde(default)]
    pub top: Option<Name>,
    /// Its houses are half as wide, and their last storey is a stepped gable. It needs a city with `streets`.
    #[serde(default, rename = "gabled")]
    pub is_gabled: bool,
    /// The colour of the roof.
    pub roof: Colour,
    /// The light that the front spills on the pavement.
    #[serde(default)]
    pub spill: Option<Colour>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Landmark {
    /// What the HUD calls it.
    pub name: String,
    /// In a grid, its column and row in the plan. Fares get out on the street to its south.
    #[serde(default, deserialize_with = "within::<0, 30, _, _>")]
    pub block: Option<[u32; 2]>,
    /// In a city with `streets`, its place in a block, as (east, south). Fares get out on the street that it faces. In metres.
    #[serde(default, deserialize_with = "within::<0, 2048, _, _>")]
    pub at: Option<[u32; 2]>,
    /// Stands in place of the block's buildings. It must fit within the block, which in a grid is 44 m.
    #[serde(default)]
    pub model: Option<Name>,
    /// The way that its model faces.
    #[serde(default = "south")]
    pub facing: Facing,
    /// Scales its model.
    #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
    pub scale: f32,
}

map_file! {
    /// A taxi shift: a clock and a sum to earn in a city.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct Shift {
        /// The earnings to beat. In dollars.
        #[serde(default)]
        pub medals: Option<Medals>,
        /// The name of a `City` map.
        pub city: Name,
        /// An environment to use in place of the city's own.
        #[serde(default)]
        pub environment: Option<Name>,
        /// The time on the clock at the start.
        #[serde(deserialize_with = "within::<1, 3600, _, _>")]
        pub seconds: u32,
        /// The earnings that make it a finish. In dollars.
        #[serde(deserialize_with = "within::<0, 100000, _, _>")]
        pub target: u32,
        /// The landmark at which it starts, counted from 0.
        #[serde(default)]
        pub start: usize,
    }
}

map_file! {
    /// A kart circuit. Places are (east, south).
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct Circuit {
        /// The times to beat. In seconds.
        pub medals: Option<Medals>,
        /// Its sky, light and floor: a file in `assets/environments`.
        pub environment: Name,
        /// How the car drives: a file in `assets/tuning`.
        pub tuning: Name,
        /// How the car looks: a file in `assets/models`. A map that names its own model or tuning is driven in that car alone.
        pub car: Name,
        /// The ground's extent, east and south. A fence closes it. In metres.
        #[serde(deserialize_with = "within::<32, 2048, _, _>")]
        pub size: [u32; 2],
        /// How many laps a race has.
        #[serde(deserialize_with = "within::<1, 99, _, _>")]
        pub laps: u32,
        /// Three or more corners of the track's middle line. The start is halfway from the first to the second. In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        pub points: Vec<[f32; 2]>,
        /// Where the rows of item boxes stand, as shares of a lap from the start.
        #[serde(deserialize_with = "within::<0, 1, _, _>")]
        pub item_rows: Vec<f64>,
        /// The track's width, with its kerbs. In metres.
        #[serde(deserialize_with = "within::<6, 30, _, _>")]
        pub width: f32,
        /// The track's texture. With none, it is left to a `Picture`.
        pub road: Option<Name>,
        /// The colours of the kerbs' stripes.
        pub kerbs: [Colour; 2],
        /// How the floor off the track drives.
        pub ground: Ground,
        /// The storeys of a wall on each side. With walls, every stretch must run straight or at 45 degrees.
        /// Without, the corners are rounded.
        #[serde(deserialize_with = "counted::<0, 16, _, _>")]
        pub walls: Vec<Storey>,
        /// The colour of the walls' tops.
        pub cap: Colour,
        /// The models that scatter when they are hit.
        #[serde(deserialize_with = "counted::<0, 32, _, _>")]
        pub loose: Vec<Loose>,
        /// Laid before the walls and the track, which cut through them.
        pub under: Vec<Piece>,
        /// Laid in order, after the track.
        pub pieces: Vec<Piece>,
        /// Scenery along the track. It keeps off the pieces.
        pub rows: Vec<TracksideRow>,
        /// Scenery away from the track. It keeps off the pieces and the rows.
        pub scenery: Vec<TracksideScatter>,
        /// What moves across the track.
        #[serde(deserialize_with = "counted::<0, 32, _, _>")]
        pub hazards: Vec<MovingHazard>,
    }
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            order: None,
            medals: None,
            environment: Name::like("city_day"),
            tuning: Name::like("kart"),
            car: Name::like("kart"),
            size: [256; 2],
            laps: 3,
            points: Vec::new(),
            item_rows: vec![0.17, 0.5, 0.8],
            width: 11.0,
            road: Some(Name::like("city_road")),
            kerbs: [Colour::hex(0xec3c38), Colour::WHITE],
            ground: Ground::Grass,
            walls: Vec::new(),
            cap: Colour::WHITE,
            loose: Vec::new(),
            under: Vec::new(),
            pieces: Vec::new(),
            rows: Vec::new(),
            scenery: Vec::new(),
            hazards: Vec::new(),
        }
    }
}

fn south() -> Facing {
    Facing::South
}
