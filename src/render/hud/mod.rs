//! Lays out the HUD that all the modes share. Positions and sizes are in the units of a [`Pen`].
//!
//! ```text
//! progress, score        clock           medal
//! or route map           split          ghosts
//!
//!                        banner
//!
//! boost                            speedometer
//! ```

mod banners;
pub mod compact;
mod gauges;
pub mod name_tags;
mod route_map;
pub mod standings;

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
};

/// The gap between the HUD and the edges of the frame.
pub const MARGIN: f32 = 12.0;

pub const WHITE: Colour = Colour::WHITE;
pub const AMBER: Colour = Colour::hex(0xffc83c);
pub const CYAN: Colour = Colour::hex(0x50e8ff);
const GREEN: Colour = Colour::hex(0x6cf08c);
pub const RED: Colour = Colour::hex(0xff6454);
/// The background of a panel.
pub const PLATE: Colour = Colour::hex(0x1c2444);
/// A segment of a gauge that is not lit.
const UNLIT: Colour = Colour::hex(0x465070);

pub fn draw(pen: &mut Pen, hud: &Hud) {
    match hud.seconds_left {
        Some(seconds) => draw_time_left(pen, seconds, hud.time_ms),
        None => draw_race_time(pen, hud.time_ms),
    }

    if let Some(route) = hud.route {
        route_map::draw(pen, route);
    } else if let Some(score) = hud.score {
        let style = TextStyle::left(2.0, WHITE);
        pen.write(vec2(MARGIN, MARGIN), style, hud.measure.show(score));
    } else {
        draw_progress(pen, hud);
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
        Medal::Gold => Colour::hex(0xffd23c),
        Medal::Silver => Colour::hex(0xdce6f5),
        Medal::Bronze => Colour::hex(0xf09a5a),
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

/// A clock that runs down, with the time so far in small figures beside it.
fn draw_time_left(pen: &mut Pen, seconds: u32, time_ms: u32) {
    let middle = pen.size().x / 2.0;
    let colour = clock_colour(seconds);
    pen.write(
        vec2(middle, MARGIN - 4.0),
        TextStyle::centred(4.0, colour),
        seconds,
    );

    // A third digit needs more room.
    let gap = if seconds < 100 { 40.0 } else { 54.0 };
    let elapsed = Measure::Time.show(time_ms);
    pen.write(
        vec2(middle + gap, MARGIN),
        TextStyle::left(1.0, WHITE),
        elapsed,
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

/// The place, the lap and the gates passed, each only in a race where it can change.
fn draw_progress(pen: &mut Pen, hud: &Hud) {
    let mut y = MARGIN;
    let mut draw_counter = |label: &str, colour: Colour, count: u32, total: u32| {
        pen.write(vec2(MARGIN, y), TextStyle::left(1.0, colour), label);
        let style = TextStyle::left(2.0, WHITE);
        pen.write(
            vec2(MARGIN, y + 11.0),
            style,
            format_args!("{count}/{total}"),
        );
        y += 36.0;
    };

    let [place, racers] = hud.places.unwrap_or_default();
    if racers > 1 {
        draw_counter("PLACE", GREEN, place, racers);
    }
    let [lap, laps] = hud.laps;
    if laps > 1 {
        draw_counter("LAP", AMBER, lap, laps);
    }
    let [passed, gates] = hud.checkpoints;
    if gates > 0 {
        draw_counter("GATES", CYAN, passed, gates);
    }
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
            let colour = if seconds_behind > 0.0 { RED } else { GREEN };
            let style = TextStyle::right(1.0, colour);
            pen.write(anchor, style, format_args!("{label} {seconds_behind:+.2}"));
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
        let colour = if split.time_ms <= ghost_ms {
            GREEN
        } else {
            RED
        };
        let gap = Measure::Time.show_difference(split.time_ms, ghost_ms);
        pen.write(anchor, TextStyle::centred(size, colour), gap);
    } else {
        let time = Measure::Time.show(split.time_ms);
        pen.write(anchor, TextStyle::centred(size, CYAN), time);
    }
}
