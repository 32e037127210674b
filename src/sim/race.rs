//! A race: its own ECS world and schedule, so that any number can run side by side.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::{
    ecs::{component::Mutable, schedule::SingleThreadedExecutor},
    prelude::*,
};
use serde::Serialize;

use super::{
    Input, MAX_SEATS, MAX_TICKS, Motion, Rivals, Setup, city,
    events::{Event, EventKind, Events},
    highway,
    progress::Progress,
    rally, standings,
    state::{EntityKind, Id, Roster, Slot, Snapshot, StateRegistry},
    stunt,
};
use crate::{
    content::{livery::Livery, rivals::RIVAL_COUNT},
    world::{
        Course, Terrain,
        field::{Entrant, Tunings},
    },
};

pub struct Race {
    pub course: Arc<Course>,
    pub setup: Setup,
    pub world: World,
    pub state: StateRegistry,
    pub(super) schedule: Schedule,
    /// For each car, its position among the course's entrants.
    entrants: ArrayVec<usize, MAX_SEATS>,
}

/// The number of ticks since the start.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Clock(pub u32);

/// The race's own copy of each car's tuning, which the inspector can change.
#[derive(Resource, Deref, Reflect)]
#[reflect(Resource)]
pub struct LiveTuning<T: Send + Sync + 'static>(pub Tunings<T>);

/// Gives systems a part of the course, which no tick changes.
#[derive(Resource, Deref)]
pub(super) struct CoursePart<T: Send + Sync + 'static>(pub Arc<T>);

/// The order of a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Cars and traffic move and collide.
    Move,
    /// Each car's path is tested against the gates.
    Gates,
    /// The mode's own rules: clocks, fares and respawn points.
    Rules,
    /// Cars are ranked.
    Standings,
}

/// What each kind of race tells the shared code about itself.
pub struct Rules {
    /// Goes up when a change to the code makes old replays drive differently.
    pub physics_version: u32,
    /// Fits state that was copied from a race on an earlier version of the course to this one.
    /// If the two drive alike, the race must go on exactly as it would have.
    pub(super) adapt: fn(race: &mut Race, old: &Race),
}

impl Rules {
    pub fn of(course: &Course) -> &'static Self {
        match &course.terrain {
            Terrain::Stunt(_) => &stunt::RULES,
            Terrain::Highway(_) => &highway::RULES,
            Terrain::City(town) => city::rules(town),
            Terrain::Rally(_) => &rally::RULES,
        }
    }
}

impl Race {
    pub fn new(course: &Arc<Course>, setup: Setup) -> Self {
        assert!((1..=MAX_SEATS).contains(&setup.seats.len()));
        let field = &course.field;
        let seats = (0..setup.seats.len()).map(|seat| field.index_of_seat(seat));
        // Each player after the first takes the place of the slowest rival.
        let rivals = RIVAL_COUNT - setup.rival_count(&course.card)..RIVAL_COUNT;
        let entrants = seats.chain(rivals.map(|rival| field.index_of_rival(rival)));
        Self::between(course, setup, entrants.collect())
    }

    /// A race in which one rival has the only seat. The course must have been built with the rivals.
    pub(super) fn of_rival(course: &Arc<Course>, rival: usize, seed: u64) -> Self {
        let setup = Setup::against(course, Rivals::None, seed);
        let entrant = course.field.index_of_rival(rival);
        Self::between(course, setup, ArrayVec::from_iter([entrant]))
    }

    fn between(course: &Arc<Course>, setup: Setup, entrants: ArrayVec<usize, MAX_SEATS>) -> Self {
        let mut schedule = Schedule::default();
        // Handing a tick to other threads costs more than the tick.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule
            .configure_sets((Phase::Move, Phase::Gates, Phase::Rules, Phase::Standings).chain());

        let mut race = Self {
            course: course.clone(),
            setup,
            world: World::new(),
            state: StateRegistry::default(),
            schedule,
            entrants,
        };
        race.world.init_resource::<Roster>();
        race.world.init_resource::<Clock>();
        race.world.init_resource::<Events>();
        race.state
            .resource::<Clock>()
            .resource::<Events>()
            .component::<Input>()
            .component::<Motion>()
            .component::<Progress>();
        for seat in 0..race.seat_count() {
            race.spawn_car(Id::new(EntityKind::Player, seat));
        }
        for rival in 0..race.car_count() - race.seat_count() {
            race.spawn_car(Id::new(EntityKind::Rival, rival));
        }

        // Each mode completes the cars, spawns all else that it needs, and adds its systems.
        match &course.terrain {
            Terrain::Stunt(track) => stunt::install(&mut race, track),
            Terrain::Highway(road) => highway::install(&mut race, road),
            Terrain::City(town) => city::install(&mut race, town),
            Terrain::Rally(rally_world) => rally::install(&mut race, rally_world),
        }
        standings::install(&mut race);
        race
    }

