//! Shades a surface's pixels in one tile, and adds each to the tile's sums once for each sample that the surface has.
//!
//! Textures are filtered at every pixel. Light, shadows, fog and reflections change more slowly, so in each row they are
//! worked out at only four pixels and interpolated. The sixteen such points of a strip fill one vector.

use bevy::math::Vec3;
use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::{
    Frame,
    channels::{Channels, ONE, Weights},
    coverage::{STRIP_ROWS, STRIPS},
    filtering::{AxisFilter, Taps, aim_at_ripmap},
    light_sources::Influences,
    lighting::{Grades, Orientations, graded},
    samples::SampleCounts,
    surface::{Mapping, Surface},
};
use crate::render::{
    lanes::{
        Floats, LANES, LaneBlock, Words, lane_indices, set_bits, shuffle, vectors::splat_vector,
    },
    polygon::{
        canvas::ROWS,
        perspective::{ScreenPlane, along_row},
    },
};

/// The points at which a row is lit, and the pixels from each to the next.
const GRID_COLUMNS: usize = LANES / STRIP_ROWS;
const GRID_STEP: usize = (LANES - 1) / (GRID_COLUMNS - 1);
/// A shadow's texels are at least this many pixels wide, or the grid would miss some.
const MIN_SHADOW_PIXELS: f32 = 2.0;
/// They are also at least this share of the distance from one row to the next, or distant shadows would shimmer.
const MIN_SHADOW_ROWS: f32 = 0.2;
/// A texel of a glowing texture shines once its strongest channel is over this, and does so fully 64 above it.
const SHINE_THRESHOLD: u32 = 150;
/// It blooms by how far that channel, less half its weakest, is over this. So white does not.
const BLOOM_THRESHOLD: u32 = 128;

/// The tile that is being shaded.
#[derive(Clone, Copy)]
pub struct TilePlace {
    pub tile: usize,
    /// The band's first row.
    pub top: usize,
    pub influences: Influences,
}

/// What a tile is shaded in.
#[derive(Default)]
pub struct TileBuffers {
    /// Those of the surface that is being shaded.
    pub counts: SampleCounts,
    /// For each row, the sum of the colours of each pixel's samples.
    sums: [[LaneBlock; 2]; ROWS],
    /// For each row of a strip.
    pub taps: [Taps; STRIP_ROWS],
}

impl TileBuffers {
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, row: usize) -> Channels<S> {
        Channels::load(simd, &self.sums[row % ROWS])
    }

    #[inline(always)]
    pub fn set_sum<S: Simd>(&mut self, row: usize, sum: Channels<S>) {
        sum.store(&mut self.sums[row % ROWS]);
    }

    /// Adds the surface's colours in one row.
    #[inline(always)]
    pub fn accumulate<S: Simd>(&mut self, simd: S, row: usize, colours: Channels<S>) {
        let counts = Weights::of_pairs(self.counts.rows[row % ROWS].load(simd));
        self.set_sum(row, self.sum(simd, row).plus(colours.times(counts)));
    }
}

#[simd]
pub fn shade<S: Simd>(
    simd: S,
    frame: &Frame,
    surface: &Surface,
    place: TilePlace,
    buffers: &mut TileBuffers,
) {
    let shader = Shader {
        simd,
        frame,
        surface,
        place,
        orientations: frame.lighting.orient(splat_vector(simd, surface.normal)),
    };
    let has_shining_texels = surface.texture.is_some() && surface.glow > 0 && !surface.is_backdrop;
    for strip in 0..STRIPS {
        let first_row = strip * STRIP_ROWS;
        let row_bits = buffers.counts.row_bits >> first_row & ((1 << STRIP_ROWS) - 1);
        if row_bits == 0 {
            continue;
        }
        if let Some(mapping) = &surface.texture {
            shader.fetch_texels(mapping, first_row, row_bits, &mut buffers.taps);
        }

        let grid = Grid::new(simd, shader.grades(first_row));
        for row in set_bits(row_bits) {
            let texels = match surface.texture {
                Some(_) => buffers.taps[row % STRIP_ROWS].blend(simd),
                None => Channels::splat(simd, surface.colour.0),
            };
            let mut colours = grid.apply(simd, row, texels);
            if has_shining_texels {
                colours = shader.with_shine(colours, texels);
            }
            buffers.accumulate(simd, first_row + row, colours);
        }
    }
}

