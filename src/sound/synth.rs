//! Turns a sound recipe into samples.

use std::f32::consts::{PI, TAU};

use bevy::math::ops;

use super::SAMPLE_RATE;
use crate::{
    content::sound::{Layer, Recipe, Wave},
    world::rng::Rng,
};

const RATE: f32 = SAMPLE_RATE as f32;
const TABLE: usize = 2048;
const MAX_HARMONICS: usize = 64;
/// A sound that plays once fades in and out over this many samples, so that it cannot click.
const FADE: f32 = 90.0;

pub fn render(recipe: &Recipe) -> Vec<f32> {
    let mut samples = vec![0.0; (recipe.seconds * RATE).ceil() as usize];
    for (index, layer) in recipe.layers.iter().enumerate() {
        add_layer(&mut samples, layer, recipe.looped, Rng::new(index as u64));
    }
    let (length, push) = (samples.len(), recipe.drive * 0.3 / loudness(&samples));
    for (index, sample) in samples.iter_mut().enumerate() {
        let fade = if recipe.looped {
            1.0
        } else {
            ((length - index) as f32 / (8.0 * FADE)).min(1.0)
        };
        *sample = *sample * push / (1.0 + (*sample * push).abs()) * fade;
    }
    let gain = ops::powf(10.0, recipe.level / 20.0) / loudness(&samples);
    samples
        .iter_mut()
        .for_each(|sample| *sample = (*sample * gain).clamp(-1.0, 1.0));
    samples
}

/// The root mean square.
pub fn loudness(samples: &[f32]) -> f32 {
    (samples
        .iter()
        .map(|&sample| f64::from(sample * sample))
        .sum::<f64>()
        / samples.len().max(1) as f64)
        .sqrt()
        .max(1e-9) as f32
}

fn add_layer(samples: &mut [f32], layer: &Layer, looped: bool, rng: Rng) {
    let start = ((layer.start * RATE) as usize).min(samples.len());
    let samples = &mut samples[start..];
    // In turns a sample. A loop must hold a whole number of turns.
    let length = samples.len() as f64;
    let step = |hz: f32| {
        if looped {
            (f64::from(hz / RATE) * length).round() / length
        } else {
            f64::from(hz / RATE)
        }
    };
    let wave = match &layer.wave {
        Wave::Tone {
            hz,
            harmonics,
            glide,
        } => tone(samples.len(), step(*hz), harmonics, *glide),
        Wave::Noise { hz, sharpness } => noise(samples.len(), *hz, *sharpness, rng),
    };
    let throb = tone(samples.len(), step(layer.throb[0]), &[1.0], 0.0);
    let (mut gain, dying) = (layer.gain / loudness(&wave), ops::exp(-layer.decay / RATE));
    for (index, (sample, (wave, throb))) in
        samples.iter_mut().zip(wave.iter().zip(throb)).enumerate()
    {
        let fade = if looped {
            1.0
        } else {
            (index as f32 / FADE).min(1.0)
        };
        *sample += wave * gain * fade * (1.0 + layer.throb[1].min(1.0) * throb);
        gain = (gain * dying).max(1e-12);
    }
}

fn tone(length: usize, mut step: f64, harmonics: &[f32], glide: f32) -> Vec<f32> {
    let partials = || (1..).zip(harmonics.iter().take(MAX_HARMONICS));
    let table: Vec<f32> = (0..=TABLE)
        .map(|i| {
            partials()
                .map(|(n, gain)| gain * ops::sin(TAU * (n * i % TABLE) as f32 / TABLE as f32))
                .sum()
        })
        .collect();
    let (mut turn, climb) = (0.0_f64, libm::exp2(f64::from(glide / RATE)));
    let sample = |_| {
        let place = turn * TABLE as f64;
        let (index, t) = (place as usize, (place - (place as usize) as f64) as f32);
        turn += step;
        turn -= (turn as u32) as f64;
        step = (step * climb).min(0.4);
        table[index] + (table[index + 1] - table[index]) * t
    };
    (0..length).map(sample).collect()
}

/// White noise through a band-pass filter. It runs twice over the same noise, so that the ends meet.
fn noise(length: usize, hz: f32, sharpness: f32, rng: Rng) -> Vec<f32> {
    let tuning = 2.0 * ops::sin(PI * hz / RATE);
    let (mut low, mut band) = (0.0, 0.0);
    let mut pass = |mut rng: Rng| -> Vec<f32> {
        let sample = |_| {
            low += tuning * band;
            band += tuning * (rng.signed() - low - band / sharpness);
            band
        };
        (0..length).map(sample).collect()
    };
    pass(rng.clone());
    pass(rng)
}
