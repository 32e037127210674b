//! Stable names for a race's entities, and a fixed order to visit them in.
//!
//! An `Entity` differs between two copies of a race, and after a restore has spawned it again. So
//! state refers to entities by [`Id`], and a system whose result depends on order follows the [`Roster`].

use std::fmt;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Reflect)]
pub enum EntityKind {
    /// The car of a seat.
    Player,
    Rival,
    Traffic,
    Person,
    /// A cone, a bale or a barrel.
    Prop,
    /// Jam or a mouse, on a kart circuit.
    Hazard,
}

/// Marks an entity as part of the race's state. No two in a race are the same.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Reflect)]
#[component(immutable, on_add = add_to_roster, on_remove = remove_from_roster)]
pub struct Id {
    pub kind: EntityKind,
    /// From 0, among those of its kind. A player's is its seat.
    pub index: usize,
}

impl Id {
    pub fn new(kind: EntityKind, index: usize) -> Self {
        Self { kind, index }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} {}", self.kind, self.index + 1)
    }
}

/// Every entity that has an [`Id`], in the order of those. Spawning and despawning keep it current.
#[derive(Resource, Default)]
pub struct Roster {
    ids: Vec<Id>,
    entities: Vec<Entity>,
}

impl Roster {
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    pub fn entity(&self, id: Id) -> Option<Entity> {
        let position = self.ids.binary_search(&id).ok()?;
        Some(self.entities[position])
    }

    pub fn of_kind(&self, kind: EntityKind) -> &[Entity] {
        let start = self.ids.partition_point(|id| id.kind < kind);
        let end = self.ids.partition_point(|id| id.kind <= kind);
        &self.entities[start..end]
    }

    /// The players' cars in the order of their seats, and then the rivals'.
    pub fn cars(&self) -> &[Entity] {
        let end = self.ids.partition_point(|id| id.kind <= EntityKind::Rival);
        &self.entities[..end]
    }
}

fn add_to_roster(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = id_of(&world, entity);
    let mut roster = world.resource_mut::<Roster>();
    let Err(position) = roster.ids.binary_search(&id) else {
        panic!("{id} was spawned twice");
    };
    roster.ids.insert(position, id);
    roster.entities.insert(position, entity);
}

fn remove_from_roster(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = id_of(&world, entity);
    let mut roster = world.resource_mut::<Roster>();
    if let Ok(position) = roster.ids.binary_search(&id) {
        roster.ids.remove(position);
        roster.entities.remove(position);
    }
}

fn id_of(world: &World, entity: Entity) -> Id {
    *world
        .get(entity)
        .expect("a hook runs while its component is on the entity")
}
