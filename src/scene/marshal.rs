//! Tells a driver at once of a missed checkpoint, the wrong way, or a fall from the track.

use crate::{
    scene::hud::Banner,
    sim::Race,
    world::{
        gate::{Gate, Kind},
        route::Route,
    },
};

/// How long something must be wrong before it is called.
const PATIENCE_TICKS: u32 = 50;

#[derive(Clone, Debug)]
pub struct Marshal {
    /// The car's place on the route.
    index: usize,
    /// Where the route first meets each checkpoint, if it does.
    places: Vec<Option<usize>>,
    start: usize,
    trouble: Option<(Banner, u32)>,
    /// Since the car crossed a finish too soon.
    since_early_finish: Option<u32>,
}

impl Marshal {
    pub fn new(race: &Race, route: &Route) -> Self {
        let (course, pose) = (&race.course, race.motion().pose);
        let start = route.nearest_facing(pose.position, pose.forward());
        let place = |gate: &Gate| {
            route
                .crossing(gate)
                .filter(|_| gate.kind == Kind::Checkpoint)
        };
        Self {
            index: start,
            places: course.gates.iter().map(place).collect(),
            start,
            trouble: None,
            since_early_finish: None,
        }
    }

    pub fn follow(&mut self, race: &Race, route: &Route, is_grounded: bool) -> Option<Banner> {
        let now = self.judge(race, route, is_grounded);
        self.trouble = now.map(|banner| {
            (
                banner,
                self.trouble
                    .filter(|(last, _)| *last == banner)
                    .map_or(0, |(_, ticks)| ticks + 1),
            )
        });
        let called = self.trouble.filter(|&(banner, ticks)| {
            ticks > PATIENCE_TICKS || banner == Banner::MissedCheckpoint
        });
        let gates_left = self.early_finish(race);
        called.map(|(banner, _)| banner).or(gates_left)
    }

    /// For a while after the car crosses a finish that does not count yet.
    fn early_finish(&mut self, race: &Race) -> Option<Banner> {
        let (progress, motion) = (race.progress(), race.motion());
        let crossed = |gate: &Gate| {
            gate.kind == Kind::Finish && gate.entry(motion.from, motion.pose.position).is_some()
        };
        // A lap starts on the line, or just before it.
        let is_new_lap =
            race.course.laps > 1 && progress.waiting as usize == race.course.checkpoints();
        let is_early = progress.waiting > 0 && !is_new_lap && race.course.gates.iter().any(crossed);
        self.since_early_finish = if is_early {
            Some(0)
        } else {
            self.since_early_finish
                .map(|ticks| ticks + 1)
                .filter(|&ticks| ticks < 150)
        };
        self.since_early_finish
            .map(|_| Banner::GatesLeft(progress.waiting))
            .filter(|_| progress.waiting > 0)
    }

    fn judge(&mut self, race: &Race, route: &Route, is_grounded: bool) -> Option<Banner> {
        let (progress, motion) = (race.progress(), race.motion());
        if route.is_empty() {
            return None;
        }
        let is_near = |index: usize| {
            route.points[index].position.distance(motion.pose.position)
                < route.points[index].half_width + 3.0
        };
        self.index = route.nearest_from(self.index, 8, motion.pose.position);
        if motion.jumped || (!is_near(self.index) && race.tick().is_multiple_of(20)) {
            self.index = route.nearest_facing(motion.pose.position, motion.pose.forward());
        }
        if !is_near(self.index) {
            let has_fallen = is_grounded
                && motion.pose.position.y < 0.8
                && route.points[self.index].position.y > 1.0;
            return has_fallen.then_some(Banner::OffTrack);
        }
        // Places are counted from the start, round the end of a closed route.
        let along = |index: usize| (index + route.points.len() - self.start) % route.points.len();
        let is_behind =
            |place: usize| (along(place) + 6..along(place) + 120).contains(&along(self.index));
        let is_on_line = route.closed && along(self.index) < 4 || progress.waiting == 0;
        let has_missed = self
            .places
            .iter()
            .zip(&progress.taken)
            .any(|(place, taken)| !taken && place.is_some_and(is_behind));
        let is_heading_on = motion.velocity.dot(route.forward(self.index)) > -4.0
            || motion.pose.forward().dot(route.forward(self.index)) > 0.0;
        match (has_missed && !is_on_line, is_heading_on) {
            (true, true) => Some(Banner::MissedCheckpoint),
            (false, false) => Some(Banner::WrongWay),
            _ => None,
        }
    }
}
