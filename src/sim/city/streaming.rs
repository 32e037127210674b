//! Keeps a pool of traffic or people round each cab, so that a larger city costs no more.
//!
//! A member that is out of range of every cab is moved to the cab that has the fewest, or put away
//! if all have enough. So cabs that stay together share one crowd, and cabs that part get one each.

use arrayvec::ArrayVec;
use bevy::math::DVec2;

use crate::sim::{MAX_SEATS, planar::Car};

pub(super) struct Census<'a> {
    cabs: &'a [Car],
    range_squared: f64,
    /// How many members each cab lacks.
    shortfalls: ArrayVec<usize, MAX_SEATS>,
}

impl<'a> Census<'a> {
    /// Counts the members at `positions`. Each cab should have an equal share of the pool's `slots`.
    pub fn take(
        cabs: &'a [Car],
        range_metres: f64,
        slots: usize,
        positions: impl Iterator<Item = DVec2>,
    ) -> Self {
        let mut census = Self {
            cabs,
            range_squared: range_metres * range_metres,
            shortfalls: cabs.iter().map(|_| slots / cabs.len()).collect(),
        };
        for position in positions {
            census.count(position);
        }
        census
    }

    /// Counts one more member.
    pub fn count(&mut self, position: DVec2) {
        for (cab, shortfall) in self.cabs.iter().zip(&mut self.shortfalls) {
            if position.distance_squared(cab.position) <= self.range_squared {
                *shortfall = shortfall.saturating_sub(1);
            }
        }
    }

    pub fn is_in_range(&self, position: DVec2) -> bool {
        let is_near = |cab: &Car| position.distance_squared(cab.position) <= self.range_squared;
        self.cabs.iter().any(is_near)
    }

    /// Where the cab is that lacks the most, if any lacks some.
    pub fn neediest(&self) -> Option<DVec2> {
        let seat = (0..self.cabs.len()).max_by_key(|&seat| self.shortfalls[seat])?;
        (self.shortfalls[seat] > 0).then(|| self.cabs[seat].position)
    }
}
