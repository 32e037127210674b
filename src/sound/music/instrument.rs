//! Subtractive synthesis of one note.
//!
//! An oscillator, phase-modulated by a sine, goes through a low-pass filter, a high-pass filter and
//! an ADSR envelope. A detuned instrument has two of these chains, one on each side. Phases are in
//! turns, from 0 to 1.

use std::f32::consts::PI;

use bevy::math::{Vec2, ops};

use super::RATE;
use crate::{
    content::music::{Instrument, Waveform},
    sound::balance,
    world::rng::Rng,
};

/// Pitch, decay and cutoffs are worked out once for each block of so many frames.
const CONTROL_BLOCK: usize = 16;
const START_PHASE: f32 = 0.3;
/// Whole turns that keep a modulated phase above zero, as [`fraction`] needs.
const PHASE_OFFSET: f32 = 8.0;
/// In turns a frame. The upper limit is a little under the Nyquist frequency.
const MIN_PHASE_STEP: f32 = 1e-6;
const MAX_PHASE_STEP: f32 = 0.45;

/// An instrument's decay time is this many time constants.
const DECAY_TIME_CONSTANTS: f32 = 3.0;
/// The rate at which a pitch bend dies away, in 1/s.
const BEND_DECAY_RATE: f32 = 40.0;
const VIBRATO_HZ: f32 = 5.5;
/// How fast vibrato reaches its full depth, in 1/s.
const VIBRATO_ONSET_RATE: f32 = 4.0;
const CENTS_PER_OCTAVE: f32 = 1200.0;
const PULSE_WIDTH: f32 = 0.2;
/// The inverse of the filters' Q.
const FILTER_DAMPING: f32 = 1.1;

/// A note that is held for `held_frames`, and then released.
pub fn synthesise(instrument: &Instrument, hz: f32, held_frames: f32) -> Vec<Vec2> {
    let [attack_frames, decay_frames, release_frames] =
        instrument.envelope.map(|seconds| seconds * RATE);
    let note = HeldNote {
        instrument,
        hz,
        attack_frames,
        decay_frames,
        held_frames,
        release_frames,
    };

    let sides: &[f32] = if instrument.detune > 0.0 {
        &[-0.5, 0.5]
    } else {
        &[0.0]
    };
    let mut frames = vec![Vec2::ZERO; (held_frames + release_frames) as usize];
    for &side in sides {
        let gains = balance(instrument.pan + side) * (instrument.gain / sides.len() as f32);
        note.add_oscillator(&mut frames, side, gains);
    }
    frames
}

struct HeldNote<'a> {
    instrument: &'a Instrument,
    hz: f32,
    attack_frames: f32,
    decay_frames: f32,
    held_frames: f32,
    release_frames: f32,
}

