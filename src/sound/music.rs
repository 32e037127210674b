//! Renders a tune into samples.
//!
//! Each distinct note is synthesised once, and added to the track wherever it is played. What rings
//! on past the end wraps round to the start, so that the track loops with no seam.

mod instrument;
mod score;

use bevy::math::{Vec2, ops};

use self::score::{NoteKey, Onset, Score};
use super::SAMPLE_RATE;
use crate::content::{
    Result, Source,
    music::{Instrument, Tune},
};

const RATE: f32 = SAMPLE_RATE as f32;
/// The pitch that notes are counted from.
const A4_HZ: f32 = 440.0;
/// The share of its length for which a note is held, so that it is released before the next.
const GATE: f32 = 0.92;

/// Every tune's RMS level: -24 dBFS, which leaves room for the race.
const TARGET_RMS: f32 = 0.063;
/// How much a tune's loud samples are compressed.
const SATURATION: f32 = 0.5;
/// The inverse of a tune's highest level, 0.4.
const HEADROOM: f32 = 2.5;

const ECHO_DELAY_STEPS: f32 = 3.0;
/// The gain of each echo on the left and the right.
const ECHO_TAPS: [Vec2; 4] = [
    Vec2::new(1.0, 0.3),
    Vec2::new(0.15, 0.5),
    Vec2::new(0.25, 0.1),
    Vec2::new(0.04, 0.12),
];

/// Finds what is wrong with a tune, without rendering it.
pub fn check(tune: &Tune, source: &Source) -> Result<()> {
    Score::arrange(tune, source).map(drop)
}

/// One turn of the loop, as left and right.
pub fn render(tune: &Tune, source: &Source) -> Result<Vec<Vec2>> {
    let score = Score::arrange(tune, source)?;
    let mut track = vec![Vec2::ZERO; score.frames()];

    for (key, onsets) in &score.notes {
        let instrument = &tune.instruments[key.instrument];
        let note = render_note(instrument, key, score.frames_per_step);
        for &Onset { step, gain } in onsets {
            let swung_step = step as f32 + tune.swing * (step % 2) as f32;
            let start = (swung_step * score.frames_per_step) as usize;
            add_wrapping(&mut track, start, &note, |frame| frame * gain);

            if instrument.echo > 0.0 {
                // An echo is the mean of the note's two sides.
                let echo_gain = 0.5 * gain * instrument.echo;
                add_echoes(&mut track, start, &note, echo_gain, score.frames_per_step);
            }
        }
    }

    normalise(&mut track);
    Ok(track)
}

fn render_note(instrument: &Instrument, key: &NoteKey, frames_per_step: f32) -> Vec<Vec2> {
    let hz = match key.pitch {
        Some(semitones) => A4_HZ * ops::exp2(semitones as f32 / 12.0),
        None => instrument.hz,
    };
    let held_frames = key.steps as f32 * frames_per_step * GATE;
    instrument::synthesise(instrument, hz, held_frames)
}

fn add_echoes(track: &mut [Vec2], start: usize, note: &[Vec2], gain: f32, frames_per_step: f32) {
    for (number, tap) in (1_u8..).zip(ECHO_TAPS) {
        let delay = (ECHO_DELAY_STEPS * f32::from(number) * frames_per_step) as usize;
        let gains = tap * gain;
        add_wrapping(track, start + delay, note, |frame| {
            gains * frame.element_sum()
        });
    }
}

/// Adds `process(frame)` for each frame of the note, wrapping round at the end of the track.
fn add_wrapping(track: &mut [Vec2], start: usize, note: &[Vec2], process: impl Fn(Vec2) -> Vec2) {
    let mut start = start % track.len();
    let mut remaining = note;
    while !remaining.is_empty() {
        let (fitting, wrapped) = remaining.split_at(remaining.len().min(track.len() - start));
        for (sum, &frame) in track[start..].iter_mut().zip(fitting) {
            *sum += process(frame);
        }
        remaining = wrapped;
        start = 0;
    }
}

/// Scales the track to [`TARGET_RMS`], and saturates its peaks.
fn normalise(track: &mut [Vec2]) {
    let energy: f64 = track
        .iter()
        .map(|frame| f64::from(frame.length_squared()))
        .sum();
    let rms = (energy / (2 * track.len()) as f64).sqrt() as f32;
    let gain = TARGET_RMS / rms.max(1e-9);

    for frame in track {
        let scaled = *frame * gain;
        let level = scaled.abs();
        *frame = scaled / (1.0 + level * SATURATION).max(level * HEADROOM);
    }
}
