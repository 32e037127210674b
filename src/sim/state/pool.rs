//! Object pools for what comes and goes all the time: traffic and people.
//!
//! Each member of a pool is an entity that lives for the whole race and holds a [`Slot`]. Filling
//! and emptying slots allocates nothing, where spawning might.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::Serialize;

use super::{EntityKind, Roster};

/// A member of a pool, which is `None` while it is not in use.
#[derive(Component, Clone, Copy, Debug, Serialize, Reflect)]
pub struct Slot<T: Send + Sync + 'static>(pub Option<T>);

/// Gives a system a pool as one slice, for rules in which each member looks at the others.
#[derive(SystemParam)]
pub struct Pool<'w, 's, T: Copy + Send + Sync + 'static> {
    roster: Res<'w, Roster>,
    slots: Query<'w, 's, &'static mut Slot<T>>,
    scratch: Local<'s, Vec<Option<T>>>,
}

impl<T: Copy + Send + Sync + 'static> Pool<'_, '_, T> {
    /// Runs `work` on the slots of the entities of one kind, in the order of their ids.
    pub fn update(&mut self, kind: EntityKind, work: impl FnOnce(&mut [Option<T>])) {
        let entities = self.roster.of_kind(kind);
        self.scratch.clear();
        self.scratch
            .extend(self.slots.iter_many(entities).map(|slot| slot.0));

        work(&mut self.scratch);

        for (&entity, &member) in entities.iter().zip(self.scratch.iter()) {
            if let Ok(mut slot) = self.slots.get_mut(entity) {
                slot.0 = member;
            }
        }
    }
}
