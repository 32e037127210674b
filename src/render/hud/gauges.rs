//! The gauges in the bottom corners: boost, and speed with the gear and a rev counter.

use bevy::math::{Vec2, vec2};

use super::{AMBER, CYAN, MARGIN, RED, UNLIT, WHITE};
use crate::{
    render::text::{Pen, TextStyle},
    scene::hud::Hud,
};

pub(super) const METRES_PER_MILE: u32 = 1609;
/// What each value of [`Hud::gear`] is shown as.
const GEAR_NAMES: [char; 7] = ['R', '1', '2', '3', '4', '5', '6'];

/// `boost` is how full it is, from 0 to 1.
pub fn draw_boost(pen: &mut Pen, boost: f32) {
    const SEGMENTS: usize = 10;
    const SPACING: f32 = 9.0;
    const SEGMENT_SIZE: Vec2 = vec2(6.0, 9.0);
    /// The label is lit while there is more than this.
    const NEARLY_EMPTY: f32 = 0.15;

    let bottom = pen.size().y - MARGIN;
    let colour = if boost > NEARLY_EMPTY { CYAN } else { WHITE };
    pen.write(
        vec2(MARGIN, bottom - 21.0),
        TextStyle::left(1.0, colour),
        "BOOST",
    );

    for segment in 0..SEGMENTS {
        let is_lit = segment as f32 + 0.5 < boost * SEGMENTS as f32;
        let colour = if is_lit { CYAN } else { UNLIT };
        let top_left = vec2(MARGIN + SPACING * segment as f32, bottom - SEGMENT_SIZE.y);
        pen.bar(top_left, SEGMENT_SIZE, colour);
    }
}

pub fn draw_speedometer(pen: &mut Pen, hud: &Hud) {
    let corner = pen.size() - MARGIN;
    let (speed, unit) = speed_and_unit(hud);
    let gear = GEAR_NAMES[hud.gear];

    pen.write(
        corner - vec2(32.0, 28.0),
        TextStyle::right(4.0, WHITE),
        speed,
    );
    pen.write(corner - vec2(0.0, 7.0), TextStyle::right(1.0, WHITE), unit);
    pen.write(corner - vec2(4.0, 28.0), TextStyle::right(2.0, AMBER), gear);
    draw_rev_counter(pen, corner - vec2(0.0, 35.0), hud.revs);
}

pub fn speed_and_unit(hud: &Hud) -> (u32, &'static str) {
    if hud.is_in_mph {
        (to_nearest_mph(hud.speed_kmh), "MPH")
    } else {
        (hud.speed_kmh, "KM/H")
    }
}

fn to_nearest_mph(speed_kmh: u32) -> u32 {
    (speed_kmh * 1000 + METRES_PER_MILE.div_ceil(2)) / METRES_PER_MILE
}

/// A row of segments that grow taller to the right. `revs` is from 0 to 1.
fn draw_rev_counter(pen: &mut Pen, bottom_right: Vec2, revs: f32) {
    const SEGMENTS: usize = 14;
    const SPACING: f32 = 8.0;
    const SEGMENT_WIDTH: f32 = 5.0;
    const AMBER_FROM: f32 = 0.6;
    const RED_FROM: f32 = 0.85;

    for segment in 0..SEGMENTS {
        let lit_from = (segment as f32 + 0.5) / SEGMENTS as f32;
        let colour = if lit_from > revs {
            UNLIT
        } else if lit_from < AMBER_FROM {
            CYAN
        } else if lit_from < RED_FROM {
            AMBER
        } else {
            RED
        };
        let height = (3.0 + 11.0 * lit_from * lit_from).round();
        let left = bottom_right.x - SPACING * (SEGMENTS - segment) as f32 + 2.0;
        pen.bar(
            vec2(left, bottom_right.y - height),
            vec2(SEGMENT_WIDTH, height),
            colour,
        );
    }
}
