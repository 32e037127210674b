//! A town's minimap, and a cab's directions to its next stop.

use bevy::math::{DVec2, Vec2};

use super::{
    chart,
    street::{FARE_COLOURS, GOAL_COLOUR},
};
use crate::scene::guide::{Arrow, RideInfo};
use crate::sim::city::taxi::SCORE_PER_DOLLAR;
use crate::{
    content::Colour,
    scene::guide::{Guide, MapArea, MovingMap, outline},
    sim::{
        CarRef,
        city::fares::{Cab, WaitingFares},
        planar::Car,
    },
    world::city::{TaxiWorld, Town, TownRules},
};

const OTHER_CAR_COLOUR: Colour = Colour::hex(0xff6454);

// The sizes of the minimap's dots. A fare's grows by one for each class of length.
const OWN_DOT: f32 = 4.0;
const OTHER_CAR_DOT: f32 = 3.0;
const GOAL_DOT: f32 = 5.0;
const SHORT_FARE_DOT: f32 = 2.0;

/// Directions favour the way that the camera faces by up to this many metres.
const FACING_BIAS_METRES: f64 = 20.0;
/// The arrow points at a place this far along the path, so that it swings in good time for a turn.
const ARROW_LOOK_AHEAD_METRES: f64 = 26.0;

/// A city's minimap shows this much ground from side to side, with its middle this far ahead of the cab.
const SPAN_METRES: f64 = 340.0;
const LEAD_METRES: f64 = 50.0;

/// What a minimap shows of a town: a kart circuit's outline, or a city's areas.
#[derive(Clone, Default)]
pub struct Minimap {
    lines: Vec<[Vec2; 2]>,
    areas: Vec<MapArea>,
}

impl Minimap {
    pub fn of(town: &Town) -> Self {
        let mut minimap = Self::default();
        match &town.game {
            TownRules::Karts(route) => {
                let to_line = |ends: [DVec2; 2]| ends.map(|end| on_whole_map(town, end));
                minimap.lines = outline(route).into_iter().map(to_line).collect();
            }
            TownRules::Taxi(taxi_world) => minimap.areas = chart::areas(taxi_world),
        }
        minimap
    }

    /// `facing` is the direction of the game's own camera.
    pub fn guide<'a>(&'a self, own: CarRef, town: &'a Town, facing: DVec2) -> Guide<'a> {
        let mut guide = Guide::new(&self.lines);
        if !self.areas.is_empty() {
            guide.moving_map = Some(MovingMap {
                background: chart::WATER_COLOUR,
                areas: &self.areas,
                centre: own.get::<Car>().position + facing * LEAD_METRES,
                forward: facing,
                span_metres: SPAN_METRES,
            });
        }
        add_markers(&mut guide, own, town, facing);
        guide
    }
}

fn add_markers<'a>(guide: &mut Guide<'a>, own: CarRef, town: &'a Town, facing: DVec2) {
    let moving_map = guide.moving_map;
    let dot_of = |car: CarRef| to_minimap(town, moving_map, car.get::<Car>().position);

    for other in own.others() {
        if other.is_player() {
            // The white rim tells it from a fare.
            guide.add_dot(dot_of(other), Colour::WHITE, OWN_DOT + 4.0);
            guide.add_dot(dot_of(other), other.livery().colours[0], OWN_DOT);
        } else {
            guide.add_dot(dot_of(other), OTHER_CAR_COLOUR, OTHER_CAR_DOT);
        }
    }
    if let TownRules::Taxi(taxi_world) = &town.game {
        add_directions(guide, own, town, taxi_world, facing);
        add_fares(guide, own, town, taxi_world);
    }
    guide.add_dot(dot_of(own), Colour::WHITE, OWN_DOT);
}

/// Adds the path to the cab's next stop, and the arrow along it.
fn add_directions(
    guide: &mut Guide,
    own: CarRef,
    town: &Town,
    taxi_world: &TaxiWorld,
    facing: DVec2,
) {
    let cab: &Cab = own.get();
    let position = own.get::<Car>().position;
    let waiting = own.race.world.resource::<WaitingFares>();
    let goal = cab.goal(waiting, taxi_world, position);

    let streets = &taxi_world.streets;
    let cost = |heading: DVec2| {
        streets.metres(position, heading, goal) - FACING_BIAS_METRES * heading.dot(facing)
    };
    let best_heading = [facing, facing.perp(), -facing, -facing.perp()]
        .into_iter()
        .map(|heading| streets.snap(position, heading).1)
        .map(|heading| (heading, cost(heading)))
        .min_by(|(_, a), (_, b)| a.total_cmp(b))
        .map_or(facing, |(heading, _)| heading);
    let path = || streets.path(position, best_heading, goal);

    for corner in path().take(guide.way.capacity()) {
        guide.way.push(to_minimap(town, guide.moving_map, corner));
    }

    let target = point_along(path(), ARROW_LOOK_AHEAD_METRES).unwrap_or(position);
    let angle = facing.angle_to((target - position).normalize_or(facing));
    let colour = match waiting.fares.iter().find(|fare| fare.stop == goal) {
        Some(fare) if cab.ride.is_none() => FARE_COLOURS[fare.length_class()],
        _ => GOAL_COLOUR,
    };
    guide.arrow = Some(Arrow {
        angle: angle as f32,
        colour,
    });
}

/// Adds the shift's target, and either the ride under way or the fares who are waiting.
fn add_fares<'a>(guide: &mut Guide<'a>, own: CarRef, town: &Town, taxi_world: &'a TaxiWorld) {
    if let Some(shift) = taxi_world.shift
        && own.progress().score < Some(SCORE_PER_DOLLAR * shift.target_dollars)
    {
        guide.target = Some(shift.target_dollars);
    }

    let cab: &Cab = own.get();
    if let Some(ride) = cab.ride {
        let destination = &taxi_world.landmarks[ride.fare.to];
        guide.ride = Some(RideInfo {
            destination: &destination.name,
            patience: ride.share_left() as f32,
            tip_chain: cab.chain,
        });
        guide.add_dot(
            to_minimap(town, guide.moving_map, destination.stop),
            GOAL_COLOUR,
            GOAL_DOT,
        );
    } else {
        for fare in &own.race.world.resource::<WaitingFares>().fares {
            let class = fare.length_class();
            let size = SHORT_FARE_DOT + class as f32;
            guide.add_dot(
                to_minimap(town, guide.moving_map, fare.stop),
                FARE_COLOURS[class],
                size,
            );
        }
    }
}

/// The point at a distance along a polyline, or its end if it is shorter.
fn point_along(mut corners: impl Iterator<Item = DVec2>, metres: f64) -> Option<DVec2> {
    let mut point = corners.next()?;
    let mut metres_left = metres;
    for corner in corners {
        let to_corner = point.distance(corner);
        point = point.move_towards(corner, metres_left);
        metres_left = (metres_left - to_corner).max(0.0);
    }
    Some(point)
}

fn to_minimap(town: &Town, moving_map: Option<MovingMap>, position: DVec2) -> Vec2 {
    match moving_map {
        Some(map) => map.locate(position).as_vec2(),
        None => on_whole_map(town, position),
    }
}

/// The town's longer side fills the minimap, and its shorter side is centred.
fn on_whole_map(town: &Town, position: DVec2) -> Vec2 {
    let longer_side = town.size.max_element();
    let margin = (longer_side - town.size) / 2.0;
    (position.as_vec2() + margin) / longer_side
}
