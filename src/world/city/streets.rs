//! The grid of streets: where its junctions and stops are, and the way from one place to another.

use bevy::math::{DVec2, IVec2};

use serde::Serialize;

use crate::content::grid::rectangle;

/// From one street to the next, in metres.
pub const PITCH: f64 = 64.0;
/// From a street's middle to its kerb, and to its buildings.
pub const KERB: f64 = 6.0;
pub const FRONTAGE: f64 = 10.0;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Streets {
    /// Junctions run from 0 to this.
    pub blocks: IVec2,
}

/// North, east, south and west.
pub const WAYS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

/// A path gives up after this many corners.
const MAX_CORNERS: usize = 256;

/// The middle of the junction with this column and row.
pub fn junction(number: IVec2) -> DVec2 {
    number.as_dvec2() * PITCH + FRONTAGE
}

impl Streets {
    pub fn size(self) -> DVec2 {
        junction(self.blocks) + FRONTAGE
    }

    /// Whether there is a junction with this column and row.
    pub fn has(self, number: IVec2) -> bool {
        number.as_uvec2().cmple(self.blocks.as_uvec2()).all()
    }

    pub fn nearest_junction(self, at: DVec2) -> IVec2 {
        ((at - FRONTAGE) / PITCH)
            .round()
            .as_ivec2()
            .clamp(IVec2::ZERO, self.blocks)
    }

    /// The nearest point on the middle of a street, and the way along that street that is most like `heading`.
    pub fn snap(self, at: DVec2, heading: DVec2) -> (DVec2, IVec2) {
        let at = at.clamp(junction(IVec2::ZERO), junction(self.blocks));
        let offset = at - junction(self.nearest_junction(at));
        // In a junction, either street will do.
        let runs_east = if offset.abs().max_element() < KERB {
            heading.x.abs() > heading.y.abs()
        } else {
            offset.x.abs() > offset.y.abs()
        };
        let axis = if runs_east { IVec2::X } else { IVec2::Y };
        let is_backwards = heading.dot(axis.as_dvec2()) < 0.0;
        let way = if is_backwards { -axis } else { axis };
        (at - offset * (1 - axis).as_dvec2(), way)
    }

    /// The places that must be clear: each metre of the middle of each street, and where fares are picked up.
    pub fn thoroughfare(self) -> impl Iterator<Item = DVec2> {
        let blocks = rectangle(IVec2::ZERO, self.blocks);
        blocks
            .flat_map(|block| WAYS.map(|way| (junction(block) + PITCH / 2.0, way.as_dvec2())))
            .flat_map(|(middle, out)| {
                let street = middle + out * (PITCH / 2.0);
                (-32..32)
                    .map(move |metres| street + out.perp() * f64::from(metres))
                    .chain([street - out * (KERB / 2.0)])
            })
    }

    /// The length of [`Self::path`].
    pub fn metres(self, from: DVec2, heading: DVec2, to: DVec2) -> f64 {
        let mut metres = 0.0;
        let mut last = from;
        for corner in self.path(from, heading, to) {
            metres += corner.distance(last);
            last = corner;
        }
        metres
    }

    /// The corners of a greedy path along the streets, which starts along `heading` and never turns back.
    pub fn path(self, from: DVec2, heading: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
        let (start, mut way) = self.snap(from, heading);
        let (end, _) = self.snap(to, DVec2::X);
        let mut is_first = true;
        let next_corner = move |&at: &DVec2| {
            if at == end {
                return None;
            }
            let next_junction = if is_first {
                is_first = false;
                self.nearest_junction(at + way.as_dvec2() * (PITCH / 2.0 - 0.5))
            } else {
                way = self.best_way(at, way, end)?;
                self.nearest_junction(at) + way
            };

            let corner = junction(next_junction);
            let to_end = end - at;
            let is_end_on_street = to_end.perp_dot(way.as_dvec2()).abs() < 0.1;
            let is_end_sooner = (0.0..(corner - at).length()).contains(&to_end.dot(way.as_dvec2()));
            Some(if is_end_on_street && is_end_sooner {
                end
            } else {
                corner
            })
        };
        std::iter::successors(Some(start), next_corner).take(MAX_CORNERS)
    }

    /// The way out of the junction at `at` that leads nearest to `end`. In a tie it goes straight on.
    fn best_way(self, at: DVec2, arriving: IVec2, end: DVec2) -> Option<IVec2> {
        let here = self.nearest_junction(at);
        let cost = |way: &IVec2| {
            let metres = taxi_metres(at + way.as_dvec2() * (PITCH / 2.0), end);
            (metres * 4.0) as i32 + i32::from(*way != arriving)
        };
        WAYS.into_iter()
            .filter(|&way| way != -arriving && self.has(here + way))
            .min_by_key(cost)
    }
}

/// The middle of the street to the south of a block.
pub fn stop_by(block: IVec2) -> DVec2 {
    junction(block + IVec2::Y) + DVec2::X * (PITCH / 2.0)
}

/// The Manhattan distance, which is close to the distance along the streets.
pub fn taxi_metres(a: DVec2, b: DVec2) -> f64 {
    (a - b).abs().element_sum()
}
