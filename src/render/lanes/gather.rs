//! Gathers: reading 16 entries of a table at once, as in a texel fetch.
//!
//! The general way is 16 scalar loads. When the indices lie close together, it is quicker to load
//! the whole neighbourhood as one vector and shuffle its lanes. The functions here differ only in
//! what the caller knows about the indices, and so in how often they can take that short cut.

use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{prelude::*, u8x64};

use super::{LANES, LaneBlock, Words};
use crate::world::texture::Texture;

/// Replaces each index in `block` with its entry in `table`. Panics if any is out of bounds.
///
/// Scalar loads through indices in memory beat every processor's own gather instruction.
#[inline(always)]
pub fn gather_in_place<S: Simd>(simd: S, table: &[u32], block: &mut LaneBlock) {
    assert!(block.load(simd).simd_lt(table.len() as u32).all_true());
    for lane in &mut block.0 {
        // This stops the compiler from merging the loads back into a gather, and costs nothing.
        compiler_fence(Ordering::SeqCst);
        // SAFETY: all the lanes were checked at once above; checking each would double the cost.
        *lane = unsafe { *table.get_unchecked(*lane as usize) };
    }
}

/// As [`gather_in_place`], but quicker for clustered indices, as in a magnified texture.
#[inline(always)]
pub fn gather_clustered_in_place<S: Simd>(simd: S, table: &[u32], block: &mut LaneBlock) {
    if !try_shuffle_neighbours(simd, table, block) {
        gather_in_place(simd, table, block);
    }
}

/// Returns each index's entry in `table`: [`gather_in_place`] for indices that are in a register.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    gather_from_register(simd, table, indices, Locality::Scattered)
}

/// [`gather_clustered_in_place`] for indices that are in a register.
#[inline(always)]
pub fn gather_clustered<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    gather_from_register(simd, table, indices, Locality::Clustered)
}

/// As [`gather`], for indices that are all at least the first lane's, and less than 16 past it.
#[inline(always)]
pub fn gather_ascending<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    let first = indices[0];
    match table[first as usize..].first_chunk() {
        Some(window) if has_fast_shuffle::<S>() => {
            shuffle(Words::load_array_ref(simd, window), indices - first)
        }
        _ => gather(simd, table, indices),
    }
}

/// Shuffles a vector: lane `n` of the result is `values[indices[n]]`.
#[inline(always)]
pub fn shuffle<S: Simd>(values: Words<S>, indices: Words<S>) -> Words<S> {
    values.swizzle_dyn(byte_indices(indices))
}

/// As [`gather`], in a table of 1, 2 or 4 blocks, which fits in registers. Indices wrap round.
#[inline(always)]
pub fn shuffle_blocks<S: Simd, const N: usize>(
    simd: S,
    blocks: &[LaneBlock; N],
    indices: Words<S>,
) -> Words<S> {
    if N == 1 && has_fast_shuffle::<S>() {
        return shuffle(blocks[0].load(simd), indices & (LANES - 1) as u32);
    }
    if !has_wide_registers::<S>() {
        let table = bytemuck::cast_slice(blocks);
        return gather(simd, table, indices & (N * LANES - 1) as u32);
    }

    // One instruction shuffles a pair of blocks, by the low five bits of each index.
    let bytes = byte_indices(indices & (2 * LANES - 1) as u32);
    let mut from_pair = [indices; 2];
    for (entries, [low, high]) in from_pair.iter_mut().zip(blocks.as_chunks().0) {
        *entries = low.load(simd).concat_swizzle_dyn(high.load(simd), bytes);
    }
    if N == 2 {
        return from_pair[0];
    }

    // The sixth bit chooses between the two pairs.
    let is_in_first_pair = (indices & (2 * LANES) as u32).simd_eq(0);
    is_in_first_pair.select(from_pair[0], from_pair[1])
}

