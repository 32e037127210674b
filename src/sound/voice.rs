//! One sound as it is played: its gain, its pitch and its place between the speakers.

use bevy::math::Vec2;

const MIN_PITCH: f64 = 0.1;
const MAX_PITCH: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voice {
    /// Its sound's name in the bank.
    pub name: &'static str,
    /// From 0 to 1.
    pub gain: f32,
    /// The playback rate: 1 plays it as written.
    pub pitch: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    /// Tells apart loops of one sound. The player's own car has 0.
    pub channel: u8,
}

impl Voice {
    /// A centred voice of the player's own car. The gain and the pitch are clamped to their ranges.
    pub fn new(name: &'static str, gain: f64, pitch: f64) -> Self {
        Self {
            name,
            gain: gain.clamp(0.0, 1.0) as f32,
            pitch: pitch.clamp(MIN_PITCH, MAX_PITCH) as f32,
            pan: 0.0,
            channel: 0,
        }
    }

    /// A sound at full gain and at its own pitch.
    pub fn plain(name: &'static str) -> Self {
        Self::new(name, 1.0, 1.0)
    }

    /// Identifies a loop from one tick to the next.
    pub fn key(&self) -> (&'static str, u8) {
        (self.name, self.channel)
    }

    pub fn is_engine(&self) -> bool {
        self.name.ends_with("_pulling")
            || self.name.ends_with("_coasting")
            || self.name == "traffic"
    }
}

/// Constant-power panning: the left gain and the right, each 1 in the middle.
pub fn balance(pan: f32) -> Vec2 {
    let powers = 1.0 + Vec2::new(-pan, pan);
    powers.clamp(Vec2::ZERO, Vec2::splat(2.0)).map(f32::sqrt)
}
