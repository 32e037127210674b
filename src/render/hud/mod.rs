//! Lays out the HUD that all the modes share. Positions and sizes are in the units of a [`Pen`].
//!
//! ```text
//! progress, score  item  clock           medal
//! or route map           split          ghosts
//! duel
//!
//!                        banner
//!
//! boost                            speedometer
//! ```

mod banners;
pub mod compact;
mod gauges;
pub mod name_tags;
mod passenger;
mod racecraft;
mod route_map;
pub mod standings;
pub mod title_card;

use bevy::math::{Vec2, vec2};

use super::text::{Pen, TextStyle};
use crate::{
    content::{
        Colour,
        medals::{Measure, Medal},
    },
    scene::{
        hud::{Hud, Split},
        standings::{Standing, ordinal},
    },
    world::Course,
};

/// The gap between the HUD and the edges of the frame.
pub const MARGIN: f32 = 12.0;

pub const WHITE: Colour = Colour::WHITE;
pub const AMBER: Colour = Colour::hex(0xffc83c);
pub const CYAN: Colour = Colour::hex(0x50e8ff);
pub const GREEN: Colour = Colour::hex(0x6cf08c);
pub const RED: Colour = Colour::hex(0xff6454);
/// The background of a panel.
pub const PLATE: Colour = Colour::hex(0x1c2444);
/// A segment of a gauge that is not lit.
const UNLIT: Colour = Colour::hex(0x465070);

pub fn draw(pen: &mut Pen, hud: &Hud, course: &Course) {
    match hud.seconds_left {
        Some(seconds) => draw_time_left(pen, seconds),
        None => draw_race_time(pen, hud.time_ms),
    }

    if let Some(route) = hud.route {
        route_map::draw(pen, route);
    } else if let Some(score) = hud.score {
        let style = TextStyle::left(2.0, WHITE);
        pen.write(vec2(MARGIN, MARGIN), style, hud.measure.show(score));
        passenger::draw(pen, vec2(MARGIN, 82.0), &hud.passenger, course);
    } else {
        let below = draw_progress(pen, hud);
        if let Some(duel) = hud.duel {
            racecraft::draw_duel(pen, vec2(MARGIN, below), duel, course);
        }
    }
    if let Some(slot) = hud.item_slot {
        let left_of_clock = vec2(pen.size().x / 2.0 - 112.0, MARGIN - 5.0);
        racecraft::draw_item_slot(pen, left_of_clock, slot, course);
    }

    if let Some(boost) = hud.boost {
        gauges::draw_boost(pen, boost);
    }
    draw_targets(pen, hud);
    gauges::draw_speedometer(pen, hud);
    if hud.unranked {
        let above_speedometer = pen.size() - MARGIN - vec2(0.0, 62.0);
        pen.write(
            above_speedometer,
            TextStyle::right(1.0, RED),
            "PRACTICE: NO RECORD",
        );
    }

    if let Some(split) = hud.split {
        draw_split(pen, vec2(pen.size().x / 2.0, 44.0), 2.0, split);
    }
    if let Some(banner) = hud.banner {
        banners::draw(pen, hud, banner);
    }
}

/// Whose view it is and their place, where a lone player has the medal to aim for.
pub fn draw_owner(pen: &mut Pen, owner: &Standing) {
    let anchor = vec2(pen.size().x - MARGIN, MARGIN);
    let text = format_args!("{} {}", owner.name, ordinal(owner.place));
    pen.write(anchor, TextStyle::right(1.0, WHITE), text);
}

pub fn medal_colour(medal: Medal) -> Colour {
    match medal {
        Medal::Author => Colour::hex(0x58f0c0),
        Medal::Gold => Colour::hex(0xffd23c),
        Medal::Silver => Colour::hex(0xdce6f5),
        Medal::Bronze => Colour::hex(0xf09a5a),
    }
}

/// Red when behind, green when ahead, and white when level.
pub fn gap_colour(shortfall: i64) -> Colour {
    match shortfall {
        ..0 => GREEN,
        0 => WHITE,
        1.. => RED,
    }
}

/// A clock that runs down turns red near its end.
fn clock_colour(seconds_left: u32) -> Colour {
    const HURRY_SECONDS: u32 = 10;
    if seconds_left <= HURRY_SECONDS {
        RED
    } else {
        AMBER
    }
}

fn draw_time_left(pen: &mut Pen, seconds: u32) {
    let anchor = vec2(pen.size().x / 2.0, MARGIN - 4.0);
    pen.write(
        anchor,
        TextStyle::centred(4.0, clock_colour(seconds)),
        seconds,
    );
}

