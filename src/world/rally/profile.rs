//! The road's profile on terrain: its elevation and its camber at each station.

use std::f64::consts::TAU;

use bevy::math::DVec2;

use super::road::Road;
use crate::{
    content::{
        Result, Source,
        rally::map::{Piece, Rally},
    },
    world::route::SPACING,
};

/// The steepest that a road may climb, crests apart.
const STEEPEST: f64 = 0.3;
/// Changes of grade and camber are rounded by so many passes of a box filter, which reaches so many stations each way.
const SMOOTHING_PASSES: usize = 3;
const SMOOTHING_STATIONS: isize = 4;

pub struct Profile {
    pub elevations: Vec<f64>,
    /// The rise for each metre to the right.
    pub cross_slopes: Vec<f64>,
}

impl Profile {
    /// The elevation that the map's points give each station, if any of them gives one.
    pub fn planned_elevations(map: &Rally, road: &Road) -> Option<Vec<f64>> {
        interpolate(road, map.points.iter().map(|point| point.elevation))
    }

    /// Smooths the elevations, and adds the map's camber and crests.
    pub fn new(map: &Rally, road: &Road, elevations: Vec<f64>, source: &Source) -> Result<Self> {
        let cross_slopes = (0..map.points.len()).map(|index| Some(cross_slope(map, road, index)));
        let mut profile = Self {
            elevations: smooth(road, elevations),
            cross_slopes: smooth(road, interpolate(road, cross_slopes).unwrap_or_default()),
        };
        profile.check_grades(road, source)?;
        for piece in &map.pieces {
            if let Piece::Crest {
                along,
                length,
                height,
            } = *piece
            {
                profile.add_crest(road, road.metres(along), length, height);
            }
        }
        Ok(profile)
    }

    /// A raised cosine, with its top so many metres along the road.
    fn add_crest(&mut self, road: &Road, top_metres: f64, length: f64, height: f64) {
        let first = ((top_metres - length / 2.0) / SPACING).ceil() as isize;
        let last = ((top_metres + length / 2.0) / SPACING).floor() as isize;
        for station in first..=last {
            if road.route.closed || (0..road.stations() as isize).contains(&station) {
                let turns = (station as f64 * SPACING - top_metres) / length;
                let rise = height * (1.0 + libm::cos(TAU * turns)) / 2.0;
                self.elevations[road.route.ahead(0, station)] += rise;
            }
        }
    }

    fn check_grades(&self, road: &Road, source: &Source) -> Result<()> {
        for (index, elevation) in self.elevations.iter().enumerate() {
            let grade = (self.elevations[road.route.ahead(index, 1)] - elevation).abs() / SPACING;
            if grade > STEEPEST {
                let DVec2 { x, y } = road.station(index).at;
                let message = format!(
                    "the road's slope at ({x:.0}, {y:.0}) is past the limit of {:.0}%; change the `elevation` of the points there",
                    100.0 * STEEPEST
                );
                return Err(source.error_at_word("points", message));
            }
        }
        Ok(())
    }
}

/// A point's camber raises the outside of its turn.
fn cross_slope(map: &Rally, road: &Road, point: usize) -> f64 {
    let station = (road.metres(point as f64) / SPACING) as usize;
    let [before, after] = [-3, 3].map(|step| road.station(road.route.ahead(station, step)).ahead);
    let turns_right = before.perp_dot(after).signum();
    -turns_right * libm::tan(map.points[point].camber.to_radians())
}

/// A value for each station, in straight lines between those of the control points that have one.
fn interpolate(road: &Road, values: impl Iterator<Item = Option<f64>>) -> Option<Vec<f64>> {
    // Each is the metres along the road, and the value there.
    let mut knots: Vec<DVec2> = (0_u32..)
        .zip(values)
        .filter_map(|(point, value)| Some(DVec2::new(road.metres(point.into()), value?)))
        .collect();
    let first = *knots.first()?;
    let last = *knots.last()?;
    // A circuit goes on round to its first knot, and a stage stays level beyond its own.
    let length = DVec2::X * (road.length() + SPACING);
    if road.route.closed {
        knots.insert(0, last - length);
        knots.push(first + length);
    } else {
        knots.insert(0, first - length);
        knots.push(last + length);
    }

    let value_at = |station: usize| {
        let metres = station as f64 * SPACING;
        let next = knots.partition_point(|knot| knot.x <= metres);
        let from = knots[next - 1];
        let to = knots[next];
        from.y + (to.y - from.y) * (metres - from.x) / (to.x - from.x)
    };
    Some((0..road.stations()).map(value_at).collect())
}

fn smooth(road: &Road, mut values: Vec<f64>) -> Vec<f64> {
    for _ in 0..SMOOTHING_PASSES {
        let mean_round = |index: usize| {
            let steps = -SMOOTHING_STATIONS..=SMOOTHING_STATIONS;
            let sum: f64 = steps
                .map(|step| values[road.route.ahead(index, step)])
                .sum();
            sum / (2 * SMOOTHING_STATIONS + 1) as f64
        };
        values = (0..values.len()).map(mean_round).collect();
    }
    values
}
