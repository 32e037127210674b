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
    render::lanes::{ALL_LANES, Floats, UnpackedColours, Words, bits, first_lane, truncate},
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
    let silhouette = Silhouette::sample(simd, ring, number, positions);
    let extents = Extents {
        top: -silhouette.heights * columns.rows_per_slope + horizon,
        bottom: Floats::splat(simd, horizon),
    };
    let Some(spans) = canvas.clip(ALL_LANES, extents) else {
        return;
    };

    let is_lit = silhouette.offsets.simd_lt(SHADE_OFFSET);
    let walls = UnpackedColours::new(is_lit.select(
        Words::splat(simd, ring.lit.0),
        Words::splat(simd, ring.shade.0),
    ));
    let has_windows = ring.form == Landform::Towers && ring.trim.is_some();
    let lit_storeys = if has_windows {
        silhouette.lit_storeys(simd, number)
    } else {
        Words::splat(simd, 0)
    };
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

/// What a ring shows in 16 columns: in each, the landform that is tallest there.
struct Silhouette<S: Simd> {
    heights: Floats<S>,
    /// From the landform's middle, in sectors.
    offsets: Floats<S>,
    sectors: Words<S>,
}

impl<S: Simd> Silhouette<S> {
    /// `positions` are in sectors, clockwise round the ring. Neighbouring columns are mostly in one sector, and are
    /// sampled together.
    #[inline(always)]
    fn sample(simd: S, ring: &Skyline, ring_number: u64, positions: Floats<S>) -> Self {
        let mut silhouette = Self {
            heights: Floats::splat(simd, f32::MIN),
            offsets: Floats::splat(simd, 0.0),
            sectors: Words::splat(simd, 0),
        };
        let own_sectors = truncate(positions);
        let mut remaining = ALL_LANES;
        while remaining != 0 {
            let own_sector = own_sectors[first_lane(remaining)];
            let is_in_it = own_sectors.simd_eq(own_sector);
            remaining &= !bits(is_in_it);

            for unwrapped in own_sector as i32 - 1..own_sector as i32 + 2 {
                let sector = unwrapped.rem_euclid(ring.count as i32) as u32;
                let mut rng = Rng::new(seed_of(ring_number, sector));
                let height = ring.height.to_radians() * rng.between(0.35, 1.0);
                let width = rng.between(0.7, 1.1);

                let offsets = positions - unwrapped as f32 - 0.5;
                let heights = profile(simd, ring.form, offsets.abs() / width) * height;
                let is_taller = is_in_it & heights.simd_ge(silhouette.heights);
                silhouette.heights = is_taller.select(heights, silhouette.heights);
                silhouette.offsets = is_taller.select(offsets, silhouette.offsets);
                silhouette.sectors =
                    is_taller.select(Words::splat(simd, sector), silhouette.sectors);
            }
        }
        silhouette
    }

    /// In each column, a bit for each storey that has a lit window. The pattern repeats every 32 storeys.
    #[inline(always)]
    fn lit_storeys(&self, simd: S, ring_number: u64) -> Words<S> {
        // Counted from two sectors away, so that they are positive. The first half of each is the glass.
        let windows = self.offsets * WINDOW_COLUMNS + 2.0 * WINDOW_COLUMNS;
        let is_glass = (truncate(windows * 2.0) & 1).simd_eq(0);
        let windows = truncate(windows);

        let mut lit_storeys = Words::splat(simd, 0);
        let mut remaining = bits(is_glass);
        while remaining != 0 {
            let lane = first_lane(remaining);
            let is_same = is_glass
                & windows.simd_eq(windows[lane])
                & self.sectors.simd_eq(self.sectors[lane]);
            remaining &= !bits(is_same);

            let mut rng = Rng::new(
                seed_of(ring_number, self.sectors[lane]) ^ (u64::from(windows[lane]) << 16),
            );
            let random_bits = rng.below(u32::MAX as usize) as u32;
            // Requiring two bits lights about one window in four.
            lit_storeys = is_same.select(
                Words::splat(simd, random_bits & (random_bits >> 1)),
                lit_storeys,
            );
        }
        lit_storeys
    }
}

#[inline(always)]
fn seed_of(ring_number: u64, sector: u32) -> u64 {
    (ring_number << 32) | u64::from(sector)
}

/// The fraction of its full height that a landform has, at distances from its middle in widths.
#[inline(always)]
fn profile<S: Simd>(simd: S, form: Landform, distances: Floats<S>) -> Floats<S> {
    match form {
        Landform::Peaks => -distances + 1.0,
        Landform::Hills => {
            let dome = (-(distances * distances) + 1.0).max(0.0);
            dome * dome
        }
        Landform::Mesas => ((-distances + 0.7) * 5.0).min(1.0),
        Landform::Towers => distances
            .simd_lt(0.5)
            .select(Floats::splat(simd, 1.0), Floats::splat(simd, 0.0)),
    }
}
