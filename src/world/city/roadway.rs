//! Paints a city's streets: their surfaces, their markings and the tram's rails.

use bevy::math::DVec2;

use super::{
    builder::TownBuilder,
    convex::{ConvexPolygon, Segment},
    octagon::Octagon,
    streets::{Link, Streets, lanes::Turn, reverse},
    strokes::Paint,
};
use crate::content::{Colour, Name, Result, city::street::StreetKind};

/// All lengths here are in metres. This is the pavement round the edge of the city.
const PROMENADE: f64 = 4.0;
const CROSSING_LENGTH: f64 = 3.0;
/// From the mouth of a street to where the markings down its middle begin.
const MIDDLE_MARKINGS_FROM: f64 = 8.0;
const HALF_GAUGE: f64 = 0.75;

const DASH_COLOUR: Colour = Colour::hex(0xf0c840);
const CROSSING_COLOUR: Colour = Colour::hex(0xe8e8e0);
const RAIL_COLOUR: Colour = Colour::hex(0x30303c);

pub fn paint(builder: &mut TownBuilder, streets: &Streets) -> Result<()> {
    let quay = builder.paint(&Name::like("city_quay"))?;
    let road = builder.paint(&Name::like("city_road"))?;
    fill(builder, &streets.boundary, quay);
    fill(builder, &streets.boundary.inset(PROMENADE), road);
    cobble_alleys(builder, streets, road)?;

    for (id, link) in streets.links.iter().enumerate().step_by(2) {
        if !link.has_traffic() {
            continue;
        }
        builder.origin = link.origin;
        let far_mouth = link.line.length - streets.links[reverse(id)].mouth_metres;
        let between = link.line.part(link.mouth_metres, far_mouth);
        paint_crossings(builder, link, between);

        let middle = between.part(MIDDLE_MARKINGS_FROM, between.length - MIDDLE_MARKINGS_FROM);
        match link.kind {
            StreetKind::Avenue => paint_reservation(builder, middle, quay),
            _ => paint_dashes(builder, middle),
        }
    }
    paint_rails(builder, streets);
    Ok(())
}

pub fn fill(builder: &mut TownBuilder, area: &ConvexPolygon, paint: Paint) {
    if let Some(area) = Octagon::around(area) {
        builder.floor(area, paint.on_tarmac());
    }
}

/// The streets with traffic are then laid again, over the alleys' ends.
fn cobble_alleys(builder: &mut TownBuilder, streets: &Streets, road: Paint) -> Result<()> {
    let one_way = || streets.links.iter().step_by(2);
    if one_way().all(Link::has_traffic) {
        return Ok(());
    }
    let cobbles = builder.paint(&Name::like("city_alley"))?;
    let alleys = one_way().filter(|link| !link.has_traffic());
    for link in alleys.chain(one_way().filter(|link| link.has_traffic())) {
        let paint = if link.has_traffic() { road } else { cobbles };
        let [from, to] = [link.line.start, link.line.end()].map(|end| end.as_vec2());
        let area = Octagon::line(from, to, 2.0 * link.section().kerb as f32);
        builder.origin = link.origin;
        builder.floor(area, paint.on_tarmac());
    }
    Ok(())
}

/// One at each end of the part of a street that lies between its junctions.
fn paint_crossings(builder: &mut TownBuilder, link: &Link, between: Segment) {
    const FROM_MOUTH: f64 = 0.5;
    const STRIPE_PITCH: f64 = 1.5;

    let stripes = (2.0 * link.section().kerb / STRIPE_PITCH) as u32;
    for start in [FROM_MOUTH, between.length - FROM_MOUTH - CROSSING_LENGTH] {
        let crossing = between.part(start, start + CROSSING_LENGTH);
        for stripe in 0..stripes {
            let aside = STRIPE_PITCH * (f64::from(stripe) - f64::from(stripes - 1) / 2.0);
            let area = crossing.offset(aside).widened(STRIPE_PITCH / 2.0);
            fill(builder, &area, Paint::Plain(CROSSING_COLOUR));
        }
    }
}

fn paint_dashes(builder: &mut TownBuilder, middle: Segment) {
    const DASH: f64 = 4.0;

    let count = ((middle.length + DASH) / (2.0 * DASH)) as u32;
    let first = (middle.length + DASH) / 2.0 - DASH * f64::from(count);
    for dash in 0..count {
        let start = first + 2.0 * DASH * f64::from(dash);
        let area = middle.part(start, start + DASH).widened(0.25);
        fill(builder, &area, Paint::Plain(DASH_COLOUR));
    }
}

/// The paved strip down an avenue, which a cab can drive on.
fn paint_reservation(builder: &mut TownBuilder, middle: Segment, paving: Paint) {
    if middle.length > 4.0 {
        let edge = middle.widened(3.0).bevelled(0.7);
        fill(builder, &edge, Paint::Plain(CROSSING_COLOUR));
        fill(builder, &edge.inset(0.25), paving);
    }
}

fn paint_rails(builder: &mut TownBuilder, streets: &Streets) {
    const PIECES_PER_TURN: u32 = 10;

    let line = &streets.tram_line;
    for (&link, &next) in line.iter().zip(line.iter().cycle().skip(1)) {
        let link = &streets.links[link];
        let turn = Turn::between(link, &streets.links[next]);
        let on_turn = |piece: u32| -> DVec2 {
            turn.point(turn.length * f64::from(piece) / f64::from(PIECES_PER_TURN))
        };
        let curve =
            (0..PIECES_PER_TURN).map(|piece| Segment::between(on_turn(piece), on_turn(piece + 1)));
        for piece in curve.chain([link.lane]) {
            for rail in [-HALF_GAUGE, HALF_GAUGE].map(|aside| piece.offset(aside)) {
                let ends = [rail.start, rail.end()].map(|end| end.as_vec2());
                builder.band(ends, 0.25, Paint::Plain(RAIL_COLOUR).on_tarmac());
            }
        }
    }
}
