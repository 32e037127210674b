//! The streets of a city that is no grid, and the tram line of any city.

use serde::{Deserialize, Serialize};

use crate::content::{Name, number::*};

/// A street. It makes a junction wherever it meets or crosses another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Street {
    /// How wide it is, and whether it has traffic.
    #[serde(default)]
    pub kind: StreetKind,
    /// Two or more corners of its middle line, as (east, south). Each stretch runs straight or at 45 degrees. In metres.
    #[serde(deserialize_with = "within::<16, 2032, _, _>")]
    pub points: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum StreetKind {
    /// 12 m wide, with pavements of 4 m.
    #[default]
    Road,
    /// 16 m wide, with a paved strip down its middle and pavements of 4 m.
    Avenue,
    /// 8 m of cobbles, with pavements of 2 m and no traffic.
    Alley,
}

/// A loop of rails in the streets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tram {
    /// The model of its trams.
    pub model: Name,
    /// The three or more junctions at which it turns, in order, as (east, south). The last leads to the first. In metres.
    #[serde(deserialize_with = "within::<0, 2048, _, _>")]
    pub line: Vec<[u32; 2]>,
}

/// A place that gives its district to the blocks round it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// A letter of the city's `districts`.
    pub district: char,
    /// Where it is, as (east, south). In metres.
    #[serde(deserialize_with = "within::<0, 2048, _, _>")]
    pub at: [u32; 2],
}
