//! The notation for a tune's lines of notes.

use serde::Deserialize;

use super::music::STEPS_PER_BAR;

const MAX_NOTE_STEPS: usize = 64;
const MAX_CHORD_NOTES: usize = 8;
const MAX_OCTAVE: i32 = 8;
const SOFT_HIT_GAIN: f32 = 0.45;
/// The natural notes, each at its number of semitones above C.
const SCALE: &str = "C D EF G A B";
/// The A of 440 Hz, in semitones above C0.
const A4: i32 = 4 * 12 + 9;

/// Words, each a step long or `:N` steps: a note `C#4`, a chord `C4+Eb4+G4`, a hit `x`, a soft hit `o` or a rest `.`.
/// `|` marks a bar line, and must fall on one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Phrase {
    pub notes: Vec<Note>,
    /// Its length.
    pub steps: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// The step of its phrase at which it starts.
    pub start: usize,
    /// Its length.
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
            phrase.append(word)?;
        }
        if phrase.steps == 0 {
            return Err("expected at least one note or rest".into());
        }
        Ok(phrase)
    }
}

impl Phrase {
    /// Reads one word: a note, a chord, a hit, a rest or a bar line.
    fn append(&mut self, word: &str) -> Result<(), String> {
        let malformed = || {
            format!(
                "expected a note such as `C#4`, `C4+E4:8`, `x`, `o` or `.:4`, \
                 of up to {MAX_NOTE_STEPS} steps; found `{word}`"
            )
        };
        let (symbol, length) = word.split_once(':').unwrap_or((word, "1"));
        let Ok(steps @ 1..=MAX_NOTE_STEPS) = length.parse() else {
            return Err(malformed());
        };
        let start = self.steps;
        let note = |pitch, gain| Note {
            start,
            steps,
            pitch,
            gain,
        };

        match symbol {
            "|" if start.is_multiple_of(STEPS_PER_BAR) => return Ok(()),
            "|" => {
                return Err(format!(
                    "a bar line falls after {start} steps, but a bar has {STEPS_PER_BAR}"
                ));
            }
            "." => {}
            "x" | "X" => self.notes.push(note(None, 1.0)),
            "o" | "O" => self.notes.push(note(None, SOFT_HIT_GAIN)),
            chord if chord.split('+').count() > MAX_CHORD_NOTES => return Err(malformed()),
            chord => {
                for name in chord.split('+') {
                    let pitch = parse_pitch(name).ok_or_else(malformed)?;
                    self.notes.push(note(Some(pitch), 1.0));
                }
            }
        }
        self.steps += steps;
        Ok(())
    }
}

/// From scientific pitch notation, such as `C#4` or `Eb3`, to semitones above A4.
fn parse_pitch(name: &str) -> Option<i32> {
    let (letter, rest) = name.split_at_checked(1)?;
    let natural = SCALE.find(&letter.to_ascii_uppercase())? as i32;
    let (accidental, octave) = match rest.split_at_checked(1)? {
        ("#", octave) => (1, octave),
        ("b", octave) => (-1, octave),
        _ => (0, rest),
    };
    let Ok(octave @ 0..=MAX_OCTAVE) = octave.parse::<i32>() else {
        return None;
    };
    Some(12 * octave + natural + accidental - A4)
}
