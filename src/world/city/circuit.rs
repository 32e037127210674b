//! Builds a kart circuit from its middle line.

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use super::{
    builder::TownBuilder,
    octagon::{Octagon, is_on_compass},
    strokes::{Cap, Paint},
    trackside,
};
use crate::{
    content::{Colour, Result, Source, city::map::Circuit},
    world::{arena::lap_gates, gate::Gate, origin::Origin, route::Route},
};

const KERB_METRES: f32 = 0.75;
const STRIPE_METRES: f32 = 2.0;
const WALL_METRES: f32 = 0.75;
/// How far the route keeps from a walled track's walls.
const WALL_CLEARANCE_METRES: f64 = 0.6;
/// On a track with no walls, a corner is rounded from up to this far before it.
const ROUNDING_METRES: f64 = 30.0;
/// The least gap between the track and the fence.
const FENCE_GAP_METRES: f32 = 2.0;
/// The first stretch must be long enough for the starting grid.
const GRID_METRES: f32 = 40.0;
const MAX_METRES: f32 = 10_000.0;
const CHECKPOINTS: usize = 3;
const START_LINE_ROWS: i32 = 3;

pub fn build(builder: &mut TownBuilder, circuit: &Circuit) -> Result<(Route, Vec<Gate>)> {
    let corners: Vec<Vec2> = circuit.points.iter().copied().map(Vec2::from).collect();
    check(circuit, &corners, builder.source)?;
    let route = route_round(circuit, &corners);

    builder.pieces("under", &circuit.under)?;
    builder.origin = Origin::Field("size");
    builder.fence(Vec2::ZERO, size_in_metres(circuit))?;
    if is_walled(circuit) {
        builder.origin = Origin::Field("walls");
        raise_walls(builder, circuit, &corners)?;
    }

    builder.origin = Origin::Field("points");
    if let Some(road) = &circuit.road {
        let road = builder.paint(road)?;
        let line: Vec<Vec2> = if is_walled(circuit) {
            corners.clone()
        } else {
            let points = route.points.iter();
            points.map(|point| point.position.xz().as_vec2()).collect()
        };
        lay_track(builder, circuit, &line, road);
        lay_start_line(builder, [corners[0], corners[1]], circuit.width);
    }
    builder.pieces("pieces", &circuit.pieces)?;
    trackside::plant(builder, circuit, &route)?;

    let gate_margin = if is_walled(circuit) { 2.6 } else { 8.0 };
    let gates = lap_gates(&route, CHECKPOINTS, gate_margin);
    Ok((route, gates))
}

pub fn size_in_metres(circuit: &Circuit) -> Vec2 {
    Vec2::from(circuit.size.map(|side| side as f32))
}

fn is_walled(circuit: &Circuit) -> bool {
    !circuit.walls.is_empty()
}

/// The two ends of each side of a closed line.
fn stretches(corners: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

/// Corners are rounded fully, or only as far as walls allow.
fn route_round(circuit: &Circuit, corners: &[Vec2]) -> Route {
    let corners: Vec<DVec2> = corners.iter().map(|corner| corner.as_dvec2()).collect();
    let width = f64::from(circuit.width);
    if is_walled(circuit) {
        let half_width = width / 2.0 - WALL_CLEARANCE_METRES;
        Route::rounding(&corners, 0.45 * width, half_width, true)
    } else {
        Route::rounding(&corners, ROUNDING_METRES, width / 2.0, true)
    }
}

fn check(circuit: &Circuit, corners: &[Vec2], source: &Source) -> Result<()> {
    if corners.len() < 3 || corners[0].distance(corners[1]) < GRID_METRES {
        return Err(source.error_at_field(
            "points",
            "`points` needs three corners or more, the first two at least 40 m apart for the grid",
        ));
    }
    let metres: f32 = stretches(corners).map(|[from, to]| from.distance(to)).sum();
    if metres > MAX_METRES {
        let message = format!("the track is longer than the limit of {MAX_METRES} m");
        return Err(source.error_at_field("points", message));
    }

    for (index, [from, to]) in stretches(corners).enumerate() {
        let to_fence = from.min(size_in_metres(circuit) - from).min_element();
        let fault = if to_fence < circuit.width / 2.0 + FENCE_GAP_METRES {
            "is too near the edge of `size`, or beyond it"
        } else if from.distance(to) < 1.0 {
            "is the same as the next"
        } else if is_walled(circuit) && !is_on_compass(from, to) {
            "must lead straight or at 45 degrees to the next, since the track has walls"
        } else {
            continue;
        };
        let message = format!("point {}, {:?}, {fault}", index + 1, (from.x, from.y));
        return Err(source.error_at_entry("points", index, message));
    }
    Ok(())
}

/// Raises a solid band a little wider than the track, and then cuts the track out of it.
fn raise_walls(builder: &mut TownBuilder, circuit: &Circuit, corners: &[Vec2]) -> Result<()> {
    builder.without_shadows(|builder| {
        stretches(corners).try_for_each(|[from, to]| {
            let area = Octagon::line(from, to, circuit.width + 2.0 * WALL_METRES);
            builder.wall(area, &circuit.walls, 0.0, circuit.cap)
        })
    })?;
    for [from, to] in stretches(corners) {
        builder.clear(Octagon::line(from, to, circuit.width));
    }
    Ok(())
}

/// Paints the kerbs' stripes across the whole width, and then the road over their middle.
fn lay_track(builder: &mut TownBuilder, circuit: &Circuit, line: &[Vec2], road: Paint) {
    let mut kerb_width = circuit.width;
    if is_walled(circuit) {
        kerb_width += 2.0 * WALL_METRES;
    }
    let mut stripe = 0;
    for [from, to] in stretches(line) {
        let count = (from.distance(to) / STRIPE_METRES).round().max(1.0);
        // Each stripe's round end fills the outside of a bend, and the next covers the rest of it.
        for step in 0..count as u32 {
            let ends = [step, step + 1].map(|step| from.lerp(to, step as f32 / count));
            let paint = Paint::Plain(circuit.kerbs[stripe % 2]);
            builder.capped_band(ends, kerb_width, paint.on_tarmac(), Cap::Square);
            stripe += 1;
        }
    }
    for ends in stretches(line) {
        builder.band(ends, circuit.width - 2.0 * KERB_METRES, road.on_tarmac());
    }
}

/// Chequers of one metre, halfway along a stretch.
fn lay_start_line(builder: &mut TownBuilder, [from, to]: [Vec2; 2], width: f32) {
    let middle = from.midpoint(to);
    let ahead = (to - from).normalize();
    let columns_a_side = (width / 2.0 - KERB_METRES) as i32;
    for column in -columns_a_side..columns_a_side {
        for row in 0..START_LINE_ROWS {
            let at = middle + ahead.perp() * (column as f32 + 0.5) + ahead * (row as f32 - 0.5);
            let colour = if (column + row) % 2 == 0 {
                Colour::WHITE
            } else {
                Colour::hex(0x181c30)
            };
            let square = Octagon::rect(at - 0.5, Vec2::ONE, 0.0);
            builder.floor(square, Paint::Plain(colour).on_tarmac());
        }
    }
}
