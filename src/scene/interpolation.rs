//! Interpolation between ticks, and smoothing over many.

use crate::{sim::TICK_SECONDS, world::curve::approach};

/// A value at the last two ticks. A frame shows a moment between them.
#[derive(Clone, Copy, Debug)]
pub struct Interpolated<T> {
    pub previous: T,
    pub current: T,
}

impl<T: Copy> Interpolated<T> {
    /// A value with no past, as at the start or after a teleport.
    pub fn new(value: T) -> Self {
        Self {
            previous: value,
            current: value,
        }
    }

    /// Records the value at a new tick.
    pub fn push(&mut self, value: T) {
        self.previous = self.current;
        self.current = value;
    }
}

/// Linear interpolation. glam's rounds differently from one release to the next, which would
/// change the reference pictures.
pub fn lerp(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// One tick of exponential smoothing towards `target`, at `rate` a second.
pub fn damp(value: f64, target: f64, rate: f64) -> f64 {
    lerp(value, target, approach(rate, TICK_SECONDS))
}
