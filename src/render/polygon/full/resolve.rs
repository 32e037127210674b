//! Turns a tile's samples into pixels: each is the average of its four samples' colours.
//!
//! A face of one colour is looked up in the tile's palette, by the number in each sample. Any other is shaded once for
//! each pixel in which it has a sample.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Frame,
    channels::Channels,
    coverage::SAMPLES,
    samples::{ALL_STRIPS, BACKGROUND, FACE_BITS, MAX_FACES, SampleBuffer, SampleCounts},
    shader::{self, TileBuffers, TilePlace},
    sky::{self, SkyColumn},
    surface::Surface,
};
use crate::render::{
    lanes::{LANES, LaneBlock, OPAQUE, Stencil, Words, bits, gather, set_bits, shuffle_blocks},
    polygon::{
        canvas::{Canvas, ROWS},
        perspective::along_row,
    },
    probe,
};

/// Any more surfaces in a tile take one colour each.
const MAX_TILE_SURFACES: usize = 128;

/// The faces that have been drawn in one tile.
pub struct TileFaces {
    /// The next one's number.
    count: usize,
    /// Each one's colour, by its number. That of a surface is 0, as is the background's.
    palette: [LaneBlock; MAX_FACES / LANES],
    pub has_colours: bool,
    surfaces: ArrayVec<TileSurface, MAX_TILE_SURFACES>,
}

struct TileSurface {
    face: u16,
    /// Into the band's surfaces.
    index: u16,
    strip_bits: u8,
}

impl Default for TileFaces {
    fn default() -> Self {
        Self {
            count: 1,
            palette: [LaneBlock::default(); MAX_FACES / LANES],
            has_colours: false,
            surfaces: ArrayVec::new(),
        }
    }
}

impl TileFaces {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.forget_colours();
        self.count = 1;
        self.surfaces.clear();
    }

    /// Makes every face so far transparent, so that another layer can be drawn among them.
    #[inline(always)]
    pub fn forget_colours(&mut self) {
        if std::mem::take(&mut self.has_colours) {
            self.palette[..self.count.div_ceil(LANES)].fill(LaneBlock::default());
        }
    }

    /// `None` if the tile can take no more faces. They come from near to far, so the rest hardly show.
    #[inline(always)]
    pub fn next_number(&self) -> Option<u32> {
        (self.count < MAX_FACES).then_some(self.count as u32)
    }

    #[inline(always)]
    pub fn add_colour(&mut self, colour: u32) {
        self.palette[self.count / LANES].0[self.count % LANES] = colour;
        self.has_colours = true;
        self.count += 1;
    }

    #[inline(always)]
    pub fn has_room_for_surface(&self) -> bool {
        !self.surfaces.is_full()
    }

    #[inline(always)]
    pub fn add_surface(&mut self, index: u16, strip_bits: u8) {
        self.surfaces.push(TileSurface {
            face: self.count as u16,
            index,
            strip_bits,
        });
        self.count += 1;
    }

    /// Sets each pixel's sum to that of its samples' colours in the palette.
    #[simd]
    pub fn sum_colours<S: Simd>(
        &self,
        simd: S,
        samples: &mut SampleBuffer,
        tile: usize,
        buffers: &mut TileBuffers,
    ) {
        let keys = samples.keys(simd, tile).as_flattened();
        for (row, keys) in keys.as_chunks::<SAMPLES>().0.iter().enumerate() {
            let mut sum = Channels::splat(simd, 0);
            for keys in keys {
                sum = sum.plus(Channels::unpack(self.colours_of(simd, keys.load(simd))));
            }
            buffers.set_sum(row, sum);
        }
    }

    /// A short palette fits in registers.
    #[inline(always)]
    fn colours_of<S: Simd>(&self, simd: S, keys: Words<S>) -> Words<S> {
        let blocks = &self.palette;
        if self.count <= LANES {
            shuffle_blocks::<S, 1>(simd, &blocks.as_chunks().0[0], keys)
        } else if self.count <= 4 * LANES {
            shuffle_blocks::<S, 4>(simd, &blocks.as_chunks().0[0], keys)
        } else {
            gather(simd, bytemuck::cast_slice(blocks), keys & FACE_BITS)
        }
    }
}

