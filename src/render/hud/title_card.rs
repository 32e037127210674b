//! The words over a flyover: the map's name and its idea, between black bars.

use bevy::math::{Vec2, vec2};

use super::{AMBER, MARGIN, WHITE};
use crate::{
    render::text::{OUTLINE, Pen, TextStyle},
    scene::ceremony::TitleCard,
};

const TOP_BAR_HEIGHT: f32 = 24.0;
const BOTTOM_BAR_HEIGHT: f32 = 66.0;
/// The bars slide away over this share of the flyover, and the title slides in over as much.
const SLIDING_SHARE: f32 = 0.08;

pub fn draw(pen: &mut Pen, card: TitleCard) {
    let size = pen.size();
    let shown = ((1.0 - card.share) / SLIDING_SHARE).min(1.0);
    let top = size.y - BOTTOM_BAR_HEIGHT * shown;
    pen.bar(Vec2::ZERO, vec2(size.x, TOP_BAR_HEIGHT * shown), OUTLINE);
    pen.bar(vec2(0.0, top), vec2(size.x, BOTTOM_BAR_HEIGHT), OUTLINE);
    pen.bar(vec2(0.0, top), vec2(size.x, 2.0), AMBER);

    let left = 2.0 * MARGIN;
    let fits = |text_size: &f32| pen.text_width(*text_size, card.title) < size.x - 2.0 * left;
    let title_size = [4.0, 3.0].into_iter().find(fits).unwrap_or(2.0);
    let still_to_slide = (1.0 - card.share / SLIDING_SHARE).max(0.0);
    let title_left = left + size.x * still_to_slide * still_to_slide;
    pen.write(
        vec2(title_left, top + 12.0),
        TextStyle::left(title_size, AMBER),
        card.title,
    );
    pen.write(
        vec2(left, top + 49.0),
        TextStyle::left(1.0, WHITE),
        card.about,
    );

    let hint = vec2(size.x - MARGIN, TOP_BAR_HEIGHT * shown - 16.0);
    pen.write(hint, TextStyle::right(1.0, WHITE), "ANY KEY SKIPS");
}
