//! Bloom: the light of what glows, spread over its surroundings.
//!
//! Each band sums its glowing pixels into cells of 8 by 8. Once all have, the cells are blurred across and down, and then
//! magnified bilinearly and added to the frame. Tiles that are far from anything that glows cost almost nothing.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::channels::{Channels, ONE, Weights, pack_rgb};
use crate::{
    content::image::Image,
    render::{
        lanes::{
            Floats, LANES, LaneBlock, OPAQUE, Stencil, Words, lane_indices, update,
            vectors::saturate,
        },
        polygon::canvas::{Canvas, ROWS},
        stopwatch::{FrameStage, Stopwatch},
    },
};

const CELL_PIXELS: usize = 8;
/// Along each side of a tile.
const TILE_CELLS: usize = LANES / CELL_PIXELS;
/// A tile's pixels lie between the middles of this many cells each way.
const GRID_CELLS: usize = TILE_CELLS + 2;
const CHANNELS: usize = 3;
/// How far the light spreads, as a share of the frame's shorter side.
const RADIUS_SHARE: f32 = 0.065;
/// The share of a glowing pixel's light that is added round it, by day and on the darkest night.
const DAY_GAIN: f32 = 0.55;
const NIGHT_GAIN: f32 = 1.7;
/// However large a glowing surface is, it adds less than this to a channel.
const DAY_LIMIT: f32 = 60.0;
const NIGHT_LIMIT: f32 = 130.0;

#[derive(Default)]
pub struct Bloom {
    /// The cells in a row of one channel, padded to whole vectors.
    stride: usize,
    /// For each row of cells, a row of each channel.
    cells: Vec<f32>,
    /// For each band, whether any of it glows. The cells of the others are out of date.
    bands_glow: Vec<bool>,
    /// The blur's weights, from one side to the other.
    kernel: Vec<f32>,
    /// One row of one channel, blurred down, with the kernel's radius of zeros at each end.
    line: Vec<f32>,
    /// Packed colours, with a border of one cell all round.
    blurred: Vec<u32>,
}

/// One band's cells.
pub struct GlowBand<'a> {
    cells: &'a mut [f32],
    glows: &'a mut bool,
}

impl GlowBand<'_> {
    /// Sums the pixels of the tiles that glow, and makes them opaque.
    #[simd]
    pub fn collect<S: Simd>(&mut self, simd: S, tiles_glow: &[bool], canvas: &mut Canvas) {
        *self.glows = tiles_glow.contains(&true);
        if !*self.glows {
            return;
        }
        self.cells.fill(0.0);
        let stride = self.cells.len() / (TILE_CELLS * CHANNELS);
        for tile in (0..tiles_glow.len()).filter(|&tile| tiles_glow[tile]) {
            for cell_row in 0..TILE_CELLS {
                let mut sum = Channels::splat(simd, 0);
                canvas.paint(
                    simd,
                    tile,
                    cell_row * CELL_PIXELS..(cell_row + 1) * CELL_PIXELS,
                    Stencil::all(simd, true),
                    #[inline(always)]
                    |_, pixels| {
                        let glow = Weights::of_words(!pixels >> 24);
                        sum = sum.plus(Channels::unpack(pixels).times(glow).shifted_down(8));
                        pixels | OPAQUE
                    },
                );

                let mut columns = [LaneBlock::default(); 2];
                sum.store(&mut columns);
                for cell in 0..TILE_CELLS {
                    // Two channels share each word, and their sums are too small to run into each other.
                    let total = |half: usize| -> u32 {
                        columns[half].0[cell * CELL_PIXELS..][..CELL_PIXELS]
                            .iter()
                            .sum()
                    };
                    let rgb = [total(0) & 0xffff, total(1) & 0xffff, total(0) >> 16];
                    for (channel, sum) in rgb.into_iter().enumerate() {
                        let row = cell_row * CHANNELS + channel;
                        self.cells[row * stride + tile * TILE_CELLS + cell] = sum as f32;
                    }
                }
            }
        }
    }
}

impl Bloom {
    /// Returns each band's cells.
    pub fn begin_frame(
        &mut self,
        width: usize,
        height: usize,
    ) -> impl IndexedParallelIterator<Item = GlowBand<'_>> {
        let band_count = height.div_ceil(ROWS);
        self.stride = (width.div_ceil(LANES) * TILE_CELLS).next_multiple_of(LANES);
        let band_cells = TILE_CELLS * CHANNELS * self.stride;
        self.cells.resize(band_count * band_cells, 0.0);
        self.bands_glow.resize(band_count, false);
        self.fit_kernel(RADIUS_SHARE * width.min(height) as f32 / CELL_PIXELS as f32);

