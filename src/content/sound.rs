//! A sound recipe: layers of tones and noise.

use serde::Deserialize;

use super::{library::Asset, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Sound")]
pub struct SoundRecipe {
    /// How long it lasts.
    #[serde(deserialize_with = "positive::<10, _, _>")]
    pub seconds: f32,
    /// Plays as a loop. Its pitches are rounded so that the ends meet.
    #[serde(default)]
    pub looped: bool,
    /// Its average loudness, relative to full scale. In dB.
    #[serde(deserialize_with = "within::<-60, -6, _, _>")]
    pub level: f32,
    /// Above 1, it is overdriven.
    #[serde(default = "one", deserialize_with = "positive::<20, _, _>")]
    pub drive: f32,
    /// The tones and noises that are mixed.
    #[serde(deserialize_with = "counted::<1, 32, _, _>")]
    pub layers: Vec<SoundLayer>,
}

impl Asset for SoundRecipe {
    const FOLDER: &'static str = "assets/sounds";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Layer")]
pub struct SoundLayer {
    /// A tone or a noise.
    pub wave: Wave,
    /// Its loudness beside the other layers.
    #[serde(default = "one", deserialize_with = "within::<0, 10, _, _>")]
    pub gain: f32,
    /// When it begins. In seconds.
    #[serde(default, deserialize_with = "within::<0, 10, _, _>")]
    pub start: f32,
    /// The rate at which it dies away. In 1/s.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub decay: f32,
    /// Its tremolo: the rate in Hz, and the depth from 0 to 1.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub throb: [f32; 2],
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Wave {
    Tone {
        /// Its pitch at the start.
        #[serde(deserialize_with = "within::<10, 10000, _, _>")]
        hz: f32,
        /// The strength of each multiple of `hz`, from the first.
        #[serde(deserialize_with = "within::<-1, 1, _, _>")]
        harmonics: Vec<f32>,
        /// How fast its pitch rises, or falls if negative. In octaves per second.
        #[serde(default, deserialize_with = "within::<-50, 50, _, _>")]
        glide: f32,
    },
    /// Band-pass noise round `hz`. The sharper it is, the more it whistles.
    Noise {
        /// The middle of its band.
        #[serde(deserialize_with = "within::<10, 7000, _, _>")]
        hz: f32,
        /// How narrow its band is.
        #[serde(default = "one", deserialize_with = "within::<1, 100, _, _>")]
        sharpness: f32,
    },
}
