//! Reads the straight stretches of street out of a city's `streets`, or out of the size of its `plan`.

use bevy::math::{DVec2, IVec2, UVec2};

use super::CrossSection;
use crate::{
    content::{
        Result, Source,
        city::{map::City, street::StreetKind},
    },
    world::origin::Origin,
};

/// From one street of a grid to the next, in metres.
pub const PITCH: f64 = 64.0;
const MAX_STRETCHES: usize = 1024;

/// A straight run of street, through any number of junctions.
pub struct Stretch {
    /// In whole metres.
    pub ends: [DVec2; 2],
    pub kind: StreetKind,
    pub origin: Origin,
}

/// The middle of the junction of a grid with this column and row.
pub fn grid_junction(number: IVec2) -> DVec2 {
    number.as_dvec2() * PITCH + CrossSection::of(StreetKind::Road).frontage
}

/// There is at least one.
pub fn stretches(city: &City, source: &Source) -> Result<Vec<Stretch>> {
    if city.streets.is_empty() {
        grid(city, source)
    } else if city.plan.is_empty() {
        drawn(city, source)
    } else {
        Err(source.error_at_field("plan", "a city has a `plan` or `streets`, but not both"))
    }
}

fn grid(city: &City, source: &Source) -> Result<Vec<Stretch>> {
    let plan = city.plan_letters();
    let columns = plan.first().map_or(0, Vec::len);
    if !(2..=31).contains(&columns) || plan.iter().any(|row| row.len() != columns) {
        return Err(source.error_at_field(
            "plan",
            "`plan` needs 2 to 31 rows, all with the same number of letters, from 2 to 31",
        ));
    }

    let last = IVec2::new(columns as i32, plan.len() as i32);
    let rows = (0..=last.y).map(|row| [IVec2::new(0, row), last.with_y(row)]);
    let columns = (0..=last.x).map(|column| [IVec2::new(column, 0), last.with_x(column)]);
    let stretch = |ends: [IVec2; 2]| Stretch {
        ends: ends.map(grid_junction),
        kind: StreetKind::Road,
        origin: Origin::Field("plan"),
    };
    Ok(rows.chain(columns).map(stretch).collect())
}

fn drawn(city: &City, source: &Source) -> Result<Vec<Stretch>> {
    let mut stretches = Vec::new();
    for (index, street) in city.streets.iter().enumerate() {
        let origin = Origin::Entry("streets", index);
        if street.points.len() < 2 {
            return Err(origin.error(source, "a street needs two `points` or more"));
        }
        for ends in street.points.array_windows() {
            let [from, to] = ends.map(|end| UVec2::from(end).as_dvec2());
            let run = (to - from).abs();
            let is_on_compass = run.min_element() == 0.0 || run.x == run.y;
            if from == to || !is_on_compass {
                let [from, to] = [from, to].map(describe);
                let message =
                    format!("the street from {from} to {to} must run straight or at 45 degrees");
                return Err(origin.error(source, message));
            }
            if stretches.len() == MAX_STRETCHES {
                let message = format!("a city has at most {MAX_STRETCHES} stretches of street");
                return Err(origin.error(source, message));
            }
            stretches.push(Stretch {
                ends: [from, to],
                kind: street.kind,
                origin,
            });
        }
    }
    Ok(stretches)
}

/// A place, as an error gives it.
pub fn describe(at: DVec2) -> String {
    format!("({:.0}, {:.0})", at.x, at.y)
}