        let bands = self.cells.par_chunks_mut(band_cells);
        bands
            .zip(&mut self.bands_glow)
            .map(|(cells, glows)| GlowBand { cells, glows })
    }

    /// A narrow bell on a wide one, which gives a bright core and a long, faint halo.
    fn fit_kernel(&mut self, radius: f32) {
        let bell = |distance: f32| {
            let inside = (1.0 - distance * distance).max(0.0);
            inside * inside * inside
        };
        let reach = radius as i32;
        let weight = |offset: i32| {
            let distance = offset as f32 / (radius + 1.0);
            bell(distance) + 1.2 * bell(3.0 * distance)
        };
        let total: f32 = (-reach..=reach).map(weight).sum();
        self.kernel.clear();
        self.kernel
            .extend((-reach..=reach).map(|offset| weight(offset) / total));
    }

    /// `darkness` runs from 0 by day to 1 at night.
    pub fn add_to(
        &mut self,
        level: Level,
        frame: &mut Image,
        darkness: f32,
        stopwatch: &Stopwatch,
    ) {
        if !self.bands_glow.contains(&true) {
            return;
        }
        let mut lap = stopwatch.lap();
        dispatch!(level, simd => self.blur(simd, darkness));
        lap.end_stage(FrameStage::Bloom);

        let width = frame.width;
        let bands = frame.pixels.par_chunks_mut(width * ROWS);
        bands.enumerate().for_each(|(band, pixels)| {
            let mut lap = stopwatch.lap();
            dispatch!(level, simd => self.add_to_band(simd, band, width, pixels));
            lap.end_stage(FrameStage::Bloom);
        });
    }

    #[simd]
    fn blur<S: Simd>(&mut self, simd: S, darkness: f32) {
        let stride = self.stride;
        let radius = self.kernel.len() / 2;
        let row_count = self.bands_glow.len() * TILE_CELLS;
        self.blurred.clear();
        self.blurred.resize((row_count + 2) * (stride + 2), 0);
        self.line.clear();
        self.line.resize(CHANNELS * (stride + 2 * radius), 0.0);

        let gain =
            (DAY_GAIN + (NIGHT_GAIN - DAY_GAIN) * darkness) / (CELL_PIXELS * CELL_PIXELS) as f32;
        let limit = DAY_LIMIT + (NIGHT_LIMIT - DAY_LIMIT) * darkness;
        for row in 0..row_count {
            if !self.blur_down(simd, row) {
                continue;
            }
            let blurred = &mut self.blurred[(row + 1) * (stride + 2) + 1..][..stride];
            for (block, colours) in blurred.as_chunks_mut().0.iter_mut().enumerate() {
                let mut rgb = [Floats::splat(simd, 0.0); CHANNELS];
                for (tap, &weight) in self.kernel.iter().enumerate() {
                    for (channel, sum) in rgb.iter_mut().enumerate() {
                        let start = channel * (stride + 2 * radius) + block * LANES + tap;
                        *sum += Floats::from_slice(simd, &self.line[start..][..LANES]) * weight;
                    }
                }
                // Reinhard's curve, on the strongest channel so that the hue is kept.
                let strongest = rgb[0].max(rgb[1]).max(rgb[2]) * gain;
                let scale = (strongest * (1.0 / limit) + 1.0).recip() * gain;
                pack_rgb([rgb[0] * scale, rgb[1] * scale, rgb[2] * scale]).store_array(colours);
            }
        }
    }

    /// Fills `line` for one row of cells. Returns false, and does not, if nothing within reach glows.
    #[inline(always)]
    fn blur_down<S: Simd>(&mut self, simd: S, row: usize) -> bool {
        let stride = self.stride;
        let radius = self.kernel.len() / 2;
        let mut has_glow = false;
        for (tap, &weight) in self.kernel.iter().enumerate() {
            let source = (row + tap).wrapping_sub(radius);
            if self.bands_glow.get(source / TILE_CELLS) != Some(&true) {
                continue;
            }
            if !std::mem::replace(&mut has_glow, true) {
                self.line.fill(0.0);
            }
            for (channel, line) in self.line.chunks_exact_mut(stride + 2 * radius).enumerate() {
                let cells = &self.cells[(source * CHANNELS + channel) * stride..][..stride];
                let sums = line[radius..].as_chunks_mut().0.iter_mut();
                for (sums, cells) in sums.zip(cells.as_chunks().0) {
                    let added = Floats::load_array_ref(simd, cells) * weight;
                    (Floats::load_array_ref(simd, sums) + added).store_array(sums);
                }
            }
        }
        has_glow
    }

    #[simd]
    fn add_to_band<S: Simd>(&self, simd: S, band: usize, width: usize, pixels: &mut [u32]) {
        // Where each pixel of a tile is among the middles of the cells round it, across or down.
        let places = (lane_indices(simd) + 0.5) * (1.0 / CELL_PIXELS as f32) + 0.5;
        let shares = saturate(places - places.floor()) * ONE;
        let first_cells =
            Words::from_fn(simd, |lane| ((lane + CELL_PIXELS / 2) / CELL_PIXELS) as u32);
        let row_shares = shares.to_array();

        for tile in 0..width.div_ceil(LANES) {
            let mut grid = LaneBlock::default();
            for (row, cells) in grid.0.chunks_exact_mut(GRID_CELLS).enumerate() {
                let start = (band * TILE_CELLS + row) * (self.stride + 2) + tile * TILE_CELLS;
                cells.copy_from_slice(&self.blurred[start..][..GRID_CELLS]);
            }
            let grid = grid.load(simd);
            if (grid & 0xfe_fefe).simd_eq(0).all_true() {
                continue;
            }

            let mut cell_rows = [Channels::splat(simd, 0); GRID_CELLS];
            for (row, colours) in cell_rows.iter_mut().enumerate() {
                let from = first_cells + (row * GRID_CELLS) as u32;
                *colours = Channels::between_lanes(grid, from, Weights::new(shares));
            }
            for (y, row) in pixels.chunks_exact_mut(width).take(ROWS).enumerate() {
                let upper = (y + CELL_PIXELS / 2) / CELL_PIXELS;
                let down = Weights::new(Floats::splat(simd, row_shares[y]));
                let glow = cell_rows[upper].lerp(cell_rows[upper + 1], down);
                update(
                    simd,
                    row,
                    tile * LANES,
                    #[inline(always)]
                    |old| Channels::unpack(old).screened(glow).pack(),
                );
            }
        }
    }
}
