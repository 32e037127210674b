//! The plan of a daily rally: a polygon with rounded corners, found by rejection sampling.

use std::{f64::consts::PI, ops::Range};

use bevy::math::DVec2;

use super::polygon;
use crate::{
    content::Side,
    world::{daily::random::Choose, rng::Rng},
};

const LAP_METRES: Range<f64> = 930.0..1250.0;
const MIN_RADIUS_METRES: f64 = 18.0;
/// The least distance between the middles of two parts of the road, other than at the bridge.
const CLEARANCE_METRES: f64 = 38.0;
/// Places that are nearer than this along the road are one part of it.
pub const SAME_PART_METRES: f64 = 70.0;
/// The straight road behind the start line, for the grid, and ahead of it.
pub const GRID_METRES: f64 = 50.0;
pub const LAUNCH_METRES: f64 = 35.0;
/// From a crossing to each end of its bridge: half the deck, and a slope.
pub const BRIDGE_METRES: f64 = 48.0;
const SAMPLE_METRES: f64 = 4.0;

/// Distances along it are in metres from the start line.
pub struct Circuit {
    /// The last leads back to the first, which holds the start line.
    pub legs: Vec<Leg>,
    pub lap_metres: f64,
    /// Where the road passes over itself, and under.
    pub crossing: Option<Crossing>,
}

/// A straight, and the bend after it.
pub struct Leg {
    start: Pose,
    pub straight: Range<f64>,
    pub bend: Range<f64>,
    /// In radians, clockwise.
    pub turn: f64,
    pub radius: f64,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    pub over: f64,
    pub under: f64,
}

/// A place on the road's middle line.
#[derive(Clone, Copy)]
pub struct Pose {
    pub at: DVec2,
    pub ahead: DVec2,
}

impl Pose {
    pub fn beside(&self, side: Side, metres: f64) -> DVec2 {
        self.at + self.ahead.perp() * (side.sign() * metres)
    }
}

impl Leg {
    pub fn inside(&self) -> Side {
        if self.turn > 0.0 {
            Side::Right
        } else {
            Side::Left
        }
    }

    pub fn degrees(&self) -> f64 {
        self.turn.abs().to_degrees()
    }

    pub fn apex(&self) -> f64 {
        self.bend.start.midpoint(self.bend.end)
    }
}

impl Circuit {
    pub fn random(is_eight: bool, rng: &mut Rng) -> Self {
        loop {
            if let Some(mut circuit) = Self::round(&polygon::random(is_eight, rng), rng) {
                circuit.crossing = circuit.find_crossing();
                if circuit.crossing.is_some() == is_eight && circuit.has_room() {
                    return circuit;
                }
            }
        }
    }

    pub fn pose(&self, metres: f64) -> Pose {
        let metres = (metres + GRID_METRES).rem_euclid(self.lap_metres) - GRID_METRES;
        let index = self.legs.partition_point(|leg| leg.bend.end < metres);
        let leg = &self.legs[index.min(self.legs.len() - 1)];
        let Pose { at, ahead } = leg.start;
        let straight = metres.min(leg.straight.end) - leg.straight.start;
        let (sin, cos) = libm::sincos((metres - leg.bend.start).max(0.0) / leg.radius);
        let inward = ahead.perp() * leg.inside().sign();
        Pose {
            at: at + ahead * (straight + leg.radius * sin) + inward * (leg.radius * (1.0 - cos)),
            ahead: ahead * cos + inward * sin,
        }
    }

    /// Distances round the lap, a few metres apart.
    pub fn samples(&self) -> impl Iterator<Item = f64> + use<> {
        let count = (self.lap_metres / SAMPLE_METRES) as u32;
        (0..count).map(|index| f64::from(index) * SAMPLE_METRES)
    }

    /// The metres between two places, by the shorter way round the lap.
    pub fn apart(&self, a: f64, b: f64) -> f64 {
        let forwards = (a - b).rem_euclid(self.lap_metres);
        forwards.min(self.lap_metres - forwards)
    }

