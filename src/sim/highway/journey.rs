//! The road that a car has taken: the legs round it, made as they are needed and then dropped.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;
use serde::Serialize;

use crate::{
    content::Side,
    sim::{KMH, TICKS_PER_SECOND, state::clone_in_place},
    world::highway::{
        Highway, Plan,
        leg::{Leg, Prop, Slice},
        links::CHECKPOINT_METRES,
    },
};

/// How much road is kept behind the car.
const BEHIND_METRES: f64 = 150.0;
/// How much of the endless road is made ahead of the car.
const AHEAD_METRES: f64 = 3600.0;

#[derive(Component, Debug, Serialize, Reflect)]
pub struct Journey {
    /// These follow from the other fields and the course, so they are not in the checksum.
    #[serde(skip)]
    #[reflect(ignore)]
    legs: VecDeque<PlacedLeg>,
    /// The forks taken.
    pub route: Vec<Side>,
    /// The checkpoints passed.
    pub checkpoints: u32,
    /// Where the next choice is made.
    pub fork_metres: Option<f64>,
    /// Where each gate stands, from number `first_gate` on.
    gates_metres: VecDeque<f64>,
    first_gate: usize,
    seed: u64,
}

clone_in_place!(Journey {
    legs,
    route,
    checkpoints,
    fork_metres,
    gates_metres,
    first_gate,
    seed,
});

#[derive(Clone, Debug)]
struct PlacedLeg {
    start_metres: f64,
    leg: Arc<Leg>,
}

impl PlacedLeg {
    fn end_metres(&self) -> f64 {
        self.start_metres + self.leg.length()
    }
}

impl Journey {
    pub fn new(highway: &Highway, seed: u64) -> Self {
        let mut journey = Self {
            legs: VecDeque::new(),
            route: Vec::new(),
            checkpoints: 0,
            fork_metres: None,
            gates_metres: VecDeque::new(),
            first_gate: 0,
            seed,
        };
        match highway.plan {
            Plan::Endless { .. } => journey.extend_endless(highway, 0.0),
            _ => journey.add_stage(highway),
        }
        journey
    }

    /// The same way, on a new version of the highway.
    pub fn retraced(&self, highway: &Highway, metres: f64) -> Self {
        let mut journey = Self::new(highway, self.seed);
        journey.checkpoints = self.checkpoints;
        for &side in &self.route {
            if journey.fork_metres.is_some() {
                journey.choose(highway, side);
            }
        }
        journey.follow(highway, metres);
        journey
    }

    /// The stage that the route has reached, counting the trip's pyramid row by row.
    pub fn stage(&self) -> usize {
        let row = self.route.len();
        let rights = self.route.iter().filter(|&&side| side == Side::Right);
        row * (row + 1) / 2 + rights.count()
    }

    /// Makes road ahead of a car and drops it behind.
    pub fn follow(&mut self, highway: &Highway, metres: f64) {
        if let Plan::Endless { .. } = highway.plan {
            self.extend_endless(highway, metres);
        }
        while self
            .legs
            .get(1)
            .is_some_and(|next| next.start_metres + BEHIND_METRES < metres)
        {
            self.legs.pop_front();
        }
    }

    /// The road that a car is on, if it has reached the place where the choice is made.
    pub fn side_at_fork(&self, metres: f64, offset: f64) -> Option<Side> {
        let fork = self.fork_metres.filter(|&fork| metres >= fork)?;
        Some(self.at(fork).side_of(offset as f32))
    }

    /// Takes one side of the next fork.
    pub fn choose(&mut self, highway: &Highway, side: Side) {
        let from = self.stage();
        self.route.push(side);
        self.legs.pop_back();
        self.add(highway.branches(from, Some((side, self.stage()))));
        self.add_stage(highway);
    }

    /// Converts a position across the road from another car's journey to this one. They differ only
    /// if a fork lies between the two, since past a fork offsets are from the chosen road.
    pub fn offset_from(&self, other: &Self, metres: f64, offset: f64) -> f64 {
        if let Some(&side) = other.route.get(self.route.len()) {
            offset + f64::from(self.at(metres).centres[side as usize])
        } else if let Some(&side) = self.route.get(other.route.len()) {
            offset - side.sign() * f64::from(Highway::fork_offset())
        } else {
            offset
        }
    }

    /// Where the gate stands that comes after so many others.
    pub fn gate_metres(&self, number: usize) -> Option<f64> {
        self.gates_metres
            .get(number.checked_sub(self.first_gate)?)
            .copied()
    }

