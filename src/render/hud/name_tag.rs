//! Another player's name, over a pointer in the colour of their car.

use bevy::math::{Vec2, vec2};

use super::WHITE;
use crate::{
    render::text::{OUTLINE, Pen, TextStyle},
    scene::name_tags::NameTag,
};

/// A triangle with its tip at the origin: a quad with a repeated corner.
const POINTER: [Vec2; 4] = [vec2(-4.0, -5.0), vec2(4.0, -5.0), Vec2::ZERO, Vec2::ZERO];
const POINTER_OUTLINE: [Vec2; 4] = [
    vec2(-6.0, -6.0),
    vec2(6.0, -6.0),
    vec2(0.0, 1.5),
    vec2(0.0, 1.5),
];

/// `pixel` is where it points.
pub fn draw(pen: &mut Pen, tag: &NameTag, pixel: Vec2) {
    let tip = pen.to_units(pixel);
    let is_in_frame = tip.cmpge(Vec2::ZERO).all() && tip.cmplt(pen.size()).all();
    if is_in_frame {
        pen.quad(POINTER_OUTLINE.map(|corner| tip + corner), OUTLINE);
        pen.quad(POINTER.map(|corner| tip + corner), tag.colour);
        pen.write(
            tip - vec2(0.0, 15.0),
            TextStyle::centred(1.0, WHITE),
            tag.name,
        );
    }
}
