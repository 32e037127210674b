//! Parallax rings of distant mountains, hills, mesas or towers.
//!
//! A ring is cut into equal sectors, each with one landform whose height and width come from a
//! seeded random number generator. A landform may overlap the sectors beside it, so the ring's
//! silhouette at any bearing is the tallest of three. Heights are slopes, as in `horizon.rs`.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;

use super::{
    horizon::PanoramaColumns,
    occlusion::Extents,
    strip::{Opacity, StripCanvas},
};
use crate::{
    content::{
        Colour,
        environment::{Landform, Skyline},
    },
    render::lanes::{ALL_LANES, Floats, UnpackedColours, Words, truncate},
    world::rng::Rng,
};

/// For parallax, ring `n` is `n` times this far away.
const RING_SPACING_METRES: f32 = 900.0;
/// A ring rises out of the fog in four steps, each of this slope.
const FOG_STEP_SLOPE: f32 = 0.011;
/// The slope that one storey of a tower covers, and the fraction of it that is below its windows.
const STOREY_SLOPE: f32 = 0.007;
const SILL_HEIGHT: f32 = 0.57;
/// The columns of windows in one sector.
const WINDOW_COLUMNS: f32 = 12.0;
/// How much of the wall's colour is mixed into a lit window, out of 256.
const WALL_IN_WINDOW: u32 = 77;
/// A landform is in shade from this many sectors to the right of its middle.
const SHADE_OFFSET: f32 = 0.1;

/// Paints one ring into a strip. Rings are numbered from 1, which is the nearest.
#[inline(always)]
pub fn paint_ring<S: Simd>(
    canvas: &mut StripCanvas<S>,
    columns: &PanoramaColumns<S>,
    ring: &Skyline,
    number: u64,
    fog: Colour,
) {
    let simd = canvas.simd;
    let horizon = columns.horizon_row;
    let highest_rows = -columns.rows_per_slope * ring.height.to_radians() + horizon;
    if canvas
        .occlusion
        .window
        .bottom
        .simd_lt(highest_rows)
        .all_true()
    {
        return;
    }

    // Sample the silhouette in each column.
    let parallax = columns.offsets * (1.0 / (TAU * RING_SPACING_METRES * number as f32));
    let positions = (columns.bearings + parallax) * ring.count as f32;
    let mut sampler = RingSampler::new(ring, number);
    let samples = positions
        .to_array()
        .map(|position| sampler.sample(position));

    let heights = Floats::load_array_ref(simd, &samples.map(|sample| sample.height));
    let extents = Extents {
        top: -heights * columns.rows_per_slope + horizon,
        bottom: Floats::splat(simd, horizon),
    };
    let Some(spans) = canvas.clip(ALL_LANES, extents) else {
        return;
    };

    let walls = UnpackedColours::new(Words::load_array_ref(
        simd,
        &samples.map(|sample| sample.colour.0),
    ));
    let lit_storeys = Words::load_array_ref(simd, &samples.map(|sample| sample.lit_storeys));
    let window_light = UnpackedColours::splat(simd, ring.trim.unwrap_or(fog));
    let windows = window_light.mix(walls, Words::splat(simd, WALL_IN_WINDOW));
    let slope_per_row = Floats::splat(simd, 1.0) / columns.rows_per_slope;
    // The full picture has no steps.
    let step_mask = if columns.quality.is_full() { !0 } else { !63 };
    canvas.paint(
        spans,
        Opacity::Opaque,
        #[inline(always)]
        |y| {
            let slopes = slope_per_row * (horizon - 0.5 - y as i32 as f32).max(0.0);

            // Four steps give weights of 64 to 256.
            let rise = truncate((slopes * (64.0 / FOG_STEP_SLOPE)).min(192.0));
            let fogged_walls =
                UnpackedColours::splat(simd, fog).mix(walls, (rise & step_mask) + 64);

            let storeys = slopes * (1.0 / STOREY_SLOPE);
            let is_lit = ((lit_storeys >> (truncate(storeys) & 31)) & 1).simd_eq(1);
            let is_above_sill = (storeys - storeys.floor()).simd_gt(SILL_HEIGHT);
            (is_lit & is_above_sill).select(windows, fogged_walls)
        },
    );
}

