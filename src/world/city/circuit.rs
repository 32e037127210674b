//! Builds a kart circuit from its middle line.

use bevy::math::{DVec3, Vec2};

use super::{
    blocks::fence,
    octagon::Octagon,
    site::{Site, is_on_compass},
    strokes::Paint,
};
use crate::{
    content::{
        Colour, Result, Source,
        city::{map::Circuit, piece::Area},
        planar::Ground,
    },
    world::{arena::lap_gates, gate::Gate, route::Route},
};

const KERB_METRES: f32 = 0.75;
const WALL_METRES: f32 = 0.75;
const CHECKPOINTS: usize = 3;
const MAX_METRES: f32 = 10_000.0;

pub fn build(site: &mut Site, circuit: &Circuit) -> Result<(Route, Vec<Gate>)> {
    let corners: Vec<Vec2> = circuit.points.iter().copied().map(Vec2::from).collect();
    check(circuit, &corners, site.source)?;
    let is_walled = !circuit.walls.is_empty();
    // Corners are rounded fully, or only as far as walls allow.
    let width = f64::from(circuit.width);
    let (reach, half_width) = if is_walled {
        (0.45 * width, width / 2.0 - 0.6)
    } else {
        (30.0, width / 2.0)
    };
    let route = Route::rounding(
        &corners
            .iter()
            .map(|corner| corner.as_dvec2())
            .collect::<Vec<_>>(),
        reach,
        half_width,
        true,
    );
    circuit
        .under
        .iter()
        .try_for_each(|piece| site.piece(piece))?;
    fence(
        site,
        Vec2::ZERO,
        Vec2::from(circuit.size.map(|side| side as f32)),
    )?;
    if is_walled {
        let along = |width: f32| {
            stretches(&corners).map(move |[from, to]| {
                Octagon::of(Area::Line {
                    from: from.into(),
                    to: to.into(),
                    width,
                })
            })
        };
        let raise = |site: &mut Site| {
            along(circuit.width + 2.0 * WALL_METRES)
                .try_for_each(|area| site.wall(area, &circuit.walls, 0.0, circuit.cap).map(drop))
        };
        site.without_shadows(raise)?;
        along(circuit.width).for_each(|area| site.clear(area));
    }
    if let Some(road) = &circuit.road {
        let road = site.paint(road)?;
        let line: Vec<Vec2> = if is_walled {
            corners.clone()
        } else {
            route
                .points
                .iter()
                .map(|point| flat(point.position))
                .collect()
        };
        lay_track(site, circuit, &line, road);
        lay_start_line(
            site,
            corners[0].midpoint(corners[1]),
            (corners[1] - corners[0]).normalize(),
            circuit.width,
        );
    }
    circuit
        .pieces
        .iter()
        .try_for_each(|piece| site.piece(piece))?;

    let gates = lap_gates(&route, CHECKPOINTS, if is_walled { 2.6 } else { 8.0 });
    Ok((route, gates))
}

fn stretches(corners: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

fn flat(position: DVec3) -> Vec2 {
    Vec2::new(position.x as f32, position.z as f32)
}

fn check(circuit: &Circuit, corners: &[Vec2], source: &Source) -> Result<()> {
    let size = Vec2::from(circuit.size.map(|side| side as f32));
    if corners.len() < 3 || corners[0].distance(corners[1]) < 40.0 {
        return Err(source.error_at_field(
            "points",
            "`points` needs three corners or more, the first two at least 40 m apart for the grid",
        ));
    }
    if stretches(corners)
        .map(|[from, to]| from.distance(to))
        .sum::<f32>()
        > MAX_METRES
    {
        return Err(source.error_at_field(
            "points",
            format!("the track is longer than the limit of {MAX_METRES} m"),
        ));
    }
    for (number, [from, to]) in (1..).zip(stretches(corners)) {
        let fault = match () {
            () if from.min(size - from).min_element() < circuit.width / 2.0 + 2.0 => {
                "is too near the edge of `size`, or beyond it"
            }
            () if from.distance(to) < 1.0 => "is the same as the next",
            () if !circuit.walls.is_empty() && !is_on_compass(from, to) => {
                "must lead straight or at 45 degrees to the next, since the track has walls"
            }
            () => continue,
        };
        return Err(source.error_at_entry(
            "points",
            number - 1,
            format!("point {number}, {:?}, {fault}", (from.x, from.y)),
        ));
    }
    Ok(())
}

fn lay_track(site: &mut Site, circuit: &Circuit, line: &[Vec2], road: Paint) {
    let mut stripe = 0;
    for [from, to] in stretches(line) {
        let count = (from.distance(to) / 2.0).round().max(1.0);
        // Each stripe's round end is covered by the next, which leaves a slanted band at the edge.
        for step in 0..count as u32 {
            let ends = [step, step + 1].map(|step| from.lerp(to, step as f32 / count));
            site.band(
                ends,
                circuit.width + if circuit.walls.is_empty() { 0.0 } else { 1.5 },
                Paint::Plain(circuit.kerbs[stripe % 2]),
                Ground::Tarmac,
            );
            stripe += 1;
        }
    }
    stretches(line).for_each(|ends| {
        site.band(
            ends,
            circuit.width - 2.0 * KERB_METRES,
            road,
            Ground::Tarmac,
        )
    });
}

fn lay_start_line(site: &mut Site, middle: Vec2, ahead: Vec2, width: f32) {
    let across = (width / 2.0 - KERB_METRES) as i32;
    for (column, row) in (-across..across).flat_map(|column| (0..3).map(move |row| (column, row))) {
        let at = middle + ahead.perp() * (column as f32 + 0.5) + ahead * (row as f32 - 0.5);
        let colour = if (column + row) & 1 == 0 {
            Colour::WHITE
        } else {
            Colour::hex(0x181c30)
        };
        site.floor(
            Octagon::rect(at - 0.5, Vec2::ONE, 0.0),
            Paint::Plain(colour),
            Ground::Tarmac,
        );
    }
}
