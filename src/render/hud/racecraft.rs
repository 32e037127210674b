//! What a racer fights with and against: the item in hand, and the racer who matters just now.

use bevy::math::{Vec2, vec2};

use super::{AMBER, GREEN, PLATE, RED, UNLIT, WHITE};
use crate::{
    render::text::{Pen, TextStyle},
    scene::hud::{Duel, DuelKind, ItemSlot},
    world::Course,
};

const SLOT_SIDE: f32 = 38.0;
const FACE_SIDE: f32 = 18.0;

/// `top` is the middle of the slot's top edge.
pub fn draw_item_slot(pen: &mut Pen, top: Vec2, slot: ItemSlot, course: &Course) {
    let centre = top + Vec2::Y * SLOT_SIDE / 2.0;
    let border = if slot.is_hunted {
        RED
    } else if slot.is_ready {
        AMBER
    } else {
        UNLIT
    };
    pen.square(centre, SLOT_SIDE, border);
    pen.square(centre, SLOT_SIDE - 6.0, PLATE);
    if let Some((item, kit)) = slot.shown.zip(course.items()) {
        pen.icon(centre, 2.0, &kit.icons[item as usize]);
    }

    let below = top + Vec2::Y * (SLOT_SIDE + 4.0);
    if slot.is_hunted {
        pen.write(below, TextStyle::centred(1.0, RED), "LOOK OUT!");
    } else if let Some(item) = slot.shown.filter(|_| slot.is_ready) {
        pen.write(below, TextStyle::centred(1.0, AMBER), item.name());
    }
}

/// A face on the colour of its car, and beside it what has happened and a name.
pub fn draw_duel(pen: &mut Pen, top_left: Vec2, duel: Duel, course: &Course) {
    let entrant = &course.field.entrants[duel.entrant];
    let centre = top_left + FACE_SIDE / 2.0;
    pen.square(centre, FACE_SIDE, entrant.livery.colours[0]);
    if let Some(rival) = &entrant.rival {
        pen.icon(centre, 1.0, &rival.face);
    }

    let words = top_left + vec2(FACE_SIDE + 5.0, 0.0);
    let style = |colour| TextStyle::left(1.0, colour);
    match duel.kind {
        DuelKind::Chasing => pen.write(words, style(AMBER), "CATCH"),
        DuelKind::Passed => pen.write(words, style(GREEN), "PASSED"),
        DuelKind::PassedBy => pen.write(words, style(RED), "PASSED BY"),
        DuelKind::Hit => pen.write(words, style(GREEN), "YOU HIT"),
        DuelKind::HitBy(item) => pen.write(words, style(RED), format_args!("{} FROM", item.name())),
    }
    pen.write(words + Vec2::Y * 11.0, style(WHITE), duel.name);
}
