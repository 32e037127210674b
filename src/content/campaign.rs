//! The campaign: cups that cross the modes, and the rally championship.

use serde::{Deserialize, Deserializer, de::Error};

use super::{Loader, Name, Result, library::Asset, map::MapId, medals::Medal, number::*};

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
    /// The medal points that open it: from 1 for a bronze to 4 for an author's medal, on the game's
    /// own maps, unchanged, and on your own maps that a cup names.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub points: u32,
    /// Up to six, each as `"MODE/NAME"`.
    #[serde(deserialize_with = "maps::<6, _>")]
    pub maps: Vec<MapId>,
    /// The car that a place on its podium opens. A car that is nobody's prize is always open.
    #[serde(default)]
    pub prize: Option<Name>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Championship {
    /// Up to 32 maps that have rivals, each as `"MODE/NAME"`.
    #[serde(deserialize_with = "maps::<32, _>")]
    pub rounds: Vec<MapId>,
    /// The points for each place in a round, from the first. The cups score by them too.
    #[serde(deserialize_with = "within::<0, 1000, _, _>")]
    pub points: [u32; 8],
    /// The car that a place on its podium opens.
    #[serde(default)]
    pub prize: Option<Name>,
}

impl Championship {
    pub const TITLE: &str = "Rally Championship";
}

/// Reads a list of 1 to `MAX` maps, each written `"MODE/NAME"`.
fn maps<'de, const MAX: usize, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<MapId>, D::Error> {
    let names: Vec<String> = counted::<1, MAX, _, _>(deserializer)?;
    let parse = |name: &String| {
        MapId::parse(name)
            .ok_or_else(|| D::Error::custom(format!("expected MODE/NAME, found `{name}`")))
    };
    names.iter().map(parse).collect()
}

impl Campaign {
    pub fn load(loader: &Loader) -> Result<Self> {
        let (campaign, _) = loader.asset(&Name::like("campaign"), None)?;
        Ok(campaign)
    }

    /// Drops the maps that this build lacks, and the cups that are left empty.
    ///
    /// Each cup's points are lowered, if need be, so that silver on every earlier map opens it.
    pub fn fitted_to(mut self, has_map: impl Fn(&MapId) -> bool) -> Self {
        self.championship.rounds.retain(&has_map);

        let mut reachable_points = 0;
        for cup in &mut self.cups {
            cup.maps.retain(&has_map);
            cup.points = cup.points.min(reachable_points);
            reachable_points += Medal::Silver.points() * cup.maps.len() as u32;
        }
        self.cups.retain(|cup| !cup.maps.is_empty());
        self
    }
}