struct Shader<'a, S: Simd> {
    simd: S,
    frame: &'a Frame<'a>,
    surface: &'a Surface,
    place: TilePlace,
    orientations: Orientations<S>,
}

impl<S: Simd> Shader<'_, S> {
    /// Fetches the texels for some rows of a strip. They share the mip levels of the first.
    #[inline(always)]
    fn fetch_texels(
        &self,
        mapping: &Mapping,
        first_row: usize,
        row_bits: u16,
        taps: &mut [Taps; STRIP_ROWS],
    ) {
        let simd = self.simd;
        let texture = &self.frame.pass.world.textures[usize::from(mapping.texture)];
        let w_plane = self.surface.inverse_depth;
        let [u_plane, v_plane] = mapping.uv_over_depth;
        let top = self.place.top + first_row;
        let w = along_row(simd, w_plane, self.place.tile, top);
        let u = along_row(simd, u_plane, self.place.tile, top);
        let v = along_row(simd, v_plane, self.place.tile, top);

        let down = row_bits.trailing_zeros() as f32;
        let own_w = (w_plane, w + w_plane.y * down);
        let own_u = (u_plane, u + u_plane.y * down);
        let own_v = (v_plane, v + v_plane.y * down);
        let depth = self.depths(own_w.1);
        let filters = [
            AxisFilter::new(simd, texture.width_bits, own_u, own_w, depth),
            AxisFilter::new(simd, texture.height_bits, own_v, own_w, depth),
        ];

        for row in set_bits(row_bits) {
            let down = row as i32 as f32;
            let depth = (w + w_plane.y * down).max(1e-5).recip();
            let uv = [
                (u + u_plane.y * down) * depth,
                (v + v_plane.y * down) * depth,
            ];
            aim_at_ripmap(&mut taps[row % STRIP_ROWS], texture, &filters, uv);
        }
        for row in set_bits(row_bits) {
            taps[row % STRIP_ROWS].fetch(&texture.texels, 2 << texture.width_bits);
        }
    }

    /// A glowing texture is lit like any other, so a neon road takes shadows, but its bright texels stay bright.
    /// The fourth channel of `lit` is how much of their shine gets through the fog, and becomes how much they bloom.
    #[inline(always)]
    fn with_shine(&self, lit: Channels<S>, texels: Channels<S>) -> Channels<S> {
        let tint = Channels::splat(self.simd, self.surface.colour.0);
        let texels = texels.tinted(tint);
        let [weakest, strongest] = texels.extremes();
        let shine = (strongest.saturating_sub(SHINE_THRESHOLD) << 2).min(0xff);
        let bloom = (strongest.saturating_sub((weakest >> 1) + BLOOM_THRESHOLD) * 3).min(0xff);
        let through = lit.alpha() + 1;
        let shone = texels.times(Weights::of_words((shine * through) >> 8));
        lit.max(shone.shifted_down(8))
            .with_alpha((bloom * through) >> 8)
    }

    /// Within the face's own range, since its plane may run on to the horizon.
    #[inline(always)]
    fn depths(&self, inverse_depths: Floats<S>) -> Floats<S> {
        let [least, greatest] = self.surface.inverse_depth_range;
        inverse_depths.max(least).min(greatest).recip()
    }

    /// At the grid's points in one strip.
    #[inline(always)]
    fn grades(&self, first_row: usize) -> Grades<S> {
        let Self { simd, surface, .. } = *self;
        let lighting = &self.frame.lighting;
        let tint = match surface.texture {
            Some(_) => surface.colour.rgb(),
            None => Vec3::ONE,
        };
        let mut factors = splat_vector(simd, tint);
        if surface.is_backdrop {
            let zero = Floats::splat(simd, 0.0);
            return lighting.fogged(factors, zero, zero).packed();
        }

        let perspective = &self.frame.pass.perspective;
        let depths = self.depths(self.on_grid(surface.inverse_depth, first_row));
        let mut rays = factors;
        let mut points = factors;
        for axis in 0..3 {
            rays[axis] = self.on_grid(perspective.to_ray.row(axis), first_row);
            points[axis] = rays[axis] * depths + perspective.eye[axis];
        }
        let row_metres = depths * depths * surface.inverse_depth.y.abs();

        let mut glow = Floats::splat(simd, f32::from(surface.glow));
        if surface.glow == 0 || surface.texture.is_some() {
            let blur_metres = (depths * (MIN_SHADOW_PIXELS / perspective.focal))
                .max(row_metres * MIN_SHADOW_ROWS);
            let influences = self.place.influences;
            let light = lighting.light(simd, points, &self.orientations, blur_metres, influences);
            for (factor, light) in factors.iter_mut().zip(light.factors) {
                *factor *= light;
            }
            glow *= light.openness;
        }
        let mut radiance = lighting.fogged(factors, glow, depths);
        if let Some(reflection) = surface.reflection {
            let seconds = self.frame.pass.dynamic.seconds;
            let normals = reflection.normals(simd, surface.normal, points, row_metres, seconds);
            let (colours, shares) = self.frame.mirrors.look_up(simd, reflection, rays, normals);
            radiance.reflect(colours, shares);
        }
        radiance.packed()
    }

    /// A screen plane's values at the grid's points in one strip, row by row.
    #[inline(always)]
    fn on_grid(&self, plane: ScreenPlane, first_row: usize) -> Floats<S> {
        let columns = Floats::from_fn(self.simd, |lane| (lane % GRID_COLUMNS * GRID_STEP) as f32);
        let rows = Floats::from_fn(self.simd, |lane| (lane / GRID_COLUMNS) as f32);
        let x = columns + (self.place.tile * LANES) as i32 as f32;
        let y = rows + (self.place.top + first_row) as i32 as f32;
        x * plane.x + y * plane.y + plane.z
    }
}

