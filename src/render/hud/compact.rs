//! The HUD of one view of a split screen. It shows less than the full HUD, so that its text can stay as large.
//!
//! ```text
//! place          clock          name
//! progress       split
//!                banner
//! boost or map                 speed
//! ```

use bevy::math::{Vec2, vec2};

use super::{
    AMBER, CYAN, GREEN, WHITE, banners, clock_colour, distance, draw_split, gauges, racecraft,
};
use crate::{
    content::medals::Measure,
    render::{
        guide,
        text::{Pen, TextStyle},
    },
    scene::{
        Scene, View,
        guide::Guide,
        hud::{Banner, DuelKind, Hud},
        standings::{Standing, ordinal},
    },
};

const MARGIN: f32 = 6.0;
const LINE_HEIGHT: f32 = 10.0;
/// In a narrow view, longer lines reach the item slot, so they go under it and its caption.
const UNDER_ITEM_SLOT: f32 = 58.0;
/// Banners, gauges and the minimap are those of a whole frame, made this much smaller.
const SHRINK: f32 = 0.62;

pub fn draw(pen: &mut Pen, scene: &Scene) {
    let Some(owner) = &scene.owner else { return };
    draw_name(pen, owner);
    let Some(hud) = &scene.hud else { return };

    let guide = match &scene.view {
        View::Stunt(_) => None,
        View::Highway(view) => {
            pen.zoomed(SHRINK, |pen| guide::draw_signposts(pen, view.signs));
            None
        }
        View::City(view) => Some(&view.guide),
        View::Rally(view) => Some(&view.guide),
    };
    let is_over = matches!(hud.banner, Some(Banner::Finish | Banner::TimeUp));
    let guide = guide.filter(|guide| guide.has_minimap() && !is_over);
    if let Some(guide) = guide {
        pen.zoomed(SHRINK, |pen| guide::draw_directions(pen, guide));
    }
    if let Some(boost) = hud.boost {
        pen.zoomed(SHRINK, |pen| gauges::draw_boost(pen, boost));
    }

    let below = draw_progress(pen, hud, owner, guide);
    pen.zoomed(SHRINK, |pen| {
        let top_left = vec2(MARGIN, below + 2.0) / SHRINK;
        super::passenger::draw(pen, top_left, &hud.passenger, scene.course);
    });
    // A fare's wish and shouts have the same place.
    if let Some(duel) = hud.duel
        && duel.kind != DuelKind::Chasing
        && hud.passenger.character.is_none()
        && hud.passenger.shout.is_none()
    {
        let top = hud.item_slot.map_or(below + 2.0, |_| UNDER_ITEM_SLOT);
        racecraft::draw_duel(pen, vec2(MARGIN, top), duel, scene.course);
    }
    if let Some(slot) = hud.item_slot {
        let left_of_clock = vec2(pen.size().x / 2.0 - 68.0, MARGIN - 2.0);
        racecraft::draw_item_slot(pen, left_of_clock, slot, scene.course);
    }
    // A rally's car can be anywhere along the top, so there the clock keeps to a corner.
    let is_rally = matches!(scene.view, View::Rally(_));
    let clock_x = if is_rally {
        pen.size().x - MARGIN - pen.text_width(1.5, "0:00.000") / 2.0
    } else {
        pen.size().x / 2.0
    };
    let clock_y = if is_rally { MARGIN + 18.0 } else { MARGIN };
    draw_clock(pen, hud, vec2(clock_x, clock_y));
    draw_speed(pen, hud);
    if let Some(split) = hud.split {
        draw_split(pen, vec2(clock_x, clock_y + 19.0), 1.0, split);
    }
    if let Some(banner) = hud.banner {
        draw_banner(pen, hud, banner, owner);
    }
    let under_banner = banners::anchor(pen, hud) + vec2(0.0, 19.0);
    pen.write(under_banner, TextStyle::centred(1.0, WHITE), hud.advice);
}

