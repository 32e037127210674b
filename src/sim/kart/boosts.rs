//! The boosts that driving earns: from a drift, from the launch and from a slipstream.

use bevy::prelude::*;
use serde::Serialize;

use super::{BoostCause, KartEvent};
use crate::{
    content::{kart::Boosts, planar::Tuning},
    sim::{
        Input, KMH, Motion, TICK_SECONDS as DT,
        events::{EventKind, Events},
        planar::{Car, Field},
        race::{Clock, LiveTuning},
        state::{Id, Roster},
        ticks_in,
    },
};

/// A drift that is held on full counter-steer still has this much lock, over what counts as centred.
const LEAST_HELD_LOCK: f64 = 0.03;
/// A slipstream counts from this share of the top speed.
const TOWING_SPEED_SHARE: f64 = 0.6;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Kart {
    /// How much longer it is in the air.
    pub hop_ticks: u32,
    /// The stage that its drift has reached, from 0 to 3.
    pub stage: usize,
    pub charge: f64,
    /// How long it has been in a slipstream.
    pub tow_seconds: f64,
    /// How long the drift button has been down.
    button_ticks: u32,
    had_throttle: bool,
    /// Only the first press after the start can be a launch.
    has_tried_launch: bool,
}

pub(super) fn boost(car: &mut Car, seconds: f64) {
    car.tyres.boost_seconds = car.tyres.boost_seconds.max(seconds);
}

/// Turns each driver's buttons into hops and launches, and their steering into that of a held drift.
pub(super) fn work_controls(
    roster: Res<Roster>,
    clock: Res<Clock>,
    tunings: Res<LiveTuning<Tuning>>,
    mut karts: Query<(&Id, &mut Input, &mut Car, &mut Kart)>,
    mut events: ResMut<Events>,
) {
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok((&id, mut input, mut car, mut kart)) = karts.get_mut(entity) else {
            continue;
        };
        let tuning = tunings.of(index);
        if kart.launches(*input, clock.0, &tuning.boosts) {
            boost(&mut car, tuning.boosts.launch_seconds);
            events.emit(id, EventKind::Kart(KartEvent::Boost(BoostCause::Launch)));
        }
        if kart.hops(*input, &car, &tuning.boosts) {
            events.emit(id, EventKind::Kart(KartEvent::Hop));
        }
        kart.work_drift_button(&mut input, &mut car, tuning);
    }
}

/// Charges drifts and slipstreams, and fires their boosts.
pub(super) fn earn_boosts(
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut karts: Query<(&Id, &Input, &Motion, &mut Car, &mut Kart)>,
    mut events: ResMut<Events>,
) {
    let field: Field = karts
        .iter_many(roster.cars())
        .map(|(.., car, _)| *car)
        .collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok((&id, &input, motion, mut car, mut kart)) = karts.get_mut(entity) else {
            continue;
        };
        let tuning = tunings.of(index);
        if motion.teleported {
            kart.lose_charge();
        }
        let from_drift = kart.charge_drift(input, &mut car, tuning);
        let from_slipstream = kart.take_tow(&mut car, &field, tuning);
        for event in from_drift.into_iter().chain(from_slipstream) {
            events.emit(id, EventKind::Kart(event));
        }
    }
}

impl Kart {
    pub(super) fn lose_charge(&mut self) {
        self.charge = 0.0;
        self.stage = 0;
    }

    /// A press of the throttle or the drift button just after the start. One that was held from before is none.
    fn launches(&mut self, input: Input, tick: u32, boosts: &Boosts) -> bool {
        let has_throttle = input.throttle > 0;
        let is_pressed =
            (has_throttle && !self.had_throttle) || (input.handbrake && self.button_ticks == 0);
        self.had_throttle = has_throttle;
        if tick == 0 || !is_pressed || self.has_tried_launch {
            return false;
        }
        self.has_tried_launch = true;
        tick <= ticks_in(boosts.launch_window_seconds)
    }

    fn hops(&mut self, input: Input, car: &Car, boosts: &Boosts) -> bool {
        self.hop_ticks = self.hop_ticks.saturating_sub(1);
        let is_pressed = input.handbrake && self.button_ticks == 0;
        let hops = is_pressed && self.hop_ticks == 0 && !car.tyres.drift.is_on();
        if hops {
            self.hop_ticks = ticks_in(boosts.hop_seconds);
        }
        hops
    }

    /// While the button is held, the wheel only widens and tightens the drift, and letting go ends it. After a mere
    /// tap, the drift is like any other car's.
    fn work_drift_button(&mut self, input: &mut Input, car: &mut Car, tuning: &Tuning) {
        let was_held = self.button_ticks > ticks_in(tuning.boosts.hop_seconds);
        self.button_ticks = if input.handbrake {
            self.button_ticks.saturating_add(1)
        } else {
            0
        };

        let drift = &mut car.tyres.drift;
        if !drift.is_on() {
            input.handbrake |= self.hop_ticks > 0;
        } else if input.handbrake {
            let least = tuning.drift_trigger.centred_lock + LEAST_HELD_LOCK;
            let tightness = (input.steer() * drift.side + 1.0) / 2.0;
            let lock = least + (1.0 - least) * tightness * tightness;
            input.steer = Input::new(drift.side * lock, 0.0, 0.0).steer;
            input.handbrake = false;
        } else if was_held {
            drift.side = 0.0;
        }
    }

    fn charge_drift(&mut self, input: Input, car: &mut Car, tuning: &Tuning) -> Option<KartEvent> {
        let boosts = &tuning.boosts;
        let drift = car.tyres.drift;
        if drift.is_on() {
            self.charge +=
                DT * (boosts.wide_charging + (1.0 - boosts.wide_charging) * drift.lock(input));
            let is_reached = |charge: &f64| self.charge >= *charge;
            if !boosts.stage_charges.get(self.stage).is_some_and(is_reached) {
                return None;
            }
            self.stage += 1;
            return Some(KartEvent::Charged { stage: self.stage });
        }

        let reached = self.stage.checked_sub(1);
        self.lose_charge();
        // A drift that a wall has ended earns nothing.
        let stage = reached.filter(|_| car.knock <= tuning.traction.drift_ending_hit)?;
        boost(car, boosts.stage_seconds[stage]);
        Some(KartEvent::Boost(BoostCause::Drift))
    }

    fn take_tow(&mut self, car: &mut Car, field: &[Car], tuning: &Tuning) -> Option<KartEvent> {
        let boosts = &tuning.boosts;
        let ahead = car.forward();
        let is_towing = |other: &Car| {
            let offset = other.position - car.position;
            (tuning.body.length..boosts.slipstream_metres).contains(&offset.dot(ahead))
                && offset.perp_dot(ahead).abs() < tuning.body.width
                && other.velocity.dot(ahead) > 0.0
        };
        let is_fast = car.velocity.length() * KMH > TOWING_SPEED_SHARE * tuning.engine.top_kmh();
        self.tow_seconds = if is_fast && field.iter().any(is_towing) {
            self.tow_seconds + DT
        } else {
            (self.tow_seconds - 2.0 * DT).max(0.0)
        };
        if self.tow_seconds < boosts.tow_seconds {
            return None;
        }
        self.tow_seconds = 0.0;
        boost(car, boosts.slipstream_seconds);
        Some(KartEvent::Boost(BoostCause::Slipstream))
    }
}
