//! The sounds of a taxi, a kart or a rally car. Speeds are in m/s.

use super::{Mix, Voice};
use crate::{
    content::{kart::Item, planar::Ground},
    sim::{
        city::{
            fares::FareEvent,
            mood::{Line, Shout},
        },
        events::EventKind,
        kart::KartEvent,
        planar::Car,
    },
    world::city::{Town, TownRules},
};

/// A touch no faster than this is silent.
const HIT_SPEED: f64 = 2.0;
/// So is a landing no faster than this.
const LANDING_SPEED: f64 = 3.0;
/// The boost fades out over its last seconds.
const BOOST_FADE_SECONDS: f64 = 0.25;

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let ground_speed = if car.is_flying {
        0.0
    } else {
        car.velocity.length()
    };

    let tyre_gain = (ground_speed / 20.0).min(1.0);
    let tyre_pitch = 0.7 + ground_speed / 70.0;
    mix.add_loop(tyre_sound(car.ground), tyre_gain, tyre_pitch);

    let skid_gain = if car.ground == Ground::Tarmac {
        let slide = car.slip().abs() * 4.0 - 0.6;
        slide * (ground_speed / 10.0).min(1.0)
    } else {
        0.0
    };
    mix.add_loop("skid", skid_gain, 1.1);

    let boost_gain = car.tyres.boost_seconds / BOOST_FADE_SECONDS;
    mix.add_loop("boost", boost_gain, 1.0);
}

fn tyre_sound(ground: Ground) -> &'static str {
    match ground {
        Ground::Tarmac | Ground::Boost => "tyres_concrete",
        Ground::Grass => "tyres_grass",
        Ground::Dirt | Ground::Gravel => "tyres_dirt",
        Ground::Ice => "tyres_ice",
        Ground::Snow => "tyres_snow",
        Ground::Mud | Ground::Water => "tyres_water",
    }
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::Hit { speed, .. } if speed > HIT_SPEED => {
            let gain = 0.15 + speed / 25.0;
            Some(Voice::new("hit", gain, 1.1))
        }
        EventKind::Landing { speed } if speed > LANDING_SPEED => {
            let gain = speed / 12.0;
            Some(Voice::new("landing", gain, 1.0))
        }
        EventKind::Fare(FareEvent::Aboard) => Some(Voice::plain("fare_in")),
        EventKind::Fare(FareEvent::Delivered { .. }) => Some(Voice::plain("fare_paid")),
        EventKind::Fare(FareEvent::Tip { .. }) => Some(Voice::plain("near_miss")),
        EventKind::Fare(FareEvent::Jump { .. }) => Some(Voice::new("fare_paid", 0.7, 1.5)),
        // The heavier the prop, the deeper it sounds.
        EventKind::Smash { speed, weight } => Some(Voice::new(
            "smash",
            0.3 + speed / 30.0,
            1.4 / (1.0 + 0.3 * weight),
        )),
        // The clock's beep, an octave down.
        EventKind::Fare(FareEvent::ChainBroken | FareEvent::Left) => {
            Some(Voice::new("count", 1.0, 0.5))
        }
        EventKind::Kart(event) => kart_cue(event),
        _ => None,
    }
}

/// A shout in its character's own voice.
pub fn shout_cue(town: &Town, shout: Shout) -> Option<Voice> {
    let TownRules::Taxi(taxi_world) = &town.game else {
        return None;
    };
    let name = match shout.line {
        Line::Hello => "shout_hello",
        Line::Cheer => "shout_cheer",
        Line::Groan => "shout_groan",
    };
    let pitch = taxi_world.characters.get(shout.character)?.voice;
    Some(Voice::new(name, 1.0, pitch.into()))
}

fn kart_cue(event: KartEvent) -> Option<Voice> {
    Some(match event {
        KartEvent::Hop => Voice::plain("hop"),
        // Each stage is a major third higher.
        KartEvent::Charged { stage } => {
            Voice::new("spark", 1.0, libm::pow(1.26, stage as f64 - 1.0))
        }
        KartEvent::BoxTaken => Voice::plain("item_box"),
        KartEvent::Used(Item::Gong) => Voice::plain("item_gong"),
        KartEvent::Used(Item::Cloud)
        | KartEvent::Struck {
            item: Item::Cloud, ..
        } => Voice::plain("item_cloud"),
        KartEvent::Used(_) => Voice::plain("item_throw"),
        KartEvent::Struck { .. } => Voice::plain("spin_out"),
        KartEvent::Shielded => Voice::plain("item_blocked"),
        // A boost has its own loop.
        KartEvent::Boost(_) => return None,
    })
}
