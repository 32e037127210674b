//! Stretches a wall's texture so that a whole number of its bays, each with a sign, fits between two corners.

use std::f32::consts::SQRT_2;

use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    render::lanes::{Floats, bits, first_lane, mask, round_to_whole},
    world::city::{
        cells::{CELLS_PER_METRE, Edge},
        frontages::{Frontages, WallPoint},
    },
};

/// A frontage that is shorter than this share of a bay is not fitted, since its sign would be too thin to read.
const MIN_BAY_SHARE: f32 = 0.3;

/// The texture's coordinate in metres along a wall, for rays that hit it at `[x, z]`.
#[simd]
pub fn fitted_metres<S: Simd>(
    simd: S,
    frontages: &Frontages,
    edge: Edge,
    bay_metres: f32,
    lanes: u16,
    [x, z]: [Floats<S>; 2],
) -> Floats<S> {
    let (planes, along, slant) = match edge {
        Edge::X => (x, z, 1.0),
        Edge::Z => (z, x, 1.0),
        Edge::Sum => (x + z, x, SQRT_2),
        Edge::Difference => (x - z, x, SQRT_2),
    };
    let planes: i32x16<S> = round_to_whole(planes * CELLS_PER_METRE).to_int();
    let cells: i32x16<S> = (along * CELLS_PER_METRE).to_int();

    let mut metres = along;
    let mut remaining = lanes;
    while remaining != 0 {
        let lane = first_lane(remaining);
        let point = WallPoint {
            edge: edge as u8,
            plane: planes[lane],
            along: cells[lane],
        };
        let mut on_it = remaining & bits(planes.simd_eq(point.plane));
        if let Some(frontage) = frontages.around(point) {
            on_it &= bits(cells.simd_ge(frontage.start) & cells.simd_lt(frontage.end));
            let start = frontage.start as f32 / CELLS_PER_METRE;
            let length = frontage.len() as f32 / CELLS_PER_METRE;
            let bays = slant * length / bay_metres;
            if bays > MIN_BAY_SHARE {
                let stretch = bays.round().max(1.0) * bay_metres / length;
                let first_bay = (start / bay_metres).round() * bay_metres;
                metres = mask(simd, on_it).select((along - start) * stretch + first_bay, metres);
            }
        }
        remaining &= !on_it;
    }
    metres
}
