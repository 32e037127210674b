//! Other players' names, each over a pointer in the colour of their car.

use arrayvec::ArrayVec;
use bevy::math::{Rect, Vec2, vec2};

use super::WHITE;
use crate::{
    render::text::{OUTLINE, Pen, TextStyle},
    scene::name_tags::NameTag,
    sim::MAX_SEATS,
};

/// A triangle with its tip at the origin: a quad with a repeated corner.
const POINTER: [Vec2; 4] = [vec2(-4.0, -5.0), vec2(4.0, -5.0), Vec2::ZERO, Vec2::ZERO];
const POINTER_OUTLINE: [Vec2; 4] = [
    vec2(-6.0, -6.0),
    vec2(6.0, -6.0),
    vec2(0.0, 1.5),
    vec2(0.0, 1.5),
];
/// How far above the tip a name's top is.
const NAME_RISE: f32 = 15.0;

/// Each tag comes with the pixel that it points at. One is left out if it would lie over an earlier one.
pub fn draw<'a>(pen: &mut Pen, tags: impl Iterator<Item = (&'a NameTag<'a>, Vec2)>) {
    let mut taken = ArrayVec::<Rect, MAX_SEATS>::new();
    for (tag, pixel) in tags {
        let tip = pen.to_units(pixel);
        let top = tip - vec2(0.0, NAME_RISE);
        let half_width = Vec2::X * (pen.text_width(1.0, tag.name) / 2.0 + 1.0);
        let area = Rect::from_corners(top - half_width, tip + half_width);
        let is_in_frame = Rect::from_corners(Vec2::ZERO, pen.size()).contains(tip);
        if !is_in_frame || taken.iter().any(|other| !other.intersect(area).is_empty()) {
            continue;
        }

        pen.quad(POINTER_OUTLINE.map(|corner| tip + corner), OUTLINE);
        pen.quad(POINTER.map(|corner| tip + corner), tag.colour);
        pen.write(top, TextStyle::centred(1.0, WHITE), tag.name);
        taken.push(area);
    }
}
