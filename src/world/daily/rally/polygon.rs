//! A random polygon for a rally to follow.
//!
//! Random points are joined in a short tour by 2-opt, which leaves no crossing. Reversing part of
//! that tour makes a figure of eight.

use std::ops::Range;

use bevy::math::DVec2;

use crate::world::{daily::random::Choose, rng::Rng};

/// The side of the square map.
pub const MAP_METRES: i32 = 440;
/// The polygon's points keep this far from the map's edge, and this far from each other.
const MARGIN_METRES: i32 = 56;
const SPREAD_METRES: f64 = 62.0;

/// The points of a closed tour, in metres from the map's corner.
pub fn random(is_eight: bool, rng: &mut Rng) -> Vec<DVec2> {
    let count = 9 + rng.below(4);
    let mut points: Vec<DVec2> = Vec::new();
    while points.len() < count {
        let mut coordinate = || rng.whole(MARGIN_METRES..=MAP_METRES - MARGIN_METRES);
        let new = DVec2::new(coordinate(), coordinate());
        if points.iter().all(|old| old.distance(new) > SPREAD_METRES) {
            points.push(new);
        }
    }

    while let Some(run) = run_to_reverse(&points) {
        points[run].reverse();
    }
    if is_eight {
        points[..3 + rng.below(3)].reverse();
        points.rotate_left(rng.below(count));
    }
    points
}

/// A run of a tour's points whose reversal would shorten it.
fn run_to_reverse(points: &[DVec2]) -> Option<Range<usize>> {
    let count = points.len();
    let length = |a: usize, b: usize| points[a].distance(points[b % count]);
    (1..count)
        .flat_map(|start| (start + 2..=count).map(move |end| start..end))
        .find(|&Range { start, end }| {
            let now = length(start - 1, start) + length(end - 1, end);
            let reversed = length(start - 1, end - 1) + length(start, end);
            reversed < now - 1e-6
        })
}
