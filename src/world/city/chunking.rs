//! Sorts what is to be built into chunks, so that those that come out alike are made once.

use std::hash::Hash;

use bevy::math::IVec2;
use rustc_hash::FxHashMap;

use super::cells::{CHUNK, CHUNK_BITS};
use crate::content::{Result, Source, grid::rectangle};

/// The most times that orders may touch chunks, and the most distinct chunks that may come of them.
const MAX_TOUCHES: u64 = 8_000_000;
const MAX_CHUNKS: usize = 60_000;
const _: () = assert!(
    MAX_CHUNKS <= 1 << 16,
    "the floor numbers its chunks in 16 bits"
);

/// For each chunk between two, the number of its list of things to do; and those lists, each once.
pub fn sort_into_chunks<T: Clone + Eq + Hash>(
    things: &[T],
    [first, end]: [IVec2; 2],
    bounds: impl Fn(&T) -> [IVec2; 2],
    join: impl Fn(&T, IVec2, &mut Vec<T>),
    source: &Source,
) -> Result<(Vec<u32>, Vec<Vec<T>>)> {
    let range = |thing: &T| {
        let [min, max] = bounds(thing);
        [
            (min >> CHUNK_BITS).clamp(first, end),
            ((max + CHUNK - 1) >> CHUNK_BITS).clamp(first, end),
        ]
    };
    if things
        .iter()
        .map(range)
        .map(|[low, high]| (high - low).max(IVec2::ZERO).element_product() as u64)
        .sum::<u64>()
        > MAX_TOUCHES
    {
        return Err(source.error(format!(
            "the map's pieces cover more than the limit of {MAX_TOUCHES} chunks of 4 m in all"
        )));
    }
    let span = end - first;
    let mut lists = vec![Vec::new(); span.element_product() as usize];
    for thing in things {
        let [low, high] = range(thing);
        for chunk in rectangle(low, high) {
            join(
                thing,
                chunk * CHUNK,
                &mut lists[((chunk.y - first.y) * span.x + chunk.x - first.x) as usize],
            );
        }
    }
    let (places, distinct) = number_alike(lists);
    if distinct.len() > MAX_CHUNKS {
        return Err(source.error(format!(
            "the map has more than the limit of {MAX_CHUNKS} different chunks of 4 m"
        )));
    }
    Ok((places, distinct))
}

/// A number for each thing, which like things share; and the thing that each number stands for.
pub fn number_alike<T: Eq + Hash>(things: impl IntoIterator<Item = T>) -> (Vec<u32>, Vec<T>) {
    let mut known = FxHashMap::default();
    let number = |thing: T| {
        let next = known.len() as u32;
        *known.entry(thing).or_insert(next)
    };
    let numbers = things.into_iter().map(number).collect();
    let mut distinct = Vec::from_iter(known);
    distinct.sort_unstable_by_key(|(_, number)| *number);
    (
        numbers,
        distinct.into_iter().map(|(thing, _)| thing).collect(),
    )
}
