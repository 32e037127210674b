//! Expands a tune's sections and phrases into its notes, and checks its names and limits.

use std::collections::BTreeMap;

use super::RATE;
use crate::content::{
    Name, Result, Source,
    error::suggestion,
    music::{Phrase, STEPS_PER_BAR, Section, Tune},
};

const MAX_SECONDS: f32 = 300.0;
/// All of a tune's notes together may last this many times [`MAX_SECONDS`].
const MAX_VOICES: usize = 64;
/// Synthesising a note takes about as long as adding it to the track this many times.
const SYNTHESIS_COST: usize = 20;
/// A step is a quarter of a beat, so it lasts this long at one beat a minute.
const STEP_SECONDS_AT_1_BPM: f32 = 15.0;

pub struct Score<'a> {
    /// Each distinct note, and everywhere that it is played.
    pub notes: BTreeMap<NoteKey<'a>, Vec<Onset>>,
    pub frames_per_step: f32,
    steps: usize,
}

/// Notes with the same key have the same samples.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteKey<'a> {
    pub instrument: &'a Name,
    /// In semitones above A4. A drum hit has none.
    pub pitch: Option<i32>,
    pub steps: usize,
}

pub struct Onset {
    /// From the start of the tune.
    pub step: usize,
    pub gain: f32,
}

impl<'a> Score<'a> {
    pub fn arrange(tune: &'a Tune, source: &Source) -> Result<Self> {
        let mut score = Self {
            notes: BTreeMap::new(),
            frames_per_step: RATE * STEP_SECONDS_AT_1_BPM / tune.bpm,
            steps: 0,
        };
        for name in &tune.order {
            let section = look_up(&tune.sections, "sections", name, source)?;
            for (instrument, phrase) in &section.parts {
                look_up(&tune.instruments, "instruments", instrument, source)?;
                let phrase = look_up(&tune.phrases, "phrases", phrase, source)?;
                score.add_part(section, instrument, phrase);
            }
            score.steps += steps_in(section);
        }

        score.check_limits(tune, source)?;
        Ok(score)
    }

    /// The length of one turn of the loop.
    pub fn frames(&self) -> usize {
        (self.steps as f32 * self.frames_per_step) as usize
    }

    /// Repeats a phrase to fill a section that starts at the present end of the score.
    fn add_part(&mut self, section: &Section, instrument: &'a Name, phrase: &Phrase) {
        let section_steps = steps_in(section);
        for phrase_start in (0..section_steps).step_by(phrase.steps) {
            for note in &phrase.notes {
                let step = phrase_start + note.start;
                if step >= section_steps {
                    break;
                }
                let key = NoteKey {
                    instrument,
                    pitch: note.pitch.map(|pitch| pitch + section.transpose),
                    steps: note.steps,
                };
                self.notes.entry(key).or_default().push(Onset {
                    step: self.steps + step,
                    gain: note.gain,
                });
            }
        }
    }

    fn check_limits(&self, tune: &Tune, source: &Source) -> Result<()> {
        // The work of rendering, in frames added to the track. It can pass 32 bits.
        let mut work = 0;
        for (key, onsets) in &self.notes {
            let [_, _, release] = tune.instruments[key.instrument].envelope;
            let note_frames = (key.steps as f32 * self.frames_per_step + release * RATE) as u64;
            work += note_frames * (onsets.len() + SYNTHESIS_COST) as u64;
        }

        let max_frames = MAX_SECONDS * RATE;
        if self.frames() as f32 > max_frames || work > MAX_VOICES as u64 * max_frames as u64 {
            let message = format!(
                "the tune is past the limit of {MAX_SECONDS} s, or of {MAX_VOICES} notes at once for so long"
            );
            return Err(source.error_at_word("order", message));
        }
        Ok(())
    }
}

fn steps_in(section: &Section) -> usize {
    section.bars as usize * STEPS_PER_BAR
}

/// Finds `name` in the tune's field called `field`, or says where it was misspelt.
fn look_up<'a, T>(
    entries: &'a BTreeMap<Name, T>,
    field: &str,
    name: &Name,
    source: &Source,
) -> Result<&'a T> {
    entries.get(name).ok_or_else(|| {
        let hint = suggestion(name, entries.keys().map(|known| &**known));
        source.error_at_name(name, format!("there is no `{name}` in `{field}`{hint}"))
    })
}
