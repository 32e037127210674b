//! Sixteen entries of a table at a time: from memory, or by shuffling a register where they lie close together.

use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{prelude::*, u8x64};

use super::{Block, LANES, Words};
use crate::world::texture::Texture;

/// Replaces each index with its entry in a table.
///
/// Plain loads through stored indices beat every processor's gather instruction.
#[inline(always)]
pub fn fetch<S: Simd>(simd: S, table: &[u32], Block(lanes): &mut Block) {
    assert!(
        Words::load_array_ref(simd, lanes)
            .simd_lt(table.len() as u32)
            .all_true()
    );
    for lane in lanes {
        // This stops the compiler from merging the loads back into a gather, and costs nothing.
        compiler_fence(Ordering::SeqCst);
        // SAFETY: all the lanes were checked at once above; checking each would double the cost.
        *lane = unsafe { *table.get_unchecked(*lane as usize) };
    }
}

/// As [`fetch`], if every index is near the first or the last, as in a magnified texture. Returns whether it was.
#[inline(always)]
fn fetch_nearby<S: Simd>(simd: S, table: &[u32], Block(lanes): &mut Block) -> bool {
    if !has_wide_registers::<S>() {
        return false;
    }
    let (indices, [first, last]) = (
        Words::load_array_ref(simd, lanes),
        [lanes[0], lanes[LANES - 1]].map(|index| index.wrapping_sub(8)),
    );
    let (from_first, from_last) = (indices - first, indices - last);
    let is_first = from_first.simd_lt(LANES as u32);
    let picks = is_first.select(from_first, from_last);
    let window = |start: u32| {
        table
            .get(start as usize..)
            .and_then(<[u32]>::first_chunk::<LANES>)
    };
    let (true, Some(first), Some(last)) = (
        picks.simd_lt(LANES as u32).all_true(),
        window(first),
        window(last),
    ) else {
        return false;
    };
    is_first
        .select(
            pick(Words::load_array_ref(simd, first), picks),
            pick(Words::load_array_ref(simd, last), picks),
        )
        .store_array(lanes);
    true
}

/// Each index's entry in a table.
#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    let mut block = Block(indices.to_array());
    fetch(simd, table, &mut block);
    Words::load_array_ref(simd, &block.0)
}

/// As [`Texture::halved_at`], for each lane's column and row.
#[inline(always)]
pub fn look_up_halved<S: Simd>(
    simd: S,
    texture: &Texture,
    [x, y]: [Words<S>; 2],
    [across, down]: [u32; 2],
) -> Words<S> {
    let [width, height] = [1 << texture.width_bits, 1 << texture.height_bits];
    let (column, row) = (
        (x & (width - 1) | width) >> across,
        (y & (height - 1) | height) >> down,
    );
    look_up(
        simd,
        &texture.texels,
        row << (texture.width_bits + 1) | column,
    )
}

/// As [`fetch`], where the indices are often near each other.
#[inline(always)]
pub fn fetch_often_nearby<S: Simd>(simd: S, table: &[u32], block: &mut Block) {
    if !fetch_nearby(simd, table, block) {
        fetch(simd, table, block);
    }
}

#[inline(always)]
pub fn look_up_often_nearby<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    let mut block = Block(indices.to_array());
    fetch_often_nearby(simd, table, &mut block);
    Words::load_array_ref(simd, &block.0)
}

/// For each lane, the lane of `values` that it names.
#[inline(always)]
pub fn pick<S: Simd>(values: Words<S>, lanes: Words<S>) -> Words<S> {
    values.swizzle_dyn(bytes_of(lanes))
}

/// As [`look_up`], for indices that rise from the first lane, and by less than 16 in all.
#[inline(always)]
pub fn spread<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    match table[indices[0] as usize..].first_chunk() {
        Some(window) if can_pick::<S>() => {
            pick(Words::load_array_ref(simd, window), indices - indices[0])
        }
        _ => look_up(simd, table, indices),
    }
}

/// As [`look_up`], in a table of 1, 2 or 4 blocks. Indices past its end go round.
#[inline(always)]
pub fn pick_among<S: Simd, const N: usize>(
    simd: S,
    blocks: &[Block; N],
    indices: Words<S>,
) -> Words<S> {
    if N == 1 && can_pick::<S>() {
        return pick(
            Words::load_array_ref(simd, &blocks[0].0),
            indices & (LANES - 1) as u32,
        );
    } else if !has_wide_registers::<S>() {
        return look_up(
            simd,
            bytemuck::cast_slice(blocks),
            indices & (N * LANES - 1) as u32,
        );
    }
    let (bytes, mut pairs) = (bytes_of(indices & (2 * LANES - 1) as u32), [indices; 2]);
    for (pair, [Block(low), Block(high)]) in pairs.iter_mut().zip(blocks.as_chunks().0) {
        *pair = Words::load_array_ref(simd, low)
            .concat_swizzle_dyn(Words::load_array_ref(simd, high), bytes);
    }
    if N == 2 {
        pairs[0]
    } else {
        (indices & (2 * LANES) as u32)
            .simd_eq(0)
            .select(pairs[0], pairs[1])
    }
}

/// The places of the bytes of some lanes.
#[inline(always)]
fn bytes_of<S: Simd>(lanes: Words<S>) -> u8x64<S> {
    (lanes * 0x0404_0404 + 0x0302_0100).bitcast()
}

/// Whether [`pick`] is quicker than [`look_up`]. It is not on an x86-64 from before AVX2.
const fn can_pick<S: Simd>() -> bool {
    size_of::<S::u32s>() >= size_of::<Block>() / 2 || cfg!(target_arch = "aarch64")
}

/// Only a processor that holds all the lanes in one register can pick from two blocks quickly.
const fn has_wide_registers<S: Simd>() -> bool {
    size_of::<S::u32s>() == size_of::<Block>()
}
