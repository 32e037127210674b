//! Bins what is to be built into chunks, so that chunks which come out alike are made once.
//!
//! Each chunk gets a list of the commands that touch it, measured from its own corner. Repeats then
//! have equal lists, which are interned.

use std::{hash::Hash, ops::Range};

use bevy::math::IVec2;
use rustc_hash::FxHashMap;

use super::cells::{CHUNK, CHUNK_BITS};
use crate::{
    content::{
        Result, Source,
        budget::{Budget, Item},
        grid::rectangle,
    },
    world::origin::Origin,
};

/// A command, with the part of the map's file that gave it.
#[derive(Clone, Copy)]
pub struct Sourced<T> {
    pub command: T,
    pub origin: Origin,
}

/// How one kind of command is binned.
pub trait Binning {
    type Command: Clone + Eq + Hash;

    /// The first cell that it may touch, and the one past the last.
    fn bounds(&self, command: &Self::Command) -> [IVec2; 2];

    /// The columns of cells that it may touch in some rows, where that is less than its bounds.
    fn columns(&self, command: &Self::Command, _rows: Range<i32>) -> Range<i32> {
        let [min, max] = self.bounds(command);
        min.x..max.x
    }

    /// Adds it to the list of the chunk with this corner, and drops what it makes needless.
    fn add(&self, command: &Self::Command, corner: IVec2, list: &mut Vec<Self::Command>);
}

/// The chunks to bin into, and who pays.
#[derive(Clone, Copy)]
pub struct Binner<'a> {
    pub first: IVec2,
    /// One past the last chunk.
    pub end: IVec2,
    pub budget: &'a Budget,
    pub source: &'a Source,
}

pub struct Binned<T> {
    /// For each chunk, row by row, the index of its list.
    pub indices: Vec<u32>,
    /// Each distinct list, with the origin of its last command.
    pub lists: Vec<Sourced<Vec<T>>>,
}

impl Binner<'_> {
    /// Charges for the work of [`Self::bin`].
    pub fn charge<B: Binning>(&self, binning: &B, commands: &[Sourced<B::Command>]) -> Result<()> {
        for Sourced { command, origin } in commands {
            let rows = self.rows(binning, command);
            let tests: usize = rows.map(|(_, columns)| columns.len().max(1)).sum();
            self.budget
                .charge(Item::ChunkTest, tests as f64)
                .map_err(|over| origin.error(self.source, over))?;
        }
        Ok(())
    }

    /// Charges for rasterising each distinct list, and for one `product` if its result is always kept.
    pub fn bin<B: Binning>(
        &self,
        binning: &B,
        commands: &[Sourced<B::Command>],
        product: Option<Item>,
    ) -> Result<Binned<B::Command>> {
        let span = self.end - self.first;
        let mut touching = vec![Vec::new(); span.element_product() as usize];
        for (index, Sourced { command, .. }) in (0_u32..).zip(commands) {
            for (row, columns) in self.rows(binning, command) {
                for column in columns {
                    let place = IVec2::new(column, row) - self.first;
                    touching[(place.y * span.x + place.x) as usize].push(index);
                }
            }
        }

        let mut distinct = Interner::default();
        let mut origins = Vec::new();
        let mut indices = Vec::with_capacity(touching.len());
        let mut list = Vec::new();
        for (chunk, touching) in rectangle(self.first, self.end).zip(touching) {
            let mut origin = Origin::Field("size");
            list.clear();
            for index in touching {
                let sourced = &commands[index as usize];
                binning.add(&sourced.command, chunk * CHUNK, &mut list);
                origin = sourced.origin;
            }

            let index = distinct.index_of(&list);
            if index as usize == origins.len() {
                origins.push(origin);
                self.budget
                    .charge(Item::ChunkStroke, list.len() as f64)
                    .and_then(|()| product.map_or(Ok(()), |item| self.budget.charge(item, 1.0)))
                    .map_err(|over| origin.error(self.source, over))?;
            }
            indices.push(index);
        }

        let lists = distinct.into_values().into_iter().zip(origins);
        Ok(Binned {
            indices,
            lists: lists
                .map(|(command, origin)| Sourced { command, origin })
                .collect(),
        })
    }

    /// Each row of chunks that a command may touch, with the columns that it may touch there.
    fn rows<B: Binning>(
        &self,
        binning: &B,
        command: &B::Command,
    ) -> impl Iterator<Item = (i32, Range<i32>)> {
        let chunks_over = |cells: Range<i32>, axis: usize| {
            let clamp = |chunk: i32| chunk.clamp(self.first[axis], self.end[axis]);
            clamp(cells.start >> CHUNK_BITS)..clamp((cells.end + CHUNK - 1) >> CHUNK_BITS)
        };
        let [min, max] = binning.bounds(command);
        chunks_over(min.y..max.y, 1).map(move |row| {
            let columns = binning.columns(command, row * CHUNK..(row + 1) * CHUNK);
            (row, chunks_over(columns, 0))
        })
    }
}

/// Numbers values from 0 in the order that they are first seen. Equal values share a number.
pub struct Interner<T>(FxHashMap<T, u32>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn index_of(&mut self, value: &T) -> u32 {
        if let Some(&known) = self.0.get(value) {
            return known;
        }
        let next = self.0.len() as u32;
        self.0.insert(value.clone(), next);
        next
    }

    /// In the order of their numbers.
    pub fn into_values(self) -> Vec<T> {
        let mut numbered = Vec::from_iter(self.0);
        numbered.sort_unstable_by_key(|(_, index)| *index);
        numbered.into_iter().map(|(value, _)| value).collect()
    }
}
