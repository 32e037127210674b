//! The way round a map, as evenly spaced points that computer drivers follow.

use bevy::math::{DVec2, DVec3};

use super::gate::Gate;
use crate::content::stunt::block::Material;

/// The distance between neighbouring points.
pub const SPACING: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub position: DVec3,
    pub up: DVec3,
    /// How far to each side of it a car may drive.
    pub half_width: f64,
    /// `None` in the air.
    pub surface: Option<Material>,
    pub pace_kmh: Option<f64>,
    /// The way has a rail on both sides.
    pub railed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub points: Vec<Waypoint>,
    /// The last point leads to the first.
    pub closed: bool,
}

impl Route {
    /// Joins unevenly spaced points with straight lines.
    pub fn through(corners: &[Waypoint], closed: bool) -> Self {
        let ends = corners
            .iter()
            .skip(1)
            .chain(corners.first().filter(|_| closed));
        let mut points = Vec::new();
        let mut along = 0.0;
        for (from, to) in corners.iter().zip(ends) {
            let length = from.position.distance(to.position);
            while along < length {
                let t = along / length;
                points.push(Waypoint {
                    position: from.position.lerp(to.position, t),
                    up: from.up.lerp(to.up, t).normalize_or(to.up),
                    half_width: from.half_width + (to.half_width - from.half_width) * t,
                    ..*from
                });
                along += SPACING;
            }
            along -= length;
        }
        Self { points, closed }
    }

    /// A level route through corners on the floor, each rounded from up to `reach` before it.
    /// A closed one starts halfway from the first corner to the second.
    pub fn rounding(corners: &[DVec2], reach: f64, half_width: f64, closed: bool) -> Self {
        const STEPS_PER_CORNER: u32 = 8;

        let count = corners.len();
        let (start, rounded) = if closed {
            (corners[0].midpoint(corners[1]), 1..count + 1)
        } else {
            (corners[0], 1..count - 1)
        };
        let mut line = vec![start];
        for index in rounded {
            let [before, corner, after] =
                [index - 1, index, index + 1].map(|index| corners[index % count]);
            let reach = (corner.distance(before).min(corner.distance(after)) / 2.0).min(reach);
            let from = corner.move_towards(before, reach);
            let to = corner.move_towards(after, reach);
            // A quadratic Bézier curve, with the corner as its control point.
            for step in 0..=STEPS_PER_CORNER {
                let t = f64::from(step) / f64::from(STEPS_PER_CORNER);
                line.push(from.lerp(corner, t).lerp(corner.lerp(to, t), t));
            }
        }
        if !closed {
            line.push(corners[count - 1]);
        }

        let waypoint = |at: DVec2| Waypoint {
            position: DVec3::new(at.x, 0.0, at.y),
            up: DVec3::Y,
            half_width,
            surface: Some(Material::Concrete),
            pace_kmh: None,
            railed: true,
        };
        Self::through(&line.into_iter().map(waypoint).collect::<Vec<_>>(), closed)
    }

    pub fn is_empty(&self) -> bool {
        self.points.len() < 2
    }

    /// The index so many points on from `index`, or back if negative.
    pub fn ahead(&self, index: usize, points: isize) -> usize {
        let wanted = index as isize + points;
        let count = self.points.len() as isize;
        if self.closed {
            wanted.rem_euclid(count) as usize
        } else {
            wanted.clamp(0, count - 1) as usize
        }
    }

    pub fn forward(&self, index: usize) -> DVec3 {
        let [behind, ahead] = [-1, 1].map(|step| self.points[self.ahead(index, step)].position);
        (ahead - behind).normalize_or(DVec3::NEG_Z)
    }

    /// The point nearest to `position`, from a little before `index` to `reach` points after it.
    pub fn nearest_from(&self, index: usize, reach: isize, position: DVec3) -> usize {
        let window = (-2..=reach).map(|step| self.ahead(index, step));
        self.nearest_of(window, position).unwrap_or(0)
    }

    /// The nearest point at which the route runs roughly this way.
    pub fn nearest_facing(&self, position: DVec3, forward: DVec3) -> usize {
        let facing = (0..self.points.len()).filter(|&index| self.forward(index).dot(forward) > 0.0);
        self.nearest_of(facing, position).unwrap_or(0)
    }

    /// The point just before the route first passes through a gate.
    pub fn crossing(&self, gate: &Gate) -> Option<usize> {
        self.crossings(gate).next()
    }

    /// As [`Self::crossing`], but where a wide gate spans the route twice, the crossing nearest to its middle.
    pub fn nearest_crossing(&self, gate: &Gate) -> Option<usize> {
        self.nearest_of(self.crossings(gate), gate.centre)
    }

    /// A place where it runs into itself: two far parts of it overlap, with rails between or at a shallow angle.
    pub fn clash(&self, may_cross: bool) -> Option<DVec3> {
        let count = self.points.len();
        let clashes = |first: usize, second: usize| {
            let a = &self.points[first];
            let b = &self.points[second];
            let apart = a.position - b.position;
            let reach = 0.7 * (a.half_width + b.half_width);
            let points_between = (second - first).min(count - (second - first));

            apart.length_squared() < reach * reach
                && apart.dot(a.up).abs() < 2.0
                && a.railed
                && b.railed
                && points_between as f64 * SPACING > 4.0 * reach
                && (!may_cross || self.forward(first).dot(self.forward(second)).abs() > 0.85)
        };
        (0..count)
            .step_by(2)
            .find(|&first| {
                (first..count)
                    .step_by(2)
                    .any(|second| clashes(first, second))
            })
            .map(|first| self.points[first].position)
    }

    fn crossings(&self, gate: &Gate) -> impl Iterator<Item = usize> {
        // A metre above the road, where a car is.
        let raised = |index: usize| self.points[index].position + self.points[index].up;
        (0..self.points.len()).filter(move |&index| {
            gate.entry(raised(index), raised(self.ahead(index, 1)))
                .is_some()
        })
    }

    fn nearest_of(&self, indices: impl Iterator<Item = usize>, position: DVec3) -> Option<usize> {
        indices
            .map(|index| {
                (
                    index,
                    self.points[index].position.distance_squared(position),
                )
            })
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map(|(index, _)| index)
    }
}