    /// Runs one tick, with an input for each seat.
    pub fn step(&mut self, inputs: &[Input]) {
        assert_eq!(inputs.len(), self.seat_count());
        for (seat, &input) in inputs.iter().enumerate() {
            // A player whose race is over cannot get in the way of those who are still racing.
            let is_out = self.setup.is_shared() && self.car(seat).progress().is_over();
            *self.car_mut(seat) = if is_out { Input::PARKED } else { input };
        }
        let tick = self.tick();
        self.world.resource_mut::<Events>().begin_tick(tick);
        self.schedule.run(&mut self.world);
        self.world.resource_mut::<Events>().end_tick();
        self.world.resource_mut::<Clock>().0 += 1;
    }

    pub fn tick(&self) -> u32 {
        self.world.resource::<Clock>().0
    }

    pub fn is_over(&self) -> bool {
        self.players().all(|car| car.progress().is_over()) || self.tick() >= MAX_TICKS
    }

    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        self.world.resource::<Events>().all()
    }

    pub fn seat_count(&self) -> usize {
        self.setup.seats.len()
    }

    /// The players' and the rivals'.
    pub fn car_count(&self) -> usize {
        self.entrants.len()
    }

    /// The seats' cars come first, so a seat's number is also its car's. The rivals follow.
    pub fn car(&self, index: usize) -> CarRef<'_> {
        CarRef {
            race: self,
            index,
            entity: self.roster().cars()[index],
        }
    }

    /// A component of a car, to change it.
    pub fn car_mut<C: Component<Mutability = Mutable>>(&mut self, index: usize) -> Mut<'_, C> {
        self.world
            .get_mut(self.roster().cars()[index])
            .expect("a car has every component of its mode")
    }

    pub fn cars(&self) -> impl DoubleEndedIterator<Item = CarRef<'_>> + ExactSizeIterator + Clone {
        (0..self.roster().cars().len()).map(|index| self.car(index))
    }

    /// The cars of the seats.
    pub fn players(&self) -> impl Iterator<Item = CarRef<'_>> + Clone {
        self.cars().take(self.seat_count())
    }

    pub fn roster(&self) -> &Roster {
        self.world.resource()
    }

    /// One component of each entity of a kind, in the order of their ids.
    pub fn each<C: Component>(&self, kind: EntityKind) -> impl Iterator<Item = &C> + Clone {
        let entities = self.roster().of_kind(kind).iter();
        entities.filter_map(|&entity| self.world.get(entity))
    }

    /// The members of a pool that are in use.
    pub fn pooled<T: Send + Sync + 'static>(
        &self,
        kind: EntityKind,
    ) -> impl Iterator<Item = &T> + Clone {
        self.each::<Slot<T>>(kind)
            .filter_map(|slot| slot.0.as_ref())
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.state.empty_snapshot();
        self.save(&mut snapshot);
        snapshot
    }

    /// Overwrites an earlier snapshot of this race, reusing its memory.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.save(&self.world);
    }

    /// Puts back a snapshot of this race, or of another with the same course and setup.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        snapshot.restore(&mut self.world);
    }

    /// A hash of all of the state. Two copies of a race whose checksums differ have desynced.
    pub fn checksum(&self) -> u64 {
        self.snapshot().checksum()
    }

    /// Whether another race has the same kinds of car as this one, and as many, so that it can take over from it.
    pub fn can_become(&self, other: &Self) -> bool {
        let own = &self.course.card;
        let theirs = &other.course.card;
        own.id.mode == theirs.id.mode
            && own.measure == theirs.measure
            && own.has_rivals == theirs.has_rivals
            && own.class == theirs.class
            && self.roster().cars().len() == other.roster().cars().len()
            && self.setup.rivals == other.setup.rivals
    }

    /// Goes on from a race on an earlier version of the course, with the cars where they are.
    pub fn continue_from(&mut self, old: &Self) {
        let fresh: Vec<Progress> = self.cars().map(|car| car.progress().clone()).collect();
        self.restore(&old.snapshot());

        let drives_alike = self.drives_like(old);
        let old_gates = old.course.gates.iter().map(|gate| gate.kind);
        let new_gates = self.course.gates.iter().map(|gate| gate.kind);
        let has_same_gates = old_gates.eq(new_gates);
        for (index, fresh) in fresh.into_iter().enumerate() {
            let mut progress = self.car_mut::<Progress>(index);
            if !has_same_gates {
                *progress = fresh;
            } else if !drives_alike && progress.ticks_left.is_some() != fresh.ticks_left.is_some() {
                // The map has gained or lost its clock.
                progress.ticks_left = fresh.ticks_left;
            }
        }

        (Rules::of(&self.course).adapt)(self, old);
    }

    /// Whether another race's course differs from this one's only in how it looks.
    pub fn drives_like(&self, other: &Self) -> bool {
        self.setup.fingerprints(&self.course) == other.setup.fingerprints(&other.course)
    }

    /// Spawns a car with the components that all modes share.
    fn spawn_car(&mut self, id: Id) {
        let progress = Progress::new(&self.course.gates);
        self.world
            .spawn((id, Input::default(), Motion::default(), progress));
    }

    /// Gives each car its entrant's tuning.
    pub(super) fn tune<T: Clone + Send + Sync + 'static>(&mut self, tunings: &Tunings<T>) {
        let own = self
            .entrants
            .iter()
            .map(|&entrant| tunings.of(entrant).clone());
        self.world
            .insert_resource(LiveTuning(Tunings(own.collect())));
    }

    /// Adds components to a car, or replaces them.
    pub(super) fn equip(&mut self, index: usize, components: impl Bundle) {
        let entity = self.roster().cars()[index];
        self.world.entity_mut(entity).insert(components);
    }

    /// Replaces all the entities of a kind.
    pub(super) fn replace_all(
        &mut self,
        kind: EntityKind,
        members: impl IntoIterator<Item: Bundle>,
    ) {
        while let Some(&entity) = self.roster().of_kind(kind).last() {
            self.world.despawn(entity);
        }
        for (index, member) in members.into_iter().enumerate() {
            self.world.spawn((Id::new(kind, index), member));
        }
    }
}

