//! The way from one place to another.
//!
//! Dijkstra's algorithm gives the distance between every two junctions when the city is loaded.
//! A path then takes, at each junction, the exit that leaves the least to go.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::math::DVec2;
use rayon::prelude::*;

use super::{Junction, Link, LinkId, Place, Streets, reverse};

/// A path gives up after this many corners.
const MAX_CORNERS: usize = 256;
/// Distances are whole numbers of these, so that equal ways come out equal.
const UNITS_PER_METRE: f64 = 16.0;
/// Of two ways that are as long, a path takes the straighter: an eighth of a turn counts as this far.
const TURN_METRES: f64 = 0.5;

pub struct DistanceTable {
    /// From each junction to every other.
    rows: Vec<Vec<u32>>,
}

impl DistanceTable {
    pub fn new(junctions: &[Junction], links: &[Link]) -> Self {
        let row = |start: usize| distances_from(start, junctions, links);
        Self {
            rows: (0..junctions.len()).into_par_iter().map(row).collect(),
        }
    }

    fn metres(&self, from: usize, to: usize) -> f64 {
        f64::from(self.rows[to][from]) / UNITS_PER_METRE
    }
}

fn distances_from(start: usize, junctions: &[Junction], links: &[Link]) -> Vec<u32> {
    let mut distances = vec![u32::MAX; junctions.len()];
    distances[start] = 0;
    let mut frontier = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((distance, junction))) = frontier.pop() {
        for link in junctions[junction].exits.iter().map(|&exit| &links[exit]) {
            let further = distance + (link.line.length * UNITS_PER_METRE) as u32;
            if further < distances[link.to] {
                distances[link.to] = further;
                frontier.push(Reverse((further, link.to)));
            }
        }
    }
    distances
}

impl Streets {
    /// The distance along the streets between two points, setting out either way.
    pub fn distance(&self, from: DVec2, to: DVec2) -> f64 {
        let start = self.locate(from);
        let goal = self.locate(to);
        let forwards = self.metres_ahead(start, goal);
        forwards.min(self.metres_ahead(self.turned_round(start), goal))
    }

    /// The length of [`Self::path`].
    pub fn metres(&self, from: DVec2, heading: DVec2, to: DVec2) -> f64 {
        let mut metres = 0.0;
        let mut last = from;
        for corner in self.path(from, heading, to) {
            metres += corner.distance(last);
            last = corner;
        }
        metres
    }

    /// The corners of a path along the streets, which starts along `heading` and never turns back.
    pub fn path(
        &self,
        from: DVec2,
        heading: DVec2,
        to: DVec2,
    ) -> impl Iterator<Item = DVec2> + use<'_> {
        let start = self.locate_facing(from, heading);
        let goal = self.locate(to);
        let mut next = Some(start);
        let corners = std::iter::from_fn(move || {
            let here = next.take()?;
            if self.metres_on_link(here, goal).is_some() {
                return Some(self.point(goal));
            }
            next = self.best_exit(here.link, goal);
            Some(self.links[here.link].line.end())
        });
        std::iter::once(self.point(start))
            .chain(corners)
            .take(MAX_CORNERS)
    }

    /// The start of the link after `link` that leaves the least to go.
    fn best_exit(&self, link: LinkId, goal: Place) -> Option<Place> {
        let cost = |exit: &Place| {
            let turn = self.links[link].turn_to(&self.links[exit.link]);
            self.metres_without_turning_back(*exit, goal) + TURN_METRES * f64::from(turn.abs())
        };
        self.exits(link)
            .map(|link| Place { link, along: 0.0 })
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// As [`Self::metres_ahead`], for a car that cannot turn round at the next junction. Otherwise driving
    /// straight away from a goal would seem as good as going round the block.
    fn metres_without_turning_back(&self, start: Place, goal: Place) -> f64 {
        self.metres_on_link(start, goal).unwrap_or_else(|| {
            let beyond = (self.exits(start.link))
                .map(|link| self.metres_ahead(Place { link, along: 0.0 }, goal))
                .fold(f64::INFINITY, f64::min);
            self.links[start.link].line.length - start.along + beyond
        })
    }

    /// The shortest distance to `goal`, setting out the way that `start` faces.
    fn metres_ahead(&self, start: Place, goal: Place) -> f64 {
        self.metres_on_link(start, goal).unwrap_or_else(|| {
            let link = &self.links[start.link];
            let [one_way, other_way] = [goal, self.turned_round(goal)].map(|goal| {
                self.distances.metres(link.to, self.links[goal.link].from) + goal.along
            });
            link.line.length - start.along + one_way.min(other_way)
        })
    }

    /// The distance to `goal`, if that comes before the next junction.
    fn metres_on_link(&self, start: Place, goal: Place) -> Option<f64> {
        [goal, self.turned_round(goal)]
            .into_iter()
            .find(|goal| goal.link == start.link && goal.along >= start.along)
            .map(|goal| goal.along - start.along)
    }

    fn turned_round(&self, place: Place) -> Place {
        Place {
            link: reverse(place.link),
            along: self.links[place.link].line.length - place.along,
        }
    }
}
