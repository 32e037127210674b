//! A tune: instruments, and sections of notes for them to play.

use std::collections::BTreeMap;

use serde::Deserialize;

pub use super::phrase::{Note, Phrase};
use super::{Name, library::Asset, number::*, one};

/// A step is a sixteenth note.
pub const STEPS_PER_BAR: usize = 16;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tune {
    /// What it is called.
    pub title: String,
    /// The tempo, with four beats to a bar. In beats per minute.
    #[serde(deserialize_with = "within::<40, 300, _, _>")]
    pub bpm: f32,
    /// How late every second step is, as a share of a step.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub swing: f32,
    /// The instruments, by name.
    pub instruments: BTreeMap<Name, Instrument>,
    /// Lines of notes, to be played by any instrument.
    pub phrases: BTreeMap<Name, Phrase>,
    /// The sections, by name.
    pub sections: BTreeMap<Name, Section>,
    /// The sections as they are played. The last leads back to the first.
    #[serde(deserialize_with = "counted::<1, 64, _, _>")]
    pub order: Vec<Name>,
}

impl Asset for Tune {
    const FOLDER: &'static str = "assets/music";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// How long it lasts, at 16 steps to a bar. In bars.
    #[serde(deserialize_with = "within::<1, 32, _, _>")]
    pub bars: u32,
    /// Pairs of an instrument and a phrase, which repeats to fill the section.
    #[serde(deserialize_with = "counted::<0, 16, _, _>")]
    pub parts: Vec<(Name, Name)>,
    /// Moves all its notes, but not its drums. In semitones.
    #[serde(default, deserialize_with = "within::<-24, 24, _, _>")]
    pub transpose: i32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instrument {
    /// The shape of its wave.
    pub wave: Waveform,
    /// Its loudness beside the other instruments.
    #[serde(default = "one", deserialize_with = "within::<0, 10, _, _>")]
    pub gain: f32,
    /// From -1 on the left to 1 on the right.
    #[serde(default, deserialize_with = "within::<-1, 1, _, _>")]
    pub pan: f32,
    /// Its attack, its decay (most of the way to `sustain`) and its release. In seconds.
    #[serde(deserialize_with = "positive::<4, _, _>")]
    pub envelope: [f32; 3],
    /// The share of its loudness that a held note keeps.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub sustain: f32,
    /// The pitch of a hit, `x`. In Hz.
    #[serde(default, deserialize_with = "within::<0, 10000, _, _>")]
    pub hz: f32,
    /// How far above its pitch a note starts, as a drum does. In octaves.
    #[serde(default, deserialize_with = "within::<-4, 4, _, _>")]
    pub bend: f32,
    /// A low-pass filter's cutoff, which starts at the first and follows the envelope to the second. In Hz.
    #[serde(default, deserialize_with = "within::<20, 16000, _, _>")]
    pub low_pass: Option<[f32; 2]>,
    /// A high-pass filter's cutoff. In Hz.
    #[serde(default, deserialize_with = "within::<0, 16000, _, _>")]
    pub high_pass: f32,
    /// A second voice plays this far out of tune, on the other side. In cents.
    #[serde(default, deserialize_with = "within::<0, 1200, _, _>")]
    pub detune: f32,
    /// The depth of a held note's vibrato. In cents.
    #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
    pub vibrato: f32,
    /// Frequency modulation, for bells and keys: the modulator's multiple of the pitch, and its depth, which follows the envelope.
    #[serde(default, deserialize_with = "within::<0, 20, _, _>")]
    pub fm: [f32; 2],
    /// The strength of an echo that repeats every three steps.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub echo: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Waveform {
    Sine,
    Triangle,
    Saw,
    Square,
    Pulse,
    Noise,
}
