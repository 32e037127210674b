//! A tune that is ready to play. An OGG file is decoded as it plays, so its length costs no memory.

use std::sync::Arc;

use bevy::math::Vec2;
use kira::{Frame, sound::streaming::Decoder};

use super::ogg::Ogg;
use crate::{
    content::{Error, Result, Source},
    sound::SAMPLE_RATE,
};

const PIECE_FRAMES: usize = 1024;
const FULL_SCALE: f32 = 32768.0;

#[derive(Clone)]
pub struct Recording {
    pub title: String,
    rate: u32,
    frames: usize,
    medium: Medium,
}

#[derive(Clone)]
enum Medium {
    /// Left and right, in 16 bits each.
    Samples(Arc<Vec<u32>>),
    Ogg(Arc<Source>),
}

type Pieces = Box<dyn Iterator<Item = Result<Vec<Frame>>> + Send>;

impl Recording {
    pub fn of_samples(title: String, samples: Vec<Vec2>) -> Self {
        let pack = |sample: Vec2| bytemuck::cast((sample * FULL_SCALE).as_i16vec2().to_array());
        // They are packed where they lie, so this takes no more room than they did.
        let mut samples: Vec<u32> = samples.into_iter().map(pack).collect();
        samples.shrink_to_fit();
        Self {
            title,
            rate: SAMPLE_RATE,
            frames: samples.len(),
            medium: Medium::Samples(samples.into()),
        }
    }

    pub fn of_ogg(title: String, source: Source) -> Result<Self> {
        let (rate, frames) = Ogg::open(&source)?.measure()?;
        Ok(Self {
            title,
            rate,
            frames,
            medium: Medium::Ogg(source.into()),
        })
    }

    pub fn seconds(&self) -> f32 {
        self.frames as f32 / self.rate as f32
    }

    pub fn needle(&self) -> Needle {
        Needle {
            recording: self.clone(),
            pieces: Box::new(std::iter::empty()),
        }
    }
}

/// Reads a recording for kira, which seeks before it decodes.
pub struct Needle {
    recording: Recording,
    pieces: Pieces,
}

impl Decoder for Needle {
    type Error = Error;

    fn sample_rate(&self) -> u32 {
        self.recording.rate
    }

    fn num_frames(&self) -> usize {
        self.recording.frames
    }

    /// A damaged file may give less than its length, and kira would wait for the rest for ever.
    fn decode(&mut self) -> Result<Vec<Frame>> {
        self.pieces
            .next()
            .unwrap_or_else(|| Ok(vec![Frame::ZERO; PIECE_FRAMES]))
    }

    fn seek(&mut self, _: usize) -> Result<usize> {
        self.pieces = match self.recording.medium.clone() {
            Medium::Ogg(source) => Box::new(Ogg::open(&source)?),
            Medium::Samples(samples) => {
                Box::new((0..samples.len()).step_by(PIECE_FRAMES).map(move |first| {
                    let piece = bytemuck::cast_slice::<_, [i16; 2]>(&samples[first..])
                        .iter()
                        .take(PIECE_FRAMES);
                    Ok(piece
                        .map(|&[left, right]| Frame::new(left.into(), right.into()) / FULL_SCALE)
                        .collect())
                }))
            }
        };
        Ok(0)
    }
}
