//! Two ways to bend the finished picture. Each only magnifies, so the frame stays full.

use bevy::math::Vec2;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::image::Image,
    render::{
        colours::Reducer,
        lanes::{LANES, counting, look_up_often_nearby, overwrite, spread, truncate},
    },
};

/// How much larger things are at the bottom than at the top.
const FLARE: f32 = 0.35;
/// The share by which the fish-eye draws in its middle, and its radius as a share of the frame's shorter side.
const BULGE: f32 = 0.4;
const LENS: f32 = 0.55;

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
    /// `car` is where the car is in `flat`, which is as large as the frame.
    pub fn apply(
        self,
        level: Level,
        flat: &Image,
        car: Vec2,
        reducer: &Reducer,
        frame: &mut Image,
    ) {
        frame
            .pixels
            .par_chunks_mut(flat.width)
            .with_min_len(16)
            .enumerate()
            .for_each(|(y, row)| {
                dispatch!(level, simd => self.draw_row(simd, flat, car, reducer, y, row));
            });
    }

    #[simd]
    fn draw_row<S: Simd>(
        self,
        simd: S,
        flat: &Image,
        car: Vec2,
        reducer: &Reducer,
        y: usize,
        row: &mut [u32],
    ) {
        let (size, mut down, mut step) = (flat.size().as_vec2(), y as f32 + 0.5, 1.0);
        if matches!(self, Self::Perspective | Self::Both) {
            step = 1.0 / (1.0 + FLARE * down / size.y);
            down *= step * (1.0 + FLARE);
        }
        let (radius, below_car) = (LENS * size.min_element(), down - car.y);
        let bulge = if matches!(self, Self::FishEye | Self::Both) {
            BULGE
        } else {
            0.0
        };
        let (mut columns, level) = (
            counting(simd) + (0.5 - size.x / 2.0),
            down.min(size.y - 1.0) as usize * flat.width,
        );
        overwrite(
            simd,
            row,
            #[inline(always)]
            |_| {
                let across = columns * step + size.x / 2.0;
                columns += LANES as f32;
                let beside = across - car.x;
                let nearness =
                    ((beside * beside + below_car * below_car) * (-1.0 / (radius * radius)) + 1.0)
                        .max(0.0);
                let pull = nearness * nearness * bulge;
                let column = truncate((across - beside * pull).max(0.0).min(size.x - 1.0));
                if pull.simd_eq(0.0).all_true() {
                    return spread(simd, &flat.pixels[level..], column);
                }
                let line = truncate((pull * -below_car + down).max(0.0).min(size.y - 1.0));
                look_up_often_nearby(simd, &flat.pixels, line * flat.width as u32 + column)
            },
        );
        reducer.reduce(simd, row, y);
    }
}