/// A strip's grades, ready to be interpolated along its rows.
struct Grid<S: Simd> {
    grades: Grades<S>,
    /// If each row's are all but the same, as they are in the open: its factors, and its offsets.
    level_rows: Option<[LaneBlock; 2]>,
}

impl<S: Simd> Grid<S> {
    #[inline(always)]
    fn new(simd: S, grades: Grades<S>) -> Self {
        let row_starts = Words::from_fn(simd, |lane| (lane / GRID_COLUMNS * GRID_COLUMNS) as u32);
        let spread = difference(grades.factors, shuffle(grades.factors, row_starts)).max(
            difference(grades.offsets, shuffle(grades.offsets, row_starts)),
        );
        let blocks = [
            LaneBlock(grades.factors.to_array()),
            LaneBlock(grades.offsets.to_array()),
        ];
        Self {
            grades,
            level_rows: spread.simd_le(1).all_true().then_some(blocks),
        }
    }

    #[inline(always)]
    fn apply(&self, simd: S, row: usize, texels: Channels<S>) -> Channels<S> {
        let first = row % STRIP_ROWS * GRID_COLUMNS;
        if let Some([factors, offsets]) = &self.level_rows {
            return graded(
                texels,
                Channels::splat(simd, factors.0[first]),
                Channels::splat(simd, offsets.0[first]),
            );
        }

        let column_of = |lane: usize| (lane / GRID_STEP).min(GRID_COLUMNS - 2);
        let columns = Words::from_fn(simd, |lane| column_of(lane) as u32);
        let starts = Floats::from_fn(simd, |lane| (column_of(lane) * GRID_STEP) as f32);
        let weights = Weights::new((lane_indices(simd) - starts) * (ONE / GRID_STEP as f32));
        let from = columns + first as u32;
        graded(
            texels,
            Channels::between_lanes(self.grades.factors, from, weights),
            Channels::between_lanes(self.grades.offsets, from, weights),
        )
    }
}

/// Byte by byte.
#[inline(always)]
fn difference<S: Simd>(a: Words<S>, b: Words<S>) -> u8x64<S> {
    let a: u8x64<S> = a.bitcast();
    let b: u8x64<S> = b.bitcast();
    a.max(b) - a.min(b)
}
