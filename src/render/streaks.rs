//! The streaks that rush out to the edges of the full picture during a boost.

use std::f32::consts::TAU;

use bevy::math::Vec2;

use super::text::Pen;
use crate::{content::Colour, scene::Rush, world::rng::Rng};

const COUNT: u64 = 26;
/// Each flies for this long, and then starts again somewhere else.
const SECONDS: f32 = 0.22;
/// Where its tip starts and ends, as shares of the way from the middle of the frame to its side.
const TIP_REACH: [f32; 2] = [0.62, 1.15];
const LENGTH: f32 = 0.5;
/// At its blunt end, in units.
const HALF_WIDTH: f32 = 1.5;
const OPACITY: f32 = 0.5;
const COLOUR: Colour = Colour::hex(0xeaf8ff);

pub fn draw(pen: &mut Pen, rush: Rush) {
    let middle = pen.size() / 2.0;
    for number in 0..COUNT {
        let flights = rush.seconds / SECONDS + number as f32 / COUNT as f32;
        let age = flights.fract();
        let mut rng = Rng::new(flights as u64 * COUNT + number);
        let outwards = Vec2::from_angle(TAU * rng.unit()) * middle;

        let [start, end] = TIP_REACH;
        let reach = start + (end - start) * age;
        let tip = middle + outwards * reach;
        let tail = middle + outwards * (reach + LENGTH * rng.between(0.6, 1.0));
        let across = outwards.perp().normalize_or_zero() * HALF_WIDTH;
        // It fades in, so that it does not pop.
        let opacity = OPACITY * rush.strength * (4.0 * age).min(1.0);
        pen.smooth_quad([tip, tip, tail + across, tail - across], COLOUR, opacity);
    }
}
