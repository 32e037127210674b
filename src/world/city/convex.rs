//! A convex polygon on the ground, shaped by Sutherland-Hodgman clipping.

use std::f64::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use bevy::math::DVec2;

/// The eight ways that a street or a wall can run, clockwise from north.
pub const COMPASS: [DVec2; 8] = [
    DVec2::NEG_Y,
    DVec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    DVec2::X,
    DVec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    DVec2::Y,
    DVec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    DVec2::NEG_X,
    DVec2::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
];

/// An octagon that is clipped to a square has up to twelve.
const MAX_CORNERS: usize = 16;
/// A corner that is this near to a cut counts as on it.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Debug, Default)]
pub struct ConvexPolygon {
    /// Clockwise from above, so that the inside is to the right of each side. It may have none.
    pub corners: ArrayVec<DVec2, MAX_CORNERS>,
}

/// A straight line of some length.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    pub start: DVec2,
    /// A unit vector.
    pub direction: DVec2,
    pub length: f64,
}

impl Segment {
    pub fn between(start: DVec2, end: DVec2) -> Self {
        Self {
            start,
            direction: (end - start).normalize_or(DVec2::X),
            length: start.distance(end),
        }
    }

    pub fn right(&self) -> DVec2 {
        self.direction.perp()
    }

    pub fn point(&self, along: f64) -> DVec2 {
        self.start + self.direction * along
    }

    pub fn middle(&self) -> DVec2 {
        self.point(self.length / 2.0)
    }

    pub fn end(&self) -> DVec2 {
        self.point(self.length)
    }

    /// How far along it the nearest point to `at` is.
    pub fn project(&self, at: DVec2) -> f64 {
        let along = (at - self.start).dot(self.direction);
        along.clamp(0.0, self.length)
    }

    pub fn distance(&self, at: DVec2) -> f64 {
        self.point(self.project(at)).distance(at)
    }

    /// The stretch between two distances from its start.
    pub fn part(&self, from: f64, to: f64) -> Self {
        Self {
            start: self.point(from),
            direction: self.direction,
            length: to - from,
        }
    }

    /// Moved sideways, to its right if `metres` is positive.
    pub fn offset(&self, metres: f64) -> Self {
        Self {
            start: self.start + self.right() * metres,
            ..*self
        }
    }

    /// The rectangle that has it down its middle.
    pub fn widened(&self, width: f64) -> ConvexPolygon {
        let left = self.offset(-width / 2.0);
        let right = self.offset(width / 2.0);
        ConvexPolygon::from_iter([left.start, left.end(), right.end(), right.start])
    }
}

impl FromIterator<DVec2> for ConvexPolygon {
    fn from_iter<I: IntoIterator<Item = DVec2>>(corners: I) -> Self {
        Self {
            corners: corners.into_iter().take(MAX_CORNERS).collect(),
        }
    }
}

impl ConvexPolygon {
    pub fn square(middle: DVec2, side: f64) -> Self {
        let half = DVec2::X * (side / 2.0);
        Segment::between(middle - half, middle + half).widened(side)
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    fn corner_pairs(&self) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
        let corners = self.corners.iter().copied();
        corners.clone().zip(corners.cycle().skip(1))
    }

    pub fn sides(&self) -> impl Iterator<Item = Segment> + Clone {
        self.corner_pairs()
            .map(|(start, end)| Segment::between(start, end))
    }

    /// The mean of its corners.
    pub fn middle(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len().max(1) as f64
    }

    /// How far inside it a point is. Outside, that is negative.
    pub fn depth_of(&self, at: DVec2) -> f64 {
        let depths = self.sides().map(|side| (at - side.start).dot(side.right()));
        depths.reduce(f64::min).unwrap_or(f64::MIN)
    }

    /// The greatest `corner.dot(direction)`.
    pub fn reach(&self, direction: DVec2) -> f64 {
        let reaches = self.corners.iter().map(|corner| corner.dot(direction));
        reaches.fold(f64::MIN, f64::max)
    }

    /// The part in which `point.dot(outward)` is at most `limit`.
    pub fn clipped(&self, outward: DVec2, limit: f64) -> Self {
        let mut kept = Self::default();
        for (start, end) in self.corner_pairs() {
            let start_beyond = start.dot(outward) - limit;
            let end_beyond = end.dot(outward) - limit;
            if start_beyond <= TOLERANCE {
                kept.push(start);
            }
            let crosses = start_beyond.min(end_beyond) < -TOLERANCE
                && start_beyond.max(end_beyond) > TOLERANCE;
            if crosses {
                kept.push(start.lerp(end, start_beyond / (start_beyond - end_beyond)));
            }
        }
        if kept.corners.len() < 3 {
            kept.corners.clear();
        }
        kept
    }

    fn push(&mut self, corner: DVec2) {
        if !self.corners.is_full() {
            self.corners.push(corner);
        }
    }

    /// The part in which `point.dot(direction)` lies between two limits.
    pub fn slice(&self, direction: DVec2, from: f64, to: f64) -> Self {
        self.clipped(-direction, -from).clipped(direction, to)
    }

    /// The part that is to the right of a line.
    pub fn right_of(&self, line: Segment) -> Self {
        self.clipped(-line.right(), -line.start.dot(line.right()))
    }

    /// The part that is within `depth` of one of its own sides.
    pub fn strip_along(&self, side: Segment, depth: f64) -> Self {
        self.clipped(side.right(), side.start.dot(side.right()) + depth)
    }

    /// With every side moved inwards.
    pub fn inset(&self, metres: f64) -> Self {
        self.sides().fold(self.clone(), |rest, side| {
            rest.right_of(side.offset(metres))
        })
    }

    /// With `depth` cut off each corner that is a right angle or sharper, along the compass.
    pub fn bevelled(&self, depth: f64) -> Self {
        let has_side_facing =
            |outward: DVec2| self.sides().any(|side| side.right().dot(outward) < -0.99);
        COMPASS
            .into_iter()
            .filter(|&outward| !has_side_facing(outward))
            .fold(self.clone(), |rest, outward| {
                rest.clipped(outward, self.reach(outward) - depth)
            })
    }
}
