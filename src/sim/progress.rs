//! Gates and laps: every checkpoint in any order, then any finish.

use bevy::{math::DVec3, prelude::*};
use serde::Serialize;

use super::{Motion, TICKS_PER_SECOND, race::Clock};
use crate::{
    content::Side,
    world::gate::{Gate, Kind},
};

#[derive(Resource, Clone, Copy, Debug, Reflect)]
#[reflect(Resource)]
pub struct Laps(pub u32);

#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct GateNumber {
    pub number: usize,
    pub gate: Gate,
}

#[derive(Component, Clone, Debug, Default, Serialize, Reflect)]
#[reflect(Component)]
pub struct Progress {
    /// Laps completed.
    pub laps: u32,
    /// For each gate, whether it is a checkpoint that this lap has taken.
    pub taken: Vec<bool>,
    /// Checkpoints still to take on this lap.
    pub waiting: u32,
    /// The time at each gate that counted, in order.
    pub splits_ms: Vec<u32>,
    pub finish_ms: Option<u32>,
    /// If the race is against a clock that runs down.
    pub ticks_left: Option<u32>,
    /// If the race is judged by something other than time.
    pub score: Option<u32>,
    /// Its place in a race, from 1.
    pub place: Option<u32>,
    /// The way taken at each fork.
    #[reflect(ignore)]
    pub route: Vec<Side>,
    /// The gate that counted in the last tick.
    pub just_passed: Option<usize>,
}

impl Progress {
    pub fn new(gates: &[Gate]) -> Self {
        let waiting = gates
            .iter()
            .filter(|gate| gate.kind == Kind::Checkpoint)
            .count() as u32;
        Self {
            taken: vec![false; gates.len()],
            waiting,
            splits_ms: Vec::with_capacity(64),
            ..Self::default()
        }
    }

    pub fn is_over(&self) -> bool {
        self.finish_ms.is_some() || self.ticks_left == Some(0)
    }

    /// Whether touching this gate now would count.
    pub fn awaits(&self, number: usize, gate: &Gate) -> bool {
        match gate.kind {
            Kind::Checkpoint => !self.taken[number],
            Kind::Finish => self.waiting == 0 && self.finish_ms.is_none(),
        }
    }

    /// Takes the gates on the path of the tick that starts at `tick`, in the order that it meets them.
    pub fn advance<'a, G>(
        &mut self,
        gates: impl Fn() -> G,
        laps: u32,
        [mut from, to]: [DVec3; 2],
        tick: u32,
    ) where
        G: Iterator<Item = (usize, &'a Gate)>,
    {
        self.just_passed = None;
        if self.is_over() {
            return;
        }
        let mut elapsed = 0.0;
        loop {
            let open = gates()
                .filter(|(number, gate)| self.taken.len() > *number && self.awaits(*number, gate));
            let touched =
                open.filter_map(|(number, gate)| Some((gate.entry(from, to)?, number, gate.kind)));
            let Some((share, number, kind)) =
                touched.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            else {
                return;
            };
            elapsed += (1.0 - elapsed) * share;
            from = from.lerp(to, share);
            let time_ms =
                ((f64::from(tick) + elapsed) * f64::from(1000 / TICKS_PER_SECOND)).round() as u32;
            self.take(number, kind, laps, time_ms);
        }
    }

    fn take(&mut self, number: usize, kind: Kind, laps: u32, time_ms: u32) {
        self.splits_ms.push(time_ms);
        self.just_passed = Some(number);
        if kind == Kind::Checkpoint {
            self.taken[number] = true;
            self.waiting -= 1;
            return;
        }
        self.laps += 1;
        if self.laps >= laps {
            self.finish_ms = Some(time_ms);
        } else {
            self.waiting = self.taken.iter().filter(|&&taken| taken).count() as u32;
            self.taken.fill(false);
        }
    }
}

pub(super) fn pass_gates(
    clock: Res<Clock>,
    laps: Res<Laps>,
    gates: Query<&GateNumber>,
    mut cars: Query<(&Motion, &mut Progress)>,
) {
    for (motion, mut progress) in &mut cars {
        let gates = || gates.iter().map(|entry| (entry.number, &entry.gate));
        progress.advance(gates, laps.0, [motion.from, motion.pose.position], clock.0);
    }
}
