//! A series of rounds, each on one map, and the points that each player has won in them.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    content::{
        Colour,
        map::{MapId, MapSummary, Mode},
        medals::Measure,
    },
    scene::standings::Standings,
    sim::{MAX_SEATS, Race, replay::Replay},
    world::rng::Rng,
};

/// The points for each place.
pub type PointsTable = [u32; MAX_SEATS];

#[derive(Default)]
pub struct Series {
    pub title: String,
    /// Each is `MODE/NAME` or a path.
    pub maps: Vec<String>,
    /// The one that is being raced, or was raced last.
    pub round: usize,
    /// That round's results so far, the best first.
    pub results: Vec<RoundResult>,
    /// At a hot seat, the turns of that round.
    pub(super) turns: Vec<Turn>,
    /// Each player's points from the rounds before.
    earlier_points: [u32; MAX_SEATS],
    seed: u64,
}

pub struct RoundResult {
    /// `None` for a rival.
    pub player: Option<usize>,
    pub place: u32,
    pub name: String,
    pub colour: Colour,
    /// A time or a score.
    pub score_or_time: Option<u32>,
    pub points: u32,
}

pub(super) struct Turn {
    pub name: String,
    pub colour: Colour,
    /// `None` if the turn was passed.
    pub run: Option<Arc<Replay>>,
}

impl Series {
    pub(super) fn new(title: String, maps: Vec<String>, seed: u64) -> Self {
        Self {
            title,
            maps,
            seed,
            ..Self::default()
        }
    }

    /// Every turn of a round has the same traffic.
    pub(super) fn round_seed(&self) -> u64 {
        self.seed.wrapping_add(self.round as u64)
    }

    pub(super) fn is_last_round(&self) -> bool {
        self.round + 1 >= self.maps.len()
    }

    /// How many turns of this round are over. A split screen has one, for all its players.
    pub(super) fn goes_finished(&self) -> usize {
        self.turns.len().max(usize::from(!self.results.is_empty()))
    }

    pub fn total_points(&self, player: usize) -> u32 {
        let result = self
            .results
            .iter()
            .find(|result| result.player == Some(player));
        self.earlier_points[player] + result.map_or(0, |result| result.points)
    }

    /// The players, from the most points to the fewest.
    pub(super) fn ranking(&self, players: usize) -> Vec<usize> {
        let mut ranking: Vec<usize> = (0..players).collect();
        ranking.sort_by_key(|&player| Reverse(self.total_points(player)));
        ranking
    }

    pub(super) fn begin_next_round(&mut self) {
        self.earlier_points = std::array::from_fn(|player| self.total_points(player));
        self.round += 1;
        self.forget_round();
    }

    pub(super) fn forget_round(&mut self) {
        self.results.clear();
        self.turns.clear();
    }

    /// Takes the round's results from a split screen's race, in place of any that it had.
    pub(super) fn score_race(&mut self, race: &Race, table: PointsTable) {
        self.results.clear();
        for row in Standings::of(race).rows {
            self.results.push(RoundResult {
                player: row.is_player.then_some(row.car),
                place: row.place,
                name: row.name.into(),
                colour: row.colour,
                score_or_time: row.score_or_time,
                points: table[row.place as usize - 1],
            });
        }
    }

    /// Adds a player's turn, in place of any that they had. One with no result comes last, and earns nothing.
    pub(super) fn score_turn(
        &mut self,
        player: usize,
        turn: Turn,
        measure: Measure,
        table: PointsTable,
    ) {
        self.turns.truncate(player);
        self.turns.push(turn);

        let result_of = |turn: &Turn| turn.run.as_ref().and_then(|run| run.score_or_time());
        let shortfall = |turn: &Turn| {
            result_of(turn).map_or(i64::MAX, |score_or_time| {
                measure.shortfall(score_or_time, 0)
            })
        };
        self.results.clear();
        for (player, turn) in self.turns.iter().enumerate() {
            let ahead = self
                .turns
                .iter()
                .filter(|other| shortfall(other) < shortfall(turn))
                .count();
            self.results.push(RoundResult {
                player: Some(player),
                place: ahead as u32 + 1,
                name: turn.name.clone(),
                colour: turn.colour,
                score_or_time: result_of(turn),
                points: result_of(turn).map_or(0, |_| table[ahead]),
            });
        }
        self.results.sort_by_key(|result| result.place);
    }
}

/// Up to so many different maps that have a finish. The modes take turns, in an order that the seed chooses.
pub(crate) fn random_mix(cards: &[MapSummary], count: usize, seed: u64) -> Vec<MapId> {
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
