//! How far a vehicle may go: up to the one ahead, a cab in its path, or a junction that it may not cross.
//!
//! A vehicle crosses only once it has claimed the junction. That needs a green light, room in the
//! lane beyond, and no claim on a way that conflicts with its own. So nothing waits in a junction,
//! and one that finds its exit full takes another, which keeps a block from locking up.

use super::{Lights, Vehicle, VehicleKind, lane_index::LaneIndex};
use crate::{
    content::planar::CityTraffic,
    sim::{planar::Car, ticks_in},
    world::{
        city::streets::{LinkId, Streets},
        rng::Rng,
    },
};

/// A vehicle stops for a cab whose middle is this near to its side.
const CAB_BERTH_METRES: f64 = 1.35;
/// It looks for cabs this far ahead.
const SIGHT_METRES: f64 = 40.0;
/// It makes its claim this far before it would have to brake.
const CLAIM_METRES: f64 = 1.5;

pub struct Surroundings<'a> {
    pub streets: &'a Streets,
    pub others: &'a [Option<Vehicle>],
    pub index: &'a LaneIndex,
    pub cabs: &'a [Car],
    pub lights: Lights,
    pub tuning: &'a CityTraffic,
}

impl Surroundings<'_> {
    /// How far a vehicle may go before it must have stopped. It claims its junction if it can.
    pub fn room_for(&self, vehicle: &mut Vehicle, rng: &mut Rng) -> f64 {
        let mut room = self.room_before_cabs(vehicle);
        let mut is_first = true;
        for other in self.on(vehicle.link) {
            if other.along > vehicle.along {
                room = room.min(other.along - vehicle.along - self.spacing(vehicle, other));
                is_first &= other.has_claim;
            }
        }

        let to_line = vehicle.stop_line(self.streets) - vehicle.along;
        let braking_metres = vehicle.speed * vehicle.speed / (2.0 * self.tuning.braking);
        // One that is held up short of the line would only keep others waiting.
        let is_due = is_first && to_line < braking_metres + CLAIM_METRES && room > to_line;
        if !vehicle.has_claim {
            if is_due && self.lights.is_green(self.streets, vehicle.link) {
                self.try_to_claim(vehicle, rng);
            } else {
                vehicle.yielded_ticks = 0;
            }
        }
        if !vehicle.has_claim {
            return room.min(to_line);
        }

        let to_next_lane = vehicle.leg_metres - vehicle.along;
        self.on(vehicle.next)
            .map(|other| to_next_lane + other.along - self.spacing(vehicle, other))
            .fold(room, f64::min)
    }

    fn on(&self, link: LinkId) -> impl Iterator<Item = &Vehicle> {
        self.index.on(link, self.others)
    }

    /// From the middle of one vehicle in a queue to the middle of the next.
    fn spacing(&self, first: &Vehicle, second: &Vehicle) -> f64 {
        (self.queue_metres(first) + self.queue_metres(second)) / 2.0
    }

    /// How much of a queue a vehicle takes up.
    fn queue_metres(&self, vehicle: &Vehicle) -> f64 {
        self.tuning.queue_metres + vehicle.kind.length() - VehicleKind::Car.length()
    }

    /// A tram stops for no cab. Nothing could push it aside, so the two would be stuck.
    fn room_before_cabs(&self, vehicle: &Vehicle) -> f64 {
        let mut room = f64::MAX;
        if vehicle.kind == VehicleKind::Tram {
            return room;
        }
        for cab in self.cabs {
            let offset = cab.position - vehicle.position;
            let ahead = offset.dot(vehicle.forward);
            let aside = offset.perp_dot(vehicle.forward).abs() - vehicle.kind.width() / 2.0;
            if (0.5..SIGHT_METRES).contains(&ahead) && aside < CAB_BERTH_METRES {
                let spacing = (self.queue_metres(vehicle) + self.tuning.queue_metres) / 2.0;
                room = room.min(ahead - spacing);
            }
        }
        room
    }

    fn try_to_claim(&self, vehicle: &mut Vehicle, rng: &mut Rng) {
        if !self.has_exit_room(vehicle) {
            vehicle.yielded_ticks = 0;
            vehicle.blocked_ticks += 1;
            if vehicle.blocked_ticks > ticks_in(self.tuning.patience_seconds) {
                vehicle.choose_exit(self.streets, 0.0, rng);
            }
        } else if self.must_yield(vehicle) {
            vehicle.yielded_ticks += 1;
        } else {
            vehicle.has_claim = true;
            vehicle.yielded_ticks = 0;
        }
    }

    /// The other vehicles that are on their way to a vehicle's junction, or in it.
    fn converging(&self, vehicle: &Vehicle) -> impl Iterator<Item = &Vehicle> {
        let junction = self.streets.links[vehicle.link].to;
        (self.streets.traffic_entries(junction)).flat_map(|entry| self.on(entry))
    }

    /// Whether the lane beyond the junction will hold it. An empty one always does.
    fn has_exit_room(&self, vehicle: &Vehicle) -> bool {
        let staying = self.on(vehicle.next).filter(|other| !other.has_claim);
        let arriving = (self.converging(vehicle))
            .filter(|other| other.has_claim && other.next == vehicle.next);
        let queue = staying.chain(arriving);
        let taken: f64 = queue.map(|other| self.queue_metres(other)).sum();
        let lane_metres = self.streets.links[vehicle.next].lane.length;
        taken == 0.0 || taken + self.queue_metres(vehicle) <= lane_metres
    }

    /// It yields to claims, and to those who have been yielding for longer, so none waits for ever.
    fn must_yield(&self, vehicle: &Vehicle) -> bool {
        self.converging(vehicle).any(|other| {
            (other.has_claim || other.yielded_ticks > vehicle.yielded_ticks)
                && self.streets.conflict(vehicle.movement(), other.movement())
        })
    }
}
