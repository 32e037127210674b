//! Gets the route follower past movers, by rollouts: it drives copies of itself into the future.
//!
//! If driving on ends in trouble, it tries other lanes, and then holding back at points before the
//! trouble, for longer and longer. It takes the [`Plan`] that is first past the movers, or else the one
//! that gets furthest, and looks again from there. That is how it waits for a lift, and then on it.

use super::{
    car::{self, Car},
    movers::{self, is_crushed},
    plan::{Hold, Plan, Situation, points_between},
    respawn::is_lost,
};
use crate::{
    content::stunt::tuning::Tuning,
    sim::{TICK_SECONDS, driver::pilot::Pilot, ticks_in},
    world::{route::SPACING, stunt::Track},
};

/// How many route points behind the car and ahead of it are searched for movers.
const BEHIND_POINTS: isize = 4;
const AHEAD_POINTS: isize = 85;
/// A rollout has succeeded once it is on the ground this many points past the last of them.
const CLEAR_POINTS: isize = 20;
/// A mover this far beyond the route's edge is still in the way.
const MARGIN_METRES: f64 = 2.0;
/// The lanes that are tried, in metres to the right of the racing line.
const LANES: [f64; 6] = [-2.5, 2.5, -5.0, 5.0, -8.0, 8.0];
/// How many route points before the trouble a hold is tried.
const HOLD_POINTS: [isize; 6] = [3, 6, 10, 18, 30, 48];
/// How many lengths of each hold are tried. They span the braking, and then a whole cycle.
const HOLD_LENGTHS: u32 = 48;
const BRAKING_SECONDS: f64 = 3.0;
/// A rollout that takes longer than this is stuck.
const ROLLOUT_TICKS: u32 = 900;
/// A harder knock on a wall or a mover is trouble. In m/s.
const HARMLESS_KNOCK: f64 = 5.0;
/// A plan that ends in trouble must get this many points further than driving on does.
const WORTHWHILE_POINTS: isize = 3;
/// Between two such plans, a second's wait must gain this many metres.
const METRES_PER_SECOND_WAITED: f64 = 5.0;
/// After this many searches with no gate passed, there is probably no way through, and it stops searching.
const SEARCHES_PER_GATE: u32 = 60;

pub(super) struct Lookahead {
    /// For each route point, the longest cycle of the movers that reach it, in seconds.
    cycles: Vec<Option<f64>>,
    searches_left: u32,
}

impl Lookahead {
    pub fn new(track: &Track) -> Self {
        let cycles = track.route.points.iter().map(|point| {
            let reach = point.half_width + MARGIN_METRES;
            track
                .movers
                .iter()
                .filter(|mover| mover.may_reach(point.position, reach))
                .map(|mover| mover.cycle.seconds)
                .reduce(f64::max)
        });
        Self {
            cycles: cycles.collect(),
            searches_left: SEARCHES_PER_GATE,
        }
    }

    pub fn pass_gate(&mut self) {
        self.searches_left = SEARCHES_PER_GATE;
    }

    pub fn plan(&mut self, pilot: &Pilot, now: &Situation) -> Plan {
        if self.searches_left == 0 {
            return Plan::default();
        }
        let route = &now.track.route;
        let movers_ahead = (-BEHIND_POINTS..AHEAD_POINTS)
            .map(|points| route.ahead(pilot.index, points))
            .filter_map(|index| Some((index, self.cycles[index]?)));
        let Some((last_index, cycle_seconds)) =
            movers_ahead.reduce(|(_, longest), (index, seconds)| (index, seconds.max(longest)))
        else {
            return Plan::default();
        };

        let goal = route.ahead(last_index, CLEAR_POINTS);
        let start = Rollout {
            track: now.track,
            tuning: now.tuning,
            pilot: pilot.clone(),
            car: *now.car,
            tick: now.tick,
            points: 0,
            safe_points: 0,
            goal_points: points_between(route, pilot.index, goal),
        };
        let driving_on = start.clone().finish(Plan::default());
        if driving_on.is_clear {
            return Plan::default();
        }
        self.searches_left -= 1;
        search(&start, driving_on.safe_points, cycle_seconds).unwrap_or_default()
    }
}