/// What a ring shows in one column.
#[derive(Clone, Copy)]
struct RingSample {
    height: f32,
    colour: Colour,
    /// A bit for each storey that has a lit window here. The pattern repeats every 32 storeys.
    lit_storeys: u32,
}

/// The random size of the landform in one sector.
#[derive(Clone, Copy, Default)]
struct LandformSize {
    seed: u64,
    height: f32,
    /// In sectors.
    width: f32,
}

/// Samples a ring. Neighbouring columns are mostly in one sector, so it caches that one's landforms.
struct RingSampler<'a> {
    ring: &'a Skyline,
    ring_number: u64,
    cached_sector: Option<i32>,
    /// Those of the sector before the cached one, of that sector, and of the one after.
    landforms: [LandformSize; 3],
}

impl<'a> RingSampler<'a> {
    #[inline(always)]
    fn new(ring: &'a Skyline, ring_number: u64) -> Self {
        Self {
            ring,
            ring_number,
            cached_sector: None,
            landforms: Default::default(),
        }
    }

    /// `position` is in sectors, clockwise round the ring.
    fn sample(&mut self, position: f32) -> RingSample {
        let sector = position as i32;
        if self.cached_sector != Some(sector) {
            self.cached_sector = Some(sector);
            self.landforms = [-1, 0, 1].map(|step| self.landform_in(sector + step));
        }

        // Find the landform that is tallest here, and the offset from its middle.
        let mut height = f32::MIN;
        let mut offset = 0.0;
        let mut seed = 0;
        for (its_sector, landform) in (sector - 1..).zip(&self.landforms) {
            let its_offset = position - its_sector as f32 - 0.5;
            let its_height =
                landform.height * profile(self.ring.form, its_offset.abs() / landform.width);
            if its_height >= height {
                height = its_height;
                offset = its_offset;
                seed = landform.seed;
            }
        }

        let colour = if offset < SHADE_OFFSET {
            self.ring.lit
        } else {
            self.ring.shade
        };
        RingSample {
            height,
            colour,
            lit_storeys: self.lit_storeys(seed, offset),
        }
    }

    #[inline]
    fn landform_in(&self, sector: i32) -> LandformSize {
        let sector = sector.rem_euclid(self.ring.count as i32);
        let seed = (self.ring_number << 32) | sector as u64;
        let mut rng = Rng::new(seed);
        LandformSize {
            seed,
            height: self.ring.height.to_radians() * rng.between(0.35, 1.0),
            width: rng.between(0.7, 1.1),
        }
    }

    /// The lit windows at an offset from the middle of the landform that has this seed.
    #[inline]
    fn lit_storeys(&self, seed: u64, offset: f32) -> u32 {
        // Counted from two sectors away, so that it is positive. Its first half is the glass.
        let column = offset * WINDOW_COLUMNS + 2.0 * WINDOW_COLUMNS;
        let is_glass = ((2.0 * column) as u32).is_multiple_of(2);
        let has_windows = self.ring.form == Landform::Towers && self.ring.trim.is_some();
        if !(has_windows && is_glass) {
            return 0;
        }

        let mut rng = Rng::new(seed ^ ((column as u64) << 16));
        let random_bits = rng.below(u32::MAX as usize) as u32;
        // Requiring two bits lights about one window in four.
        random_bits & (random_bits >> 1)
    }
}

/// The fraction of its full height that a landform has, at a distance from its middle in widths.
#[inline]
fn profile(form: Landform, distance: f32) -> f32 {
    match form {
        Landform::Peaks => 1.0 - distance,
        Landform::Hills => {
            let dome = (1.0 - distance * distance).max(0.0);
            dome * dome
        }
        Landform::Mesas => ((0.7 - distance) * 5.0).min(1.0),
        Landform::Towers => f32::from(distance < 0.5),
    }
}
