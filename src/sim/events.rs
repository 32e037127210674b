//! What happened in a tick. Sound, rumble and the HUD read these, and so does a taxi's fare.

use bevy::prelude::*;
use serde::Serialize;

use super::{
    city::{fares::FareEvent, mood::Shout},
    kart::KartEvent,
    state::{Id, clone_in_place},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub struct Event {
    /// The clock at the start of the tick in which it happened.
    pub tick: u32,
    pub car: Id,
    pub kind: EventKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum EventKind {
    /// It passed a gate that counted. `finished` is whether that ended its race.
    Gate {
        time_ms: u32,
        finished: bool,
    },
    Respawn,
    /// It struck a wall or another body. `side` is -1 for its left, 1 for its right, and otherwise 0.
    Hit {
        speed: f64,
        side: f64,
    },
    /// It came down from a jump at this vertical speed.
    Landing {
        speed: f64,
    },
    /// It ran into a highway's scenery, and tumbles.
    Crash,
    NearMiss,
    /// A checkpoint put more time on its clock.
    TimeAdded {
        seconds: u32,
    },
    /// It knocked over a town's loose props. `weight` is that of the heaviest.
    Smash {
        speed: f64,
        weight: f64,
    },
    Fare(FareEvent),
    Shout(Shout),
    Kart(KartEvent),
}

/// The events of the last tick.
#[derive(Resource, Debug, Serialize, Reflect)]
pub struct Events {
    tick: u32,
    list: Vec<Event>,
}

clone_in_place!(Events { tick, list });

impl Default for Events {
    fn default() -> Self {
        Self {
            tick: 0,
            list: Vec::with_capacity(64),
        }
    }
}

impl Events {
    pub fn emit(&mut self, car: Id, kind: EventKind) {
        let tick = self.tick;
        self.list.push(Event { tick, car, kind });
    }

    pub fn all(&self) -> &[Event] {
        &self.list
    }

    pub(super) fn begin_tick(&mut self, tick: u32) {
        self.tick = tick;
        self.list.clear();
    }

    /// Orders the events by car, so that systems may visit cars in any order.
    pub(super) fn end_tick(&mut self) {
        self.list.sort_by_key(|event| event.car);
    }
}