    /// What the clock gains at the start, or at the checkpoint just passed.
    pub fn allowance_ticks(&self, highway: &Highway) -> Option<u32> {
        let seconds = match highway.plan {
            Plan::TimeAttack => return None,
            Plan::Trip { .. } => highway.stages[self.stage()].seconds.into(),
            Plan::Endless {
                pace_kmh: [first, increase],
            } => {
                let passed = self.checkpoints as usize;
                let last_gate = passed
                    .checked_sub(1)
                    .and_then(|last| self.gate_metres(last));
                let metres = self.gate_metres(passed)? - last_gate.unwrap_or(0.0);
                let kmh = (first + increase * passed as f64).max(10.0);
                let grace = if last_gate.is_none() {
                    highway.tuning.endless.grace_seconds
                } else {
                    0.0
                };
                metres * KMH / kmh + grace
            }
        };
        Some((seconds * f64::from(TICKS_PER_SECOND)) as u32)
    }

    /// The leg at a distance, and how far along it that is.
    pub fn leg_at(&self, metres: f64) -> (&Leg, f64) {
        let placed = self
            .legs
            .iter()
            .rfind(|placed| placed.start_metres <= metres)
            .unwrap_or(&self.legs[0]);
        (&placed.leg, metres - placed.start_metres)
    }

    pub fn at(&self, metres: f64) -> Slice {
        let (leg, along) = self.leg_at(metres);
        leg.at(along)
    }

    /// As [`Self::at`], for the picture of a car that is at `viewer_metres`. Past a fork, offsets are from the chosen
    /// road, so the road just before the fork is moved across to join it.
    pub fn seen_from(&self, viewer_metres: f64, metres: f64) -> Slice {
        /// Legs that simply follow each other differ by far less where they meet.
        const MIN_JUMP_METRES: f32 = 1.0;

        let mut slice = self.at(metres);
        if metres < viewer_metres
            && let Some(&side) = self.route.last()
        {
            let (leg, along) = self.leg_at(viewer_metres);
            let jump = leg.at(0.0).centres[side as usize] - slice.centres[side as usize];
            if metres < viewer_metres - along && jump.abs() > MIN_JUMP_METRES {
                slice.centres = slice.centres.map(|centre| centre + jump);
            }
        }
        slice
    }

    /// The props between two distances, near to far, each with its distance and its leg.
    pub fn props(&self, from: f64, to: f64) -> impl DoubleEndedIterator<Item = (f64, &Prop, &Leg)> {
        self.legs
            .iter()
            .filter(move |placed| placed.start_metres < to && placed.end_metres() > from)
            .flat_map(move |PlacedLeg { start_metres, leg }| {
                let props = leg.props_between(from - start_metres, to - start_metres);
                props
                    .iter()
                    .map(move |prop| (start_metres + f64::from(prop.metres), prop, &**leg))
            })
    }

    pub fn legs_held(&self) -> usize {
        self.legs.len()
    }

    fn end_metres(&self) -> f64 {
        self.legs.back().map_or(0.0, PlacedLeg::end_metres)
    }

    fn add(&mut self, leg: impl Into<Arc<Leg>>) {
        self.legs.push_back(PlacedLeg {
            start_metres: self.end_metres(),
            leg: leg.into(),
        });
    }

    /// Adds the leg that joins two stages, which has a checkpoint on it.
    fn add_link(&mut self, link: Leg) {
        self.gates_metres
            .push_back(self.end_metres() + f64::from(CHECKPOINT_METRES));
        self.add(link);
    }

    fn add_stage(&mut self, highway: &Highway) {
        let stage = self.stage();
        self.add(highway.stages[stage].leg.clone());
        let has_fork = matches!(highway.plan, Plan::Trip { rows } if self.route.len() + 1 < rows);
        if has_fork {
            self.add(highway.fork(stage));
            self.fork_metres = Some(self.end_metres());
            self.add_link(highway.branches(stage, None));
        } else {
            self.fork_metres = None;
            self.gates_metres.push_back(self.end_metres());
            self.add(highway.run_out(stage));
        }
    }

    fn extend_endless(&mut self, highway: &Highway, metres: f64) {
        while self.end_metres() < metres + AHEAD_METRES {
            let number = self.first_gate + self.gates_metres.len();
            let [stretch, link] = highway.endless(self.seed, number as u32);
            self.add(stretch);
            self.add_link(link);
        }
        while self.gates_metres.get(1).is_some_and(|&gate| gate < metres) {
            self.gates_metres.pop_front();
            self.first_gate += 1;
        }
    }
}
