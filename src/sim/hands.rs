//! A computer driver's hands: as late as its skill says, and on keys if it has no wheel.

use std::collections::VecDeque;

use super::{Input, TICK_SECONDS, driver::Skill};
use crate::world::rng::Rng;

/// A finger stays on a key, or off it, for at least this long.
const KEY_TICKS: u32 = 6;

#[derive(Clone)]
pub struct Hands {
    /// What has been decided and not yet done, oldest first.
    pending: VecDeque<Input>,
    /// The steering that the keys have not yet given.
    owed: f64,
    /// How far to the right of its line the driver believes that line to be.
    pub misjudgement: f64,
    rng: Rng,
}

impl Hands {
    pub fn new(skill: Skill, seed: u64) -> Self {
        Self {
            pending: vec![Input::new(0.0, 1.0, 0.0); skill.delay_ticks].into(),
            owed: 0.0,
            misjudgement: 0.0,
            rng: Rng::new(seed),
        }
    }

    pub fn delay_seconds(&self) -> f64 {
        self.pending.len() as f64 * TICK_SECONDS
    }

    /// The seconds of full lock that are still on their way.
    pub fn pending_steering(&self) -> f64 {
        self.pending.iter().map(|input| input.steer()).sum::<f64>() * TICK_SECONDS
    }

    /// Taps a key so that, over time, it gives the wanted steering.
    pub fn press_key(&mut self, steer: f64, tick: u32) -> f64 {
        if !tick.is_multiple_of(KEY_TICKS) {
            return self.pending.back().map_or(0.0, |input| input.steer());
        }
        self.misjudgement += 0.25 * f64::from(self.rng.signed()) - 0.03 * self.misjudgement;
        self.owed = 0.8 * self.owed + steer.clamp(-1.0, 1.0);
        let key = self.owed.round().clamp(-1.0, 1.0);
        self.owed -= key;
        key
    }

    /// Takes a decision, and gives the one that is now due.
    pub fn carry_out(&mut self, decision: Input) -> Input {
        self.pending.push_back(decision);
        self.pending.pop_front().unwrap_or(decision)
    }
}
