//! Mixes a run's sound into one track, for a file.

use std::io::Cursor;

use super::{Bank, Mix, SAMPLE_RATE, Voice};
use crate::{
    content::{Error, Result},
    sim::TICKS_PER_SECOND,
};

const TICK_SAMPLES: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;

pub struct Mixer<'a> {
    bank: &'a Bank,
    playing: Vec<Playing<'a>>,
    pub track: Vec<f32>,
}

struct Playing<'a> {
    voice: Voice,
    samples: &'a [f32],
    place: f64,
    looped: bool,
}

impl<'a> Mixer<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self { bank, playing: Vec::new(), track: Vec::new() }
    }

    /// Adds one tick to the track. Loops glide to their new gain and pitch across it.
    pub fn add(&mut self, mix: &Mix) {
        for (&voice, looped) in
            mix.loops.iter().map(|voice| (voice, true)).chain(mix.cues.iter().map(|voice| (voice, false)))
        {
            let is_new = !looped || !self.playing.iter().any(|playing| playing.voice.name == voice.name);
            if let Some(samples) = self.bank.get(voice.name).filter(|_| is_new) {
                self.playing.push(Playing {
                    voice: Voice { gain: if looped { 0.0 } else { voice.gain }, ..voice },
                    samples,
                    place: 0.0,
                    looped,
                });
            }
        }
        let mut tick = [0.0; TICK_SAMPLES];
        self.playing.retain_mut(|playing| playing.play(mix, &mut tick));
        self.track.extend(tick);
    }

    pub fn to_wav(&self) -> Result<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::new(&mut bytes, format).map_err(Error::new)?;
        self.track
            .iter()
            .try_for_each(|sample| writer.write_sample((sample * 32767.0) as i16))
            .and_then(|()| writer.finalize())
            .map_err(Error::new)?;
        Ok(bytes.into_inner())
    }
}

impl Playing<'_> {
    /// Returns false once it has ended.
    fn play(&mut self, mix: &Mix, out: &mut [f32]) -> bool {
        let from = self.voice;
        if self.looped {
            self.voice =
                mix.loops.iter().copied().find(|voice| voice.name == from.name).unwrap_or(Voice { gain: 0.0, ..from });
        }
        let length = self.samples.len();
        for (index, out) in out.iter_mut().enumerate() {
            let (t, at) = (index as f32 / TICK_SAMPLES as f32, self.place as usize);
            if !self.looped && at + 1 >= length {
                return false;
            }
            let (a, b) = (self.samples[at % length], self.samples[(at + 1) % length]);
            *out += (a + (b - a) * (self.place - at as f64) as f32) * (from.gain + (self.voice.gain - from.gain) * t);
            self.place += f64::from(from.pitch + (self.voice.pitch - from.pitch) * t);
        }
        self.voice.gain > 0.0
    }
}
