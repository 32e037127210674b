//! Tells a driver at once of a missed checkpoint, the wrong way, or a fall from the track.

use crate::{
    scene::hud::Banner,
    sim::{CarRef, pack::Racer, stunt},
    world::{
        gate::{Gate, GateKind},
        route::Route,
    },
};

/// How long something must be wrong before it is called. A missed checkpoint is called at once.
const PATIENCE_TICKS: u32 = 50;
/// How long the count of gates left is shown, after a finish that was crossed too soon.
const EARLY_FINISH_TICKS: u32 = 150;
/// A checkpoint is missed once the car is this many route points past it, until it is too far on to turn back.
const MISSED_POINTS: std::ops::Range<usize> = 6..120;
/// A car this far beyond the route's edge is still on the route.
const ON_ROUTE_METRES: f64 = 3.0;
/// A car up to this far beyond it is running beside the route, and can pass beside a checkpoint.
const BESIDE_ROUTE_METRES: f64 = 80.0;
/// How many route points from the last tick's are searched for the nearest.
const SEARCH_POINTS: isize = 8;
/// Searching the whole route is slow, so a car that has left it is looked for only this often.
const FULL_SEARCH_TICKS: u32 = 20;
/// A car that faces back along the route is going the wrong way from this speed, in m/s.
const WRONG_WAY_SPEED: f64 = 4.0;
/// A car below this height is on the floor.
const FLOOR_METRES: f64 = 0.8;
/// A road above this height cannot be driven back onto from the floor.
const RAISED_ROAD_METRES: f64 = 1.0;
/// No checkpoint is called as missed within this many route points after a closed route's start.
const NEW_LAP_POINTS: usize = 4;

/// Tracks one car along the route.
#[derive(Clone, Debug)]
pub struct Marshal {
    /// The route point that the car is nearest to.
    index: usize,
    /// For each gate that is a checkpoint on the route, the point at which the route first meets it.
    checkpoints: Vec<Option<usize>>,
    /// The route point of the start.
    start: usize,
    /// What is wrong just now, whether or not it has been called yet.
    trouble: Option<Banner>,
    /// How long that has been wrong.
    trouble_ticks: u32,
    /// How much longer the count of gates left is shown.
    early_finish_ticks: u32,
}

impl Marshal {
    pub fn new(own: CarRef, route: &Route) -> Self {
        let pose = own.motion().pose;
        let start = route.nearest_facing(pose.position, pose.forward());
        let checkpoint_on_route = |gate: &Gate| match gate.kind {
            GateKind::Checkpoint => route.crossing(gate),
            _ => None,
        };
        Self {
            index: start,
            checkpoints: own
                .race
                .course
                .gates
                .iter()
                .map(checkpoint_on_route)
                .collect(),
            start,
            trouble: None,
            trouble_ticks: 0,
            early_finish_ticks: 0,
        }
    }

    /// Finds the car on a new version of the route. Points are still counted from the start, not from the car.
    pub fn continue_from(&mut self, old: &Self, own: CarRef, route: &Route) {
        let pose = own.motion().pose;
        self.index = route.nearest_facing(pose.position, pose.forward());
        self.trouble = old.trouble;
        self.trouble_ticks = old.trouble_ticks;
        self.early_finish_ticks = old.early_finish_ticks;
    }

    /// Call after each tick. Returns the warning to show.
    pub fn update(&mut self, own: CarRef, route: &Route) -> Option<Banner> {
        let trouble = self.find_trouble(own, route);
        self.trouble_ticks = if trouble == self.trouble {
            self.trouble_ticks + 1
        } else {
            0
        };
        self.trouble = trouble;
        self.early_finish_ticks = if has_finished_too_soon(own) {
            EARLY_FINISH_TICKS
        } else {
            self.early_finish_ticks.saturating_sub(1)
        };

        // On a circuit, the race itself knows when the next gate in order has been passed by.
        let racer = own.try_get::<Racer>();
        if racer.is_some_and(|racer| racer.missed.is_some()) {
            return Some(Banner::MissedCheckpoint);
        }

        let is_due =
            self.trouble_ticks > PATIENCE_TICKS || trouble == Some(Banner::MissedCheckpoint);
        let checkpoints_left = own.progress().checkpoints_left;
        if trouble.is_some() && is_due {
            trouble
        } else if self.early_finish_ticks > 0 && checkpoints_left > 0 {
            Some(Banner::GatesLeft(checkpoints_left))
        } else {
            None
        }
    }

