//! A copy of all of a race's state, to roll it back or to compare it with another.

use bevy::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::{Id, Roster, State};
use crate::world::fingerprint;

/// Which entities existed, and one column of values for each registered type.
pub struct Snapshot {
    ids: Vec<Id>,
    columns: Vec<Box<dyn Column>>,
}

impl Snapshot {
    pub(super) fn new(columns: Vec<Box<dyn Column>>) -> Self {
        Self {
            ids: Vec::new(),
            columns,
        }
    }

    /// Overwrites it with the world's state, reusing its memory.
    pub(in crate::sim) fn save(&mut self, world: &World) {
        self.ids.clear();
        self.ids.extend(world.resource::<Roster>().ids());
        for column in &mut self.columns {
            column.save(world);
        }
    }

    /// Puts the world back as it was, undoing any spawns and despawns since.
    pub(in crate::sim) fn restore(&self, world: &mut World) {
        if world.resource::<Roster>().ids() != self.ids {
            self.restore_entities(world);
        }
        for column in &self.columns {
            column.restore(world);
        }
    }

    /// A hash of all of the state, which is the same on every machine.
    pub fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.update(&fingerprint(&self.ids).to_le_bytes());
        for column in &self.columns {
            hasher.update(&column.checksum().to_le_bytes());
        }
        hasher.digest()
    }

    fn restore_entities(&self, world: &mut World) {
        let present = world.resource::<Roster>().ids().to_vec();
        for &id in &present {
            if self.ids.binary_search(&id).is_err() {
                world.despawn(entity_of(world, id));
            }
        }
        for &id in &self.ids {
            if present.binary_search(&id).is_err() {
                world.spawn(id);
            }
        }
    }
}

/// The saved values of one registered type.
pub(super) trait Column: Send + Sync {
    fn save(&mut self, world: &World);
    fn restore(&self, world: &mut World);
    fn checksum(&self) -> u64;
}

#[derive(Serialize)]
struct Row<C> {
    id: Id,
    value: C,
}

pub(super) struct ComponentColumn<C> {
    /// In the order of their ids.
    rows: Vec<Row<C>>,
}

impl<C> Default for ComponentColumn<C> {
    fn default() -> Self {
        Self { rows: Vec::new() }
    }
}

impl<C: State> Column for ComponentColumn<C> {
    fn save(&mut self, world: &World) {
        let mut count = 0;
        for (id, value) in holders::<C>(world) {
            match self.rows.get_mut(count) {
                Some(row) => {
                    row.id = id;
                    row.value.clone_from(value);
                }
                None => self.rows.push(Row {
                    id,
                    value: value.clone(),
                }),
            }
            count += 1;
        }
        self.rows.truncate(count);
        self.rows.sort_unstable_by_key(|row| row.id);
    }

    fn restore(&self, world: &mut World) {
        for row in &self.rows {
            let mut entity = world.entity_mut(entity_of(world, row.id));
            match entity.get_mut::<C>() {
                Some(mut value) => (*value).clone_from(&row.value),
                None => _ = entity.insert(row.value.clone()),
            }
        }

        let is_saved = |id: &Id| self.rows.binary_search_by_key(id, |row| row.id).is_ok();
        let added_since: Vec<Id> = holders::<C>(world)
            .map(|(id, _)| id)
            .filter(|id| !is_saved(id))
            .collect();
        for id in added_since {
            world.entity_mut(entity_of(world, id)).remove::<C>();
        }
    }

    fn checksum(&self) -> u64 {
        fingerprint(&self.rows)
    }
}

pub(super) struct ResourceColumn<R> {
    value: Option<R>,
}

impl<R> Default for ResourceColumn<R> {
    fn default() -> Self {
        Self { value: None }
    }
}

impl<R: State + Resource> Column for ResourceColumn<R> {
    fn save(&mut self, world: &World) {
        match (&mut self.value, world.get_resource::<R>()) {
            (Some(saved), Some(live)) => saved.clone_from(live),
            (saved, live) => *saved = live.cloned(),
        }
    }

    fn restore(&self, world: &mut World) {
        match (&self.value, world.get_resource_mut::<R>()) {
            (Some(saved), Some(mut live)) => (*live).clone_from(saved),
            (Some(saved), None) => world.insert_resource(saved.clone()),
            (None, _) => _ = world.remove_resource::<R>(),
        }
    }

    fn checksum(&self) -> u64 {
        fingerprint(&self.value)
    }
}

/// Every entity that has a `C`, in no particular order.
fn holders<C: Component>(world: &World) -> impl Iterator<Item = (Id, &C)> {
    let component = world.component_id::<C>();
    world
        .archetypes()
        .iter()
        .filter(move |archetype| component.is_some_and(|component| archetype.contains(component)))
        .flat_map(|archetype| archetype.entities())
        .filter_map(|member| {
            let entity = world.entity(member.id());
            Some((*entity.get::<Id>()?, entity.get::<C>()?))
        })
}

fn entity_of(world: &World, id: Id) -> Entity {
    world
        .resource::<Roster>()
        .entity(id)
        .expect("entities are restored before their components")
}
