//! Fetches and lights the texels along a band's floor lines (`floor.rs`), and stretches them over its pixels.

use std::ops::Range;

use bevy::math::{IVec2, Vec3};
use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::{
    floor::{BackgroundRow, FloorLine},
    floor_edges,
    panel::{FrameSetup, MAX_STRIPS},
    strip::BAND_ROWS,
};
use crate::{
    content::Colour,
    render::{
        lanes::{
            Floats, LANES, LaneBlock, OPAQUE, UnpackedColours, Words, average, gather,
            gather_ascending, gather_clustered_in_place, gather_in_place, lane_indices,
            load_padded, overwrite, with_alpha_of,
        },
        spans::fill_span,
    },
    world::city::{
        CityGeometry,
        floor::{CHUNK_TEXELS, texel_tags},
        floor_edges::{ShadowEdgeCodes, packed},
    },
};

/// The spare block lets a whole vector be loaded from the very last texel.
const MAX_BLOCKS: usize = BAND_ROWS * (MAX_STRIPS + 1) + 1;

/// The shaded floor texels of one band: those along each row's line, one row after another.
#[derive(Default)]
pub struct FloorTexels {
    /// For each row of the band, what to add to a texel's number to get its index in `colours`.
    row_offsets: [u32; BAND_ROWS],
    /// The blocks that are in use.
    blocks: Vec<BlockPlace>,
    /// The passes work in place. These go from chunks, to addresses, to texels, to final colours.
    colours: Vec<LaneBlock>,
    /// These go from offsets within chunks, to addresses, to texels of the lightmap.
    lights: Vec<LaneBlock>,
    /// In the full picture, a texel has its second colour from the column at which it is split.
    /// Until then, the second colours are the addresses of the paint.
    second_colours: Vec<LaneBlock>,
    split_columns: Vec<LaneBlock>,
    /// A bit for each row of the band in which any texel is split.
    split_rows: u16,
}

/// Which row of the band a block of texels is on, and the number of its first.
#[derive(Clone, Copy)]
struct BlockPlace {
    row: usize,
    first_number: u32,
}

