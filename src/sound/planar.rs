//! The sounds of a taxi, a kart or a rally car.

use super::{Mix, Voice};
use crate::{
    content::planar::Ground,
    sim::{city::fares::FareEvent, events::EventKind, planar::Car},
};

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let speed = if car.is_flying {
        0.0
    } else {
        car.velocity.length()
    };
    let tyres = match car.ground {
        Ground::Tarmac | Ground::Boost => "tyres_concrete",
        Ground::Grass => "tyres_grass",
        Ground::Dirt | Ground::Gravel => "tyres_dirt",
        Ground::Ice => "tyres_ice",
        Ground::Snow => "tyres_snow",
        Ground::Mud | Ground::Water => "tyres_water",
    };
    mix.loops.push(Voice::new(
        tyres,
        (speed / 20.0).min(1.0),
        0.7 + speed / 70.0,
    ));
    mix.loops.push(Voice::new(
        "skid",
        if car.ground == Ground::Tarmac {
            (car.slip().abs() * 4.0 - 0.6) * (speed / 10.0).min(1.0)
        } else {
            0.0
        },
        1.1,
    ));
    mix.loops
        .push(Voice::new("boost", car.tyres.boost_seconds * 4.0, 1.0));
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::Hit { speed, .. } if speed > 2.0 => {
            Some(Voice::new("hit", 0.15 + speed / 25.0, 1.1))
        }
        EventKind::Landing { speed } if speed > 3.0 => {
            Some(Voice::new("landing", speed / 12.0, 1.0))
        }
        EventKind::Fare(FareEvent::Aboard) => Some(Voice::plain("fare_in")),
        EventKind::Fare(FareEvent::Delivered { .. }) => Some(Voice::plain("fare_paid")),
        EventKind::Fare(FareEvent::Tip { .. }) => Some(Voice::plain("near_miss")),
        EventKind::Fare(FareEvent::ChainBroken | FareEvent::Left) => {
            Some(Voice::new("count", 1.0, 0.5))
        }
        _ => None,
    }
}
