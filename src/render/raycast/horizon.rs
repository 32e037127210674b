//! What a strip shows beyond the town: rings of skyline that shift with the camera, clouds, the sun and stars.

use std::f32::consts::TAU;

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3Swizzles, ops};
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
    render::lanes::{Floats, LANES, Split, Words, bits, truncate},
    world::dice::Dice,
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
    let rays: [Vec2; LANES] = std::array::from_fn(|lane| eye.ray((left + lane) as f32));
    // The rows to a unit of slope, and the bearings in turns.
    let scale = Floats::load_array_ref(simd, &rays.map(|ray| eye.focal * ray.length()));
    let turns = rays.map(|ray| ops::atan2(ray.x, -ray.y) / TAU + 1.0);
    let sideways = rays.map(|ray| (eye.view.eye.xz() - eye.view.town.size / 2.0).dot(ray.normalize().perp()));
    for (depth, ring) in (1..).zip(environment.skyline.iter().rev()) {
        if canvas.open[1].simd_lt(-scale * ring.height.to_radians() + eye.horizon).all_true() {
            continue;
        }
        let mut range = Range { ring, seed: depth, number: None, landforms: Default::default() };
        let outlines: [_; LANES] = std::array::from_fn(|lane| {
            range.outline((turns[lane] + sideways[lane] / (TAU * RING_METRES * depth as f32)) * ring.count as f32)
        });
        let tops = -Floats::load_array_ref(simd, &outlines.map(|outline| outline.0)) * scale + eye.horizon;
        let Some(shape) = canvas.clip(0xffff, [tops, Floats::splat(simd, eye.horizon)]) else { continue };
        let colours = Split::new(Words::load_array_ref(simd, &outlines.map(|outline| outline.1.0)));
        let windows = Words::load_array_ref(simd, &outlines.map(|outline| outline.2 * u32::from(ring.trim.is_some())));
        let lit = Split::splat(simd, ring.trim.unwrap_or(eye.fog)).mix(colours, Words::splat(simd, 77));
        let per_row = Floats::splat(simd, 1.0) / scale;
        canvas.paint(
            shape,
            Cover::Solid,
            #[inline(always)]
            |row| {
                let slopes = per_row * (eye.horizon - 0.5 - row as f32);
                let (storeys, shades) = (slopes * (1.0 / STOREY), truncate((slopes * (1.0 / SHADE)).min(3.0)) + 1);
                let is_lit =
                    ((windows >> (truncate(storeys) & 31)) & 1).simd_eq(1) & (storeys - storeys.floor()).simd_gt(0.57);
                (is_lit.select(lit, Split::splat(simd, eye.fog).mix(colours, shades << 6)), 0xffff)
            },
        );
    }
    let mut bands = ArrayVec::<([[f32; 2]; LANES], Colour), 4>::new();
    if let Some(clouds) = &environment.clouds {
        let spans = turns.map(|turns| cloud(clouds, turns));
        bands.push((spans.map(|[base, height]| [base, base + 0.3 * height]), clouds.shade));
        bands.push((spans.map(|[base, height]| [base, base + height]), clouds.lit));
    }
    let (sun, radius) = (&environment.sun, environment.sun.size / 720.0);
    let middle = ops::tan(sun.elevation.min(80.0).to_radians());
    let disc = |turns: f32| {
        let from_sun = (turns - sun.bearing / 360.0 + 1.5).fract() - 0.5;
        let half = TAU * (radius * radius - from_sun * from_sun).max(0.0).sqrt();
        [(middle - half).max(0.0), middle + half]
    };
    // A star is about one pixel of a picture 360 rows high.
    let star = |turns: f32| {
        let mut dice = Dice::new((turns.fract() * 2000.0) as u64);
        let (is_there, height) = (dice.chance(environment.stars as f32 / 2000.0), dice.between(0.1, 0.7));
        [height, height + if is_there { 0.003 } else { 0.0 }]
    };
    bands.push((turns.map(disc), sun.disc));
    bands.extend((environment.stars > 0).then(|| (turns.map(star), Colour::hex(0xe8ecff))));
    for (slopes, colour) in bands {
        let low = Floats::load_array_ref(simd, &slopes.map(|slopes| slopes[0]));
        let high = Floats::load_array_ref(simd, &slopes.map(|slopes| slopes[1]));
        if let Some(shape) =
            canvas.clip(bits(low.simd_lt(high)), [-high * scale + eye.horizon, -low * scale + eye.horizon])
        {
            canvas.fill(shape, Cover::Solid, Words::splat(simd, colour.0));
        }
    }
}

/// The slope of a cloud's base at a bearing, and its height there.
fn cloud(clouds: &Clouds, turns: f32) -> [f32; 2] {
    let place = turns * clouds.count as f32;
    let mut dice = Dice::new((place as u32 % clouds.count.max(1)).into());
    let (base, across) = (dice.between(0.13, 0.42), (place.fract() - 0.5) * 2.2);
    let puffs = [-0.55, -0.05, 0.5].map(|middle: f32| {
        (0.2 - (across - middle) * (across - middle)).max(0.0).sqrt() * dice.between(0.6, 1.0) * (1.2 - middle.abs())
    });
    [base, puffs.into_iter().fold(0.0, f32::max) * (0.05 + 0.3 * base)]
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
                let mut dice = Dice::new(key);
                (key, ring.height.to_radians() * dice.between(0.35, 1.0), dice.between(0.7, 1.1))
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
            tallest = if height * share >= tallest.0 { (height * share, across, key) } else { tallest };
        }
        let ((height, across, key), bay) = (tallest, tallest.1 * 12.0 + 24.0);
        let has_windows = ring.form == Landform::Towers && ((2.0 * bay) as u32).is_multiple_of(2);
        let windows = if has_windows { Dice::new(key ^ (bay as u64) << 16).below(u32::MAX as usize) as u32 } else { 0 };
        (height, if across < 0.1 { ring.lit } else { ring.shade }, windows & windows >> 1)
    }
}
