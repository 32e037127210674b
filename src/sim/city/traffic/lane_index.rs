//! Finds the vehicles on a link, through a hash table with chaining that is made afresh each tick.

use arrayvec::ArrayVec;

use super::Vehicle;
use crate::{sim::MAX_SEATS, world::city::streets::LinkId};

const BUCKETS: usize = 512;
/// The greatest `count` that a tuning may give, for every seat.
const MAX_SLOTS: usize = 300 * MAX_SEATS;
const END: u16 = u16::MAX;

pub struct LaneIndex {
    /// The first slot of each bucket's chain.
    firsts: [u16; BUCKETS],
    /// For each slot, the next in its chain.
    nexts: ArrayVec<u16, MAX_SLOTS>,
}

impl LaneIndex {
    pub fn of(vehicles: &[Option<Vehicle>]) -> Self {
        let mut firsts = [END; BUCKETS];
        let mut nexts = ArrayVec::new();
        for (slot, vehicle) in (0..MAX_SLOTS as u16).zip(vehicles) {
            nexts.push(match vehicle {
                Some(vehicle) => std::mem::replace(&mut firsts[vehicle.link % BUCKETS], slot),
                None => END,
            });
        }
        Self { firsts, nexts }
    }

    pub fn on<'a>(
        &'a self,
        link: LinkId,
        vehicles: &'a [Option<Vehicle>],
    ) -> impl Iterator<Item = &'a Vehicle> {
        let mut slot = self.firsts[link % BUCKETS];
        std::iter::from_fn(move || {
            while slot != END {
                let vehicle = vehicles[usize::from(slot)].as_ref();
                slot = self.nexts[usize::from(slot)];
                if vehicle.is_some_and(|vehicle| vehicle.link == link) {
                    return vehicle;
                }
            }
            None
        })
    }
}
