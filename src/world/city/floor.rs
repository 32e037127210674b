//! The floor: a texel of paint and a texel of light for each cell, in chunks that repeats share.
//!
//! Paint repeats far more often than light does, so a city is much smaller with the two apart.

use bevy::math::{IVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{
    cells::{CELLS_PER_METRE, CHUNK, CHUNK_BITS, CHUNK_CELLS, index_in_chunk},
    chunking::{Binned, Binner, Interner, Sourced},
    lighting::{FloorLighter, LightStroke},
    strokes::{FloorPainter, PaintStroke},
};
use crate::{
    content::{
        Colour, Result,
        budget::{BUDGET_BYTES, Item},
        planar::Ground,
    },
    world::texture::average,
};

/// Where each mip level of a chunk starts among its texels. The last is how many texels there are.
pub const LEVEL_STARTS: [u32; CHUNK_BITS as usize + 2] = [0, 1024, 1280, 1344, 1360, 1364, 1365];
pub const CHUNK_TEXELS: usize = LEVEL_STARTS[CHUNK_BITS as usize + 1] as usize;
/// How many chunks of light are baked before their repeats are dropped.
const BATCH_CHUNKS: usize = 256;

const _: () = assert!(
    BUDGET_BYTES / Item::PaintChunk.price() <= 65_536.0
        && BUDGET_BYTES / Item::LightChunk.price() <= 65_536.0,
    "the budget must keep the floor's chunks within 16-bit indices"
);

/// What the top byte of a texel of paint says. In the smaller mip levels, only the reflection means anything.
pub mod texel_tags {
    use super::Ground;

    const GROUND_SHIFT: u32 = 24;
    const GROUND_MASK: u32 = 0xf;
    /// An edge crosses it.
    pub const HAS_EDGE: u32 = 1 << 28;
    /// The top three bits are how much it mirrors, in eighths.
    pub const REFLECTION_SHIFT: u32 = 29;

    pub fn of(ground: Ground, reflection: f32) -> u32 {
        let eighths = ((8.0 * reflection).round() as u32).min(7);
        (ground as u32) << GROUND_SHIFT | eighths << REFLECTION_SHIFT
    }

    pub fn ground(texel: u32) -> Ground {
        Ground::ALL[(texel >> GROUND_SHIFT & GROUND_MASK) as usize]
    }
}

pub struct Floor {
    /// In chunks. It includes a border one chunk wide, which repeats for ever.
    pub span: IVec2,
    /// For each place, the index of its chunk of paint, and in the high 16 bits that of its chunk of light.
    pub places: Vec<u32>,
    /// With textures, and without. The top byte of each texel has its [`texel_tags`].
    pub paints: [Vec<u32>; 2],
    /// The packed edge that crosses each full-size texel of paint, at the same index.
    pub paint_edges: Vec<u32>,
    /// In 128ths. At full size, the top byte is the index in `shadow_edges` of the edge that crosses it.
    pub lights: Vec<u32>,
    pub shadow_edges: [u32; 256],
    /// How far towards the sun something must be, for each metre of its height, to shade a place.
    pub sunward: Vec2,
    /// The light in the middle of each place.
    middles: Vec<Vec3>,
}

/// What a chunk of light depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct LightKey {
    /// The index of its list of strokes.
    strokes: u32,
    /// The index of its chunk of paint, if that has boost pads, which shine.
    pads: Option<u32>,
}

impl Floor {
    /// Rasterises strokes that `binner` has binned.
    pub fn bake(
        painter: &FloorPainter,
        paint: Binned<PaintStroke>,
        lighter: &FloorLighter,
        light: Binned<LightStroke>,
        binner: &Binner,
    ) -> Result<Self> {
        let paint_chunk = |list: &Sourced<Vec<PaintStroke>>| {
            let chunk = painter.paint(&list.command);
            let mut edges = [0; CHUNK_TEXELS];
            edges[..CHUNK_CELLS].copy_from_slice(&chunk.edges);
            (
                with_mip_levels(chunk.textured),
                (with_mip_levels(chunk.plain), edges),
            )
        };
        let (textured, (plain, edges)): (Vec<_>, (Vec<_>, Vec<_>)) =
            paint.lists.par_iter().map(paint_chunk).unzip();
        let has_pads: Vec<bool> = textured
            .iter()
            .map(|chunk| chunk[..CHUNK_CELLS].iter().any(is_pad))
            .collect();

        let mut keys = Interner::default();
        let mut key_indices = Vec::with_capacity(light.indices.len());
        for (&paint_index, &strokes) in paint.indices.iter().zip(&light.indices) {
            let pads = has_pads[paint_index as usize].then_some(paint_index);
            key_indices.push(keys.index_of(&LightKey { strokes, pads }));
        }

        // Different strokes often come to the same texels, which are then kept once.
        let mut lights = DistinctChunks::default();
        for batch in keys.into_values().chunks(BATCH_CHUNKS) {
            let bake = |key: &LightKey| {
                let paints = key.pads.map_or(&[][..], |pads| &textured[pads as usize]);
                light_chunk(lighter, &light.lists[key.strokes as usize].command, paints)
            };
            let baked: Vec<_> = batch.par_iter().map(bake).collect();
            for (key, chunk) in batch.iter().zip(&baked) {
                if lights.push(chunk) {
                    let origin = light.lists[key.strokes as usize].origin;
                    let charged = binner.budget.charge(Item::LightChunk, 1.0);
                    charged.map_err(|over| origin.error(binner.source, over))?;
                }
            }
        }
        lights.texels.shrink_to_fit();

        let middles: Vec<Vec3> = light
            .lists
            .iter()
            .map(|list| lighter.light::<1>(&list.command, IVec2::splat(CHUNK / 2)).0[0].into())
            .collect();
        let places = (paint.indices.iter().zip(key_indices))
            .map(|(paint_index, key)| paint_index | lights.indices[key as usize] << 16)
            .collect();
        Ok(Self {
            span: binner.end - binner.first,
            places,
            paints: [textured, plain].map(Vec::into_flattened),
            paint_edges: edges.into_flattened(),
            lights: lights.texels,
            shadow_edges: lighter.edge_codes.edges,
            sunward: lighter.sunward,
            middles: (light.indices.iter())
                .map(|&list| middles[list as usize])
                .collect(),
        })
    }

