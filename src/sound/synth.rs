//! Synthesises a sound effect from its recipe.
//!
//! Each layer is a wavetable tone or band-passed noise, with an exponential decay and a tremolo.
//! Their sum is saturated, and scaled to the recipe's level. Phases are in turns, from 0 to 1.

use std::f32::consts::{PI, TAU};

use bevy::math::ops;

use super::SAMPLE_RATE;
use crate::{
    content::sound::{SoundLayer, SoundRecipe, Wave},
    world::rng::Rng,
};

const RATE: f32 = SAMPLE_RATE as f32;
const WAVETABLE_SIZE: usize = 2048;
const MAX_HARMONICS: usize = 64;
/// The highest pitch that a glide reaches, in turns a sample: a little under the Nyquist frequency.
const MAX_PHASE_STEP: f64 = 0.4;
/// A sound that plays once fades in and out, so that it cannot click.
const FADE_IN_SAMPLES: f32 = 90.0;
const FADE_OUT_SAMPLES: f32 = 720.0;
/// The RMS level at which a sound with a drive of 1 enters the saturator.
const DRIVE_RMS: f32 = 0.3;
/// A decay stops here, short of the subnormal numbers, which are slow.
const MIN_GAIN: f32 = 1e-12;

pub fn render(recipe: &SoundRecipe) -> Vec<f32> {
    let mut samples = vec![0.0; (recipe.seconds * RATE).ceil() as usize];
    for (index, layer) in recipe.layers.iter().enumerate() {
        add_layer(&mut samples, recipe, layer, Rng::new(index as u64));
    }

    saturate(&mut samples, recipe.drive);
    if !recipe.looped {
        fade_out(&mut samples);
    }
    normalise(&mut samples, recipe.level);
    samples
}

/// The root mean square. It is never quite 0, so it can be divided by.
pub fn rms(samples: &[f32]) -> f32 {
    let energy: f64 = samples
        .iter()
        .map(|&sample| f64::from(sample * sample))
        .sum();
    (energy / samples.len().max(1) as f64).sqrt().max(1e-9) as f32
}

fn add_layer(samples: &mut [f32], recipe: &SoundRecipe, layer: &SoundLayer, rng: Rng) {
    let start = ((layer.start * RATE) as usize).min(samples.len());
    let samples = &mut samples[start..];
    let length = samples.len();

    // A loop must hold a whole number of turns.
    let phase_step = |hz: f32| {
        let step = f64::from(hz / RATE);
        if recipe.looped {
            (step * length as f64).round() / length as f64
        } else {
            step
        }
    };
    let wave = match &layer.wave {
        Wave::Tone {
            hz,
            harmonics,
            glide,
        } => tone(length, phase_step(*hz), harmonics, *glide),
        Wave::Noise { hz, sharpness } => noise(length, *hz, *sharpness, rng),
    };
    let [tremolo_hz, tremolo_depth] = layer.throb;
    let tremolo_wave = tone(length, phase_step(tremolo_hz), &[1.0], 0.0);

    let decay_per_sample = ops::exp(-layer.decay / RATE);
    let mut gain = layer.gain / rms(&wave);
    for (index, sample) in samples.iter_mut().enumerate() {
        let fade_in = if recipe.looped {
            1.0
        } else {
            (index as f32 / FADE_IN_SAMPLES).min(1.0)
        };
        let tremolo = 1.0 + tremolo_depth.min(1.0) * tremolo_wave[index];
        *sample += wave[index] * gain * fade_in * tremolo;
        gain = (gain * decay_per_sample).max(MIN_GAIN);
    }
}

fn saturate(samples: &mut [f32], drive: f32) {
    let gain = drive * DRIVE_RMS / rms(samples);
    for sample in samples {
        let driven = *sample * gain;
        *sample = driven / (1.0 + driven.abs());
    }
}

fn fade_out(samples: &mut [f32]) {
    let length = samples.len();
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample *= ((length - index) as f32 / FADE_OUT_SAMPLES).min(1.0);
    }
}

/// Scales the samples to an RMS level in dBFS.
fn normalise(samples: &mut [f32], decibels: f32) {
    let gain = ops::powf(10.0, decibels / 20.0) / rms(samples);
    for sample in samples {
        *sample = (*sample * gain).clamp(-1.0, 1.0);
    }
}

/// A wavetable oscillator. `phase_step` is in turns a sample, and `glide` in octaves a second.
fn tone(length: usize, mut phase_step: f64, harmonics: &[f32], glide: f32) -> Vec<f32> {
    let table = wavetable(harmonics);
    let glide_per_sample = libm::exp2(f64::from(glide / RATE));

    let mut samples = vec![0.0; length];
    let mut phase = 0.0_f64;
    for sample in &mut samples {
        let position = phase * WAVETABLE_SIZE as f64;
        let index = position as usize;
        let fraction = (position - index as f64) as f32;
        *sample = table[index] + (table[index + 1] - table[index]) * fraction;

        phase += phase_step;
        phase -= f64::from(phase as u32);
        phase_step = (phase_step * glide_per_sample).min(MAX_PHASE_STEP);
    }
    samples
}

/// One cycle of a sum of harmonics. Its first sample is repeated at the end, for interpolation.
fn wavetable(harmonics: &[f32]) -> Vec<f32> {
    let sample = |index: usize| {
        let partial = |(multiple, gain): (usize, &f32)| {
            let position = multiple * index % WAVETABLE_SIZE;
            gain * ops::sin(TAU * position as f32 / WAVETABLE_SIZE as f32)
        };
        (1..=MAX_HARMONICS).zip(harmonics).map(partial).sum()
    };
    (0..=WAVETABLE_SIZE).map(sample).collect()
}

/// White noise through a Chamberlin state-variable band-pass filter, whose Q is `sharpness`.
fn noise(length: usize, hz: f32, sharpness: f32, rng: Rng) -> Vec<f32> {
    let cutoff = 2.0 * ops::sin(PI * hz / RATE);
    let mut low = 0.0;
    let mut band = 0.0;

    // The second pass over the same noise starts in the state that it ends in, so it can loop.
    let mut samples = vec![0.0; length];
    for mut rng in [rng.clone(), rng] {
        for sample in &mut samples {
            low += cutoff * band;
            band += cutoff * (rng.signed() - low - band / sharpness);
            *sample = band;
        }
    }
    samples
}
