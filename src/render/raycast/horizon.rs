//! What a strip shows beyond the town: rings of skyline that shift with the camera, clouds, the sun and stars.

use std::f32::consts::TAU;

use bevy::math::{Vec3Swizzles, ops};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye,
    strip::{Canvas, Cover},
};
use crate::{
    content::{
        Colour,
        environment::{Clouds, Landform, Skyline},
    },
    render::lanes::{Floats, LANES, Split, Words, bearings, bits, truncate},
    world::rng::Rng,
};

/// How far away the nearest ring of skyline seems; each one behind it seems that much further again.
const RING_METRES: f32 = 900.0;
/// As slopes: a storey of a far tower, and each of the four steps in which a ring comes out of the fog.
const STOREY: f32 = 0.007;
const SHADE: f32 = 0.011;

#[simd]
pub fn paint<S: Simd>(simd: S, eye: &Eye, left: usize, canvas: &mut Canvas<S>) {
    if canvas.shows([Floats::splat(simd, 0.0), Floats::splat(simd, eye.horizon)]) == 0 {
        return;
    }
    let environment = &eye.view.town.environment;
    let ([east, south], from_middle) = (
        eye.rays(simd, left),
        eye.view.eye.xz() - eye.view.town.size / 2.0,
    );
    let lengths = (east * east + south * south).sqrt();
    // The rows to a unit of slope, and the bearings in turns.
    let (scale, turns) = (lengths * eye.focal, bearings(east, -south) + 1.0);
    let sideways = (east * from_middle.y - south * from_middle.x) / lengths;
    for (depth, ring) in (1..).zip(environment.skyline.iter().rev()) {
        if canvas.open[1]
            .simd_lt(-scale * ring.height.to_radians() + eye.horizon)
            .all_true()
        {
            continue;
        }
        let mut range = Range {
            ring,
            seed: depth,
            number: None,
            landforms: Default::default(),
        };
        let places =
            (turns + sideways * (1.0 / (TAU * RING_METRES * depth as f32))) * ring.count as f32;
        let outlines = places.to_array().map(|place| range.outline(place));
        let tops =
            -Floats::load_array_ref(simd, &outlines.map(|outline| outline.0)) * scale + eye.horizon;
        let Some(shape) = canvas.clip(0xffff, [tops, Floats::splat(simd, eye.horizon)]) else {
            continue;
        };
        let colours = Split::new(Words::load_array_ref(
            simd,
            &outlines.map(|outline| outline.1.0),
        ));
        let windows = Words::load_array_ref(
            simd,
            &outlines.map(|outline| outline.2 * u32::from(ring.trim.is_some())),
        );
        let lit =
            Split::splat(simd, ring.trim.unwrap_or(eye.fog)).mix(colours, Words::splat(simd, 77));
        let per_row = Floats::splat(simd, 1.0) / scale;
        canvas.paint(
            shape,
            Cover::Solid,
            #[inline(always)]
            |row| {
                let slopes = per_row * (eye.horizon - 0.5 - row as i32 as f32).max(0.0);
                let (storeys, shades) = (
                    slopes * (1.0 / STOREY),
                    truncate((slopes * (1.0 / SHADE)).min(3.0)) + 1,
                );
                let is_lit = ((windows >> (truncate(storeys) & 31)) & 1).simd_eq(1)
                    & (storeys - storeys.floor()).simd_gt(0.57);
                is_lit.select(lit, Split::splat(simd, eye.fog).mix(colours, shades << 6))
            },
        );
    }
    let mut band = |[low, high]: [Floats<S>; 2], colour: Colour| {
        fill(simd, eye, [low * scale, high * scale], colour, canvas)
    };
    if let Some(clouds) = &environment.clouds {
        let [base, height] = cloud(simd, clouds, turns);
        band([base, base + height * 0.3], clouds.shade);
        band([base, base + height], clouds.lit);
    }
    let (sun, radius) = (&environment.sun, environment.sun.size / 720.0);
    let from_sun = (turns + (1.5 - sun.bearing / 360.0)).fract() - 0.5;
    if from_sun.abs().simd_lt(radius).any_true() {
        let middle = ops::tan(sun.elevation.min(80.0).to_radians());
        let half = (-(from_sun * from_sun) + radius * radius).max(0.0).sqrt() * TAU;
        band([(-half + middle).max(0.0), half + middle], sun.disc);
    }
    if environment.stars > 0 {
        // A star is about one pixel of a picture 360 rows high.
        let [luck, height] = throws(simd, truncate(turns.fract() * 2000.0));
        let low = height * 0.6 + 0.1;
        band(
            [
                low,
                luck.simd_lt(environment.stars as f32 / 2000.0)
                    .select(low + 0.003, low),
            ],
            Colour::hex(0xe8ecff),
        );
    }
}

