//! Gives a computer driver a reaction delay, and on-off steering if its skill says that it uses keys.

use std::collections::VecDeque;

use bevy::reflect::Reflect;
use serde::Serialize;

use super::Skill;
use crate::{
    sim::{Input, TICK_SECONDS},
    world::rng::Rng,
};

/// A finger stays on a key, or off it, for at least this long.
const KEY_TICKS: u32 = 6;

#[derive(Clone, Serialize, Reflect)]
pub struct Hands {
    /// What has been decided and not yet done, oldest first.
    pending: VecDeque<Input>,
    /// The steering that the keys have not yet given.
    steering_owed: f64,
    /// How far to the right of its line the driver believes that line to be.
    pub misjudgement: f64,
    rng: Rng,
}

impl Hands {
    pub fn new(skill: Skill, seed: u64) -> Self {
        Self {
            pending: vec![Input::new(0.0, 1.0, 0.0); skill.delay_ticks].into(),
            steering_owed: 0.0,
            misjudgement: 0.0,
            rng: Rng::new(seed),
        }
    }

    pub fn delay_seconds(&self) -> f64 {
        self.pending.len() as f64 * TICK_SECONDS
    }

    /// The steering that is still queued, integrated over time: the seconds of full lock that it amounts to.
    pub fn pending_steering(&self) -> f64 {
        self.pending.iter().map(|input| input.steer()).sum::<f64>() * TICK_SECONDS
    }

    /// Gives -1, 0 or 1, by error diffusion, so that over time the keys give the wanted steering.
    pub fn press_key(&mut self, steer: f64, tick: u32) -> f64 {
        if !tick.is_multiple_of(KEY_TICKS) {
            return self.pending.back().map_or(0.0, |input| input.steer());
        }
        // A random walk that is drawn back to zero.
        self.misjudgement += 0.25 * f64::from(self.rng.signed()) - 0.03 * self.misjudgement;

        self.steering_owed = 0.8 * self.steering_owed + steer.clamp(-1.0, 1.0);
        let key = self.steering_owed.round().clamp(-1.0, 1.0);
        self.steering_owed -= key;
        key
    }

    /// Takes a decision, and gives the one that is now due.
    pub fn carry_out(&mut self, decision: Input) -> Input {
        let Some(due) = self.pending.pop_front() else {
            return decision;
        };
        self.pending.push_back(decision);
        due
    }
}