    /// Rounds a polygon's corners. Returns `None` if one is too sharp, or the lap is unfit.
    fn round(polygon: &[DVec2], rng: &mut Rng) -> Option<Self> {
        let point = |index: usize| polygon[index % polygon.len()];
        let mut corners = Vec::new();
        for index in 0..polygon.len() {
            let before = point(index + 1) - point(index);
            let after = point(index + 2) - point(index + 1);
            let turn = libm::atan2(before.perp_dot(after), before.dot(after));
            // An arc of radius r leaves each side r tan(turn / 2) from the corner.
            let tangent = libm::tan(turn.abs() / 2.0);
            let most = before.length().min(after.length()) / 2.0 / tangent;
            let radius = (rng.whole(20..=40) * (PI / 2.0 / turn.abs()).clamp(0.7, 2.0)).min(most);
            if radius < MIN_RADIUS_METRES || turn.abs() < 0.2 {
                return None;
            }
            corners.push(Corner {
                turn,
                radius,
                setback: radius * tangent,
            });
        }

        let mut legs = Vec::new();
        let mut metres = -GRID_METRES;
        let mut setback = corners.last()?.setback;
        for (index, corner) in corners.iter().enumerate() {
            let side = point(index + 1) - point(index);
            let ahead = side.normalize();
            let entry = metres + side.length() - setback - corner.setback;
            let exit = entry + corner.radius * corner.turn.abs();
            legs.push(Leg {
                start: Pose {
                    at: point(index) + ahead * setback,
                    ahead,
                },
                straight: metres..entry,
                bend: entry..exit,
                turn: corner.turn,
                radius: corner.radius,
            });
            metres = exit;
            setback = corner.setback;
        }

        let lap_metres = metres + GRID_METRES;
        let has_hairpin = legs.iter().any(|leg| leg.degrees() > 120.0);
        let turns_to = |side: Side| {
            legs.iter()
                .filter(|leg| leg.inside() == side && leg.degrees() > 45.0)
                .count()
        };
        let is_fit = LAP_METRES.contains(&lap_metres)
            && legs[0].straight.end > LAUNCH_METRES
            && has_hairpin
            && Side::BOTH.into_iter().all(|side| turns_to(side) >= 2);
        is_fit.then_some(Self {
            legs,
            lap_metres,
            crossing: None,
        })
    }

    /// A place where two straights cross squarely enough, with room for a bridge on one.
    fn find_crossing(&self) -> Option<Crossing> {
        let cross = |upper: &Leg, lower: &Leg| {
            let sine = upper.start.ahead.perp_dot(lower.start.ahead);
            let offset = lower.start.at - upper.start.at;
            let over = upper.straight.start + offset.perp_dot(lower.start.ahead) / sine;
            let under = lower.straight.start + offset.perp_dot(upper.start.ahead) / sine;
            let holds = |leg: &Leg, metres: f64, room: f64| {
                leg.straight.start < metres - room && metres + room < leg.straight.end
            };
            (sine.abs() > 0.85
                && holds(upper, over, BRIDGE_METRES - 8.0)
                && holds(lower, under, 16.0))
            .then_some(Crossing { over, under })
        };
        let legs = &self.legs[1..];
        legs.iter()
            .find_map(|upper| legs.iter().find_map(|lower| cross(upper, lower)))
    }

    /// Whether the parts of the road keep clear of each other, except at the bridge.
    fn has_room(&self) -> bool {
        let is_bridge = |a: f64, b: f64| {
            self.crossing.is_some_and(|Crossing { over, under }| {
                self.apart(a, over) < BRIDGE_METRES && self.apart(b, under) < BRIDGE_METRES
            })
        };
        let places: Vec<DVec2> = self.samples().map(|metres| self.pose(metres).at).collect();
        self.samples().zip(&places).all(|(a, here)| {
            self.samples().zip(&places).all(|(b, there)| {
                here.distance(*there) >= CLEARANCE_METRES
                    || self.apart(a, b) < SAME_PART_METRES
                    || is_bridge(a, b)
                    || is_bridge(b, a)
            })
        })
    }
}

struct Corner {
    turn: f64,
    radius: f64,
    /// From the polygon's point to each end of the arc.
    setback: f64,
}
