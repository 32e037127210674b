//! The backdrop beyond the town: the skyline, clouds, the sun and stars.
//!
//! It is a procedural panorama, with no texture. A column's compass bearing decides what it shows,
//! as spans between two *slopes*: heights above the horizon, for each unit of distance. The layers
//! are painted from front to back under the strip's stencil, as the town is.

use std::f32::consts::TAU;

use bevy::math::ops;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    camera::RayCamera,
    occlusion::Extents,
    skyline,
    strip::{Opacity, StripCanvas},
};
use crate::{
    content::{
        Colour,
        environment::{Clouds, Sun},
    },
    render::{
        Quality,
        lanes::{ALL_LANES, Floats, Words, bearings, bits, first_lane, truncate},
    },
    world::rng::Rng,
};

/// How the 16 columns of a strip look out at the panorama.
pub struct PanoramaColumns<S: Simd> {
    pub horizon_row: f32,
    /// Compass bearings, in turns. A whole turn is added, so that none is negative.
    pub bearings: Floats<S>,
    /// The rows that a slope of 1 covers.
    pub rows_per_slope: Floats<S>,
    /// How far each ray passes to the side of the town's middle, in metres. This gives parallax.
    pub offsets: Floats<S>,
    pub quality: Quality,
}

/// Paints the backdrop into the strip whose first column is `left`.
#[simd]
pub fn paint<S: Simd>(
    simd: S,
    camera: &RayCamera,
    quality: Quality,
    left: usize,
    canvas: &mut StripCanvas<S>,
) {
    let sky = Extents::above(simd, camera.horizon_row);
    if canvas.occlusion.may_show(sky) == 0 {
        return;
    }

    let rays = camera.strip_rays(simd, left);
    let ray_lengths = (rays.x * rays.x + rays.z * rays.z).sqrt();
    let from_middle = camera.position() - camera.view.town.size / 2.0;
    let columns = PanoramaColumns {
        horizon_row: camera.horizon_row,
        bearings: bearings(rays.x, -rays.z) + 1.0,
        rows_per_slope: ray_lengths * camera.focal_length,
        offsets: (rays.x * from_middle.y - rays.z * from_middle.x) / ray_lengths,
        quality,
    };

    let environment = camera.environment();
    for (number, ring) in (1..).zip(environment.skyline.iter().rev()) {
        skyline::paint_ring(canvas, &columns, ring, number, camera.fog_colour);
    }
    if let Some(clouds) = &environment.clouds {
        paint_clouds(canvas, &columns, clouds);
    }
    paint_sun(canvas, &columns, &environment.sun);
    if environment.stars > 0 {
        paint_stars(canvas, &columns, environment.stars as f32);
    }
}

/// The compass is cut into one sector for each cloud: three round puffs on a flat base.
#[inline(always)]
fn paint_clouds<S: Simd>(
    canvas: &mut StripCanvas<S>,
    columns: &PanoramaColumns<S>,
    clouds: &Clouds,
) {
    /// Bases lie at slopes from the lowest to this much above it.
    const LOWEST_BASE: f32 = 0.13;
    const BASE_RANGE: f32 = 0.29;
    /// Puffs are laid out in units of which a sector is this wide.
    const SECTOR_WIDTH: f32 = 2.2;
    const PUFF_CENTRES: [f32; 3] = [-0.55, -0.05, 0.5];
    const PUFF_RADIUS_SQUARED: f32 = 0.2;
    /// The bottom of a cloud is in shade, up to this fraction of its height.
    const SHADED_FRACTION: f32 = 0.3;

    let simd = canvas.simd;
    let sectors = columns.bearings.fract() * clouds.count as f32;
    let [random_base, random_sizes @ ..] = random_values::<S, 4>(simd, truncate(sectors));
    let base = random_base * BASE_RANGE + LOWEST_BASE;
    let across = (sectors.fract() - 0.5) * SECTOR_WIDTH;

    let mut outline = Floats::splat(simd, 0.0);
    for (centre, random_size) in PUFF_CENTRES.into_iter().zip(random_sizes) {
        let semicircle = semicircle(across - centre, PUFF_RADIUS_SQUARED);
        // Each puff is from 60% to 100% of its full height, and the middle one's is the greatest.
        outline = outline.max(semicircle * (random_size * 0.4 + 0.6) * (1.2 - centre.abs()));
    }
    // A cloud that is higher in the sky is nearer, and so looks taller.
    let height = outline * (base * 0.3 + 0.05);

    let top_of_shade = base + height * SHADED_FRACTION;
    fill_between(simd, canvas, columns, base, top_of_shade, clouds.shade);
    fill_between(simd, canvas, columns, base, base + height, clouds.lit);
}