/// One car of a race, to read.
#[derive(Clone, Copy)]
pub struct CarRef<'a> {
    pub race: &'a Race,
    /// Its position in [`Race::cars`], which for a player is its seat.
    pub index: usize,
    pub entity: Entity,
}

impl<'a> CarRef<'a> {
    /// A component that every car of this mode has.
    pub fn get<C: Component>(self) -> &'a C {
        self.try_get()
            .expect("a car has every component of its mode")
    }

    pub fn try_get<C: Component>(self) -> Option<&'a C> {
        self.race.world.get(self.entity)
    }

    pub fn id(self) -> Id {
        *self.get()
    }

    pub fn input(self) -> Input {
        *self.get()
    }

    pub fn motion(self) -> &'a Motion {
        self.get()
    }

    pub fn progress(self) -> &'a Progress {
        self.get()
    }

    pub fn is_player(self) -> bool {
        self.index < self.race.seat_count()
    }

    /// Its score, or its time once it has finished.
    pub fn score_or_time(self) -> Option<u32> {
        let progress = self.progress();
        progress.score.or(progress.finish_ms)
    }

    /// Its place, which cars with the same result share. A car that is alone has none.
    pub fn shared_place(self) -> Option<u32> {
        let result = self.score_or_time();
        let level = self
            .others()
            .filter(|other| result.is_some() && other.score_or_time() == result);
        level
            .chain([self])
            .filter_map(|car| car.progress().place)
            .min()
    }

    /// Its position among the course's entrants, and so in the lists of their models.
    pub fn entrant_index(self) -> usize {
        self.race.entrants[self.index]
    }

    pub fn entrant(self) -> &'a Entrant {
        &self.race.course.field.entrants[self.entrant_index()]
    }

    pub fn livery(self) -> &'a Livery {
        &self.entrant().livery
    }

    /// The race's own copy, so that a change in the tuning panel shows at once.
    pub fn tuning<T: Send + Sync + 'static>(self) -> &'a T {
        self.race.world.resource::<LiveTuning<T>>().of(self.index)
    }

    /// Its player's name, or its rival's.
    pub fn name(self) -> &'a str {
        match &self.entrant().rival {
            Some(rival) => &rival.character.name,
            None => &self.race.setup.seats[self.index].name,
        }
    }

    /// Which of the seven rivals drives it, counted from the slowest.
    pub fn rival_number(self) -> Option<usize> {
        self.entrant_index()
            .checked_sub(self.race.course.field.seat_count)
    }

    /// What happened to it in the last tick.
    pub fn events(self) -> impl Iterator<Item = EventKind> + 'a {
        let id = self.id();
        let own = self
            .race
            .events()
            .iter()
            .filter(move |event| event.car == id);
        own.map(|event| event.kind)
    }

    /// The race's other cars: players and rivals.
    pub fn others(self) -> impl Iterator<Item = CarRef<'a>> + Clone {
        self.race.cars().filter(move |car| car.index != self.index)
    }
}
