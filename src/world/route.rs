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
        let count = corners.len();
        let mut line = vec![if closed {
            corners[0].midpoint(corners[1])
        } else {
            corners[0]
        }];
        for index in 1..if closed { count + 1 } else { count - 1 } {
            let [before, corner, after] =
                [index - 1, index, index + 1].map(|index| corners[index % count]);
            let reach = (corner.distance(before).min(corner.distance(after)) / 2.0).min(reach);
            let [from, to] = [before, after].map(|end| corner.move_towards(end, reach));
            line.extend(
                (0..=8)
                    .map(|step| f64::from(step) / 8.0)
                    .map(|t| from.lerp(corner, t).lerp(corner.lerp(to, t), t)),
            );
        }
        line.extend(corners.last().filter(|_| !closed));
        let surface = Some(Material::Concrete);
        let waypoint = |at: DVec2| Waypoint {
            position: DVec3::new(at.x, 0.0, at.y),
            up: DVec3::Y,
            half_width,
            surface,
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
        let (wanted, count) = (index as isize + points, self.points.len() as isize);
        (if self.closed {
            wanted.rem_euclid(count)
        } else {
            wanted.clamp(0, count - 1)
        }) as usize
    }

    pub fn forward(&self, index: usize) -> DVec3 {
        let [behind, ahead] = [-1, 1].map(|step| self.points[self.ahead(index, step)].position);
        (ahead - behind).normalize_or(DVec3::NEG_Z)
    }

    /// The point nearest to `position`, from a little before `index` to `reach` points after it.
    pub fn nearest_from(&self, index: usize, reach: isize, position: DVec3) -> usize {
        self.nearest_of((-2..=reach).map(|step| self.ahead(index, step)), position)
    }

    /// The nearest point at which the route runs roughly this way.
    pub fn nearest_facing(&self, position: DVec3, forward: DVec3) -> usize {
        self.nearest_of(
            (0..self.points.len()).filter(|&index| self.forward(index).dot(forward) > 0.0),
            position,
        )
    }

    /// The point just before the route first passes through a gate.
    pub fn crossing(&self, gate: &Gate) -> Option<usize> {
        let raised = |index: usize| self.points[index].position + self.points[index].up;
        (0..self.points.len()).find(|&index| {
            gate.entry(raised(index), raised(self.ahead(index, 1)))
                .is_some()
        })
    }

    /// A place where it runs into itself: two far parts of it overlap, with rails between or at a shallow angle.
    pub fn clash(&self, may_cross: bool) -> Option<DVec3> {
        let count = self.points.len();
        let clashes = |&(first, second): &(usize, usize)| {
            let (a, b) = (&self.points[first], &self.points[second]);
            let (apart, reach) = (a.position - b.position, 0.7 * (a.half_width + b.half_width));

            apart.length_squared() < reach * reach
                && apart.dot(a.up).abs() < 2.0
                && a.railed
                && b.railed
                && (second - first).min(count - (second - first)) as f64 * SPACING > 4.0 * reach
                && (!may_cross || self.forward(first).dot(self.forward(second)).abs() > 0.85)
        };
        let pairs = (0..count)
            .step_by(2)
            .flat_map(|first| (first..count).step_by(2).map(move |second| (first, second)));
        pairs
            .into_iter()
            .find(clashes)
            .map(|(first, _)| self.points[first].position)
    }

    fn nearest_of(&self, indices: impl Iterator<Item = usize>, position: DVec3) -> usize {
        let distances = indices.map(|index| {
            (
                self.points[index].position.distance_squared(position),
                index,
            )
        });
        distances
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |(_, index)| index)
    }
}