    fn place_of(&self, chunk: IVec2) -> usize {
        let chunk = (chunk + 1).clamp(IVec2::ZERO, self.span - 1);
        (chunk.y * self.span.x + chunk.x) as usize
    }

    fn texel(&self, paint: &[u32], cell: IVec2) -> u32 {
        let chunk = paint_chunk_of(self.places[self.place_of(cell >> CHUNK_BITS)]);
        paint[chunk * CHUNK_TEXELS + index_in_chunk(cell)]
    }

    pub fn ground(&self, cell: IVec2) -> Ground {
        texel_tags::ground(self.texel(&self.paints[0], cell))
    }

    /// Its red, green and blue, unlit and without its texture.
    pub fn plain_colour(&self, cell: IVec2) -> Vec3 {
        Colour(self.texel(&self.paints[1], cell)).rgb()
    }

    /// For each place, a hash of its ground.
    pub fn ground_hashes(&self) -> impl Iterator<Item = u64> {
        let hash = |chunk: &[u32]| {
            let grounds: [u8; CHUNK_CELLS] =
                std::array::from_fn(|cell| texel_tags::ground(chunk[cell]) as u8);
            xxh3_64(&grounds)
        };
        let hashes: Vec<u64> = self.paints[0].chunks(CHUNK_TEXELS).map(hash).collect();
        self.places
            .iter()
            .map(move |&place| hashes[paint_chunk_of(place)])
    }

    /// The light on things at a place in metres, interpolated between the middles of chunks.
    pub fn light(&self, at: Vec2) -> Vec3 {
        // The bias makes truncation round down a little way outside the town too.
        const BIAS: i32 = 8;
        let biased = at * (CELLS_PER_METRE / CHUNK as f32) + (BIAS as f32 - 0.5);
        let chunk = biased.as_ivec2() - BIAS;
        let t = biased - biased.as_ivec2().as_vec2();
        let middle = |x: i32, z: i32| self.middles[self.place_of(chunk + IVec2::new(x, z))];
        let row = |z: i32| middle(0, z).lerp(middle(1, z), t.x);
        row(0).lerp(row(1), t.y)
    }
}

/// The low half of an entry of [`Floor::places`].
fn paint_chunk_of(place: u32) -> usize {
    usize::from(place as u16)
}

fn is_pad(paint: &u32) -> bool {
    texel_tags::ground(*paint) == Ground::Boost
}

/// Any boost pads among `paints` shine.
fn light_chunk(
    lighter: &FloorLighter,
    strokes: &[LightStroke],
    paints: &[u32],
) -> [u32; CHUNK_TEXELS] {
    /// Adding 2^23 to a float rounds it to a whole number, which is then in the low bits.
    const ROUNDER: f32 = 8_388_608.0;
    let (lights, shaded) = lighter.light::<CHUNK_CELLS>(strokes, IVec2::ZERO);
    let edge_codes = lighter.shadow_edges(strokes, &shaded);
    let mut texels = [0; CHUNK_CELLS];
    for (index, texel) in texels.iter_mut().enumerate() {
        let light = if paints.get(index).is_some_and(is_pad) {
            Vec3A::ONE
        } else {
            lights[index]
        };
        let rounded = (light * 128.0).min(Vec3A::splat(255.0)) + ROUNDER;
        let [red, green, blue] = rounded.to_array();
        *texel = u32::from_le_bytes([
            red.to_bits() as u8,
            green.to_bits() as u8,
            blue.to_bits() as u8,
            edge_codes[index],
        ]);
    }
    with_mip_levels(texels)
}

/// Chunks of texels, with each distinct one kept once.
#[derive(Default)]
struct DistinctChunks {
    texels: Vec<u32>,
    /// For each chunk that was pushed, its index among those that are kept.
    indices: Vec<u32>,
    by_hash: FxHashMap<u128, u32>,
}

impl DistinctChunks {
    /// Returns whether it is new.
    fn push(&mut self, chunk: &[u32; CHUNK_TEXELS]) -> bool {
        let next = self.by_hash.len() as u32;
        let hash = xxh3_128(bytemuck::cast_slice(chunk));
        let index = *self.by_hash.entry(hash).or_insert(next);
        self.indices.push(index);
        if index == next {
            self.texels.extend(chunk);
        }
        index == next
    }
}

fn with_mip_levels(cells: [u32; CHUNK_CELLS]) -> [u32; CHUNK_TEXELS] {
    let mut texels = [0; CHUNK_TEXELS];
    texels[..CHUNK_CELLS].copy_from_slice(&cells);
    for level in 1..=CHUNK_BITS as usize {
        let larger = LEVEL_STARTS[level - 1] as usize;
        let start = LEVEL_STARTS[level] as usize;
        let side = CHUNK as usize >> level;
        for row in 0..side {
            for column in 0..side {
                let upper = larger + row * 4 * side + column * 2;
                let lower = upper + 2 * side;
                texels[start + row * side + column] = average(
                    average(texels[upper], texels[upper + 1]),
                    average(texels[lower], texels[lower + 1]),
                );
            }
        }
    }
    texels
}
