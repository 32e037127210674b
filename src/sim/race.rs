//! A race: its own ECS world and schedule, so that any number can run side by side.

use std::sync::Arc;

use bevy::{
    ecs::{component::Mutable, schedule::SingleThreadedExecutor},
    math::{DQuat, DVec3},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Input, MAX_TICKS, city, highway,
    progress::{self, GateNumber, Laps, Progress},
    rally, stunt,
};
use crate::{
    content::map::MapId,
    world::{Course, Terrain, fingerprint},
};

/// All that starts a race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub map: MapId,
    pub rivals: Rivals,
    pub seed: u64,
}

/// Who the player races against.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
pub enum Rivals {
    /// A time trial
    None,
    #[default]
    Medium,
    Easy,
    Hard,
}

impl Setup {
    pub fn new(course: &Course, seed: u64) -> Self {
        Self::against(course, Rivals::default(), seed)
    }

    /// On a map that has no rivals, there are none.
    pub fn against(course: &Course, rivals: Rivals, seed: u64) -> Self {
        Self {
            map: course.card.id.clone(),
            rivals: if course.card.has_rivals {
                rivals
            } else {
                Rivals::None
            },
            seed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Reflect)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Y
    }

    pub fn lerp(&self, other: &Self, t: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, t),
            rotation: self.rotation.lerp(other.rotation, t),
        }
    }
}

/// Where a car went in the last tick. Each mode writes it, and gates, replays and cameras read it.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
#[reflect(Component)]
pub struct Motion {
    pub from: DVec3,
    pub pose: Pose,
    pub velocity: DVec3,
    /// It was put here, and did not drive.
    pub jumped: bool,
}

/// The number of ticks since the clock started.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Clock(pub u32);

/// The race's own copy of its tuning, which the inspector can change.
#[derive(Resource, Reflect)]
#[reflect(Resource)]
pub struct LiveTuning<T: Send + Sync + 'static>(pub T);

/// The order of a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Move,
    Gates,
    Rules,
}

/// What a mode tells a race about itself.
pub struct Rules {
    /// Goes up when a change to the code makes old replays drive differently.
    pub physics_version: u32,
    /// Copies the mode's own state.
    pub save: fn(&World, &mut Snapshot),
    pub hash: fn(&Race) -> u64,
    /// Fits state that was copied from a race on an earlier version of the course to this one.
    pub mend: fn(&mut Race, &Race),
}

impl Rules {
    pub fn of(course: &Course) -> &'static Self {
        match course.terrain {
            Terrain::Stunt(_) => &stunt::RULES,
            Terrain::Highway(_) => &highway::RULES,
            Terrain::City(_) => &city::RULES,
            Terrain::Rally(_) => &rally::RULES,
        }
    }
}

pub struct Race {
    pub course: Arc<Course>,
    pub setup: Setup,
    pub world: World,
    pub player: Entity,
    pub(super) schedule: Schedule,
}

impl Race {
    pub fn new(course: &Arc<Course>, setup: Setup) -> Self {
        let mut world = World::new();
        world.insert_resource(Clock(0));
        world.insert_resource(Laps(course.laps));
        let player = world
            .spawn((
                Name::new("Player"),
                Input::default(),
                Motion::default(),
                Progress::new(&course.gates),
            ))
            .id();
        let mut schedule = Schedule::default();
        // Handing a tick to other threads costs more than the tick.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.configure_sets((Phase::Move, Phase::Gates, Phase::Rules).chain());
        schedule.add_systems(progress::pass_gates.in_set(Phase::Gates));
        let mut race = Self {
            course: course.clone(),
            setup,
            world,
            player,
            schedule,
        };
        // Each mode spawns what it needs, completes the player's car, and adds its systems.
        match &course.terrain {
            Terrain::Stunt(track) => stunt::install(&mut race, track),
            Terrain::Highway(highway) => highway::install(&mut race, highway),
            Terrain::City(town) => city::install(&mut race, town),
            Terrain::Rally(rally_world) => rally::install(&mut race, rally_world),
        }
        // Last, so that the cars are the same entities however many gates there are.
        for (number, gate) in course.gates.iter().enumerate() {
            race.world.spawn((
                Name::new(format!("{:?} {number}", gate.kind)),
                GateNumber {
                    number,
                    gate: *gate,
                },
            ));
        }
        race
    }

    pub fn step(&mut self, input: Input) {
        *self.get_mut() = input;
        self.schedule.run(&mut self.world);
        self.world.resource_mut::<Clock>().0 += 1;
    }

    pub fn tick(&self) -> u32 {
        self.world.resource::<Clock>().0
    }

    /// A component of the player's car.
    pub fn get<C: Component>(&self) -> &C {
        self.world
            .get(self.player)
            .expect("the player's car has every component of its mode")
    }

    pub fn get_mut<C: Component<Mutability = Mutable>>(&mut self) -> Mut<'_, C> {
        self.world
            .get_mut(self.player)
            .expect("the player's car has every component of its mode")
    }

    pub fn motion(&self) -> &Motion {
        self.get()
    }

    pub fn progress(&self) -> &Progress {
        self.get()
    }

    pub fn is_over(&self) -> bool {
        self.progress().is_over() || self.tick() >= MAX_TICKS
    }

    pub fn hash(&self) -> u64 {
        fingerprint(&(
            self.tick(),
            self.progress(),
            (Rules::of(&self.course).hash)(self),
        ))
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot(Vec::new());
        snapshot.keep::<Clock>(&self.world);
        snapshot.keep::<Input>(&self.world);
        snapshot.keep::<Motion>(&self.world);
        snapshot.keep::<Progress>(&self.world);
        (Rules::of(&self.course).save)(&self.world, &mut snapshot);
        snapshot
    }

    /// Whether another race has the same kinds of car as this one, and as many, so that it can take over from it.
    pub fn can_become(&self, other: &Self) -> bool {
        let kind = |race: &Self| {
            (
                race.course.card.id.mode,
                race.course.card.measure,
                race.course.card.has_rivals,
                race.setup.rivals,
            )
        };
        kind(self) == kind(other)
    }

    /// Puts the cars where they are in a race of the same mode, on an earlier version of the course.
    pub fn take_over(&mut self, old: &Self) {
        let fresh = self.progress().clone();
        self.restore(&old.snapshot());
        if self.course.fingerprints == old.course.fingerprints {
            return;
        }
        if !old.course.gates.iter().map(|gate| gate.kind).eq(self
            .course
            .gates
            .iter()
            .map(|gate| gate.kind))
        {
            *self.get_mut() = fresh;
        }
        (Rules::of(&self.course).mend)(self, old);
    }

    /// Puts back a snapshot of this race, or of another with the same course and setup.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        snapshot
            .0
            .iter()
            .for_each(|put_back| put_back(&mut self.world));
    }
}

type PutBack = Box<dyn Fn(&mut World) + Send + Sync>;

/// A copy of a race's state.
pub struct Snapshot(Vec<PutBack>);

impl Snapshot {
    /// Copies every `C` in the world.
    pub fn keep<C: Component<Mutability = Mutable> + Clone>(&mut self, world: &World) {
        let copies: Vec<(Entity, C)> = world
            .iter_entities()
            .filter_map(|entity| Some((entity.id(), entity.get::<C>()?.clone())))
            .collect();
        self.0.push(Box::new(move |world| {
            for (entity, copy) in &copies {
                if let Some(mut component) = world.get_mut::<C>(*entity) {
                    component.clone_from(copy);
                }
            }
        }));
    }
}
