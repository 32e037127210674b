//! Two warps of the finished picture, by inverse mapping: each pixel of the frame finds where it comes from in the
//! flat picture, and takes the nearest pixel there. Both only magnify, so the frame stays full.

use bevy::math::{IVec2, Vec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::image::Image,
    render::{
        colours::Quantiser,
        lanes::{LANES, gather_ascending, gather_clustered, lane_indices, overwrite, truncate},
    },
};

/// How much larger the perspective makes things at the bottom than at the top.
const PERSPECTIVE_GROWTH: f32 = 0.35;
/// In the fish-eye's middle, a pixel comes from this share of the way to the car.
const FISH_EYE_STRENGTH: f32 = 0.4;
/// As a share of the frame's shorter side.
const FISH_EYE_RADIUS: f32 = 0.55;
const MIN_ROWS_PER_TASK: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Warp {
    #[default]
    None,
    /// Larger towards the bottom
    Perspective,
    /// Larger round the car
    FishEye,
    Both,
}

impl Warp {
    /// `flat` is as large as the frame, and `car` is where the car is in it.
    pub fn apply(
        self,
        level: Level,
        flat: &Image,
        car: Vec2,
        quantiser: &Quantiser,
        frame: &mut Image,
    ) {
        let rows = frame.pixels.par_chunks_mut(flat.width);
        rows.with_min_len(MIN_ROWS_PER_TASK)
            .enumerate()
            .for_each(|(y, row)| {
                dispatch!(level, simd => self.draw_row(simd, flat, car, quantiser, y, row));
            });
    }

    /// Where a point of the flat picture is in the frame: the inverse of what [`Self::draw_row`] does.
    pub fn move_point(self, size: IVec2, car: Vec2, flat_point: Vec2) -> Vec2 {
        /// The fish-eye is undone by fixed-point iteration, which at least halves the error each time.
        const ITERATIONS: usize = 8;

        let size = size.as_vec2();
        let mut point = flat_point;
        if matches!(self, Self::FishEye | Self::Both) {
            let radius = FISH_EYE_RADIUS * size.min_element();
            for _ in 0..ITERATIONS {
                let falloff = (1.0 - point.distance_squared(car) / (radius * radius)).max(0.0);
                point = car + (flat_point - car) / (1.0 - falloff * falloff * FISH_EYE_STRENGTH);
            }
        }
        if matches!(self, Self::Perspective | Self::Both) {
            point.y /= 1.0 + PERSPECTIVE_GROWTH * (1.0 - point.y / size.y);
            let growth = 1.0 + PERSPECTIVE_GROWTH * point.y / size.y;
            point.x = (point.x - size.x / 2.0) * growth + size.x / 2.0;
        }
        point
    }

    #[simd]
    fn draw_row<S: Simd>(
        self,
        simd: S,
        flat: &Image,
        car: Vec2,
        quantiser: &Quantiser,
        y: usize,
        row: &mut [u32],
    ) {
        let size = flat.size().as_vec2();

        // The perspective takes the whole row from one row of the flat picture, scaled about its middle.
        let mut flat_y = y as f32 + 0.5;
        let mut flat_per_pixel = 1.0;
        if matches!(self, Self::Perspective | Self::Both) {
            flat_per_pixel = 1.0 / (1.0 + PERSPECTIVE_GROWTH * flat_y / size.y);
            flat_y *= flat_per_pixel * (1.0 + PERSPECTIVE_GROWTH);
        }
        let flat_row_start = flat_y.min(size.y - 1.0) as usize * flat.width;

        // The fish-eye then pulls each place towards the car, by `strength * (1 - r²)²` of the way.
        let has_fish_eye = matches!(self, Self::FishEye | Self::Both);
        let strength = if has_fish_eye { FISH_EYE_STRENGTH } else { 0.0 };
        let radius = FISH_EYE_RADIUS * size.min_element();
        let below_car = flat_y - car.y;

        let mut from_middle = lane_indices(simd) + (0.5 - size.x / 2.0);
        overwrite(
            simd,
            row,
            #[inline(always)]
            |_| {
                let flat_x = from_middle * flat_per_pixel + size.x / 2.0;
                from_middle += LANES as f32;
                let right_of_car = flat_x - car.x;
                let distance_squared = right_of_car * right_of_car + below_car * below_car;
                let falloff = (distance_squared * (-1.0 / (radius * radius)) + 1.0).max(0.0);
                let pull = falloff * falloff * strength;

                let columns = truncate((flat_x - right_of_car * pull).max(0.0).min(size.x - 1.0));
                // Outside the fish-eye, the sixteen pixels come from one row, and one shuffle can spread them.
                if pull.simd_eq(0.0).all_true() {
                    return gather_ascending(simd, &flat.pixels[flat_row_start..], columns);
                }
                let rows = truncate((pull * -below_car + flat_y).max(0.0).min(size.y - 1.0));
                gather_clustered(simd, &flat.pixels, rows * flat.width as u32 + columns)
            },
        );
        quantiser.quantise(simd, row, y);
    }
}
