//! A fare who has a character: what they want, the stars that they will pay for, and their shouts.

use bevy::math::{Vec2, vec2};

use super::{AMBER, CYAN, GREEN, PLATE, RED, UNLIT, WHITE};
use crate::{
    content::city::character::{FareCharacter, Wish},
    render::text::{OUTLINE, Pen, TextStyle},
    scene::hud::Passenger,
    sim::city::mood::{Line, MAX_STARS},
    world::{Course, Terrain, city::TownRules},
};

const STAR_RADIUS: f32 = 6.0;
const STAR_SPACING: f32 = 14.0;
/// How far the speech bubble is under the wish.
const BUBBLE_DROP: f32 = 46.0;

pub fn draw(pen: &mut Pen, top_left: Vec2, passenger: &Passenger, course: &Course) {
    if let Some(character) = passenger
        .character
        .and_then(|index| character(course, index))
    {
        draw_wish(pen, top_left, character.wants, passenger.stars);
    }
    if let Some(shout) = passenger.shout
        && let Some(character) = character(course, shout.character)
    {
        draw_bubble(pen, top_left + Vec2::Y * BUBBLE_DROP, character, shout.line);
    }
}

fn character(course: &Course, index: usize) -> Option<&FareCharacter> {
    let Terrain::City(town) = &course.terrain else {
        return None;
    };
    match &town.game {
        TownRules::Taxi(taxi_world) => taxi_world.characters.get(index),
        TownRules::Karts(_) => None,
    }
}

fn draw_wish(pen: &mut Pen, top_left: Vec2, wish: Wish, stars: u32) {
    let words = match wish {
        Wish::Speed => "WANTS SPEED",
        Wish::Care => "WANTS CARE",
        Wish::Air => "WANTS AIR",
    };
    pen.write_on_plate(top_left, CYAN, words);
    let first = top_left + vec2(pen.text_width(1.0, words) + 13.0, 4.0);
    for star in 0..MAX_STARS {
        let centre = first + Vec2::X * (STAR_SPACING * star as f32);
        let colour = if star < stars { AMBER } else { UNLIT };
        for (radius, colour) in [(STAR_RADIUS + 2.0, OUTLINE), (STAR_RADIUS, colour)] {
            for corners in star_points(centre, radius) {
                pen.quad(corners, colour);
            }
        }
    }
}

/// A kite for each of a star's five points.
fn star_points(centre: Vec2, radius: f32) -> impl Iterator<Item = [Vec2; 4]> {
    const TENTH_TURN: f32 = std::f32::consts::TAU / 10.0;
    const WAIST: f32 = 0.5;

    let corner = move |tenths: i32, share: f32| {
        centre + Vec2::from_angle(tenths as f32 * TENTH_TURN).rotate(Vec2::NEG_Y) * radius * share
    };
    (0..10).step_by(2).map(move |tip| {
        [
            centre,
            corner(tip - 1, WAIST),
            corner(tip, 1.0),
            corner(tip + 1, WAIST),
        ]
    })
}

/// Their name over their words, with a tail towards the cab.
fn draw_bubble(pen: &mut Pen, top_left: Vec2, character: &FareCharacter, line: Line) {
    const WORDS_SIZE: f32 = 1.5;
    const PADDING: f32 = 6.0;
    const BORDER: f32 = 1.5;
    const LINE_GAP: f32 = 4.0;
    /// From the top of the words to the bottom of the bubble.
    const WORDS_ROOM: f32 = 19.0;
    const TOP_PADDING: f32 = 5.0;

    let (words, colour) = match line {
        Line::Hello => (&character.hello, CYAN),
        Line::Cheer => (&character.cheer, GREEN),
        Line::Groan => (&character.groan, RED),
    };
    let name_width = pen.text_width(1.0, &character.name);
    let width = pen.text_width(WORDS_SIZE, words).max(name_width);
    let words_drop = pen.text_height(1.0) + LINE_GAP;
    let size = vec2(width + 2.0 * PADDING, TOP_PADDING + words_drop + WORDS_ROOM);

    let tail = [
        vec2(-26.0, -1.0),
        vec2(-10.0, -1.0),
        vec2(-2.0, 10.0),
        vec2(-2.0, 10.0),
    ];
    pen.quad(tail.map(|corner| top_left + size + corner), colour);
    pen.bar(top_left, size, colour);
    pen.bar(top_left + BORDER, size - 2.0 * BORDER, PLATE);
    let text = top_left + vec2(PADDING, TOP_PADDING);
    pen.write(text, TextStyle::left(1.0, colour), &character.name);
    pen.write(
        text + Vec2::Y * words_drop,
        TextStyle::left(WORDS_SIZE, WHITE),
        words,
    );
}
