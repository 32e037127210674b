//! Streaks of rain. Each is a function of the time and of the view alone, so rain keeps no state and rewinds exactly.

use bevy::math::Vec2;

use super::Viewport;
use crate::{content::Colour, world::rng::Rng};

pub const COLOUR: Colour = Colour::hex(0xdcecff);
/// In 256ths.
pub const OPACITY: u32 = 160;
const STREAKS: usize = 64;
/// In the plane, in m/s.
const VELOCITY: Vec2 = Vec2::new(-9.0, 42.0);
/// A streak is as long as a drop's fall in this time.
const EXPOSURE_SECONDS: f32 = 0.04;
pub const WIDTH_METRES: f32 = 0.08;

/// The tail and the head of each streak, in pixels of the frame.
pub fn streaks(viewport: &Viewport, seconds: f32) -> impl Iterator<Item = [Vec2; 2]> + use<> {
    let Viewport {
        scale,
        corner,
        size,
        ..
    } = *viewport;
    let size = size.as_vec2();
    let mut rng = Rng::new(0);
    (0..STREAKS).map(move |_| {
        let start = Vec2::new(rng.unit(), rng.unit()) * size;
        let velocity = VELOCITY * scale * rng.between(0.7, 1.2);
        let head = (start + velocity * seconds - corner.as_vec2()).rem_euclid(size);
        let tail = head - velocity * EXPOSURE_SECONDS;
        [tail, head]
    })
}