impl HeldNote<'_> {
    /// `side` is the oscillator's share of the instrument's detuning, from -0.5 to 0.5.
    fn add_oscillator(&self, frames: &mut [Vec2], side: f32, gains: Vec2) {
        let instrument = self.instrument;
        let [fm_ratio, fm_depth] = instrument.fm;
        let high_cutoff = prewarp(instrument.high_pass);

        let mut phase = START_PHASE;
        let mut modulator_phase = 0.0;
        let mut rng = Rng::new(side.to_bits().into());
        let mut low_filter = StateVariableFilter::default();
        let mut high_filter = StateVariableFilter::default();

        for (block_index, block) in frames.chunks_mut(CONTROL_BLOCK).enumerate() {
            let block_start = (block_index * CONTROL_BLOCK) as f32;
            let phase_step = self.phase_step(block_start, side);
            // This falls from 1 towards 0, and takes the level, the cutoff and the FM with it.
            let decay = ops::exp(-DECAY_TIME_CONSTANTS * block_start / self.decay_frames);
            let level = instrument.sustain + (1.0 - instrument.sustain) * decay;
            let low_cutoff = instrument
                .low_pass
                .map(|[from, to]| prewarp(to + (from - to) * decay));

            for (offset, frame) in (0_u8..).zip(block) {
                phase = fraction(phase + phase_step);
                modulator_phase = fraction(modulator_phase + phase_step * fm_ratio);
                let modulation = sine(modulator_phase) * fm_depth * decay / (2.0 * PI);
                let modulated_phase = fraction(phase + PHASE_OFFSET + modulation);
                let mut sample = oscillator(instrument.wave, modulated_phase, phase_step, &mut rng);

                if let Some(cutoff) = low_cutoff {
                    sample = low_filter.low_pass(sample, cutoff);
                }
                if high_cutoff > 0.0 {
                    sample -= high_filter.low_pass(sample, high_cutoff);
                }

                let time = block_start + f32::from(offset);
                let attack = (time / self.attack_frames).min(1.0);
                let released_frames = (time - self.held_frames).max(0.0);
                let release = (1.0 - released_frames / self.release_frames).max(0.0);
                *frame += gains * (sample * level * attack * release * release);
            }
        }
    }

    /// The pitch at a frame of the note, with detuning, vibrato and bend, in turns a frame.
    fn phase_step(&self, frame: f32, side: f32) -> f32 {
        let instrument = self.instrument;
        let vibrato_onset = (VIBRATO_ONSET_RATE * frame / RATE).min(1.0);
        let vibrato_cents = instrument.vibrato * sine(VIBRATO_HZ * frame / RATE) * vibrato_onset;
        let cents = instrument.detune * side + vibrato_cents;
        let bend_octaves = instrument.bend * ops::exp(-BEND_DECAY_RATE * frame / RATE);

        let step = self.hz / RATE * ops::exp2(cents / CENTS_PER_OCTAVE + bend_octaves);
        step.clamp(MIN_PHASE_STEP, MAX_PHASE_STEP)
    }
}

fn oscillator(waveform: Waveform, phase: f32, phase_step: f32, rng: &mut Rng) -> f32 {
    let pulse = |width: f32| saw(phase, phase_step) - saw(fraction(phase + width), phase_step);
    match waveform {
        Waveform::Sine => sine(phase),
        Waveform::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
        Waveform::Saw => saw(phase, phase_step),
        Waveform::Square => pulse(0.5),
        Waveform::Pulse => pulse(PULSE_WIDTH),
        Waveform::Noise => rng.signed(),
    }
}

/// A PolyBLEP sawtooth: its jump is rounded over two samples, so that high notes do not alias.
fn saw(phase: f32, phase_step: f32) -> f32 {
    let after_jump = (1.0 - phase / phase_step).max(0.0);
    let before_jump = (1.0 - (1.0 - phase) / phase_step).max(0.0);
    2.0 * phase - 1.0 + after_jump * after_jump - before_jump * before_jump
}

/// A parabolic approximation of the sine, within 0.001.
fn sine(turns: f32) -> f32 {
    let centred = fraction(turns) - 0.5;
    let parabola = centred * (16.0 * centred.abs() - 8.0);
    parabola * (0.775 + 0.225 * parabola.abs())
}

/// The fractional part of a positive number. The cast is faster than `f32::fract`.
fn fraction(turns: f32) -> f32 {
    turns - (turns as i32) as f32
}

/// A cutoff as the filter's coefficient, by the bilinear transform.
fn prewarp(hz: f32) -> f32 {
    ops::tan(PI * hz / RATE)
}

/// A two-pole filter with trapezoidal integrators, which is stable at any cutoff.
#[derive(Default)]
struct StateVariableFilter {
    band_state: f32,
    low_state: f32,
}

impl StateVariableFilter {
    /// `cutoff` is from [`prewarp`].
    fn low_pass(&mut self, sample: f32, cutoff: f32) -> f32 {
        let band = (self.band_state + cutoff * (sample - self.low_state))
            / (1.0 + cutoff * (cutoff + FILTER_DAMPING));
        let low = self.low_state + cutoff * band;
        self.band_state = 2.0 * band - self.band_state;
        self.low_state = 2.0 * low - self.low_state;
        low
    }
}
