//! Mixes a run's sound into one stereo track, and writes a track as WAV.

pub mod limiter;

use std::io::Cursor;

use bevy::math::Vec2;

use super::{Bank, Mix, SAMPLE_RATE, Voice, balance};
use crate::{
    content::{Error, Result},
    sim::TICKS_PER_SECOND,
};

const FRAMES_PER_TICK: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;

pub struct Mixer<'a> {
    bank: &'a Bank,
    active: Vec<ActiveVoice<'a>>,
    /// All that has been mixed so far, as left and right.
    pub track: Vec<Vec2>,
}

impl<'a> Mixer<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self {
            bank,
            active: Vec::new(),
            track: Vec::new(),
        }
    }

    /// Adds one tick to the track. Loops glide to their new gain and pitch across it.
    pub fn add(&mut self, mix: &Mix) {
        for &voice in &mix.loops {
            if !self.is_looping(&voice) {
                // It fades in over its first tick.
                self.start(Voice { gain: 0.0, ..voice }, VoiceKind::Loop);
            }
        }
        for &voice in &mix.cues {
            self.start(voice, VoiceKind::Cue);
        }

        let mut tick = [Vec2::ZERO; FRAMES_PER_TICK];
        for active in &mut self.active {
            active.add_to(&mut tick, mix);
        }
        self.active.retain(|active| active.voice.gain > 0.0);
        self.track.extend(tick);
    }

    fn is_looping(&self, voice: &Voice) -> bool {
        self.active
            .iter()
            .any(|active| active.kind == VoiceKind::Loop && active.voice.key() == voice.key())
    }

    fn start(&mut self, voice: Voice, kind: VoiceKind) {
        if let Some(sound) = self.bank.get(voice.name) {
            self.active.push(ActiveVoice {
                voice,
                kind,
                samples: &sound.samples,
                position: 0.0,
            });
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum VoiceKind {
    Loop,
    Cue,
}

struct ActiveVoice<'a> {
    /// As it was at the end of the last tick. A gain of 0 then means that it has ended.
    voice: Voice,
    kind: VoiceKind,
    samples: &'a [f32],
    /// In samples. A loop's goes on growing past its length.
    position: f64,
}

impl ActiveVoice<'_> {
    /// Adds one tick of the voice, resampled by linear interpolation.
    fn add_to(&mut self, tick: &mut [Vec2], mix: &Mix) {
        let from = self.voice;
        if self.kind == VoiceKind::Loop {
            let listed = mix.loops.iter().find(|voice| voice.key() == from.key());
            self.voice = listed.copied().unwrap_or(Voice { gain: 0.0, ..from });
        }
        let to = self.voice;
        let from_gains = balance(from.pan) * from.gain;
        let to_gains = balance(to.pan) * to.gain;
        let length = self.samples.len();

        for (frame_index, frame) in tick.iter_mut().enumerate() {
            let index = self.position as usize;
            if self.kind == VoiceKind::Cue && index + 1 >= length {
                self.voice.gain = 0.0;
                return;
            }

            let current = self.samples[index % length];
            let next = self.samples[(index + 1) % length];
            let sample = current + (next - current) * (self.position - index as f64) as f32;

            let progress = frame_index as f32 / FRAMES_PER_TICK as f32;
            *frame += sample * from_gains.lerp(to_gains, progress);
            self.position += f64::from(from.pitch + (to.pitch - from.pitch) * progress);
        }
    }
}

/// Encodes a track as 16-bit stereo. Loud samples are rounded off, and never clipped.
pub fn to_wav(track: &[Vec2]) -> Result<Vec<u8>> {
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, format).map_err(Error::new)?;

    let mut samples = writer.get_i16_writer(2 * track.len() as u32);
    for sample in track.iter().flat_map(Vec2::to_array) {
        samples.write_sample((limiter::soft_clip(sample) * f32::from(i16::MAX)) as i16);
    }
    samples.flush().map_err(Error::new)?;

    writer.finalize().map_err(Error::new)?;
    Ok(bytes.into_inner())
}
