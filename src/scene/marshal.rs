//! Tells a driver at once of a missed checkpoint, the wrong way, or a fall from the track.

use crate::{
    scene::hud::Banner,
    sim::{CarRef, pack::Racer},
    world::{
        gate::{Gate, Kind},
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

#[derive(Clone, Debug)]
pub struct Marshal {
    /// The route point that the car is nearest to.
    index: usize,
    /// For each gate that is a checkpoint on the route, the point at which the route first meets it.
    checkpoints: Vec<Option<usize>>,
    /// The route point of the start.
    start: usize,
    trouble: Option<Banner>,
    trouble_ticks: u32,
    /// How much longer the count of gates left is shown.
    early_finish_ticks: u32,
}

impl Marshal {
    pub fn new(own: CarRef, route: &Route) -> Self {
        let pose = own.motion().pose;
        let start = route.nearest_facing(pose.position, pose.forward());
        let point = |gate: &Gate| {
            route
                .crossing(gate)
                .filter(|_| gate.kind == Kind::Checkpoint)
        };
        Self {
            index: start,
            checkpoints: own.race.course.gates.iter().map(point).collect(),
            start,
            trouble: None,
            trouble_ticks: 0,
            early_finish_ticks: 0,
        }
    }

    /// Finds the car on a new version of the route. Points are still counted from the start, not from the car.
    pub fn take_over(&mut self, old: &Self, own: CarRef, route: &Route) {
        let pose = own.motion().pose;
        self.index = route.nearest_facing(pose.position, pose.forward());
        self.trouble = old.trouble;
        self.trouble_ticks = old.trouble_ticks;
        self.early_finish_ticks = old.early_finish_ticks;
    }

    /// Call after each tick. `is_grounded` is false for a car that cannot have fallen from its track.
    pub fn follow(&mut self, own: CarRef, route: &Route, is_grounded: bool) -> Option<Banner> {
        let trouble = self.find_trouble(own, route, is_grounded);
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
        if own
            .try_get::<Racer>()
            .is_some_and(|racer| racer.missed.is_some())
        {
            return Some(Banner::MissedCheckpoint);
        }
        let is_due =
            self.trouble_ticks > PATIENCE_TICKS || trouble == Some(Banner::MissedCheckpoint);
        let waiting = own.progress().waiting;
        let gates_left =
            (self.early_finish_ticks > 0 && waiting > 0).then_some(Banner::GatesLeft(waiting));
        trouble.filter(|_| is_due).or(gates_left)
    }

    fn find_trouble(&mut self, own: CarRef, route: &Route, is_grounded: bool) -> Option<Banner> {
        if route.is_empty() {
            return None;
        }
        let motion = own.motion();
        let position = motion.pose.position;
        let beyond_edge = |index: usize| {
            route.points[index].position.distance(position) - route.points[index].half_width
        };

        // Searching the whole route is slow, so a car that has left it is found again only now and then.
        self.index = route.nearest_from(self.index, 8, position);
        let may_be_elsewhere =
            beyond_edge(self.index) >= ON_ROUTE_METRES && own.race.tick().is_multiple_of(20);
        if motion.teleported || may_be_elsewhere {
            self.index = route.nearest_facing(position, motion.pose.forward());
        }

        let forward = route.forward(self.index);
        let is_heading_on =
            motion.velocity.dot(forward) > -4.0 || motion.pose.forward().dot(forward) > 0.0;
        let has_missed = self.is_past_a_checkpoint(own, route);
        let is_on_route = beyond_edge(self.index) < ON_ROUTE_METRES;
        let has_fallen =
            is_grounded && position.y < 0.8 && route.points[self.index].position.y > 1.0;

        if !is_on_route && has_fallen {
            Some(Banner::OffTrack)
        } else if has_missed && is_heading_on && beyond_edge(self.index) < BESIDE_ROUTE_METRES {
            Some(Banner::MissedCheckpoint)
        } else if is_on_route && !has_missed && !is_heading_on {
            Some(Banner::WrongWay)
        } else {
            None
        }
    }

    /// Whether the car is a little further along the route than a checkpoint that it has not taken.
    fn is_past_a_checkpoint(&self, own: CarRef, route: &Route) -> bool {
        // Counted from the start, round the end of a closed route.
        let along = |index: usize| (index + route.points.len() - self.start) % route.points.len();
        if route.closed && along(self.index) < 4 {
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

/// Whether the car has just crossed a finish that does not count yet.
fn has_finished_too_soon(own: CarRef) -> bool {
    let course = &own.race.course;
    let waiting = own.progress().waiting as usize;
    let motion = own.motion();
    let is_crossed = |gate: &Gate| {
        gate.kind == Kind::Finish && gate.entry(motion.from, motion.pose.position).is_some()
    };
    // A lap starts on the line, or just before it.
    let is_new_lap = course.laps > 1 && waiting == course.checkpoints();
    waiting > 0 && !is_new_lap && course.gates.iter().any(is_crossed)
}
