//! Mixes a run's sound into one track, for a file.

use std::io::Cursor;

use bevy::math::Vec2;

use super::{Bank, Mix, SAMPLE_RATE, Sound, Voice, balance};
use crate::{
    content::{Error, Result},
    sim::TICKS_PER_SECOND,
};

const TICK_SAMPLES: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;

pub struct Mixer<'a> {
    bank: &'a Bank,
    playing: Vec<Playing<'a>>,
    /// Left and right.
    pub track: Vec<Vec2>,
}

struct Playing<'a> {
    voice: Voice,
    samples: &'a [f32],
    place: f64,
    looped: bool,
}

impl<'a> Mixer<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self {
            bank,
            playing: Vec::new(),
            track: Vec::new(),
        }
    }

    /// Adds one tick to the track. Loops glide to their new gain and pitch across it.
    pub fn add(&mut self, mix: &Mix) {
        for (&voice, looped) in mix
            .loops
            .iter()
            .map(|voice| (voice, true))
            .chain(mix.cues.iter().map(|voice| (voice, false)))
        {
            let is_new = !looped
                || !self
                    .playing
                    .iter()
                    .any(|playing| playing.looped && playing.voice.key() == voice.key());
            if let Some(Sound { samples, .. }) = self.bank.get(voice.name).filter(|_| is_new) {
                self.playing.push(Playing {
                    voice: Voice {
                        gain: if looped { 0.0 } else { voice.gain },
                        ..voice
                    },
                    samples,
                    place: 0.0,
                    looped,
                });
            }
        }
        let mut tick = [Vec2::ZERO; TICK_SAMPLES];
        self.playing
            .retain_mut(|playing| playing.play(mix, &mut tick));
        self.track.extend(tick);
    }
}

/// What is very loud is rounded off, and never clipped.
pub fn to_wav(track: &[Vec2]) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::new(&mut bytes, format).map_err(Error::new)?;
    let mut samples = writer.get_i16_writer(2 * track.len() as u32);
    for sample in track.iter().flat_map(Vec2::to_array) {
        let over = (sample.abs() - 0.8).max(0.0);
        samples.write_sample(
            ((sample.abs() - over + over / (1.0 + 5.5 * over)).copysign(sample) * 32767.0) as i16,
        );
    }
    samples
        .flush()
        .and_then(|()| writer.finalize())
        .map_err(Error::new)?;
    Ok(bytes.into_inner())
}

impl Playing<'_> {
    /// Returns false once it has ended.
    fn play(&mut self, mix: &Mix, out: &mut [Vec2]) -> bool {
        let from = self.voice;
        if self.looped {
            self.voice = mix
                .loops
                .iter()
                .copied()
                .find(|voice| voice.key() == from.key())
                .unwrap_or(Voice { gain: 0.0, ..from });
        }
        let (length, gains) = (
            self.samples.len(),
            [from, self.voice].map(|voice| balance(voice.pan) * voice.gain),
        );
        for (index, out) in out.iter_mut().enumerate() {
            let (t, at) = (index as f32 / TICK_SAMPLES as f32, self.place as usize);
            if !self.looped && at + 1 >= length {
                return false;
            }
            let (a, b) = (self.samples[at % length], self.samples[(at + 1) % length]);
            *out += (a + (b - a) * (self.place - at as f64) as f32) * gains[0].lerp(gains[1], t);
            self.place += f64::from(from.pitch + (self.voice.pitch - from.pitch) * t);
        }
        self.voice.gain > 0.0
    }
}
