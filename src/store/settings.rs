//! The player's choices, kept in `settings.ron`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    content::{Result, Source, number::within, source::to_ron},
    render::Colours,
};

const FILE: &str = "settings.ron";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    #[serde(deserialize_with = "within::<1, 1, _, _>")]
    version: u32,
    /// About how many rows the frame has. It never has more than the window.
    #[serde(deserialize_with = "within::<90, 8192, _, _>")]
    pub rows: u32,
    pub colours: Colours,
    pub textures: bool,
    pub sound: bool,
    pub full_screen: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { version: 1, rows: 360, colours: Colours::Full, textures: true, sound: true, full_screen: false }
    }
}

impl Settings {
    pub fn load(player_folder: &Path) -> Result<Self> {
        let path = player_folder.join(FILE);
        if path.exists() { Source::read(&path)?.parse() } else { Ok(Self::default()) }
    }

    pub fn save(&self, player_folder: &Path) -> Result<()> {
        let path = player_folder.join(FILE);
        if Self::load(player_folder).is_err() {
            super::set_aside(&path)?;
        }
        super::save(&path, to_ron(self, 1)?.as_bytes())
    }
}