/// Between two heights above the horizon.
#[simd]
fn fill<S: Simd>(
    simd: S,
    eye: &Eye,
    [low, high]: [Floats<S>; 2],
    colour: Colour,
    canvas: &mut Canvas<S>,
) {
    if let Some(shape) = canvas.clip(
        bits(low.simd_lt(high)),
        [-high + eye.horizon, -low + eye.horizon],
    ) {
        canvas.fill(shape, Cover::Solid, Words::splat(simd, colour.0));
    }
}

/// The first throws, from 0 to 1, of each lane's own rng.
#[inline(always)]
fn throws<S: Simd, const N: usize>(simd: S, seeds: Words<S>) -> [Floats<S>; N] {
    let (mut all, mut rest) = ([Floats::splat(simd, 0.0); N], u16::MAX);
    while rest != 0 {
        let seed = seeds[rest.trailing_zeros() as usize % LANES];
        let mut rng = Rng::new(seed.into());
        for throws in &mut all {
            *throws = seeds
                .simd_eq(seed)
                .select(Floats::splat(simd, rng.unit()), *throws);
        }
        rest &= !bits(seeds.simd_eq(seed));
    }
    all
}

/// The slope of a cloud's base at each bearing, and its height there.
#[inline(always)]
fn cloud<S: Simd>(simd: S, clouds: &Clouds, turns: Floats<S>) -> [Floats<S>; 2] {
    let places = turns.fract() * clouds.count as f32;
    let [base, sizes @ ..] = throws::<S, 4>(simd, truncate(places));
    let (base, across, mut height) = (
        base * 0.29 + 0.13,
        (places.fract() - 0.5) * 2.2,
        Floats::splat(simd, 0.0),
    );
    for (middle, size) in [-0.55_f32, -0.05, 0.5].into_iter().zip(sizes) {
        let puff = (-((across - middle) * (across - middle)) + 0.2)
            .max(0.0)
            .sqrt();
        height = height.max(puff * (size * 0.4 + 0.6) * (1.2 - middle.abs()));
    }
    [base, height * (base * 0.3 + 0.05)]
}

/// The three landforms of a ring that can show at a place. Neighbouring columns share them.
struct Range<'a> {
    ring: &'a Skyline,
    seed: u64,
    /// The middle one's.
    number: Option<i32>,
    /// The key, height and width of each.
    landforms: [(u64, f32, f32); 3],
}

impl Range<'_> {
    /// The ring's height as a slope, its colour, and a bit for each lit window, at a place counted in its landforms.
    fn outline(&mut self, place: f32) -> (f32, Colour, u32) {
        let (ring, number) = (self.ring, place as i32);
        if self.number.replace(number) != Some(number) {
            self.landforms = [-1, 0, 1].map(|step| {
                let key = self.seed << 32 | (number + step).rem_euclid(ring.count as i32) as u64;
                let mut rng = Rng::new(key);
                (
                    key,
                    ring.height.to_radians() * rng.between(0.35, 1.0),
                    rng.between(0.7, 1.1),
                )
            });
        }
        let mut tallest = (f32::MIN, 0.0, 0);
        for (own, &(key, height, width)) in (number - 1..).zip(&self.landforms) {
            let across = place - own as f32 - 0.5;
            let away = across.abs() / width;
            let share = match ring.form {
                Landform::Peaks => 1.0 - away,
                Landform::Hills => (1.0 - away * away).max(0.0) * (1.0 - away * away).max(0.0),
                Landform::Mesas => ((0.7 - away) * 5.0).min(1.0),
                Landform::Towers => f32::from(away < 0.5),
            };
            tallest = if height * share >= tallest.0 {
                (height * share, across, key)
            } else {
                tallest
            };
        }
        let ((height, across, key), bay) = (tallest, tallest.1 * 12.0 + 24.0);
        let has_windows = ring.form == Landform::Towers && ((2.0 * bay) as u32).is_multiple_of(2);
        let windows = if has_windows {
            Rng::new(key ^ (bay as u64) << 16).below(u32::MAX as usize) as u32
        } else {
            0
        };
        (
            height,
            if across < 0.1 { ring.lit } else { ring.shade },
            windows & windows >> 1,
        )
    }
}
