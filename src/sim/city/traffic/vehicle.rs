//! One vehicle. It runs on its lane as on a rail, and a shove only displaces it for a while.

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use crate::{
    content::planar::{CityTraffic, Tuning},
    sim::{
        MAX_SEATS, TICK_SECONDS as DT,
        planar::{Car, Hull},
    },
    world::{
        city::streets::{
            LinkId, Streets,
            lanes::{Movement, Turn},
        },
        rng::Rng,
    },
};

/// Its nose waits this far short of the end of its lane, clear of the crossing.
const STOP_LINE_METRES: f64 = 2.0;
/// The speed of a vehicle that has just appeared. In m/s.
const STARTING_SPEED: f64 = 5.0;
/// How many times the slowing that it plans on a vehicle can manage.
const EMERGENCY_BRAKING: f64 = 3.0;
/// How far a shove can take it from its rail, and the slowing of that slide in m/s².
const MAX_SHOVE_METRES: f64 = 5.5;
const SHOVE_FRICTION: f64 = 22.0;
/// The metres that it gets back towards its rail for each metre that it drives.
const RETURN_SLOPE: f64 = 0.2;
/// Its axles are this share of its length from its middle.
const AXLE_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Reflect)]
pub enum VehicleKind {
    #[default]
    Car,
    Bus,
    Tram,
}

impl VehicleKind {
    /// In metres.
    pub fn length(self) -> f64 {
        match self {
            Self::Car => 4.2,
            Self::Bus => 9.0,
            Self::Tram => 11.0,
        }
    }

    pub fn width(self) -> f64 {
        match self {
            Self::Car => 1.9,
            Self::Bus | Self::Tram => 2.3,
        }
    }

