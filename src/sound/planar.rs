//! The sounds of a taxi, a kart or a rally car.

use super::{Mix, Voice};
use crate::{
    content::planar::Ground,
    sim::{
        Race,
        city::fares::{Cab, News},
        planar::Car,
    },
};

pub fn add(mix: &mut Mix, race: &Race) {
    let car: &Car = race.get();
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
    mix.cues
        .extend((car.knock > 2.0).then(|| Voice::new("hit", 0.15 + car.knock / 25.0, 1.1)));
    mix.cues
        .extend((car.landing > 3.0).then(|| Voice::new("landing", car.landing / 12.0, 1.0)));
    mix.cues.extend(
        race.world
            .get::<Cab>(race.player)
            .and_then(|cab| cab.news)
            .map(|news| match news {
                News::Aboard => Voice::plain("fare_in"),
                News::Delivered(..) => Voice::plain("fare_paid"),
                News::Tip(_) => Voice::plain("near_miss"),
                News::ChainBroken | News::Left => Voice::new("count", 1.0, 0.5),
            }),
    );
}
