//! Keeps a mix below full scale.
//!
//! A file has its summed samples to hand, and passes each through [`soft_clip`]. The live mix is
//! summed inside `bevy_kira_audio`, which has no place for an effect. There a feed-forward
//! [`Limiter`] adds up the peaks that the playing sounds can reach, and turns them all down by as
//! much as that sum would be over.

use std::sync::Arc;

use bevy::math::Vec2;

/// The soft clipper leaves levels up to this as they are.
const KNEE: f32 = 0.8;
/// How hard it compresses what is above the knee.
const COMPRESSION: f32 = 5.5;
/// The level that neither kind of mix passes: 0.98, which the soft clipper tends to.
pub const CEILING: f32 = KNEE + 1.0 / COMPRESSION;

/// How fast the limiter's gain recovers, in gain per second.
const RELEASE_RATE: f32 = 1.0;
/// The frames to each value of a peak envelope.
const BLOCK_FRAMES: usize = 1024;

/// Rounds off a loud sample, so that it stays under [`CEILING`].
pub fn soft_clip(sample: f32) -> f32 {
    let excess = (sample.abs() - KNEE).max(0.0);
    let level = sample.abs() - excess + excess / (1.0 + COMPRESSION * excess);
    level.copysign(sample)
}

/// A gain for the whole mix, which falls at once and recovers slowly.
pub struct Limiter {
    gain: f32,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { gain: 1.0 }
    }
}

impl Limiter {
    /// Returns the gain that keeps `peak`, the sum of all the sounds' peaks on the left and the
    /// right, under [`CEILING`].
    pub fn update(&mut self, peak: Vec2, elapsed_seconds: f32) -> f32 {
        let safe_gain = CEILING / peak.max_element().max(CEILING);
        self.gain = (self.gain + RELEASE_RATE * elapsed_seconds).min(safe_gain);
        self.gain
    }
}

/// The highest level that a sound reaches from each moment to its end, on the left and the right.
#[derive(Clone)]
pub struct PeakEnvelope {
    blocks: Arc<[Vec2]>,
    blocks_per_second: f64,
}

impl PeakEnvelope {
    pub fn measure(frames: impl Iterator<Item = Vec2>, sample_rate: u32) -> Self {
        let mut blocks = Vec::new();
        let mut window = [Vec2::ZERO; 4];
        for (index, frame) in frames.enumerate() {
            if index.is_multiple_of(BLOCK_FRAMES) {
                blocks.push(Vec2::ZERO);
            }
            window = [window[1], window[2], window[3], frame];
            let peak = &mut blocks[index / BLOCK_FRAMES];
            *peak = peak.max(frame.abs()).max(true_peak(window));
        }

        let mut later_peak = Vec2::ZERO;
        for peak in blocks.iter_mut().rev() {
            later_peak = later_peak.max(*peak);
            *peak = later_peak;
        }

        Self {
            blocks: blocks.into(),
            blocks_per_second: f64::from(sample_rate) / BLOCK_FRAMES as f64,
        }
    }

    /// The peak of all that comes after this position in the sound.
    pub fn after(&self, seconds: f64) -> Vec2 {
        let block = (seconds * self.blocks_per_second) as usize;
        self.blocks.get(block).copied().unwrap_or_default()
    }
}

/// The live mixer resamples along a Catmull-Rom spline, which can overshoot the samples. This is
/// the spline's level halfway between the middle two of four.
fn true_peak([a, b, c, d]: [Vec2; 4]) -> Vec2 {
    ((9.0 * (b + c) - (a + d)) / 16.0).abs()
}