    /// How far a shove moves it, against a car.
    fn give(self) -> f64 {
        match self {
            Self::Car => 1.0,
            Self::Bus => 0.5,
            Self::Tram => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Vehicle {
    pub kind: VehicleKind,
    /// The link that it is on, and those before and after.
    pub link: LinkId,
    previous: LinkId,
    pub(super) next: LinkId,
    /// The metres from the start of its lane.
    pub along: f64,
    /// The length of its lane and of the turn into the next.
    pub(super) leg_metres: f64,
    pub speed: f64,
    /// Where it is and which way it points, shoves included.
    pub position: DVec2,
    pub forward: DVec2,
    pub is_braking: bool,
    /// Chooses its model.
    pub number: u32,
    /// It may cross the junction ahead.
    pub(super) has_claim: bool,
    /// How long it has waited at a green light: for crossing traffic, and for room in its exit.
    pub(super) yielded_ticks: u32,
    pub(super) blocked_ticks: u32,
    /// How far shoves have taken it from its rail.
    shoved: DVec2,
    shove_velocity: DVec2,
    /// How far to the right of its rail it has steered, to pass a parked cab. In metres.
    swerve: f64,
    /// For each cab: it has come close, and must go away again before that can be a near miss.
    was_close: [bool; MAX_SEATS],
}

impl Vehicle {
    /// At a random place on a link, if that has a lane that is long enough.
    pub(super) fn on(
        streets: &Streets,
        link: LinkId,
        kind: VehicleKind,
        tuning: &CityTraffic,
        rng: &mut Rng,
    ) -> Option<Self> {
        let mut vehicle = Self {
            kind,
            link,
            previous: link,
            speed: STARTING_SPEED,
            number: rng.below(1000) as u32,
            ..Self::default()
        };
        let first = kind.length() / 2.0;
        let room = vehicle.stop_line(streets) - STOP_LINE_METRES - first;
        if !streets.links[link].has_traffic() || room < 0.0 {
            return None;
        }
        vehicle.along = first + room * f64::from(rng.unit());
        vehicle.choose_exit(streets, tuning.straight_on, rng);
        vehicle.update_position(streets);
        Some(vehicle)
    }

    /// Whether it can appear without crowding another, or taking room that another has claimed.
    pub(super) fn has_room<'a>(&self, others: impl IntoIterator<Item = &'a Self>) -> bool {
        const GAP_METRES: f64 = 9.0;

        others.into_iter().all(|other| {
            let needed = GAP_METRES + (self.kind.length() + other.kind.length()) / 2.0;
            let is_near = other.link == self.link && (other.along - self.along).abs() < needed;
            let is_arriving = other.has_claim && other.next == self.link;
            !is_near && !is_arriving
        })
    }

    pub fn hull(&self) -> Hull {
        let kind = self.kind;
        Hull::new(self.position, self.forward, kind.length(), kind.width())
    }

    /// The part of it that is nearest to a point. Three circles would leave gaps along a whole bus.
    pub fn hull_near(&self, at: DVec2) -> Hull {
        let part_length = VehicleKind::Car.length();
        let reach = (self.kind.length() - part_length) / 2.0;
        let ahead = (at - self.position).dot(self.forward).clamp(-reach, reach);
        let middle = self.position + self.forward * ahead;
        Hull::new(middle, self.forward, part_length, self.kind.width())
    }

    pub(super) fn movement(&self) -> Movement {
        Movement {
            entry: self.link,
            exit: self.next,
        }
    }

    /// How far along its lane its middle is when it waits at the junction.
    pub(super) fn stop_line(&self, streets: &Streets) -> f64 {
        streets.links[self.link].lane.length - STOP_LINE_METRES - self.kind.length() / 2.0
    }

    /// Any way from the junction ahead but back, or with the chance `straight_on` the straightest.
    pub(super) fn choose_exit(&mut self, streets: &Streets, straight_on: f64, rng: &mut Rng) {
        let link = &streets.links[self.link];
        let mut exits = streets.traffic_exits(self.link);
        let exit = if self.kind == VehicleKind::Tram {
            link.tram_exit
        } else if rng.chance(straight_on as f32) {
            exits.min_by_key(|&exit| link.turn_to(&streets.links[exit]).abs())
        } else {
            let count = exits.clone().count();
            exits.nth(rng.below(count))
        };
        self.next = exit.expect("a city is refused if a lane or a tram line leads nowhere");
        self.leg_metres = link.lane.length + Turn::between(link, &streets.links[self.next]).length;
        self.blocked_ticks = 0;
    }

    /// Steers out to pass a cab that stands in its way, and back in once it is by. Otherwise the queue
    /// behind that cab would spread through the city.
    pub(super) fn steer_round(&mut self, cabs: &[Car], streets: &Streets) {
        /// How far behind and ahead of its ends it minds a cab.
        const BEHIND_METRES: f64 = 3.5;
        const AHEAD_METRES: f64 = 12.0;
        /// From its side to the cab's middle.
        const BERTH_METRES: f64 = 1.9;
        /// It passes on the left, unless the cab is further left than this.
        const LEFT_LIMIT_METRES: f64 = 1.0;
        /// In m/s.
        const PARKED_SPEED: f64 = 0.5;
        const SIDEWAYS_SPEED: f64 = 1.5;

        let half_length = self.kind.length() / 2.0;
        let reach = -half_length - BEHIND_METRES..half_length + AHEAD_METRES;
        let clearance = self.kind.width() / 2.0 + BERTH_METRES;
        let way_past = |cab: &Car| {
            let offset = cab.position - self.position;
            let right = offset.dot(self.forward.perp()) + self.swerve;
            let is_in_the_way = reach.contains(&offset.dot(self.forward))
                && right.abs() < clearance
                && cab.velocity.length() < PARKED_SPEED
                && self.kind != VehicleKind::Tram;
            is_in_the_way.then(|| right - clearance.copysign(right + LEFT_LIMIT_METRES))
        };
        let wanted = cabs.iter().find_map(way_past).unwrap_or(0.0);
        if wanted != self.swerve {
            let step = SIDEWAYS_SPEED * DT;
            self.swerve = wanted.clamp(self.swerve - step, self.swerve + step);
            self.update_position(streets);
        }
    }

    /// Sets the speed from which it can stop within `room`.
    pub(super) fn set_speed(&mut self, room: f64, streets: &Streets, tuning: &CityTraffic) {
        let is_turning = self.along > self.stop_line(streets)
            && streets.links[self.next].compass != streets.links[self.link].compass;
        let top_speed = tuning.speed * if is_turning { tuning.turning } else { 1.0 };
        let wanted = (2.0 * tuning.braking * room.clamp(0.0, 100.0))
            .sqrt()
            .min(top_speed);
        self.is_braking = wanted < self.speed || wanted < 0.5;
        let slowest = (self.speed - EMERGENCY_BRAKING * tuning.braking * DT).max(0.0);
        self.speed = wanted.clamp(slowest, self.speed + tuning.acceleration * DT);
    }

    pub(super) fn advance(&mut self, streets: &Streets, tuning: &CityTraffic, rng: &mut Rng) {
        if self.speed == 0.0 && self.shove_velocity == DVec2::ZERO {
            return;
        }
        self.along += self.speed * DT;
        if self.along > self.leg_metres {
            self.along -= self.leg_metres;
            self.previous = self.link;
            self.link = self.next;
            self.has_claim = false;
            self.choose_exit(streets, tuning.straight_on, rng);
        }

        // It steers back to its rail as it goes. The pavement is as far as a shove can take it.
        if self.shoved != DVec2::ZERO || self.shove_velocity != DVec2::ZERO {
            self.shoved = (self.shoved + self.shove_velocity * DT)
                .move_towards(DVec2::ZERO, RETURN_SLOPE * self.speed * DT)
                .clamp_length_max(MAX_SHOVE_METRES);
            self.shove_velocity = self
                .shove_velocity
                .move_towards(DVec2::ZERO, SHOVE_FRICTION * DT);
        }
        self.update_position(streets);
    }

    /// Both axles are on the rail, so that a long vehicle's tail does not swing out in a turn.
    fn update_position(&mut self, streets: &Streets) {
        const SKEW_PER_METRE: f64 = 0.14;

        let axle = AXLE_SHARE * self.kind.length();
        let front = self.rail_point(streets, self.along + axle);
        let rear = self.rail_point(streets, self.along - axle);
        let body = front - rear;
        let swerved = body.perp() * (self.swerve / (2.0 * axle));
        self.position = front.midpoint(rear) + self.shoved + swerved;
        let skew = SKEW_PER_METRE * self.kind.give() * self.shoved.dot(body.perp()) / (2.0 * axle);
        self.forward = (body + body.perp() * skew).normalize_or(DVec2::X);
    }

    /// `along` is from the start of its lane, and may be in the turn before it or beyond it.
    fn rail_point(&self, streets: &Streets, along: f64) -> DVec2 {
        let link = &streets.links[self.link];
        if along < 0.0 {
            let turn = Turn::between(&streets.links[self.previous], link);
            turn.point(turn.length + along)
        } else if along <= link.lane.length {
            link.lane.point(along)
        } else if along < self.leg_metres {
            Turn::between(link, &streets.links[self.next]).point(along - link.lane.length)
        } else {
            streets.links[self.next].lane.point(along - self.leg_metres)
        }
    }

    /// Collides with the cab of a seat. Returns whether the cab has just missed it.
    pub fn collide(&mut self, cab: &mut Car, seat: usize, tuning: &Tuning) -> bool {
        const REACH_METRES: f64 = 8.0;

        let reach = REACH_METRES + self.kind.length() / 2.0;
        if self.position.distance_squared(cab.position) > reach * reach {
            self.was_close[seat] = false;
            return false;
        }
        let separation = cab.hull(tuning).separation(&self.hull_near(cab.position));
        let relative = cab.velocity - self.forward * self.speed - self.shove_velocity;
        if separation.gap < 0.0 {
            // The two share twice the change, and what a heavy vehicle does not take falls on the cab.
            let own_share = (2.0 - tuning.shoves.from_traffic) * self.kind.give();
            let change = separation.shove(relative, &tuning.shoves);
            cab.velocity += change * (2.0 - own_share);
            cab.knock = cab.knock.max(change.length());
            self.shove_velocity -= change * own_share;
            self.was_close[seat] = true;
        }
        let is_passing = separation.gap < tuning.rides.near_miss_metres
            && relative.dot(separation.normal) >= 0.0
            && relative.length() > tuning.rides.near_miss_speed
            && cab.velocity.length() > tuning.rides.near_miss_speed;
        is_passing && !std::mem::replace(&mut self.was_close[seat], true)
    }
}
