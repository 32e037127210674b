//! What a circuit's moving hazards do to the karts.

use bevy::prelude::*;

use crate::{
    content::planar::Tuning,
    sim::{
        TICK_SECONDS,
        pack::Circuit,
        planar::{Car, Hull},
        race::{Clock, LiveTuning},
        state::Roster,
    },
};

/// A kart that is higher than this flies over a hazard.
const CLEARED_METRES: f64 = 1.5;

/// A hazard changes only a kart's velocity, so it can never push one through a wall.
pub(super) fn knock_aside(
    circuit: Res<Circuit>,
    clock: Res<Clock>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut cars: Query<&mut Car>,
) {
    for mover in &circuit.movers {
        let pose = mover.at(f64::from(clock.0) * TICK_SECONDS);
        let disc = Hull {
            centres: [pose.position; 3],
            radius: mover.radius,
        };
        for (index, &entity) in roster.cars().iter().enumerate() {
            let Ok(mut car) = cars.get_mut(entity) else {
                continue;
            };
            let tuning = tunings.of(index);
            let is_near = car.position.distance(pose.position) < mover.radius + tuning.body.length;
            if !is_near || car.height > CLEARED_METRES {
                continue;
            }
            let separation = car.hull(tuning).separation(&disc);
            if separation.gap < 0.0 {
                // The hazard does not give way, so the kart takes both shares of the shove.
                let change = separation.shove(car.velocity - pose.velocity, &tuning.shoves) * 2.0;
                car.velocity += change;
                car.knock = car.knock.max(change.length());
            }
        }
    }
}
