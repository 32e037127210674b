//! Keeps the earliest state reached for each coarse place, velocity and set of gates, and drives on
//! at random from the places that have been tried least.

use std::hash::BuildHasher;

use bevy::math::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Arena, State, Tree, random_move, random_steer};
use crate::{sim::Input, world::rng::Rng};

const PLACE_METRES: DVec3 = DVec3::new(4.0, 2.0, 4.0);
const VELOCITY_STEP: f64 = 11.0;
const BATCH: usize = 128;
const BATCHES: usize = 100;
const ROLLOUT_MOVES: usize = 14;
/// Past this many states, about 700 MB, only new places are added.
const MAX_STATES: usize = 1_200_000;

/// The gates taken and the place.
type PlaceKey = (u64, IVec3);

struct Entry {
    state: State,
    tip: Option<u32>,
    velocity: IVec3,
    tries: u32,
}

#[derive(Default)]
struct Place {
    entries: Vec<Entry>,
    /// How often a rollout has started here, or passed through.
    tries: u32,
    metres_to_target: f32,
}

pub struct Explorer {
    places: Vec<Place>,
    index: FxHashMap<PlaceKey, usize>,
    /// The places, by how many gates they have passed.
    stages: Vec<Vec<usize>>,
    states: usize,
    tree: Tree,
}

/// Each move of a rollout, the place that it reached, and the state if that is worth keeping.
type Rollout = Vec<(Input, Option<usize>, Option<State>)>;

fn keys(state: &State) -> (PlaceKey, IVec3) {
    let gates = FxBuildHasher.hash_one((&state.progress.taken, state.progress.laps));
    let place = (state.car.pose.position / PLACE_METRES).as_ivec3();
    (
        (gates, place),
        (state.car.velocity / VELOCITY_STEP).round().as_ivec3(),
    )
}

impl Explorer {
    pub fn new(arena: &Arena) -> Self {
        let mut explorer = Self {
            places: Vec::new(),
            index: FxHashMap::default(),
            stages: Vec::new(),
            states: 0,
            tree: Tree::default(),
        };
        explorer.keep(arena, arena.start(), None);
        explorer
    }

    /// Explores for a while. Returns a finishing run, if it finds one that beats `best_ms`.
    pub fn explore(
        &mut self,
        arena: &Arena,
        best_ms: Option<u32>,
        rng: &mut Rng,
        go_on: &mut impl FnMut() -> bool,
    ) -> Option<Vec<Input>> {
        for _ in (0..BATCHES).take_while(|_| go_on()) {
            let starts: Vec<_> = (0..BATCH).map(|_| (self.choose(rng), rng.seed())).collect();
            let rollouts: Vec<Rollout> = starts
                .par_iter()
                .map(|&((place, entry), seed)| {
                    self.roll_out(
                        arena,
                        &self.places[place].entries[entry].state,
                        Rng::new(seed),
                    )
                })
                .collect();
            let tips: Vec<_> = starts
                .iter()
                .map(|&((place, entry), _)| self.places[place].entries[entry].tip)
                .collect();
            for (tip, rollout) in tips.into_iter().zip(rollouts) {
                if let Some(moves) = self.merge(arena, tip, rollout, best_ms) {
                    return Some(moves);
                }
            }
        }
        None
    }

    /// A place and one of its entries.
    fn choose(&mut self, rng: &mut Rng) -> (usize, usize) {
        let last = self.stages.len() - 1;
        let stage = &self.stages[if rng.chance(0.7) {
            last
        } else {
            rng.below(last + 1)
        }];
        let stage = if stage.is_empty() {
            &self.stages[last]
        } else {
            stage
        };
        // Some choices lean towards the next gate, and the rest go only by what is new.
        let greed = [0.0, 0.0, 0.02, 0.2][rng.below(4)];
        let cost = |&place: &usize| {
            (self.places[place].tries as f32 + 2.0)
                * (1.0 + greed * self.places[place].metres_to_target)
        };
        let place = (0..24)
            .map(|_| stage[rng.below(stage.len())])
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(0);
        let Place { entries, tries, .. } = &mut self.places[place];
        let worth = |&entry: &usize| {
            (entries[entry].state.car.velocity.length() + 8.0) / f64::from(entries[entry].tries + 2)
        };
        let entry = (0..3)
            .map(|_| rng.below(entries.len()))
            .max_by(|a, b| worth(a).total_cmp(&worth(b)))
            .unwrap_or(0);
        *tries += 3;
        entries[entry].tries += 1;
        (place, entry)
    }