/// A clock that runs up, on a panel.
fn draw_race_time(pen: &mut Pen, time_ms: u32) {
    /// From here on, the time has one more digit.
    const TEN_MINUTES_MS: u32 = 600_000;

    let middle = pen.size().x / 2.0;
    let half_width = if time_ms < TEN_MINUTES_MS { 80.0 } else { 90.0 };
    let top_left = vec2(middle - half_width, MARGIN - 5.0);
    pen.bar(top_left, vec2(2.0 * half_width + 3.0, 31.0), PLATE);

    let elapsed = Measure::Time.show(time_ms);
    pen.write(
        vec2(middle, MARGIN),
        TextStyle::centred(3.0, WHITE),
        elapsed,
    );
}

/// The place, the lap, the gates and the distance, each only in a race where it matters. Returns where they end.
fn draw_progress(pen: &mut Pen, hud: &Hud) -> f32 {
    let mut y = MARGIN;
    let mut draw_counter = |label: &str, colour: Colour, value: std::fmt::Arguments| {
        pen.write(vec2(MARGIN, y), TextStyle::left(1.0, colour), label);
        let style = TextStyle::left(2.0, WHITE);
        pen.write(vec2(MARGIN, y + 11.0), style, value);
        y += 36.0;
    };

    let [place, racers] = hud.places.unwrap_or_default();
    if racers > 1 {
        draw_counter("PLACE", GREEN, format_args!("{place}/{racers}"));
    }
    let [lap, laps] = hud.laps;
    if laps > 1 {
        draw_counter("LAP", AMBER, format_args!("{lap}/{laps}"));
    }
    let [passed, gates] = hud.checkpoints;
    if gates > 0 {
        draw_counter("GATES", CYAN, format_args!("{passed}/{gates}"));
    }
    if let Some(metres) = hud.metres_left {
        draw_counter("TO GO", CYAN, format_args!("{}", distance(metres, hud)));
    }
    y
}

/// To a tenth of a kilometre or of a mile.
fn distance(metres: u32, hud: &Hud) -> impl std::fmt::Display {
    let (unit_metres, unit) = if hud.is_in_mph {
        (gauges::METRES_PER_MILE, "MI")
    } else {
        (1000, "KM")
    };
    let tenths = (10 * metres).div_ceil(unit_metres);
    std::fmt::from_fn(move |f| write!(f, "{}.{} {unit}", tenths / 10, tenths % 10))
}

/// The medal to aim for, and under it a line for each ghost: the gap to it, or else its result.
fn draw_targets(pen: &mut Pen, hud: &Hud) {
    const LINE_HEIGHT: f32 = 12.0;

    let mut anchor = vec2(pen.size().x - MARGIN, MARGIN);
    if let Some((medal, target)) = hud.medal {
        let style = TextStyle::right(1.0, medal_colour(medal));
        let target = hud.measure.show(target);
        pen.write(anchor, style, format_args!("{} {target}", medal.name()));
    }

    for ghost in hud.ghosts.iter().flatten() {
        anchor.y += LINE_HEIGHT;
        let label = &ghost.label;
        if let Some(seconds_behind) = ghost.seconds {
            let hundredths = (100.0 * seconds_behind).round() as i64;
            let style = TextStyle::right(1.0, gap_colour(hundredths));
            let sign = ["-", "", "+"][(hundredths.signum() + 1) as usize];
            let seconds = hundredths.abs() as f64 / 100.0;
            pen.write(anchor, style, format_args!("{label} {sign}{seconds:.2}"));
        } else if let Some(result) = ghost.score_or_time {
            let result = hud.measure.show(result);
            pen.write(
                anchor,
                TextStyle::right(1.0, CYAN),
                format_args!("{label} {result}"),
            );
        }
    }
}

/// The time at the last gate: as a gap to the ghost's, if there is one.
fn draw_split(pen: &mut Pen, anchor: Vec2, size: f32, split: Split) {
    if let Some(ghost_ms) = split.ghost_ms {
        let colour = gap_colour(Measure::Time.shortfall(split.time_ms, ghost_ms));
        let gap = Measure::Time.show_difference(split.time_ms, ghost_ms);
        pen.write(anchor, TextStyle::centred(size, colour), gap);
    } else {
        let time = Measure::Time.show(split.time_ms);
        pen.write(anchor, TextStyle::centred(size, CYAN), time);
    }
}
