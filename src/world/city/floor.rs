//! The floor: a texel of paint and a texel of light for each cell, in chunks that repeats share.
//!
//! Paint repeats far more often than light does, so a city is much smaller with the two apart.

use bevy::math::{IVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{
    cells::{CELLS_A_METRE, CHUNK, CHUNK_BITS, CHUNK_CELLS, index_in_chunk},
    chunking::{number_alike, sort_into_chunks},
    octagon::Octagon,
    strokes::{Materials, Paint, Stroke},
};
use crate::{
    content::{Result, Source, planar::Ground},
    world::texture::average,
};

/// Where each ever smaller copy of a chunk starts among its texels; the last is how many there are.
pub const LEVEL_STARTS: [u32; CHUNK_BITS as usize + 2] = [0, 1024, 1280, 1344, 1360, 1364, 1365];
pub const CHUNK_TEXELS: usize = LEVEL_STARTS[CHUNK_BITS as usize + 1] as usize;

pub struct Floor {
    /// In chunks. It has a border one chunk wide, which goes on for ever.
    pub span: IVec2,
    /// For each place, the number of its chunk of paint, and in the high 16 bits that of its chunk of light.
    pub places: Vec<u32>,
    /// With textures, and without. At full size, the top byte of each texel is its ground.
    pub paints: [Vec<u32>; 2],
    /// In 128ths.
    pub lights: Vec<u32>,
    /// The light in the middle of each place.
    middles: Vec<Vec3>,
}

impl Floor {
    /// Beyond `span` chunks, and wherever nothing else is laid, it has this paint and ground.
    pub fn lay(
        strokes: &[Stroke],
        (paint, ground): (Paint, Ground),
        span: IVec2,
        materials: &Materials,
        source: &Source,
    ) -> Result<Self> {
        let everywhere = Stroke::Fill(
            Octagon::rect(Vec2::splat(-64.0), Vec2::splat(4096.0), 0.0),
            paint,
            ground,
        );
        let join = |stroke: &Stroke, corner: IVec2, list: &mut Vec<Stroke>| {
            // The border repeats to the horizon, so nothing else may mark it.
            let is_inside = (corner >> CHUNK_BITS)
                .as_uvec2()
                .cmplt(span.as_uvec2())
                .all();
            if let Some(stroke) = materials
                .localise(stroke, corner.max(IVec2::ZERO))
                .filter(|_| is_inside || *stroke == everywhere)
            {
                stroke.join(list);
            }
        };
        let all = [&[everywhere], strokes].concat();
        let (places, lists) = sort_into_chunks(
            &all,
            [IVec2::NEG_ONE, span + 1],
            |stroke| materials.bounds(stroke),
            join,
            source,
        )?;
        let (paintings, lightings): (Vec<Vec<_>>, Vec<Vec<_>>) = lists
            .into_iter()
            .map(|list| list.into_iter().partition(|stroke| !stroke.is_light()))
            .unzip();
        let middle =
            |list: &Vec<Stroke>| Vec3::from(materials.light::<1>(list, IVec2::splat(CHUNK / 2))[0]);
        let middles: Vec<_> = lightings.iter().map(middle).collect();

        let (paint_numbers, paintings) = number_alike(paintings);
        let paint = |list: &Vec<Stroke>| materials.paint(list).map(with_smaller_copies).into();
        let paints: [Vec<_>; 2] = paintings
            .par_iter()
            .map(paint)
            .unzip::<_, _, Vec<_>, Vec<_>>()
            .into();

        let pads: Vec<_> = paints[0]
            .iter()
            .map(|chunk| chunk[..CHUNK_CELLS].iter().any(is_pad))
            .collect();
        let pads = paint_numbers
            .iter()
            .map(|&number| Some(number as usize).filter(|&number| pads[number]));
        let (lighting_numbers, lightings) = number_alike(lightings.into_iter().zip(pads));
        let (light_numbers, lights) = make_distinct(&lightings, |(list, pads)| {
            light_chunk(
                materials,
                list,
                pads.map_or(&[], |number| &paints[0][number]),
            )
        });
        let both = |list: usize| {
            paint_numbers[list] | light_numbers[lighting_numbers[list] as usize] << 16
        };
        Ok(Self {
            span: span + 2,
            middles: places.iter().map(|&list| middles[list as usize]).collect(),
            places: places.into_iter().map(|list| both(list as usize)).collect(),
            paints: paints.map(Vec::into_flattened),
            lights,
        })
    }

    fn place_of(&self, chunk: IVec2) -> usize {
        let chunk = (chunk + 1).clamp(IVec2::ZERO, self.span - 1);
        (chunk.y * self.span.x + chunk.x) as usize
    }

    pub fn ground(&self, cell: IVec2) -> Ground {
        let chunk = usize::from(self.places[self.place_of(cell >> CHUNK_BITS)] as u16);
        Ground::ALL[(self.paints[0][chunk * CHUNK_TEXELS + index_in_chunk(cell)] >> 24) as usize]
    }

    /// For each place, a hash of its ground.
    pub fn ground_hashes(&self) -> impl Iterator<Item = u64> {
        let hash = |chunk: &[u32]| {
            xxh3_64(&Vec::from_iter(
                chunk[..CHUNK_CELLS].iter().map(|texel| (texel >> 24) as u8),
            ))
        };
        let hashes: Vec<u64> = self.paints[0].chunks(CHUNK_TEXELS).map(hash).collect();
        self.places
            .iter()
            .map(move |&place| hashes[usize::from(place as u16)])
    }

    /// The light on things at a place in metres.
    pub fn light(&self, at: Vec2) -> Vec3 {
        let place = at * (CELLS_A_METRE / CHUNK as f32) + 7.5;
        let (chunk, t) = (place.as_ivec2() - 8, place - place.as_ivec2().as_vec2());
        let row = |z: i32| {
            self.middles[self.place_of(chunk + IVec2::new(0, z))]
                .lerp(self.middles[self.place_of(chunk + IVec2::new(1, z))], t.x)
        };
        row(0).lerp(row(1), t.y)
    }
}

fn is_pad(paint: &u32) -> bool {
    paint >> 24 == Ground::Boost as u32
}

/// Any boost pads among `paints` shine.
fn light_chunk(materials: &Materials, strokes: &[Stroke], paints: &[u32]) -> [u32; CHUNK_TEXELS] {
    let (lights, mut texels) = (
        materials.light::<CHUNK_CELLS>(strokes, IVec2::ZERO),
        [0; CHUNK_CELLS],
    );
    for (index, texel) in texels.iter_mut().enumerate() {
        let light = if paints.get(index).is_some_and(is_pad) {
            Vec3A::ONE
        } else {
            lights[index]
        };
        // Adding 2^23 rounds each channel into the last byte of its bits.
        let [red, green, blue] =
            ((light * 128.0).min(Vec3A::splat(255.0)) + 8_388_608.0).to_array();
        *texel = u32::from_le_bytes([
            red.to_bits() as u8,
            green.to_bits() as u8,
            blue.to_bits() as u8,
            0xff,
        ]);
    }
    with_smaller_copies(texels)
}

/// The number of each recipe's chunk, and the chunks. Those that come out alike are kept once.
fn make_distinct<T: Sync>(
    recipes: &[T],
    make: impl Fn(&T) -> [u32; CHUNK_TEXELS] + Sync,
) -> (Vec<u32>, Vec<u32>) {
    let (mut known, mut numbers) = (FxHashMap::default(), Vec::new());
    let mut texels = Vec::with_capacity(recipes.len() * CHUNK_TEXELS);
    // A few at a time, so that the repeats never take up much room.
    for some in recipes.chunks(256) {
        for chunk in some.par_iter().map(&make).collect::<Vec<_>>() {
            numbers.push(
                *known
                    .entry(xxh3_128(bytemuck::cast_slice(&chunk)))
                    .or_insert_with(|| {
                        texels.extend(chunk);
                        (texels.len() / CHUNK_TEXELS - 1) as u32
                    }),
            );
        }
    }
    texels.shrink_to_fit();
    (numbers, texels)
}

fn with_smaller_copies(cells: [u32; CHUNK_CELLS]) -> [u32; CHUNK_TEXELS] {
    let mut texels = [0; CHUNK_TEXELS];
    texels[..CHUNK_CELLS].copy_from_slice(&cells);
    for (level, [from, to]) in (1..=CHUNK_BITS).zip(
        LEVEL_STARTS
            .array_windows()
            .map(|starts| starts.map(|start| start as usize)),
    ) {
        let side = CHUNK as usize >> level;
        for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
            let [a, b, c, d] = [0, 1, 2 * side, 2 * side + 1]
                .map(|step| texels[from + row * 4 * side + column * 2 + step]);
            texels[to + row * side + column] = average(average(a, b), average(c, d));
        }
    }
    texels
}
