//! A series of rounds, each on one map, and the points that the players and the rivals have won in them.

use std::cmp::Reverse;

use super::{
    MAX_SEATS,
    classification::{Competitor, Placing},
};
use crate::{
    content::map::{MapId, MapSummary, Mode},
    world::rng::Rng,
};

/// The points for each place.
pub type PointsTable = [u32; MAX_SEATS];
/// A trophy is won by this place or a better one.
pub const PODIUM_PLACES: u32 = 3;

#[derive(Clone, Default)]
pub struct Series {
    pub title: String,
    /// Each is `MODE/NAME` or a path.
    pub maps: Vec<String>,
    /// The one that is being raced, or was raced last.
    pub round: usize,
    /// That round's results so far, the best first.
    pub results: Vec<Placing>,
    pub table: PointsTable,
    /// The standings before that round.
    pub earlier: Vec<Total>,
}

/// One line of the standings.
#[derive(Clone, Debug)]
pub struct Total {
    /// From the latest round that they have raced.
    pub latest: Placing,
    pub points: u32,
    /// How many of those the current round has given.
    pub gained: u32,
}

impl Series {
    pub fn new(title: String, maps: Vec<String>, table: PointsTable) -> Self {
        Self {
            title,
            maps,
            table,
            ..Self::default()
        }
    }

    pub fn is_last_round(&self) -> bool {
        self.round + 1 >= self.maps.len()
    }

    /// Nothing is won without a result.
    pub fn points_for(&self, placing: &Placing) -> u32 {
        let points = self.table.get(placing.place as usize - 1);
        placing.score_or_time.and(points.copied()).unwrap_or(0)
    }

    /// From the most points to the fewest. A tie goes to the better place in the latest round.
    pub fn standings(&self) -> Vec<Total> {
        let mut totals = self.earlier.clone();
        for total in &mut totals {
            total.gained = 0;
        }
        for placing in &self.results {
            let earlier = totals
                .iter()
                .position(|total| total.latest.who == placing.who);
            let before = earlier.map_or(0, |index| totals.remove(index).points);
            let gained = self.points_for(placing);
            totals.push(Total {
                latest: placing.clone(),
                points: before + gained,
                gained,
            });
        }
        totals.sort_by_key(|total| (Reverse(total.points), total.latest.place));
        totals
    }

    /// Who starts where in the current round, from the pole. It is empty for the first.
    pub fn grid(&self) -> Vec<Competitor> {
        self.earlier.iter().map(|total| total.latest.who).collect()
    }

    pub fn begin_next_round(&mut self) {
        self.earlier = self.standings();
        self.round += 1;
        self.results.clear();
    }
}

/// Up to so many different maps that have a finish. The modes take turns, in an order that the seed chooses.
pub fn random_mix(cards: &[MapSummary], count: usize, seed: u64) -> Vec<MapId> {
    let mut rng = Rng::new(seed);
    let maps_of = |mode: Mode| -> Vec<&MapSummary> {
        cards
            .iter()
            .filter(|card| card.id.mode == mode && card.ends)
            .collect()
    };
    let mut pools = Mode::ALL.map(maps_of);
    pools.sort_by_cached_key(|_| rng.seed());

    let mut maps = Vec::new();
    while maps.len() < count && pools.iter().any(|pool| !pool.is_empty()) {
        for pool in pools.iter_mut().filter(|pool| !pool.is_empty()) {
            let card = pool.swap_remove(rng.below(pool.len()));
            maps.push(card.id.clone());
        }
    }
    maps.truncate(count);
    maps
}
