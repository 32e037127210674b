//! Ambient occlusion in the full picture: a wall and the floor darken each other where they meet.

use fearless_simd::prelude::*;

use super::{
    camera::{NEAR, RayCamera},
    facade::Wall,
    panel::PanelBand,
    strip::StripCanvas,
};
use crate::{
    content::Colour,
    render::lanes::{Floats, LANES, UnpackedColours, Words, mask, truncate, update, with_alpha_of},
};

/// How far the darkness reaches, in metres.
const CORNER_METRES: f32 = 1.1;
/// What a corner darkens towards, and by how many 256ths.
const CORNER_COLOUR: Colour = Colour::hex(0x0c1028);
const CORNER_WEIGHT: f32 = 110.0;

/// The darker part of one wall.
pub struct WallFoot<S: Simd> {
    /// The row in each column at which it starts, and one over the rows from there to the floor.
    top_rows: Floats<S>,
    per_row: Floats<S>,
    pub first_row: usize,
    /// In 256ths. It fades with the fog.
    weight: f32,
}

impl<S: Simd> WallFoot<S> {
    /// It also notes the foot in the strip, for the floor's share of the darkness.
    #[inline(always)]
    pub fn new(
        camera: &RayCamera,
        canvas: &mut StripCanvas<S>,
        wall: &Wall,
        lanes: u16,
        depths: Floats<S>,
    ) -> Self {
        /// A wall that is seen nearly edge-on would darken the floor far towards the eye.
        const MIN_FLOOR_FACING: f32 = 0.15;

        let simd = canvas.simd;
        let depths = depths.max(NEAR);
        let scale = camera.pixels_per_metre(simd, depths);
        let feet = scale * camera.eye_height() + camera.horizon_row;
        let clear_depths =
            (depths - CORNER_METRES / wall.facing.max(MIN_FLOOR_FACING)).max(depths * 0.5);
        let clear_rows =
            camera.pixels_per_metre(simd, clear_depths) * camera.eye_height() + camera.horizon_row;
        canvas.buffer.feet.add(simd, lanes, feet, clear_rows);

        let top_rows = feet - scale * CORNER_METRES;
        let highest = mask(simd, lanes).select(top_rows, Floats::splat(simd, f32::MAX));
        Self {
            top_rows,
            per_row: depths * (1.0 / (CORNER_METRES * camera.focal_length)),
            first_row: highest.reduce_min() as usize,
            weight: CORNER_WEIGHT * (1.0 - camera.fog_weight(wall.depth) as f32 / 256.0),
        }
    }

    #[inline(always)]
    pub fn darken(&self, simd: S, colours: Words<S>, y: usize) -> Words<S> {
        let nearness = ((-self.top_rows + y as i32 as f32) * self.per_row)
            .max(0.0)
            .min(1.0);
        let weights = truncate(nearness * nearness * self.weight);
        UnpackedColours::new(colours).mix(UnpackedColours::splat(simd, CORNER_COLOUR), weights)
    }
}

/// Where each column's nearest wall stands on the floor.
#[derive(Default)]
pub struct WallFeet {
    /// A bit for each column that has one.
    lanes: u16,
    /// The row in which the floor is clear of the wall, and one over the rows from there up to the wall.
    clear_rows: [f32; LANES],
    per_row: [f32; LANES],
    /// The highest foot, and the lowest of `clear_rows`.
    first_row: f32,
    end_row: f32,
}

impl WallFeet {
    pub fn clear(&mut self) {
        *self = Self {
            first_row: f32::MAX,
            ..Self::default()
        };
    }

    /// Notes a wall in those of `lanes` that have none yet. The floor is darker from `feet` down to `clear_rows`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, lanes: u16, feet: Floats<S>, clear_rows: Floats<S>) {
        let is_new = mask(simd, lanes & !self.lanes);
        self.lanes |= lanes;
        let per_row = Floats::splat(simd, 1.0) / (clear_rows - feet).max(1.0);
        let merged = is_new.select(clear_rows, Floats::load_array(simd, self.clear_rows));
        self.clear_rows = merged.to_array();
        self.per_row = is_new
            .select(per_row, Floats::load_array(simd, self.per_row))
            .to_array();
        self.first_row = is_new
            .select(feet, Floats::splat(simd, self.first_row))
            .reduce_min()
            .min(self.first_row);
        self.end_row = merged.reduce_max();
    }

    #[inline(always)]
    pub fn darken<S: Simd>(&self, simd: S, x: usize, band: &mut PanelBand) {
        if (band.rows.end as f32) < self.first_row || band.rows.start as f32 > self.end_row {
            return;
        }
        for (y, pixels) in band.rows.clone().zip(&mut band.pixels) {
            let row = y as i32 as f32 + 0.5;
            if row < self.first_row || row > self.end_row {
                continue;
            }
            let rows_to_go = Floats::load_array(simd, self.clear_rows) - row;
            let nearness = (rows_to_go * Floats::load_array(simd, self.per_row))
                .max(0.0)
                .min(1.0);
            let weights = truncate(nearness * nearness * CORNER_WEIGHT);
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |floor| {
                    let corner = UnpackedColours::splat(simd, CORNER_COLOUR);
                    with_alpha_of(floor, UnpackedColours::new(floor).mix(corner, weights))
                },
            );
        }
    }
}
