//! A race's state, declared once.
//!
//! Whatever a tick changes must be registered with the [`StateRegistry`]. That one call puts it in
//! snapshots, in the checksum and in the inspector. What is not registered is constant for the whole
//! race, such as the course and its gates.

mod pool;
mod roster;
mod snapshot;

use std::any::TypeId;

use bevy::{
    ecs::component::Mutable,
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
};
use serde::Serialize;

use self::snapshot::{Column, ComponentColumn, ResourceColumn};
pub use self::{
    pool::{Pool, Slot},
    roster::{EntityKind, Id, Roster},
    snapshot::Snapshot,
};

/// Goes up when a registered type gains or loses a field, since checksums then differ even though
/// races drive the same. A replay's checksum is compared only under the version that made it.
pub const STATE_VERSION: u32 = 3;

/// What a component or a resource needs, to be part of a race's state.
pub trait State:
    Component<Mutability = Mutable> + Clone + Serialize + Reflect + TypePath + GetTypeRegistration
{
}

impl<T> State for T where
    T: Component<Mutability = Mutable>
        + Clone
        + Serialize
        + Reflect
        + TypePath
        + GetTypeRegistration
{
}

#[derive(Default)]
pub struct StateRegistry {
    entries: Vec<Entry>,
}

struct Entry {
    type_id: TypeId,
    new_column: fn() -> Box<dyn Column>,
    add_to_inspector: fn(&mut TypeRegistry),
}

impl StateRegistry {
    /// Registers a component of the entities that have an [`Id`].
    pub fn component<C: State>(&mut self) -> &mut Self {
        self.add::<C>(|| Box::new(ComponentColumn::<C>::default()))
    }

    pub fn resource<R: State + Resource>(&mut self) -> &mut Self {
        self.add::<R>(|| Box::new(ResourceColumn::<R>::default()))
    }

    pub fn contains(&self, type_id: TypeId) -> bool {
        self.entries.iter().any(|entry| entry.type_id == type_id)
    }

    /// Lets an inspector that uses `types` open all of the state.
    pub fn add_to_inspector(&self, types: &mut TypeRegistry) {
        for entry in &self.entries {
            (entry.add_to_inspector)(types);
        }
    }

    /// A snapshot with an empty column for each registered type.
    pub(super) fn empty_snapshot(&self) -> Snapshot {
        let columns = self.entries.iter().map(|entry| (entry.new_column)());
        Snapshot::new(columns.collect())
    }

    fn add<T: State>(&mut self, new_column: fn() -> Box<dyn Column>) -> &mut Self {
        self.entries.push(Entry {
            type_id: TypeId::of::<T>(),
            new_column,
            add_to_inspector: |types| {
                types.register::<T>();
                types.register_type_data::<T, ReflectComponent>();
            },
        });
        self
    }
}

/// Implements `Clone` so that `clone_from` reuses each field's memory, which the derive does not.
/// State that holds a list uses this, so that saving and restoring a snapshot allocate nothing.
macro_rules! clone_in_place {
    ($name:ident { $($field:ident),* $(,)? }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(super) use clone_in_place;