/// Over a stripe in the colour of the player's car.
fn draw_name(pen: &mut Pen, owner: &Standing) {
    let corner = vec2(pen.size().x - MARGIN, MARGIN);
    let width = pen.text_width(1.0, owner.name).max(16.0);
    pen.write(corner, TextStyle::right(1.0, WHITE), owner.name);
    pen.bar(
        corner + vec2(-width - 1.0, 10.0),
        vec2(width + 1.0, 3.0),
        owner.colour,
    );
}

/// The place, and under it whatever measures this race. Returns where they end.
fn draw_progress(pen: &mut Pen, hud: &Hud, owner: &Standing, guide: Option<&Guide>) -> f32 {
    let colour = if owner.place == 1 { AMBER } else { WHITE };
    pen.write(
        Vec2::splat(MARGIN),
        TextStyle::left(2.0, colour),
        ordinal(owner.place),
    );

    let mut anchor = vec2(MARGIN, MARGIN + 18.0);
    let mut line = |colour, text: std::fmt::Arguments| {
        pen.write(anchor, TextStyle::left(1.0, colour), text);
        anchor.y += LINE_HEIGHT;
    };
    let [lap, laps] = hud.laps;
    let [passed, gates] = hud.checkpoints;
    if let Some(route) = hud.route {
        line(
            CYAN,
            format_args!("STAGE {}/{}", route.current_row + 1, route.rows),
        );
    } else if let Some(score) = hud.score {
        line(GREEN, format_args!("{}", hud.measure.show(score)));
    } else if laps > 1 {
        line(AMBER, format_args!("LAP {lap}/{laps}"));
    } else if gates > 0 {
        line(CYAN, format_args!("GATES {passed}/{gates}"));
    } else if let Some(metres) = hud.metres_left {
        line(CYAN, format_args!("{}", distance(metres, hud)));
    }

    if let Some(ride) = guide.and_then(|guide| guide.ride.as_ref()) {
        line(WHITE, format_args!("TO {}", ride.destination));
        if ride.tip_chain > 0 {
            line(AMBER, format_args!("TIPS X{}", ride.tip_chain));
        }
        guide::draw_patience(pen, anchor + Vec2::Y, ride.patience);
        anchor.y += LINE_HEIGHT;
    }
    anchor.y
}

/// The seconds that are left, if they are running out, or else the time so far.
fn draw_clock(pen: &mut Pen, hud: &Hud, anchor: Vec2) {
    match hud
        .seconds_left
        .filter(|_| hud.banner != Some(Banner::Finish))
    {
        Some(seconds) => pen.write(
            anchor,
            TextStyle::centred(2.0, clock_colour(seconds)),
            seconds,
        ),
        None => pen.write(
            anchor,
            TextStyle::centred(1.5, WHITE),
            Measure::Time.show(hud.time_ms),
        ),
    }
}

fn draw_speed(pen: &mut Pen, hud: &Hud) {
    let corner = pen.size() - MARGIN;
    let (speed, unit) = gauges::speed_and_unit(hud);
    pen.write(
        corner - vec2(27.0, 14.0),
        TextStyle::right(2.0, WHITE),
        speed,
    );
    pen.write(corner - vec2(0.0, 7.0), TextStyle::right(1.0, WHITE), unit);
}

/// It leaves out the advice, which would be too small to read.
fn draw_banner(pen: &mut Pen, hud: &Hud, banner: Banner, owner: &Standing) {
    let bare = Hud {
        advice: Default::default(),
        ..*hud
    };
    pen.zoomed(SHRINK, |pen| banners::draw(pen, &bare, banner));

    if matches!(banner, Banner::Finish | Banner::TimeUp) {
        let anchor = banners::anchor(pen, hud) + vec2(0.0, 28.0);
        pen.write(anchor, TextStyle::centred(2.0, WHITE), ordinal(owner.place));
    }
}
