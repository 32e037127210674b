//! Plays a tune into samples. What rings on past its end goes round to its start, so that it loops with no seam.

use std::{collections::BTreeMap, f32::consts::PI};

use bevy::math::{Vec2, ops};

use super::{SAMPLE_RATE, balance};
use crate::{
    content::{
        Name, Result, Source,
        error::suggestion,
        music::{Instrument, STEPS_A_BAR, Tune, Waveform},
    },
    world::rng::Rng,
};

const RATE: f32 = SAMPLE_RATE as f32;
const MAX_SECONDS: f32 = 300.0;
/// All its notes together may last this many times as long.
const MAX_VOICES: usize = 64;
/// Its average loudness, -24 dB, which leaves room for the race.
const LEVEL: f32 = 0.063;
/// Pitch, loudness and the filter are worked out once for so many samples.
const BLOCK: usize = 16;
/// How loud each echo is on each side. They are three steps apart.
const ECHOES: [Vec2; 4] = [
    Vec2::new(1.0, 0.3),
    Vec2::new(0.15, 0.5),
    Vec2::new(0.25, 0.1),
    Vec2::new(0.04, 0.12),
];

/// For each instrument, pitch and length of note: the step on which each is played, and its gain.
type Score<'a> = BTreeMap<(&'a Name, Option<i32>, usize), Vec<(usize, f32)>>;

/// Finds what is wrong with a tune, without playing it.
pub fn check(tune: &Tune, source: &Source) -> Result<()> {
    prepare(tune, source).map(drop)
}

/// The score, the samples to a step, and the samples in all.
fn prepare<'a>(tune: &'a Tune, source: &Source) -> Result<(Score<'a>, f32, usize)> {
    let step = RATE * 15.0 / tune.bpm;
    let (score, steps) = arrange(tune, source)?;
    let ringing = |(name, _, steps): &(&Name, _, usize)| {
        (*steps as f32 * step + tune.instruments[*name].envelope[2] * RATE) as usize
    };
    let (length, work) = (
        (steps as f32 * step) as usize,
        score
            .iter()
            .map(|(note, times)| ringing(note) * (times.len() + 20))
            .sum::<usize>(),
    );
    if length as f32 > MAX_SECONDS * RATE || work > MAX_VOICES * (MAX_SECONDS * RATE) as usize {
        return Err(source.error_at_word(
            "order",
            format!("the tune is past the limit of {MAX_SECONDS} s, or of {MAX_VOICES} notes at once for so long"),
        ));
    }
    Ok((score, step, length))
}

/// Left and right.
pub fn render(tune: &Tune, source: &Source) -> Result<Vec<Vec2>> {
    let (score, step, length) = prepare(tune, source)?;
    let mut track = vec![Vec2::ZERO; length];
    for (&(name, pitch, steps), times) in &score {
        let instrument = &tune.instruments[name];
        let note = play(
            instrument,
            pitch.map_or(instrument.hz, |pitch| {
                440.0 * ops::exp2(pitch as f32 / 12.0)
            }),
            steps as f32 * step * 0.92,
        );
        for &(start, gain) in times {
            let start = ((start as f32 + tune.swing * (start % 2) as f32) * step) as usize;
            add_round(&mut track, start, &note, |sample| sample * gain);
            for (number, echo) in (1_u8..).zip(ECHOES).take_while(|_| instrument.echo > 0.0) {
                let (delay, gains) = (
                    (3.0 * f32::from(number) * step) as usize,
                    echo * (0.5 * gain * instrument.echo),
                );
                add_round(&mut track, start + delay, &note, |sample| {
                    gains * sample.element_sum()
                });
            }
        }
    }
    let power = track
        .iter()
        .map(|sample| f64::from(sample.length_squared()))
        .sum::<f64>()
        / (2 * length) as f64;
    let gain = LEVEL / (power.sqrt() as f32).max(1e-9);
    track.iter_mut().for_each(|sample| {
        *sample =
            *sample * gain / (1.0 + (*sample * gain).abs() * 0.5).max((*sample * gain).abs() * 2.5)
    });
    Ok(track)
}

fn add_round(track: &mut [Vec2], start: usize, mut samples: &[Vec2], heard: impl Fn(Vec2) -> Vec2) {
    let mut start = start % track.len();
    while !samples.is_empty() {
        let (now, later) = samples.split_at(samples.len().min(track.len() - start));
        track[start..]
            .iter_mut()
            .zip(now)
            .for_each(|(sum, &sample)| *sum += heard(sample));
        (samples, start) = (later, 0);
    }
}

