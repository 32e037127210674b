//! The pattern on ground and water: value noise that chooses between two colours.
//!
//! A scanline crosses the noise along one line. So the rows of its octaves are summed once, and each pixel only
//! interpolates two of the sums. An octave fades out before its cells are as short as a scanline, so it never shimmers.

use std::{array, sync::LazyLock};

use fearless_simd::prelude::*;

use super::{Neighbours, pixel_centres};
use crate::{
    content::Colour,
    render::{
        lanes::{Floats, LANES, UnpackedColours, Words, truncate},
        scanline::{ground::fraction, row::MAX_SHUFFLE_STEP},
    },
    world::{curve::smoothstep, rng::Rng},
};

/// The noise repeats after this many cells each way.
const CELLS: usize = 64;
/// A coarse octave's cells are this many times as wide and as long.
const COARSENESS: usize = 4;
/// An octave is whole when a cell covers this many rows, and gone at half as many.
const WHOLE_ROWS: f32 = 5.0;

type Lattice = [[f32; CELLS]; CELLS];

/// The fine noise and the coarse, from -1 to 1.
static LATTICES: LazyLock<[Lattice; 2]> = LazyLock::new(|| {
    let mut rng = Rng::new(7);
    let fine: Lattice = array::from_fn(|_| array::from_fn(|_| rng.signed()));
    let coarse = fine.map(|row| {
        array::from_fn(|x| {
            let from = row[x / COARSENESS];
            let to = row[(x / COARSENESS + 1) % (CELLS / COARSENESS)];
            from + (to - from) * (x % COARSENESS) as f32 / COARSENESS as f32
        })
    });
    [fine, coarse]
});

/// One octave, where a row crosses it.
#[derive(Clone, Copy, Default)]
pub struct Octave {
    is_coarse: bool,
    /// The first of two rows of its lattice, and the weight of each.
    row: u8,
    weights: [f32; 2],
}

impl Octave {
    /// `cells` is how far along the road the row is, and `row_cells` how much it covers, in cells of the fine noise.
    pub fn new(is_coarse: bool, cells: f64, row_cells: f32, amplitude: f32) -> Self {
        let length = if is_coarse { COARSENESS as f32 } else { 1.0 };
        let fade = (2.0 * length / (row_cells * WHOLE_ROWS).max(1e-6) - 1.0).clamp(0.0, 1.0);
        // The offset keeps it positive, so that truncating rounds down.
        let place = cells / f64::from(length) + (CELLS << 20) as f64;
        let row = place as u64;
        let share = smoothstep(place - row as f64) as f32;
        Self {
            is_coarse,
            row: (row % CELLS as u64) as u8,
            weights: [1.0 - share, share].map(|weight| weight * amplitude * fade),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Grain {
    /// Where the noise is -1 or less, and where it is 1 or more.
    pub colours: [Colour; 2],
    pub octaves: [Octave; 3],
    /// Where the frame's left edge is in the noise.
    pub first_cell: f32,
    pub cells_per_pixel: f32,
}

impl Grain {
    /// Its one colour, if it is too far away to have a pattern.
    pub fn flat_colour(&self) -> Option<Colour> {
        let is_faded = self.octaves.iter().all(|octave| octave.weights == [0.0; 2]);
        let is_flat = is_faded || self.cells_per_pixel >= MAX_SHUFFLE_STEP;
        is_flat.then(|| self.colours[0].mix(self.colours[1], 128))
    }

    #[inline(always)]
    pub fn sampler<S: Simd>(&self, simd: S) -> GrainSampler<'_> {
        let lattices = &*LATTICES;
        let mut weights = [0; _];
        for x in (0..weights.len()).step_by(LANES) {
            let mut sum = Floats::splat(simd, 1.0);
            for octave in &self.octaves {
                let lattice = &lattices[usize::from(octave.is_coarse)];
                for (step, weight) in octave.weights.into_iter().enumerate() {
                    let row = &lattice[(usize::from(octave.row) + step) % CELLS];
                    sum += Floats::from_slice(simd, &row[x % CELLS..][..LANES]) * weight;
                }
            }
            let sum: Words<S> = (sum * 128.0).bitcast();
            sum.store_slice(&mut weights[x..][..LANES]);
        }
        GrainSampler {
            grain: self,
            weights,
        }
    }
}

pub struct GrainSampler<'a> {
    grain: &'a Grain,
    /// For each cell, the second colour's weight in 256ths, as the bits of an `f32`. It runs on into the next repeat.
    weights: [u32; CELLS + 2 * LANES],
}

impl GrainSampler<'_> {
    /// The sixteen pixels from column `x`.
    #[inline(always)]
    pub fn colours<S: Simd>(&self, simd: S, x: usize) -> Words<S> {
        let grain = self.grain;
        let places = pixel_centres(simd, x) * grain.cells_per_pixel + grain.first_cell;
        let first = x as i32 as f32 * grain.cells_per_pixel + grain.first_cell;
        let repeats = (first as i32 & -(CELLS as i32)) as f32;
        let cells = Neighbours::of(simd, &self.weights, places - repeats, 0.0);

        let before: Floats<S> = cells.before.bitcast();
        let after: Floats<S> = cells.after.bitcast();
        let weights = (before + (after - before) * cells.shares)
            .max(0.0)
            .min(256.0);
        let second = UnpackedColours::splat(simd, grain.colours[1]);
        UnpackedColours::splat(simd, grain.colours[0]).mix(second, truncate(weights))
    }
}

/// A place across the noise, wrapped into its first repeat.
pub fn wrapped(cells: f64) -> f32 {
    fraction(cells / CELLS as f64) * CELLS as f32
}