    fn roll_out(&self, arena: &Arena, start: &State, mut rng: Rng) -> Rollout {
        let mut state = start.clone();
        let homing = rng.chance(0.2);
        let mut input = random_move(random_steer(&mut rng), &mut rng);
        let mut rollout = Rollout::new();
        // A flight is seen through to its landing.
        while rollout.len() < ROLLOUT_MOVES
            || (state.car.surface().is_none() && rollout.len() < 3 * ROLLOUT_MOVES)
        {
            if let Some(target) = arena.target(&state).filter(|_| homing) {
                input = Input {
                    steer: Input::new(state.car.steer_towards(target), 0.0, 0.0).steer,
                    ..input
                };
            }
            if !arena.play(&mut state, input) {
                break;
            }
            let (key, velocity) = keys(&state);
            let place = self.index.get(&key).copied();
            let is_finish = state.progress.finish_ms.is_some();
            let is_better = place.is_none_or(|place| {
                match self.places[place]
                    .entries
                    .iter()
                    .find(|entry| entry.velocity == velocity)
                {
                    Some(entry) => state.tick < entry.state.tick,
                    None => self.states < MAX_STATES,
                }
            });
            rollout.push((
                input,
                place,
                (is_better || is_finish).then(|| state.clone()),
            ));
            if is_finish {
                break;
            }
            if rng.chance(0.3) {
                input = random_move(random_steer(&mut rng), &mut rng);
            }
        }
        rollout
    }

    fn merge(
        &mut self,
        arena: &Arena,
        mut tip: Option<u32>,
        rollout: Rollout,
        best_ms: Option<u32>,
    ) -> Option<Vec<Input>> {
        rollout
            .iter()
            .filter_map(|(_, place, _)| *place)
            .for_each(|place| self.places[place].tries += 1);
        let useful = rollout
            .iter()
            .rposition(|(.., state)| state.is_some())
            .map_or(0, |last| last + 1);
        for (input, _, state) in rollout.into_iter().take(useful) {
            tip = self.tree.grow(tip, input);
            let Some(state) = state else { continue };
            match state.progress.finish_ms {
                Some(time) => {
                    return best_ms
                        .is_none_or(|best| time < best)
                        .then(|| self.tree.moves_to(tip));
                }
                None => self.keep(arena, state, tip),
            }
        }
        None
    }

    fn keep(&mut self, arena: &Arena, state: State, tip: Option<u32>) {
        let (key, velocity) = keys(&state);
        let place = *self.index.entry(key).or_insert_with(|| {
            let stage = state.progress.splits_ms.len();
            self.stages
                .resize(self.stages.len().max(stage + 1), Vec::new());
            self.stages[stage].push(self.places.len());
            // Height counts for more than distance, since it is harder to gain.
            let to_target = arena
                .target(&state)
                .map_or(DVec3::ZERO, |target| target - state.car.pose.position);
            self.places.push(Place {
                metres_to_target: (to_target.length() + 2.0 * to_target.y.max(0.0)) as f32,
                ..Place::default()
            });
            self.places.len() - 1
        });
        let entries = &mut self.places[place].entries;
        match entries.iter_mut().find(|entry| entry.velocity == velocity) {
            Some(entry) if state.tick < entry.state.tick => (entry.state, entry.tip) = (state, tip),
            Some(_) => {}
            None => {
                entries.push(Entry {
                    state,
                    tip,
                    velocity,
                    tries: 0,
                });
                self.states += 1;
            }
        }
    }
}