/// The score, and how many steps it lasts.
fn arrange<'a>(tune: &'a Tune, source: &Source) -> Result<(Score<'a>, usize)> {
    fn look_up<'a, T>(
        list: &'a BTreeMap<Name, T>,
        field: &str,
        name: &Name,
        source: &Source,
    ) -> Result<&'a T> {
        let hint = || suggestion(name, list.keys().map(|known| &**known));
        list.get(name).ok_or_else(|| {
            source.error_at_name(name, format!("there is no `{name}` in `{field}`{}", hint()))
        })
    }
    let (mut score, mut first) = (Score::new(), 0);
    for name in &tune.order {
        let section = look_up(&tune.sections, "sections", name, source)?;
        let steps = section.bars as usize * STEPS_A_BAR;
        for (instrument, phrase) in &section.parts {
            look_up(&tune.instruments, "instruments", instrument, source)?;
            let phrase = look_up(&tune.phrases, "phrases", phrase, source)?;
            for start in (0..steps).step_by(phrase.steps) {
                for note in phrase
                    .notes
                    .iter()
                    .take_while(|note| start + note.start < steps)
                {
                    let key = (
                        instrument,
                        note.pitch.map(|pitch| pitch + section.transpose),
                        note.steps,
                    );
                    score
                        .entry(key)
                        .or_default()
                        .push((first + start + note.start, note.gain));
                }
            }
        }
        first += steps;
    }
    Ok((score, first))
}

/// One note, held for so many samples.
fn play(instrument: &Instrument, hz: f32, held: f32) -> Vec<Vec2> {
    let [attack, decay, release] = instrument.envelope.map(|seconds| seconds * RATE);
    let mut note = vec![Vec2::ZERO; (held + release) as usize];
    let sides: &[f32] = if instrument.detune > 0.0 {
        &[-0.5, 0.5]
    } else {
        &[0.0]
    };
    for &side in sides {
        let stereo = balance(instrument.pan + side) * (instrument.gain / sides.len() as f32);
        let (mut turn, mut fm_turn, mut rng, mut filters) = (
            0.3,
            0.0,
            Rng::new(side.to_bits().into()),
            [Filter::default(); 2],
        );
        for (start, samples) in (0..)
            .step_by(BLOCK)
            .map(|start| start as f32)
            .zip(note.chunks_mut(BLOCK))
        {
            let sinking = ops::exp(-3.0 * start / decay);
            let cents = instrument.detune * side
                + instrument.vibrato * sine(5.5 * start / RATE) * (4.0 * start / RATE).min(1.0);
            let step = (hz / RATE
                * ops::exp2(cents / 1200.0 + instrument.bend * ops::exp(-40.0 * start / RATE)))
            .clamp(1e-6, 0.45);
            let low = instrument
                .low_pass
                .map(|[from, to]| ops::tan(PI * (to + (from - to) * sinking) / RATE));
            let (high, loudness) = (
                ops::tan(PI * instrument.high_pass / RATE),
                instrument.sustain + (1.0 - instrument.sustain) * sinking,
            );
            for (time, sum) in (0_u8..).map(|index| start + f32::from(index)).zip(samples) {
                (turn, fm_turn) = (
                    fraction(turn + step),
                    fraction(fm_turn + step * instrument.fm[0]),
                );
                let bent =
                    fraction(turn + 8.0 + sine(fm_turn) * instrument.fm[1] * sinking / (2.0 * PI));
                let mut sample = wave(instrument.wave, bent, step, &mut rng);
                sample = low.map_or(sample, |tuning| filters[0].pass(sample, tuning));
                sample -= if high > 0.0 {
                    filters[1].pass(sample, high)
                } else {
                    0.0
                };
                let fade = (1.0 - (time - held).max(0.0) / release).max(0.0);
                *sum += stereo * (sample * loudness * (time / attack).min(1.0) * fade * fade);
            }
        }
    }
    note
}

fn fraction(turns: f32) -> f32 {
    turns - (turns as i32) as f32
}

/// Of so many turns, to a thousandth.
fn sine(turns: f32) -> f32 {
    let part = fraction(turns) - 0.5;
    let rough = part * (16.0 * part.abs() - 8.0);
    rough * (0.775 + 0.225 * rough.abs())
}

fn wave(form: Waveform, turn: f32, step: f32, rng: &mut Rng) -> f32 {
    // Rounding its jump over two samples keeps a high note from ringing false.
    let saw = |turn: f32| {
        let [after, before] = [turn, 1.0 - turn].map(|apart| (1.0 - apart / step).max(0.0));
        2.0 * turn - 1.0 + after * after - before * before
    };
    match form {
        Waveform::Sine => sine(turn),
        Waveform::Triangle => 4.0 * (turn - 0.5).abs() - 1.0,
        Waveform::Saw => saw(turn),
        Waveform::Square => saw(turn) - saw(fraction(turn + 0.5)),
        Waveform::Pulse => saw(turn) - saw(fraction(turn + 0.2)),
        Waveform::Noise => rng.signed(),
    }
}

/// A state-variable low-pass filter, stable at any tuning.
#[derive(Clone, Copy, Default)]
struct Filter(f32, f32);

impl Filter {
    fn pass(&mut self, sample: f32, tuning: f32) -> f32 {
        let band = (self.0 + tuning * (sample - self.1)) / (1.0 + tuning * (tuning + 1.1));
        let low = self.1 + tuning * band;
        *self = Self(2.0 * band - self.0, 2.0 * low - self.1);
        low
    }
}