/// The average of each pixel's samples in one row.
#[inline(always)]
pub fn average<S: Simd>(simd: S, buffers: &TileBuffers, row: usize) -> Channels<S> {
    buffers.sum(simd, row).shifted_down(SAMPLES.ilog2())
}

/// What resolves the tiles of one band.
pub struct Resolver<'a> {
    pub frame: &'a Frame<'a>,
    pub samples: &'a mut SampleBuffer,
    pub surfaces: &'a [Surface],
    pub buffers: &'a mut TileBuffers,
    pub sky_side: SkyColumn,
}

impl Resolver<'_> {
    /// Paints a tile, and returns whether any of it glows. A pixel's top byte is left at 255 less its glow.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &mut self,
        simd: S,
        faces: &TileFaces,
        place: TilePlace,
        canvas: &mut Canvas,
    ) -> bool {
        if faces.has_colours {
            faces.sum_colours(simd, self.samples, place.tile, self.buffers);
        } else {
            for row in 0..ROWS {
                self.buffers.set_sum(row, Channels::splat(simd, 0));
            }
        }
        for surface in &faces.surfaces {
            if self.count(simd, place, surface.face.into(), surface.strip_bits) {
                let surface = &self.surfaces[usize::from(surface.index)];
                shader::shade(simd, self.frame, surface, place, self.buffers);
            }
        }
        self.add_background(simd, place);

        let mut all_bits = Words::splat(simd, 0);
        canvas.paint(
            simd,
            place.tile,
            0..ROWS,
            Stencil::all(simd, true),
            #[inline(always)]
            |row, _| {
                let pixels = average(simd, self.buffers, row).pack();
                all_bits |= pixels;
                pixels ^ OPAQUE
            },
        );
        (all_bits & OPAQUE).simd_ne(0).any_true()
    }

    /// Counts a face's samples, and returns whether it has any.
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, place: TilePlace, face: u32, strip_bits: u8) -> bool {
        let counts = &mut self.buffers.counts;
        self.samples
            .count(simd, place.tile, face, strip_bits, counts);
        probe::with(simd, |record| {
            record.counts.spans += u64::from(counts.row_bits.count_ones());
        });
        counts.row_bits != 0
    }

    /// The sky above the horizon, and the floor below it.
    #[inline(always)]
    fn add_background<S: Simd>(&mut self, simd: S, place: TilePlace) {
        let floor = self.frame.floor.inverse_depth;
        let first_row = along_row(simd, floor, place.tile, place.top);
        let below = Stencil::where_positive(simd, first_row, floor.y);
        let above = Stencil(Stencil::all(simd, true).0 ^ below.0);

        for (is_sky, side) in [(true, above), (false, below)] {
            if side.is_empty() || !self.count(simd, place, BACKGROUND, ALL_STRIPS) {
                continue;
            }
            if !side.is_whole() {
                keep_within(simd, &mut self.buffers.counts, side);
            }
            if is_sky {
                let pass = &self.frame.pass;
                sky::shade(simd, pass, place, &mut self.sky_side, self.buffers);
            } else {
                shader::shade(simd, self.frame, &self.frame.floor, place, self.buffers);
            }
        }
    }
}

#[inline(always)]
fn keep_within<S: Simd>(simd: S, counts: &mut SampleCounts, stencil: Stencil<S>) {
    for row in set_bits(counts.row_bits) {
        let block = &mut counts.rows[row];
        let kept = stencil
            .row(row)
            .select(block.load(simd), Words::splat(simd, 0));
        block.store(kept);
        counts.row_bits ^= u16::from(bits(kept.simd_ne(0)) == 0) << row;
    }
}
