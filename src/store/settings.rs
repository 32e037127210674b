//! The player's choices, kept in `settings.ron`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Saved;
use crate::{
    content::{
        Name,
        car::{CarChoices, Entry},
        number::within,
    },
    render::{Arrangement, Colours, Look, Quality, Warp},
    sim::{Rivals, Seat},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// The version of this file's format.
    #[serde(deserialize_with = "within::<1, 2, _, _>")]
    version: u32,
    /// The game fills the screen.
    pub full_screen: bool,
    /// Frames wait for the display.
    pub vsync: bool,
    /// The most frames that are drawn; 0 sets no limit. In frames per second.
    #[serde(deserialize_with = "within::<0, 1000, _, _>")]
    pub frame_limit: u32,
    /// About how many rows the frame has. It never has more than the window. `None` is automatic: the window's own,
    /// or fewer while frames would be late.
    #[serde(deserialize_with = "within::<90, 8192, _, _>")]
    pub rows: Option<u32>,
    /// Which picture is drawn. It is classic anyway with fewer colours or the CRT look.
    pub quality: Quality,
    /// How many colours the picture has.
    pub colours: Colours,
    /// The window shows scanlines, an aperture grille and bloom.
    pub crt: bool,
    /// Surfaces show their textures, and not plain colours.
    pub textures: bool,
    /// How the rally's picture is bent.
    pub warp: Warp,
    /// How wide the view is. In percent.
    #[serde(deserialize_with = "within::<60, 150, _, _>")]
    pub view: u32,
    /// How large the HUD and the menus are. In percent.
    #[serde(deserialize_with = "within::<60, 130, _, _>")]
    pub interface: u32,
    /// Speeds are shown in miles an hour.
    pub mph: bool,
    /// How loud engines are. In percent.
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub engine_volume: u32,
    /// How loud the other sounds are. In percent.
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub effects_volume: u32,
    /// How loud the music is. In percent.
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub music_volume: u32,
    /// Music plays.
    pub music: bool,
    /// Nothing shakes or blinks.
    pub calm: bool,
    /// The throttle is down whenever the brake is not.
    pub auto_throttle: bool,
    /// How far a stick or a trigger moves before it counts. In percent.
    #[serde(deserialize_with = "within::<0, 50, _, _>")]
    pub dead_zone: u32,
    /// A pad shakes.
    pub rumble: bool,
    /// Shows the ghost of the player's best run.
    pub best_ghost: bool,
    /// Shows the ghost of the author's run.
    pub authors_ghost: bool,
    /// Who the player races against, on maps that have rivals.
    pub rivals: Rivals,
    /// Karts that race each other have items.
    pub items: bool,
    /// The player's car in each class.
    pub cars: CarChoices,
    /// The name of the player's livery.
    pub livery: Option<Name>,
    /// The controls that have been changed: two keys and then two of a pad's controls, each by name or `""`.
    pub controls: BTreeMap<Action, [String; 4]>,
    /// The same for two players at one keyboard: a key for its left half, and one for its right.
    pub half_keyboards: BTreeMap<Action, [String; 2]>,
    /// How two players share the screen.
    pub split: Arrangement,
    /// The names, liveries and cars that players last took together.
    pub players: Vec<Seat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    Throttle,
    Brake,
    Left,
    Right,
    Handbrake,
    Boost,
    Respawn,
    Restart,
    Rewind,
    Camera,
    Pause,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: 2,
            full_screen: false,
            vsync: true,
            frame_limit: 0,
            rows: None,
            quality: Quality::Full,
            colours: Colours::Full,
            crt: false,
            textures: true,
            warp: Warp::None,
            view: 100,
            interface: 100,
            mph: false,
            engine_volume: 100,
            effects_volume: 100,
            music_volume: 80,
            music: true,
            calm: false,
            auto_throttle: false,
            dead_zone: 12,
            rumble: true,
            best_ghost: true,
            authors_ghost: false,
            rivals: Rivals::Medium,
            items: true,
            cars: CarChoices::default(),
            livery: None,
            controls: BTreeMap::new(),
            half_keyboards: BTreeMap::new(),
            split: Arrangement::Auto,
            players: Vec::new(),
        }
    }
}

impl Saved for Settings {
    const FILE: &'static str = "settings.ron";

    fn migrate(&mut self) {
        /// Version 1 had no automatic resolution, and wrote this for those who never chose.
        const OLD_DEFAULT_ROWS: u32 = 360;

        // A player who chose fewer colours chose them for the picture at that size.
        let has_old_default = self.rows == Some(OLD_DEFAULT_ROWS) && self.colours == Colours::Full;
        if self.version == 1 && has_old_default {
            self.rows = None;
        }
        self.version = Self::default().version;
    }
}

impl Settings {
    /// What the player brings to a race alone.
    pub fn entry(&self) -> Entry {
        Entry {
            livery: self.livery.clone(),
            cars: self.cars.clone(),
        }
    }

    /// Choosing the full picture also turns off what only the classic one has.
    pub fn choose_quality(&mut self, quality: Quality) {
        self.quality = quality;
        if quality.is_full() {
            self.colours = Colours::Full;
            self.crt = false;
        }
    }

    /// The settings that the renderers need.
    pub fn look(&self) -> Look {
        Look {
            quality: if self.crt {
                Quality::Classic
            } else {
                self.quality
            },
            colours: self.colours,
            textures: self.textures,
            warp: self.warp,
            arrangement: self.split,
        }
    }
}
