//! Where scattered scenery may stand, for rallies and kart circuits.

use bevy::math::DVec2;

use super::{curve::smoothstep, rng::Rng};

pub const HECTARE: f64 = 10_000.0;
const CLUMP_METRES: f64 = 36.0;

/// A jittered grid of places, `density` to a hectare. Each has its own generator, so that a change at one moves no other.
pub fn spots(size: DVec2, density: f64, seed: u64) -> impl Iterator<Item = (DVec2, Rng)> {
    let side = 100.0 / density.sqrt();
    let [columns, rows] = (size / side).ceil().to_array().map(|count| count as u64);
    (0..rows)
        .flat_map(move |row| (0..columns).map(move |column| (column, row)))
        .map(move |(column, row)| {
            let mut rng = Rng::new(seed << 32 ^ row << 16 ^ column);
            let jitter = DVec2::new(rng.unit().into(), rng.unit().into()) * 0.85;
            ((DVec2::new(column as f64, row as f64) + jitter) * side, rng)
        })
}

/// Value noise from 0 to 1, which gathers scenery into clumps.
pub fn clumpiness(at: DVec2, seed: u64) -> f64 {
    let place = at / CLUMP_METRES;
    let knot = |x: f64, y: f64| {
        f64::from(
            Rng::new(!seed << 32 ^ ((place.x + x) as u64) << 16 ^ (place.y + y) as u64).unit(),
        )
    };
    let [top, bottom] =
        [0.0, 1.0].map(|y| knot(0.0, y) + (knot(1.0, y) - knot(0.0, y)) * place.x.fract());
    // Blending gathers the values round a half, so they are spread out again.
    smoothstep(top + (bottom - top) * place.y.fract())
}