/// A better plan than driving on, which meets trouble after `trouble_points`.
fn search(start: &Rollout, trouble_points: isize, cycle_seconds: f64) -> Option<Plan> {
    let mut outcomes = Vec::from(LANES.map(|lane| start.clone().finish(Plan::in_lane(lane))));
    if !outcomes.iter().any(|outcome| outcome.is_clear) {
        for back in HOLD_POINTS {
            let points = trouble_points - back;
            let point = start.track.route.ahead(start.pilot.index, points);
            start.clone().try_holds(point, cycle_seconds, &mut outcomes);
            // Any hold further back is the same: braking at once.
            if points <= 0 {
                break;
            }
        }
    }

    let least_points = trouble_points + WORTHWHILE_POINTS;
    outcomes.retain(|outcome| outcome.is_clear || outcome.safe_points >= least_points);
    let best = outcomes.iter().max_by(|a, b| {
        let by_worth = a.worth().total_cmp(&b.worth());
        a.is_clear.cmp(&b.is_clear).then(by_worth)
    });
    best.map(|outcome| outcome.plan)
}

/// A copy of the follower and its car.
#[derive(Clone)]
struct Rollout<'a> {
    track: &'a Track,
    tuning: &'a Tuning,
    pilot: Pilot,
    car: Car,
    tick: u32,
    /// How many route points it has gone.
    points: isize,
    /// How many it had gone when it was last on the ground.
    safe_points: isize,
    goal_points: isize,
}

struct Outcome {
    plan: Plan,
    /// It got past the movers with no trouble.
    is_clear: bool,
    safe_points: isize,
    end_tick: u32,
}

impl Outcome {
    fn worth(&self) -> f64 {
        let seconds = f64::from(self.end_tick) * TICK_SECONDS;
        if self.is_clear {
            -seconds
        } else {
            self.safe_points as f64 * SPACING - METRES_PER_SECOND_WAITED * seconds
        }
    }
}

impl Rollout<'_> {
    fn situation(&self) -> Situation<'_> {
        Situation {
            track: self.track,
            tuning: self.tuning,
            car: &self.car,
            tick: self.tick,
        }
    }

    /// Drives for a tick. Returns false if that ends in trouble.
    fn step(&mut self, plan: Plan) -> bool {
        let track = self.track;
        let now = Situation {
            track,
            tuning: self.tuning,
            car: &self.car,
            tick: self.tick,
        };
        let decision = plan.decide(&mut self.pilot, &now);
        let input = self.pilot.hands.carry_out(decision);
        let movers = movers::at_tick(track, self.tick);
        car::step(&mut self.car, input, &track.collider, movers, self.tuning);
        self.tick += 1;

        let last_index = self.pilot.index;
        self.pilot.index = self.situation().nearest_point(last_index);
        self.points += points_between(&track.route, last_index, self.pilot.index);

        let car = &self.car;
        let has_crashed = car
            .knock
            .is_some_and(|knock| knock.is_wall && knock.speed > HARMLESS_KNOCK);
        let is_in_trouble = has_crashed
            || is_lost(car, track)
            || is_crushed(car, movers::at_tick(track, self.tick))
            || self.situation().has_left_the_road(&self.pilot);
        if !is_in_trouble && car.surface().is_some() {
            self.safe_points = self.points;
        }
        !is_in_trouble
    }

    /// Drives on to the goal, or into trouble.
    fn finish(mut self, plan: Plan) -> Outcome {
        for _ in 0..ROLLOUT_TICKS {
            if self.safe_points >= self.goal_points || !self.step(plan) {
                break;
            }
        }
        Outcome {
            plan,
            is_clear: self.safe_points >= self.goal_points,
            safe_points: self.safe_points,
            end_tick: self.tick,
        }
    }

    /// Holds back at a route point, and sends a copy on at intervals, until one gets clear.
    fn try_holds(mut self, point: usize, cycle_seconds: f64, outcomes: &mut Vec<Outcome>) {
        let until = |tick: u32| Plan::holding(Hold { point, until: tick });
        let waiting = until(u32::MAX);

        let last_tick = self.tick + ROLLOUT_TICKS;
        while !waiting.holds_back(&self.pilot, &self.situation()) {
            if self.tick == last_tick || !self.step(waiting) {
                return;
            }
        }

        let interval = ticks_in(BRAKING_SECONDS + cycle_seconds) / HOLD_LENGTHS;
        for _ in 0..HOLD_LENGTHS {
            if !(0..interval).all(|_| self.step(waiting)) {
                return;
            }
            let outcome = self.clone().finish(until(self.tick));
            let is_clear = outcome.is_clear;
            outcomes.push(outcome);
            if is_clear {
                return;
            }
        }
    }
}