    fn find_trouble(&mut self, own: CarRef, route: &Route) -> Option<Banner> {
        if route.is_empty() {
            return None;
        }
        let motion = own.motion();
        let position = motion.pose.position;
        let beyond_edge = |index: usize| {
            route.points[index].position.distance(position) - route.points[index].half_width
        };

        self.index = route.nearest_from(self.index, SEARCH_POINTS, position);
        let may_be_elsewhere = beyond_edge(self.index) >= ON_ROUTE_METRES
            && own.race.tick().is_multiple_of(FULL_SEARCH_TICKS);
        if motion.teleported || may_be_elsewhere {
            self.index = route.nearest_facing(position, motion.pose.forward());
        }

        let forward = route.forward(self.index);
        let is_going_forward = motion.velocity.dot(forward) > -WRONG_WAY_SPEED
            || motion.pose.forward().dot(forward) > 0.0;
        let has_missed = self.is_past_a_checkpoint(own, route);
        let is_on_route = beyond_edge(self.index) < ON_ROUTE_METRES;
        let is_road_raised = route.points[self.index].position.y > RAISED_ROAD_METRES;
        let has_fallen = is_road_raised && is_on_the_floor(own);

        if !is_on_route && has_fallen {
            Some(Banner::OffTrack)
        } else if has_missed && is_going_forward && beyond_edge(self.index) < BESIDE_ROUTE_METRES {
            Some(Banner::MissedCheckpoint)
        } else if is_on_route && !has_missed && !is_going_forward {
            Some(Banner::WrongWay)
        } else {
            None
        }
    }

    /// Whether the car is a little further along the route than a checkpoint that it has not taken.
    fn is_past_a_checkpoint(&self, own: CarRef, route: &Route) -> bool {
        // Counted from the start, round the end of a closed route.
        let along = |index: usize| (index + route.points.len() - self.start) % route.points.len();
        if route.closed && along(self.index) < NEW_LAP_POINTS {
            return false;
        }
        // A racer with no gate to its name, in the lap's second half, has gone backwards over the line.
        let has_no_gate = !own.progress().taken.contains(&true);
        if own.try_get::<Racer>().is_some()
            && has_no_gate
            && along(self.index) > route.points.len() / 2
        {
            return false;
        }
        let is_just_behind = |point: usize| {
            let points_past = along(self.index).checked_sub(along(point));
            points_past.is_some_and(|points| MISSED_POINTS.contains(&points))
        };
        let mut checkpoints = self.checkpoints.iter().zip(&own.progress().taken);
        checkpoints.any(|(point, &is_taken)| !is_taken && point.is_some_and(is_just_behind))
    }
}

/// Whether a stunt car has landed on the floor. No other car can fall from its road for good.
fn is_on_the_floor(own: CarRef) -> bool {
    own.try_get::<stunt::car::Car>()
        .is_some_and(|car| car.surface().is_some() && car.pose.position.y < FLOOR_METRES)
}

/// Whether the car has just crossed a finish that does not count yet.
fn has_finished_too_soon(own: CarRef) -> bool {
    let course = &own.race.course;
    let checkpoints_left = own.progress().checkpoints_left as usize;
    let motion = own.motion();
    let is_crossed = |gate: &Gate| {
        gate.kind == GateKind::Finish && gate.entry(motion.from, motion.pose.position).is_some()
    };
    // A lap starts on the line, or just before it.
    let is_new_lap = course.laps > 1 && checkpoints_left == course.checkpoints();
    checkpoints_left > 0 && !is_new_lap && course.gates.iter().any(is_crossed)
}