#[inline(always)]
fn paint_sun<S: Simd>(canvas: &mut StripCanvas<S>, columns: &PanoramaColumns<S>, sun: &Sun) {
    /// The slope of a sun straight overhead would be infinite.
    const MAX_ELEVATION_DEGREES: f32 = 80.0;

    // Both are in turns, and the offsets are wrapped to lie from -0.5 to 0.5.
    let radius = sun.size / 720.0;
    let offsets = (columns.bearings + (1.5 - sun.bearing / 360.0)).fract() - 0.5;
    if offsets.abs().simd_lt(radius).any_true() {
        let centre = ops::tan(sun.elevation.min(MAX_ELEVATION_DEGREES).to_radians());
        let half_height = semicircle(offsets, radius * radius) * TAU;
        let low = (-half_height + centre).max(0.0);
        let high = half_height + centre;
        fill_between(canvas.simd, canvas, columns, low, high, sun.disc);
    }
}

/// The compass is cut into thin sectors, each of which may have one star.
#[inline(always)]
fn paint_stars<S: Simd>(canvas: &mut StripCanvas<S>, columns: &PanoramaColumns<S>, count: f32) {
    /// These make a star about one pixel of a frame that is 360 rows high.
    const SECTORS: f32 = 2000.0;
    const STAR_HEIGHT: f32 = 0.003;
    /// Stars lie at slopes from the lowest to this much above it.
    const LOWEST_SLOPE: f32 = 0.1;
    const SLOPE_RANGE: f32 = 0.6;
    const STARLIGHT: Colour = Colour::hex(0xe8ecff);

    let simd = canvas.simd;
    let sectors = truncate(columns.bearings.fract() * SECTORS);
    let [random_presence, random_slope] = random_values(simd, sectors);
    let has_star = random_presence.simd_lt(count / SECTORS);
    let low = random_slope * SLOPE_RANGE + LOWEST_SLOPE;
    let high = has_star.select(low + STAR_HEIGHT, low);
    fill_between(simd, canvas, columns, low, high, STARLIGHT);
}

/// Fills each column between two slopes.
#[simd]
fn fill_between<S: Simd>(
    simd: S,
    canvas: &mut StripCanvas<S>,
    columns: &PanoramaColumns<S>,
    low: Floats<S>,
    high: Floats<S>,
    colour: Colour,
) {
    let low_rows = low * columns.rows_per_slope;
    let high_rows = high * columns.rows_per_slope;
    let extents = Extents {
        top: -high_rows + columns.horizon_row,
        bottom: -low_rows + columns.horizon_row,
    };
    if let Some(spans) = canvas.clip(bits(low_rows.simd_lt(high_rows)), extents) {
        canvas.fill(spans, Opacity::Opaque, Words::splat(simd, colour.0));
    }
}

/// The height of a semicircle at some offsets from its centre, or 0 outside it.
#[inline(always)]
fn semicircle<S: Simd>(offsets: Floats<S>, radius_squared: f32) -> Floats<S> {
    (-(offsets * offsets) + radius_squared).max(0.0).sqrt()
}

/// For each lane, the first `N` values from 0 to 1 of an [`Rng`] with that lane's seed. Neighbouring
/// lanes mostly have the same seed, so it runs once for each seed, not for each lane.
#[inline(always)]
fn random_values<S: Simd, const N: usize>(simd: S, seeds: Words<S>) -> [Floats<S>; N] {
    let mut values = [Floats::splat(simd, 0.0); N];
    let mut remaining = ALL_LANES;
    while remaining != 0 {
        let seed = seeds[first_lane(remaining)];
        let has_seed = seeds.simd_eq(seed);
        let mut rng = Rng::new(seed.into());
        for value in &mut values {
            *value = has_seed.select(Floats::splat(simd, rng.unit()), *value);
        }
        remaining &= !bits(has_seed);
    }
    values
}
