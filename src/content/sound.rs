//! A sound recipe: layers of tones and noise.

use serde::Deserialize;

use super::{library::Asset, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Sound")]
pub struct Recipe {
    #[serde(deserialize_with = "positive::<10, _, _>")]
    pub seconds: f32,
    /// Plays round and round. Its pitches are rounded so that the ends meet.
    #[serde(default)]
    pub looped: bool,
    /// Its average loudness, in dB below full scale.
    #[serde(deserialize_with = "within::<-60, -6, _, _>")]
    pub level: f32,
    /// Above 1, it is overdriven.
    #[serde(default = "one", deserialize_with = "positive::<20, _, _>")]
    pub drive: f32,
    #[serde(deserialize_with = "counted::<1, 32, _, _>")]
    pub layers: Vec<Layer>,
}

impl Asset for Recipe {
    const FOLDER: &'static str = "assets/sounds";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub wave: Wave,
    #[serde(default = "one", deserialize_with = "within::<0, 10, _, _>")]
    pub gain: f32,
    /// When it begins, in seconds.
    #[serde(default, deserialize_with = "within::<0, 10, _, _>")]
    pub start: f32,
    /// The rate at which it dies away.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub decay: f32,
    /// How many times a second its loudness throbs, and how deeply, from 0 to 1.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub throb: [f32; 2],
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Wave {
    Tone {
        #[serde(deserialize_with = "within::<10, 10000, _, _>")]
        hz: f32,
        /// The strength of each multiple of `hz`, from the first.
        #[serde(deserialize_with = "within::<-1, 1, _, _>")]
        harmonics: Vec<f32>,
        /// Octaves a second.
        #[serde(default, deserialize_with = "within::<-50, 50, _, _>")]
        glide: f32,
    },
    /// Noise round `hz`. The sharper it is, the more it whistles.
    Noise {
        #[serde(deserialize_with = "within::<10, 7000, _, _>")]
        hz: f32,
        #[serde(default = "one", deserialize_with = "within::<1, 100, _, _>")]
        sharpness: f32,
    },
}
