//! What a column shows beyond the town: rings of skyline that shift with the camera, clouds, the sun and stars.

use std::f32::consts::TAU;

use bevy::math::{Vec3Swizzles, ops};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Eye, column::Column};
use crate::{
    content::{
        Colour,
        environment::{Landform, Skyline},
    },
    render::lanes::Grade,
    world::dice::Dice,
};

/// How far away the nearest ring of skyline seems; each one behind it seems that much further again.
const RING_METRES: f32 = 900.0;
const SHADES: u32 = 4;

#[simd]
pub fn paint<S: Simd>(simd: S, eye: &Eye, column: &mut Column) {
    if column.uncovered(0.0, eye.horizon).is_empty() {
        return;
    }
    let (environment, ray) = (&eye.view.town.environment, eye.ray(column.x as f32));
    // The rows to a unit of slope, and the bearing in turns.
    let (scale, turns) = (eye.focal * ray.length(), ops::atan2(ray.x, -ray.y) / TAU + 1.0);
    let sideways = (eye.view.eye.xz() - eye.view.town.size / 2.0).dot(ray.normalize().perp());
    for (depth, ring) in (1..).zip(environment.skyline.iter().rev()) {
        let place = (turns + sideways / (TAU * RING_METRES * depth as f32)) * ring.count as f32;
        let (height, colour, windows) = outline(ring, place, depth);
        for window in (1..(height / 0.007) as u32).filter(|_| windows != 0) {
            if let Some(lit) = ring.trim.filter(|_| windows >> (window % 32) & 1 == 1) {
                band(
                    simd,
                    eye,
                    column,
                    scale,
                    [0.007 * window as f32 - 0.003, 0.007 * window as f32],
                    lit.lerp(colour, 0.3),
                );
            }
        }
        for shade in 0..SHADES {
            let [low, high] = [shade, shade + 1].map(|step| if step == SHADES { 1.0 } else { 0.011 * step as f32 });
            band(
                simd,
                eye,
                column,
                scale,
                [low, high.min(height)],
                eye.fog.lerp(colour, (shade + 1) as f32 / SHADES as f32),
            );
        }
    }
    if let Some(clouds) = &environment.clouds {
        let place = turns * clouds.count as f32;
        let mut dice = Dice::new((place as u32 % clouds.count.max(1)).into());
        let (base, across) = (dice.between(0.13, 0.42), (place.fract() - 0.5) * 2.2);
        let puffs = [-0.55, -0.05, 0.5].map(|middle: f32| {
            (0.2 - (across - middle) * (across - middle)).max(0.0).sqrt()
                * dice.between(0.6, 1.0)
                * (1.2 - middle.abs())
        });
        let height = puffs.into_iter().fold(0.0, f32::max) * (0.05 + 0.3 * base);
        band(simd, eye, column, scale, [base, base + 0.3 * height], clouds.shade);
        band(simd, eye, column, scale, [base, base + height], clouds.lit);
    }
    let (sun, radius) = (&environment.sun, environment.sun.size / 720.0);
    let from_sun = (turns - sun.bearing / 360.0 + 1.5).fract() - 0.5;
    let (middle, half) =
        (ops::tan(sun.elevation.min(80.0).to_radians()), TAU * (radius * radius - from_sun * from_sun).max(0.0).sqrt());
    band(simd, eye, column, scale, [middle - half, middle + half], sun.disc);
    // A star is about one pixel of a picture 360 rows high.
    let mut dice = Dice::new((turns.fract() * 2000.0) as u64);
    if dice.chance(environment.stars as f32 / 2000.0) {
        let height = dice.between(0.1, 0.7);
        band(simd, eye, column, scale, [height, height + 0.003], Colour::hex(0xe8ecff));
    }
}

/// A ring's height as a slope, its colour, and a bit for each lit window, at a place counted in its landforms.
fn outline(ring: &Skyline, place: f32, seed: u64) -> (f32, Colour, u32) {
    let tallest = ring.height.to_radians();
    let landform = |number: i32| {
        let key = seed << 32 | number.rem_euclid(ring.count as i32) as u64;
        let (mut dice, across) = (Dice::new(key), place - number as f32 - 0.5);
        let (height, away) = (tallest * dice.between(0.35, 1.0), across.abs() / dice.between(0.7, 1.1));
        let share = match ring.form {
            Landform::Peaks => 1.0 - away,
            Landform::Hills => (1.0 - away * away).max(0.0) * (1.0 - away * away).max(0.0),
            Landform::Mesas => ((0.7 - away) * 5.0).min(1.0),
            Landform::Towers => f32::from(away < 0.5),
        };
        let has_windows = ring.form == Landform::Towers && (across * 12.0 + 24.0).fract() < 0.5;
        let windows = if has_windows {
            Dice::new(key ^ ((across * 12.0 + 24.0) as u64) << 16).below(u32::MAX as usize) as u32
        } else {
            0
        };
        (height * share, if across < 0.1 { ring.lit } else { ring.shade }, windows & windows >> 1)
    };
    [-1, 0, 1]
        .map(|step| landform(place as i32 + step))
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}

/// Fills what is still uncovered between two slopes above the horizon.
#[inline(always)]
fn band<S: Simd>(simd: S, eye: &Eye, column: &mut Column, rows_per_slope: f32, [low, high]: [f32; 2], colour: Colour) {
    let rows = column.uncovered(eye.horizon - high * rows_per_slope, eye.horizon - low.max(0.0) * rows_per_slope);
    if !rows.is_empty() {
        column.fill(simd, rows, colour, &Grade::NONE, false);
    }
}