/// Samples a texture without filtering. It is a ripmap: each axis has its own mip level. The
/// coordinates are in full-size texels, and wrap round.
#[inline(always)]
pub fn sample_ripmap<S: Simd>(
    simd: S,
    texture: &Texture,
    [u, v]: [Words<S>; 2],
    [u_level, v_level]: [u32; 2],
) -> Words<S> {
    let columns = ripmap_coordinates(u, texture.width_bits, u_level);
    let rows = ripmap_coordinates(v, texture.height_bits, v_level);
    let indices = (rows << (texture.width_bits + 1)) | columns;
    gather(simd, &texture.texels, indices)
}

/// Along one axis of a [`Texture`] with `1 << size_bits` texels: wraps full-size coordinates, and
/// finds them in the copy at a mip level. A copy that is `n` texels long starts at coordinate `n`.
#[inline(always)]
pub fn ripmap_coordinates<S: Simd>(texels: Words<S>, size_bits: u32, level: u32) -> Words<S> {
    let size = 1 << size_bits;
    ((texels & (size - 1)) | size) >> level
}

/// How the indices of a gather usually lie in its table.
enum Locality {
    Scattered,
    Clustered,
}

/// Stores the indices, gathers in place, and loads the result.
#[inline(always)]
fn gather_from_register<S: Simd>(
    simd: S,
    table: &[u32],
    indices: Words<S>,
    locality: Locality,
) -> Words<S> {
    let mut block = LaneBlock(indices.to_array());
    match locality {
        Locality::Scattered => gather_in_place(simd, table, &mut block),
        Locality::Clustered => gather_clustered_in_place(simd, table, &mut block),
    }
    block.load(simd)
}

/// Gathers by shuffling two windows of 16 entries, centred on the first lane's index and the last
/// lane's. Returns false, and changes nothing, unless every index is in one of those windows.
#[inline(always)]
fn try_shuffle_neighbours<S: Simd>(simd: S, table: &[u32], block: &mut LaneBlock) -> bool {
    const HALF_WINDOW: u32 = LANES as u32 / 2;
    if !has_wide_registers::<S>() {
        return false;
    }

    let indices = block.load(simd);
    let first_start = block.0[0].wrapping_sub(HALF_WINDOW);
    let last_start = block.0[LANES - 1].wrapping_sub(HALF_WINDOW);
    // An index before a window's start wraps to a huge offset, so one comparison tests both ends.
    let is_in_first = (indices - first_start).simd_lt(LANES as u32);
    let offsets = is_in_first.select(indices - first_start, indices - last_start);

    let window_at = |start: u32| table.get(start as usize..)?.first_chunk::<LANES>();
    if offsets.simd_lt(LANES as u32).all_true()
        && let Some(first_window) = window_at(first_start)
        && let Some(last_window) = window_at(last_start)
    {
        let from_first = shuffle(Words::load_array_ref(simd, first_window), offsets);
        let from_last = shuffle(Words::load_array_ref(simd, last_window), offsets);
        block.store(is_in_first.select(from_first, from_last));
        return true;
    }
    false
}

/// Shuffle instructions move bytes, so lane index `n` becomes the byte indices `4n..4n + 4`.
#[inline(always)]
fn byte_indices<S: Simd>(lane_indices: Words<S>) -> u8x64<S> {
    (lane_indices * 0x0404_0404 + 0x0302_0100).bitcast()
}

/// Whether a shuffle is quicker than 16 loads: it is with AVX2 or later, and on ARM.
const fn has_fast_shuffle<S: Simd>() -> bool {
    size_of::<S::u32s>() >= size_of::<LaneBlock>() / 2 || cfg!(target_arch = "aarch64")
}

/// Whether one register holds all 16 lanes. Only then is shuffling two blocks quicker than loads.
const fn has_wide_registers<S: Simd>() -> bool {
    size_of::<S::u32s>() == size_of::<LaneBlock>()
}
