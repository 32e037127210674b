//! Cuts a projected polygon into one span for each column of a strip, and paints those under the depth test.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};

use super::{lighting::FaceColours, projection::ProjectedFace};
use crate::render::{
    lanes::{Floats, Stencil, Words, bits_between, lane_indices, round_to_whole, truncate},
    raycast::{
        camera::RayCamera,
        depth::DepthPlane,
        strip::{BAND_ROWS, StripBuffer},
    },
};

/// Of two polygons in one plane, the later shows, as it does among voxels.
const COPLANAR_BIAS: f32 = 1.000_05;
/// A shadow falls on what is within this ratio of its own depth.
const SHADOW_TOLERANCE: f32 = 1.03;
/// Finding the rows that the spans really cover is worth it only for a polygon with more than this.
const FEW_ROWS: usize = 6;

struct FaceSpans<S: Simd> {
    tops: i32x16<S>,
    bottoms: i32x16<S>,
    rows: Range<usize>,
    plane: DepthPlane<S>,
}

impl<S: Simd> FaceSpans<S> {
    /// For the strip whose first column is `left`. `None` if the polygon misses it.
    #[inline(always)]
    fn new(simd: S, camera: &RayCamera, face: &ProjectedFace, left: usize) -> Option<Self> {
        let columns = lane_indices(simd) + left as i32 as f32;
        let u = columns + (0.5 - camera.centre_column);
        let first_row = face.rows.start as i32 as f32;
        let end_row = face.rows.end as i32 as f32;
        let mut top = Floats::splat(simd, f32::MIN);
        let mut bottom = Floats::splat(simd, f32::MAX);
        for limit in &face.limits {
            let line = u * limit.slope + limit.offset;
            top = top.max(line.min(limit.side));
            bottom = bottom.min(line.max(limit.side));
        }
        let top = round_to_whole((top + camera.horizon_row).max(first_row).min(end_row));
        let bottom = round_to_whole((bottom + camera.horizon_row).max(first_row).min(end_row));

        // Rounding can give a sliver spans outside its bounds.
        let is_in_bounds = columns.simd_ge(face.columns.start as i32 as f32)
            & columns.simd_lt(face.columns.end as i32 as f32);
        let has_span = top.simd_lt(bottom) & is_in_bounds;
        if !has_span.any_true() {
            return None;
        }
        let top = has_span.select(top, Floats::splat(simd, end_row));
        let bottom = has_span.select(bottom, Floats::splat(simd, first_row));
        let rows = if face.rows.len() > FEW_ROWS {
            truncate(top).reduce_min() as usize..truncate(bottom).reduce_max() as usize
        } else {
            face.rows.clone()
        };

        let plane = face.depth_plane;
        Some(Self {
            tops: top.to_int(),
            bottoms: bottom.to_int(),
            rows,
            plane: DepthPlane {
                in_first_row: u * plane.x + (plane.y * (0.5 - camera.horizon_row) + plane.z),
                per_row: plane.y,
            },
        })
    }

    #[inline(always)]
    fn bands(&self) -> Range<usize> {
        self.rows.start / BAND_ROWS..self.rows.end.div_ceil(BAND_ROWS)
    }

    #[inline(always)]
    fn rows_in(&self, band: usize) -> Range<usize> {
        self.rows.start.max(band * BAND_ROWS)..self.rows.end.min((band + 1) * BAND_ROWS)
    }

    #[inline(always)]
    fn pixels_in(&self, simd: S, band: usize) -> Stencil<S> {
        let first_row = (band * BAND_ROWS) as i32;
        Stencil(bits_between(
            simd,
            [self.tops - first_row, self.bottoms - first_row],
        ))
    }
}

#[inline(always)]
pub fn paint<S: Simd>(
    simd: S,
    camera: &RayCamera,
    face: &ProjectedFace,
    colours: &FaceColours,
    left: usize,
    strip: &mut StripBuffer,
) {
    let Some(spans) = FaceSpans::new(simd, camera, face, left) else {
        return;
    };
    for band in spans.bands() {
        let covered = spans.pixels_in(simd, band);
        let mut painted = strip.stencil(simd, band);
        let depths = strip.depths.tile_mut(band);
        let tile = &mut strip.tiles[band];
        for y in spans.rows_in(band) {
            let row = y % BAND_ROWS;
            let own = spans.plane.in_row(y);
            let old: Floats<S> = depths[row].load(simd).bitcast();
            let is_nearer = covered.row(row) & (own * COPLANAR_BIAS).simd_gt(old);
            let colour = Words::splat(simd, colours.in_row(y).0);
            depths[row].store::<S>(is_nearer.select(own, old).bitcast());
            tile[row].store(is_nearer.select(colour, tile[row].load(simd)));
            painted.add(row, is_nearer);
        }
        strip.stencils[band].store(painted.0);
    }
}

/// Marks the pixels that show the surface on which a flattened polygon lies.
#[inline(always)]
pub fn mark_shadow<S: Simd>(
    simd: S,
    camera: &RayCamera,
    face: &ProjectedFace,
    is_on_floor: bool,
    left: usize,
    strip: &mut StripBuffer,
) {
    let Some(spans) = FaceSpans::new(simd, camera, face, left) else {
        return;
    };
    for band in spans.bands() {
        let marked = strip.shadows[band].load(simd);
        let covered = Stencil(spans.pixels_in(simd, band).0 & !marked);
        let mut shaded = Stencil(marked);
        if is_on_floor {
            shaded.0 |= covered.0 & !strip.stencil(simd, band).0;
        } else if let Some(depths) = strip.depths.tile(band)
            && !covered.is_empty()
        {
            for y in spans.rows_in(band) {
                let row = y % BAND_ROWS;
                let own = spans.plane.in_row(y);
                let surface: Floats<S> = depths[row].load(simd).bitcast();
                let is_on_it = (own * SHADOW_TOLERANCE).simd_gt(surface)
                    & (surface * SHADOW_TOLERANCE).simd_gt(own);
                shaded.add(row, covered.row(row) & is_on_it);
            }
        }
        strip.shadows[band].store(shaded.0);
    }
}
