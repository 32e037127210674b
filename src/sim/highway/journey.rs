//! The way that a race has taken: the legs round the car, made as they are needed and then dropped.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;

use crate::{
    content::Side,
    sim::KMH,
    world::highway::{
        Highway, Plan,
        leg::{Leg, Prop, Slice},
        links::CHECKPOINT_METRES,
    },
};

/// How much road is kept behind the car, and how much of the endless road is made ahead of it.
const KEPT_METRES: [f64; 2] = [150.0, 3600.0];
/// The endless road's clock starts with this much in hand.
const GRACE_SECONDS: f64 = 12.0;

#[derive(Component, Clone, Debug)]
pub struct Journey {
    /// Each with the distance at which it starts.
    legs: VecDeque<(f64, Arc<Leg>)>,
    /// The forks taken.
    pub route: Vec<Side>,
    /// The checkpoints passed.
    pub checkpoints: u32,
    /// Where the next choice is made.
    pub fork_metres: Option<f64>,
    /// Where each gate of a trip stands, or each on the legs of the endless road, with the first one's number.
    gates: (usize, VecDeque<f64>),
    seed: u64,
}

impl Journey {
    pub fn new(highway: &Highway, seed: u64) -> Self {
        let mut journey = Self {
            legs: VecDeque::new(),
            route: Vec::new(),
            checkpoints: 0,
            fork_metres: None,
            gates: (0, VecDeque::new()),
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
        let mut journey = Self {
            checkpoints: self.checkpoints,
            ..Self::new(highway, self.seed)
        };
        for &side in &self.route {
            if journey.fork_metres.is_some() {
                journey.choose(highway, side);
            }
        }
        if let Plan::Endless { .. } = highway.plan {
            journey.extend_endless(highway, metres);
        }
        journey
    }

    /// The place in the pyramid of the stage that the route has reached.
    pub fn stage(&self) -> usize {
        let row = self.route.len();
        row * (row + 1) / 2
            + self
                .route
                .iter()
                .filter(|&&side| side == Side::Right)
                .count()
    }

    fn end(&self) -> f64 {
        self.legs
            .back()
            .map_or(0.0, |(start, leg)| start + leg.length())
    }

    fn add(&mut self, leg: impl Into<Arc<Leg>>) {
        self.legs.push_back((self.end(), leg.into()));
    }

    fn add_stage(&mut self, highway: &Highway) {
        let stage = self.stage();
        self.add(highway.stages[stage].leg.clone());
        if matches!(highway.plan, Plan::Trip { rows } if self.route.len() + 1 < rows) {
            self.add(highway.fork(stage));
            self.fork_metres = Some(self.end());
            self.gates
                .1
                .push_back(self.end() + f64::from(CHECKPOINT_METRES));
            self.add(highway.branches(stage, None));
        } else {
            self.fork_metres = None;
            self.gates.1.push_back(self.end());
            self.add(highway.run_out(stage));
        }
    }

    fn choose(&mut self, highway: &Highway, side: Side) {
        let from = self.stage();
        self.route.push(side);
        self.legs.pop_back();
        self.add(highway.branches(from, Some((side, self.stage()))));
        self.add_stage(highway);
    }

    fn extend_endless(&mut self, highway: &Highway, metres: f64) {
        while self.end() < metres + KEPT_METRES[1] {
            let [stretch, link] =
                highway.endless(self.seed, (self.gates.0 + self.gates.1.len()) as u32);
            self.add(stretch);
            self.gates
                .1
                .push_back(self.end() + f64::from(CHECKPOINT_METRES));
            self.add(link);
        }
        while self.gates.1.get(1).is_some_and(|&gate| gate < metres) {
            self.gates.1.pop_front();
            self.gates.0 += 1;
        }
    }

    /// Keeps up with the car. Returns the side that it has just chosen at a fork.
    pub fn follow(&mut self, highway: &Highway, metres: f64, offset: f64) -> Option<Side> {
        if let Plan::Endless { .. } = highway.plan {
            self.extend_endless(highway, metres);
        }
        while self
            .legs
            .get(1)
            .is_some_and(|(start, _)| start + KEPT_METRES[0] < metres)
        {
            self.legs.pop_front();
        }
        let side = self
            .fork_metres
            .filter(|&fork| metres >= fork)
            .map(|fork| self.at(fork).side_of(offset as f32))?;
        self.choose(highway, side);
        Some(side)
    }

    fn gate(&self, number: usize) -> Option<f64> {
        self.gates.1.get(number.checked_sub(self.gates.0)?).copied()
    }

    /// The number of the gate to move for a car that has passed so many, and where it stands.
    pub fn next_gate(&self, highway: &Highway, passed: usize) -> Option<(usize, f64)> {
        match highway.plan {
            Plan::TimeAttack => None,
            Plan::Trip { .. } => Some((passed, self.gate(passed)?)),
            Plan::Endless { .. } => Some((0, self.gate(passed)?)),
        }
    }

    /// The seconds that the clock gains at the start, or at the checkpoint just passed.
    pub fn allowance(&self, highway: &Highway) -> Option<f64> {
        let passed = self.checkpoints as usize;
        match highway.plan {
            Plan::TimeAttack => None,
            Plan::Trip { .. } => Some(highway.stages[self.stage()].seconds.into()),
            Plan::Endless {
                pace_kmh: [first, more],
            } => {
                let from = passed.checked_sub(1).and_then(|last| self.gate(last));
                let kmh = (first + more * passed as f64).max(10.0);
                Some(
                    (self.gate(passed)? - from.unwrap_or(0.0)) * KMH / kmh
                        + from.map_or(GRACE_SECONDS, |_| 0.0),
                )
            }
        }
    }

    /// The leg at a distance, and how far along it that is.
    pub fn leg_at(&self, metres: f64) -> (&Leg, f64) {
        let (start, leg) = self
            .legs
            .iter()
            .rev()
            .find(|(start, _)| *start <= metres)
            .unwrap_or(&self.legs[0]);
        (leg, metres - start)
    }

    pub fn at(&self, metres: f64) -> Slice {
        let (leg, along) = self.leg_at(metres);
        leg.at(along)
    }

    /// The props between two distances, near to far, each with its distance and its leg.
    pub fn props(&self, from: f64, to: f64) -> impl DoubleEndedIterator<Item = (f64, &Prop, &Leg)> {
        let legs = self
            .legs
            .iter()
            .filter(move |(start, leg)| *start < to && start + leg.length() > from);
        legs.flat_map(move |(start, leg)| {
            leg.props_between(from - start, to - start)
                .iter()
                .map(move |prop| (start + f64::from(prop.metres), prop, &**leg))
        })
    }

    pub fn legs_held(&self) -> usize {
        self.legs.len()
    }
}
