//! What shows the way in a town: a minimap, and for a cab an arrow along the streets.

use bevy::math::{DVec2, IVec2, Vec2};

use super::street::{FARE_COLOURS, GOAL_COLOUR};
use crate::{
    content::Colour,
    scene::guide::{Guide, outline},
    sim::{
        CarRef, TICKS_PER_SECOND,
        city::fares::{Cab, WaitingFares},
        planar::Car,
    },
    world::city::{
        Game, Rank, Town,
        streets::{WAYS, junction},
    },
};

fn on_chart(town: &Town, at: DVec2) -> Vec2 {
    (at.as_vec2() + (town.size.max_element() - town.size) / 2.0) / town.size.max_element()
}

pub fn chart(town: &Town) -> Vec<[Vec2; 2]> {
    let lines: Vec<[DVec2; 2]> = match &town.game {
        Game::Karts(route) => outline(route),
        Game::Taxi(Rank { streets, .. }) => {
            let IVec2 { x: across, y: down } = streets.blocks;
            let rows = (0..=down).map(|row| [IVec2::new(0, row), IVec2::new(across, row)]);
            rows.chain((0..=across).map(|column| [IVec2::new(column, 0), IVec2::new(column, down)]))
                .map(|ends| ends.map(junction))
                .collect()
        }
    };
    lines
        .into_iter()
        .map(|ends| ends.map(|end| on_chart(town, end)))
        .collect()
}

impl<'a> Guide<'a> {
    pub fn of_town(own: CarRef, town: &'a Town, chart: &'a [[Vec2; 2]], looking: DVec2) -> Self {
        let mut guide = Self::new(chart);
        let at = own.get::<Car>().position;
        guide.dots.extend(own.others().map(|car| {
            (
                on_chart(town, car.get::<Car>().position),
                Colour::hex(0xff6454),
                3.0,
            )
        }));
        if let Game::Taxi(rank) = &town.game {
            guide.target = rank
                .shift
                .map(|[_, target]| target)
                .filter(|&target| own.progress().score < Some(1000 * target));
            guide.lead(own, at, looking, town, rank);
        }
        guide.dots.push((on_chart(town, at), Colour::WHITE, 4.0));
        guide
    }

    fn lead(&mut self, own: CarRef, at: DVec2, looking: DVec2, town: &'a Town, rank: &'a Rank) {
        let cab: &Cab = own.get();
        let waiting = own.race.world.resource::<WaitingFares>();
        let goal = cab.goal(waiting, rank, at);
        // Turning round costs about as much as this many metres.
        let cost =
            |heading: &DVec2| rank.streets.metres(at, *heading, goal) - 20.0 * heading.dot(looking);
        let heading = WAYS
            .map(|way| way.as_dvec2())
            .into_iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(looking);
        let path = || rank.streets.path(at, heading, goal);
        self.way
            .extend(path().take(64).map(|corner| on_chart(town, corner)));
        // It points at a place a little way along, so that it swings in good time before a turn.
        let (ahead, _) = path().fold(
            (path().next().unwrap_or(at), 26.0),
            |(from, left), corner| {
                (
                    from.move_towards(corner, left),
                    (left - from.distance(corner)).max(0.0),
                )
            },
        );
        let colour = waiting
            .fares
            .iter()
            .find(|fare| cab.ride.is_none() && fare.stop == goal)
            .map_or(GOAL_COLOUR, |fare| FARE_COLOURS[fare.length_class()]);
        self.arrow = Some((
            looking.angle_to((ahead - at).normalize_or(looking)) as f32,
            colour,
        ));
        self.ride = cab.ride.map(|ride| {
            (
                &*rank.landmarks[ride.fare.to].0,
                ride.ticks_left.div_ceil(TICKS_PER_SECOND),
                cab.chain,
            )
        });
        match cab.ride {
            Some(_) => self.dots.push((on_chart(town, goal), GOAL_COLOUR, 5.0)),
            None => self.dots.extend(waiting.fares.iter().map(|fare| {
                (
                    on_chart(town, fare.stop),
                    FARE_COLOURS[fare.length_class()],
                    2.0 + fare.length_class() as f32,
                )
            })),
        }
    }
}
