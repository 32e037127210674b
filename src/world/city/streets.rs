//! The grid of streets: where its junctions and stops are, and the way from one place to another.

use bevy::math::{DVec2, IVec2};

use crate::content::grid::rectangle;
use serde::Serialize;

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

pub const WAYS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

pub fn junction(number: IVec2) -> DVec2 {
    number.as_dvec2() * PITCH + FRONTAGE
}

impl Streets {
    pub fn size(self) -> DVec2 {
        junction(self.blocks) + FRONTAGE
    }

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
        (
            at - offset * (1 - axis).as_dvec2(),
            if heading.dot(axis.as_dvec2()) < 0.0 {
                -axis
            } else {
                axis
            },
        )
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
        self.path(from, heading, to)
            .fold((0.0, from), |(sum, last), corner| {
                (sum + corner.distance(last), corner)
            })
            .0
    }

    /// The corners of a way along the streets that starts along `heading`, and never turns back.
    pub fn path(self, from: DVec2, heading: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
        let ((start, mut way), (end, _)) = (self.snap(from, heading), self.snap(to, DVec2::X));
        let beyond = move |at: DVec2, way: IVec2| {
            self.nearest_junction(at + way.as_dvec2() * (PITCH / 2.0 - 0.5))
        };
        let mut is_first = true;
        std::iter::successors(Some(start), move |&at| {
            let number = if std::mem::take(&mut is_first) {
                beyond(at, way)
            } else {
                let here = self.nearest_junction(at);
                let cost = |next: &IVec2| {
                    ((at + next.as_dvec2() * (PITCH / 2.0) - end)
                        .abs()
                        .element_sum()
                        * 4.0) as i32
                        + i32::from(*next != way)
                };
                way = WAYS
                    .into_iter()
                    .filter(|&next| next != -way && self.has(here + next))
                    .min_by_key(cost)?;
                here + way
            };
            let (ahead, to_end) = (junction(number) - at, end - at);
            let passes_end = to_end.perp_dot(way.as_dvec2()).abs() < 0.1
                && (0.0..ahead.length()).contains(&to_end.dot(way.as_dvec2()));
            (at != end).then(|| if passes_end { end } else { junction(number) })
        })
        .take(256)
    }
}

/// The middle of the street to the south of a block.
pub fn stop_by(block: IVec2) -> DVec2 {
    junction(block + IVec2::Y) + DVec2::X * (PITCH / 2.0)
}

/// The distance between two places along the streets, near enough.
pub fn taxi_metres(a: DVec2, b: DVec2) -> f64 {
    (a - b).abs().element_sum()
}
