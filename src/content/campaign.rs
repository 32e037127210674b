//! The campaign: cups that cross the modes, and the rally championship.

use serde::{Deserialize, Deserializer, de::Error};

use super::{Loader, Name, Result, library::Asset, map::MapId, number::*};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Campaign {
    /// The cups, in order.
    #[serde(deserialize_with = "counted::<0, 32, _, _>")]
    pub cups: Vec<Cup>,
    /// A series of races for points.
    pub championship: Championship,
}

impl Asset for Campaign {
    const FOLDER: &'static str = "assets/campaigns";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cup {
    /// What the menus call it.
    pub title: String,
    /// The medal points that open it: 1 for each bronze, 2 for each silver and 3 for each gold, on maps with an `order`.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub points: u32,
    /// Up to six, each as `"MODE/NAME"`.
    #[serde(deserialize_with = "maps::<6, _>")]
    pub maps: Vec<MapId>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Championship {
    /// Up to 32 maps that have rivals, each as `"MODE/NAME"`.
    #[serde(deserialize_with = "maps::<32, _>")]
    pub rounds: Vec<MapId>,
    /// The points for each place in a round, from the first.
    #[serde(deserialize_with = "within::<0, 1000, _, _>")]
    pub points: [u32; 8],
}

fn maps<'de, const MOST: usize, D: Deserializer<'de>>(
    reader: D,
) -> std::result::Result<Vec<MapId>, D::Error> {
    let names: Vec<String> = counted::<1, MOST, _, _>(reader)?;
    names
        .iter()
        .map(|name| {
            MapId::parse(name)
                .ok_or_else(|| D::Error::custom(format!("expected MODE/NAME, found `{name}`")))
        })
        .collect()
}

impl Campaign {
    pub fn load(loader: &Loader) -> Result<Self> {
        Ok(loader.asset(&Name::like("campaign"), None)?.0)
    }

    /// Drops the maps that this game lacks. No cup then needs more than two points from each map before it.
    pub fn fitted_to(mut self, has: impl Fn(&MapId) -> bool) -> Self {
        let mut reachable = 0;
        self.championship.rounds.retain(&has);
        self.cups.retain_mut(|cup| {
            cup.maps.retain(&has);
            cup.points = cup.points.min(reachable);
            reachable += 2 * cup.maps.len() as u32;
            !cup.maps.is_empty()
        });
        self
    }
}
