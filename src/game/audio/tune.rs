//! A tune that is wholly in memory, which is the only kind that `bevy_kira_audio` plays.

use std::path::Path;

use bevy::math::Vec2;
use bevy_kira_audio::prelude::Frame;

use super::{ogg, playback::Clip};
use crate::{content::Result, sound::SAMPLE_RATE};

/// While a score is converted, its memory is given back after each so many frames.
const RELEASE_FRAMES: usize = 1 << 18;

#[derive(Clone)]
pub struct DecodedTune {
    pub title: String,
    pub(super) clip: Clip,
}

impl DecodedTune {
    /// Takes a rendered score. It is emptied as it is copied, so that it is never in memory twice.
    pub fn from_track(title: String, mut track: Vec<Vec2>) -> Self {
        track.reverse();
        let frames = (0..track.len()).rev().map(|index| {
            let sample = track[index];
            if index.is_multiple_of(RELEASE_FRAMES) {
                track.truncate(index);
                track.shrink_to_fit();
            }
            Frame::new(sample.x, sample.y)
        });
        Self {
            title,
            clip: Clip::new(SAMPLE_RATE, frames.collect()),
        }
    }

    /// Decodes a player's Ogg Vorbis file. Its name is its title.
    pub fn from_ogg(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            title: name.replace('_', " "),
            clip: ogg::decode(path)?,
        })
    }

    pub fn frames(&self) -> &[Frame] {
        &self.clip.sound.frames
    }

    pub fn seconds(&self) -> f32 {
        self.clip.sound.duration().as_secs_f32()
    }
}
