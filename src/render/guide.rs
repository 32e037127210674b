//! The parts of the HUD that show the way: the highway's signposts, the minimap, the direction
//! arrow, and the taxi's fare. Positions and sizes are in the units of a [`Pen`].

use bevy::math::{DVec2, Vec2, vec2};

use super::{
    hud::{AMBER, GREEN, MARGIN, PLATE, RED, WHITE},
    text::{OUTLINE, Pen, TextStyle},
};
use crate::{
    content::Colour,
    scene::guide::{Arrow, Guide, RideInfo},
    world::city::convex::{ConvexPolygon, Segment},
};

/// Draws the names of the stages at a fork, and of the stage that has just begun.
pub fn draw_signposts(pen: &mut Pen, [left, begun, right]: [Option<&str>; 3]) {
    const TOP: f32 = 68.0;
    /// From the middle of the frame to each fork's name.
    const GAP: f32 = 24.0;

    let middle = pen.size().x / 2.0;
    if let Some(name) = left {
        let style = TextStyle::right(2.0, AMBER);
        pen.write(vec2(middle - GAP, TOP), style, format_args!("< {name}"));
    }
    if let Some(name) = begun {
        pen.write(vec2(middle, TOP), TextStyle::centred(2.0, WHITE), name);
    }
    if let Some(name) = right {
        let style = TextStyle::left(2.0, AMBER);
        pen.write(vec2(middle + GAP, TOP), style, format_args!("{name} >"));
    }
}

/// Draws the guide of a city or a rally. One with no map draws nothing.
pub fn draw(pen: &mut Pen, guide: &Guide) {
    if guide.has_minimap() {
        draw_directions(pen, guide);
        draw_fare(pen, guide);
    }
}

/// Draws the parts of a guide that have no words.
pub fn draw_directions(pen: &mut Pen, guide: &Guide) {
    draw_minimap(pen, guide);
    draw_arrow(pen, guide);
}

/// At the bottom left: the roads, the way to go, and a dot for each car or fare.
fn draw_minimap(pen: &mut Pen, guide: &Guide) {
    const SIDE: f32 = 76.0;
    const PADDING: f32 = 3.0;
    const ROAD_COLOUR: Colour = Colour::hex(0x7c88b0);
    const ROAD_WIDTH: f32 = 1.4;
    const ROUTE_WIDTH: f32 = 2.5;

    let top_left = vec2(MARGIN, pen.size().y - MARGIN - SIDE);
    let route_colour = guide.arrow.map_or(WHITE, |arrow| arrow.colour);
    let to_screen = |point: Vec2| top_left + PADDING + point * (SIDE - 2.0 * PADDING);

    pen.bar(top_left, Vec2::splat(SIDE), PLATE);

    if let Some(map) = &guide.moving_map {
        let inside = to_screen(Vec2::ZERO);
        pen.bar(inside, to_screen(Vec2::ONE) - inside, map.background);
        for area in map.areas_in_view() {
            let corners = area.outline.corners.iter().map(|&at| map.locate(at));
            fill_in_window(pen, &corners.collect(), area.colour, to_screen);
        }
        for &[from, to] in guide.way.array_windows() {
            let line = Segment::between(from.as_dvec2(), to.as_dvec2());
            let width = f64::from(ROUTE_WIDTH / SIDE);
            let capped = line.part(-width / 2.0, line.length + width / 2.0);
            fill_in_window(pen, &capped.widened(width), route_colour, to_screen);
        }
    }
    for ends in guide.chart {
        let ends = ends.map(|end| end.clamp(Vec2::ZERO, Vec2::ONE));
        pen.line(ends.map(to_screen), ROAD_WIDTH, ROAD_COLOUR);
    }
    // What is off the map stays on its edge.
    for dot in &guide.dots {
        let at = dot.at.clamp(Vec2::ZERO, Vec2::ONE);
        pen.square(to_screen(at), dot.size, dot.colour);
    }
}

/// Fills the part of a polygon that lies within the minimap, as a fan of quads.
fn fill_in_window(
    pen: &mut Pen,
    polygon: &ConvexPolygon,
    colour: Colour,
    to_screen: impl Fn(Vec2) -> Vec2,
) {
    let inside = polygon.slice(DVec2::X, 0.0, 1.0).slice(DVec2::Y, 0.0, 1.0);
    let last = inside.corners.len().saturating_sub(1);
    for second in (1..last).step_by(2) {
        let quad = [0, second, second + 1, (second + 2).min(last)];
        pen.quad(
            quad.map(|index| to_screen(inside.corners[index].as_vec2())),
            colour,
        );
    }
}

fn draw_arrow(pen: &mut Pen, guide: &Guide) {
    /// The arrow, pointing up. Its head is a triangle: a quad with a repeated corner.
    const HEAD: [Vec2; 4] = [
        vec2(0.0, -18.0),
        vec2(15.0, 0.0),
        vec2(-15.0, 0.0),
        vec2(-15.0, 0.0),
    ];
    const SHAFT: [Vec2; 4] = [
        vec2(-6.0, -1.0),
        vec2(6.0, -1.0),
        vec2(6.0, 14.0),
        vec2(-6.0, 14.0),
    ];
    /// It is squashed after it is turned, so that it seems to lie flat.
    const FORESHORTENING: Vec2 = vec2(1.0, 0.75);
    /// Its outline is a larger copy behind it.
    const OUTLINE_SCALE: f32 = 1.22;

    let Some(Arrow { angle, colour }) = guide.arrow else {
        return;
    };
    let y = if guide.is_arrow_low {
        pen.size().y - 26.0
    } else {
        62.0
    };
    let centre = vec2(pen.size().x / 2.0, y);
    let rotation = Vec2::from_angle(angle);

    for (scale, colour) in [(OUTLINE_SCALE, OUTLINE), (1.0, colour)] {
        let to_screen = |corner: Vec2| centre + rotation.rotate(corner * scale) * FORESHORTENING;
        pen.quad(HEAD.map(to_screen), colour);
        pen.quad(SHAFT.map(to_screen), colour);
    }
}

/// At the top left: the shift's target, and the current ride's destination, patience and tips.
fn draw_fare(pen: &mut Pen, guide: &Guide) {
    if let Some(dollars) = guide.target {
        pen.write_on_plate(
            vec2(MARGIN, 30.0),
            AMBER,
            format_args!("EARN ${dollars} TO PASS"),
        );
    }

    let Some(RideInfo {
        destination,
        patience,
        tip_chain,
    }) = guide.ride
    else {
        return;
    };
    pen.write_on_plate(vec2(MARGIN, 43.0), WHITE, format_args!("TO {destination}"));

    draw_patience(pen, vec2(MARGIN, 56.0), patience);

    if tip_chain > 0 {
        pen.write_on_plate(vec2(MARGIN, 68.0), AMBER, format_args!("TIPS X{tip_chain}"));
    }
}

/// A fare's patience is a bar, so that the shift's clock is the only one. It turns red near its end.
pub fn draw_patience(pen: &mut Pen, top_left: Vec2, share: f32) {
    const SIZE: Vec2 = vec2(80.0, 6.0);
    const HURRY_SHARE: f32 = 0.25;

    let colour = if share < HURRY_SHARE { RED } else { GREEN };
    pen.bar(top_left, SIZE, PLATE);
    pen.bar(top_left, SIZE * vec2(share, 1.0), colour);
}