impl FloorTexels {
    /// Shades the texels that some columns of a band's rows show, and returns whether any reflects.
    ///
    /// Each pass covers the whole band before the next begins, so no load waits for the one before.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        setup: &FrameSetup,
        rows: &[BackgroundRow],
        columns: Range<usize>,
    ) -> bool {
        let geometry = setup.camera.geometry();
        let floor = &geometry.floor;
        self.list_addresses(simd, floor.span, rows, columns);
        let count = self.blocks.len();
        let colours = &mut self.colours[..count];
        let lights = &mut self.lights[..count];

        // Read the map of chunks. An entry has a chunk of paint in its low half, and one of light
        // in its high half.
        for chunks in &mut *colours {
            gather_clustered_in_place(simd, &floor.places, chunks);
        }
        for (colour, light) in colours.iter_mut().zip(&mut *lights) {
            let entries = colour.load(simd);
            let offsets = light.load(simd);
            colour.store((entries & 0xffff) * CHUNK_TEXELS as u32 + offsets);
            light.store((entries >> 16) * CHUNK_TEXELS as u32 + offsets);
        }
        if setup.quality.is_full() {
            self.second_colours[..count].copy_from_slice(colours);
        }

        let [textured, plain] = &floor.paints;
        let paint = if setup.is_textured { textured } else { plain };
        for (colour, light) in colours.iter_mut().zip(&mut *lights) {
            gather_in_place(simd, paint, colour);
            gather_in_place(simd, &floor.lights, light);
        }

        self.split_rows = 0;
        if setup.quality.is_full() {
            return self.light_in_full(simd, geometry, rows);
        }
        for ((colour, light), place) in colours.iter_mut().zip(&*lights).zip(&self.blocks) {
            if let BackgroundRow::Floor(line) = &rows[place.row] {
                colour.store(lit(simd, line, colour.load(simd), light.load(simd)));
            }
        }
        false
    }

    /// Lights the texels, splits those that an edge crosses, and gives each an alpha that leaves room for its
    /// reflection. Returns whether any reflects.
    #[simd]
    fn light_in_full<S: Simd>(
        &mut self,
        simd: S,
        geometry: &CityGeometry,
        rows: &[BackgroundRow],
    ) -> bool {
        let floor = &geometry.floor;
        // The lightmap is in 128ths.
        let sunlight =
            Colour::from_rgb((geometry.light.on(Vec3::Y) - geometry.light.in_shadow()) / 2.0);
        let sunlight = Words::splat(simd, sunlight.0).bitcast::<u8x64<S>>();
        let none = Words::splat(simd, 0);
        let mut all_alphas = Words::splat(simd, OPAQUE);

        for (index, place) in self.blocks.iter().enumerate() {
            let BackgroundRow::Floor(line) = &rows[place.row] else {
                continue;
            };
            let paints = self.colours[index].load(simd);
            let lights = self.lights[index].load(simd);
            let alphas = !(((paints >> texel_tags::REFLECTION_SHIFT) * line.gloss) >> 3 << 24);
            all_alphas &= alphas;
            let own = with_alpha_of(alphas, lit(simd, line, paints, lights));
            self.colours[index].store(own);

            let has_paint_edge = (paints & texel_tags::HAS_EDGE).simd_ne(0);
            let has_shadow_edge = (lights >> 24).simd_ne(ShadowEdgeCodes::NONE);
            if line.mip_level > 0 || !(has_paint_edge | has_shadow_edge).any_true() {
                self.split_columns[index].store::<S>(Floats::splat(simd, f32::MAX).bitcast());
                continue;
            }

            // A texel is split along only one edge, and that of the paint comes first.
            let paint_edges = gather(
                simd,
                &floor.paint_edges,
                self.second_colours[index].load(simd),
            );
            let shadow_edges = gather(simd, &floor.shadow_edges, lights >> 24);
            let edges =
                has_paint_edge.select(paint_edges, has_shadow_edge.select(shadow_edges, none));
            let channels = lights.bitcast::<u8x64<S>>();
            let relit = (edges & packed::SHADE_BEYOND).simd_ne(0).select(
                (channels.max(sunlight) - sunlight).bitcast::<Words<S>>(),
                channels.saturating_add(sunlight).bitcast::<Words<S>>(),
            );
            let other_paints = has_paint_edge.select(floor_edges::colours_beyond(edges), paints);
            let other_lights = has_paint_edge.select(lights, relit);
            let other = with_alpha_of(alphas, lit(simd, line, other_paints, other_lights));

            let [i, j] = line.places_of(lane_indices(simd) + place.first_number as i32 as f32);
            let start = [-i + (line.start.x - 0.5), -j + (line.start.y - 0.5)];
            let crossings = floor_edges::crossings(simd, edges, start, line.step, line.mirror);
            self.colours[index].store(crossings.leaves.select(own, other));
            self.second_colours[index].store(crossings.leaves.select(other, own));
            self.split_columns[index].store::<S>(crossings.columns.bitcast());
            self.split_rows |= 1 << place.row;
        }
        all_alphas.simd_ne(OPAQUE).any_true()
    }

    /// Lists where the texels under some columns are, in blocks of 16. Each row starts a new block.
    #[inline(always)]
    fn list_addresses<S: Simd>(
        &mut self,
        simd: S,
        span: IVec2,
        rows: &[BackgroundRow],
        columns: Range<usize>,
    ) {
        for list in [
            &mut self.colours,
            &mut self.lights,
            &mut self.second_colours,
            &mut self.split_columns,
        ] {
            list.resize(MAX_BLOCKS, LaneBlock::default());
        }
        self.blocks.clear();

        // The first column in lane 0, and the last in lane 1.
        let ends = [columns.start, columns.end - 1];
        let end_columns = Floats::from_fn(simd, |lane| ends[lane % 2] as i32 as f32);

        for (row, (background, row_offset)) in rows.iter().zip(&mut self.row_offsets).enumerate() {
            let BackgroundRow::Floor(line) = background else {
                continue;
            };
            let end_numbers = line.texel_numbers(end_columns);
            let first = end_numbers[0];
            let last = end_numbers[1];
            *row_offset = ((self.blocks.len() * LANES) as u32).wrapping_sub(first);

            for first_number in (first..last + 1).step_by(LANES) {
                let addresses =
                    line.addresses(span, lane_indices(simd) + first_number as i32 as f32);
                let block = self.blocks.len();
                self.colours[block].store(addresses.chunks);
                self.lights[block].store(addresses.offsets);
                self.blocks.push(BlockPlace { row, first_number });
            }
        }
    }

    /// Paints one row of the band that was last shaded. `pixels` starts at the frame's column `left`. A second sample
    /// is averaged with what is there.
    #[inline(always)]
    pub fn paint_row<S: Simd>(
        &self,
        simd: S,
        row: &BackgroundRow,
        row_in_band: usize,
        left: usize,
        is_second_sample: bool,
        pixels: &mut [u32],
    ) {
        let line = match *row {
            BackgroundRow::Floor(line) => line,
            BackgroundRow::Sky(_) if is_second_sample => return,
            BackgroundRow::Sky(colour) => {
                fill_span(simd, pixels, 0..pixels.len(), Words::splat(simd, colour.0));
                return;
            }
        };

        let colours = bytemuck::cast_slice(&self.colours);
        let second_colours = bytemuck::cast_slice(&self.second_colours);
        let split_columns = bytemuck::cast_slice(&self.split_columns);
        let is_split = self.split_rows >> row_in_band & 1 == 1;
        let row_offset = self.row_offsets[row_in_band];
        let mut columns = lane_indices(simd) + left as i32 as f32;
        overwrite(
            simd,
            pixels,
            #[inline(always)]
            |old| {
                let indices = line.texel_numbers(columns) + row_offset;
                let mut new = gather_ascending(simd, colours, indices);
                if is_split {
                    let splits: Floats<S> =
                        gather_ascending(simd, split_columns, indices).bitcast();
                    new = columns
                        .simd_gt(splits)
                        .select(gather_ascending(simd, second_colours, indices), new);
                }
                columns += LANES as f32;
                if is_second_sample {
                    average(load_padded(simd, old), new)
                } else {
                    new
                }
            },
        );
    }
}

/// Texels of paint in their light, through a line's fog.
#[inline(always)]
fn lit<S: Simd>(simd: S, line: &FloorLine, paints: Words<S>, lights: Words<S>) -> Words<S> {
    UnpackedColours::new(paints)
        .lit(UnpackedColours::new(lights))
        .transformed(simd, &line.fog)
}
