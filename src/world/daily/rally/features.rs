//! What a driver meets on a daily rally's straights.

use std::ops::Range;

use bevy::math::DVec2;

use super::{
    circuit::LAUNCH_METRES,
    plan::{Plan, Row},
};
use crate::{
    content::{Side, planar::Ground, rally::map::Body},
    world::{daily::random::Choose, rng::Rng},
};

/// The straight road that a feature needs.
const FEATURE_METRES: f64 = 34.0;
/// A longer straight holds more than one.
const MAX_FEATURE_METRES: usize = 76;
/// A leap also needs room to land and brake.
const LEAP_METRES: f64 = 58.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Leap,
    Ford,
    Boost,
    Slick,
    Village,
}

/// Gives each straight that has room a feature, from the longest down.
pub fn add(plan: &mut Plan, favoured: Feature, rng: &mut Rng) {
    use Feature::*;
    let mut others = vec![Leap, Ford, Boost, Slick, Village];
    others.retain(|&feature| feature != favoured);
    rng.shuffle(&mut others);
    let features = others.into_iter().flat_map(|other| [favoured, other]);

    for (straight, feature) in free_straights(plan).iter().zip(features) {
        let middle = straight.start.midpoint(straight.end);
        match feature {
            Leap if length(straight) >= LEAP_METRES => add_leap(plan, middle - 10.0, rng),
            Leap => add_ramp(plan, straight.start + 12.0, 0.7),
            Ford => add_ford(plan, middle, rng),
            Boost => add_pad(plan, Ground::Boost, straight.start + 10.0, 4.0, rng),
            Slick => add_pad(plan, plan.setting.slick, middle, 8.0, rng),
            Village => add_village(plan, straight),
        }
    }
}

fn length(stretch: &Range<f64>) -> f64 {
    stretch.end - stretch.start
}

/// The straights that are long enough and clear of the start and the bridge, longest first.
fn free_straights(plan: &Plan) -> Vec<Range<f64>> {
    let mut straights = Vec::new();
    for leg in &plan.circuit.legs {
        let metres: Vec<f64> = (leg.straight.start as i32..leg.straight.end as i32)
            .map(f64::from)
            .collect();
        let is_in_use = |&metres: &f64| metres < LAUNCH_METRES || plan.is_at_crossing(metres);
        let parts = metres.split(is_in_use);
        for part in parts.flat_map(|part| part.chunks(MAX_FEATURE_METRES)) {
            if let [start, .., end] = *part
                && end - start >= FEATURE_METRES
            {
                straights.push(start..end);
            }
        }
    }
    straights.sort_by(|a, b| length(b).total_cmp(&length(a)));
    straights
}

fn add_ramp(plan: &mut Plan, lip: f64, height: f64) {
    let along = plan.along(lip);
    plan.pieces.push(format!(
        "Ramp(along: {along:.2}, length: 9, height: {height})"
    ));
}

/// A ramp before a chasm, with a fenced causeway for a car that falls short.
fn add_leap(plan: &mut Plan, lip: f64, rng: &mut Rng) {
    add_ramp(plan, lip, rng.whole(11..=15) / 10.0);
    let chasm = cross_road(plan, lip + 14.0, 22.0, rng);
    plan.add_band("Chasm(", &chasm, 22.0);
    let fence = Row {
        model: &plan.setting.fence,
        side: None,
        gap: 2.5,
        every: 3.0,
        body: Body::Fence,
    };
    plan.add_row(&(lip - 6.0..lip + 34.0), fence);
}

/// A stream over the road.
fn add_ford(plan: &mut Plan, metres: f64, rng: &mut Rng) {
    let width = rng.whole(7..=10);
    let stream = cross_road(plan, metres, width, rng);
    plan.add_patch(Ground::Water, &stream, width);
}

/// Takes the land for a winding band across the road, which stops short of the road's other parts.
fn cross_road(plan: &mut Plan, metres: f64, width: f64, rng: &mut Rng) -> Vec<DVec2> {
    let pose = plan.circuit.pose(metres);
    let mut points = vec![pose.at];
    for side in Side::BOTH {
        points.reverse();
        for step in 1..=4 {
            let at = pose.beside(side, 13.0 * f64::from(step)) + pose.ahead * rng.whole(-3..=3);
            if plan.room_from_other_parts(at, metres) < width / 2.0 + 12.0 {
                break;
            }
            points.push(at);
        }
    }
    for &at in &points {
        plan.take(at, width / 2.0 + 4.0);
    }
    points
}

/// A strip of another surface on one half of the road, to aim for or to steer round.
fn add_pad(plan: &mut Plan, surface: Ground, metres: f64, width: f64, rng: &mut Rng) {
    let side = rng.side();
    let ends = [metres - 5.0, metres + 5.0].map(|end| {
        let pose = plan.circuit.pose(end);
        pose.beside(side, plan.half_width / 2.0)
    });
    plan.add_patch(surface, &ends, width);
}

/// A paved street between houses.
fn add_village(plan: &mut Plan, street: &Range<f64>) {
    plan.paved.push(street.start - 8.0..street.end);
    let house = &plan.setting.house;
    for metres in (street.start as i32 + 4..street.end as i32).step_by(17) {
        let pose = plan.circuit.pose(metres.into());
        for side in Side::BOTH {
            let at = pose.beside(side, plan.half_width + house.radius + 7.0);
            if plan.is_free(at, house.radius, 6.0) {
                plan.add_prop(house, at, pose.at - at);
            }
        }
    }
}
