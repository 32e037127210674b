//! A tune: instruments, and sections of notes for them to play.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Name, library::Asset, number::*, one};

/// Sixteenth notes.
pub const STEPS_A_BAR: usize = 16;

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
    /// The time that it takes to swell, to sink most of the way to `sustain`, and to die away. In seconds.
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
    /// A filter passes what is below the first of these, and sinks to the second with the envelope. In Hz.
    #[serde(default, deserialize_with = "within::<20, 16000, _, _>")]
    pub low_pass: Option<[f32; 2]>,
    /// It cuts what is below this. In Hz.
    #[serde(default, deserialize_with = "within::<0, 16000, _, _>")]
    pub high_pass: f32,
    /// A second voice plays this far out of tune, on the other side. In cents.
    #[serde(default, deserialize_with = "within::<0, 1200, _, _>")]
    pub detune: f32,
    /// How far a held note wavers. In cents.
    #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
    pub vibrato: f32,
    /// For bells and keys: a sine at this multiple of the pitch bends the wave, this deeply, and sinks with the envelope.
    #[serde(default, deserialize_with = "within::<0, 20, _, _>")]
    pub fm: [f32; 2],
    /// How much of it comes back every three steps.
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

/// Words, each a step long or `:N` steps: a note `C#4`, a chord `C4+Eb4+G4`, a hit `x`, a soft hit `o` or a rest `.`.
/// `|` marks a bar line, and must fall on one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Phrase {
    pub notes: Vec<Note>,
    pub steps: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub start: usize,
    pub steps: usize,
    /// Semitones above the A of 440 Hz; none for a hit.
    pub pitch: Option<i32>,
    pub gain: f32,
}

impl TryFrom<String> for Phrase {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut phrase = Self::default();
        for word in text.split_whitespace() {
            let wrong = || {
                format!(
                    "expected a note such as `C#4`, `C4+E4:8`, `x`, `o` or `.:4`, of up to 64 steps; found `{word}`"
                )
            };
            let (sounds, steps) = word.split_once(':').unwrap_or((word, "1"));
            let (start, steps) = (
                phrase.steps,
                steps
                    .parse()
                    .ok()
                    .filter(|steps| (1..=64).contains(steps))
                    .ok_or_else(wrong)?,
            );
            match sounds {
                "|" if start.is_multiple_of(STEPS_A_BAR) => continue,
                "|" => {
                    return Err(format!(
                        "a bar line falls after {start} steps, but a bar has {STEPS_A_BAR}"
                    ));
                }
                "." => {}
                "x" | "X" | "o" | "O" => phrase.notes.push(Note {
                    start,
                    steps,
                    pitch: None,
                    gain: if sounds.eq_ignore_ascii_case("x") {
                        1.0
                    } else {
                        0.45
                    },
                }),
                _ if sounds.split('+').count() > 8 => return Err(wrong()),
                _ => {
                    for name in sounds.split('+') {
                        phrase.notes.push(Note {
                            start,
                            steps,
                            pitch: Some(pitch(name).ok_or_else(wrong)?),
                            gain: 1.0,
                        });
                    }
                }
            }
            phrase.steps += steps;
        }
        if phrase.steps == 0 {
            Err("expected at least one note or rest".into())
        } else {
            Ok(phrase)
        }
    }
}

fn pitch(name: &str) -> Option<i32> {
    let (letter, rest) = name.split_at_checked(1)?;
    let natural = "C D EF G A B".find(&letter.to_ascii_uppercase())? as i32;
    let (shift, octave) = rest
        .strip_prefix('#')
        .map(|rest| (1, rest))
        .or(rest.strip_prefix('b').map(|rest| (-1, rest)))
        .unwrap_or((0, rest));
    let octave: i32 = octave
        .parse()
        .ok()
        .filter(|octave| (0..=8).contains(octave))?;
    Some(natural + shift + 12 * (octave - 4) - 9)
}
