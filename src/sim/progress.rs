//! How far a car has got in its race: gates, laps, times, score and place.

use bevy::{math::DVec3, prelude::*};
use serde::Serialize;

use super::{TICK_MS, state::clone_in_place};
use crate::{
    content::Side,
    world::gate::{Gate, GateKind},
};

#[derive(Component, Debug, Default, Serialize, Reflect)]
pub struct Progress {
    /// Laps completed.
    pub laps: u32,
    /// For each gate, whether it is a checkpoint that this lap has taken.
    pub taken: Vec<bool>,
    /// Checkpoints still to take on this lap.
    pub checkpoints_left: u32,
    /// The time at each gate that counted, in order.
    pub splits_ms: Vec<u32>,
    pub finish_ms: Option<u32>,
    /// If the race is against a clock that runs down.
    pub ticks_left: Option<u32>,
    /// If the race is judged by something other than time.
    pub score: Option<u32>,
    /// Ranks cars that have passed as many gates: more is further on. Each mode has its own unit.
    pub distance: i64,
    /// Its place from 1, if there are other cars in the race.
    pub place: Option<u32>,
    /// How often it has been put back on the track, whether or not its driver asked.
    pub respawns: u32,
    /// The way taken at each fork.
    pub route: Vec<Side>,
    /// The number of the gate that counted in the last tick.
    pub just_passed: Option<usize>,
}

clone_in_place!(Progress {
    laps,
    taken,
    checkpoints_left,
    splits_ms,
    finish_ms,
    ticks_left,
    score,
    distance,
    place,
    respawns,
    route,
    just_passed,
});

/// The straight line that a car covered in one tick.
#[derive(Clone, Copy)]
pub struct TickPath {
    pub from: DVec3,
    pub to: DVec3,
    /// The clock at the start of that tick.
    pub tick: u32,
}

/// A gate, and what a car must do for it to count.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct RaceGate {
    /// Its position in the course's list.
    pub number: usize,
    pub gate: Gate,
    /// `None` if it counts in any order and from either side.
    pub order: Option<GateOrder>,
}

#[derive(Clone, Copy, Debug, Reflect)]
pub struct GateOrder {
    /// It counts only while just this many checkpoints are left on the lap.
    pub checkpoints_left: u32,
    /// It counts only for a car that crosses it towards this side.
    pub forward: DVec3,
}

impl RaceGate {
    pub fn in_any_order(number: usize, gate: Gate) -> Self {
        Self {
            number,
            gate,
            order: None,
        }
    }
}

impl Progress {
    pub fn new(gates: &[Gate]) -> Self {
        let checkpoints = gates
            .iter()
            .filter(|gate| gate.kind == GateKind::Checkpoint);
        Self {
            taken: vec![false; gates.len()],
            checkpoints_left: checkpoints.count() as u32,
            splits_ms: Vec::with_capacity(64),
            ..Self::default()
        }
    }

    pub fn is_over(&self) -> bool {
        self.finish_ms.is_some() || self.ticks_left == Some(0)
    }

    /// Whether a gate is still to be taken: a checkpoint once a lap, and a finish after them all.
    pub fn awaits(&self, number: usize, gate: &Gate) -> bool {
        match gate.kind {
            GateKind::Checkpoint => self.taken.get(number) == Some(&false),
            GateKind::Finish => self.checkpoints_left == 0 && self.finish_ms.is_none(),
        }
    }

    /// Takes the gates on a tick's path, in the order that it meets them.
    pub fn advance<'a, G>(&mut self, gates: impl Fn() -> G, laps: u32, mut path: TickPath)
    where
        G: Iterator<Item = &'a RaceGate>,
    {
        self.just_passed = None;
        // The share of the tick that lies before `path.from`.
        let mut elapsed = 0.0;
        while !self.is_over() {
            let crossings = gates().filter_map(|gate| Some((self.crossing(gate, &path)?, gate)));
            let first = crossings.min_by(|(a, first), (b, second)| {
                a.total_cmp(b).then(first.number.cmp(&second.number))
            });
            let Some((share, gate)) = first else {
                return;
            };
            elapsed += (1.0 - elapsed) * share;
            path.from = path.from.lerp(path.to, share);
            let time_ms = ((f64::from(path.tick) + elapsed) * f64::from(TICK_MS)).round() as u32;
            self.take(gate, laps, time_ms);
        }
    }

    /// The share of the way along a path at which it crosses a gate, if that crossing counts.
    fn crossing(&self, gate: &RaceGate, path: &TickPath) -> Option<f64> {
        let is_in_order = gate.order.is_none_or(|order| {
            order.checkpoints_left == self.checkpoints_left
                && order.forward.dot(path.to - path.from) > 0.0
        });
        if is_in_order && self.awaits(gate.number, &gate.gate) {
            gate.gate.entry(path.from, path.to)
        } else {
            None
        }
    }

    fn take(&mut self, gate: &RaceGate, laps: u32, time_ms: u32) {
        self.splits_ms.push(time_ms);
        self.just_passed = Some(gate.number);
        match gate.gate.kind {
            GateKind::Checkpoint => {
                self.taken[gate.number] = true;
                self.checkpoints_left = self.checkpoints_left.saturating_sub(1);
            }
            GateKind::Finish => self.complete_lap(laps, time_ms),
        }
    }

    fn complete_lap(&mut self, laps: u32, time_ms: u32) {
        self.laps += 1;
        if self.laps >= laps {
            self.finish_ms = Some(time_ms);
        } else {
            self.checkpoints_left = self.taken.iter().filter(|&&taken| taken).count() as u32;
            self.taken.fill(false);
        }
    }
}

/// How long each whole lap took, on a course with so many checkpoints.
pub fn lap_times_ms(splits_ms: &[u32], checkpoints: usize) -> impl Iterator<Item = u32> + Clone {
    let lap_ends = splits_ms.iter().skip(checkpoints).step_by(checkpoints + 1);
    lap_ends.scan(0, |start_ms, &end_ms| {
        Some(end_ms - std::mem::replace(start_ms, end_ms))
    })
}
